package stdlib

import (
	"math"

	"github.com/mcl-lang/mcl/ad"
)

func trigonometryEntries() []Entry {
	arcSlope := func(x ad.Value) ad.Value { return num(1).Div(num(1).Sub(x).Mul(x.Shift(1)).Sqrt()) }
	return []Entry{
		unaryEntry("sin", "sin(pi / 6)", "The sine of an angle in radians.", sine).periodic(),
		unaryEntry("cos", "cos(pi / 3)", "The cosine of an angle in radians.", cosine).periodic(),
		unaryEntry("tan", "tan(pi / 4)", "The tangent of an angle in radians.",
			inGo(math.Tan, func(_, y ad.Value) ad.Value { return y.Square().Shift(1) })).periodic(),
		unaryEntry("asin", "asin(0.5)", "The angle from -pi/2 to pi/2 whose sine is x.",
			inGo(func(x float64) float64 { return math.Atan2(x, otherLeg(x)) }, func(x, _ ad.Value) ad.Value {
				return arcSlope(x)
			})),
		unaryEntry("acos", "acos(0.5)", "The angle from 0 to pi whose cosine is x.",
			inGo(func(x float64) float64 { return math.Atan2(otherLeg(x), x) }, func(x, _ ad.Value) ad.Value {
				return arcSlope(x).Neg()
			})),
		unaryEntry("atan", "atan(1)", "The angle from -pi/2 to pi/2 whose tangent is x.",
			inGo(math.Atan, func(x, _ ad.Value) ad.Value { return num(1).Div(x.Square().Shift(1)) })),
		binaryEntry("atan2", "y", "x", "atan2(1, -1)", "The angle of the point (x, y), from -pi to pi.",
			func(y, x ad.Value) ad.Value { return angleOfPoint.Apply(y, x) }),
		unaryEntry("sinh", "sinh(1)", "The hyperbolic sine.", hyperbolicSine),
		unaryEntry("cosh", "cosh(1)", "The hyperbolic cosine.", hyperbolicCosine),
		unaryEntry("tanh", "tanh(1)", "The hyperbolic tangent.", hyperbolicTangent),
	}
}

func sine(x ad.Value) ad.Value   { return sinusoid(x, math.Sin, 0) }
func cosine(x ad.Value) ad.Value { return sinusoid(x, math.Cos, 0.5) }

// sineOverX is sin(x) / x in powers of x², for |x| ≤ π/2.
var sineOverX = series(12, func(k float64) float64 { return -1 / (2 * k * (2*k + 1)) })

// sinusoid returns f(x) = sin(x + lead π). Beyond a million turns, the error for parameters is that of rounding x.
func sinusoid(x ad.Value, f func(float64) float64, lead float64) ad.Value {
	if x.IsConst() {
		return ofData(f, x)
	}
	// The first two parts of π are short, so that their multiples are exact (Cody and Waite 1980).
	const high, middle = 0x1.921fb54p+1, 0x1.10b461p-29
	halfTurns := x.Scale(1 / math.Pi).Shift(0.5 + lead).Floor()
	k := halfTurns.Shift(-lead)
	r := x.Sub(k.Scale(high)).Sub(k.Scale(middle)).Sub(k.Scale(math.Pi - high - middle)).Max(num(-2)).Min(num(2))
	sign := halfTurns.Scale(0.5).Floor().Scale(2).Sub(halfTurns).Scale(2).Shift(1)
	return r.Mul(sign).Mul(sineOverX(r.Square()))
}

// otherLeg returns √(1 − x²). Unlike math.Asin and math.Acos it keeps its digits near ±1.
func otherLeg(x float64) float64 { return math.Sqrt((1 - x) * (1 + x)) }

var angleOfPoint = &ad.Func{
	Eval: func(y, x, _ float64) float64 { return math.Atan2(y, x) },
	Partial: func(i int, x []ad.Value, _ ad.Value) ad.Value {
		return x[1-i].Scale(float64(1 - 2*i)).Div(x[0].Square().Add(x[1].Square()))
	},
}

// hyperbolicSine and hyperbolicCosine work from half of x, since eˣ overflows before they do.
func hyperbolicSine(x ad.Value) ad.Value {
	half := x.Scale(0.5)
	return expm1(half).Sub(expm1(half.Neg())).Scale(0.5).Mul(half.Exp().Add(half.Neg().Exp()))
}

func hyperbolicCosine(x ad.Value) ad.Value {
	up, down := x.Scale(0.5).Exp(), x.Scale(-0.5).Exp()
	return up.Scale(0.5).Mul(up).Add(down.Scale(0.5).Mul(down))
}

// hyperbolicTangent works from e^(-2|x|), so that the slope keeps its digits in the tails.
func hyperbolicTangent(x ad.Value) ad.Value {
	side := sideOf(x.Neg())
	e := expm1(x.Mul(side).Scale(2))
	return e.Div(e.Shift(2)).Mul(side)
}
