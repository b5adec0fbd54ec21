package posterior

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/internal/fault"
)

// A Sensitivity says how fast the posterior of one element moves as the prior, or the likelihood, is raised to a power
// near 1 (Kallioinen, Paananen, Bürkner and Vehtari 2023).
type Sensitivity struct {
	Name              string
	Prior, Likelihood float64
}

// Sensitive is the least sensitivity that counts. For a normal posterior it is a shift of about 0.3 standard deviations
// when the power doubles.
const Sensitive = 0.05

// Finding says in words what the two figures show, or returns "" if the prior hardly matters.
func (s Sensitivity) Finding() string {
	switch {
	case !(s.Prior >= Sensitive):
		return ""
	case s.Likelihood >= Sensitive:
		return "the prior and the data pull apart"
	}
	return "the prior outweighs the data"
}

// power is that which a density is raised to, as is its reciprocal.
const power = 1.01

// PowerScale returns the sensitivity of each element that varies, given both log densities at each draw, chain after
// chain.
func PowerScale(d *Draws, logPrior, logLikelihood []float64, threads int) []Sensitivity {
	var columns []int
	for j, name := range d.Names {
		if !isSamplerColumn(name) {
			columns = append(columns, j)
		}
	}
	prior, likelihood := scalingsOf(logPrior), scalingsOf(logLikelihood)
	all, circles, scores := make([]Sensitivity, len(columns)), d.circles(), newScoreTable(len(logPrior))
	fault.InShares(threads, len(columns), func(from, to int) {
		ranks, x := newRanking(scores), make([]float64, len(logPrior))
		for k := from; k < to; k++ {
			d.gather(x, columns[k:k+1])
			circles[columns[k]].unwrap(x)
			all[k] = Sensitivity{d.Names[columns[k]], math.NaN(), math.NaN()}
			if ranks.sort(x) {
				all[k].Prior, all[k].Likelihood = prior.rate(&ranks), likelihood.rate(&ranks)
			}
		}
	})
	return slices.DeleteFunc(all, func(s Sensitivity) bool { return math.IsNaN(s.Prior) })
}

// scalings has the shares of the draws with a density raised to the lower power, and to the higher.
type scalings [2][]float64

func scalingsOf(logDensity []float64) (s scalings) {
	for k, exponent := range []float64{1 / power, power} {
		s[k] = NewWeights(floats.ScaleTo(make([]float64, len(logDensity)), exponent-1, logDensity)).Shares
	}
	return s
}

// rate returns the distance that some ranked draws move, for each doubling of the power.
func (s scalings) rate(ranks *ranking) float64 {
	return (distanceMoved(ranks, s[0]) + distanceMoved(ranks, s[1])) / (2 * math.Log2(power))
}

// distanceMoved returns the cumulative Jensen–Shannon distance (Nguyen and Vreeken 2015) between draws with equal shares
// and with the given ones. It is the greater of that between the cdfs and that between their complements.
func distanceMoved(ranks *ranking, shares []float64) float64 {
	var divergences, bounds [2]float64
	weighted, n := 0.0, len(shares)
	for i := range n - 1 {
		weighted += shares[ranks.order[i].position()]
		plain, gap := float64(i+1)/float64(n), ranks.sorted[i+1]-ranks.sorted[i]
		for side, pair := range [2][2]float64{{plain, weighted}, {1 - plain, 1 - weighted}} {
			p, q := pair[0], max(pair[1], math.SmallestNonzeroFloat64)
			divergences[side] += gap * (p*math.Log2(2*p/(p+q)) + q*math.Log2(2*q/(p+q)))
			bounds[side] += gap * (p + q)
		}
	}
	return math.Sqrt(max(divergences[0]/bounds[0], divergences[1]/bounds[1], 0))
}
