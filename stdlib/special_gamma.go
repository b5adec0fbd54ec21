package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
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
		return (x-0.5)*math.Log(x) - x + logRootTwoPi
	case 1:
		return math.Log(x) - 0.5/x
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

// lgammaAt returns a derivative of log |Γ(x)|.
func lgammaAt(order int, x float64) float64 {
	switch {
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

// everyOrder makes a Func of x and the order of a derivative.
func everyOrder(at func(order int, x float64) float64) *ad.Func {
	f := &ad.Func{Eval: func(x, order, _ float64) float64 { return at(int(order), x) }}
	f.Partial = func(_ int, x []ad.Value, _ ad.Value) ad.Value { return f.Apply(x[0], x[1].Shift(1)) }
	return f
}

var lgammaFunc, stirlingErrorFunc = everyOrder(lgammaAt), everyOrder(stirlingErrorAt)

func lgamma(x ad.Value) ad.Value  { return lgammaFunc.Apply(x, num(0)) }
func digamma(x ad.Value) ad.Value { return lgammaFunc.Apply(x, num(1)) }

// isPerRow reports whether x is a long array that changes from run to run. Kernels
// then beat a Func, though they make a larger graph.
func isPerRow(x ad.Value) bool { return !x.IsConst() && x.Size()*x.Loop().Len() >= 16 }

// polynomial returns c[0] + c[1] x + c[2] x² + ….
func polynomial(x ad.Value, c ...float64) ad.Value {
	y := num(c[len(c)-1])
	for _, next := range slices.Backward(c[:len(c)-1]) {
		y = y.Mul(x).Shift(next)
	}
	return y
}

// stirlingError returns log Γ(x) less Stirling's formula, for x > 0. Densities are
// written with it so that their large terms cancel on paper (Loader 2000).
func stirlingError(x ad.Value) ad.Value {
	if !isPerRow(x) {
		return stirlingErrorFunc.Apply(x, num(0))
	}
	// Below 8, step up by Γ(x + 8) = x (x + 1) … (x + 7) Γ(x), with the factors in pairs.
	small := x.Less(num(8))
	z := x.Add(small.Scale(8))
	w := num(1).Div(z)
	pair, w2 := x.Mul(x.Shift(7)), w.Square()
	rising := pair.Mul(pair.Shift(6)).Mul(pair.Shift(10)).Mul(pair.Shift(12))
	steps := num(0.5).Sub(x).Mul(x.Mul(w).Log()).Sub(rising.Mul(w2.Square().Square()).Log()).Shift(-8)
	return polynomial(w2, stirlingSeries[:]...).Mul(w).Add(ad.Where(small, steps, num(0)))
}

// scaledLog1p returns (n + k) log(1 + x/n), which tends to x. Once n dwarfs x a series
// takes over, because the derivative by n would cancel to nothing.
func scaledLog1p(x, n, k ad.Value) ad.Value {
	u := x.Div(n)
	log := u.Log1p()
	if isModest(n) {
		return n.Add(k).Mul(log)
	}
	return ad.Where(u.Less(num(1e-4)), x.Mul(polynomial(u, 1, -1./2, 1./3, -1./4)), n.Mul(log)).Add(k.MulZ(log))
}

// logRisingRatio returns log(Γ(x + h) / (Γ(x) xʰ)) for h ≥ 0, which tends to 0 as x grows.
func logRisingRatio(x, h ad.Value) ad.Value {
	return scaledLog1p(h, x, h.Shift(-0.5)).Sub(h).Add(stirlingError(x.Add(h)).Sub(stirlingError(x)))
}

func lbetaAt(a, b float64) float64 {
	low, high := min(a, b), max(a, b)
	switch {
	case low < 0:
		return math.NaN()
	case low == 0:
		return math.Inf(1)
	case math.IsInf(high, 1):
		return math.Inf(-1)
	case high < stirlingFrom(0):
		return lgammaAt(0, a) + lgammaAt(0, b) - lgammaAt(0, a+b)
	}
	formula := low - (high-0.5)*math.Log1p(low/high) - low*math.Log(a+b)
	return lgammaAt(0, low) + formula + (stirlingErrorAt(0, high) - stirlingErrorAt(0, a+b))
}

// digammaStep returns ψ(x + h) − ψ(x), accurately where x is large.
func digammaStep(x, h ad.Value) ad.Value {
	u, end := h.Div(x), x.Add(h)
	rest := stirlingErrorFunc.Apply(end, num(1)).Sub(stirlingErrorFunc.Apply(x, num(1)))
	return u.Log1p().Add(u.Div(end).Scale(0.5)).Add(rest)
}

var lbetaFunc = &ad.Func{
	Eval:    func(a, b, _ float64) float64 { return lbetaAt(a, b) },
	Partial: func(i int, x []ad.Value, _ ad.Value) ad.Value { return digammaStep(x[i], x[1-i]).Neg() },
}

// lbeta returns log B(a, b), for a and b that are not negative.
func lbeta(a, b ad.Value) ad.Value { return lbetaFunc.Apply(a, b) }

var lchooseFunc = &ad.Func{
	Eval: func(n, k, _ float64) float64 {
		switch {
		case n < 0:
			return math.NaN()
		case k <= -1, n-k <= -1:
			return math.Inf(-1)
		case k == 0, k == n:
			return 0
		}
		return -math.Log1p(n) - lbetaAt(k+1, n-k+1)
	},
	Partial: func(i int, x []ad.Value, _ ad.Value) ad.Value {
		k, rest := x[1], x[0].Sub(x[1]).Shift(1)
		if i == 0 {
			return digammaStep(rest, k)
		}
		return digamma(rest).Sub(digamma(k.Shift(1)))
	},
}

// lchoose returns the log of the binomial coefficient, which is -inf unless -1 < k < n + 1.
func lchoose(n, k ad.Value) ad.Value { return lchooseFunc.Apply(n, k) }
