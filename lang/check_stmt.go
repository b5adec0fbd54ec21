package lang

// settings checks only the form of the infer block: its values are words, which no scope defines.
func (c *checker) settings(body []Stmt) {
	seen := map[string]*Name{}
	for _, stmt := range body {
		if s, ok := stmt.(*Assign); !ok || s.Op != "" || s.Indices != nil {
			c.fail(stmt, "the infer block holds only settings").WithHelp("write name = value, as in method = nuts")
		} else if earlier := seen[s.Name.Name]; earlier != nil {
			c.redefined(s.Name, earlier)
		} else {
			seen[s.Name.Name] = s.Name
		}
	}
}

func (c *checker) stmts(body []Stmt) {
	for _, stmt := range body {
		c.stmt(stmt)
	}
}

func (c *checker) stmt(stmt Stmt) {
	switch s := stmt.(type) {
	case *Declare:
		c.declare(s)
	case *Tilde:
		c.expr(s.Dist)
		c.tilde(s)
	case *Assign:
		c.exprs(s.Indices)
		c.expr(s.Value)
		c.assign(s)
		if o := c.info.Defs[s.Name]; o != nil {
			o.Assignments = append(o.Assignments, s)
		}
	case *For:
		c.loop(s)
	case *While:
		c.expr(s.Cond)
		c.loopBody(nil, s.Body)
	case *If:
		c.branches(s)
	case *Target:
		if c.place != InPrior && c.place != InLikelihood {
			c.fail(s, "target += cannot be used in %s", c.place).WithHelp("it belongs in prior or likelihood")
		}
		c.expr(s.Value)
	case *Return:
		if c.place != InFunc {
			c.fail(s, "return can be used only in a function")
		}
		c.expr(s.Value)
	case *Keep:
		if c.place != InData || c.nested > 0 {
			c.fail(s, "keep can be used only at the top level of the data block")
		}
		c.expr(s.Cond)
	case *Show:
		if c.place == InFunc {
			c.fail(s, "this value is not used").WithHelp("a function gives its result with return")
		}
		c.expr(s.Value)
	}
}

func (c *checker) loop(s *For) {
	c.expr(s.Over)
	if v := c.vars[s.Var.Name]; v != nil && v.Kind == LoopVariable {
		c.fail(s.Var, "%s is already the variable of a loop around this one", s.Var.Name).
			WithHelp("choose another name")
	}
	c.loopBody(s.Var, s.Body)
}

// loopBody takes the variable of the loop, if it has one.
func (c *checker) loopBody(variable *Name, body []Stmt) {
	mark := c.open()
	if variable != nil {
		c.bind(variable, LoopVariable)
	}
	c.stmts(body)
	c.close(mark, "it lives only inside its loop; to use it afterwards, give it a value before the loop")
}

// branches leaves in scope the names that every way through s defines.
func (c *checker) branches(s *If) {
	branch := func(body []Stmt) map[string]*variable {
		mark := c.open()
		c.stmts(body)
		return c.close(mark, "only one branch of an if gives it a value; give it one in the other, or before the if")
	}
	onlyWay := func(body []Stmt) { // the other branch returns
		c.nested++
		c.stmts(body)
		c.nested--
	}
	c.expr(s.Cond)
	switch {
	case returns(s.Then):
		branch(s.Then)
		onlyWay(s.Else)
	case returns(s.Else):
		branch(s.Else)
		onlyWay(s.Then)
	default:
		then, otherwise := branch(s.Then), branch(s.Else)
		for name, v := range then {
			if otherwise[name] != nil {
				c.info.merge(v.Object, otherwise[name].Object)
				c.define(v)
			}
		}
	}
}

func (c *checker) assign(s *Assign) {
	if s.Op != "" || s.Indices != nil {
		c.update(s.Name)
		return
	}
	_, isCall := s.Value.(*Call)
	if v := c.vars[s.Name.Name]; isCall && c.place == InLikelihood && v != nil && v.Kind == DeclaredData {
		c.fail(s.Name, "cannot assign to %s, which is %s", s.Name.Name, DeclaredData).
			WithHelp("to give it a distribution, write ~ in place of =")
		c.info.Defs[s.Name] = v.Object
		return
	}
	_, isName := s.Value.(*Name)
	if v := c.set(s.Name); isName {
		v.callable = true
	}
}

// set checks giving a whole new value to name, which it defines if need be.
func (c *checker) set(name *Name) *variable {
	if v := c.vars[name.Name]; v != nil {
		c.writable(name, v)
		c.info.Defs[name] = v.Object
		return v
	}
	if v := c.borrowed[name.Name]; v != nil { // one name would mean two things in this function
		c.writable(name, v)
	}
	return c.bind(name, Computed)
}

// update checks changing a value that must exist already.
func (c *checker) update(name *Name) {
	if v := c.lookup(name.Name); v != nil {
		c.writable(name, v)
		c.info.Defs[name] = v.Object
	} else if err := c.unknownVariable(name, c.info.write); !err.hasHelp() {
		err.WithHelp("give it a value first, such as %s = 0 or %[1]s = zeros(N)", name.Name)
	}
}

func (c *checker) writable(name *Name, v *variable) {
	switch {
	case v.Kind == Parameter && c.place == InPrior && !v.hasPrior:
		c.fail(name, "cannot assign to %s, which its type makes a parameter", name.Name).
			WithHelp("a computed value has no type: write %s = and its value, or %[1]s = zeros(N) to fill it later",
				name.Name)
	case v.Kind != Computed && v.Kind != Argument:
		c.fail(name, "cannot assign to %s, which is %s", name.Name, v.Kind).
			WithHelp("give the new value a name of its own")
	case v.Place != c.place:
		c.fail(name, "cannot assign to %s, which belongs to %s", name.Name, v.Place).
			WithHelp("give the new value a name of its own")
	}
}

func (c *checker) tilde(s *Tilde) {
	name, indices := subject(s.Left)
	whole := name != nil && indices == nil
	var v *variable
	if name != nil {
		v = c.vars[name.Name]
	}
	switch {
	case c.place == InData || c.place == InFunc:
		c.misplacedTilde(s)
		if whole && v == nil {
			c.bind(name, Computed)
		}
	case c.place.draws() && whole:
		c.set(name)
	case c.place.draws() && name != nil:
		c.exprs(indices)
		c.update(name)
	case c.place.draws():
		c.fail(s.Left, "a draw needs a name, or a name with indices, on the left of ~")
	case c.place == InPrior && whole && v == nil:
		if c.nested > 0 {
			c.fail(name, "a parameter cannot be created inside a for or an if").
				WithHelp("declare it above, as %s: real[N], and give %[1]s[i] its prior here", name.Name)
		}
		c.bind(name, Parameter).hasPrior = true
	case name != nil && v == nil:
		c.exprs(indices)
		if err := c.unknownVariable(name, c.info.use); !err.hasHelp() {
			err.WithHelp("declare it first: data in the data block and a parameter in prior, as %s: real[N]", name.Name)
		}
	default:
		c.expr(s.Left)
		c.density(s, v, whole)
	}
}

// density checks a ~ that states the density of something that exists: of v, or of an expression if v is nil.
func (c *checker) density(s *Tilde, v *variable, whole bool) {
	isParameter := v != nil && v.Kind == Parameter
	switch {
	case c.place == InProposal && !isParameter:
		c.fail(s.Left, "the left side of ~ in the proposal block must be a parameter")
	case c.place == InLikelihood && isParameter:
		c.fail(s.Left, "%s is a parameter, but the left side of ~ in the likelihood must be data", v.Name).
			WithHelp("move this statement to the prior block")
	case c.place == InPrior && v != nil && v.Place == InData:
		c.fail(s.Left, "%s is data, so it cannot have a prior", v.Name).
			WithHelp("move this statement to the likelihood block")
	case c.place == InPrior && isParameter && c.nested == 0 && whole:
		if v.hasPrior {
			c.fail(s.Left, "%s already has a prior", v.Name).
				WithHelp("a further term is written target += logpdf(d, %s)", v.Name)
		}
		v.hasPrior = true
	}
}

func (c *checker) misplacedTilde(at Node) {
	c.fail(at, "~ cannot be used in %s", c.place).
		WithHelp("priors go in prior, and the model of the data in likelihood")
}

// subject splits x or x[i][j] into the name and all its indices. The name is nil for anything else.
func subject(e Expr) (*Name, []Expr) {
	if index, ok := e.(*Index); ok {
		name, indices := subject(index.X)
		return name, append(indices, index.Indices...)
	}
	name, _ := e.(*Name)
	return name, nil
}
