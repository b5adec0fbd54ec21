package infer

import (
	"math"
	"testing"
)

// Counts of gradients are decided by the seed, so efficiency can be tested without a clock.

// gradientsPerESS returns the work for each effective draw of the worst variable, over a few seeds.
func gradientsPerESS(t *testing.T, dim int, density func(x, grad []float64) float64, o Options) float64 {
	var gradients, ess float64
	for o.Seed = 1; o.Seed <= 4; o.Seed++ {
		result := sample(t, func() Target { return Pointwise(dim, density) }, o)
		least := math.Inf(1)
		for _, v := range result.Summary {
			least = min(least, v.ESSBulk)
		}
		gradients, ess = gradients+float64(result.Gradients), ess+least
	}
	return gradients / ess
}

// logsOfExponentials has a long tail on the left of each coordinate, and a wall on the right.
func logsOfExponentials(x, grad []float64) (logp float64) {
	for i, v := range x {
		logp, grad[i] = logp+v-math.Exp(v), 1-math.Exp(v)
	}
	return logp
}

// Without warps it takes over 7.
func TestWarpsMakeSkewedPosteriorsCheaper(t *testing.T) {
	if work := gradientsPerESS(t, 6, logsOfExponentials, Options{Draws: 1000}); work > 4 {
		t.Errorf("an effective draw takes %.1f gradients", work)
	}
}

// A trajectory of a standard normal turns after a time of π. At a step of a whole period over a power
// of two, the ends of a tree are in phase again, and only the tests across its halves can see the turn.
func TestNUTSSeesATurnAfterAWholePeriod(t *testing.T) {
	const step = 2 * math.Pi / 15
	o := Options{Method: "nuts", Step: step, Warmup: 50, Draws: 100, Seed: 1}
	steps := sample(t, func() Target { return Pointwise(100, standardNormal) }, o).Draws.Column("n_leapfrog__")
	longest := 0.0
	for _, n := range steps {
		longest = max(longest, n)
	}
	if longest*step > 5*math.Pi {
		t.Errorf("a trajectory has %v steps, and so goes round %.1f times", longest, longest*step/(2*math.Pi))
	}
}

func TestANormalTakesFewGradients(t *testing.T) {
	if work := gradientsPerESS(t, 50, standardNormal, Options{Draws: 500}); work > 2 {
		t.Errorf("an effective draw takes %.1f gradients", work)
	}
}
