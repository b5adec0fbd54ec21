package lang

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Format returns a model with regular indents and spaces. It keeps every token, comment and line
// break, and one blank line for each run of them. Its errors are those of [Parse].
func Format(name, text string) (string, error) {
	file, err := Parse(name, text)
	if err != nil {
		return "", err
	}
	lines := splitLines(file.Source)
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
	parsed, _ := tokenize(source)
	_ = markStatements(source, modelText, parsed)
	// The parser knows what each token is for, but drops comments, line breaks and final commas.
	known := map[int]token{}
	for _, t := range parsed {
		if t.Value != "" {
			known[t.Pos.Offset] = t
		}
	}
	var line textLine
	for offset := len(source.Text) - len(strings.TrimPrefix(source.Text, byteOrderMark)); ; {
		t, _ := source.scan(offset)
		skipped := source.Text[offset:t.Pos.Offset]
		offset = source.span(t).End
		if !t.EOF() && !is(t, "\n", "\r") {
			if marked, ok := known[t.Pos.Offset]; ok {
				t = marked
			}
			line.tokens = append(line.tokens, t)
			continue
		}
		if strings.HasPrefix(source.Text[t.Pos.Offset:], "\r\n") {
			offset++
		}
		line.comment = strings.TrimFunc(skipped, unicode.IsSpace)
		if n := len(lines); n > 0 && lines[n-1].blank() && (t.EOF() && line.blank() || line.tokens != nil && nesting(line.tokens[0]) < 0) {
			lines = lines[:n-1]
		}
		if n := len(lines); !line.blank() || !t.EOF() && n > 0 && !lines[n-1].blank() && !lines[n-1].opens() {
			lines = append(lines, line)
		}
		if line = (textLine{}); t.EOF() {
			return lines
		}
	}
}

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
		case line.tokens != nil && nesting(line.tokens[0]) < 0:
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
