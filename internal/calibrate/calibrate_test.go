package calibrate

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/mcl-lang/mcl"
)

func seeded(stream int) *rand.Rand { return rand.New(rand.NewPCG(1, uint64(stream))) }

// The samplers are pooled, so only a gross fault in one of them shows here. The command judges each alone.
func TestRanksAreUniform(t *testing.T) {
	const sets = 5
	for i, c := range Cases() {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			all, rng := &Ranks{Of: map[string][]float64{}}, seeded(i)
			samplers := c.Suiting(Samplers())
			for _, method := range samplers {
				r, err := c.Rank(t.Context(), mcl.SampleOptions{Method: method, Draws: 100}, sets, rng)
				if err != nil {
					t.Fatal(err)
				}
				for name, ranks := range r.Of {
					all.Of[name] = append(all.Of[name], ranks...)
				}
			}
			if name, p := all.Worst(); !all.Calibrated() || len(all.Of["fit"]) != sets*len(samplers) {
				t.Errorf("%s has p = %.2g, and fit has %d ranks", name, p, len(all.Of["fit"]))
			}
		})
	}
}

func TestADroppedJacobianIsCaught(t *testing.T) {
	for fitted, want := range map[string]bool{"scale_by_hand": true, "scale_no_jacobian": false} {
		r, err := Case{Name: "scale", Fitted: fitted}.Rank(t.Context(), mcl.SampleOptions{}, 150, seeded(0))
		if err != nil {
			t.Fatal(err)
		}
		name, p := r.Worst()
		t.Logf("%s: %s has p = %.2g", fitted, name, p)
		if r.Calibrated() != want {
			t.Errorf("%s: calibrated is %v, want %v", fitted, !want, want)
		}
	}
}

func TestUntrustedRunsAreCountedAndRanked(t *testing.T) {
	r, err := Case{Name: "scale"}.Rank(t.Context(), mcl.SampleOptions{Method: "metropolis", Draws: 10}, 3, seeded(0))
	if err != nil {
		t.Fatal(err)
	}
	if r.Untrusted != 3 || len(r.Of["sigma"]) != 3 {
		t.Errorf("%d runs are untrusted and %d ranked, want 3 of each", r.Untrusted, len(r.Of["sigma"]))
	}
}

func TestStoppingOnESSLeavesErrorsCalibrated(t *testing.T) {
	for i, k := range Knowns() {
		if k.Model == "slow" {
			continue
		}
		e, err := k.Measure(t.Context(), mcl.SampleOptions{}, 40, seeded(i))
		if err != nil {
			t.Fatal(err)
		}
		if bias, size := e.Scores(); !e.Calibrated() {
			t.Errorf("%s: the errors have a bias of %.2f and a size of %.2f, and the intervals hold %.4f",
				k.Name, bias, size, stat.Mean(e.Mass, nil))
		}
	}
}

func TestErrorsOutOfLineAreCaught(t *testing.T) {
	for _, c := range []struct {
		bias, size float64
		want       bool
	}{{0, 1, true}, {0.4, 1, false}, {0, 1.4, false}, {0, 0.7, false}} {
		e, rng := &Errors{}, seeded(0)
		for range 300 {
			e.OfMean, e.MCSE, e.Mass = append(e.OfMean, c.bias+c.size*rng.NormFloat64()), append(e.MCSE, 1),
				append(e.Mass, 0.9)
		}
		if e.Calibrated() != c.want {
			t.Errorf("errors with mean %v and sd %v against an MCSE of 1: calibrated is %v", c.bias, c.size, !c.want)
		}
	}
}

func TestUniformityHasItsNominalLevel(t *testing.T) {
	const trials = 4000
	rng, ranks, rejected := seeded(0), make([]float64, 200), 0.0
	for range trials {
		for i := range ranks {
			ranks[i] = rng.Float64()
		}
		if uniformity(ranks) < 0.05 {
			rejected++
		}
	}
	if share := rejected / trials; math.Abs(share-0.05) > 0.012 {
		t.Errorf("%.3f of uniform samples are rejected at 0.05", share)
	}
}
