package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

func mixtureEntries() []Entry {
	return []Entry{{
		Name: "mixture", Params: []Param{formParam("weights", Simplex), {Name: "components", kind: distributions}},
		Help: "An outcome of one of the listed distributions, chosen with the given weights. " +
			"The weights are one simplex, or have a row for each outcome.",
		Example: "logpdf(mixture([0.3, 0.7], [normal(0, 1), exponential(2)]), 0.5)",
		define:  mixture,
	}, {
		Name: "zero_inflated", Params: []Param{{Name: "p", domain: probability}, {Name: "d", kind: distribution}},
		Help: "0 with probability p, and otherwise an outcome of d. " +
			"If d is continuous, the density at 0 is the probability p.",
		Example: "logpdf(zero_inflated(0.2, poisson(3)), 0)",
		define:  zeroInflated,
	}}
}

// combined returns k components, and the shape and the support of an outcome that may come from any of them.
func (c *call) combined(list given, k int, each string) (*Dist, []*Dist, error) {
	if len(list.Dists) != k {
		return nil, nil, errorf(list.position, "%s needs a distribution for each %s: %d, not %d",
			c.entry.Name, each, k, len(list.Dists))
	}
	first := list.Dists[0]
	d := &Dist{Name: c.entry.Name, Event: first.Event, Periodic: true}
	d.Latent, d.Nominal = true, first.Support.Discrete
	s, event := new(span), slices.Clone(first.Shape[len(first.Shape)-d.Event:])
	for _, part := range list.Dists {
		if part.Event != d.Event || part.Support.Form != first.Support.Form ||
			part.Support.Discrete != first.Support.Discrete || part.Support.atoms != first.Support.atoms {
			return nil, nil, errorf(list.position, "%s cannot combine %s with %s, whose outcomes are of another kind",
				d.Name, first.Name, part.Name)
		}
		lead := leading(part.Shape, d.Event)
		fits := s.add(list.position, lead).err == nil
		for i, n := range part.Shape[len(lead):] {
			fits = fits && (n == event[i] || min(n, event[i]) == anyLength)
			event[i] = max(n, event[i])
		}
		if !fits {
			return nil, nil, errorf(list.position, "the distributions of this %s differ in shape", d.Name)
		}
	}
	// Angles must all be measured on one turn: that of a component that is bound to it, if there is one.
	parts := slices.Clone(list.Dists)
	anchor := parts[max(0, slices.IndexFunc(parts, func(part *Dist) bool { return !part.Periodic }))]
	d.Shape, d.Support = append(s.lead, event...), anchor.Support
	for i, part := range parts {
		if part.Periodic && part.logCDF != nil && part != anchor {
			parts[i] = part.turnedTo(anchor.Support)
		}
		d.Support, d.Periodic = d.Support.hull(parts[i].Support), d.Periodic && part.Periodic
	}
	return d, parts, nil
}

// hull returns the least set with bounds on each element that holds both c and other.
func (c Constraint) hull(other Constraint) Constraint {
	outermost := func(a, b ad.Value, op func(a, b ad.Value) ad.Value) ad.Value {
		if !a.Valid() || !b.Valid() {
			return ad.Value{}
		}
		return op(a, b)
	}
	c.Lo, c.Hi = outermost(c.Lo, other.Lo, ad.Value.Min), outermost(c.Hi, other.Hi, ad.Value.Max)
	c.OpenLo, c.noZero, c.atoms = c.OpenLo && other.OpenLo, c.noZero && other.noZero, c.atoms || other.atoms
	return c
}

// partLogPDFs returns the log density of x, which lies in d's support, under each of the parts of d.
func (d *Dist) partLogPDFs(parts []*Dist, x ad.Value) []ad.Value {
	return mapParts(parts, func(part *Dist) ad.Value {
		return part.logPDFRepeated(x, part.Support.Form == Elements && part.Support.covers(d.Support))
	})
}

func mapParts(parts []*Dist, f func(*Dist) ad.Value) []ad.Value {
	results := make([]ad.Value, len(parts))
	for k, part := range parts {
		results[k] = f(part)
	}
	return results
}

func canDraw(parts ...*Dist) bool {
	return !slices.ContainsFunc(parts, func(part *Dist) bool { return part.draw == nil })
}

// allValid returns 0 where the arguments of any part are outside their domains.
func allValid(parts []*Dist) ad.Value {
	valid := num(1)
	for _, part := range parts {
		valid = valid.Mul(part.isValid())
	}
	return valid
}

// drawFrom returns draws from the parts at the given positions, counted from 0.
func drawFrom(parts []*Dist, positions ad.Value, noise Noise, shape []int) ad.Value {
	for _, n := range shape[positions.Rank():] {
		positions = spreadLast(positions, n)
	}
	x := num(math.NaN())
	for k, part := range parts {
		x = ad.Where(positions.Equal(num(float64(k))), part.drawRepeated(noise, shape), x)
	}
	return x
}

// mix returns log Σ wₖ exp(logsₖ), for weights that add up to 1.
func mix(weights, logs []ad.Value) ad.Value {
	terms, mayVanish := make([]ad.Value, len(logs)), false
	for k, w := range weights {
		terms[k], mayVanish = logs[k].Add(w.Log()), mayVanish || !w.IsConst() && !w.IsPositive()
	}
	if len(weights) == 2 && slices.ContainsFunc(weights, isSigmoid) {
		mayVanish = false
	}
	high := finitePart(reduce(terms, ad.Value.Max)).Detach()
	total := num(0)
	for k, term := range terms {
		if mayVanish {
			// Outside the log, a weight of 0 keeps its derivative.
			total = total.Add(weights[k].MulZ(logs[k].Sub(high).Exp()))
		} else {
			total = total.Add(term.Sub(high).Exp())
		}
	}
	return high.Add(total.Log())
}

func isSigmoid(x ad.Value) bool {
	_, ok := x.Unsigmoid()
	return ok
}

// setMixedTails gives d the tails of a mixture, if all the parts have them.
func (d *Dist) setMixedTails(valid ad.Value, weights []ad.Value, parts []*Dist) {
	if slices.ContainsFunc(parts, func(part *Dist) bool { return part.logCDF == nil }) {
		return
	}
	d.setOdds(valid, func(x ad.Value) ad.Value {
		lower := mix(weights, mapParts(parts, func(part *Dist) ad.Value { return part.logCDF(x) }))
		return lower.Sub(mix(weights, mapParts(parts, func(part *Dist) ad.Value { return part.logCCDF(x) })))
	})
}

func mixture(c *call) (Value, error) {
	table := c.array("weights")
	d, parts, err := c.combined(c.get("components"), lastLength(table), "weight")
	if err != nil {
		return Value{}, err
	}
	lead := leading(d.Shape, d.Event)
	s := new(span).add(c.get("components").position, lead).array(c.get("weights"), 1)
	if s.err != nil {
		return Value{}, s.err
	}
	d.Shape = append(s.lead, d.Shape[len(lead):]...)
	weights := columnsOf(table)
	valid := allValid(parts).Mul(allows(Simplex, table))
	d.atoms = mixedAtoms(weights, parts)
	d.logPDF = func(x ad.Value) ad.Value {
		return only(valid, d.atoms.orMass(x, mix(weights, d.partLogPDFs(parts, x))))
	}
	if canDraw(parts...) {
		d.draw = func(noise Noise, shape []int) ad.Value {
			return drawFrom(parts, chooseBy(table, noise(leading(shape, d.Event)...)), noise, shape)
		}
	}
	d.mean = meanOfParts(parts, d.Shape, func(means []ad.Value) ad.Value {
		total := num(0)
		for k, weight := range weights {
			for _, n := range d.Shape[len(s.lead):] {
				weight = spreadLast(weight, n)
			}
			total = total.Add(weight.MulZ(means[k]))
		}
		return total
	})
	d.setMixedTails(valid, weights, parts)
	if d.logCDF != nil && !slices.ContainsFunc(parts, func(part *Dist) bool { return part.quantile == nil }) {
		d.quantile = func(p ad.Value) ad.Value {
			return d.snapped(p, d.bisect(p, mapParts(parts, func(part *Dist) ad.Value { return part.quantile(p) })))
		}
	}
	return Value{Dist: d}, nil
}

func zeroInflated(c *call) (Value, error) {
	p, base := c.array("p"), c.get("d").Dist
	if err := c.needsNumbers(base, false); err != nil {
		return Value{}, err
	}
	s := new(span).array(c.get("p"), 0).add(c.get("d").position, base.Shape)
	if s.err != nil {
		return Value{}, s.err
	}
	weights, valid := []ad.Value{p, complement(p)}, base.isValid().Mul(probability.holds(p))
	d := &Dist{
		Name: c.entry.Name, Shape: s.lead,
		Support: base.Support.hull(Constraint{Lo: num(0), Hi: num(0), atoms: !base.Support.Discrete}),
	}
	d.logPDF = func(x ad.Value) ad.Value {
		atZero := p.Log()
		if base.Support.Discrete {
			atZero = mix(weights, []ad.Value{num(0), base.LogPDF(num(0).Broadcast(base.Shape...), false)})
		}
		return only(valid, ad.Where(x.Equal(num(0)), atZero, logComplement(p).Add(base.LogPDF(x, false))))
	}
	if !base.Support.Discrete {
		logMass := func(x ad.Value) ad.Value { return only(valid.Mul(x.Equal(num(0))), p.Log()) }
		d.atoms = &atoms{[]ad.Value{num(0)}, logMass}
	}
	if canDraw(base) {
		d.draw = func(noise Noise, shape []int) ad.Value {
			return ad.Where(noise(shape...).Less(p), num(0), base.draw(noise, shape))
		}
	}
	d.mean = meanOfParts([]*Dist{base}, d.Shape, func(means []ad.Value) ad.Value { return complement(p).MulZ(means[0]) })
	d.setMixedTails(valid, weights, []*Dist{{
		logCDF:  func(x ad.Value) ad.Value { return only(num(0).LessEqual(x), num(0)) },
		logCCDF: func(x ad.Value) ad.Value { return only(x.Less(num(0)), num(0)) },
	}, base})
	if base.quantile != nil {
		// The quantile is that of d on one side of 0 or the other, or else 0 itself.
		d.quantile = func(u ad.Value) ad.Value {
			u = base.atStep(u)
			at := func(below, above ad.Value) ad.Value {
				return base.quantileAtOdds(below.Max(num(0)).Log().Sub(above.Max(num(0)).Log()))
			}
			left, right := at(u, complement(u).Sub(p)), at(u.Sub(p), complement(u))
			return ad.Where(left.Less(num(0)), left, ad.Where(p.Less(u), right.Max(num(0)), num(0)))
		}
	}
	return Value{Dist: d}, nil
}
