package density

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/stdlib"
)

// A hierarchyForm says what coordinates a parameter gets if its prior has a location or a scale that others set.
type hierarchyForm int

const (
	asWritten hierarchyForm = iota
	// nonCentred measures it in units of its prior. A series has its states as coordinates, so that its Hessian is sparse.
	nonCentred
	// partlyCentred goes on from there to coordinates that warm-up tunes.
	partlyCentred
)

// A standardised parameter is loc + scale u, and has u as its coordinates.
type standardised struct {
	stdlib.Standard
	shape []int
	// rough is the parameter, if the form is only a rough one of its free coordinates.
	// The prior then stays as it is written.
	rough *model.Var
	// The rest of the model reads the parameter as offset + slope x. They are not valid where it reads x itself.
	offset, slope ad.Value
}

// A parentage knows which parameters the coordinates of each are measured from.
type parentage struct{ from, to []ad.Value }

func (a *parentage) add(p *model.Var, parents ...ad.Value) {
	a.from, a.to = append(a.from, p.Value), append(a.to, ad.Concat(parents...).Sum().Broadcast(p.Shape()...))
}

// leadsTo reports whether a value reads any of some inputs, directly or through the parents of what it reads.
func (a *parentage) leadsTo(v ad.Value, inputs ...ad.Value) bool {
	return v.DependsOn(inputs...) || ad.Substitute([]ad.Value{v}, a.from, a.to)[0].DependsOn(inputs...)
}

// chooseForms finds the series, and the parameters that are measured in units of their priors.
func (s *Space) chooseForms() {
	priors := map[*model.Var][]*model.Site{}
	for _, t := range s.Model.Sites {
		priors[t.Parameter()] = append(priors[t.Parameter()], t)
	}
	var parents parentage
	for _, p := range s.Model.Parameters {
		if bounds := p.MovingBounds(); len(bounds) > 0 {
			parents.add(p, bounds...)
		}
	}
	// A prior that is given after the declaration may read its own parameter, or one computed from it.
	// Nor may a form read a discrete parameter, which could then not change without moving another.
	discrete := slices.Clip(model.Values(s.Model.Discrete()))
	admit := func(p *model.Var, reads ...ad.Value) bool {
		reads = append(p.MovingBounds(), reads...)
		if parents.leadsTo(ad.Concat(reads...), append(discrete, p.Value)...) {
			return false
		}
		parents.add(p, reads...)
		return true
	}
	arrays := len(model.Where(s.Model.Parameters, func(p *model.Var) bool { return p.Size() > 1 }))
	for i, p := range s.Model.Parameters {
		if s.charts[p] != nil || s.toggles.moves(s.Range(i)) || p.Type.Discrete {
			continue
		}
		if series, ok := s.seriesOf(p); ok && admit(p, series.Reads()) {
			s.series[p] = series
			continue
		}
		standard, ok := standardOf(p, priors[p])
		if !ok {
			continue
		}
		c := newStandardised(p, standard)
		if s.form == partlyCentred && c.rough == nil && arrays <= mostCandidates {
			c.findScaling(s.Model, p)
		}
		if c.isFixed() && (c.rough != nil || s.form == partlyCentred && (!c.slope.Valid() || c.slope.IsConst())) {
			continue
		}
		if c.slope.Valid() && !admit(p, c.Loc, c.Scale, c.offset, c.slope) {
			c.offset, c.slope = ad.Value{}, ad.Value{}
		}
		if c.slope.Valid() || admit(p, c.Loc, c.Scale) {
			s.standardised[p] = c
		}
	}
}

// seriesOf returns the recurrence that takes each of its steps from an element of p, if there is one.
func (s *Space) seriesOf(p *model.Var) (_ ad.Series, ok bool) {
	if p.IsBounded() || p.Size() < ad.FewestSteps {
		return ad.Series{}, false
	}
	series, ok := ad.FindSeries(model.LogDensities(s.Model.Sites), p.Value)
	for _, other := range s.series {
		ok = ok && !other.Scan.Same(series.Scan)
	}
	return series, ok
}

func newStandardised(p *model.Var, standard stdlib.Standard) *standardised {
	c := &standardised{Standard: standard, shape: p.Shape()}
	if standard.LogPDF == nil {
		c.rough, c.LogPDF = p, func(u ad.Value) ad.Value { return u.Square().Scale(-0.5) }
	}
	if p.Type.Form != stdlib.Elements {
		c.shape = []int{p.Type.FreeSize(p.Shape())}
	}
	return c
}

func (c *standardised) isFixed() bool {
	return c.Scale.IsConst() && (c.Loc.IsConst() || c.rough != nil)
}

// findScaling looks for an offset and a slope. With a fixed prior, those make p the z of effects in another spelling.
func (c *standardised) findScaling(m *model.Model, p *model.Var) {
	if p.Size() < 2 || c.Log || c.Triangular {
		return
	}
	if offset, slope := scalingOf(m, p, m.Priors(p)); !offset.IsConst() || !slope.IsConst() {
		c.offset, c.slope = offset, slope
	}
}

// scalingOf returns how all but the given sites read p. Of two arrays in a product, only the unbounded one is scaled.
// Of two in a sum, independent elements may be measured from a field, but not the other way round.
// None is measured from its fellows in one centring.
func scalingOf(m *model.Model, p *model.Var, own []*model.Site, fellows ...*model.Var) (offset, slope ad.Value) {
	others := model.Where(m.Sites, func(t *model.Site) bool { return !slices.Contains(own, t) })
	barred := model.Where(m.Parameters, func(q *model.Var) bool {
		return q.Type.Discrete || slices.Contains(fellows, q) ||
			q.Size() >= p.Size() && q.IsLinear() && (mayBeField(m, p) || !mayBeField(m, q))
	})
	return ad.Scaling(model.LogDensities(others), p.Value, model.Values(barred)...)
}

// mayBeField reports whether the prior of p is written out, or ties neighbours together.
func mayBeField(m *model.Model, p *model.Var) bool {
	return slices.ContainsFunc(m.DensityOf(p), func(t *model.Site) bool { return t.Dist == nil || t.Dist.Field })
}

// standardOf returns the location-scale form of the whole of p, if its priors give it one.
func standardOf(p *model.Var, priors []*model.Site) (stdlib.Standard, bool) {
	if len(priors) == 0 || p.Type.Discrete || p.Type.FreeSize(p.Shape()) == 0 ||
		slices.ContainsFunc(priors, func(t *model.Site) bool { return t.Standard() == nil }) {
		return stdlib.Standard{}, false
	}
	whole := *priors[0].Standard()
	if p.Prior != nil && len(priors) == 1 {
		return whole, true
	}
	if p.Type.Form != stdlib.Elements {
		return whole, false
	}
	// The prior was given piece by piece, in a loop.
	locs, scales := model.NewStore(p.Value.Flat()), model.NewStore(p.Value.Flat())
	places := make([][]int32, len(priors))
	for i, t := range priors {
		loop, piece := t.Loop(), t.Standard()
		places[i] = t.Elements()
		if piece.Log != whole.Log || piece.Triangular != whole.Triangular ||
			(piece.LogPDF == nil) != (whole.LogPDF == nil) ||
			piece.Triangular && (piece.Scale.Loop() != nil || !piece.Scale.Same(whole.Scale) ||
				!areRows(places[i], piece.Scale.Shape()[0], p.Shape())) {
			return whole, false
		}
		put := func(s *model.Store, v ad.Value) {
			s.Write(places[i], ad.Settle(v)[0].Broadcast(t.Value.Shape()...).In(loop).Flat())
		}
		put(locs, piece.Loc)
		if !whole.Triangular {
			put(scales, piece.Scale)
		}
	}
	whole.Loc = locs.Whole().Reshape(p.Shape()...)
	if !whole.Triangular {
		whole.Scale = scales.Whole().Reshape(p.Shape()...)
	}
	if whole.LogPDF == nil {
		return whole, true
	}
	whole.LogPDF = func(u ad.Value) ad.Value {
		terms := make([]ad.Value, len(priors))
		for i, t := range priors {
			terms[i] = t.Standard().LogPDF(u.Pick(t.Loop(), places[i], t.Value.Shape()...)).Flat()
		}
		return ad.Concat(ad.Settle(terms...)...)
	}
	return whole, true
}

// areRows reports whether each n positions in turn are a whole row, in order, of an array of the given shape.
func areRows(positions []int32, n int, shape []int) bool {
	for i, at := range positions {
		if at != positions[i-i%n]+int32(i%n) || int(at)%n != i%n {
			return false
		}
	}
	return len(shape) > 0 && n == shape[len(shape)-1]
}

// build returns the parameter, and terms that add up to the log density of its coordinates.
func (c *standardised) build(coordinates ad.Value) (x, logDensity ad.Value) {
	u, guard := coordinates.Reshape(c.shape...), ad.Scalar(0)
	if c.Triangular {
		x = c.rows(u).MatMul(c.Scale.Transpose()).Reshape(c.shape...)
	} else {
		x, guard = c.spread(c.Scale).Mul(u), ad.Where(ad.Scalar(0).LessEqual(c.Scale), guard, ad.Scalar(math.Inf(-1)))
	}
	x = c.spread(c.Loc).Add(x)
	if c.Log {
		x = x.Exp()
	}
	if c.rough != nil {
		x, constrained := c.rough.Type.Constrain(x.Flat(), c.rough.Shape())
		return x, ad.Concat(constrained, c.spread(c.Scale).Log(), guard)
	}
	return x, ad.Concat(c.LogPDF(u), guard)
}

func (c *standardised) spread(v ad.Value) ad.Value { return v.Broadcast(c.shape...) }

// rows returns a multivariate value with one outcome in each row.
func (c *standardised) rows(v ad.Value) ad.Value {
	n := c.shape[len(c.shape)-1]
	return v.Reshape(v.Size()/n, n)
}

// coordinatesOf undoes build.
func (c *standardised) coordinatesOf(x ad.Value) ad.Value {
	if c.Log {
		x = x.Log()
	}
	if c.rough != nil {
		x = c.rough.Type.Unconstrain(x).Reshape(c.shape...)
	}
	offset := x.Sub(c.spread(c.Loc))
	if !c.Triangular {
		return offset.Div(c.spread(c.Scale)).Flat()
	}
	return c.Scale.SolveLower(c.rows(offset).Transpose()).Transpose().Flat()
}
