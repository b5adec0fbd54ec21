package lang

import (
	"maps"
	"slices"
)

type variable struct {
	*Object
	callable bool // it may hold a function
	hasPrior bool
}

// A scope is the variables of the blocks, or of one function, at a point in the text.
type scope struct {
	vars  map[string]*variable
	trail []definition      // in order, to be undone when their loop or branch ends
	ended map[string]string // why a name no longer exists

	outer    *scope               // what a function sees besides its own names
	borrowed map[string]*variable // the part of outer that it has read
}

type definition struct{ defined, hidden *variable }

func newScope(outer *scope) *scope {
	return &scope{
		vars: map[string]*variable{}, ended: map[string]string{}, outer: outer, borrowed: map[string]*variable{},
	}
}

func (s *scope) define(v *variable) {
	s.trail = append(s.trail, definition{v, s.vars[v.Name]})
	s.vars[v.Name] = v
}

func (s *scope) lookup(name string) *variable {
	v := s.vars[name]
	if v == nil && s.outer != nil && s.ended[name] == "" {
		v = s.outer.vars[name]
		s.borrowed[name] = v
	}
	return v
}

func (s *scope) names() []string {
	names := slices.Collect(maps.Keys(s.vars))
	if s.outer != nil {
		names = append(names, s.outer.names()...)
	}
	return names
}

func (c *checker) newObject(name *Name, kind Kind) *Object {
	o := &Object{Name: name.Name, Kind: kind, Place: c.place, At: name}
	c.info.Defs[name] = o
	c.info.Objects = append(c.info.Objects, o)
	return o
}

func (c *checker) bind(name *Name, kind Kind) *variable {
	v := &variable{Object: c.newObject(name, kind), callable: kind == Argument}
	c.define(v)
	return v
}

// open starts a loop or a branch, and returns the mark that close takes.
func (c *checker) open() int {
	c.nested++
	return len(c.trail)
}

// close ends the variables defined since mark and returns them. A later use of one gets why as its help.
func (c *checker) close(mark int, why string) map[string]*variable {
	c.nested--
	closed := map[string]*variable{}
	for _, d := range slices.Backward(c.trail[mark:]) {
		name := d.defined.Name
		closed[name] = d.defined
		if d.hidden != nil {
			c.vars[name] = d.hidden
			continue
		}
		delete(c.vars, name)
		if d.defined.Kind != LoopVariable {
			c.ended[name] = why
		}
	}
	c.trail = c.trail[:mark]
	return closed
}
