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
				// on both sides of the limit for plain sums
				logLikelihoods[i] = spread*rng.NormFloat64() - float64(draws)/3
				loo.Add(logLikelihoods[i])
			}
			weights := floats.ScaleTo(slices.Clone(logLikelihoods), -1, logLikelihoods)
			k := smoothWeights(weights)
			want := []float64{
				floats.LogSumExp(floats.AddTo(slices.Clone(weights), weights, logLikelihoods)) -
					floats.LogSumExp(weights),
				floats.LogSumExp(logLikelihoods) - math.Log(float64(draws)), k,
			}
			if out, in, k := loo.Finish(); !floats.EqualApprox([]float64{out, in, k}, want, 1e-11) {
				t.Errorf("%d draws of spread %v: got %v %v %v, want %v", draws, spread, out, in, k, want)
			}
		}
	}
}

func TestRepeatedDrawsLeaveTheParetoShape(t *testing.T) {
	const distinct, shape = 5000, 0.6
	for repeats := 1; repeats <= 5; repeats++ {
		loo := NewLOO(make([]float64, LOOTail(distinct*repeats)))
		for i := range distinct * repeats {
			loo.Add(shape * math.Log((float64(i/repeats)+0.5)/distinct))
		}
		if _, _, k := loo.Finish(); math.Abs(k-shape) > 0.05 {
			t.Errorf("with each draw %d times k is %v, want %v", repeats, k, shape)
		}
	}
}
