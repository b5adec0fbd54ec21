package model

import (
	"cmp"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A parameter is an unknown of the model. The trace sees it as an input on the
// scale that the model is written in, and each use of the trace substitutes for that.
type parameter struct {
	name string
	at   lang.Node
	declared
	value ad.Value
	dist  *stdlib.Dist // its prior, if that came with its declaration
	names []string     // of its elements, if it stands for missing data
	// truncated says that its declaration has narrowed its prior, and renormalised it.
	truncated bool
}

func (t *tracer) newParameter(name string, at lang.Node, d declared) *parameter {
	p := &parameter{name: name, at: at, declared: d, value: ad.Input(d.shape...)}
	if lo := d.set.Lo; lo.Valid() && lo.IsConst() && !d.set.Discrete && !slices.ContainsFunc(lo.Floats(), func(x float64) bool { return x < 0 }) {
		p.value = ad.PositiveInput(d.shape...)
	}
	t.parameters = append(t.parameters, p)
	return p
}

func isFiniteBound(bound ad.Value) bool {
	return bound.Valid() && !slices.ContainsFunc(bound.Floats(), notFinite)
}

// priorBlock makes parameters, and gives them their priors.
type priorBlock struct{}

func (priorBlock) noise(*tracer) stdlib.Noise { return nil }

func (b priorBlock) declare(t *tracer, s *lang.Declare) error {
	d, err := t.declared(s.Type)
	if err != nil {
		return err
	}
	if d.set.Lo.Valid() && d.set.Hi.Valid() && !d.set.Discrete && slices.Contains(d.set.Lo.Less(d.set.Hi).Floats(), 0) {
		return lang.Errorf(s.Type, "the bounds of a parameter must leave it room to vary")
	}
	if s.Dist == nil {
		b.define(t, s.Name, d)
		return nil
	}
	prior, err := t.distribution(s.Dist)
	if err != nil {
		return err
	}
	return b.defineWithPrior(t, s, s.Name, d, s.Dist, prior)
}

func (priorBlock) define(t *tracer, name *lang.Name, d declared) *variable {
	p := t.newParameter(name.Name, name, d)
	x := array(p.value)
	x.axes, x.factor = d.axes, d.set.Form == "cholesky_corr" || d.set.Form == "cholesky_cov"
	if len(d.shape) == 1 && (d.set.Form == "ordered" || d.set.Form == "positive_ordered") {
		x.order.series = name
	}
	v := t.define(name.Name, x)
	v.parameter = p
	return v
}

func (b priorBlock) defineWithPrior(t *tracer, s lang.Stmt, name *lang.Name, d declared, e lang.Expr, prior value) error {
	if err := needFit(name, d.shape, d.axes, e, prior); err != nil {
		return err
	}
	set, dist, _, err := stdlib.Restrict(prior.Dist, d.set)
	if err != nil {
		return t.locate(err, s, nil, nil)
	}
	if t.masks > 0 {
		return lang.Errorf(s, "a condition on parameters cannot decide whether %s exists", name.Name)
	}
	d.set = set
	v := b.define(t, name, d)
	v.parameter.dist, v.parameter.truncated = dist, dist != prior.Dist && set.Form == ""
	left := v.value
	left.origin = &origin{variable: v}
	t.addTerm(&term{at: s, value: dist.LogPDF(left.Array, true), left: left, of: v.parameter, dist: dist, standard: cmp.Or(dist.Standard, dist.Rough)})
	return nil
}

func (b priorBlock) tilde(t *tracer, s *lang.Tilde) error {
	prior, err := t.distribution(s.Dist)
	if err != nil {
		return err
	}
	if name, ok := s.Left.(*lang.Name); ok && t.scope.assignable(name.Name) == nil && t.data.byName[name.Name] == nil {
		d, err := undeclared(name, prior)
		if err != nil {
			return err
		}
		return b.defineWithPrior(t, s, name, d, s.Dist, prior)
	}
	left, err := t.array(s.Left)
	switch {
	case err != nil:
		return err
	case left.Array.Size() == 0 && left.origin != nil && left.origin.variable.parameter != nil:
		return needFit(s.Left, left.Array.Shape(), left.axes, s.Dist, prior)
	case left.Array.IsConst():
		return lang.Errorf(s.Left, "%s is data, which gets its ~ in the likelihood block", quoted(s.Left))
	case left.origin == nil || left.origin.variable.parameter == nil:
		return jacobianError(s)
	}
	if err := needFit(s.Left, left.Array.Shape(), left.axes, s.Dist, prior); err != nil {
		return err
	}
	if err := checkTildeOrder(s, left, prior); err != nil {
		return err
	}
	return b.laterPrior(t, s, left, prior.Dist)
}

func jacobianError(s *lang.Tilde) error {
	return lang.Errorf(s.Left, "%s is computed from parameters, so a ~ on it would need a Jacobian", quoted(s.Left)).
		WithHelp("make it the parameter and compute the others from it; or write target += logpdf(%s, %s) and add the log Jacobian yourself", quoted(s.Dist), quoted(s.Left))
}

// laterPrior gives a prior to a parameter, or part of one, that was declared without.
func (priorBlock) laterPrior(t *tracer, s *lang.Tilde, left value, prior *stdlib.Dist) error {
	p := left.origin.variable.parameter
	t.claim(s, left, prior)
	set := p.set
	if left.Array.Rank() < set.Axes() || set.Axes() > 0 && !slices.Equal(left.Array.Shape()[left.Array.Rank()-set.Axes():], p.shape[len(p.shape)-set.Axes():]) {
		// Single elements of a constrained vector or matrix: the constraint only restricts their density.
		t.addTerm(&term{at: s, value: prior.LogPDF(left.Array, false), left: left, of: p})
		return nil
	}
	for _, bound := range []*ad.Value{&set.Lo, &set.Hi} {
		if bound.Rank() > 0 && left.origin.part != nil {
			positions := left.origin.positions()
			*bound = bound.Pick(positions.Loop(), indices(positions), positions.Shape()...)
		}
	}
	_, dist, within, err := stdlib.Restrict(prior, set)
	if err != nil {
		return t.locate(err, s, nil, nil)
	}
	if !within && !set.Discrete && p.dist == nil {
		return lang.Errorf(s.Dist, "%s does not cover all the values that the type of %s allows", prior.Name, p.name).
			WithHelp("declare %s with a type that fits, such as positive or real(0, 1)", p.name)
	}
	t.addTerm(&term{at: s, value: dist.LogPDF(left.Array, !set.Discrete), left: left, of: p, dist: dist, standard: cmp.Or(dist.Standard, dist.Rough)})
	return nil
}

// indices returns the numbers of a constant as an index table.
func indices(positions ad.Value) []int32 {
	numbers := positions.Floats()
	index := make([]int32, len(numbers))
	for i, x := range numbers {
		index[i] = int32(x)
	}
	return index
}

// checkPriors refuses a parameter with two priors on an element, or with priors on only some.
func checkPriors(block *scope, claims []claim) error {
	covered, err := coverage(claims)
	if err != nil {
		return err
	}
	for _, v := range block.variables {
		if i := slices.Index(covered[v], false); i >= 0 {
			return lang.Errorf(v.parameter.at, "%s has no prior, though other elements of %s have", v.element(i), v.name).
				WithHelp("give every element a ~, or none for a flat prior")
		}
	}
	return nil
}
