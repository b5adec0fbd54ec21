package lang

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// A Source is a text with the name under which errors cite it.
type Source struct{ Name, Text string }

const byteOrderMark = "\uFEFF"

// start returns the offset at which the text proper begins.
func (s *Source) start() int { return len(s.Text) - len(strings.TrimPrefix(s.Text, byteOrderMark)) }

// A Span is a stretch of a source, in byte offsets. The zero Span is nowhere.
type Span struct {
	Source     *Source
	Start, End int
}

// Where returns s, which makes a Node of everything that embeds a Span.
func (s Span) Where() Span { return s }

// Text returns the source text that s covers.
func (s Span) Text() string {
	if s.Source == nil {
		return ""
	}
	return s.Source.Text[s.Start:s.End]
}

// Position returns where s starts, counting lines and characters from 1.
func (s Span) Position() (line, column int) {
	if s.Source == nil {
		return 0, 0
	}
	before := s.Source.Text[:s.Start]
	breaks := strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	return breaks + 1, utf8.RuneCountInString(lastLine(before)) + 1
}

func lineOf(n Node) int {
	line, _ := n.Where().Position()
	return line
}

// String returns file:line:column.
func (s Span) String() string {
	if s.Source == nil {
		return ""
	}
	line, column := s.Position()
	return fmt.Sprintf("%s:%d:%d", s.Source.Name, line, column)
}

// to returns the span from the start of s to the end of last.
func (s Span) to(last Node) Span { return Span{s.Source, s.Start, last.Where().End} }

// excerpt returns the first line of s with carets under it. A long line is cut around the span.
func (s Span) excerpt() string {
	const reach = 80 // characters kept before the span, of it, and after it
	before := printable(lastLine(s.Source.Text[:s.Start]))
	rest := strings.TrimRight(firstLine(s.Source.Text[s.Start:]), " \t")
	split := min(s.End-s.Start, len(rest))
	marked, after := printable(rest[:split]), printable(rest[split:])

	ellipsis := []rune("...")
	if len(before) > reach {
		before = append(ellipsis, before[len(before)-reach:]...)
	}
	if len(marked) > reach {
		marked, after = marked[:reach], ellipsis
	} else if len(after) > reach {
		after = append(after[:reach], ellipsis...)
	}
	line, _ := s.Position()
	gutter := fmt.Sprintf("%5d", line)
	return fmt.Sprintf("%s | %s%s%s\n%*s | %*s%s", gutter, string(before), string(marked), string(after),
		len(gutter), "", columns(before), "", strings.Repeat("^", max(1, columns(marked))))
}

func firstLine(text string) string {
	return text[:prefixLength(text, func(r rune) bool { return !isLineBreak(r) })]
}

// lastLine returns the visible text after the last line break.
func lastLine(text string) string {
	return strings.TrimPrefix(text[strings.LastIndexAny(text, "\r\n")+1:], byteOrderMark)
}

// printable expands tabs, whose width depends on the terminal, and replaces control characters.
func printable(text string) []rune {
	runes := []rune(strings.ReplaceAll(text, "\t", "    "))
	for i, r := range runes {
		if !unicode.IsGraphic(r) {
			runes[i] = unicode.ReplacementChar
		}
	}
	return runes
}

// columns returns the width of text in a terminal.
func columns(text []rune) int {
	n := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}
