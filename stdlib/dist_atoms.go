package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// An atoms holds the points of a continuous distribution that have a probability of their own.
type atoms struct {
	at []ad.Value
	// logMass returns log P(X = x) for any x, which is -inf off those points.
	logMass func(x ad.Value) ad.Value
}

// logAtLeast returns log P(X ≥ x).
func (d *Dist) logAtLeast(x ad.Value) ad.Value {
	above := d.logCCDF(d.justBelow(x))
	if d.atoms == nil {
		return above
	}
	return logAddExp(above, d.atoms.logMass(x)).Min(num(0))
}

// censoredAtoms returns those of a continuous distribution whose outcomes are recorded at the limits that they pass.
func (d *Dist) censoredAtoms(limits Constraint) *atoms {
	lo, hi := limits.Limits()
	a := &atoms{at: slices.DeleteFunc([]ad.Value{limits.Lo, limits.Hi}, func(x ad.Value) bool { return !x.Valid() })}
	inner := func(ad.Value) ad.Value { return num(math.Inf(-1)) }
	if d.atoms != nil {
		a.at, inner = append(a.at, d.atoms.at...), d.atoms.logMass
	}
	a.logMass = func(x ad.Value) ad.Value {
		return only(lo.LessEqual(x).Mul(x.LessEqual(hi)), d.logCensored(x, lo, hi, inner(x)))
	}
	return a
}

// logCensored returns the log chance of being recorded at a limit where x is on one, and between elsewhere.
func (d *Dist) logCensored(x, lo, hi, between ad.Value) ad.Value {
	limited := ad.Where(x.LessEqual(lo), d.logCDF(lo), ad.Where(hi.LessEqual(x), d.logAtLeast(hi), between))
	return ad.Where(lo.Equal(hi), num(0), limited)
}

// mixedAtoms returns those of a mixture, or nil unless every part has some.
func mixedAtoms(weights []ad.Value, parts []*Dist) *atoms {
	a := &atoms{logMass: func(x ad.Value) ad.Value {
		return mix(weights, mapParts(parts, func(part *Dist) ad.Value { return part.atoms.logMass(x) }))
	}}
	for _, part := range parts {
		if part.atoms == nil {
			return nil
		}
		a.at = append(a.at, part.atoms.at...)
	}
	return a
}

// orMass returns the log density of a mixture, given the mixture of its parts' own. Beside the
// mass that one part has at a point, the density of another there counts for nothing.
func (a *atoms) orMass(x, mixed ad.Value) ad.Value {
	if a == nil {
		return mixed
	}
	mass := a.logMass(x)
	return ad.Where(num(math.Inf(-1)).Less(mass), mass, mixed)
}

// snapped returns the quantile of p, given one that a search has only brought near to any atom that it lies on.
func (d *Dist) snapped(p, near ad.Value) ad.Value {
	if d.atoms == nil {
		return near
	}
	for _, at := range d.atoms.at {
		at = spanning(at, near.Shape(), near.Loop())
		within := logComplement(p).Less(d.logAtLeast(at)).Mul(p.Log().LessEqual(d.logCDF(at)))
		near = ad.Where(within.Mul(num(math.Inf(-1)).Less(d.atoms.logMass(at))), at, near)
	}
	return near
}
