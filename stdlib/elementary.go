package stdlib

import (
	"math"
	"sync"

	"github.com/mcl-lang/mcl/ad"
)

func elementaryEntries() []Entry {
	condition := &domain{need: "0 or 1", holds: func(x ad.Value) ad.Value { return x.Equal(num(0)).Add(x.Equal(num(1))) }}
	each := func(name string) Param { return Param{Name: name, kind: elementwise} }
	return []Entry{
		unaryEntry("abs", "abs(-2)", "The absolute value.", ad.Value.Abs),
		unaryEntry("sign", "sign([-3, 0, 2])", "-1 for a negative number, 1 for a positive one, and 0 for 0.", signum),
		unaryEntry("floor", "floor(-1.5)", "Rounds down to a whole number.", ad.Value.Floor),
		unaryEntry("ceil", "ceil(1.2)", "Rounds up to a whole number.",
			func(x ad.Value) ad.Value { return x.Neg().Floor().Neg() }),
		unaryEntry("round", "round(2.5)", "Rounds to the nearest whole number, and halves away from 0.", rounded),
		unaryEntry("sqrt", "sqrt(2)", "The square root, which is NaN below 0.", ad.Value.Sqrt),
		unaryEntry("cbrt", "cbrt(-8)", "The cube root, of negative numbers too.",
			inGo(math.Cbrt, func(_, y ad.Value) ad.Value { return num(1.0 / 3).Div(y.Square()) })),
		unaryEntry("exp", "exp(1)", "The exponential function.", ad.Value.Exp),
		unaryEntry("expm1", "expm1(1e-10)", "exp(x) - 1, accurate near 0.", expm1),
		unaryEntry("log", "log(10)", "The natural logarithm, which is -inf at 0 and NaN below.", ad.Value.Log),
		unaryEntry("log1p", "log1p(1e-10)", "log(1 + x), accurate near 0.", ad.Value.Log1p),
		unaryEntry("log2", "log2(8)", "The logarithm to base 2.", logToBase(2)),
		unaryEntry("log10", "log10(1000)", "The logarithm to base 10.", logToBase(10)),
		binaryEntry("pow", "a", "b", "pow(2, 10)", "The same as a^b. A negative base may have a whole exponent.", Pow),
		binaryEntry("hypot", "a", "b", "hypot(3, 4)", "sqrt(a^2 + b^2), without overflow or underflow.", hypotenuse),
		arrayEntry("clamp", "clamp([-1, 0.5, 2], 0, 1)", "The number from lo to hi that is nearest to x.",
			defineClamp, each("x"), each("lo"), each("hi")),
		arrayEntry("where", "where([1, 0], 10, [1, 2])",
			"Gives a where the condition is 1, and b where it is 0. The one that is not chosen affects neither value nor gradient, even if it is NaN.",
			func(c *call) (ad.Value, error) {
				return ad.Where(c.array("c"), c.array("a"), c.array("b")), nil
			}, Param{Name: "c", kind: elementwise, domain: condition}, each("a"), each("b")),
		arrayEntry("missing", "missing([1, 0 / 0])", "1 where a value of the data is missing, and 0 elsewhere.", defineMissing, each("x")),
	}
}

func trigonometryEntries() []Entry {
	arcSlope := func(x ad.Value) ad.Value { return num(1).Div(num(1).Sub(x).Mul(x.Shift(1)).Sqrt()) }
	return []Entry{
		unaryEntry("sin", "sin(pi / 6)", "The sine of an angle in radians.", sine),
		unaryEntry("cos", "cos(pi / 3)", "The cosine of an angle in radians.", cosine),
		unaryEntry("tan", "tan(pi / 4)", "The tangent of an angle in radians.",
			inGo(math.Tan, func(_, y ad.Value) ad.Value { return y.Square().Shift(1) })),
		unaryEntry("asin", "asin(0.5)", "The angle from -pi/2 to pi/2 whose sine is x.",
			inGo(func(x float64) float64 { return math.Atan2(x, otherLeg(x)) }, func(x, _ ad.Value) ad.Value { return arcSlope(x) })),
		unaryEntry("acos", "acos(0.5)", "The angle from 0 to pi whose cosine is x.",
			inGo(func(x float64) float64 { return math.Atan2(otherLeg(x), x) }, func(x, _ ad.Value) ad.Value { return arcSlope(x).Neg() })),
		unaryEntry("atan", "atan(1)", "The angle from -pi/2 to pi/2 whose tangent is x.",
			inGo(math.Atan, func(x, _ ad.Value) ad.Value { return num(1).Div(x.Square().Shift(1)) })),
		binaryEntry("atan2", "y", "x", "atan2(1, -1)", "The angle of the point (x, y), from -pi to pi.",
			func(y, x ad.Value) ad.Value { return angleOfPoint.Apply(y, x) }),
		unaryEntry("sinh", "sinh(1)", "The hyperbolic sine.",
			func(x ad.Value) ad.Value { return expm1(x).Sub(expm1(x.Neg())).Scale(0.5) }),
		unaryEntry("cosh", "cosh(1)", "The hyperbolic cosine.",
			func(x ad.Value) ad.Value { return x.Exp().Add(x.Neg().Exp()).Scale(0.5) }),
		unaryEntry("tanh", "tanh(1)", "The hyperbolic tangent.", hyperbolicTangent),
	}
}

func specialEntries() []Entry {
	erfSlope := func(x, _ ad.Value) ad.Value { return x.Square().Neg().Exp().Scale(2 / math.SqrtPi) }
	return []Entry{
		unaryEntry("sigmoid", "sigmoid(2)", "The logistic function 1 / (1 + exp(-x)), which undoes logit.", ad.Value.Sigmoid),
		unaryEntry("logit", "logit(0.9)", "The log odds, log(x / (1 - x)).", logitOf),
		unaryEntry("log_sigmoid", "log_sigmoid(-800)", "log(sigmoid(x)), accurate in both tails.",
			func(x ad.Value) ad.Value { return x.Neg().Softplus().Neg() }),
		unaryEntry("softplus", "softplus(-40)", "log(1 + exp(x)), accurate in both tails.", ad.Value.Softplus),
		binaryEntry("logaddexp", "a", "b", "logaddexp(1000, 1001)", "log(exp(a) + exp(b)), without overflow or underflow.", logAddExp),
		binaryEntry("logsubexp", "a", "b", "logsubexp(1001, 1000)", "log(exp(a) - exp(b)), without overflow or underflow. With two values of logcdf, it is the log chance of an interval.", logSubExp),
		unaryEntry("log1mexp", "log1mexp(-1e-20)", "log(1 - exp(x)), accurate for any x up to 0.", log1mExp),
		unaryEntry("erf", "erf(1)", "The error function.", inGo(math.Erf, erfSlope)),
		unaryEntry("erfc", "erfc(10)", "1 - erf(x), accurate for large x.",
			inGo(math.Erfc, func(x, y ad.Value) ad.Value { return erfSlope(x, y).Neg() })),
		unaryEntry("Phi", "Phi(1.96)", "The standard normal cdf. Both log(Phi(x)) and bernoulli(Phi(x)) are accurate far into the tails.",
			func(x ad.Value) ad.Value { return oddsOfPhi(x).Sigmoid() }),
		unaryEntry("inv_Phi", "inv_Phi(0.975)", "The standard normal quantile, which undoes Phi.", invPhi),
		unaryEntry("gamma_fn", "gamma_fn(5)", "The gamma function, which is (x - 1)! for a whole x.",
			inGo(math.Gamma, func(x, y ad.Value) ad.Value { return y.Mul(digamma(x)) })),
		unaryEntry("lgamma", "lgamma(100)", "The log of the absolute value of the gamma function.", lgamma),
		unaryEntry("digamma", "digamma(1)", "The derivative of lgamma.", digamma),
		binaryEntry("lbeta", "a", "b", "lbeta(2, 3)", "The log of the beta function, lgamma(a) + lgamma(b) - lgamma(a + b).", lbeta),
		binaryEntry("lchoose", "n", "k", "lchoose(50, 20)", "The log of the number of ways to choose k of n things.", lchoose),
	}
}

// inGo makes an elementwise function of a Go one, whose derivative at x is slope(x, f(x)).
func inGo(f func(float64) float64, slope func(x, y ad.Value) ad.Value) func(ad.Value) ad.Value {
	shared := &ad.Func{
		Eval:    func(x, _, _ float64) float64 { return f(x) },
		Partial: func(_ int, x []ad.Value, y ad.Value) ad.Value { return slope(x[0], y) },
	}
	return func(x ad.Value) ad.Value { return shared.Apply(x) }
}

// ofData applies a Go function to a constant.
func ofData(f func(float64) float64, x ad.Value) ad.Value { return inGo(f, nil)(x) }

// series returns the sum of the first n terms of a power series that starts with 1, given the ratio of coefficient k to the one before.
func series(n int, ratio func(k float64) float64) func(x ad.Value) ad.Value {
	polynomial := sync.OnceValue(func() *ad.Func {
		c := []float64{1}
		for k := 1; k < n; k++ {
			c = append(c, c[k-1]*ratio(float64(k)))
		}
		return ad.Polynomial(c...)
	})
	return func(x ad.Value) ad.Value { return polynomial().Apply(x) }
}

// sideOf returns -1 below 0, and 1 elsewhere.
func sideOf(x ad.Value) ad.Value { return ad.Where(x.Less(num(0)), num(-1), num(1)) }

func signum(x ad.Value) ad.Value { return ad.Where(num(0).Less(x.Abs()), sideOf(x), x.Detach()) }

func rounded(x ad.Value) ad.Value {
	whole := x.Abs().Floor()
	return whole.Add(num(0.5).LessEqual(x.Abs().Sub(whole))).Mul(sideOf(x))
}

// logToBase is exact where data is a whole power of the base, so that floor(log10(1000)) is 3.
func logToBase(base float64) func(ad.Value) ad.Value {
	return func(x ad.Value) ad.Value {
		y := x.Log().Div(num(math.Log(base)))
		if !x.IsConst() {
			return y
		}
		whole := y.Shift(0.5).Floor()
		return ad.Where(Pow(num(base), whole).Equal(x).Mul(num(0).Less(finitePart(x))), whole, y)
	}
}

// squarable returns a power of two that brings numbers of the given size to where their squares are safe.
func squarable(size ad.Value) ad.Value {
	return ad.Where(size.Less(num(0x1p-400)), num(0x1p600), ad.Where(size.Less(num(0x1p400)), num(1), num(0x1p-600)))
}

func hypotenuse(a, b ad.Value) ad.Value {
	scale := squarable(a.Abs().Add(b.Abs()))
	return a.Mul(scale).Square().Add(b.Mul(scale).Square()).Sqrt().Div(scale)
}

func defineClamp(c *call) (ad.Value, error) {
	lo, hi := c.array("lo"), c.array("hi")
	if fails(num(1).Sub(hi.Less(lo))) {
		return ad.Value{}, c.unfit("lo", "not be above its hi")
	}
	return hi.Min(c.array("x").Max(lo)), nil
}

func defineMissing(c *call) (ad.Value, error) {
	x := c.array("x")
	if !x.IsConst() {
		_, err := c.data("x")
		return ad.Value{}, err
	}
	return num(1).Sub(x.Equal(x)), nil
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

// hyperbolicTangent works from e^(-2|x|), so that the slope keeps its digits in the tails.
func hyperbolicTangent(x ad.Value) ad.Value {
	side := sideOf(x.Neg())
	e := expm1(x.Mul(side).Scale(2))
	return e.Div(e.Shift(2)).Mul(side)
}

// logitOf is logOdds that keeps its digits near one half.
func logitOf(p ad.Value) ad.Value {
	if odds, ok := p.Unsigmoid(); ok {
		return odds
	}
	return ad.Where(p.Less(num(0.25)), logOdds(p), p.Scale(2).Shift(-1).Div(num(1).Sub(p)).Log1p())
}
