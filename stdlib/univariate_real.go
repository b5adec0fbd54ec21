package stdlib

import (
	"math"

	"github.com/mcl-lang/mcl/ad"
)

// realFamilies are the distributions on the whole line, each a standard form that is shifted and scaled.
func realFamilies() []family {
	loc, scale := slot("loc", finite), slot("scale", positive)
	located := func(standard func(c *call) Dist) func(c *call) Dist {
		return func(c *call) Dist { return standard(c).scaled(c.array("loc"), unit{size: c.array("scale")}) }
	}
	return []family{{
		name: "normal", params: []Param{
			slot("mean", finite), slot("sd", positive, slot("var", positive), slot("precision", positive)),
		},
		help: "The normal distribution. Its spread is a standard deviation, " +
			"unless it is named as var= or precision=.",
		example: "normal(0, 2)",
		mean:    func(c *call) ad.Value { return c.array("mean") },
		build: func(c *call) Dist {
			sd := unit{size: c.array("sd")}
			if !c.has("sd") {
				sd = c.unit("var", "precision")
				sd.size = sd.size.Sqrt()
			}
			return standardNormal().scaled(c.array("mean"), sd)
		},
	}, {
		name: "student_t", params: []Param{slot("df", positiveOrInfinite), loc, scale},
		help:    "Student's t with df degrees of freedom. At df = 1 it is the Cauchy, and at df = inf the normal.",
		example: "student_t(3, 0, 2.5)",
		mean:    func(c *call) ad.Value { return meanIf(num(1).Less(c.array("df")), c.array("loc")) },
		build:   located(func(c *call) Dist { return standardStudent(c.array("df")) }),
	}, {
		name: "cauchy", params: []Param{loc, scale},
		help:    "The Cauchy distribution, with quartiles at loc ± scale and no mean.",
		example: "cauchy(0, 2.5)",
		mean:    func(*call) ad.Value { return num(math.NaN()) },
		build:   located(func(*call) Dist { return standardStudent(num(1)) }),
	}, {
		name: "laplace", params: []Param{loc, scale},
		help:    "The double exponential distribution, with density exp(-|x - loc| / scale) / (2 scale).",
		example: "laplace(0, 1)",
		mean:    func(c *call) ad.Value { return c.array("loc") },
		build:   located(func(*call) Dist { return standardLaplace() }),
	}, {
		name: "logistic", params: []Param{loc, scale},
		help:    "The logistic distribution, whose cdf is sigmoid((x - loc) / scale).",
		example: "logistic(0, 1)",
		mean:    func(c *call) ad.Value { return c.array("loc") },
		build: located(func(*call) Dist {
			d := withOdds(identity, logOdds)
			d.logPDF = func(z ad.Value) ad.Value { return z.Sub(z.Softplus().Scale(2)) }
			return d
		}),
	}, {
		name: "gumbel", params: []Param{loc, scale},
		help:    "The Gumbel distribution of maxima, whose cdf is exp(-exp(-(x - loc) / scale)).",
		example: "gumbel(0, 1)",
		mean:    func(c *call) ad.Value { return c.array("loc").Add(c.array("scale").Scale(eulerGamma)) },
		build:   located(func(*call) Dist { return standardGumbel() }),
	}, {
		name: "skew_normal", params: []Param{loc, scale, slot("shape", finite)},
		help:    "A normal density times 2 Phi(shape (x - loc) / scale). A positive shape skews it to the right.",
		example: "skew_normal(0, 1, 3)",
		mean: func(c *call) ad.Value {
			slant := c.array("shape")
			return c.array("loc").Add(c.array("scale").Mul(slant).Div(slant.Square().Shift(1).Scale(math.Pi / 2).Sqrt()))
		},
		build: located(func(c *call) Dist { return standardSkewNormal(c.array("shape")) }),
	}, {
		name: "exp_mod_normal", params: []Param{loc, scale, slot("rate", positive)},
		help:    "The sum of normal(loc, scale) and exponential(rate), also called the ex-Gaussian.",
		example: "exp_mod_normal(0, 1, 0.5)",
		mean:    func(c *call) ad.Value { return c.array("loc").Add(num(1).Div(c.array("rate"))) },
		build: func(c *call) Dist {
			d := standardExGaussian(c.array("rate").Mul(c.array("scale"))).scaled(c.array("loc"),
				unit{size: c.array("scale")})
			d.Standard = nil // the scale changes its shape
			return d
		},
	}}
}

const eulerGamma = 0.5772156649015329

func normalLogPDF(z ad.Value) ad.Value { return z.Square().Scale(-0.5).Shift(-logRootTwoPi) }

func standardNormal() Dist {
	return Dist{logPDF: normalLogPDF, logCDF: logPhi, logCCDF: logPhiAbove, quantile: invPhi, normal: true}
}

func standardStudent(df ad.Value) Dist {
	d := withOdds(func(z ad.Value) ad.Value {
		if isZero(z) {
			return z
		}
		return studentOdds().apply(z, df)
	}, studentOdds().continuous(df).quantile)
	d.logPDF = func(z ad.Value) ad.Value {
		fall := scaledLog1p(z.Square(), df, num(1))
		if few, fixed := df.Float(); fixed && few < 100 {
			// The height dwarfs what Log loses, and a sum of logs is one log of a product.
			fall = z.Square().Div(df).Shift(1).Log().Mul(df.Shift(1))
		}
		if z.IsConst() && df.IsConst() {
			// Far out z² overflows, but its log does not.
			far := z.Abs().Log().Scale(2).Sub(df.Log()).Mul(df.Shift(1))
			fall = ad.Where(df.Sqrt().Scale(1e150).Less(z.Abs()), far, fall)
		}
		return fall.Scale(-0.5).Add(logRisingRatio(df.Scale(0.5), num(0.5)).Shift(-logRootTwoPi))
	}
	d.draw = func(noise Noise, shape []int) ad.Value {
		spread := drawWidening(noise, df, shape)
		return finitePart(invPhi(noise(shape...)).MulZ(spread))
	}
	return d
}

func standardLaplace() Dist {
	logCDF := func(z ad.Value) ad.Value {
		return ad.Where(z.Less(num(0)), z.Shift(-math.Ln2), z.Neg().Exp().Scale(-0.5).Log1p())
	}
	return Dist{
		logPDF:  func(z ad.Value) ad.Value { return z.Abs().Neg().Shift(-math.Ln2) },
		logCDF:  logCDF,
		logCCDF: func(z ad.Value) ad.Value { return logCDF(z.Neg()) },
		quantile: func(p ad.Value) ad.Value {
			return ad.Where(p.Less(num(0.5)), p.Log().Shift(math.Ln2), num(-math.Ln2).Sub(logComplement(p)))
		},
	}
}

func standardGumbel() Dist {
	// Beyond this the upper tail is e⁻ᶻ to within rounding, and soon underflows.
	far := num(40)
	logCDF := func(z ad.Value) ad.Value { return z.Neg().Exp().Neg() }
	return Dist{
		logPDF:  func(z ad.Value) ad.Value { return logCDF(z).Sub(z) },
		logCDF:  logCDF,
		logCCDF: func(z ad.Value) ad.Value { return ad.Where(far.Less(z), z.Neg(), log1mExp(logCDF(z))) },
		quantile: func(p ad.Value) ad.Value {
			return ad.Where(far.Less(logOdds(p)), logOdds(p), p.Log().Neg().Log().Neg())
		},
	}
}

func standardSkewNormal(slant ad.Value) Dist {
	d := skewNormalOdds().continuous(slant)
	d.logPDF = func(z ad.Value) ad.Value { return normalLogPDF(z).Add(logPhi(slant.Mul(z))).Shift(math.Ln2) }
	d.draw = func(noise Noise, shape []int) ad.Value {
		// Keep a normal variate or its mirror image, as Phi(slant z) decides (Azzalini 1985).
		z := invPhi(noise(shape...))
		return ad.Where(invPhi(noise(shape...)).Less(slant.Mul(z)), z, z.Neg())
	}
	return d
}

func standardExGaussian(rate ad.Value) Dist {
	d := exGaussianOdds().continuous(rate)
	d.logPDF = func(z ad.Value) ad.Value {
		// Below the rate, the normal tail and the exponential have squares that cancel.
		t := normalTailAt(z.Sub(rate))
		above := rate.Scale(0.5).Sub(z).Mul(rate).Add(t.ratio.Mul(t.exponent.Exp()).Neg().Log1p())
		return ad.Where(t.x.Less(num(0)), t.ratio.Log().Sub(z.Square().Scale(0.5)), above).Add(rate.Log())
	}
	d.draw = func(noise Noise, shape []int) ad.Value {
		return invPhi(noise(shape...)).Sub(noise(shape...).Log().Div(rate))
	}
	return d
}

// exGaussianOdds takes z and the rate.
var exGaussianOdds = newFormula(func(x jets) jet { return exGaussianTail(x[0], x[1]) }, nil)

// exGaussianTail returns the log odds of Φ(z) − φ(z) R(k − z), where R is Mills' ratio.
func exGaussianTail(z, k jet) jet {
	if math.IsInf(z.v*z.v, 1) && z.v < 0 || math.IsInf(z.v, 1) {
		return fixedJet(math.Copysign(math.Inf(1), z.v))
	}
	moved := k.sub(z).logMills().sub(z.mul(z).scale(0.5)).shift(-logRootTwoPi)
	if k.v < z.v {
		moved = k.scale(0.5).sub(z).mul(k).add(z.sub(k).logPhi())
	}
	if upper := moved.logAddExp(z.neg().logPhi()); upper.v < -math.Ln2 {
		return upper.odds().neg()
	}
	fall := k.sub(z).logMills().sub(z.neg().logMills())
	if k.v < 0.02*max(1, math.Abs(z.v)) {
		// The two ratios are close, so integrate the slope between them, by Gauss's rule.
		at := func(node float64) jet { return z.sub(k.scale(0.5 + node*math.Sqrt(0.15))).millsExcess() }
		fall = at(-1).add(at(1)).scale(5).add(at(0).scale(8)).mul(k).scale(-1. / 18)
	}
	return z.logPhi().add(fall.sub(fall.odds())).odds()
}
