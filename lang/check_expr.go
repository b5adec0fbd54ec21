package lang

import "slices"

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
			c.bind(n.Var, LoopVariable)
			c.expr(n.Item)
			c.expr(n.Cond)
			c.close(mark, "")
			return false
		}
		return true
	})
}

func (c *checker) read(name *Name) {
	if v := c.lookup(name.Name); v != nil {
		c.info.use(name, v.Object)
		return
	}
	if slices.Contains(c.constants, name.Name) {
		return
	}
	if c.funcs[name.Name] != nil {
		c.uses(name)
	} else if err := c.unknownVariable(name, c.info.use); !err.hasHelp() && c.lib.Has(name.Name) {
		err.WithHelp("%s is a function, which needs its arguments in brackets; "+
			"a variable of that name must be defined first", name.Name)
	}
}

// unknownVariable notes each mention of a missing variable, as a use or as a write, and reports the first.
func (c *checker) unknownVariable(name *Name, note func(*Name, *Object)) recorded {
	o := c.info.unresolved(name, UnknownVariable)
	note(name, o)
	if o.At != name || c.full() {
		return dropped()
	}
	err := c.fail(name, "%s is not defined", name.Name)
	if why := c.ended[name.Name]; why != "" {
		return err.WithHelp("%s", why)
	}
	if elsewhere := c.definitionOf(name.Name); elsewhere != nil && c.place == InFunc {
		return err.WithHelp("a function sees only its arguments and the data; pass %s as an argument", name.Name)
	} else if elsewhere != nil && elsewhere.Where().End > name.Start {
		return err.WithHelp("it gets its value on line %d, and can be used only after that", lineOf(elsewhere))
	}
	if help := foreignVariable(name.Name); help != "" {
		return err.WithHelp("%s", help)
	}
	if c.inBounds && c.place == InData {
		err.WithHelp("if the data has it, declare it first, as in %s: int", name.Name)
	}
	return err.suggest(name.Name, append(c.names(), c.constants...))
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
				if Place(i) != InLikelihood && Place(i) != InProposal {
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
