package stdlib

import (
	"math"

	"github.com/mcl-lang/mcl/ad"
)

// positiveFamilies are the distributions with a lower bound alone.
// Most are built on the log scale, where their tails do not underflow.
func positiveFamilies() []family {
	shape, scale := slot("shape", positive), slot("scale", positive)
	return []family{{
		name: "half_normal", params: []Param{slot("sd", positive)},
		help:    "The absolute value of normal(0, sd).",
		example: "half_normal(2)",
		mean:    func(c *call) ad.Value { return c.array("sd").Scale(math.Sqrt(2 / math.Pi)) },
		build: func(c *call) Dist {
			halfSquare := gammaOdds().continuous(num(0.5))
			return folded(standardNormal(), halfSquare, num(math.Ln2)).scaled(num(0), unit{size: c.array("sd")})
		},
	}, {
		name: "half_cauchy", params: []Param{scale},
		help:    "The absolute value of cauchy(0, scale). Its median is scale.",
		example: "half_cauchy(5)",
		mean:    func(*call) ad.Value { return num(math.NaN()) },
		build:   func(c *call) Dist { return halfStudentDist(num(1), c.array("scale")) },
	}, {
		name: "half_student_t", params: []Param{slot("df", positive), scale},
		help:    "The absolute value of student_t(df, 0, scale).",
		example: "half_student_t(3, 2.5)",
		mean: func(c *call) ad.Value {
			df := c.array("df")
			ratio := lgamma(df.Shift(-1).Scale(0.5)).Sub(lgamma(df.Scale(0.5))).Exp()
			return meanIf(num(1).Less(df), c.array("scale").Mul(df.Scale(1/math.Pi).Sqrt()).Mul(ratio))
		},
		build: func(c *call) Dist { return halfStudentDist(c.array("df"), c.array("scale")) },
	}, {
		name: "lognormal", params: []Param{slot("meanlog", finite), slot("sdlog", positive)},
		help:    "The distribution of a value whose log is normal(meanlog, sdlog).",
		example: "lognormal(0, 0.5)",
		mean:    func(c *call) ad.Value { return c.array("meanlog").Add(c.array("sdlog").Square().Scale(0.5)).Exp() },
		build: func(c *call) Dist {
			return exponentOf(standardNormal().scaled(c.array("meanlog"), unit{size: c.array("sdlog")}))
		},
	}, {
		name: "exponential", params: []Param{slot("rate", positive, slot("mean", positive))},
		help:    "The waiting time for an event that comes at a constant rate. Its mean is 1 / rate.",
		example: "exponential(mean=30)",
		mean:    func(c *call) ad.Value { return c.unit("mean", "rate").inverse().measure(num(1)) },
		build:   func(c *call) Dist { return standardExponential().scaled(num(0), c.unit("mean", "rate")) },
	}, {
		name: "gamma", params: []Param{shape, slot("rate", positive, scale)},
		help: "The gamma distribution, with mean shape / rate. Its second argument is a rate, " +
			"unless it is named as scale=.",
		example: "gamma(2, 0.1)",
		mean:    func(c *call) ad.Value { return c.unit("scale", "rate").inverse().measure(c.array("shape")) },
		build:   func(c *call) Dist { return gammaDist(c.array("shape"), c.unit("scale", "rate")) },
	}, {
		name: "inv_gamma", params: []Param{shape, scale},
		help:    "The distribution of a value whose reciprocal is gamma(shape, rate=scale).",
		example: "inv_gamma(3, 2)",
		mean: func(c *call) ad.Value {
			a := c.array("shape")
			return meanIf(num(1).Less(a), c.array("scale").Div(a.Shift(-1)))
		},
		build: func(c *call) Dist {
			a, rate := c.array("shape"), unit{c.array("scale"), true}
			d := logOfGamma(a, rate).negated().exponentiated(func(x ad.Value) ad.Value {
				return gammaLogPDF(num(1).Div(x), x.Log().Neg(), a, rate).Sub(x.Log().Scale(2))
			})
			d.Support.OpenLo, d.Rough = true, &Standard{Loc: rate.size.Div(a).Log(), Scale: num(1).Div(a.Sqrt())}
			return d
		},
	}, {
		name: "inv_gaussian", params: []Param{slot("mean", positive), shape},
		help:    "The inverse Gaussian or Wald distribution, with variance mean^3 / shape.",
		example: "inv_gaussian(2, 5)",
		mean:    func(c *call) ad.Value { return c.array("mean") },
		build: func(c *call) Dist {
			mean := c.array("mean")
			d := standardInvGaussian(c.array("shape").Div(mean)).scaled(num(0), unit{size: mean})
			d.Support.OpenLo = true
			return d
		},
	}, {
		name: "chi_square", params: []Param{slot("df", positive)},
		help:    "The sum of the squares of df standard normal values, which is gamma(df / 2, 1 / 2).",
		example: "chi_square(4)",
		mean:    func(c *call) ad.Value { return c.array("df") },
		build:   func(c *call) Dist { return gammaDist(c.array("df").Scale(0.5), unit{num(0.5), true}) },
	}, {
		name: "weibull", params: []Param{shape, scale},
		help:    "A lifetime whose chance of exceeding x is exp(-(x / scale)^shape).",
		example: "weibull(1.5, 10)",
		mean:    func(c *call) ad.Value { return c.array("scale").Mul(factorial(num(1).Div(c.array("shape")))) },
		build:   func(c *call) Dist { return weibullDist(c.array("shape"), c.array("scale").Log()) },
	}, {
		name: "rayleigh", params: []Param{scale},
		help:    "The length of a vector of two normal(0, scale) values.",
		example: "rayleigh(2)",
		mean:    func(c *call) ad.Value { return c.array("scale").Scale(math.Sqrt(math.Pi / 2)) },
		build:   func(c *call) Dist { return weibullDist(num(2), c.array("scale").Log().Shift(math.Ln2/2)) },
	}, {
		name: "loglogistic", params: []Param{shape.named(), scale.named()},
		help: "A lifetime whose odds of being at most x are (x / scale)^shape. " +
			"Its arguments must be named, since conventions differ.",
		example: "loglogistic(shape=3, scale=10)",
		mean: func(c *call) ad.Value {
			power := num(1).Div(c.array("shape"))
			return meanIf(power.Less(num(1)), c.array("scale").Mul(factorial(power)).Mul(factorial(power.Neg())))
		},
		build: func(c *call) Dist {
			return lifetime(withOdds(identity, logOdds), c.array("shape"), c.array("scale").Log(),
				func(z ad.Value) ad.Value { return z.Softplus().Scale(2) })
		},
	}, {
		name: "frechet", params: []Param{shape, scale},
		help:    "The Fréchet distribution of maxima, whose cdf is exp(-(x / scale)^-shape).",
		example: "frechet(3, 10)",
		mean: func(c *call) ad.Value {
			power := num(1).Div(c.array("shape"))
			return meanIf(power.Less(num(1)), c.array("scale").Mul(factorial(power.Neg())))
		},
		build: func(c *call) Dist {
			return exponentOf(standardGumbel().scaled(c.array("scale").Log(), unit{c.array("shape"), true}))
		},
	}, {
		name: "pareto", params: []Param{slot("min", positive), shape},
		help:    "A power law from min upwards, whose chance of exceeding x is (min / x)^shape.",
		example: "pareto(1, 3)",
		mean: func(c *call) ad.Value {
			k := c.array("shape")
			return meanIf(num(1).Less(k), c.array("min").Mul(k).Div(k.Shift(-1)))
		},
		build: func(c *call) Dist {
			least, k := c.array("min"), c.array("shape")
			d := standardExponential().mapped(
				func(z ad.Value) ad.Value { return least.Mul(z.Div(k).Exp()) },
				func(x ad.Value) ad.Value { return k.Mul(x.Sub(least).Div(least).Log1p()) })
			d.logPDF = func(x ad.Value) ad.Value { return k.Log().Sub(x.Log()).Sub(k.Mul(x.Log().Sub(least.Log()))) }
			d.Support.Lo = least
			return d
		},
	}}
}

// factorial returns Γ(1 + x), for x above -1.
func factorial(x ad.Value) ad.Value { return lgamma(x.Shift(1)).Exp() }

// exponentOf returns the distribution of eˣ, for a shifted and scaled X whose lower tail falls faster than any
// exponential.
func exponentOf(log Dist) Dist {
	d := log.exponentiated(func(x ad.Value) ad.Value { return log.logPDF(x.Log()).Sub(x.Log()) })
	d.Standard = log.Standard
	d.Standard.Log, d.Support.OpenLo = true, true
	return d
}

// folded returns the distribution of |X| for a symmetric X, given that of log X² − offset.
func folded(whole, logSquare Dist, offset ad.Value) Dist {
	d := logSquare.scaled(offset.Scale(0.5), unit{num(2), true}).exponentiated(func(z ad.Value) ad.Value {
		return whole.logPDF(z).Shift(math.Ln2)
	})
	d.draw = func(noise Noise, shape []int) ad.Value { return whole.sample(noise, shape).Abs() }
	return d
}

func halfStudentDist(df, scale ad.Value) Dist {
	square := betaOdds().continuous(num(0.5), df.Scale(0.5))
	return folded(standardStudent(df), square, df.Log()).scaled(num(0), unit{size: scale})
}

func weibullDist(k, logScale ad.Value) Dist {
	return lifetime(standardGumbel().negated(), k, logScale, ad.Value.Exp)
}

// lifetime returns the distribution of scale · exp(Z / k), where Z has the log density z − fall(z).
func lifetime(standard Dist, k, logScale ad.Value, fall func(z ad.Value) ad.Value) Dist {
	d := standard.scaled(logScale, unit{k, true}).exponentiated(func(x ad.Value) ad.Value {
		logRatio := x.Log().Sub(logScale)
		return k.Shift(-1).MulZ(logRatio).Sub(fall(k.Mul(logRatio))).Add(k.Log()).Sub(logScale)
	})
	d.singular = !k.IsConst()
	return d
}

func standardExponential() Dist {
	return Dist{
		Support:  Constraint{Lo: num(0)},
		logPDF:   ad.Value.Neg,
		logCDF:   func(z ad.Value) ad.Value { return log1mExp(z.Neg()) },
		logCCDF:  ad.Value.Neg,
		quantile: func(p ad.Value) ad.Value { return logComplement(p).Neg() },
	}
}

// logOfGamma returns the distribution of the log of a gamma variate, without its density.
func logOfGamma(a ad.Value, scale unit) Dist {
	d := gammaOdds().continuous(a)
	d.draw = func(noise Noise, shape []int) ad.Value { return drawLogGamma(noise, a, shape) }
	return d.mapped(func(z ad.Value) ad.Value { return z.Add(scale.log()) }, func(x ad.Value) ad.Value {
		return x.Sub(scale.log())
	})
}

func gammaDist(a ad.Value, scale unit) Dist {
	d := logOfGamma(a, scale).exponentiated(func(x ad.Value) ad.Value { return gammaLogPDF(x, x.Log(), a, scale) })
	d.singular, d.Rough = !a.IsConst(), &Standard{Loc: a.Log().Add(scale.log()), Scale: num(1).Div(a.Sqrt())}
	return d
}

func gammaLogPDF(x, logX, a ad.Value, scale unit) ad.Value {
	if isModest(a) {
		return a.Shift(-1).MulZ(logX).Sub(scale.measure(x)).Sub(a.Mul(scale.log())).Sub(lgamma(a))
	}
	rate := scale.measure(num(1))
	if m, ok := typical(x, math.Inf(1), a, rate); ok {
		step := x.Sub(m)
		return gammaSaddle(m, m.Log(), a, rate).Add(a.Shift(-1).MulZ(logRatio(x, m, step))).Sub(rate.Mul(step))
	}
	return gammaSaddle(x, logX, a, rate)
}

// invGaussianOdds takes log x and the shape, for a mean of 1. The cdf has the form of an ex-Gaussian's upper tail.
var invGaussianOdds = newFormula(func(x jets) jet {
	if math.Abs(x[0].v) > 1400 {
		return fixedJet(math.Copysign(math.Inf(1), x[0].v))
	}
	root := x[1].log().scale(0.5)
	half := x[0].scale(0.5)
	sinh := half.chain(math.Sinh(half.v), math.Cosh(half.v), math.Sinh(half.v))
	return exGaussianTail(sinh.mul(root.exp()).scale(-2), root.sub(half).exp().scale(2)).neg()
}, nil)

func standardInvGaussian(k ad.Value) Dist {
	d := invGaussianOdds().continuous(k).exponentiated(func(x ad.Value) ad.Value {
		gap := x.Shift(-1)
		return k.Log().Sub(x.Log().Scale(3)).Sub(k.Mul(gap.Div(x).Mul(gap))).Scale(0.5).Shift(-logRootTwoPi)
	})
	// A chi-square variate has two roots, x and 1 / x (Michael, Schucany and Haas 1976).
	d.draw = func(noise Noise, shape []int) ad.Value {
		half := invPhi(noise(shape...)).Square().Div(k).Scale(0.5)
		large := half.Shift(1).Add(half.Sqrt().Mul(half.Shift(2).Sqrt()))
		return ad.Where(noise(shape...).Mul(large.Shift(1)).Less(num(1)), large, num(1).Div(large))
	}
	return d
}
