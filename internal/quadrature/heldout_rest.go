package quadrature

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// volatilityBreak is a series of returns whose spread changes by a factor, after a whole number of steps.
func volatilityBreak(b *builder) {
	n, sigma := b.count(15, 80), b.unit()
	k, factor := n/5+b.IntN(3*n/5), math.Pow(b.logBetween(1.5, 10), b.oneOf(-1, 1))
	y := b.column("y", "real", tabulate(n, func(i int) float64 {
		if i < k {
			return sigma * b.NormFloat64()
		}
		return sigma * factor * b.NormFloat64()
	}))
	b.whole("k", float64(k), discreteUniformPrior(2, n-2))
	b.magnitude("factor", factor, 0.1, 10)
	b.magnitude("sigma", sigma, sigma/3, 3*sigma)
	b.observe("for t in 1:%d { y[t] ~ normal(0, where(t <= k, sigma, sigma * factor)) }", n)
	running := floats.CumSum(make([]float64, n), tabulate(n, func(i int) float64 { return square(y[i]) }))
	b.logLikelihood = func(at []float64) float64 {
		k, factor, sigma := at[0], at[1], at[2]
		first := running[int(k)-1]
		squares := (first + (running[n-1]-first)/square(factor)) / square(sigma)
		return -float64(n)*math.Log(sigma) - (float64(n)-k)*math.Log(factor) - squares/2
	}
}

// deadTime is the step response of a process that waits, and then relaxes to a new level.
func deadTime(b *builder) {
	n, span, size := b.count(10, 30), b.unit(), b.unit()
	x := b.design(n, 0, span)
	delay := span * b.between(0.15, 0.6)
	b.positive("lag", span*b.logBetween(0.05, 0.5), span/float64(10*n), span*10)
	b.addAxis(b.position("delay", delay, x), delay)
	b.regress(regression{
		rows: n, mean: "rest + gain * (1 - exp(-max(x - delay, 0) / lag))", signal: size / 3, errorBars: 0.8,
		coefficients: []coefficient{
			b.free("rest", size*b.between(-2, 5), size),
			b.last("gain", size*b.oneOf(-1, 1), size/3),
		},
		basis: func(at []float64, columns [][]float64) {
			for i, x := range x {
				columns[1][i] = -math.Expm1(-max(x-at[1], 0) / at[0])
			}
		},
	})
}

// removal finds the size of a population from catches that deplete it.
func removal(b *builder) {
	passes, unit, population := b.count(3, 8), b.unit(), b.count(30, 300)
	effort := b.column("effort", "real", tabulate(passes, func(int) float64 { return unit * b.between(0.7, 1.4) }))
	catchability, taken := b.logBetween(0.1, 0.8)/unit, make([]float64, passes+1)
	y := b.counts("y", passes, func(i int) float64 {
		catch := 0.0
		if left := float64(population) - taken[i]; left > 0 {
			catch = b.binomial(left, -math.Expm1(-catchability*effort[i]))
		}
		taken[i+1] = taken[i] + catch
		return catch
	})
	b.column("taken", "int", taken[:passes])
	total := taken[passes]
	most := int(round(float64(population)*b.oneOf(1.5, 3, 10), 2))
	b.whole("population", float64(population), discreteUniformPrior(int(total), most))
	b.magnitude("catchability", catchability, catchability/30, catchability*5)
	b.observe("y ~ binomial(population - taken, 1 - exp(-catchability * effort))")
	b.logLikelihood = func(at []float64) float64 {
		sum := logRising(at[0]-total+1, total)
		for i, y := range y {
			hazard := at[1] * effort[i]
			sum += y*math.Log(-math.Expm1(-hazard)) - (at[0]-taken[i+1])*hazard
		}
		return sum
	}
}

// onOff has counts from a source with its background, and from the background alone.
func onOff(b *builder) {
	n, unit := b.count(2, 30), b.unit()
	onTime, offTime := b.constant("on_time", unit), b.constant("off_time", unit*b.logBetween(0.5, 10))
	background := b.logBetween(1, 1000) / onTime
	source := background * b.logBetween(0.03, 10)
	on := floats.Sum(b.counts("on", n, func(int) float64 { return b.poisson((source + background) * onTime) }))
	off := floats.Sum(b.counts("off", n, func(int) float64 { return b.poisson(background * offTime) }))
	b.positive("source", source, source/100, 3*(source+background))
	b.magnitude("background", background, background/5, 3*(source+background))
	b.observe("on ~ poisson((source + background) * on_time)")
	b.observe("off ~ poisson(background * off_time)")
	b.logLikelihood = func(at []float64) float64 {
		both := at[0] + at[1]
		return on*math.Log(both) + off*math.Log(at[1]) - float64(n)*(both*onTime+at[1]*offTime)
	}
}

// smallAreas is the Fay–Herriot model: a survey's estimates for several areas are pooled about a regression line.
func smallAreas(b *builder) {
	groups, size, span := b.count(6, 40), b.unit(), b.unit()
	start := span * b.oneOf(-0.5, 0, 1)
	x := b.design(groups, start, start+span)
	mu, tau, slope := size*b.logBetween(1, 50), size*b.logBetween(0.2, 5), size/span*b.between(-10, 10)
	theta := tabulate(groups, func(int) float64 { return mu + tau*b.NormFloat64() })
	se := b.column("se", "real", tabulate(groups, func(int) float64 { return size * b.logBetween(0.4, 2.5) }))
	y := b.column("y", "real", tabulate(groups, func(j int) float64 {
		return theta[j] + slope*x[j] + se[j]*b.NormFloat64()
	}))
	spread := 3 * max(size, tau)
	b.positive("tau", tau, size/10, 3*floats.Norm(y, inf))
	b.real("mu", mu, spread, []float64{mu - 3*spread, mu + 3*spread})
	p := b.free("slope", slope, spread/span).prior
	b.declare("slope", p, slope)
	b.inner = []string{"slope"}
	// The effects take the slope as a third value, after those of the axes.
	b.normalGroups(theta,
		func(at []float64) (float64, float64) { return at[1], at[0] },
		func(at []float64, j int) (float64, float64) { return y[j] - at[2]*x[j], square(se[j]) })
	b.observe("y ~ normal(theta + slope * x, se)")
	slopeGiven := func(at []float64) distuv.Normal {
		precision, moment := p.precision, p.precision*p.mean
		for j, x := range x {
			weight := x / (square(at[0]) + square(se[j]))
			precision, moment = precision+weight*x, moment+weight*(y[j]-at[1])
		}
		return distuv.Normal{Mu: moment / precision, Sigma: 1 / math.Sqrt(precision)}
	}
	effectsGiven := b.given
	b.given = func(at []float64) conditional {
		return slopeAndEffects{slopeGiven(at), func(slope float64) effects {
			return effectsGiven([]float64{at[0], at[1], slope}).(effects)
		}}
	}
	b.logLikelihood = func(at []float64) float64 {
		slope := slopeGiven(at)
		sum := p.logPDF(slope.Mu) + math.Log(slope.Sigma)
		for j, y := range y {
			variance := square(at[0]) + square(se[j])
			sum -= (math.Log(variance) + square(y-at[1]-slope.Mu*x[j])/variance) / 2
		}
		return sum
	}
}

// slopeAndEffects is the posterior of a slope, and of normal effects whose means are linear in it.
type slopeAndEffects struct {
	slope distuv.Normal
	given func(slope float64) effects
}

func (s slopeAndEffects) cdf(i int, x float64) float64 {
	if i == 0 {
		return s.slope.CDF(x)
	}
	effect := func(slope float64) distuv.Normal {
		e := s.given(slope)
		return e.of(e.judged[i-1]).(distuv.Normal)
	}
	middle, moved := effect(s.slope.Mu), effect(s.slope.Mu+s.slope.Sigma)
	return distuv.Normal{Mu: middle.Mu, Sigma: math.Hypot(middle.Sigma, moved.Mu-middle.Mu)}.CDF(x)
}

func (s slopeAndEffects) logPDF(p point) float64 {
	slope := p["slope"][0]
	return s.slope.LogProb(slope) + s.given(slope).logPDF(p)
}

// pooledVariances has the errors of several instruments, whose variances scatter about a typical one.
func pooledVariances(b *builder) {
	groups, each := b.count(4, 25), b.count(2, 12)
	typical, nu := b.unit(), b.logBetween(3, 40)
	variances := tabulate(groups, func(int) float64 { return 1 / b.gamma(nu/2, nu/2*square(typical)) })
	b.column("group", "int", tabulate(groups*each, func(i int) float64 { return float64(1 + i/each) }))
	y := b.column("y", "real", tabulate(groups*each, func(i int) float64 {
		return math.Sqrt(variances[i/each]) * b.NormFloat64()
	}))
	var squares []float64
	for own := range slices.Chunk(y, each) {
		squares = append(squares, floats.Dot(own, own))
	}
	b.positive("nu", nu, 0.03, 1e4)
	b.positive("typical", typical, typical/30, typical*10)
	half := float64(each) / 2
	b.groups("variance", "inv_gamma(nu / 2, nu / 2 * typical^2)", variances, []int{0, 1},
		func(at []float64, j int) distribution {
			return distuv.InverseGamma{Alpha: at[0]/2 + half, Beta: (at[0]*square(at[1]) + squares[j]) / 2}
		})
	b.observe("y ~ normal(0, sqrt(variance[group]))")
	b.logLikelihood = func(at []float64) float64 {
		shape, scale := at[0]/2, at[0]*square(at[1])
		sum := float64(groups) * (logRising(shape, half) - half*math.Log(scale))
		for _, s := range squares {
			sum -= (shape + half) * math.Log1p(s/scale)
		}
		return sum
	}
}
