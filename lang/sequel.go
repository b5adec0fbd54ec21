package lang

// CheckSequel is CheckScript for a script that goes on from others, which have left these
// variables and functions. It may redefine either.
func CheckSequel(s *Script, lib Library, variables []string, callable func(variable string) bool, funcs map[string]*Func) error {
	c := newChecker(s.Funcs, lib)
	c.blocks, c.place = []*Block{{Body: s.Body}}, inScript
	for name, f := range funcs {
		if c.funcs[name] == nil {
			c.funcs[name] = &function{Func: f}
		}
	}
	for _, name := range variables {
		c.bind(&Name{Name: name}, computed).callable = callable(name)
	}
	c.stmts(s.Body)
	c.functions(s.Funcs)
	return c.result()
}
