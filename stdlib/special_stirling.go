package stdlib

import "github.com/mcl-lang/mcl/ad"

// The gamma function of parameters is written in vector operations. It goes by way of
// Γ(x) = Γ(x + 1) / x, because from 1 on one polynomial mends Stirling's formula.

// stirlingFit is log Γ(x) − (x − ½) log x + x − log √2π in powers of 1/x, for x ≥ 1. From
// the cube on it is a Chebyshev interpolant, which is good to rounding.
var stirlingFit = ad.Polynomial(
	0, 1./12, 0, -0.0027777777777773095, -4.145097042182084e-13,
	0.0007936508554879582,
	-3.713246602944593e-09, -0.000595118540453549, -2.3827685214209207e-06, 0.0008737372764337036,
	-0.0003049816381855899, 0.0002173417356025333, -0.011163753796672823, 0.05008159029812198, -0.12517552035875307,
	0.2173955459025519, -0.2820256474940081, 0.28034352763421133, -0.21411316273649877, 0.12396478744976669,
	-0.05275828944143287, 0.015587675388035563, -0.0028581290033455166, 0.0002450441910923728,
)

// overNext returns 1 / (x + 1).
func overNext(x ad.Value) ad.Value { return num(1).Div(x.Shift(1)) }

// lgammaRest returns log Γ(x) − (x − 1) log(x + 1) + x + 1, which grows only as log x does.
// Densities are written with it so that their large terms cancel on paper (Loader 2000).
func lgammaRest(x ad.Value) ad.Value {
	return x.Shift(1).Log().Scale(1.5).Sub(x.Log()).Add(stirlingFit.Apply(overNext(x))).Shift(logRootTwoPi)
}

func lgammaAboveZero(x ad.Value) ad.Value {
	next := x.Shift(1)
	return x.Shift(-1).Mul(next.Log()).Sub(next).Add(lgammaRest(x))
}

// logRising returns log(Γ(x + h) / (Γ(x) (x + 1)ʰ)) for h ≥ 0, which tends to 0 as x grows.
func logRising(x, h ad.Value) ad.Value {
	if isZero(h) {
		return h // with no terms whose gradients would have to cancel
	}
	fits := stirlingFit.Apply(overNext(x.Add(h))).Sub(stirlingFit.Apply(overNext(x)))
	return scaledLog1p(h, x.Shift(1), h.Shift(-0.5)).Sub(h).Add(fits).Sub(unlessTiny(x, h, h.Div(x).Shift(1).Log()))
}

// logRisingRatio is logRising with xʰ in place of (x + 1)ʰ.
func logRisingRatio(x, h ad.Value) ad.Value {
	return logRising(x, h).Add(h.MulZ(unlessTiny(x, num(1), num(1).Div(x).Log1p())))
}

// unlessTiny returns the given form of log(1 + h/x), but another where x is data so small that h/x may overflow.
func unlessTiny(x, h, usual ad.Value) ad.Value {
	if !x.IsConst() {
		return usual
	}
	return ad.Where(x.Less(num(tinyShape)), x.Add(h).Log().Sub(x.Log()), usual)
}

// log1pOverX is the start of the series for log(1 + x) / x.
var log1pOverX = ad.Polynomial(1, -1./2, 1./3, -1./4)

// scaledLog1p returns (n + k) log(1 + x/n), which tends to x as n grows.
func scaledLog1p(x, n, k ad.Value) ad.Value {
	n = n.Min(num(1e150))
	u := x.Div(n)
	if isModest(n) || isPerRow(u) {
		return n.Add(k).Mul(u.Log1p())
	}
	// Once n dwarfs x, the derivative by log n is below the rounding of x.
	// A series keeps its digits, where that is cheap.
	return ad.Where(u.Less(num(1e-4)), x.Mul(log1pOverX.Apply(u)), n.Mul(u.Log1p())).Add(k.MulZ(u.Log1p()))
}

// isPerRow reports whether x is a long array that changes from run to run.
func isPerRow(x ad.Value) bool { return !x.IsConst() && x.Size()*x.Loop().Len() >= 16 }
