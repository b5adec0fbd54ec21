package fit_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mcl-lang/mcl"
)

// A quick ripple on a slow swell has two optima: a long length that takes the ripple for noise, and a better short
// one. The centre of the priors leads to the first.
func TestALargeGaussianProcessFindsItsBestLength(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var x, y []float64
	for range 320 {
		at := 100 * rng.Float64()
		x, y = append(x, at), append(y, 2*math.Sin(at/15)+0.6*math.Sin(1.5*at)+0.3*rng.NormFloat64())
	}
	const source = `data { x: real[N]; y: real[N] }
		prior { a ~ lognormal(0, 1); l ~ lognormal(3, 2); s ~ lognormal(0, 1) }
		likelihood { y ~ mvnormal(0, chol=cholesky(cov_exp_quad(x, a, l) + s^2 * eye(N))) }`
	from := func(length, noise float64) *mcl.Fit {
		return fitOf(t, source, mcl.Data{"x": x, "y": y},
			mcl.FitOptions{Starts: 1, Init: mcl.Data{"a": 1.0, "l": length, "s": noise}})
	}
	long, short := from(20, 0.5), from(1.5, 0.3)
	if long.LogLikelihood > short.LogLikelihood-10 {
		t.Fatalf("the optima have log likelihoods of %v and %v", long.LogLikelihood, short.LogLikelihood)
	}
	if got := fitOf(t, source, mcl.Data{"x": x, "y": y}, mcl.FitOptions{Seed: 1}); math.Abs(got.LogLikelihood-short.LogLikelihood) > 1e-6 {
		t.Errorf("the log likelihood is %v, want %v", got.LogLikelihood, short.LogLikelihood)
	}
}
