package quadrature

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// Tuning returns the families that may guide work on the samplers.
func Tuning() []Family {
	return []Family{
		{"decay", "curve", decay},
		{"saturation", "curve", saturation},
		{"inclusion", "curve", inclusion},
		{"gaussian_line", "peak", gaussianLine},
		{"student_location", "peak", studentLocation},
		{"sinusoid", "period", sinusoid},
		{"phase", "period", phase},
		{"step", "change point", step},
		{"rate_switch", "change point", rateSwitch},
		{"poisson_trend", "count", poissonTrend},
		{"overdispersed", "count", overdispersed},
		{"meta_analysis", "hierarchy", metaAnalysis},
		{"beta_binomial", "hierarchy", betaBinomial},
	}
}

func decay(b *builder) {
	n, span, size := b.count(8, 200), b.unit(), b.unit()
	x := b.design(n, 0, span)
	b.positive("rate", b.logBetween(1, 10)/span, 0.01/span, 30/x[0])
	b.regress(regression{
		rows: n, mean: "base + height * exp(-rate * x)", signal: size / 3, errorBars: 0.2,
		coefficients: []coefficient{b.free("base", size*b.between(0, 2), size/2), b.height("height", size)},
		basis: func(at []float64, columns [][]float64) {
			for i, x := range x {
				columns[1][i] = math.Exp(-at[0] * x)
			}
		},
	})
}

// saturation is the Michaelis–Menten curve.
func saturation(b *builder) {
	n, span, size := b.count(6, 100), b.unit(), b.unit()
	x := b.design(n, 0, span)
	b.positive("half", span*b.logBetween(0.03, 1), x[0]/100, span*100)
	b.regress(regression{
		rows: n, mean: "top * x / (half + x)", signal: size / 3, errorBars: 0.2,
		coefficients: []coefficient{b.height("top", size)},
		basis: func(at []float64, columns [][]float64) {
			for i, x := range x {
				columns[0][i] = x / (at[0] + x)
			}
		},
	})
}

// inclusion asks which of two correlated predictors belong in a regression.
func inclusion(b *builder) {
	n, size, correlation := b.count(10, 200), b.unit(), b.oneOf(0, 0.5, 0.95)
	unit1, unit2 := b.unit(), b.unit()
	x1 := b.column("x1", "real", tabulate(n, func(int) float64 { return unit1 * b.NormFloat64() }))
	x2 := b.column("x2", "real", tabulate(n, func(i int) float64 {
		return unit2 * (correlation*x1[i]/unit1 + math.Sqrt(1-square(correlation))*b.NormFloat64())
	}))
	b.whole("z1", 1, bernoulliPrior(0.5))
	b.whole("z2", b.oneOf(0, 1), bernoulliPrior(b.oneOf(0.2, 0.5)))
	b.regress(regression{
		rows: n, mean: "a + z1 * b1 * x1 + z2 * b2 * x2", signal: size,
		coefficients: []coefficient{
			b.free("a", size*b.between(-3, 3), size),
			b.free("b1", size/unit1, size/unit1),
			b.last("b2", size/unit2*b.NormFloat64(), size/unit2),
		},
		basis: func(at []float64, columns [][]float64) {
			floats.ScaleTo(columns[1], at[0], x1)
			floats.ScaleTo(columns[2], at[1], x2)
		},
	})
}

func gaussianLine(b *builder) {
	n, span, size := b.count(20, 60), b.unit(), b.unit()
	start := span * b.oneOf(0, 0, 1, 10)
	x := b.design(n, start, start+span)
	width, centre := span*b.logBetween(1/float64(n), 0.15), start+span*b.between(0.1, 0.9)
	b.positive("width", width, span/float64(10*n), span*3)
	b.addAxis(b.position("centre", centre, x), centre)
	b.regress(regression{
		rows: n, mean: "base + height * exp(-0.5 * ((x - centre) / width)^2)",
		signal: size * math.Sqrt(width/span), errorBars: 0.7,
		coefficients: []coefficient{b.free("base", size*b.between(0, 2), size/2), b.height("height", size)},
		basis: func(at []float64, columns [][]float64) {
			for i, x := range x {
				columns[1][i] = math.Exp(-0.5 * square((x-at[1])/at[0]))
			}
		},
	})
}

// studentLocation is a mean under noise with heavy tails. Some of the values may come from a second source.
func studentLocation(b *builder) {
	n, sigma, df := b.count(4, 40), b.unit(), b.oneOf(2, 3, 4, 7)
	mu, stray, shift := sigma*b.logBetween(0.5, 1000), b.oneOf(0, 0, 0.2, 0.45), sigma*b.logBetween(4, 30)
	y := b.column("y", "real", tabulate(n, func(int) float64 {
		y := distuv.StudentsT{Mu: mu, Sigma: sigma, Nu: df, Src: b.Rand}.Rand()
		if b.chance(stray) {
			y += shift
		}
		return y
	}))
	b.magnitude("sigma", sigma, sigma/10, 2*floats.Norm(y, inf))
	b.real("mu", mu, 3*sigma, y)
	b.observe("y ~ student_t(%g, mu, sigma)", df)
	b.logLikelihood = func(at []float64) float64 { return logStudent(y, df, at[1], at[0]) }
}

func sinusoid(b *builder) {
	n, span, size, angle := b.count(15, 150), b.unit(), b.unit(), b.between(0, 2*math.Pi)
	x := b.design(n, 0, span)
	b.period(span, n)
	b.regress(regression{
		rows: n, mean: "level + a * sin(2 * pi * x / period) + b * cos(2 * pi * x / period)",
		signal: size * 0.7, errorBars: 0.2,
		coefficients: []coefficient{
			b.free("a", size*math.Cos(angle), size/2),
			b.free("b", size*math.Sin(angle), size/2),
			b.last("level", size*b.between(-5, 5), size),
		},
		basis: func(at []float64, columns [][]float64) {
			for i, x := range x {
				columns[0][i], columns[1][i] = math.Sincos(2 * math.Pi * x / at[0])
			}
		},
	})
}

// phase is a sinusoid with an amplitude and a phase.
func phase(b *builder) {
	n, span, size := b.count(15, 60), b.unit(), b.unit()
	x := b.design(n, 0, span)
	b.period(span, n)
	turn := b.oneOfPriors(uniformPrior(0, 2*math.Pi), uniformPrior(-math.Pi, math.Pi))
	b.addAxis(axis{name: "phase", prior: turn, knots: evenly(turn.lo, turn.hi, 3)}, b.between(turn.lo, turn.hi))
	// The phase changes far more often than the period.
	period, sin, cos := 0.0, make([]float64, n), make([]float64, n)
	b.regress(regression{
		rows: n, mean: "level + amplitude * sin(2 * pi * x / period + phase)", signal: size * 0.7, errorBars: 0.7,
		coefficients: []coefficient{b.free("level", size*b.between(-5, 5), size), b.amplitude("amplitude", size)},
		basis: func(at []float64, columns [][]float64) {
			if at[0] != period {
				period = at[0]
				for i, x := range x {
					sin[i], cos[i] = math.Sincos(2 * math.Pi * x / period)
				}
			}
			floats.ScaleTo(columns[1], math.Cos(at[1]), sin)
			floats.AddScaled(columns[1], math.Sin(at[1]), cos)
		},
	})
}

// step is a jump in the mean, at a time that is continuous.
func step(b *builder) {
	n, span, size := b.count(10, 120), b.unit(), b.unit()
	start := span * b.oneOf(0, 0, 1, 20)
	x := b.design(n, start, start+span)
	change, before := start+span*b.between(0.15, 0.85), size*b.between(-3, 10)
	// A knot to each side of a jump confines it to a panel that holds no mass.
	knots := slices.Concat(x, x)
	floats.AddConst(-1e-9*span, knots[:n])
	floats.AddConst(1e-9*span, knots[n:])
	a := b.position("change", change, knots)
	a.stepwise = true
	b.addAxis(a, change)
	b.regress(regression{
		rows: n, mean: "where(x < change, before, after)", signal: size / 2, errorBars: 0.1,
		coefficients: []coefficient{b.free("before", before, size), b.last("after", before+size*b.oneOf(-1, 1), size)},
		basis: func(at []float64, columns [][]float64) {
			k, _ := slices.BinarySearch(x, at[0])
			clear(columns[0][k:])
			clear(columns[1][:k])
		},
	})
}

// rateSwitch is a Poisson rate that changes after a whole number of intervals.
func rateSwitch(b *builder) {
	n, exposure := b.count(10, 80), b.constant("exposure", b.unit())
	early := b.logBetween(1, 100) / exposure
	late, k := early*math.Pow(b.logBetween(1.2, 5), b.oneOf(-1, 1)), n/5+b.IntN(3*n/5)
	y := b.counts("y", n, func(i int) float64 {
		if i < k {
			return b.poisson(early * exposure)
		}
		return b.poisson(late * exposure)
	})
	b.whole("k", float64(k), discreteUniformPrior(1, n-1))
	b.positive("early", early, min(early, late)/3, max(early, late)*3)
	b.positive("late", late, min(early, late)/3, max(early, late)*3)
	b.observe("y ~ poisson(exposure * where((1:%d) <= k, early, late))", n)
	running := floats.CumSum(make([]float64, n), y)
	b.logLikelihood = func(at []float64) float64 {
		k, early, late := at[0], at[1], at[2]
		first := running[int(k)-1]
		return first*math.Log(early) + (running[n-1]-first)*math.Log(late) - exposure*(k*early+(float64(n)-k)*late)
	}
}

func poissonTrend(b *builder) {
	n, span := b.count(8, 100), b.unit()
	start := span * b.oneOf(-0.5, 0, 0, 3)
	x := b.design(n, start, start+span)
	slope := b.between(-3, 3) / span
	a := math.Log(b.logBetween(0.5, 500)) - slope*(start+span/2)
	y := b.counts("y", n, func(i int) float64 { return b.poisson(math.Exp(a + slope*x[i])) })
	b.real("slope", slope, 1/span, evenly(-8/span, 8/span, 2))
	b.real("a", a, 1, evenly(a-8, a+8, 2))
	b.observe("y ~ poisson(log=a + slope * x)")
	total, moment, terms := floats.Sum(y), floats.Dot(x, y), make([]float64, n)
	keptSlope, logSum := math.NaN(), 0.0
	b.logLikelihood = func(at []float64) float64 {
		if at[0] != keptSlope {
			keptSlope, logSum = at[0], floats.LogSumExp(floats.ScaleTo(terms, at[0], x))
		}
		return at[1]*total + at[0]*moment - math.Exp(at[1]+logSum)
	}
}

// overdispersed has negative binomial counts.
func overdispersed(b *builder) {
	n, exposure := b.count(8, 150), b.constant("exposure", b.unit())
	rate, phi := b.logBetween(0.5, 500)/exposure, b.logBetween(0.3, 50)
	y := b.counts("y", n, func(int) float64 { return b.poisson(b.gamma(phi, phi/(rate*exposure))) })
	b.positive("phi", phi, 0.01, 1e4)
	b.positive("rate", rate, rate/10, rate*10)
	b.observe("y ~ neg_binomial(mean=rate * exposure, phi=phi)")
	total, keptPhi, rising := floats.Sum(y), 0.0, 0.0
	b.logLikelihood = func(at []float64) float64 {
		phi, mean := at[0], at[1]*exposure
		if phi != keptPhi {
			keptPhi, rising = phi, floats.Sum(tabulate(n, func(i int) float64 { return logRising(phi, y[i]) }))
		}
		return rising - float64(n)*phi*math.Log1p(mean/phi) - total*math.Log1p(phi/mean)
	}
}

// metaAnalysis pools estimates that have known standard errors.
func metaAnalysis(b *builder) {
	groups, size := b.count(4, 40), b.unit()
	mu, tau := size*b.logBetween(0.3, 30)*b.oneOf(-1, 1), size*b.logBetween(0.1, 10)
	theta := tabulate(groups, func(int) float64 { return mu + tau*b.NormFloat64() })
	se := b.column("se", "real", tabulate(groups, func(int) float64 { return size * b.logBetween(0.5, 2) }))
	y := b.column("y", "real", tabulate(groups, func(j int) float64 { return theta[j] + se[j]*b.NormFloat64() }))
	b.positive("tau", tau, size/30, 3*floats.Norm(y, inf))
	b.real("mu", mu, max(size, tau), []float64{slices.Min(y), slices.Max(y)})
	b.normalGroups(theta,
		func(at []float64) (float64, float64) { return at[1], at[0] },
		func(_ []float64, j int) (float64, float64) { return y[j], square(se[j]) })
	b.observe("y ~ normal(theta, se)")
	b.logLikelihood = func(at []float64) (sum float64) {
		for j, y := range y {
			variance := square(at[0]) + square(se[j])
			sum -= (math.Log(variance) + square(y-at[1])/variance) / 2
		}
		return sum
	}
}

// betaBinomial has a proportion for each group.
func betaBinomial(b *builder) {
	groups, typical := b.count(4, 25), b.logBetween(10, 500)
	mu, kappa := b.between(0.05, 0.7), b.logBetween(5, 200)
	trials := b.column("trials", "int", tabulate(groups, func(int) float64 {
		return math.Round(typical * b.logBetween(0.5, 2))
	}))
	// The groups that are judged have both outcomes, or their quantiles could round to 0 or 1.
	judged, theta, y := []int{0, 1}, make([]float64, groups), make([]float64, groups)
	for j := 0; j < groups; {
		theta[j] = distuv.Beta{Alpha: mu * kappa, Beta: (1 - mu) * kappa, Src: b.Rand}.Rand()
		y[j] = b.binomial(trials[j], theta[j])
		if j >= len(judged) || 0 < y[j] && y[j] < trials[j] {
			j++
		}
	}
	b.column("y", "int", y)
	b.positive("kappa", kappa, 0.3, 100*typical)
	b.probability("mu", mu)
	b.groups("theta", "beta(mu * kappa, (1 - mu) * kappa)", theta, judged, func(at []float64, j int) distribution {
		return distuv.Beta{Alpha: at[1]*at[0] + y[j], Beta: (1-at[1])*at[0] + trials[j] - y[j]}
	})
	b.observe("y ~ binomial(trials, theta)")
	b.logLikelihood = func(at []float64) (sum float64) {
		kappa, mu := at[0], at[1]
		for j, y := range y {
			sum += logRising(mu*kappa, y) + logRising((1-mu)*kappa, trials[j]-y) - logRising(kappa, trials[j])
		}
		return sum
	}
}
