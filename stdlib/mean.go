package stdlib

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mcl-lang/mcl/ad"
)

// Mean returns that of each outcome in place of the observed ones, from which counts without a stated total take theirs.
// It is NaN where the tails are too heavy to have one.
func (d *Dist) Mean(observed ad.Value) (ad.Value, error) {
	var mean ad.Value
	switch lo, hi, isFew := d.fewValues(); {
	case d.shares != nil && !slices.ContainsFunc(observed.Floats(), math.IsNaN):
		mean = d.shares().Broadcast(observed.Shape()...).Mul(spreadLast(observed.SumLast(), lastLength(observed)))
	case d.mean != nil:
		mean = d.mean()
	case isFew:
		mean = d.summedMean(lo, hi)
	default:
		return d.Expectation(identity, observed)
	}
	return spanning(mean.Broadcast(observed.Shape()...), observed.Shape(), observed.Loop()), nil
}

// Expectation is [Dist.Mean] for an elementwise function of a continuous outcome. It takes the trapezoid rule over normal
// scores, whose error falls exponentially with the step for a smooth quantile (Trefethen and Weideman 2014).
func (d *Dist) Expectation(f func(x ad.Value) ad.Value, observed ad.Value) (ad.Value, error) {
	if d.quantile == nil || d.Support.Discrete {
		return ad.Value{}, errorf(Whole, "there is no way to take the mean of this %s", d.Name)
	}
	if d.Latent || d.Support.atoms { // the quantile takes a search, or has kinks
		return d.integrated(f, observed)
	}
	const reach, step, negligible = 12, 0.5, 1e-6
	total, size, ends := num(0), num(0), num(0)
	for z := float64(-reach); z <= reach; z += step {
		x := d.quantileAtOdds(oddsOfPhi(num(z))).Broadcast(observed.Shape()...)
		term := f(x).Scale(step * distuv.UnitNormal.Prob(z))
		total, size = total.Add(term), size.Add(term.Abs())
		if math.Abs(z) == reach {
			ends = ends.Add(term.Abs())
		}
	}
	mean := meanIf(ends.LessEqual(finitePart(size).Scale(negligible)), total)
	return spanning(mean, observed.Shape(), observed.Loop()), nil
}

// integrated returns an expectation as an integral over the density, and a sum over any atoms.
func (d *Dist) integrated(f func(x ad.Value) ad.Value, observed ad.Value) (ad.Value, error) {
	term := func(x ad.Value) ad.Value { return d.LogPDF(x, true).Exp().MulZ(f(x)) }
	loop := loopOf(observed, d.LogPDF(observed, true))
	input := ad.Input(sizeOf(loop.Len(), observed.Size()))
	formula, ok := ad.Elementwise(term(input.Split(loop, observed.Shape()...)), input)
	if !ok {
		return ad.Value{}, errorf(Whole, "there is no way to take the mean of a function of this %s", d.Name)
	}
	total := formula.Integral(d.Support.Limits())
	for i := 0; d.atoms != nil && i < len(d.atoms.at); i++ {
		at := d.atoms.at[i].Broadcast(observed.Shape()...)
		own := term(at)
		for _, earlier := range d.atoms.at[:i] {
			own = ad.Where(at.Equal(earlier.Broadcast(observed.Shape()...)), num(0), own)
		}
		total = total.Add(own)
	}
	return spanning(total, observed.Shape(), observed.Loop()), nil
}

// meanIf returns a mean where it exists, and otherwise NaN.
func meanIf(exists, mean ad.Value) ad.Value { return ad.Where(exists, mean, num(math.NaN())) }

// mostSummedValues bounds those of a discrete distribution that a mean adds up one by one.
const mostSummedValues = 1000

// fewValues returns the range of a distribution of whole numbers, if the data keeps that short.
func (d *Dist) fewValues() (lo, hi float64, ok bool) {
	least, most := d.Support.Limits()
	if !d.Support.Discrete || d.Event > 0 || len(least.Floats()) == 0 || len(most.Floats()) == 0 {
		return 0, 0, false
	}
	lo, hi = slices.Min(least.Floats()), slices.Max(most.Floats())
	return lo, hi, hi-lo < mostSummedValues
}

// summedMean adds up each value from lo to hi, times its probability.
func (d *Dist) summedMean(lo, hi float64) ad.Value {
	total := num(0)
	for k := lo; k <= hi; k++ {
		total = total.Add(d.LogPDF(num(k).Broadcast(d.Shape...), false).Exp().Scale(k))
	}
	return total
}

// meanOfParts returns the means of some distributions in a common shape, if they all have one.
func meanOfParts(parts []*Dist, shape []int, combine func(means []ad.Value) ad.Value) func() ad.Value {
	isUnknown := func(part *Dist) bool {
		_, _, isFew := part.fewValues()
		return part.mean == nil && !isFew && (part.quantile == nil || part.Support.Discrete)
	}
	if slices.ContainsFunc(parts, isUnknown) || slices.Contains(shape, anyLength) {
		return nil
	}
	return func() ad.Value {
		return combine(mapParts(parts, func(part *Dist) ad.Value {
			mean, _ := part.Mean(num(math.NaN()).Broadcast(shape...)) // isUnknown has ruled out a failure
			return mean
		}))
	}
}

// raisedMean returns the mean of counts in which each below a limit is replaced by f of it, or nil if those are many.
func (d *Dist) raisedMean(limit ad.Value, f func(k ad.Value) ad.Value) func() ad.Value {
	least, _ := d.Support.Limits()
	if d.mean == nil || !d.Support.Discrete || len(least.Floats()) == 0 || len(limit.Floats()) == 0 {
		return nil
	}
	lo, hi := slices.Min(least.Floats()), slices.Max(limit.Floats())
	if !(hi-lo < mostSummedValues) {
		return nil
	}
	return func() ad.Value {
		change := num(0)
		for k := lo; k < hi; k++ {
			x := num(k).Broadcast(d.Shape...)
			change = change.Add(ad.Where(num(k).Less(limit), d.LogPDF(x, false).Exp().Mul(f(num(k)).Shift(-k)), num(0)))
		}
		return d.mean().Add(change)
	}
}
