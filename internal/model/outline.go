package model

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
)

// An outline is what the text of a model says of its data and its outcomes.
type outline struct {
	file         *lang.File
	declarations map[string]*lang.Declare
	assignments  map[string][]*lang.Assign
	// observed lists the data that stands on the left of a ~, and outcomes adds the data that it is computed from, and marks of censoring.
	observed, outcomes []string
	target             *lang.Target // the likelihood's first target +=
}

func newOutline(file *lang.File) *outline {
	o := &outline{file: file, declarations: map[string]*lang.Declare{}, assignments: map[string][]*lang.Assign{}}
	walkBlock(file.Data, func(n lang.Node) {
		switch s := n.(type) {
		case *lang.Declare:
			o.declarations[s.Name.Name] = s
		case *lang.Assign:
			o.assignments[s.Name.Name] = append(o.assignments[s.Name.Name], s)
		}
	})
	walkBlock(file.Likelihood, func(n lang.Node) {
		switch s := n.(type) {
		case *lang.Tilde:
			if name, _ := o.subject(s.Left); name != nil && !slices.Contains(o.observed, name.Name) {
				o.observed = append(o.observed, name.Name)
			}
			_, marks := o.uncensored(s.Dist)
			for _, e := range append(marks, s.Left) {
				o.addOutcome(e)
			}
		case *lang.Target:
			if o.target == nil {
				o.target = s
			}
		}
	})
	return o
}

func (o *outline) isData(name string) bool {
	return o.declarations[name] != nil || o.assignments[name] != nil
}

func (o *outline) isArray(name string) bool {
	return o.assignments[name] != nil || o.declarations[name] != nil && o.declarations[name].Type.Sizes != nil
}

// callOf returns e if it is a call of the library's function of that name, and otherwise nil.
func (o *outline) callOf(name string, e lang.Expr) *lang.Call {
	call, ok := e.(*lang.Call)
	if !ok || call.Func.Name != name || slices.ContainsFunc(o.file.Funcs, func(f *lang.Func) bool { return f.Name.Name == name }) {
		return nil
	}
	return call
}

func (o *outline) addOutcome(e lang.Expr) {
	names := namesIn(e)
	if name, _ := o.subject(e); name != nil {
		names = []string{name.Name}
	}
	if i := slices.IndexFunc(names, o.isData); i >= 0 && !slices.Contains(o.outcomes, names[i]) {
		o.outcomes = append(o.outcomes, names[i])
		for _, s := range o.assignments[names[i]] {
			o.addOutcome(s.Value)
		}
	}
}

// computedFrom returns the given names, and those of the data block that are computed from their values.
func (o *outline) computedFrom(names []string) []string {
	names = slices.Clone(names)
	walkBlock(o.file.Data, func(n lang.Node) {
		decider := n
		switch s := n.(type) {
		case *lang.Assign:
		case *lang.For:
			decider = s.Over
		case *lang.If:
			decider = s.Cond
		default:
			return
		}
		if reads(decider, names) != nil {
			names = append(names, definedBy(n.(lang.Stmt))...)
		}
	})
	return names
}

// subject returns the data that an expression such as log(y[i]) - x[i] can be solved for, and the reference to it.
func (o *outline) subject(e lang.Expr) (*lang.Name, lang.Expr) {
	for inner := o.operand(e); inner != nil; inner = o.operand(e) {
		e = inner
	}
	if name, _ := referenceIn(e); name != nil && o.isData(name.Name) {
		return name, e
	}
	return nil, nil
}

// operand returns the part of e that holds the outcome, if the step from there to e can be undone.
func (o *outline) operand(e lang.Expr) lang.Expr {
	switch e := e.(type) {
	case *lang.Call:
		if len(e.Args) == 1 && inverseOf(e.Func.Name) != nil && o.callOf(e.Func.Name, e) != nil {
			return e.Args[0].Value
		}
	case *lang.Binary:
		switch {
		case !slices.Contains([]lang.Op{lang.Add, lang.Sub, lang.Mul, lang.Div}, e.Op):
		case slices.ContainsFunc(namesIn(e.X), o.isArray):
			return e.X
		case slices.ContainsFunc(namesIn(e.Y), o.isArray), !slices.ContainsFunc(namesIn(e.X), o.isData):
			return e.Y
		default:
			return e.X
		}
	}
	return nil
}

func inverseOf(function string) func(ad.Value) ad.Value {
	switch function {
	case "log":
		return ad.Value.Exp
	case "log2":
		return func(x ad.Value) ad.Value { return x.Scale(math.Ln2).Exp() }
	case "log10":
		return func(x ad.Value) ad.Value { return x.Scale(math.Ln10).Exp() }
	case "log1p":
		return func(x ad.Value) ad.Value { return x.Exp().Shift(-1) }
	case "exp":
		return ad.Value.Log
	case "sqrt":
		return ad.Value.Square
	case "logit":
		return ad.Value.Sigmoid
	}
	return nil
}

// solve returns the value that the subject of e has if e is x.
func (o *outline) solve(t *tracer, e lang.Expr, x ad.Value) (ad.Value, error) {
	inner := o.operand(e)
	switch e := e.(type) {
	case *lang.Call:
		return o.solve(t, inner, inverseOf(e.Func.Name)(x))
	case *lang.Binary:
		side := e.X
		if inner == e.X {
			side = e.Y
		}
		other, err := t.array(side)
		switch {
		case err != nil:
			return x, err
		case other.Array.Rank() > 0 && !slices.Equal(other.Array.Shape(), x.Shape()):
			return x, lang.Errorf(e, "%s cannot be solved for %s, whose shape differs", quoted(e), quoted(inner))
		case inner == e.Y && (e.Op == lang.Sub || e.Op == lang.Div):
			return o.solve(t, inner, arithmetic(e.Op, other.Array, x))
		}
		opposite := map[lang.Op]lang.Op{lang.Add: lang.Sub, lang.Sub: lang.Add, lang.Mul: lang.Div, lang.Div: lang.Mul}
		return o.solve(t, inner, arithmetic(opposite[e.Op], x, other.Array))
	}
	return x, nil
}
