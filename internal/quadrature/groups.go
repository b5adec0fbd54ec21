package quadrature

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// A distribution is that of one group's effect.
type distribution interface {
	CDF(x float64) float64
	LogProb(x float64) float64
}

// effects is the posterior of the groups of a hierarchy, which are independent given its top level.
type effects struct {
	name   string
	judged []int
	of     func(group int) distribution
}

func (e effects) cdf(i int, x float64) float64 { return e.of(e.judged[i]).CDF(x) }

func (e effects) logPDF(p point) (sum float64) {
	for j, x := range p[e.name] {
		sum += e.of(j).LogProb(x)
	}
	return sum
}

// groups declares the effects of a hierarchy, and gives their posterior. Only some are judged, to save time.
func (b *builder) groups(
	name, prior string, simulated []float64, judged []int, posterior func(at []float64, group int) distribution,
) {
	b.priors = append(b.priors, fmt.Sprintf("%s: real[%d] ~ %s", name, len(simulated), prior))
	b.simulated[name] = simulated
	for _, j := range judged {
		b.inner = append(b.inner, fmt.Sprintf("%s[%d]", name, j+1))
	}
	b.given = func(at []float64) conditional {
		return effects{name, judged, func(j int) distribution { return posterior(at, j) }}
	}
}

// normalGroups declares effects theta ~ normal(mu, tau), in centred or non-centred form. The function top gives mu
// and tau, and estimate gives a group's own mean and its variance.
func (b *builder) normalGroups(
	theta []float64, top func(at []float64) (mu, tau float64), estimate func(at []float64, j int) (y, v float64),
) {
	standardised := func(at []float64, j int) distuv.Normal {
		mu, tau := top(at)
		y, v := estimate(at, j)
		total := v + square(tau)
		return distuv.Normal{Mu: tau * (y - mu) / total, Sigma: math.Sqrt(v / total)}
	}
	if b.chance(0.5) {
		b.groups("theta", "normal(mu, tau)", theta, []int{0, 1}, func(at []float64, j int) distribution {
			mu, tau := top(at)
			z := standardised(at, j)
			return distuv.Normal{Mu: mu + tau*z.Mu, Sigma: tau * z.Sigma}
		})
		return
	}
	z := tabulate(len(theta), func(j int) float64 { return (theta[j] - b.simulated["mu"][0]) / b.simulated["tau"][0] })
	b.groups("z", "normal(0, 1)", z, []int{0, 1}, func(at []float64, j int) distribution { return standardised(at, j) })
	b.priors = append(b.priors, "theta = mu + tau * z")
}
