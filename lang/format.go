package lang

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Format returns a model with regular indents and spaces. It keeps every token, comment and line
// break, and one blank line for each run of them. Its errors are those of [Parse].
func Format(name, text string) (string, error) {
	file, err := Parse(name, text)
	if err != nil {
		return "", err
	}
	lines := dropBlanks(splitLines(file.Source))
	indentLines(lines)
	var out strings.Builder
	for len(lines) > 0 {
		// The comments beside neighbouring lines share a column.
		n := slices.IndexFunc(lines, func(l textLine) bool { return l.tokens == nil || l.comment == "" })
		if n < 0 {
			n = len(lines)
		}
		writeAligned(&out, lines[:max(n, 1)])
		lines = lines[max(n, 1):]
	}
	return out.String(), nil
}

type textLine struct {
	tokens  []token
	comment string
	indent  int
}

func (l textLine) blank() bool { return l.tokens == nil && l.comment == "" }

// splitLines returns the lines of a source that has been parsed, so that no step here can fail.
func splitLines(source *Source) (lines []textLine) {
	// The parser knows what each token is for, but drops comments, line breaks and final commas.
	parsed, _ := tokenize(source)
	_ = markStatements(source, modelText, parsed)
	parsed = slices.DeleteFunc(parsed, func(t token) bool { return t.Value == "" || is(t, "\n", "\r") })
	var tokens []token
	for offset := source.start(); ; {
		t, _ := source.scan(offset)
		skipped := source.Text[offset:t.Pos.Offset]
		offset = source.span(t).End
		switch {
		case len(parsed) > 0 && parsed[0].Pos == t.Pos:
			tokens, parsed = append(tokens, parsed[0]), parsed[1:]
		case !t.EOF() && !is(t, "\n", "\r"):
			tokens = append(tokens, t)
		default:
			if strings.HasPrefix(source.Text[t.Pos.Offset:], "\r\n") {
				offset++
			}
			lines, tokens = append(lines, textLine{tokens: tokens, comment: strings.TrimSpace(skipped)}), nil
		}
		if t.EOF() {
			return lines
		}
	}
}

// dropBlanks leaves one blank line of each run, and none at either end of the text or of a bracket.
func dropBlanks(lines []textLine) (kept []textLine) {
	for i, line := range lines {
		if line.blank() {
			continue
		}
		if len(kept) > 0 && lines[i-1].blank() && !kept[len(kept)-1].opens() && !line.closes() {
			kept = append(kept, textLine{})
		}
		kept = append(kept, line)
	}
	return kept
}

// closes reports whether the line starts with a closing bracket.
func (l textLine) closes() bool { return l.tokens != nil && nesting(l.tokens[0]) < 0 }

// opens reports whether the line ends with an opening bracket.
func (l textLine) opens() bool { return l.tokens != nil && nesting(l.tokens[len(l.tokens)-1]) > 0 }

// indentLines sets a line one step in from the line that opened its bracket, or that began its statement.
func indentLines(lines []textLine) {
	type bracket struct {
		brace  bool
		indent int
	}
	open := []bracket{{brace: true, indent: -1}}
	var last token
	for i := range lines {
		line, inside := &lines[i], open[len(open)-1]
		line.indent = inside.indent + 1
		switch {
		case line.closes():
			line.indent--
		case inside.brace && (continues(last) || line.tokens != nil && continues(line.tokens[0])):
			line.indent++
		}
		for _, last = range line.tokens {
			switch {
			case last.Value == "{":
				open = append(open, bracket{true, open[len(open)-1].indent + 1})
			case nesting(last) > 0:
				open = append(open, bracket{false, line.indent})
			case nesting(last) < 0:
				open = open[:len(open)-1]
			}
		}
	}
}

func continues(t token) bool { return joinsLines(t) && t.Value != "{" }

func writeAligned(out *strings.Builder, lines []textLine) {
	code, column := make([]string, len(lines)), 0
	for i, line := range lines {
		if !line.blank() {
			code[i] = strings.Repeat("  ", line.indent) + joinTokens(line.tokens)
		}
		column = max(column, utf8.RuneCountInString(code[i]))
	}
	for i, line := range lines {
		out.WriteString(code[i])
		if line.tokens != nil && line.comment != "" {
			const gap, farthest = 3, 100
			out.WriteString(strings.Repeat(" ", gap+max(0, min(column, farthest)-utf8.RuneCountInString(code[i]))))
		}
		out.WriteString(line.comment + "\n")
	}
}

func joinTokens(tokens []token) string {
	var text strings.Builder
	var earlier, before token
	for i, t := range tokens {
		if i > 0 && spaced(earlier, before, t) {
			text.WriteByte(' ')
		}
		text.WriteString(t.Value)
		earlier, before = before, t
	}
	return text.String()
}

// spaced reports whether a space goes between a and b, of which a follows earlier.
func spaced(earlier, a, b token) bool {
	switch {
	case is(a, "(", "[") || is(b, ")", "]", ",", ";") || a.Value == "{" && b.Value == "}":
		return false
	case a.Value == "," || earlier.Type == tokDeclared:
		return true
	case is(a, ":", "^") || is(b, ":", "^") || a.Type == tokLabel || earlier.Type == tokLabel:
		return false
	case a.Type == tokPrefix:
		return a.Value == "not" || b.Type == tokPrefix
	case is(b, "(", "["):
		return !endsOperand(a) || a.Value == "from" && earlier.Value != "" && endsOperand(earlier)
	}
	return true
}
