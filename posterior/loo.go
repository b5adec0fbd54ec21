package posterior

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/internal/vec"
)

// An Averager takes means over the draws of some chains, with errors that allow for their autocorrelation.
// Its methods take a number for each draw, chain after chain. It serves one goroutine.
type Averager struct {
	halves                      halves
	values, centred, logWeights []float64
}

// NewAverager returns one for draws in so many chains, each of the given length.
func NewAverager(chains, length int) *Averager {
	n := chains * length
	return &Averager{newHalves(chains, length), make([]float64, n), make([]float64, n), make([]float64, n)}
}

// LogMean returns the log of the mean of some numbers, given their logs, and the standard error of that.
func (a *Averager) LogMean(logs []float64) (logMean, se float64) {
	top := a.exponentiate(logs)
	if math.IsInf(top, -1) {
		return top, math.Inf(1)
	}
	n, mean := float64(len(logs)), sum(a.values)/float64(len(logs))
	variance := max(0, vec.Dot(a.values, a.values)/n-mean*mean)
	return top + math.Log(mean), math.Sqrt(variance/(n*a.efficiency())) / mean
}

// exponentiate sets the values, scaled so that the greatest is 1. It returns the log of that scale.
func (a *Averager) exponentiate(logs []float64) (top float64) {
	top = floats.Max(logs)
	for i, x := range logs {
		a.values[i] = math.Exp(x - top)
	}
	return top
}

// efficiency returns the effective size of the values for their mean, as a share of their number.
// It is 1 if they are too few or too alike to tell.
func (a *Averager) efficiency() float64 {
	if a.halves.length == 0 {
		return 1
	}
	copy(a.centred, a.values)
	tau := a.halves.autocorrelationTime(a.centred, a.halves.center(a.centred))
	if math.IsNaN(tau) {
		return 1
	}
	return 1 / tau
}

// A LOO says how well an observation is predicted without it.
type LOO struct {
	// LeftOut and LeftIn are its log predictive density when it is left out, and when it is not.
	LeftOut, LeftIn float64
	// MCSE is the Monte Carlo error of LeftOut, and ParetoK the shape of the tail of the weights.
	MCSE, ParetoK float64
}

// LeaveOut takes an observation's log likelihood at each draw, which must be finite. The method is Pareto smoothed
// importance sampling (Vehtari, Gelman and Gabry 2017, "Practical Bayesian model evaluation using leave-one-out
// cross-validation and WAIC"). The efficiency of the draws for the likelihood sets the tail and the error.
func (a *Averager) LeaveOut(logLikelihoods []float64) LOO {
	n, top := float64(len(logLikelihoods)), a.exponentiate(logLikelihoods)
	efficiency := a.efficiency()
	loo := LOO{LeftIn: top + math.Log(sum(a.values)/n)}

	floats.ScaleTo(a.logWeights, -1, logLikelihoods)
	var tail []int
	tail, loo.ParetoK = smoothTail(a.logWeights, tailSizeAt(len(logLikelihoods), efficiency))
	weights, products := a.values, a.centred
	heaviest := floats.Max(a.logWeights)
	// A weight that is not smoothed is one over its likelihood, which spares an exponential, short of underflow.
	scale := math.Exp(-top - heaviest)
	for i, likelihood := range a.values {
		weights[i] = scale / likelihood
		if min(scale, likelihood) < 1e-150 {
			weights[i] = math.Exp(a.logWeights[i] - heaviest)
		}
	}
	logProducts := []float64{0}
	for _, i := range tail {
		weights[i] = math.Exp(a.logWeights[i] - heaviest)
		logProducts = append(logProducts, a.logWeights[i]+logLikelihoods[i])
	}
	greatest := slices.Max(logProducts)
	clear(products)
	floats.AddConst(math.Exp(-greatest), products)
	for k, i := range tail {
		products[i] = math.Exp(logProducts[k+1] - greatest)
	}
	weight, product := sum(weights), sum(products)
	loo.LeftOut = greatest - heaviest + math.Log(product/weight)

	floats.AddScaled(products, -product/weight, weights)
	loo.MCSE = math.Sqrt(math.Log1p(vec.Dot(products, products) / (product * product * efficiency)))
	return loo
}
