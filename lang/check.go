package lang

import (
	"cmp"
	"slices"
)

// A Library is the set of built-in functions and distributions.
type Library interface {
	Has(function string) bool
	Names() []string
	// FunctionArguments returns how many of the first arguments of a function are functions themselves.
	FunctionArguments(function string) int
}

// maxErrors is as many as anyone reads; later ones tend to follow from the first.
const maxErrors = 10

// Check finds the mistakes in a model that need no data to be seen: unknown names, statements in
// the wrong place, and faulty functions and types. Its error is an Errors in the order of the text.
// A faulty text has an Info too, which holds what could be resolved.
func Check(f *File, lib Library) (*Info, error) {
	c := newChecker(f.Funcs, lib)
	c.blocks = []*Block{f.Data, f.Prior, f.Likelihood, f.Predict, f.Proposal}
	for i, block := range c.blocks {
		c.place = Place(i)
		if block != nil {
			c.stmts(block.Body)
		}
		if c.place == InData {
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
func CheckScript(s *Script, lib Library) (*Info, error) { return CheckSequel(s, lib, nil, nil) }

// CheckSequel is CheckScript for a script that goes on from others, which have left these
// variables and functions. It may redefine either. A variable maps to whether it holds a function.
func CheckSequel(s *Script, lib Library, variables map[string]bool, funcs []*Func) (*Info, error) {
	c := newChecker(s.Funcs, lib)
	c.blocks, c.place = []*Block{{Body: s.Body}}, InScript
	for _, f := range funcs {
		if c.funcs[f.Name.Name] == nil {
			c.addFunction(f)
		}
	}
	for name, callable := range variables {
		c.bind(&Name{Name: name}, Computed).callable = callable
	}
	c.stmts(s.Body)
	c.functions(s.Funcs)
	return c.result()
}

// Resolve returns the Info of a function, or of a statement or an expression at a place, apart from any text
// around it. That text could define any name, even one that is built in, so all that the node takes from outside is
// Unresolved. Its faults are left for the check of the whole.
func Resolve(n Node, at Place) *Info {
	c := newChecker(nil, noLibrary{})
	c.place, c.constants = at, nil
	switch n := n.(type) {
	case *Func:
		c.addFunction(n)
		c.functions([]*Func{n})
	case Stmt:
		c.stmt(n)
	case Expr:
		c.expr(n)
	}
	info, _ := c.result()
	return info
}

type noLibrary struct{}

func (noLibrary) Has(string) bool              { return false }
func (noLibrary) Names() []string              { return nil }
func (noLibrary) FunctionArguments(string) int { return 0 }

type checker struct {
	lib       Library
	constants []string // the values that are built in
	funcs     map[string]*function
	blocks    []*Block
	info      *Info

	*scope
	place  Place
	nested int       // how many loops and branches are open
	caller *function // the function being checked, if any

	errs     Errors
	inBounds bool // of a type
}

func newChecker(funcs []*Func, lib Library) *checker {
	c := &checker{lib: lib, funcs: map[string]*function{}, scope: newScope(nil), constants: []string{"pi", "inf"}}
	c.info = &Info{Defs: map[*Name]*Object{}, Uses: map[*Name]*Object{}}
	c.info.top, c.info.standIns = map[string]*Object{}, map[standIn]*Object{}
	for _, f := range funcs {
		if earlier := c.funcs[f.Name.Name]; earlier != nil {
			c.redefined(f.Name, earlier.Name)
		} else {
			c.addFunction(f)
		}
	}
	return c
}

func (c *checker) addFunction(f *Func) {
	o := c.newObject(f.Name, Function)
	o.Place, o.Func = InFunc, f
	c.funcs[o.Name] = &function{Func: f, object: o}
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

func (c *checker) result() (*Info, error) {
	for name, v := range c.vars {
		c.info.top[name] = v.Object
	}
	if len(c.errs) == 0 {
		return c.info, nil
	}
	slices.SortStableFunc(c.errs, func(a, b *Error) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	return c.info, c.errs
}
