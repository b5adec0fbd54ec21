package stdlib

import (
	"math"

	"github.com/mcl-lang/mcl/ad"
)

// finitePart clamps x to the finite numbers, so that subtracting it from an infinity gives no NaN.
func finitePart(x ad.Value) ad.Value { return x.Max(num(-math.MaxFloat64)).Min(num(math.MaxFloat64)) }

// logAddExp returns log(eᵃ + eᵇ). Max and Min break ties in opposite ways, so it is smooth at a = b.
func logAddExp(a, b ad.Value) ad.Value {
	high := a.Max(b)
	return high.Add(a.Min(b).Sub(finitePart(high)).Softplus())
}

// logSubExp returns log(eᵃ − eᵇ), for a ≥ b.
func logSubExp(a, b ad.Value) ad.Value { return a.Add(log1mExp(b.Sub(finitePart(a)))) }

// log1mExp returns log(1 − eˣ), for x ≤ 0 (Mächler 2012).
func log1mExp(x ad.Value) ad.Value {
	return ad.Where(x.Less(num(-math.Ln2)), x.Exp().Neg().Log1p(), expm1(x).Neg().Log())
}

// expm1 returns eˣ − 1. Near 0 one Newton step restores the digits that the
// subtraction loses, and the derivatives need no such help.
func expm1(x ad.Value) ad.Value {
	exp := x.Exp()
	rough := exp.Shift(-1)
	lost := ad.Where(x.Abs().Less(num(0.5)), x.Sub(rough.Log1p()).Mul(exp), num(0))
	return rough.Add(lost.Detach())
}

// logSumExp returns log Σ eˣ along the last axis.
func logSumExp(x ad.Value) ad.Value {
	switch lastLength(x) {
	case 1:
		return x.Last(0)
	case 2:
		return logAddExp(x.Last(0), x.Last(1))
	}
	shifted, high := belowMax(x)
	return high.Add(shifted.Exp().SumLast().Log())
}

// logSoftmax returns x − log Σ eˣ along the last axis.
func logSoftmax(x ad.Value) ad.Value {
	shifted, _ := belowMax(x)
	return shifted.Sub(spreadLast(shifted.Exp().SumLast().Log(), lastLength(x)))
}

// belowMax subtracts the greatest element along the last axis, which it treats as a constant.
func belowMax(x ad.Value) (shifted, high ad.Value) {
	high = finitePart(maxLast(x)).Detach()
	return x.Sub(spreadLast(high, lastLength(x))), high
}
