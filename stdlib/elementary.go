package stdlib

import (
	"math"

	"github.com/mcl-lang/mcl/ad"
)

func elementaryEntries() []Entry {
	condition := &domain{need: "0 or 1", holds: func(x ad.Value) ad.Value {
		return x.Equal(num(0)).Add(x.Equal(num(1)))
	}}
	each := func(name string) Param { return Param{Name: name, kind: elementwise} }
	return []Entry{
		unaryEntry("abs", "abs(-2)", "The absolute value.", ad.Value.Abs),
		unaryEntry("sign", "sign([-3, 0, 2])", "-1 for a negative number, 1 for a positive one, and 0 for 0.",
			signum).jumping(),
		unaryEntry("floor", "floor(-1.5)", "Rounds down to a whole number.", ad.Value.Floor).jumping(),
		unaryEntry("ceil", "ceil(1.2)", "Rounds up to a whole number.",
			func(x ad.Value) ad.Value { return x.Neg().Floor().Neg() }).jumping(),
		unaryEntry("round", "round(2.5)", "Rounds to the nearest whole number, and halves away from 0.",
			rounded).jumping(),
		unaryEntry("sqrt", "sqrt(2)", "The square root, which is NaN below 0.",
			ad.Value.Sqrt).undoneBy(ad.Value.Square),
		unaryEntry("cbrt", "cbrt(-8)", "The cube root, of negative numbers too.",
			inGo(math.Cbrt, func(_, y ad.Value) ad.Value { return num(1.0 / 3).Div(y.Square()) })),
		unaryEntry("exp", "exp(1)", "The exponential function.", ad.Value.Exp).undoneBy(ad.Value.Log),
		unaryEntry("expm1", "expm1(1e-10)", "exp(x) - 1, accurate near 0.", expm1),
		unaryEntry("log", "log(10)", "The natural logarithm, which is -inf at 0 and NaN below.", ad.Value.Log).
			undoneBy(ad.Value.Exp),
		unaryEntry("log1p", "log1p(1e-10)", "log(1 + x), accurate near 0.", ad.Value.Log1p).undoneBy(expm1),
		unaryEntry("log2", "log2(8)", "The logarithm to base 2.", logToBase(2)).undoneBy(powerOf(2)),
		unaryEntry("log10", "log10(1000)", "The logarithm to base 10.", logToBase(10)).undoneBy(powerOf(10)),
		arrayEntry("pow", "pow(2, 10)", "The same as a^b. A negative base may have a whole exponent.", ofTwo(Pow),
			Param{Name: "a", kind: elementwise, keepsGaps: true}, Param{Name: "b", kind: elementwise, keepsGaps: true}),
		binaryEntry("hypot", "a", "b", "hypot(3, 4)", "sqrt(a^2 + b^2), without overflow or underflow.", hypotenuse),
		arrayEntry("clamp", "clamp([-1, 0.5, 2], 0, 1)", "The number from lo to hi that is nearest to x.",
			defineClamp, each("x"), each("lo"), each("hi")),
		arrayEntry("where", "where([1, 0], 10, [1, 2])",
			"Gives a where the condition is 1, and b where it is 0. "+
				"The one that is not chosen affects neither value nor gradient, even if it is NaN.",
			func(c *call) (ad.Value, error) {
				return ad.Where(c.array("c"), c.array("a"), c.array("b")), nil
			}, Param{Name: "c", kind: elementwise, domain: condition, keepsGaps: true}, each("a"), each("b")).
			with(Traits{Role: Choice, Moves: true}),
		arrayEntry("missing", "missing([1, 0 / 0])", "1 where a value of the data is missing, and 0 elsewhere.",
			defineMissing, each("x")).with(Traits{Reads: Gaps}),
	}
}

func specialEntries() []Entry {
	erfSlope := func(x, _ ad.Value) ad.Value { return x.Square().Neg().Exp().Scale(2 / math.SqrtPi) }
	return []Entry{
		unaryEntry("sigmoid", "sigmoid(2)", "The logistic function 1 / (1 + exp(-x)), which undoes logit.",
			ad.Value.Sigmoid),
		unaryEntry("logit", "logit(0.9)", "The log odds, log(x / (1 - x)).", logitOf).undoneBy(ad.Value.Sigmoid),
		unaryEntry("log_sigmoid", "log_sigmoid(-800)", "log(sigmoid(x)), accurate in both tails.",
			func(x ad.Value) ad.Value { return x.Neg().Softplus().Neg() }),
		unaryEntry("softplus", "softplus(-40)", "log(1 + exp(x)), accurate in both tails.", ad.Value.Softplus),
		binaryEntry("logaddexp", "a", "b", "logaddexp(1000, 1001)",
			"log(exp(a) + exp(b)), without overflow or underflow.", logAddExp),
		binaryEntry("logsubexp", "a", "b", "logsubexp(1001, 1000)",
			"log(exp(a) - exp(b)), without overflow or underflow. "+
				"With two values of logcdf, it is the log chance of an interval.", logSubExp),
		unaryEntry("log1mexp", "log1mexp(-1e-20)", "log(1 - exp(x)), accurate for any x up to 0.", log1mExp),
		unaryEntry("erf", "erf(1)", "The error function.", inGo(math.Erf, erfSlope)),
		unaryEntry("erfc", "erfc(10)", "1 - erf(x), accurate for large x.",
			inGo(math.Erfc, func(x, y ad.Value) ad.Value { return erfSlope(x, y).Neg() })),
		unaryEntry("Phi", "Phi(1.96)",
			"The standard normal cdf. Both log(Phi(x)) and bernoulli(Phi(x)) are accurate far into the tails.",
			func(x ad.Value) ad.Value { return oddsOfPhi(x).Sigmoid() }),
		unaryEntry("inv_Phi", "inv_Phi(0.975)", "The standard normal quantile, which undoes Phi.", invPhi),
		unaryEntry("gamma_fn", "gamma_fn(5)", "The gamma function, which is (x - 1)! for a whole x.",
			inGo(math.Gamma, func(x, y ad.Value) ad.Value { return y.Mul(digamma(x)) })),
		unaryEntry("lgamma", "lgamma(100)", "The log of the absolute value of the gamma function.", lgamma),
		unaryEntry("digamma", "digamma(1)", "The derivative of lgamma.", digamma),
		binaryEntry("lbeta", "a", "b", "lbeta(2, 3)",
			"The log of the beta function, lgamma(a) + lgamma(b) - lgamma(a + b).", lbeta),
		binaryEntry("lchoose", "n", "k", "lchoose(50, 20)", "The log of the number of ways to choose k of n things.",
			lchoose),
	}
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
		// Many powers round to one subnormal number, but those of 2 are exact.
		whole, isExact := y.Shift(0.5).Floor(), num(0).Less(finitePart(x))
		if base != 2 {
			isExact = num(0x1p-1022).LessEqual(x)
		}
		return ad.Where(Pow(num(base), whole).Equal(x).Mul(isExact), whole, y)
	}
}

func powerOf(base float64) func(ad.Value) ad.Value {
	return func(x ad.Value) ad.Value { return x.Scale(math.Log(base)).Exp() }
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

// logitOf is logOdds that keeps its digits near one half.
func logitOf(p ad.Value) ad.Value {
	if odds, ok := p.Unsigmoid(); ok {
		return odds
	}
	return ad.Where(p.Less(num(0.25)), logOdds(p), p.Scale(2).Shift(-1).Div(num(1).Sub(p)).Log1p())
}
