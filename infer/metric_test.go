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
		if want := 0.6*math.Cos(1.2) - 0.8*math.Sin(1.2); split &&
			math.Abs(end.y[0]-want)+math.Abs(end.energy-0.5) > 1e-14 {
			t.Errorf("ended at %g with energy %g, want %g and 0.5", end.y[0], end.energy, want)
		}
	}
}

func TestWarpsKeepTheDensity(t *testing.T) {
	w, m := newWorker(skewed.target()), unitMetric(2)
	m.warps = []warp{{coordinate: 1, shift: 0.3, scale: 0.8, skew: -0.45}}
	c := &chain{dim: 2}
	c.at = c.newPoint()
	e := &chainSet{dim: 2, workers: []*worker{w}, chains: []*chain{c}}
	e.place(m, []batch{{x: slices.Repeat([]float64{0.7}, 2*Lanes)}})
	if x := e.positions()[0].x; math.Abs(x[Lanes]-0.7) > 1e-14 {
		t.Errorf("a chain that was put at 0.7 is at %g", x[Lanes])
	}
	at := func(y float64) (logp, grad float64) {
		c.at.y[1] = y
		w.evaluate([]*point{c.at})
		return c.at.logp, c.at.g[1]
	}
	// The second coordinate is the log of a gamma variable of shape 3, whose density integrates to Γ(3).
	var mass float64
	for y := -30.0; y < 30; y += 0.01 {
		logp, grad := at(y)
		mass += 0.01 * 0.8 * math.Exp(logp-(0.7-math.Exp(0.7)))
		above, _ := at(y + 1e-5)
		if below, _ := at(y - 1e-5); math.Abs((above-below)/2e-5-grad) > 1e-6*(1+math.Abs(grad)) {
			t.Fatalf("at %g the gradient is %g, and the difference %g", y, grad, (above-below)/2e-5)
		}
	}
	if math.Abs(mass-2) > 1e-9 {
		t.Errorf("the mass is %g, want 2", mass)
	}
}

func TestOnlySkewedCoordinatesAreWarped(t *testing.T) {
	rng := stream(4, 1)
	v, g := make([]float64, 2000), make([]float64, 2000)
	for k := range v {
		v[k] = math.Log(rng.ExpFloat64())
		g[k] = 1 - math.Exp(v[k])
	}
	if w, gain := fitWarp(v, g); w.skew >= 0 || gain < 0.1 {
		t.Errorf("a long left tail got %+v, with a gain of %g", w, gain)
	}
	for k := range v {
		v[k] = rng.NormFloat64()
		g[k] = -v[k]
	}
	if w, gain := fitWarp(v, g); gain > 0 {
		t.Errorf("a normal got %+v", w)
	}
}
