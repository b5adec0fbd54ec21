// Package lang reads the text of a model: it parses it into a tree, checks its names and the
// placing of its statements, and provides the errors that point into that text.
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
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(lastLine(before)) + 1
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

// An Error is a fault at a place in a source.
type Error struct {
	Span    Span
	Message string
	Help    string // the likely fix, if there is one
	Err     error  // the underlying error, if there is one
}

// Errorf returns an error at a node, which may be nil. As in fmt.Errorf, %w wraps an error.
func Errorf(at Node, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	e := &Error{Message: err.Error()}
	if wrapper, ok := err.(interface{ Unwrap() error }); ok {
		e.Err = wrapper.Unwrap()
	}
	if at != nil {
		e.Span = at.Where()
	}
	return e
}

// WithHelp sets the likely fix and returns e.
func (e *Error) WithHelp(format string, args ...any) *Error {
	e.Help = fmt.Sprintf(format, args...)
	return e
}

// Error returns the place and the message, the source line with the span marked, and the help.
func (e *Error) Error() string {
	text := e.Message
	if text == "" && e.Err != nil {
		text = e.Err.Error()
	}
	if e.Span.Source != nil {
		text = fmt.Sprintf("%s: %s\n%s", e.Span, text, e.Span.excerpt())
	}
	if e.Help != "" {
		text += "\n  help: " + e.Help
	}
	return text
}

// Unwrap returns the underlying error.
func (e *Error) Unwrap() error { return e.Err }

// A recorded is an error that is already on its way to the user, and needs no handling but may gain a fix.
type recorded struct{ err *Error }

func (r recorded) WithHelp(format string, args ...any) recorded {
	return recorded{r.err.WithHelp(format, args...)}
}

func (r recorded) suggest(name string, candidates []string) recorded {
	return recorded{r.err.suggest(name, candidates)}
}

func (r recorded) hasHelp() bool { return r.err.Help != "" }

// Errors is several errors at once.
type Errors []*Error

// Error returns the errors with a blank line between them.
func (list Errors) Error() string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = e.Error()
	}
	return strings.Join(texts, "\n\n")
}

// Unwrap returns the errors one by one.
func (list Errors) Unwrap() []error {
	errs := make([]error, len(list))
	for i, e := range list {
		errs[i] = e
	}
	return errs
}

// excerpt returns the first line of s with carets under it. A long line is cut around the span.
func (s Span) excerpt() string {
	const reach = 80 // characters kept before the span, of it, and after it
	before := printable(lastLine(s.Source.Text[:s.Start]))
	rest, _, _ := strings.Cut(s.Source.Text[s.Start:], "\n")
	rest = strings.TrimRight(rest, " \t\r")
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

// lastLine returns the visible text after the last line break.
func lastLine(text string) string {
	return strings.TrimPrefix(text[strings.LastIndexByte(text, '\n')+1:], byteOrderMark)
}

const byteOrderMark = "\uFEFF"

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
