package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/vec"
)

const logRootTwoPi = 0.918938533204672741780329736406

// stirlingSeries holds the coefficients of 1/x, 1/x³, … in log Γ(x) (DLMF 5.11.1).
var stirlingSeries = [...]float64{1. / 12, -1. / 360, 1. / 1260, -1. / 1680, 1. / 1188, -691. / 360360, 1. / 156}

// stirlingFrom is where the series is good to rounding for a derivative of the given order.
func stirlingFrom(order int) float64 { return float64(10 + 2*order) }

// powerDerivative returns a derivative of x⁻ᵏ, divided by x⁻ᵏ.
func powerDerivative(order, k int, x float64) float64 {
	y := 1.0
	for i := range order {
		y *= -float64(k+i) / x
	}
	return y
}

// stirlingFormula returns a derivative of (x − ½) log x − x + log √2π.
func stirlingFormula(order int, x float64) float64 {
	switch order {
	case 0:
		return (x-0.5)*vec.Ln(x) - x + logRootTwoPi
	case 1:
		return vec.Ln(x) - 0.5/x
	}
	return (powerDerivative(order-2, 1, x) - powerDerivative(order-1, 1, x)/2) / x
}

// stirlingErrorAt returns a derivative of what stirlingFormula lacks of log Γ(x).
func stirlingErrorAt(order int, x float64) float64 {
	if x < stirlingFrom(order) {
		return lgammaAt(order, x) - stirlingFormula(order, x)
	}
	sum, step := 0.0, 1/(x*x)
	for i, c := range slices.Backward(stirlingSeries[:]) {
		sum = sum*step + c*powerDerivative(order, 2*i+1, x)
	}
	return sum / x
}

// lgammaIsLog is the size below which log |Γ(x)| is −log |x|, to rounding.
const lgammaIsLog = 1e-20

// lgammaAt returns a derivative of log |Γ(x)|.
func lgammaAt(order int, x float64) float64 {
	switch {
	case order == 0 && math.Abs(x) < lgammaIsLog:
		return -vec.Ln(math.Abs(x))
	case order == 0:
		y, _ := math.Lgamma(x)
		return y
	case math.IsNaN(x), x < 0 && x == math.Floor(x):
		return math.NaN()
	case x < 0:
		// By the reflection formula, log |Γ(x)| + log |Γ(1 − x)| has period 1.
		sign := float64(1 - order%2*2)
		return lgammaAt(order, x-math.Floor(x)) + sign*(lgammaAt(order, math.Ceil(x)-x)-lgammaAt(order, 1-x))
	}
	steps := 0.0
	for ; x < stirlingFrom(order); x++ {
		steps += powerDerivative(order-1, 1, x) / x
	}
	return stirlingFormula(order, x) + stirlingErrorAt(order, x) - steps
}

// lgammaFunc takes x and the order of a derivative.
var lgammaFunc = func() *ad.Func {
	f := &ad.Func{Eval: func(x, order, _ float64) float64 { return lgammaAt(int(order), x) }}
	f.Partial = func(_ int, x []ad.Value, _ ad.Value) ad.Value { return f.Apply(x[0], x[1].Shift(1)) }
	return f
}()

func lgamma(x ad.Value) ad.Value {
	switch {
	case x.IsConst():
		return lgammaFunc.Apply(x, num(0))
	case x.IsPositive():
		return lgammaAboveZero(x)
	}
	// By the reflection formula, |Γ(x) Γ(−x)| = π / |x sin πx|.
	mirrored, fraction := lgammaAboveZero(x.Abs()), x.Sub(x.Shift(0.5).Floor())
	reflected := sine(fraction.Scale(math.Pi)).Abs().Log().Add(x.Abs().Log()).Add(mirrored).Neg().Shift(
		math.Log(math.Pi))
	return ad.Where(x.Less(num(-lgammaIsLog)), reflected, mirrored)
}

func digamma(x ad.Value) ad.Value { return lgammaFunc.Apply(x, num(1)) }

// hugeShape is the size of both shapes from which log B(a, b) is its leading terms, to rounding.
const hugeShape = 1e100

func lbetaAt(a, b float64) float64 {
	low, high := min(a, b), max(a, b)
	switch {
	case low < 0:
		return math.NaN()
	case low == 0:
		return math.Inf(1)
	case math.IsInf(high, 1):
		return math.Inf(-1)
	case low > hugeShape:
		return -high*math.Log1p(low/high) - low*math.Log1p(high/low)
	case high < stirlingFrom(0):
		return lgammaAt(0, a) + lgammaAt(0, b) - lgammaAt(0, a+b)
	}
	formula := low - (high-0.5)*math.Log1p(low/high) - low*vec.Ln(a+b)
	return lgammaAt(0, low) + formula + (stirlingErrorAt(0, high) - stirlingErrorAt(0, a+b))
}

// lbeta returns log B(a, b), for a and b that are not negative.
func lbeta(a, b ad.Value) ad.Value {
	if a.IsConst() && b.IsConst() {
		return (&ad.Func{Eval: func(a, b, _ float64) float64 { return lbetaAt(a, b) }}).Apply(a, b)
	}
	low, high := a.Min(b), a.Max(b)
	y := lgammaAboveZero(low).Sub(low.Mul(high.Log1p())).Sub(logRising(high, low))
	if isModest(a) || isModest(b) {
		return y
	}
	ratio := low.Div(high)
	leading := low.Mul(ratio.Log().Sub(ratio.Log1p())).Sub(high.Mul(ratio.Log1p()))
	return ad.Where(num(hugeShape).Less(low), leading, y)
}

// lchoose returns the log of the binomial coefficient, which is -inf unless -1 < k < n + 1.
func lchoose(n, k ad.Value) ad.Value {
	chosen, left := k.Shift(1), n.Sub(k).Shift(1)
	y := lbeta(chosen, left).Add(n.Log1p()).Neg()
	if y.IsConst() {
		y = ad.Where(k.Equal(num(0)).Add(k.Equal(n)), num(0), y)
	}
	return ad.Where(n.Less(num(0)), num(math.NaN()), ad.Where(chosen.Min(left).LessEqual(num(0)), num(math.Inf(-1)), y))
}
