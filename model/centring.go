package model

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/stdlib"
)

// A centring writes a parameter with a location-scale prior in coordinates z that
// lie anywhere between the non-centred form (weight c = 0) and the centred one (c = 1):
//
//	x = loc + c (anchor - loc) + scale^(1-c) z
//
// This is the variationally inferred parameterisation of Gorinova, Moore and
// Hoffman 2020, measured from an anchor so that it does not depend on units.
// Weights and anchors are inputs, which the sampler sets during warm-up.
type centring struct {
	stdlib.Standard
	shape []int
	// loc and logScale are set by build, for each coordinate.
	loc, logScale ad.Value
}

// chooseCentred finds the parameters whose priors have a location or a scale that depends on others.
func (s *Space) chooseCentred() {
	priors := map[*parameter][]*term{}
	for _, t := range s.problem.terms {
		priors[t.of] = append(priors[t.of], t)
	}
	// A prior that is given after the declaration may read its own parameter, or one computed from it.
	var from, to []ad.Value
	dependOn := func(p *parameter, parents ...ad.Value) {
		from, to = append(from, p.value), append(to, ad.Concat(parents...).Sum().Broadcast(p.shape...))
	}
	for _, p := range s.problem.parameters {
		if bounds := slices.DeleteFunc([]ad.Value{p.set.Lo, p.set.Hi}, func(b ad.Value) bool { return !b.Valid() || b.IsConst() }); len(bounds) > 0 {
			dependOn(p, bounds...)
		}
	}
	for i, p := range s.problem.parameters {
		standard, ok := standardOf(p, priors[p])
		if !ok || standard.Loc.IsConst() && standard.Scale.IsConst() {
			continue
		}
		if parents := []ad.Value{standard.Loc, standard.Scale}; ad.Concat(ad.Substitute(parents, from, to)...).DependsOn(p.value) {
			continue
		}
		dependOn(p, standard.Loc, standard.Scale)
		s.centred[p] = &centring{Standard: standard, shape: p.shape}
		for k := s.offsets[i]; k < s.offsets[i+1]; k++ {
			s.coordinates = append(s.coordinates, k)
		}
	}
}

// standardOf returns the location-scale form of the whole of p, if one statement gives it that.
func standardOf(p *parameter, priors []*term) (stdlib.Standard, bool) {
	if len(priors) == 0 || p.value.Size() == 0 || slices.ContainsFunc(priors, func(t *term) bool { return t.standard == nil || t.at != priors[0].at }) {
		return stdlib.Standard{}, false
	}
	whole := *priors[0].standard
	if p.dist != nil {
		return whole, true
	}
	// The prior was given piece by piece, in a loop. One density must then serve all pieces.
	locs, scales := newStore(p.value.Flat()), newStore(p.value.Flat())
	for _, t := range priors {
		loop, left := t.value.Loop(), t.left.Array
		if !sameShape(t.standard, &whole) {
			return whole, false
		}
		positions := indices(t.left.origin.positions().In(loop))
		parts := ad.Settle(t.standard.Loc, t.standard.Scale)
		locs.set(locs.add(parts[0].Broadcast(left.Shape()...).In(loop).Flat()), positions, 0, len(positions))
		if !whole.Triangular {
			scales.set(scales.add(parts[1].Broadcast(left.Shape()...).In(loop).Flat()), positions, 0, len(positions))
		}
	}
	if whole.Loc = locs.assemble(locs.latest).Reshape(p.shape...); !whole.Triangular {
		whole.Scale = scales.assemble(scales.latest).Reshape(p.shape...)
	}
	return whole, true
}

// sameShape reports whether two forms, of one statement, standardise to the same density outside any loop.
func sameShape(a, b *stdlib.Standard) bool {
	u := ad.Scalar(0.5)
	if a.Triangular || b.Triangular {
		if a.Triangular != b.Triangular || a.Scale.Loop() != nil || !a.Scale.Same(b.Scale) {
			return false
		}
		u = u.Broadcast(a.Scale.Shape()[0])
	}
	x, y := a.LogPDF(u), b.LogPDF(u)
	return a.Log == b.Log && x.Loop() == nil && x.Size() <= u.Size() && x.Same(y)
}

// build returns the parameter, and terms that add up to the log density of z.
func (c *centring) build(z, weights, anchors ad.Value) (x, logDensity ad.Value) {
	var u, logJacobian ad.Value
	if c.Triangular {
		x, u, logJacobian = c.buildRows(z, weights, anchors)
	} else {
		flat := func(v ad.Value) ad.Value { return v.Broadcast(c.shape...).Flat() }
		c.loc = flat(c.Loc)
		x, u, c.logScale, logJacobian = centre(c.loc, flat(c.Scale), z, weights, anchors)
	}
	if x = x.Reshape(c.shape...); c.Log {
		x = x.Exp()
	}
	return x, ad.Concat(c.LogPDF(u.Reshape(c.shape...)), logJacobian)
}

// centre returns x, its standardised form u = (x - loc) / scale, and log du/dz.
func centre(loc, scale, z, weights, anchors ad.Value) (x, u, logScale, logJacobian ad.Value) {
	logScale, logJacobian = scale.Log(), scale.Log().Neg()
	if scale.IsConst() {
		logScale, u = ad.Scalar(0).Broadcast(z.Size()), z.Div(scale) // there is no funnel to remove
	} else {
		logJacobian = weights.Mul(logJacobian)
		u = z.Mul(logJacobian.Exp())
	}
	if !loc.IsConst() {
		u = u.Add(weights.Mul(anchors.Sub(loc)).Div(scale))
	}
	return loc.Add(scale.Mul(u)), u, logScale, logJacobian
}

// buildRows centres a multivariate prior one component at a time: given those
// before it, each has a location and a scale of its own.
func (c *centring) buildRows(z, weights, anchors ad.Value) (x, u, logJacobian ad.Value) {
	n := c.shape[len(c.shape)-1]
	rows := z.Size() / n
	rest := c.Loc.Broadcast(c.shape...).Reshape(rows, n).Transpose()
	xs, us, locs, logScales, logJacobians := make([]ad.Value, n), make([]ad.Value, n), make([]ad.Value, n), make([]ad.Value, n), make([]ad.Value, n)
	for k := range n {
		own := func(v ad.Value) ad.Value { return v.Part(k*rows, rows) }
		locs[k] = rest.Row(0)
		xs[k], us[k], logScales[k], logJacobians[k] = centre(locs[k], c.Scale.Part(k*n+k).Broadcast(rows), own(z), own(weights), own(anchors))
		below := c.Scale.Take(func(i int) int { return (k+1+i)*n + k }, n-k-1, 1)
		rest = rest.Part(rows, n-k-1, rows).Add(below.MatMul(us[k].Reshape(1, rows)))
	}
	c.loc, c.logScale = ad.Concat(locs...), ad.Concat(logScales...)
	return ad.StackLast(xs...), ad.StackLast(us...), ad.Concat(logJacobians...)
}

// uncentre returns the coordinates of x under the given weights and anchors.
func (c *centring) uncentre(x, weights, anchors ad.Value) ad.Value {
	if c.Log {
		x = x.Log()
	}
	var loc, logScale ad.Value
	if c.Triangular {
		n := c.shape[len(c.shape)-1]
		rows := x.Size() / n
		x = x.Reshape(rows, n).Transpose()
		u := c.Scale.SolveLower(x.Sub(c.Loc.Broadcast(c.shape...).Reshape(rows, n).Transpose()))
		scale := c.Scale.Take(func(i int) int { return i / rows * (n + 1) }, n, rows)
		loc, logScale = x.Sub(scale.Mul(u)).Flat(), scale.Log().Flat()
	} else {
		loc, logScale = c.loc, c.logScale
	}
	if c.Scale.IsConst() {
		logScale = ad.Scalar(0)
	}
	offset := x.Flat().Sub(loc)
	if !loc.IsConst() {
		offset = offset.Sub(weights.Mul(anchors.Sub(loc)))
	}
	return offset.Mul(weights.Shift(-1).Mul(logScale).Exp())
}
