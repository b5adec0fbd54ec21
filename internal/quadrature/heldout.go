package quadrature

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// HeldOut returns the families that are kept for measuring. A figure for them means something only as long as no
// change to the samplers has been guided by them.
func HeldOut() []Family {
	return []Family{
		{"logistic_growth", "curve", logisticGrowth},
		{"power_law", "curve", powerLaw},
		{"lorentzian_line", "peak", lorentzianLine},
		{"cauchy_location", "peak", cauchyLocation},
		{"line_or_none", "peak", lineOrNone},
		{"damped_wave", "period", dampedWave},
		{"trend_and_cycle", "period", trendAndCycle},
		{"broken_stick", "change point", brokenStick},
		{"level_shift", "change point", levelShift},
		{"zero_inflated", "count", zeroInflated},
		{"dose_response", "count", doseResponse},
		{"random_intercepts", "hierarchy", randomIntercepts},
		{"gamma_poisson", "hierarchy", gammaPoisson},
	}
}

func logisticGrowth(b *builder) {
	n, span, size := b.count(8, 40), b.unit(), b.unit()
	x := b.design(n, 0, span)
	midpoint := span * b.between(0.25, 0.8)
	b.positive("rate", b.logBetween(4, 30)/span, 0.1/span, 30*float64(n)/span)
	b.addAxis(b.position("midpoint", midpoint, x), midpoint)
	b.regress(regression{
		rows: n, mean: "capacity / (1 + exp(-rate * (x - midpoint)))", signal: size / 3, errorBars: 0.5,
		coefficients: []coefficient{b.height("capacity", size)},
		basis: func(at []float64, columns [][]float64) {
			for i, x := range x {
				columns[0][i] = sigmoid(at[0] * (x - at[1]))
			}
		},
	})
}

func powerLaw(b *builder) {
	n, top, size := b.count(8, 100), b.unit(), b.unit()
	x := b.design(n, top*b.oneOf(0.05, 0.2), top)
	power, pivot, mean := b.between(0.3, 2)*b.oneOf(-1, 1, 1), 1.0, "a * x^power"
	if b.chance(0.5) {
		pivot, mean = b.constant("pivot", top/2), "a * (x / pivot)^power"
	}
	b.real("power", power, 0.5, evenly(-6, 6, 12))
	b.regress(regression{
		rows: n, mean: mean, signal: size / 2, errorBars: 0.2,
		coefficients: []coefficient{b.height("a", size/math.Pow(top/2/pivot, power))},
		basis: func(at []float64, columns [][]float64) {
			for i, x := range x {
				columns[0][i] = math.Pow(x/pivot, at[0])
			}
		},
	})
}

// lorentzianLine is an absorption line.
func lorentzianLine(b *builder) {
	n, span, size := b.count(20, 60), b.unit(), b.unit()
	start := span * b.oneOf(-0.5, 0, 2, 50)
	x := b.design(n, start, start+span)
	width, centre := span*b.logBetween(1/float64(n), 0.15), start+span*b.between(0.1, 0.9)
	b.positive("width", width, span/float64(10*n), span*3)
	b.addAxis(b.position("centre", centre, x), centre)
	b.regress(regression{
		rows: n, mean: "continuum - depth * width^2 / (width^2 + (x - centre)^2)",
		signal: size * math.Sqrt(width/span), errorBars: 0.7,
		coefficients: []coefficient{b.free("continuum", size*b.between(1, 10), size), b.height("depth", size)},
		basis: func(at []float64, columns [][]float64) {
			for i, x := range x {
				columns[1][i] = -square(at[0]) / (square(at[0]) + square(x-at[1]))
			}
		},
	})
}

// cauchyLocation is the lighthouse problem. Its distance may be known, and too small for the data.
func cauchyLocation(b *builder) {
	n, distance := b.count(3, 60), b.unit()
	along := distance * b.logBetween(0.3, 300) * b.oneOf(-1, 1)
	y := b.column("y", "real", tabulate(n, func(int) float64 {
		return along + distance*math.Tan(math.Pi*b.between(-0.5, 0.5))
	}))
	b.observe("y ~ cauchy(along, distance)")
	if b.chance(0.4) {
		known := b.constant("distance", distance*b.oneOf(0.2, 1))
		b.logLikelihood = func(at []float64) float64 { return logStudent(y, 1, at[0], known) }
	} else {
		b.magnitude("distance", distance, distance/100, 2*floats.Norm(y, inf))
		b.logLikelihood = func(at []float64) float64 { return logStudent(y, 1, at[1], at[0]) }
	}
	b.real("along", along, 3*distance, y)
}

// lineOrNone asks whether a spectrum has a line of a known width.
func lineOrNone(b *builder) {
	n, span, size := b.count(30, 120), b.unit(), b.unit()
	start := span * b.oneOf(0, 3)
	x := b.design(n, start, start+span)
	width, centre := b.constant("width", span/float64(n)*b.between(1, 3)), start+span*b.between(0.1, 0.9)
	b.whole("present", b.oneOf(0, 1, 1, 1), bernoulliPrior(0.5))
	b.addAxis(b.position("centre", centre, evenly(start-6*width, start+span+6*width, n)), centre)
	b.regress(regression{
		rows: n, mean: "base + present * height * exp(-(x - centre)^2 / (2 * width^2))",
		signal: size * math.Sqrt(width/span), errorBars: 0.5,
		coefficients: []coefficient{b.free("base", size*b.between(0, 5), size), b.amplitude("height", size)},
		basis: func(at []float64, columns [][]float64) {
			for i, x := range x {
				columns[1][i] = at[0] * math.Exp(-square((x-at[1])/width)/2)
			}
		},
	})
}

func dampedWave(b *builder) {
	n, span, size := b.count(15, 60), b.unit(), b.unit()
	x := b.design(n, 0, span)
	b.period(span, n)
	b.positive("lifetime", span*b.logBetween(0.2, 2), x[0]/30, span*30)
	// The lifetime changes far more often than the period.
	period, cos := 0.0, make([]float64, n)
	b.regress(regression{
		rows: n, mean: "rest + start * exp(-x / lifetime) * cos(2 * pi * x / period)", signal: size / 3, errorBars: 0.7,
		coefficients: []coefficient{b.free("rest", size*b.between(-2, 2), size), b.height("start", size)},
		basis: func(at []float64, columns [][]float64) {
			if at[0] != period {
				period = at[0]
				cos = tabulate(n, func(i int) float64 { return math.Cos(2 * math.Pi * x[i] / period) })
			}
			for i, x := range x {
				columns[1][i] = math.Exp(-x/at[1]) * cos[i]
			}
		},
	})
}

func trendAndCycle(b *builder) {
	n, span, size := b.count(20, 150), b.unit(), b.unit()
	x := b.design(n, 0, span)
	b.period(span, n)
	b.regress(regression{
		rows: n, mean: "intercept + slope * x + s * sin(2 * pi / period * x) + c * cos(2 * pi / period * x)",
		signal: size * 0.7, errorBars: 0.1,
		coefficients: []coefficient{
			b.free("s", size*b.NormFloat64(), size),
			b.free("c", size*b.NormFloat64(), size),
			b.free("intercept", size*b.logBetween(1, 100), 3*size),
			b.last("slope", size/span*b.between(-10, 10), 3*size/span),
		},
		basis: func(at []float64, columns [][]float64) {
			for i, x := range x {
				columns[0][i], columns[1][i] = math.Sincos(2 * math.Pi / at[0] * x)
			}
			copy(columns[3], x)
		},
	})
}

func brokenStick(b *builder) {
	n, span, size := b.count(10, 100), b.unit(), b.unit()
	x := b.design(n, 0, span)
	knee, slope := span*b.between(0.2, 0.8), size/span
	b.addAxis(b.position("knee", knee, x), knee)
	b.regress(regression{
		rows: n, mean: "a + slope * x + extra * max(x - knee, 0)", signal: size / 15, errorBars: 0.1,
		coefficients: []coefficient{
			b.free("a", size*b.between(-3, 3), size),
			b.free("slope", slope*b.between(-1, 1), slope),
			b.last("extra", slope*b.oneOf(-1, 1), slope/2),
		},
		basis: func(at []float64, columns [][]float64) {
			for i, x := range x {
				columns[1][i], columns[2][i] = x, max(x-at[0], 0)
			}
		},
	})
}

// levelShift is a series whose mean shifts after a whole number of steps.
func levelShift(b *builder) {
	n, size := b.count(10, 150), b.unit()
	b.column("t", "int", evenly(1, float64(n), n-1))
	b.whole("k", float64(n/5+b.IntN(3*n/5)), discreteUniformPrior(1, n))
	b.regress(regression{
		rows: n, mean: "level + shift * (t > k)", signal: size / 2,
		coefficients: []coefficient{
			b.free("level", size*b.logBetween(0.3, 100), 2*size),
			b.last("shift", size*b.oneOf(-1, 1), size/2),
		},
		basis: func(at []float64, columns [][]float64) { clear(columns[1][:int(at[0])]) },
	})
}

func zeroInflated(b *builder) {
	n, exposure := b.count(10, 200), b.constant("exposure", b.unit())
	rate, absent := b.logBetween(0.3, 100)/exposure, b.between(0.05, 0.7)
	y := b.counts("y", n, func(int) float64 {
		if b.chance(absent) {
			return 0
		}
		return b.poisson(rate * exposure)
	})
	b.probability("absent", absent)
	b.positive("rate", rate, rate/30, rate*30)
	b.observe("y ~ zero_inflated(absent, poisson(rate * exposure))")
	seen, total := positives(y), floats.Sum(y)
	b.logLikelihood = func(at []float64) float64 {
		absent, mean := at[0], at[1]*exposure
		logZero := math.Log(absent + (1-absent)*math.Exp(-mean))
		return (float64(n)-seen)*logZero + seen*(math.Log1p(-absent)-mean) + total*math.Log(mean)
	}
}

// doseResponse is a logistic curve through binomial counts.
func doseResponse(b *builder) {
	n, span := b.count(4, 15), b.unit()
	trials := b.constant("trials", b.oneOf(5, 10, 50, 200))
	x := b.design(n, 0, span)
	slope, median := b.logBetween(2, 15)/span, span*b.between(0.3, 0.7)
	y := b.counts("y", n, func(i int) float64 { return b.binomial(trials, sigmoid(slope*(x[i]-median))) })
	b.positive("slope", slope, 0.03/span, 100*float64(n)/span)
	b.addAxis(b.position("ld50", median, x), median)
	b.observe("y ~ binomial(trials, logit=slope * (x - ld50))")
	b.logLikelihood = func(at []float64) (sum float64) {
		for i, y := range y {
			logit := at[0] * (x[i] - at[1])
			sum += y*min(logit, 0) - (trials-y)*max(logit, 0) - trials*math.Log1p(math.Exp(-math.Abs(logit)))
		}
		return sum
	}
}

// randomIntercepts is a one-way layout with groups of equal size.
func randomIntercepts(b *builder) {
	groups, each, sigma := b.count(3, 25), b.count(2, 10), b.unit()
	mu, tau := sigma*b.logBetween(0.3, 100), sigma*b.logBetween(0.1, 10)
	theta := tabulate(groups, func(int) float64 { return mu + tau*b.NormFloat64() })
	b.column("group", "int", tabulate(groups*each, func(i int) float64 { return float64(1 + i/each) }))
	y := b.column("y", "real", tabulate(groups*each, func(i int) float64 {
		return theta[i/each] + sigma*b.NormFloat64()
	}))
	means := tabulate(groups, func(j int) float64 { return floats.Sum(y[j*each:][:each]) / float64(each) })
	grand := floats.Sum(means) / float64(groups)
	within := floats.Sum(tabulate(len(y), func(i int) float64 { return square(y[i] - means[i/each]) }))
	between := floats.Sum(tabulate(groups, func(j int) float64 { return square(means[j] - grand) }))

	b.positive("tau", tau, sigma/30, 3*floats.Norm(y, inf))
	argument, sd := b.noise(sigma, floats.Norm(y, inf))
	b.real("mu", mu, max(sigma, tau), []float64{slices.Min(y), slices.Max(y)})
	b.normalGroups(theta,
		func(at []float64) (float64, float64) { return at[2], at[0] },
		func(at []float64, j int) (float64, float64) { return means[j], square(sd(at[1])) / float64(each) })
	b.observe("y ~ normal(theta[group], %s)", argument)
	b.logLikelihood = func(at []float64) float64 {
		noise := square(sd(at[1]))
		spread := square(at[0]) + noise/float64(each)
		return -(float64(len(y)-groups)*math.Log(noise) + within/noise +
			float64(groups)*math.Log(spread) + (between+float64(groups)*square(grand-at[2]))/spread) / 2
	}
}

// gammaPoisson has a rate of failure for each of several machines.
func gammaPoisson(b *builder) {
	groups, unit := b.count(5, 25), b.unit()
	exposure := b.column("exposure", "real", tabulate(groups, func(int) float64 { return unit * b.logBetween(0.2, 5) }))
	alpha := b.logBetween(0.7, 20)
	beta := alpha * unit / b.logBetween(2, 200)
	rates := make([]float64, groups)
	y := b.counts("y", groups, func(j int) float64 {
		rates[j] = b.gamma(alpha, beta)
		return b.poisson(rates[j] * exposure[j])
	})
	b.positive("alpha", alpha, 0.01, 1e4)
	b.positive("beta", beta, beta/1e3, beta*1e3)
	// The quantiles of a rate without any count could round to 0.
	judged := []int{slices.IndexFunc(y, func(y float64) bool { return y > 0 })}
	b.groups("rate", "gamma(alpha, beta)", rates, judged, func(at []float64, j int) distribution {
		return distuv.Gamma{Alpha: at[0] + y[j], Beta: at[1] + exposure[j]}
	})
	b.observe("y ~ poisson(rate * exposure)")
	b.logLikelihood = func(at []float64) (sum float64) {
		for j, y := range y {
			sum += logNegBinomial(y, at[0]/at[1]*exposure[j], at[0])
		}
		return sum
	}
}
