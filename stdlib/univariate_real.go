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
		name: "normal", params: []Param{slot("mean", finite), slot("sd", positive, slot("var", positive), slot("precision", positive))},
		help:    "The normal distribution. Its spread is a standard deviation, unless it is named as var= or precision=.",
		example: "normal(0, 2)",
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
		build:   located(func(c *call) Dist { return standardStudent(c.array("df")) }),
	}, {
		name: "cauchy", params: []Param{loc, scale},
		help:    "The Cauchy distribution, with quartiles at loc ± scale and no mean.",
		example: "cauchy(0, 2.5)",
		build:   located(func(*call) Dist { return standardStudent(num(1)) }),
	}, {
		name: "laplace", params: []Param{loc, scale},
		help:    "The double exponential distribution, with density exp(-|x - loc| / scale) / (2 scale).",
		example: "laplace(0, 1)",
		build:   located(func(*call) Dist { return standardLaplace() }),
	}, {
		name: "logistic", params: []Param{loc, scale},
		help:    "The logistic distribution, whose cdf is sigmoid((x - loc) / scale).",
		example: "logistic(0, 1)",
		build: located(func(*call) Dist {
			d := withOdds(func(z ad.Value) ad.Value { return z }, logOdds)
			d.logPDF = func(z ad.Value) ad.Value { return z.Sub(z.Softplus().Scale(2)) }
			return d
		}),
	}, {
		name: "gumbel", params: []Param{loc, scale},
		help:    "The Gumbel distribution of maxima, whose cdf is exp(-exp(-(x - loc) / scale)).",
		example: "gumbel(0, 1)",
		build:   located(func(*call) Dist { return standardGumbel() }),
	}, {
		name: "skew_normal", params: []Param{loc, scale, slot("shape", finite)},
		help:    "A normal density times 2 Phi(shape (x - loc) / scale). A positive shape skews it to the right.",
		example: "skew_normal(0, 1, 3)",
		build:   located(func(c *call) Dist { return standardSkewNormal(c.array("shape")) }),
	}}
}

func normalLogPDF(z ad.Value) ad.Value { return z.Square().Scale(-0.5).Shift(-logRootTwoPi) }

func standardNormal() Dist {
	return Dist{logPDF: normalLogPDF, logCDF: logPhi, logCCDF: logPhiAbove, quantile: invPhi}
}

func standardStudent(df ad.Value) Dist {
	d := studentOdds().continuous(df)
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
		half := df.Scale(0.5).Min(num(1e30))
		spread := half.Log().Sub(drawLogGamma(noise, half, shape)).Scale(0.5).Exp()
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
