package stdlib

import (
	"math"

	"github.com/mcl-lang/mcl/ad"
)

// typedRounding is how far data may miss an equality, such as a sum of 1. It allows for six typed digits.
const typedRounding = 1e-5

func nearly(x ad.Value, want float64) ad.Value {
	return x.Shift(-want).Abs().LessEqual(num(typedRounding))
}

// isBound returns 1 where a bound is finite. A number that depends on parameters is taken to be.
func isBound(bound ad.Value) ad.Value {
	if bound.Rank() == 0 && !bound.IsConst() {
		return num(1)
	}
	return bound.Abs().Less(num(math.Inf(1)))
}

// byBounds chooses for each element by the bounds that it has. For most types the choice folds away.
func byBounds(lo, hi, both, onlyLo, onlyHi, neither ad.Value) ad.Value {
	return ad.Where(isBound(lo), ad.Where(isBound(hi), both, onlyLo), ad.Where(isBound(hi), onlyHi, neither))
}

func toInterval(u, lo, hi ad.Value) (x, logJacobian ad.Value) {
	width, share, gap := hi.Sub(lo), u.Sigmoid(), u.Exp()
	return byBounds(lo, hi, lo.Add(width.Mul(share)), lo.Add(gap), hi.Sub(gap), u),
		byBounds(lo, hi, width.Log().Add(logSigmoidSlope(u)), u, u, num(0))
}

func logSigmoidSlope(u ad.Value) ad.Value { return u.Softplus().Add(u.Neg().Softplus()).Neg() }

func fromInterval(x, lo, hi ad.Value) ad.Value {
	above, below := x.Sub(lo).Log(), hi.Sub(x).Log()
	return byBounds(lo, hi, above.Sub(below), above, below, x)
}

func isIncreasing(x ad.Value) ad.Value {
	k := lastLength(x)
	return allLast(firstOf(x, max(k-1, 0)).Less(restOf(x, min(k, 1))))
}

// toOrdered places each element between the one before it and the least upper bound from there on.
func toOrdered(u, lo, hi ad.Value) (x, logJacobian ad.Value) {
	if top, _ := hi.Float(); lo.Rank() == 0 && math.IsInf(top, 1) {
		first, term := toInterval(firstOf(u, 1), lo, hi)
		return runningSum(joinLast(first, restOf(u, 1).Exp())), joinLast(term, restOf(u, 1))
	}
	lo, hi = lo.Broadcast(u.Shape()...), ceilings(hi, u.Shape())
	elements, terms := make([]ad.Value, lastLength(u)), make([]ad.Value, lastLength(u))
	for k := range elements {
		floor := lo.Last(k)
		if k > 0 {
			floor = floor.Max(elements[k-1])
		}
		elements[k], terms[k] = toInterval(u.Last(k), floor, hi.Last(k))
	}
	return ad.StackLast(elements...), ad.StackLast(terms...)
}

func ceilings(hi ad.Value, shape []int) ad.Value {
	if hi.Rank() == 0 {
		return hi.Broadcast(shape...)
	}
	return accumulate(hi, true, ad.Value.Min)
}

func fromOrdered(x, lo, hi ad.Value) ad.Value {
	previous := joinLast(num(math.Inf(-1)), firstOf(x, lastLength(x)-1))
	return fromInterval(x, lo.Max(previous), ceilings(hi, x.Shape()))
}

func sumsToZero(x ad.Value) ad.Value {
	return x.SumLast().Abs().LessEqual(x.Abs().SumLast().Scale(typedRounding))
}

// toZeroSum reflects (u, 0) into the plane of zero sums. A reflection keeps
// lengths, and this one leaves each element close to its own free number.
func toZeroSum(u ad.Value, k int) (x, logJacobian ad.Value) {
	total, root := u.Sum(), math.Sqrt(float64(k))
	return ad.Concat(u.Sub(total.Scale(1/(float64(k)+root))), total.Scale(-1/root)), num(0)
}

func fromZeroSum(x ad.Value) ad.Value {
	k := x.Size()
	return firstOf(x, k-1).Sub(x.Last(k - 1).Scale(1 / (math.Sqrt(float64(k)) + 1)))
}

func isSimplex(x ad.Value) ad.Value {
	return allLast(num(0).LessEqual(x)).Mul(nearly(sumOfTerms(x), 1))
}

// toSimplex inverts the isometric log-ratio transform (Egozcue and others 2003).
func toSimplex(u ad.Value, k int) (x, logJacobian ad.Value) {
	ratios, _ := toZeroSum(u, k)
	logs := logSoftmax(ratios)
	return logs.Exp(), logs.Sum().Shift(math.Log(float64(k)) / 2)
}

func fromSimplex(x ad.Value) ad.Value {
	logs := x.Log()
	return fromZeroSum(logs.Sub(logs.Sum().Scale(1 / float64(x.Size()))))
}

func hasUnitLength(x ad.Value) ad.Value { return nearly(x.Square().SumLast(), 1) }

// radialExcess is how many more degrees of freedom the radius of a free vector has than under a
// standard normal. They keep it away from the origin, where its direction would turn abruptly.
const radialExcess = 12

// toSphere takes the direction of u, and gives its radius a chi distribution.
func toSphere(u ad.Value, k int) (x, logJacobian ad.Value) {
	squared, half := u.Square().Sum(), float64(k+radialExcess)/2
	logGamma, _ := math.Lgamma(half)
	radial := squared.Log().Scale(radialExcess).Sub(squared).Scale(0.5)
	return u.Div(squared.Sqrt()), radial.Shift(-logGamma - (half-1)*math.Ln2)
}

func fromSphere(x ad.Value) ad.Value { return x.Scale(math.Sqrt(radialExcess + float64(x.Size()-1))) }
