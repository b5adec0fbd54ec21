package lang

import (
	"maps"
	"slices"
)

// A role is what a variable is, in the words of an error.
type role string

const (
	computed     role = "a computed value"
	argument     role = "an argument"
	declaredData role = "declared data"
	dataSize     role = "a size that the data fixes"
	parameter    role = "a parameter"
	loopVariable role = "a loop variable"
)

type variable struct {
	name     *Name // where it is defined
	role     role
	place    place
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
	return &scope{vars: map[string]*variable{}, ended: map[string]string{}, outer: outer, borrowed: map[string]*variable{}}
}

func (s *scope) define(v *variable) {
	s.trail = append(s.trail, definition{v, s.vars[v.name.Name]})
	s.vars[v.name.Name] = v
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

func (c *checker) bind(name *Name, r role) *variable {
	v := &variable{name: name, role: r, place: c.place, callable: r == argument}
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
		name := d.defined.name.Name
		closed[name] = d.defined
		if d.hidden != nil {
			c.vars[name] = d.hidden
			continue
		}
		delete(c.vars, name)
		if d.defined.role != loopVariable {
			c.ended[name] = why
		}
	}
	c.trail = c.trail[:mark]
	return closed
}

func (c *checker) exprs(list []Expr) {
	for _, e := range list {
		c.expr(e)
	}
}

func (c *checker) expr(e Expr) {
	Walk(e, func(n Node) bool {
		switch n := n.(type) {
		case *Name:
			c.read(n)
		case *Call:
			c.call(n)
			return false
		case *Comprehension:
			c.expr(n.Over)
			mark := c.open()
			c.bind(n.Var, loopVariable)
			c.expr(n.Item)
			c.expr(n.Cond)
			c.close(mark, "")
			return false
		}
		return true
	})
}

func (c *checker) read(name *Name) {
	if c.lookup(name.Name) != nil || name.Name == "pi" || name.Name == "inf" {
		return
	}
	if c.funcs[name.Name] != nil {
		c.uses(name)
	} else if err := c.unknownVariable(name); !err.hasHelp() && c.lib.Has(name.Name) {
		err.WithHelp("%s is a function, which needs its arguments in brackets; a variable of that name must be defined first", name.Name)
	}
}

// unknownVariable reports a name once, however often it is used.
func (c *checker) unknownVariable(name *Name) recorded {
	if c.unknown[name.Name] || c.full() {
		return recorded{&Error{}}
	}
	c.unknown[name.Name] = true
	err := c.fail(name, "%s is not defined", name.Name)
	if why := c.ended[name.Name]; why != "" {
		return err.WithHelp("%s", why)
	}
	if elsewhere := c.definitionOf(name.Name); elsewhere != nil && c.place == inFunc {
		return err.WithHelp("a function sees only its arguments and the data; pass %s as an argument", name.Name)
	} else if elsewhere != nil && elsewhere.Where().End > name.Start {
		return err.WithHelp("it gets its value on line %d, and can be used only after that", lineOf(elsewhere))
	}
	if help := foreignVariable(name.Name); help != "" {
		return err.WithHelp("%s", help)
	}
	return err.suggest(name.Name, append(c.names(), "pi", "inf"))
}

// definitionOf returns the first top-level statement of any block that would define name, or nil.
func (c *checker) definitionOf(name string) Stmt {
	for i, block := range c.blocks {
		if block == nil {
			continue
		}
		for _, stmt := range block.Body {
			var defined Expr
			switch s := stmt.(type) {
			case *Declare:
				defined = s.Name
			case *Assign:
				if s.Op == "" && s.Indices == nil {
					defined = s.Name
				}
			case *Tilde:
				if place(i) != inLikelihood && place(i) != inProposal {
					defined = s.Left
				}
			}
			if n, ok := defined.(*Name); ok && n.Name == name {
				return stmt
			}
		}
	}
	return nil
}
