package quadrature

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// HeldOut returns the families that are kept for measuring. A figure for them means something only as long as no
// change to the samplers has been guided by them.
func HeldOut() []Family {
	return []Family{
		{"oral_dose", "curve", oralDose},
		{"survival", "curve", survival},
		{"doublet", "peak", doublet},
		{"resonance", "peak", resonance},
		{"bump_in_events", "peak", bumpInEvents},
		{"two_harmonics", "period", twoHarmonics},
		{"rabi", "period", rabi},
		{"volatility_break", "change point", volatilityBreak},
		{"dead_time", "change point", deadTime},
		{"removal", "count", removal},
		{"on_off", "count", onOff},
		{"small_areas", "hierarchy", smallAreas},
		{"pooled_variances", "hierarchy", pooledVariances},
	}
}

// oralDose is the concentration of a drug that is absorbed and eliminated at two rates, which the data cannot tell
// apart.
func oralDose(b *builder) {
	n, span, size := b.count(8, 24), b.unit(), b.unit()
	x := b.design(n, 0, span)
	ke := b.logBetween(1, 5) / span
	b.positive("ka", ke*b.logBetween(2, 10), 0.1/span, 10/x[0])
	b.positive("ke", ke, 0.1/span, 10/x[0])
	// The second rate changes far more often than the first.
	kept, unabsorbed := 0.0, make([]float64, n)
	b.regress(regression{
		rows: n, mean: "c0 * ka / (ka - ke) * (exp(-ke * x) - exp(-ka * x))", signal: size / 3, errorBars: 0.8,
		coefficients: []coefficient{b.height("c0", size)},
		basis: func(at []float64, columns [][]float64) {
			ka, ke := at[0], at[1]
			if ka != kept {
				kept, unabsorbed = ka, tabulate(n, func(i int) float64 { return math.Exp(-ka * x[i]) })
			}
			for i, x := range x {
				// The difference cancels where the rates are close.
				if gap := (ka - ke) * x; math.Abs(gap) < 1e-5 {
					columns[0][i] = ka * x * unabsorbed[i] * (1 + gap/2)
				} else {
					columns[0][i] = ka / (ka - ke) * (math.Exp(-ke*x) - unabsorbed[i])
				}
			}
		},
	})
}

// survival is a Weibull curve through lifetimes, some of which outlast their follow-up.
func survival(b *builder) {
	n, scale, shape := b.count(8, 150), b.unit(), b.logBetween(0.6, 5)
	followUp := scale * math.Pow(b.logBetween(0.2, 4), 1/shape)
	// The first three fail, since fewer say next to nothing of the shape.
	t, alive := make([]float64, n), make([]float64, n)
	for i := 0; i < n; {
		life, end := scale*math.Pow(b.ExpFloat64(), 1/shape), followUp*b.between(0.6, 1.4)
		t[i], alive[i] = min(life, end), 0
		if life > end {
			alive[i] = 1
		}
		if i >= 3 || life <= end {
			i++
		}
	}
	t, alive = b.column("t", "real", t), b.column("alive", "int", alive)
	b.magnitude("shape", shape, 0.1, 20)
	b.positive("scale", scale, scale/10, scale*30)
	b.observe("t ~ censored(weibull(shape, scale), right=alive)")
	logs, terms := tabulate(n, func(i int) float64 { return math.Log(t[i]) }), make([]float64, n)
	failures, failedLogs := float64(n)-floats.Sum(alive), floats.Sum(logs)-floats.Dot(alive, logs)
	keptShape, logSum := 0.0, 0.0
	b.logLikelihood = func(at []float64) float64 {
		shape, logScale := at[0], math.Log(at[1])
		if shape != keptShape {
			keptShape, logSum = shape, floats.LogSumExp(floats.ScaleTo(terms, shape, logs))
		}
		return failures*math.Log(shape) + shape*(failedLogs-failures*logScale) - math.Exp(logSum-shape*logScale)
	}
}

// doublet is a pair of lines whose width and splitting are known.
func doublet(b *builder) {
	n, span, size := b.count(30, 100), b.unit(), b.unit()
	start := span * b.oneOf(0, 1, 30)
	x := b.design(n, start, start+span)
	width := b.constant("width", span/float64(n)*b.between(0.8, 2))
	split, centre := b.constant("split", width*b.between(2, 6)), start+span*b.between(0.1, 0.6)
	b.addAxis(b.position("centre", centre, evenly(start-split-6*width, start+span+6*width, n)), centre)
	b.regress(regression{
		rows:   n,
		mean:   "base + h1 * exp(-0.5 * ((x - centre) / width)^2) + h2 * exp(-0.5 * ((x - centre - split) / width)^2)",
		signal: size * math.Sqrt(width/span), errorBars: 0.4,
		coefficients: []coefficient{
			b.free("base", size*b.between(0, 3), size/2),
			b.free("h1", size, size/4),
			b.height("h2", size*b.between(0.3, 1)),
		},
		basis: func(at []float64, columns [][]float64) {
			for i, x := range x {
				columns[1][i] = math.Exp(-0.5 * square((x-at[0])/width))
				columns[2][i] = math.Exp(-0.5 * square((x-at[0]-split)/width))
			}
		},
	})
}

// resonance is the amplitude of a driven oscillator, in a sweep of the frequency.
func resonance(b *builder) {
	n, top, size := b.count(15, 50), b.unit(), b.unit()
	x := b.design(n, top*b.oneOf(0, 0.2), top)
	natural, quality := top*b.between(0.35, 0.8), b.logBetween(2, float64(n)/2)
	b.positive("quality", quality, 0.1, 10*float64(n))
	a := axis{name: "natural", prior: b.positivePrior(natural, 1), scale: logScale}
	// The wings of the peak are long, so every other frequency will do.
	a.knots = append(tabulate(n/2, func(i int) float64 { return math.Log(x[2*i]) }), math.Log(top), math.Log(3*top))
	a.coverPrior()
	b.addAxis(a, natural)
	b.regress(regression{
		rows: n, mean: "static / sqrt((1 - (x / natural)^2)^2 + (x / (natural * quality))^2)",
		signal: size * math.Sqrt(quality) / 2, errorBars: 0.8,
		coefficients: []coefficient{b.height("static", size)},
		basis: func(at []float64, columns [][]float64) {
			for i, x := range x {
				ratio := x / at[1]
				columns[0][i] = 1 / math.Sqrt(square(1-square(ratio))+square(ratio/at[0]))
			}
		},
	})
}

// bumpInEvents is a line of a known resolution among single events, on a level background.
func bumpInEvents(b *builder) {
	n, span := b.count(20, 150), b.unit()
	lo := round(span*b.oneOf(0, 1, 5), 2)
	hi := round(lo+span, 2)
	b.window = [2]float64{lo, hi}
	width := b.constant("width", span*b.logBetween(0.01, 0.05))
	mass, share := lo+span*b.between(0.25, 0.75), b.logBetween(0.05, 0.6)
	y := b.column("y", "real", tabulate(n, func(int) float64 {
		if b.chance(share) {
			return clamp(mass+width*b.NormFloat64(), lo, hi)
		}
		return b.between(lo, hi)
	}))
	b.addAxis(b.position("mass", mass, evenly(lo-6*width, hi+6*width, 6+int(span/width/2))), mass)
	b.probability("share", share)
	b.observe("y ~ mixture([share, 1 - share], [normal(mass, width), uniform(%g, %g)])", lo, hi)
	// Each event's density in the line, over that in the background.
	keptMass, ratios := math.NaN(), make([]float64, n)
	b.logLikelihood = func(at []float64) (sum float64) {
		if at[0] != keptMass {
			keptMass = at[0]
			for i, y := range y {
				ratios[i] = (hi - lo) / (width * math.Sqrt2 * math.SqrtPi) * math.Exp(-square((y-at[0])/width)/2)
			}
		}
		for some := range slices.Chunk(ratios, 16) {
			product := 1.0
			for _, ratio := range some {
				product *= 1 - at[1] + at[1]*ratio
			}
			sum += math.Log(product)
		}
		return sum
	}
}

// twoHarmonics is the light curve of a close binary star, from a known conjunction. Tides give it a second harmonic.
func twoHarmonics(b *builder) {
	n, span, size := b.count(20, 100), b.unit(), b.unit()
	x := b.design(n, 0, span)
	b.period(span, n)
	// The peaks of the second harmonic are half as wide.
	a := &b.axes[0]
	knots := slices.Sorted(slices.Values(a.knots))
	a.knots = append(a.knots, tabulate(len(knots)-1, func(i int) float64 { return (knots[i] + knots[i+1]) / 2 })...)
	b.regress(regression{
		rows: n, mean: "flux - reflection * cos(2 * pi * x / period) - tide * cos(4 * pi * x / period)",
		signal: size * 0.7, errorBars: 0.5,
		coefficients: []coefficient{
			b.free("flux", size*b.logBetween(5, 100), 2*size),
			b.free("reflection", size*b.logBetween(0.2, 2), size/2),
			b.height("tide", size),
		},
		basis: func(at []float64, columns [][]float64) {
			for i, x := range x {
				cos := math.Cos(2 * math.Pi * x / at[0])
				columns[1][i], columns[2][i] = -cos, 1-2*square(cos)
			}
		},
	})
}

// rabi counts how often a qubit is found excited after pulses of several lengths.
func rabi(b *builder) {
	n, span := b.count(12, 40), b.unit()
	shots, dark := b.constant("shots", b.oneOf(5, 20, 100, 1000)), b.constant("dark", b.logBetween(0.01, 0.1))
	x := b.design(n, 0, span)
	period, contrast := b.period(span, n), b.between(0.2, 0.95)
	swing := func(period float64) []float64 {
		return tabulate(n, func(i int) float64 { return (1 - dark) * square(math.Sin(math.Pi*x[i]/period)) })
	}
	swings := swing(period)
	y := b.counts("y", n, func(i int) float64 { return b.binomial(shots, dark+contrast*swings[i]) })
	b.probability("contrast", contrast)
	b.observe("y ~ binomial(shots, dark + (1 - dark) * contrast * sin(pi * x / period)^2)")
	b.logLikelihood = func(at []float64) (sum float64) {
		if at[0] != period {
			period, swings = at[0], swing(at[0])
		}
		for i, y := range y {
			p := dark + at[1]*swings[i]
			sum += y*math.Log(p) + (shots-y)*math.Log(1-p)
		}
		return sum
	}
}
