package trace

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// newParameter makes an unknown of the model. The trace sees it as an input on the
// scale that the model is written in, and each use of the model substitutes for that.
func newParameter(name string, at lang.Node, d declared) *model.Var {
	p := &model.Var{
		Name: name, At: at.Where(), Role: model.Parameter, Axes: d.axes, Type: d.set, Value: ad.Input(d.shape...),
	}
	isNegative := func(x float64) bool { return x < 0 }
	if lo := d.set.Lo; lo.Valid() && lo.IsConst() && !d.set.Discrete && !slices.ContainsFunc(lo.Floats(), isNegative) {
		p.Value = ad.PositiveInput(d.shape...)
	}
	return p
}

// defineParameter defines the variable that holds a parameter, or a value in its place.
func defineParameter(t *tracer, p *model.Var, x ad.Value) *variable {
	v := array(x)
	v.axes, v.factor = p.Axes, p.Type.Form.IsFactor()
	v.weights = t.weighting.fresh(p.Name, x)
	if len(p.Shape()) == 1 && p.Type.Form.IsOrdered() {
		v.order.series = p.At
	}
	if p.Axes.HasRows() && t.statistics != nil {
		v.lineage = &lineage{ofOutcome: true, isNew: true}
	}
	return t.define(p.Name, v)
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
		_, err := b.define(t, s.Name, d)
		return err
	}
	prior, err := t.distribution(s.Dist)
	if err != nil {
		return err
	}
	return b.defineWithPrior(t, s, s.Name, d, s.Dist, prior)
}

func (priorBlock) define(t *tracer, name *lang.Name, d declared) (*variable, error) {
	h, err := newHolding(name, d, t.held)
	if err != nil {
		return nil, err
	}
	if h != nil {
		t.holdings[name.Name], t.asDeclared = h, append(t.asDeclared, h.whole)
		if h.free != nil {
			t.parameters = append(t.parameters, h.free)
		}
		return h.define(t, ad.Value{}), nil
	}
	p := newParameter(name.Name, name, d)
	t.parameters, t.asDeclared = append(t.parameters, p), append(t.asDeclared, p)
	v := defineParameter(t, p, p.Value)
	v.typed = p
	return v, nil
}

func (b priorBlock) defineWithPrior(
	t *tracer, s lang.Stmt, name *lang.Name, d declared, e lang.Expr, prior value,
) error {
	if err := needFit(name, d.shape, d.axes, e, prior); err != nil {
		return err
	}
	set, dist, _, err := stdlib.Restrict(prior.Dist, d.set)
	if err != nil {
		return model.Locate(err, s)
	}
	if d.set.Form == stdlib.SumToZero && set.HasIslands(d.shape[len(d.shape)-1]) {
		return lang.Errorf(s, "%s leaves an area with no neighbour free, so %s need not add up to 0",
			dist.Name, name.Name).
			WithHelp("declare it as real")
	}
	if t.masks > 0 {
		return lang.Errorf(s, "a condition on parameters cannot decide whether %s exists", name.Name)
	}
	d.set = set
	v, err := b.define(t, name, d)
	if err != nil {
		return err
	}
	left := v.value
	left.origin = &origin{variable: v}
	if h := t.holdingOf(left); h != nil {
		h.addPrior(t, s, left, dist)
		return nil
	}
	v.typed.Prior = dist
	site := newSite(s, name, left, dist.LogPDF(left.Array, true))
	site.Dist, site.truncated = dist, dist != prior.Dist && set.Form == stdlib.Elements && !dist.Improper
	t.addSite(site)
	return nil
}

// creates returns the name of the parameter that a ~ makes, if it makes one.
func creates(t *tracer, s *lang.Tilde) *lang.Name {
	if name, ok := s.Left.(*lang.Name); ok && t.scope.assignable(name.Name) == nil && t.data.byName[name.Name] == nil {
		return name
	}
	return nil
}

func (b priorBlock) tilde(t *tracer, s *lang.Tilde) error {
	prior, err := t.distribution(s.Dist)
	if err != nil {
		return err
	}
	if name := creates(t, s); name != nil {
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
	case t.holdingOf(left) != nil:
		if err := checkSides(s.Left, left, s.Dist, prior); err != nil {
			return err
		}
		t.holdingOf(left).addPrior(t, s, left, prior.Dist)
		return nil
	case left.Array.Size() == 0 && left.parameter() != nil:
		return needFit(s.Left, left.Array.Shape(), left.axes, s.Dist, prior)
	case left.Array.IsConst():
		return lang.Errorf(s.Left, "%s is data, which gets its ~ in the likelihood block", model.Quoted(s.Left))
	case left.parameter() == nil:
		return derivedPrior(t, s, left, prior)
	}
	if err := checkSides(s.Left, left, s.Dist, prior); err != nil {
		return err
	}
	return laterPrior(t, s, left, prior.Dist)
}

// derivedPrior takes a ~ on a value that only discrete parameters decide. A mass needs no Jacobian.
func derivedPrior(t *tracer, s *lang.Tilde, left, prior value) error {
	if !left.Array.IsSettled() {
		return errUnroll
	}
	if !left.Array.ReadsOnly(model.Values(model.Where(t.parameters, func(p *model.Var) bool { return p.Type.Discrete }))...) {
		return jacobianError(s)
	}
	if err := checkSides(s.Left, left, s.Dist, prior); err != nil {
		return err
	}
	t.addSite(newPotential(s, left, prior.Dist))
	return nil
}

// newPotential returns the site of a ~ that gives no variable its distribution.
func newPotential(s *lang.Tilde, left value, d *stdlib.Dist) *site {
	left.origin = nil
	term := newSite(s, s.Left, left, d.LogPDF(left.Array, false))
	term.Kind = model.Potential
	return term
}

func jacobianError(s *lang.Tilde) error {
	return lang.Errorf(s.Left, "%s is computed from parameters, so a ~ on it would need a Jacobian",
		model.Quoted(s.Left)).
		WithHelp("make it the parameter and compute the others from it; "+
			"or write target += logpdf(%s, %s) and add the log Jacobian yourself", model.Quoted(s.Dist),
			model.Quoted(s.Left))
}

// laterPrior gives a prior to a parameter, or part of one, that was declared without.
func laterPrior(t *tracer, s *lang.Tilde, left value, prior *stdlib.Dist) error {
	p := left.parameter()
	if !spansForm(p, left.Array.Shape()) {
		// Single elements of a constrained vector or matrix: the constraint only restricts their density.
		t.addSite(newSite(s, s.Left, left, prior.LogPDF(left.Array, false)))
		return nil
	}
	_, dist, within, err := stdlib.Restrict(prior, typeOf(left))
	if err != nil {
		return model.Locate(err, s)
	}
	if !within && prior.Field && p.Prior == nil {
		return lang.Errorf(s.Dist, "%s decides what values %s can take", prior.Name, p.Name).
			WithHelp("give %s this prior where it is declared", p.Name)
	}
	if !within && !p.Type.Discrete && p.Prior == nil {
		return lang.Errorf(s.Dist, "%s does not cover all the values that the type of %s allows", prior.Name, p.Name).
			WithHelp("declare %s with a type that fits, such as positive or real(0, 1)", p.Name)
	}
	site := newSite(s, s.Left, left, dist.LogPDF(left.Array, !p.Type.Discrete))
	site.Dist = dist
	t.addSite(site)
	return nil
}

// typeOf returns the set that a parameter, or a part of one, lies in.
func typeOf(part value) stdlib.Constraint {
	set := part.parameter().Type
	if part.origin.part == nil || set.Lo.Rank() == 0 && set.Hi.Rank() == 0 {
		return set
	}
	return setAt(set, part.origin.positions())
}

// target takes logpdf(d, x) for a prior where x ~ d would add the very same terms.
func (priorBlock) target(t *tracer, s *lang.Target) error {
	x, dist := t.outline.logPDFIn(s)
	if name, _ := referenceIn(x); name == nil {
		return t.addPotential(s)
	}
	left, prior, err := logPDFSides(t, x, dist)
	if err != nil {
		return err
	}
	if h := t.holdingOf(left); h != nil && prior.Dist != nil {
		h.addPrior(t, s, left, prior.Dist)
		return nil
	}
	p := left.parameter()
	if prior.Dist == nil || p == nil || left.Array.Size() == 0 || !spansForm(p, left.Array.Shape()) {
		return t.addPotential(s)
	}
	if _, restricted, within, err := stdlib.Restrict(prior.Dist, typeOf(left)); err != nil ||
		restricted != prior.Dist || !within {
		return t.addPotential(s)
	}
	site := newSite(s, x, left, prior.Dist.LogPDF(left.Array, !p.Type.Discrete))
	site.Dist = prior.Dist
	t.addSite(site)
	return checkTildeOrder(x, left, prior)
}

// logPDFSides evaluates the arguments of logpdf. The second is empty unless it is a distribution that fits the first.
func logPDFSides(t *tracer, x, dist lang.Expr) (left, d value, err error) {
	d, err = t.eval(dist)
	if err != nil {
		return left, d, err
	}
	left, err = t.array(x)
	if err != nil || d.Dist == nil || !d.Dist.Fits(left.Array.Shape()) {
		return left, value{}, err
	}
	return left, d, refuseRank(d)
}
