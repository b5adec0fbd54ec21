package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// drawsOfForm returns exact draws of d restricted to a vector form, or nil.
func drawsOfForm(d *Dist, declared Constraint) drawer {
	switch {
	case !canDraw(d) || d.Event > 0:
		return nil
	case declared.Form == SumToZero && d.Standard != nil && d.Standard.Normal:
		return zeroSumDraws(d)
	case !declared.Form.IsOrdered():
		return nil
	case len(d.Shape) == 0:
		return sortedDraws(d, declared)
	}
	return firstInOrder(d, declared)
}

// zeroSumDraws takes the sum out of normal draws, from each in proportion to its variance.
func zeroSumDraws(d *Dist) drawer {
	return func(noise Noise, shape []int) ad.Value {
		x, variances := d.draw(noise, shape), d.Standard.Scale.Square().Broadcast(shape...)
		return x.Sub(variances.Mul(spreadLast(x.SumLast().Div(variances.SumLast()), lastLength(x))))
	}
}

// sortedDraws serves elements that have one distribution.
func sortedDraws(d *Dist, declared Constraint) drawer {
	if !declared.covers(d.Support) {
		if d.logCDF == nil || d.quantile == nil {
			return nil
		}
		d, _ = truncate(d, Constraint{Lo: declared.Lo}, nil)
		if d == nil {
			return nil
		}
	}
	return func(noise Noise, shape []int) ad.Value { return sortLast(d.draw(noise, shape)) }
}

// firstInOrder draws candidates and takes the first that lies in the set. A trial tells how many make failure,
// which gives NaN, rarer than one in a billion. It is nil where candidates are too seldom in order.
func firstInOrder(d *Dist, set Constraint) drawer {
	const trials, leastShare = 256, 0.1
	inSet := func(x ad.Value) ad.Value { return isIncreasing(x).Mul(allLast(set.holdsEach(x))) }
	fixed := newStream(0)
	trial := d.drawSeveral(nil, trials, func(shape ...int) ad.Value {
		return tabulate(sizeOf(shape...), func(int) float64 { return fixed.uniform() }).Reshape(shape...)
	})
	shares := meanLast(axisToEnd(inSet(trial), 0)).Floats()
	if len(shares) == 0 || slices.Min(shares) < leastShare {
		return nil
	}
	n := int(40 / slices.Min(shares))
	return func(noise Noise, shape []int) ad.Value {
		candidates := d.drawSeveral(nil, n, noise)
		x, found := num(math.NaN()), inSet(candidates)
		for i := n - 1; i >= 0; i-- {
			x = ad.Where(spreadLast(found.Row(i), lastLength(candidates)), candidates.Row(i), x)
		}
		return x
	}
}
