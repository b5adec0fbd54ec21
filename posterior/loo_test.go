package posterior

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestLOOInAStreamEqualsSmoothingAllWeights(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, draws := range []int{3, 40, 1000} {
		for _, spread := range []float64{0, 0.3, 2, 50} {
			loo, logLikelihoods := NewLOO(make([]float64, LOOTail(draws))), make([]float64, draws)
			for i := range logLikelihoods {
				logLikelihoods[i] = spread*rng.NormFloat64() - float64(draws)/3 // on both sides of the limit for plain sums
				loo.Add(logLikelihoods[i])
			}
			var s Smoother
			weights := floats.ScaleTo(slices.Clone(logLikelihoods), -1, logLikelihoods)
			k := s.Smooth(weights, 1)
			want := []float64{
				floats.LogSumExp(floats.AddTo(slices.Clone(weights), weights, logLikelihoods)) - floats.LogSumExp(weights),
				floats.LogSumExp(logLikelihoods) - math.Log(float64(draws)), k,
			}
			if out, in, k := loo.Finish(&s); !floats.EqualApprox([]float64{out, in, k}, want, 1e-11) {
				t.Errorf("%d draws of spread %v: got %v %v %v, want %v", draws, spread, out, in, k, want)
			}
		}
	}
}
