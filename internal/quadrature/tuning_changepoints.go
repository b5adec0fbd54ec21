package quadrature

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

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
