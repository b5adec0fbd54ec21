package lang

import (
	"maps"
	"slices"
	"strings"
)

// A function is a definition with what the search for recursion needs.
type function struct {
	*Func
	object         *Object
	uses           []*Name // the defined functions that it calls or passes on
	entered, ended bool
}

// functions checks definitions, which see the variables now in scope.
func (c *checker) functions(funcs []*Func) {
	outer, place := c.scope, c.place
	for _, f := range funcs {
		c.scope, c.place, c.caller = newScope(outer), InFunc, c.funcs[f.Name.Name]
		for _, param := range f.Params {
			if c.vars[param.Name] != nil {
				c.fail(param, "%s has two arguments called %s", f.Name.Name, param.Name)
			}
			c.bind(param, Argument)
		}
		c.stmts(f.Body)
		if !returns(f.Body) {
			c.fail(f.Name, "%s can reach its end without a return", f.Name.Name).
				WithHelp("end it with return and its result")
		}
	}
	c.scope, c.place, c.caller = outer, place, nil
	for _, f := range funcs {
		c.findRecursion(c.funcs[f.Name.Name])
	}
}

// returns reports whether every path through body meets a return. A loop may run no times.
func returns(body []Stmt) bool {
	return slices.ContainsFunc(body, func(stmt Stmt) bool {
		switch s := stmt.(type) {
		case *Return:
			return true
		case *If:
			return returns(s.Then) && returns(s.Else)
		}
		return false
	})
}

func (c *checker) uses(at *Name) {
	c.info.use(at, c.funcs[at.Name].object)
	if c.caller != nil {
		c.caller.uses = append(c.caller.uses, at)
	}
}

// findRecursion searches depth first for a use of a function that has been entered and has not ended.
func (c *checker) findRecursion(f *function) {
	if f.entered {
		return
	}
	f.entered = true
	for _, use := range f.uses {
		callee := c.funcs[use.Name]
		if callee.entered && !callee.ended {
			route := ""
			if callee != f {
				route = " through " + f.Name.Name
			}
			c.fail(use, "%s calls itself%s, but a function cannot be recursive", use.Name, route).
				WithHelp("use a for loop")
			break
		}
		c.findRecursion(callee)
	}
	f.ended = true
}

func (c *checker) call(call *Call) {
	name := call.Func.Name
	v, defined := c.vars[name], c.funcs[name]
	// A built-in name counts as a value only where a function can be passed. Elsewhere an undefined
	// beta or sd is a missing variable.
	functionArgs := len(call.Args)
	switch {
	case v != nil && v.callable:
		c.info.use(call.Func, v.Object)
	case defined != nil:
		c.uses(call.Func)
		c.arguments(call, defined.Func)
	case !c.lib.Has(name):
		c.info.use(call.Func, c.info.unresolved(call.Func, UnknownFunction))
		c.unknownFunction(call.Func)
	default:
		functionArgs = c.lib.FunctionArguments(name)
	}
	named := map[string]bool{}
	for i, arg := range call.Args {
		if arg.Name != nil {
			if named[arg.Name.Name] {
				c.fail(arg.Name, "the argument %s is given twice", arg.Name.Name)
			}
			named[arg.Name.Name] = true
			if arg.Name.Name == "observed" && defined == nil && v == nil {
				c.fail(arg.Name, "observed data goes on the left of ~").
					WithHelp("in the likelihood block, write y ~ normal(mu, sigma)")
			}
		}
		n, isName := arg.Value.(*Name)
		isBuiltIn := isName && c.funcs[n.Name] == nil && c.lib.Has(n.Name) && c.lookup(n.Name) == nil
		if i >= functionArgs || !isBuiltIn {
			c.expr(arg.Value)
		}
	}
}

func (c *checker) arguments(call *Call, f *Func) {
	if c.full() {
		return
	}
	if len(call.Args) != len(f.Params) {
		noun := "arguments"
		if len(f.Params) == 1 {
			noun = "argument"
		}
		c.fail(call, "%s takes %d %s, but is given %d", f.Name.Name, len(f.Params), noun, len(call.Args)).
			WithHelp("%s", signature(f))
		return
	}
	params := make(map[string]bool, len(f.Params))
	for _, param := range f.Params {
		params[param.Name] = true
	}
	for _, arg := range call.Args {
		if arg.Name != nil && !params[arg.Name.Name] {
			c.fail(arg.Name, "%s has no argument called %s", f.Name.Name, arg.Name.Name).WithHelp("%s", signature(f))
			return
		}
	}
}

func signature(f *Func) string {
	names := make([]string, len(f.Params))
	for i, param := range f.Params {
		names[i] = param.Name
	}
	return "it is defined as " + f.Name.Name + "(" + strings.Join(names, ", ") + ")"
}

func (c *checker) unknownFunction(name *Name) {
	if c.full() {
		return
	}
	err := c.fail(name, "there is no function or distribution called %s", name.Name)
	if v := c.lookup(name.Name); v != nil && v.Kind != DataSize {
		err.WithHelp("%s is a variable: an element is written %[1]s[i], and a product %[1]s * (…)", name.Name)
	} else if instead := foreignFunction(name.Name, c.lib); instead != "" {
		err.WithHelp("write %s", instead)
	} else {
		err.suggest(name.Name, slices.AppendSeq(slices.Clone(c.lib.Names()), maps.Keys(c.funcs)))
	}
}
