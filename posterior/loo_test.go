package posterior

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

func TestLeaveOutEqualsSmoothingAllWeights(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, draws := range []int{3, 40, 100} { // so few that the tail is a fifth of them, whatever their efficiency
		for _, spread := range []float64{0, 0.3, 2, 50, 500} {
			logLikelihoods := make([]float64, draws)
			for i := range logLikelihoods {
				logLikelihoods[i] = spread*rng.NormFloat64() - 9*float64(draws)
			}
			weights := floats.ScaleTo(slices.Clone(logLikelihoods), -1, logLikelihoods)
			k := smoothWeights(weights)
			want := []float64{
				floats.LogSumExp(floats.AddTo(slices.Clone(weights), weights, logLikelihoods)) -
					floats.LogSumExp(weights),
				floats.LogSumExp(logLikelihoods) - math.Log(float64(draws)), k,
			}
			got := NewAverager(1, draws).LeaveOut(logLikelihoods)
			if !floats.EqualApprox([]float64{got.LeftOut, got.LeftIn, got.ParetoK}, want, 1e-11) {
				t.Errorf("%d draws of spread %v: got %+v, want %v", draws, spread, got, want)
			}
		}
	}
}

func TestRepeatedDrawsLeaveTheParetoShape(t *testing.T) {
	const distinct, shape = 5000, 0.6
	for repeats := 1; repeats <= 5; repeats++ {
		logLikelihoods := make([]float64, distinct*repeats)
		for i := range logLikelihoods {
			logLikelihoods[i] = shape * math.Log((float64(i/repeats*1237%distinct)+0.5)/distinct)
		}
		if k := NewAverager(1, len(logLikelihoods)).LeaveOut(logLikelihoods).ParetoK; math.Abs(k-shape) > 0.05 {
			t.Errorf("with each draw %d times k is %v, want %v", repeats, k, shape)
		}
	}
}

// The errors that are stated must be those that repeated runs show, which autocorrelation makes three times as large.
func TestErrorsAllowForAutocorrelation(t *testing.T) {
	const chains, length, runs, rho = 4, 500, 200, 0.8
	rng, averager := rand.New(rand.NewPCG(1, 2)), NewAverager(chains, length)
	var estimates, errors [2][]float64
	for range runs {
		logs, z := make([]float64, chains*length), rng.NormFloat64()
		for i := range logs {
			z = rho*z + math.Sqrt(1-rho*rho)*rng.NormFloat64()
			logs[i] = 0.4 * z
		}
		loo := averager.LeaveOut(logs)
		logMean, se := averager.LogMean(logs)
		estimates[0], errors[0] = append(estimates[0], loo.LeftOut), append(errors[0], loo.MCSE)
		estimates[1], errors[1] = append(estimates[1], logMean), append(errors[1], se)
	}
	for k, want := range []float64{-0.08, 0.08} { // the harmonic and the plain mean of a lognormal
		mean, sd := stat.MeanStdDev(estimates[k], nil)
		if stated := stat.Mean(errors[k], nil); math.Abs(mean-want) > 0.01 || math.Abs(stated/sd-1) > 0.2 {
			t.Errorf("got %v ± %v with a stated error of %v, want %v", mean, sd, stated, want)
		}
	}
}

func TestTheLimitAndTheTailFollowTheDraws(t *testing.T) {
	if got := []float64{ParetoLimit(100), ParetoLimit(1000), ParetoLimit(4000)}; !floats.EqualApprox(
		got, []float64{0.5, 2.0 / 3, 0.7}, 1e-12) {
		t.Errorf("the limits are %v", got)
	}
	if got := []int{tailSize(10_000), tailSizeAt(10_000, 0.25), tailSizeAt(100, 0.25)}; !slices.Equal(
		got, []int{300, 600, 20}) {
		t.Errorf("the tails are %v", got)
	}
}
