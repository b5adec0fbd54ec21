package lang

import (
	"cmp"
	"slices"
)

// A Library is the set of built-in functions and distributions.
type Library interface {
	Has(function string) bool
	Names() []string
}

// maxErrors is as many as anyone reads; later ones tend to follow from the first.
const maxErrors = 10

// Check finds the mistakes in a model that need no data to be seen: unknown names, statements in
// the wrong place, and faulty functions and types. Its error is an Errors in the order of the text.
func Check(f *File, lib Library) error {
	c := newChecker(f.Funcs, lib)
	c.blocks = []*Block{f.Data, f.Prior, f.Likelihood, f.Predict, f.Proposal}
	for i, block := range c.blocks {
		if c.place = place(i); block != nil {
			c.stmts(block.Body)
		}
		if c.place == inData {
			c.functions(f.Funcs)
		}
	}
	if f.Infer != nil {
		c.settings(f.Infer.Body)
	}
	return c.result()
}

// CheckScript is Check for a script. Its statements follow the rules of the predict block, and its
// functions see its top-level names.
func CheckScript(s *Script, lib Library) error { return CheckSequel(s, lib, nil, nil) }

// CheckSequel is CheckScript for a script that goes on from others, which have left these
// variables and functions. It may redefine either. A variable maps to whether it holds a function.
func CheckSequel(s *Script, lib Library, variables map[string]bool, funcs []*Func) error {
	c := newChecker(s.Funcs, lib)
	c.blocks, c.place = []*Block{{Body: s.Body}}, inScript
	for _, f := range funcs {
		if c.funcs[f.Name.Name] == nil {
			c.funcs[f.Name.Name] = &function{Func: f}
		}
	}
	for name, callable := range variables {
		c.bind(&Name{Name: name}, computed).callable = callable
	}
	c.stmts(s.Body)
	c.functions(s.Funcs)
	return c.result()
}

// A place is where a statement stands. The blocks are in the order of blockNames.
type place int

const (
	inData place = iota
	inPrior
	inLikelihood
	inPredict
	inProposal
	inScript
	inFunc
)

func (p place) String() string {
	switch p {
	case inScript:
		return "a script"
	case inFunc:
		return "a function"
	}
	return "the " + blockNames()[p] + " block"
}

// draws reports whether ~ gives a variable a random value.
func (p place) draws() bool { return p == inPredict || p == inScript }

type checker struct {
	lib    Library
	funcs  map[string]*function
	blocks []*Block

	*scope
	place  place
	nested int       // how many loops and branches are open
	caller *function // the function being checked, if any

	unknown map[string]bool // variables already reported
	errs    Errors
}

func newChecker(funcs []*Func, lib Library) *checker {
	c := &checker{lib: lib, funcs: map[string]*function{}, scope: newScope(nil), unknown: map[string]bool{}}
	for _, f := range funcs {
		if earlier := c.funcs[f.Name.Name]; earlier != nil {
			c.redefined(f.Name, earlier.Name)
		} else {
			c.funcs[f.Name.Name] = &function{Func: f}
		}
	}
	return c
}

func (c *checker) fail(at Node, format string, args ...any) recorded {
	if c.full() {
		return dropped()
	}
	err := Errorf(at, format, args...)
	c.errs = append(c.errs, err)
	return recorded{err}
}

// full reports whether further errors would be dropped, so that work on their wording can be skipped.
func (c *checker) full() bool { return len(c.errs) == maxErrors }

func (c *checker) redefined(name, earlier *Name) recorded {
	if c.full() {
		return dropped()
	}
	return c.fail(name, "%s is already defined, on line %d", name.Name, lineOf(earlier))
}

func (c *checker) result() error {
	if len(c.errs) == 0 {
		return nil
	}
	slices.SortStableFunc(c.errs, func(a, b *Error) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	return c.errs
}
