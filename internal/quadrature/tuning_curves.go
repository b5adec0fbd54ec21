package quadrature

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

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
