package stdlib

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/vec"
)

// logPhiAt returns log Φ(x), with its slope φ(x)/Φ(x) and by how much that exceeds −x.
func logPhiAt(x float64) (y, slope, excess float64) {
	logDensity := -x*x/2 - logRootTwoPi
	if x < -8 {
		// Laplace's continued fraction.
		for k := 20.0; k > 0; k-- {
			excess = k / (excess - x)
		}
		return logDensity - math.Log(excess-x), excess - x, excess
	}
	p := math.Erfc(math.Abs(x)/math.Sqrt2) / 2
	if x > 0 {
		y, p = math.Log1p(-p), 1-p
	} else {
		y = math.Log(p)
	}
	slope = math.Exp(logDensity) / p
	return y, slope, slope + x
}

// A normalTail holds Φ(−|x|) = ratio · exp(exponent), from which both tails at x follow in vector operations.
type normalTail struct{ x, ratio, exponent ad.Value }

func normalTailAt(x ad.Value) normalTail {
	w := num(1).Div(x.Mul(sideOf(x)).Shift(5))
	return normalTail{x, normalTailFit.Apply(num(1).Sub(w.Scale(10))).Mul(w), x.Square().Scale(-0.5)}
}

// log returns the log of that tail where far holds and of its complement elsewhere, which rises with x if sign is 1.
func (t normalTail) log(far ad.Value, sign float64) ad.Value {
	bell := t.exponent.Exp()
	// Where the ratio is lost beside 1, its log is lost beside the exponent.
	factor := ad.Where(far, t.ratio, num(1).Sub(t.ratio.Mul(bell)))
	belowOne := ad.Where(far, num(1).Sub(t.ratio.Max(num(0x1p-53))), t.ratio.Mul(bell))
	slope := ad.Where(far, num(1), bell).Div(factor.Scale(sign * math.Sqrt2 * math.SqrtPi))
	return belowOne.Neg().Log1p().Add(ad.Where(far, t.exponent, num(0))).WithSlope(t.x, slope)
}

// logPhi returns the log of the standard normal cdf, and logPhiAbove that of its complement.
func logPhi(x ad.Value) ad.Value      { return normalTailAt(x).log(x.Less(num(0)), 1) }
func logPhiAbove(x ad.Value) ad.Value { return normalTailAt(x).log(num(0).LessEqual(x), -1) }

// oddsOfPhi returns logit Φ(x). As the Sigmoid of it, Φ has an exact logarithm in both tails.
func oddsOfPhi(x ad.Value) ad.Value {
	t := normalTailAt(x)
	rest := num(1).Sub(t.ratio.Mul(t.exponent.Exp()))
	odds := rest.Div(t.ratio).Log().Sub(t.exponent).Mul(sideOf(x))
	if x.IsConst() {
		central := ofData(func(x float64) float64 { return 2 * math.Atanh(math.Erf(x/math.Sqrt2)) }, x)
		return ad.Where(x.Abs().Less(num(1)), central, odds)
	}
	return odds.WithSlope(x, t.oddsSlope())
}

func (t normalTail) oddsSlope() ad.Value {
	return num(1 / (math.Sqrt2 * math.SqrtPi)).Div(t.ratio.Mul(num(1).Sub(t.ratio.Mul(t.exponent.Exp()))))
}

// normalTailFit is the Chebyshev interpolant of (a + 5) Φ(−a) exp(a²/2) for a ≥ 0,
// in powers of (a − 5)/(a + 5). It is good to rounding.
var normalTailFit = ad.Polynomial(
	0.769193049750063, -0.6653825028900577, 0.4953056159699768, -0.3135331566712138, 0.16502036617034282,
	-0.06911863870881432, 0.020795066800941616, -0.00299337673822322, -0.0007978694094808063, 0.00054489883090093,
	-5.9375673286488655e-05, -4.976177118979218e-05, 1.6681099115863468e-05, 3.977912640593242e-06,
	-2.769337871043854e-06,
	-3.310698071526862e-07, 4.340262594829775e-07, 3.581840051543223e-08,
	-6.782555313291156e-08, -5.015649939857857e-09,
	9.446827519677366e-09, 5.037302126379857e-10, -8.166192624428987e-10,
)

func invPhiAt(p float64) float64 {
	if !(p >= 0 && p <= 1) {
		return math.NaN()
	}
	if p > 0 && p < 1e-300 {
		return invPhiOfLog(vec.Ln(p))
	}
	return mathext.NormalQuantile(p)
}

// invPhiOfLog returns the standard normal quantile far in the lower tail, by Newton's method.
func invPhiOfLog(logP float64) float64 {
	x := -math.Sqrt2 * math.Sqrt(-logP)
	for range 4 {
		y, slope, _ := logPhiAt(x)
		x -= (y - logP) / slope
	}
	return x
}

// invPhiOfOdds returns the standard normal quantile at the given log odds.
func invPhiOfOdds(odds float64) float64 {
	logP := -math.Abs(odds)
	x := invPhiAt(1 / (1 + math.Exp(-logP)))
	if logP < -700 && !math.IsInf(logP, 0) {
		x = invPhiOfLog(logP)
	}
	return math.Copysign(x, odds)
}

var invPhiFunc = &ad.Func{
	Eval:    func(p, _, _ float64) float64 { return invPhiAt(p) },
	Partial: func(_ int, _ []ad.Value, y ad.Value) ad.Value { return y.Square().Scale(0.5).Shift(logRootTwoPi).Exp() },
	Vector:  func(x []ad.Value) ad.Value { return rationalInvPhi(x[0]) },
}

var invPhiOfOddsFunc = &ad.Func{
	Eval:    func(odds, _, _ float64) float64 { return invPhiOfOdds(odds) },
	Partial: func(_ int, _ []ad.Value, y ad.Value) ad.Value { return num(1).Div(normalTailAt(y).oddsSlope()) },
}

// invPhi returns the standard normal quantile. Like every quantile, it is exact in
// both tails if p was made as a Sigmoid.
func invPhi(p ad.Value) ad.Value {
	if odds, ok := p.Unsigmoid(); ok {
		return invPhiOfOddsFunc.Apply(odds)
	}
	return invPhiFunc.Apply(p)
}

// StandardNormal returns the draws that some uniform ones stand for.
func StandardNormal(uniforms ad.Value) ad.Value { return invPhi(uniforms) }
