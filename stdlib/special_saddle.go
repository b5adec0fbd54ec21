package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// With large shapes or counts, the textbook log densities are small differences of
// huge terms. The saddle-point forms here have no such terms (Loader 2000), but
// cost more and do not reduce to sufficient statistics, so data uses them only at need.

// largeSize is the shape or count at which a textbook form has lost about six digits.
const largeSize = 1e5

// isModest reports whether x is data that never exceeds largeSize.
func isModest(x ad.Value) bool {
	return x.IsConst() && !slices.ContainsFunc(x.Floats(), func(x float64) bool { return x > largeSize })
}

// unlessLarge returns the textbook form, but the saddle-point form wherever the count is large.
func unlessLarge(count, textbook ad.Value, saddle func() ad.Value) ad.Value {
	if isModest(count) {
		return textbook
	}
	return ad.Where(num(largeSize).Less(count), saddle(), textbook)
}

// saddlePower returns (a − 1) log r, given a (r − 1) and log r. Only the second is precise near r = 0.
func saddlePower(a, excess, logRatio ad.Value) ad.Value {
	u := excess.Div(a)
	return a.Shift(-1).MulZ(ad.Where(u.Less(num(-0.5)), logRatio, u.Log1p()))
}

// gammaSaddle returns the log density of a gamma with rate 1.
func gammaSaddle(x, logX, a ad.Value) ad.Value {
	excess, logA := x.Sub(a), a.Log()
	peak := logA.Scale(0.5).Add(stirlingError(a)).Shift(logRootTwoPi)
	// The Max changes nothing, but stops ad.Total from summing x and a apart.
	return saddlePower(a, excess, logX.Sub(logA)).Sub(excess.Max(num(math.Inf(-1)))).Sub(peak)
}

// betaSaddle returns the log density of a beta.
func betaSaddle(x, a, b ad.Value) ad.Value {
	n, gap := a.Add(b), a.Mul(complement(x)).Sub(b.Mul(x))
	logN := n.Log()
	logMean, logRest := a.Log().Sub(logN), b.Log().Sub(logN)
	powers := saddlePower(a, gap.Neg(), x.Log().Sub(logMean)).Add(saddlePower(b, gap, logComplement(x).Sub(logRest)))
	peak := logN.Sub(logMean).Sub(logRest).Scale(0.5).Shift(-logRootTwoPi)
	return powers.Add(peak).Add(stirlingError(n)).Sub(stirlingError(a)).Sub(stirlingError(b))
}

// binomialSaddle returns the log probability of k successes in n trials.
func binomialSaddle(k, n, p ad.Value) ad.Value {
	return betaSaddle(p, k.Shift(1), n.Sub(k).Shift(1)).Sub(n.Log1p())
}

// risingByCount is logRisingRatio. Counts repeat, so if x is one number it does each distinct count once.
func risingByCount(x, counts ad.Value) ad.Value {
	all := counts.Floats()
	if x.Rank() > 0 || x.Loop() != nil || len(all) < 2 {
		return logRisingRatio(x, counts)
	}
	distinct, index := slices.Compact(slices.Sorted(slices.Values(all))), make([]int32, len(all))
	for i, count := range all {
		position, _ := slices.BinarySearch(distinct, count)
		index[i] = int32(position)
	}
	return logRisingRatio(x, ad.Vector(distinct...)).Pick(counts.Loop(), index, counts.Shape()...)
}
