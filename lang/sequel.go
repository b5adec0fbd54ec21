package lang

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
