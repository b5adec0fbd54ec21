package stdlib

import (
	"errors"
	"fmt"
)

// ErrVaries means that an operation has no form that spans the iterations of a
// loop, as when a size differs between them. The caller then unrolls the loop.
var ErrVaries = errors.New("this differs between the iterations of a loop")

// Whole stands in for an argument's position when a fault lies with no one argument.
const Whole = -1

// An Error is a misuse of the library. Its caller knows where in the source each argument stands.
type Error struct {
	Arg           int // position among the arguments as they were written, or Whole
	Message, Help string
	// NeedsArray says that the argument had to be a number or an array, and is neither.
	NeedsArray bool
}

func (e *Error) Error() string { return e.Message }

func errorf(arg int, format string, args ...any) *Error {
	return &Error{Arg: arg, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) withHelp(format string, args ...any) *Error {
	e.Help = fmt.Sprintf(format, args...)
	return e
}

// A DomainError is data that lies outside what an argument or an outcome allows.
type DomainError struct {
	Arg     int // as in Error
	Element int // position in the argument's Floats
	Value   float64
	Need    string // completes "k[2] is 2, but ...": "the sd of normal must be above 0"
}

func (e *DomainError) Error() string { return fmt.Sprintf("a value is %v, but %s", e.Value, e.Need) }

// A ShapeError says that two arguments, by their positions, have shapes that do not go together.
type ShapeError struct{ A, B int }

func (e *ShapeError) Error() string { return "shapes differ" }

func clash(a, b int) *ShapeError { return &ShapeError{min(a, b), max(a, b)} }
