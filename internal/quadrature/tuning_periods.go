package quadrature

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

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
