package infer

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mcl-lang/mcl/internal/vec"
)

// spiked returns a normal with mean 7 that is standard but for variance 100 along the diagonal.
func spiked(dim int) Target {
	return Pointwise(dim, func(x, grad []float64) (logp float64) {
		var along float64
		for _, value := range x {
			along += (value - 7) / float64(dim)
		}
		for i := range x {
			grad[i] = 0.99*along - (x[i] - 7)
			logp += grad[i] * (x[i] - 7) / 2
		}
		return logp
	})
}

// spikedBatches returns draws from the spiked normal, with their gradients.
func spikedBatches(w *worker, n int, rng *rand.Rand) []batch {
	batches := make([]batch, n)
	for k := range batches {
		b := batch{x: make([]float64, len(w.x)), grad: make([]float64, len(w.x))}
		for l := range Lanes {
			common := math.Sqrt(99/float64(w.dim)) * rng.NormFloat64()
			for i := range w.dim {
				b.x[i*Lanes+l] = 7 + common + rng.NormFloat64()
			}
		}
		w.target.Eval(b.x, w.logp, b.grad)
		batches[k] = b
	}
	return batches
}

// whitenedError returns how far the whitened gradient is from a standard normal's, at a random point.
func whitenedError(w *worker, m *metric, rng *rand.Rand) float64 {
	w.whitening = m.binder()(w.x, w.y, w.gradX, w.gradY)
	c := &chain{dim: w.dim, rng: rng}
	p := c.newPoint()
	squares := c.normals(p.y)
	w.evaluate([]*point{p})
	return math.Sqrt(vec.Kick(p.g, 1, p.y, 0, p.y) / squares)
}

func TestFisherMetricIsExactForANormal(t *testing.T) {
	rng, w := stream(1, 1), newWorker(spiked(12))
	m := fitMetric(spikedBatches(w, 4, rng), unitMetric(12), 12, rng)
	if miss := whitenedError(w, m, rng); miss > 1e-6 {
		t.Errorf("the whitened gradient is off by %g", miss)
	}
}

func TestLowRankMetricFindsTheSpike(t *testing.T) {
	rng, w := stream(2, 1), newWorker(spiked(300))
	m := fitMetric(spikedBatches(w, 30, rng), unitMetric(300), 8, rng)
	if m.rank() != 1 || math.Abs(slices.Max(m.stretches)/10-1) > 0.35 {
		t.Errorf("stretches %v, want one of about 10", m.stretches)
	}
}

func TestWhiteningRoundTrips(t *testing.T) {
	for _, c := range []struct{ dim, rank int }{{5, 0}, {5, 5}, {100, 8}} {
		rng, w := stream(3, 1), newWorker(spiked(c.dim))
		batches := spikedBatches(w, 10, rng)
		w.whitening = fitMetric(batches, unitMetric(c.dim), c.rank, rng).binder()(w.x, w.y, w.gradX, w.gradY)
		copy(w.x, batches[0].x)
		copy(w.gradX, batches[0].grad)
		w.run(slices.Concat(w.toY, w.gradToY, w.toX, w.gradToX))
		near := func(a, b float64) bool { return math.Abs(a-b) < 1e-10 }
		if !slices.EqualFunc(w.x, batches[0].x, near) || !slices.EqualFunc(w.gradX, batches[0].grad, near) {
			t.Errorf("dimension %d, rank %d: the points do not come back", c.dim, c.rank)
		}
	}
}

// On a standard normal the split integrator is an exact rotation, and either integrator retraces its step.
func TestIntegrators(t *testing.T) {
	for _, split := range []bool{false, true} {
		c := &chain{dim: 1}
		step := func(in integrator, from *point) *point {
			from.logp = standardNormal(from.y, from.g)
			to := in.leave(c.newPoint(), from)
			to.logp = standardNormal(to.y, to.g)
			in.arrive(to)
			return to
		}
		start, in := c.newPoint(), newIntegrator(1.2, split)
		start.y[0], start.p[0] = 0.6, -0.8
		end := step(in, start)
		if back := step(in.reversed(), end); math.Abs(back.y[0]-0.6)+math.Abs(back.p[0]+0.8) > 1e-14 {
			t.Errorf("split %v: came back to (%g, %g)", split, back.y[0], back.p[0])
		}
		if want := 0.6*math.Cos(1.2) - 0.8*math.Sin(1.2); split && math.Abs(end.y[0]-want)+math.Abs(end.energy-0.5) > 1e-14 {
			t.Errorf("ended at %g with energy %g, want %g and 0.5", end.y[0], end.energy, want)
		}
	}
}
