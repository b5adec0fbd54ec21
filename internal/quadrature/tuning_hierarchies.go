package quadrature

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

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
