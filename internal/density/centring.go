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
	// partlyCentred lets warm-up choose for each element.
	partlyCentred
	// nonCentred measures it in units of its prior, unless it is a recurrence, whose Hessian would then be dense.
	nonCentred
)

// A centring writes a parameter x with a location-scale prior in coordinates z in
// which it would be a standard normal, whatever loc and scale are, if the prior were
// normal and the rest of the model were one observation m of x with error 1/k:
//
//	x = loc + scale u,   u = ρ (ρ scale k² (m - loc) + z),   ρ = 1 / √(1 + (scale k)²)
//
// With k = 0 this is the non-centred form, and for large k the centred one. In between
// it is the partial non-centring of Papaspiliopoulos, Roberts and Sköld 2007, which has
// no funnel at either end. The sampler sets the inputs k and m during warm-up.
type centring struct {
	stdlib.Standard
	shape []int
	// rough is the parameter, if the form is only a rough one of its free coordinates.
	// The prior then stays as it is written.
	rough *model.Var
	// own is the parameter, if loc or scale reads its earlier elements, as in a random walk. Then
	// m and k come to stand for all that is known of an element through the later ones.
	own ad.Value
	// build sets these for each coordinate. The score is the derivative of the prior's log density by u.
	loc, scale, score ad.Value
}

// chooseCentred finds the parameters whose priors have a location or a scale that depends on others.
func (s *Space) chooseCentred() {
	priors := map[*model.Var][]*model.Site{}
	for _, t := range s.Model.Sites {
		priors[t.Parameter()] = append(priors[t.Parameter()], t)
	}
	// A prior that is given after the declaration may read its own parameter, or one computed from it.
	var from, to []ad.Value
	dependOn := func(p *model.Var, parents ...ad.Value) {
		from, to = append(from, p.Value), append(to, ad.Concat(parents...).Sum().Broadcast(p.Shape()...))
	}
	for _, p := range s.Model.Parameters {
		if bounds := p.MovingBounds(); len(bounds) > 0 {
			dependOn(p, bounds...)
		}
	}
	// Nor may it read a discrete one, which could then not change without moving it.
	discrete := slices.Clip(model.Values(s.Model.Discrete()))
	for i, p := range s.Model.Parameters {
		standard, ok := standardOf(p, priors[p])
		if !ok || s.charts[p] != nil || s.isToggled(i) {
			continue
		}
		isFixed := standard.Scale.IsConst() && (standard.Loc.IsConst() || standard.LogPDF == nil)
		if isFixed && (s.form != nonCentred || standard.LogPDF == nil) {
			continue
		}
		c, form := newCentring(p, standard), ad.Concat(append(p.MovingBounds(), standard.Loc, standard.Scale)...)
		others := ad.Substitute([]ad.Value{form}, []ad.Value{p.Value}, []ad.Value{ad.Input(p.Shape()...)})
		if ad.Substitute(others, from, to)[0].DependsOn(append(discrete, p.Value)...) {
			continue
		}
		if form.DependsOn(p.Value) {
			if s.form == nonCentred || !c.isRecurrence(p.Value) {
				continue
			}
			c.own = p.Value
		}
		dependOn(p, others...)
		s.centred[p] = c
		for k := s.offsets[i]; k < s.offsets[i+1]; k++ {
			s.coordinates = append(s.coordinates, k)
		}
	}
}

func newCentring(p *model.Var, standard stdlib.Standard) *centring {
	c := &centring{Standard: standard, shape: p.Shape()}
	if standard.LogPDF == nil {
		c.rough, c.LogPDF = p, func(u ad.Value) ad.Value { return u.Square().Scale(-0.5) }
	}
	if p.Type.Form != stdlib.Elements {
		c.shape = []int{p.Type.FreeSize(p.Shape())}
	}
	return c
}

// isRecurrence tries the very graph that build will solve, since a smaller one might pass a limit that it does not.
func (c *centring) isRecurrence(own ad.Value) bool {
	if c.Triangular || c.rough != nil {
		return false
	}
	n := own.Size()
	next, _ := c.build(ad.Input(n), ad.Input(n), ad.Input(n))
	_, ok := ad.Recur(own, next)
	return ok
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

// build returns the parameter, and terms that add up to the log density of z.
func (c *centring) build(z, k, m ad.Value) (x, logDensity ad.Value) {
	var u, logJacobian ad.Value
	if c.Triangular {
		u, logJacobian = c.buildRows(z, k, m)
	} else {
		c.loc, c.scale = c.flat(c.Loc), c.flat(c.Scale)
		u, logJacobian = standardise(c.loc, c.scale, z, k, m)
		logJacobian = ad.Where(ad.Scalar(0).Less(c.scale), logJacobian, ad.Scalar(math.Inf(-1)))
	}
	at := ad.Input(u.Size())
	c.score = ad.Substitute(ad.Gradient(c.LogPDF(c.shaped(at)), at), []ad.Value{at}, []ad.Value{u})[0]
	return c.finish(c.shaped(c.loc.Add(c.scale.Mul(u))), c.shaped(u), logJacobian)
}

// buildNonCentred is build with k = 0, for coordinates that are laid out as the parameter is.
func (c *centring) buildNonCentred(z ad.Value) (x, logDensity ad.Value) {
	u, guard := z.Reshape(c.shape...), ad.Scalar(0)
	if c.Triangular {
		n := c.shape[len(c.shape)-1]
		x = u.Reshape(u.Size()/n, n).MatMul(c.Scale.Transpose()).Reshape(c.shape...)
	} else {
		c.scale = c.Scale.Broadcast(c.shape...)
		x, guard = c.scale.Mul(u), ad.Where(ad.Scalar(0).LessEqual(c.Scale), guard, ad.Scalar(math.Inf(-1)))
	}
	return c.finish(c.Loc.Broadcast(c.shape...).Add(x), u, guard)
}

// finish takes x = loc + scale u to the parameter's own scale.
func (c *centring) finish(x, u, logJacobian ad.Value) (_, logDensity ad.Value) {
	if c.Log {
		x = x.Exp()
	}
	switch {
	case c.rough != nil:
		x, constrained := c.rough.Type.Constrain(x.Flat(), c.rough.Shape())
		return x, ad.Concat(constrained, c.scale.Log(), logJacobian)
	case c.own.Valid():
		x, _ = ad.Recur(c.own, x)
	}
	return x, ad.Concat(c.LogPDF(u), logJacobian)
}

// flat lays v out as the coordinates are: a multivariate parameter component by component.
func (c *centring) flat(v ad.Value) ad.Value {
	v = v.Broadcast(c.shape...)
	if c.Triangular {
		n := c.shape[len(c.shape)-1]
		v = v.Reshape(v.Size()/n, n).Transpose()
	}
	return v.Flat()
}

// shaped undoes flat.
func (c *centring) shaped(v ad.Value) ad.Value {
	if c.Triangular {
		n := c.shape[len(c.shape)-1]
		v = v.Reshape(n, v.Size()/n).Transpose()
	}
	return v.Reshape(c.shape...)
}

// standardise returns u, and log du/dz.
func standardise(loc, scale, z, k, m ad.Value) (u, logJacobian ad.Value) {
	t := k.Mul(scale)
	spread := t.Square().Shift(1)
	rho := ad.Scalar(1).Div(spread.Sqrt())
	return rho.Mul(rho.Mul(t).Mul(k.Mul(m.Sub(loc))).Add(z)), spread.Log().Scale(-0.5)
}

// buildRows takes a multivariate prior one component at a time: given those
// before it, each has a location and a scale of its own.
func (c *centring) buildRows(z, k, m ad.Value) (u, logJacobian ad.Value) {
	n := c.shape[len(c.shape)-1]
	rows := z.Size() / n
	rest := c.flat(c.Loc).Reshape(n, rows)
	us, locs, scales, logJacobians := make([]ad.Value, n), make([]ad.Value, n), make([]ad.Value, n), make([]ad.Value, n)
	for j := range n {
		own := func(v ad.Value) ad.Value { return v.Part(j*rows, rows) }
		locs[j], scales[j] = rest.Row(0), c.Scale.Part(j*n+j).Broadcast(rows)
		us[j], logJacobians[j] = standardise(locs[j], scales[j], own(z), own(k), own(m))
		below := c.Scale.Take(func(i int) int { return (j+1+i)*n + j }, n-j-1, 1)
		rest = rest.Part(rows, n-j-1, rows).Add(below.MatMul(us[j].Reshape(1, rows)))
	}
	c.loc, c.scale = ad.Concat(locs...), ad.Concat(scales...)
	return ad.Concat(us...), ad.Concat(logJacobians...)
}

// uncentre returns the coordinates of x while k is 0, as it is when chains start.
func (c *centring) uncentre(x ad.Value) ad.Value {
	if c.Log {
		x = x.Log()
	}
	if c.rough != nil {
		x = c.rough.Type.Unconstrain(x).Reshape(c.shape...)
	}
	offset := c.flat(x.Sub(c.Loc.Broadcast(c.shape...)))
	if !c.Triangular {
		return offset.Div(c.scale)
	}
	n := c.shape[len(c.shape)-1]
	return c.Scale.SolveLower(offset.Reshape(n, offset.Size()/n)).Flat()
}
