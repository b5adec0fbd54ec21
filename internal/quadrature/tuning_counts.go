package quadrature

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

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
