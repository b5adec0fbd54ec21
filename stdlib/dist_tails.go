package stdlib

import (
	"math"

	"github.com/mcl-lang/mcl/ad"
)

// withOdds returns the distribution whose cdf has the given log odds.
func withOdds(odds, quantile func(ad.Value) ad.Value) Dist {
	return Dist{
		logCDF:   func(x ad.Value) ad.Value { return odds(x).Neg().Softplus().Neg() },
		logCCDF:  func(x ad.Value) ad.Value { return odds(x).Softplus().Neg() },
		quantile: quantile,
	}
}

func identity(x ad.Value) ad.Value { return x }

// bound fixes all but the first argument.
func (f lifted) bound(rest []ad.Value) func(ad.Value) ad.Value {
	return func(x ad.Value) ad.Value { return f(append([]ad.Value{x}, rest...)...) }
}

// continuous returns the distribution whose cdf has the formula for its log odds.
func (f *formula) continuous(args ...ad.Value) Dist {
	return withOdds(lifted(f.apply).bound(args), func(p ad.Value) ad.Value { return f.inverse.bound(args)(logOdds(p)) })
}

// counts is like continuous, for a distribution on 0, 1, 2 and so on.
func (f *formula) counts(args ...ad.Value) Dist {
	d := withOdds(lifted(f.apply).bound(args), func(p ad.Value) ad.Value {
		return f.firstCount.bound(args)(logOdds(shaded(p)))
	})
	d.Support = Constraint{Lo: num(0), Discrete: true}
	return d
}

// setOdds gives d the tails that go with log(P(X ≤ x) / P(X > x)), where its arguments are valid.
func (d *Dist) setOdds(valid ad.Value, odds func(x ad.Value) ad.Value) {
	tails, inf := withOdds(odds, nil), num(math.Inf(1))
	d.logCDF = func(x ad.Value) ad.Value { return only(valid, ad.Where(x.Equal(inf), num(0), tails.logCDF(x))) }
	d.logCCDF = func(x ad.Value) ad.Value { return only(valid, tails.logCCDF(x)) }
}

// isValid returns 0 where the arguments of d are outside their domains, as far as its cdf shows.
func (d *Dist) isValid() ad.Value {
	if d.logCDF == nil {
		return num(1)
	}
	return d.logCDF(num(math.Inf(1))).Equal(num(0))
}

// shaded lowers p by its rounding error, so that the quantile at a step of the cdf is that step.
func shaded(p ad.Value) ad.Value {
	if _, exact := p.Unsigmoid(); exact {
		return p
	}
	return ad.Where(p.Less(num(1)), p.Scale(1-0x1p-51), p)
}

// shadedOdds lowers log odds by more than their rounding error, so that the quantile at a step of a cdf is that step.
func shadedOdds(odds ad.Value) ad.Value {
	return odds.Sub(finitePart(odds.Abs()).Shift(10).Scale(1e-14))
}

// atStep shades the p of a quantile if d is discrete.
func (d *Dist) atStep(p ad.Value) ad.Value {
	if !d.Support.Discrete {
		return p
	}
	return shadedOdds(logOdds(shaded(p))).Sigmoid()
}

// quantileAtOdds is exact where the probability itself would round to 0 or 1.
func (d *Dist) quantileAtOdds(odds ad.Value) ad.Value { return d.quantile(d.atStep(odds.Sigmoid())) }

// bisect finds the quantile of p, which lies between the least and the greatest of the candidates.
func (d *Dist) bisect(p ad.Value, candidates []ad.Value) ad.Value {
	const halvings = 64
	lo, hi := reduce(candidates, ad.Value.Min).Detach(), reduce(candidates, ad.Value.Max).Detach()
	target := logOdds(d.atStep(p))
	odds := func(x ad.Value) ad.Value { return d.logCDF(x).Sub(d.logCCDF(x)) }
	for range halvings {
		// Positive ends may be many powers of ten apart.
		middle := ad.Where(num(0).Less(lo), lo.Sqrt().Mul(hi.Sqrt()), lo.Scale(0.5).Add(hi.Scale(0.5)))
		next := middle
		if d.Support.Discrete {
			middle = middle.Floor().Max(lo)
			next = middle.Shift(1).Min(hi)
		}
		short := odds(middle).Less(target)
		lo, hi = ad.Where(short, next, lo), ad.Where(short, hi, middle)
	}
	if d.Support.Discrete || hi.IsConst() {
		return hi
	}
	// A Newton step of length 0 carries the derivative of the implicit function.
	hi = hi.Detach()
	slope := d.logPDF(hi).Sub(d.logCDF(hi)).Sub(d.logCCDF(hi)).Exp().Detach()
	step := target.Sub(odds(hi)).Div(slope)
	return hi.Add(ad.Where(finite.holds(step), step.Sub(step.Detach()), num(0)))
}
