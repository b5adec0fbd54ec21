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

// log1mExp returns log(1 − eˣ), for x ≤ 0. What rounding takes from a difference near 1 is put back.
func log1mExp(x ad.Value) ad.Value {
	exp, rest := x.Exp(), expm1(x).Neg()
	return rest.Log().Add(num(1).Sub(rest).Sub(exp)).WithSlope(x, exp.Div(rest).Neg())
}

// expm1OverX is (eˣ − 1) / x, for |x| < 0.7.
var expm1OverX = series(16, func(k float64) float64 { return 1 / (k + 1) })

// expm1 returns eˣ − 1.
func expm1(x ad.Value) ad.Value {
	exp := x.Exp()
	return ad.Where(x.Abs().Less(num(0.7)), x.Mul(expm1OverX(x)), exp.Shift(-1)).WithSlope(x, exp)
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
	return high.Add(sumOfTerms(shifted.Exp()).Log())
}

// logSoftmax returns x − log Σ eˣ along the last axis.
func logSoftmax(x ad.Value) ad.Value {
	shifted, _ := belowMax(x)
	return shifted.Sub(spreadLast(sumOfTerms(shifted.Exp()).Log(), lastLength(x)))
}

// belowMax subtracts the greatest element along the last axis, which it treats as a constant.
func belowMax(x ad.Value) (shifted, high ad.Value) {
	high = finitePart(maxLast(x)).Detach()
	return x.Sub(spreadLast(high, lastLength(x))), high
}

// logOdds returns log(p / (1 − p)).
func logOdds(p ad.Value) ad.Value {
	if odds, ok := p.Unsigmoid(); ok {
		return odds
	}
	return p.Div(num(1).Sub(p)).Log()
}

// logComplement returns log(1 − p).
func logComplement(p ad.Value) ad.Value {
	if odds, ok := p.Unsigmoid(); ok {
		return odds.Softplus().Neg()
	}
	return p.Neg().Log1p()
}

// complement returns 1 − p.
func complement(p ad.Value) ad.Value {
	if odds, ok := p.Unsigmoid(); ok {
		return odds.Neg().Sigmoid()
	}
	return num(1).Sub(p)
}
