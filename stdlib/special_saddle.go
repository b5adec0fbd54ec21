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

// entire returns x in a form that ad.Total sums as it is, and does not take apart into terms that would cancel.
func entire(x ad.Value) ad.Value { return x.WithSlope(x, num(1)) }

// saddlePower returns (a − 1) log r, for r = x factor / (a + 1). Near r = 1 its digits come
// from excess = (a + 1) (r − 1), and where x underflows from its logarithm.
func saddlePower(a, x, logX, factor, excess ad.Value) ad.Value {
	const least = 1e-200
	low, over := x.Less(num(least)), overNext(a)
	r := ad.Where(low, num(least), x).Mul(factor.Mul(over))
	lost := excess.Mul(over).Sub(r.Shift(-1)).Add(ad.Where(low, logX.Shift(-math.Log(least)), num(0)))
	return a.Shift(-1).MulZ(entire(r.Log().Add(lost)))
}

// gammaSaddle returns the log density of a gamma.
func gammaSaddle(x, logX, a, rate ad.Value) ad.Value {
	excess := entire(x.Mul(rate).Sub(a.Shift(1)))
	return saddlePower(a, x, logX, rate, excess).Sub(excess).Sub(lgammaRest(a)).Add(rate.Log())
}

// betaSaddle returns the log density of a beta, given n = a + b.
func betaSaddle(x, a, b, n ad.Value) ad.Value {
	y, next := complement(x), n.Shift(1)
	excess := x.Mul(b).Sub(y.Mul(a.Shift(1)))
	powers := saddlePower(a, x, x.Log(), next, excess).Add(saddlePower(b, y, logComplement(x), next,
		num(-1).Sub(excess)))
	return powers.Sub(lgammaRest(a)).Sub(lgammaRest(b)).Add(lgammaRest(n).Add(next.Log()).Shift(1))
}

// dirichletSaddle returns the log density of a Dirichlet, as that of gamma variates given that their sum is 1.
func dirichletSaddle(x, logX, alpha ad.Value) ad.Value {
	shape, k, total := widerOf(x.Shape(), alpha.Shape()), lastLength(x), sumOfTerms(alpha)
	x, next := x.Broadcast(shape...), total.Shift(1)
	each, rate := alpha.Broadcast(shape...), spreadLast(next, k)
	excess := x.Mul(rate).Sub(each.Shift(1))
	parts := sumOfTerms(saddlePower(each, x, logX.Broadcast(shape...), rate, excess).Sub(entire(excess)))
	return parts.Sub(sumOfTerms(lgammaRest(alpha))).Add(lgammaRest(total)).Add(next.Log().Scale(float64(k - 1)))
}

// binomialSaddle returns the log probability of k successes in n trials.
func binomialSaddle(k, n, p ad.Value) ad.Value {
	return betaSaddle(p, k.Shift(1), n.Sub(k).Shift(1), n.Shift(2)).Sub(n.Log1p())
}

// typical returns the median of x, if x is many rows of data that share the arguments, and that lies between 0 and hi.
// A density can then be its value there plus products of arguments with data, which ad.Total sums ahead of time.
func typical(x ad.Value, hi float64, args ...ad.Value) (median ad.Value, ok bool) {
	rows := x.Floats()
	if len(rows) < 2 || slices.ContainsFunc(args,
		func(arg ad.Value) bool { return arg.Rank() > 0 || arg.Loop() != nil }) {
		return median, false
	}
	middle := slices.Sorted(slices.Values(rows))[len(rows)/2]
	return num(middle), 1e-100 < middle && middle < hi
}

// logRatio returns log(x / y), given x − y too.
func logRatio(x, y, difference ad.Value) ad.Value {
	u := difference.Div(y)
	return ad.Where(u.Abs().Less(num(0.5)), u.Log1p(), x.Log().Sub(y.Log()))
}
