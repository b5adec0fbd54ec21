package stdlib

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// formParam is a slot for vectors or matrices of the named form.
func formParam(name string, formName Form) Param {
	f := formNamed(formName)
	if f.axes == 2 {
		return Param{Name: name, kind: squares, domain: f.domain()}
	}
	return Param{Name: name, kind: vectors, domain: f.domain()}
}

// either returns the argument that fills a slot, under whichever name.
func (c *call) either(names ...string) given {
	return c.get(names[slices.IndexFunc(names, c.has)])
}

// A span is the leading axes that the arguments of a distribution share.
type span struct {
	lead  []int
	owner int // the position of an argument that has them
	err   error
}

// add notes the leading axes of one more argument, which may have none.
func (s *span) add(position int, lead []int) *span {
	switch {
	case len(lead) == 0 || s.err != nil:
	case len(s.lead) == 0:
		s.lead, s.owner = slices.Clip(lead), position
	case !slices.Equal(s.lead, lead):
		s.err = clash(s.owner, position)
	}
	return s
}

// array adds an argument whose last axes belong together.
func (s *span) array(g given, axes int) *span {
	return s.add(g.position, leading(g.Array.Shape(), min(axes, g.Array.Rank())))
}

// widerOf returns the shape of higher rank, which is the one that arguments and an outcome span together.
func widerOf(a, b []int) []int {
	if len(b) > len(a) {
		return slices.Clip(b)
	}
	return slices.Clip(a)
}

// allows returns 1 where an argument is in its form. Data has been checked already.
func allows(formName Form, x ad.Value) ad.Value {
	if x.IsConst() {
		return num(1)
	}
	f := formNamed(formName)
	if f.axes == 1 {
		return x.ByDistinctRows(f.holds)
	}
	return f.holds(x)
}

// needsElements refuses an argument that lists no alternatives.
func (c *call) needsElements(g given) error {
	if lastLength(g.Array) == 0 {
		return errorf(g.position, "the %s of %s must not be empty", g.param.Name, c.entry.Name)
	}
	return nil
}
