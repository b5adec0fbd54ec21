package lang

import (
	"errors"
	"fmt"
	"strings"
)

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
	e := &Error{Message: err.Error(), Err: errors.Unwrap(err)}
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

// suggest sets the help of e to the nearest candidate, if any is near.
func (e *Error) suggest(name string, candidates []string) *Error {
	if near := Nearest(name, candidates); near != "" {
		e.Help = "did you mean " + near + "?"
	}
	return e
}

// A recorded is an error that is already on its way to the user, and needs no handling but may gain a fix.
type recorded struct{ err *Error }

// dropped stands for an error that nobody will see.
func dropped() recorded { return recorded{&Error{}} }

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
