package quadrature

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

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
