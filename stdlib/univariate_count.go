package stdlib

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// countFamilies are the distributions on whole numbers.
func countFamilies() []family {
	n, p, log := slot("n", wholeCount), slot("p", probability, slot("logit", anyNumber)), slot("log", logOfFinite)
	return []family{{
		name: "bernoulli", params: []Param{p},
		help:    "1 with chance p, and otherwise 0.",
		example: "bernoulli(logit=0.4)",
		mean:    func(c *call) ad.Value { return c.linked("p", "logit", ad.Value.Sigmoid) },
		build:   func(c *call) Dist { return bernoulliDist(c.linked("p", "logit", ad.Value.Sigmoid)) },
	}, {
		name: "binomial", params: []Param{n, p},
		help:    "The number of successes in n trials, each with chance p.",
		example: "binomial(10, 0.3)",
		mean:    func(c *call) ad.Value { return c.array("n").Mul(c.linked("p", "logit", ad.Value.Sigmoid)) },
		build:   func(c *call) Dist { return binomialDist(c.array("n"), c.linked("p", "logit", ad.Value.Sigmoid)) },
	}, {
		name: "poisson", params: []Param{slot("rate", nonNegative, log)},
		help:    "A count whose mean and variance are both the rate.",
		example: "poisson(3.5)",
		mean:    func(c *call) ad.Value { return c.linked("rate", "log", ad.Value.Exp) },
		build:   func(c *call) Dist { return poissonDist(c.linked("rate", "log", ad.Value.Exp)) },
	}, {
		name:    "neg_binomial",
		params:  []Param{slot("mean", nonNegative, log).named(), slot("phi", positiveOrInfinite).named()},
		help:    "A count with variance mean + mean^2 / phi. Its arguments must be named, since conventions differ.",
		example: "neg_binomial(mean=4, phi=2.5)",
		mean:    func(c *call) ad.Value { return c.linked("mean", "log", ad.Value.Exp) },
		build:   func(c *call) Dist { return negBinomialDist(c.linked("mean", "log", ad.Value.Exp), c.array("phi")) },
	}, {
		name: "beta_binomial", params: []Param{n, slot("a", positive), slot("b", positive)},
		help: "The number of successes in n trials that share a chance drawn from beta(a, b). " +
			"It has a cdf and quantiles for n up to a million.",
		example: "beta_binomial(10, 2, 3)",
		mean:    func(c *call) ad.Value { return c.array("n").Mul(c.array("a")).Div(c.array("a").Add(c.array("b"))) },
		build:   func(c *call) Dist { return betaBinomialDist(c.array("n"), c.array("a"), c.array("b")) },
	}, {
		name: "geometric", params: []Param{slot("p", positiveProbability)},
		help:    "The number of failures before the first success, in trials with chance p.",
		example: "geometric(0.3)",
		mean:    func(c *call) ad.Value { return complement(c.array("p")).Div(c.array("p")) },
		build:   func(c *call) Dist { return geometricDist(c.array("p")) },
	}, {
		name: "discrete_uniform", nominal: true, params: []Param{slot("lo", wholeNumber), slot("hi", wholeNumber)},
		help:    "Each whole number from lo to hi, both included, with equal chance.",
		example: "discrete_uniform(1, 6)",
		mean:    func(c *call) ad.Value { return c.array("lo").Add(c.array("hi")).Scale(0.5) },
		check:   rising(nonNegative, "at least"),
		build: func(c *call) Dist {
			lo, hi := c.array("lo"), c.array("hi")
			size := hi.Sub(lo).Shift(1)
			d := withOdds(func(k ad.Value) ad.Value { return k.Sub(lo).Shift(1).Div(hi.Sub(k)).Log() },
				func(p ad.Value) ad.Value { return lo.Add(stepsBefore(p.Mul(size))) })
			d.logPDF = func(ad.Value) ad.Value { return size.Log().Neg() }
			d.Support = Constraint{Lo: lo, Hi: hi, Discrete: true}
			return d
		},
	}}
}

// linked returns an argument that may be given on the scale of a link. Package ad undoes the inverse link exactly.
func (c *call) linked(name, link string, inverse func(ad.Value) ad.Value) ad.Value {
	if c.has(link) {
		return inverse(c.array(link))
	}
	return c.array(name)
}

// stepsBefore returns the least k ≥ 0 for which k + 1 reaches x, allowing for rounding.
func stepsBefore(x ad.Value) ad.Value {
	return num(-1).Sub(x.Scale(-1 + 0x1p-48).Floor()).Max(num(0))
}

func bernoulliDist(p ad.Value) Dist {
	return Dist{
		Support: Constraint{Lo: num(0), Hi: num(1), Discrete: true},
		logPDF: func(y ad.Value) ad.Value {
			if odds, ok := p.Unsigmoid(); ok {
				return y.Scale(-2).Shift(1).Mul(odds).Softplus().Neg()
			}
			return y.MulZ(p.Log()).Add(num(1).Sub(y).MulZ(logComplement(p)))
		},
		logCDF:   func(ad.Value) ad.Value { return logComplement(p) },
		logCCDF:  func(ad.Value) ad.Value { return p.Log() },
		quantile: binomialOdds().counts(num(1), logOdds(p)).quantile,
		draw:     func(noise Noise, shape []int) ad.Value { return noise(shape...).Less(p) },
	}
}

func binomialDist(n, p ad.Value) Dist {
	d := binomialOdds().counts(n, logOdds(p))
	d.Support.Hi = n
	d.logPDF = func(k ad.Value) ad.Value {
		rest := n.Sub(k)
		fewer := k.Min(rest)
		var chance ad.Value
		if odds, ok := p.Unsigmoid(); ok && !odds.IsConst() {
			// Counting the rarer outcome needs one softplus, and nothing cancels in the tails.
			odds = rest.Less(k).Scale(-2).Shift(1).Mul(odds)
			chance = fewer.MulZ(odds).Sub(n.MulZ(odds.Softplus()))
		} else {
			chance = k.MulZ(p.Log()).Add(rest.MulZ(logComplement(p)))
		}
		return unlessLarge(fewer, chance.Add(lchoose(n, k)), func() ad.Value { return binomialSaddle(k, n, p) })
	}
	d.draw = func(noise Noise, shape []int) ad.Value { return drawBinomial(noise, n, p, shape) }
	return d.quickAtZero()
}

func poissonDist(rate ad.Value) Dist {
	d := poissonOdds().counts(rate.Log())
	d.logPDF = func(k ad.Value) ad.Value {
		textbook := k.MulZ(rate.Log()).Sub(rate).Sub(lgamma(k.Shift(1)))
		return unlessLarge(k, textbook, func() ad.Value { return gammaSaddle(rate, rate.Log(), k.Shift(1), num(1)) })
	}
	d.draw = func(noise Noise, shape []int) ad.Value { return poissonSampler.Apply(noise(shape...), rate) }
	return d.quickAtZero()
}

func negBinomialDist(mean, phi ad.Value) Dist {
	// Draws and large counts cannot tell a greater phi from this.
	finitePhi := phi.Min(num(1e30))
	d := negBinomialOdds().counts(mean.Log(), phi)
	d.logPDF = func(k ad.Value) ad.Value {
		odds, fall := finitePhi.Log().Sub(mean.Log()), scaledLog1p(mean, phi, k)
		if !isPerRow(mean) {
			// The mean may overflow where its log does not.
			fall = ad.Where(odds.Less(num(-600)), phi.Add(k).Mul(odds).Neg(), fall)
		}
		textbook := k.MulZ(mean.Log()).Sub(fall).Add(byCount(logRisingRatio, phi, k)).Sub(lgamma(k.Shift(1)))
		return unlessLarge(k, textbook, func() ad.Value {
			p := odds.Sigmoid()
			return betaSaddle(p, finitePhi, k.Shift(1), finitePhi.Add(k).Shift(1)).Add(p.Log()).Sub(
				finitePhi.Add(k).Log())
		})
	}
	d.draw = func(noise Noise, shape []int) ad.Value {
		rate := drawLogGamma(noise, finitePhi, shape).Sub(finitePhi.Log()).Add(mean.Log()).Exp()
		return poissonSampler.Apply(noise(shape...), rate)
	}
	return d.quickAtZero()
}

func betaBinomialDist(n, a, b ad.Value) Dist {
	d := betaBinomialOdds().counts(n, a, b)
	if slices.Contains(num(mostSummedTrials).Less(n).Floats(), 1) {
		d.logCDF, d.logCCDF, d.quantile = nil, nil, nil
		d.Name = "beta_binomial with n above a million"
	}
	d.Support.Hi = n
	d.logPDF = func(k ad.Value) ad.Value {
		rest := n.Sub(k)
		binomial := lchoose(n, k).Sub(k.MulZ(b.Mul(overNext(a)).Log1p())).Sub(rest.MulZ(a.Mul(overNext(b)).Log1p()))
		textbook := binomial.Add(byCount(logRising, a, k)).Add(byCount(logRising, b, rest)).Sub(byCount(logRising,
			a.Add(b), n))
		return unlessLarge(n, textbook, func() ad.Value {
			// Bayes' rule holds at any p, and the posterior mean keeps every term small.
			a1, b1 := a.Add(k), b.Add(rest)
			p := a1.Div(b1).Log().Detach().Sigmoid()
			return binomialSaddle(k, n, p).Add(betaSaddle(p, a, b, a.Add(b))).Sub(betaSaddle(p, a1, b1, a1.Add(b1)))
		})
	}
	d.draw = func(noise Noise, shape []int) ad.Value {
		return drawBinomial(noise, n, drawBeta(noise, a, b, shape), shape)
	}
	return d
}

func geometricDist(p ad.Value) Dist {
	logCCDF := func(k ad.Value) ad.Value { return k.Shift(1).Mul(logComplement(p)) }
	return Dist{
		Support: Constraint{Lo: num(0), Discrete: true},
		logPDF:  func(k ad.Value) ad.Value { return k.MulZ(logComplement(p)).Add(p.Log()) },
		logCDF:  func(k ad.Value) ad.Value { return log1mExp(logCCDF(k)) },
		logCCDF: logCCDF,
		quantile: func(q ad.Value) ad.Value {
			return stepsBefore(logComplement(shaded(q)).MulZ(num(1).Div(logComplement(p))))
		},
	}
}

// quickAtZero gives counts the tails at 0 that follow from their masses, for the sake of zero-truncated models.
func (d Dist) quickAtZero() Dist {
	atZero := func(x ad.Value) (logMass ad.Value, ok bool) {
		if !isAtMost(x, num(0)) {
			return logMass, false
		}
		logMass = d.logPDF(num(0))
		return logMass, !logMass.IsConst()
	}
	quick := d
	quick.logCDF = func(x ad.Value) ad.Value {
		if logMass, ok := atZero(x); ok {
			return logMass
		}
		return d.logCDF(x)
	}
	quick.logCCDF = func(x ad.Value) ad.Value {
		if logMass, ok := atZero(x); ok {
			// Where the rest underflows, all of it is at 1.
			return ad.Where(logMass.Less(num(-1e-200)), log1mExp(logMass), d.logPDF(num(1)))
		}
		return d.logCCDF(x)
	}
	return quick
}

// byCount returns f(x, counts). Counts repeat, so if x is one number it does each distinct count once.
func byCount(f func(x, h ad.Value) ad.Value, x, counts ad.Value) ad.Value {
	all := counts.Floats()
	if x.Rank() > 0 || x.Loop() != nil || len(all) < 2 {
		return f(x, counts)
	}
	distinct, index := slices.Compact(slices.Sorted(slices.Values(all))), make([]int32, len(all))
	for i, count := range all {
		position, _ := slices.BinarySearch(distinct, count)
		index[i] = int32(position)
	}
	return f(x, ad.Vector(distinct...)).Pick(counts.Loop(), index, counts.Shape()...)
}
