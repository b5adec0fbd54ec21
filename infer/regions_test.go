package infer

import (
	"context"
	"errors"
	"math"
	"testing"
	"time"

	"github.com/mcl-lang/mcl/diagnostic"
)

// twoModes has unit normal modes at ±20, the left one lower by the given amount.
func twoModes(lower float64) func() Target {
	return func() Target {
		return Pointwise(1, func(x, grad []float64) float64 {
			centre, level := math.Copysign(20, x[0]), min(0, math.Copysign(lower, x[0]))
			grad[0] = centre - x[0]
			return level - grad[0]*grad[0]/2
		})
	}
}

// wideAndNarrow has two modes of equal mass, which its last coordinate tells apart. One is far lower, and wider.
func wideAndNarrow() Target {
	const dim, width = 12, 10.0
	return Pointwise(dim+1, func(x, grad []float64) float64 {
		sd := 1.0
		if x[dim] < 0 {
			sd = width
		}
		grad[dim] = math.Copysign(20, x[dim]) - x[dim]
		logp := -grad[dim] * grad[dim] / 2
		for i := range dim {
			grad[i], logp = -x[i]/(sd*sd), logp-x[i]*x[i]/(2*sd*sd)-math.Log(sd)
		}
		return logp
	})
}

// banana is x ~ normal(0, 1) and y ~ normal(3 x², 0.1).
func banana() Target {
	return Pointwise(2, func(x, grad []float64) float64 {
		miss := (x[1] - 3*x[0]*x[0]) / 0.1
		grad[0], grad[1] = -x[0]+60*miss*x[0], -10*miss
		return -(x[0]*x[0] + miss*miss) / 2
	})
}

// neal is v ~ normal(0, 3), with two normals whose variance is exp(v).
func neal() Target {
	return Pointwise(3, func(x, grad []float64) float64 {
		logp, precision := -x[0]*x[0]/18-x[0], math.Exp(-x[0])
		grad[0] = -x[0]/9 - 1
		for i := 1; i < len(x); i++ {
			grad[i], grad[0] = -x[i]*precision, grad[0]+x[i]*x[i]*precision/2
			logp -= x[i] * x[i] * precision / 2
		}
		return logp
	})
}

func wantShareBelow(t *testing.T, result *Result, column int, level, want float64) {
	t.Helper()
	share, draws := 0.0, result.Draws.Column(result.Draws.Names[column])
	for _, x := range draws {
		if x < level {
			share += 1 / float64(len(draws))
		}
	}
	v := result.Summary[column]
	if math.Abs(share-want) > 4.5*math.Sqrt(want*(1-want)/min(v.ESSBulk, v.ESSTail)) || result.Faults != nil {
		t.Errorf("%g of %s is below %g, want %g; faults %q", share, v.Name, level, want, result.Faults)
	}
}

func TestEachModeGetsItsShare(t *testing.T) {
	for seed := range uint64(3) {
		result := sample(t, twoModes(100), Options{Seed: seed})
		checkMoments(t, result, []float64{20}, []float64{1})
		if result.Diagnostics != nil || result.Method != hmcMethod {
			t.Errorf("a negligible mode gave %s, and %v", result.Method, result.Diagnostics)
		}
		wantShareBelow(t, sample(t, twoModes(2), Options{Seed: seed, ESS: 10_000}), 0, 0, 1/(1+math.Exp(2)))
		wantShareBelow(t, sample(t, wideAndNarrow, Options{Seed: seed}), 12, 0, 0.5)
	}
}

func TestChainsThatCannotJumpSaySo(t *testing.T) {
	for _, chains := range []int{1, 16} {
		result := sample(t, twoModes(2), Options{Method: "nuts", Seed: 1, Chains: chains, Draws: 1500})
		if !result.Diagnostics.Faults().Has(diagnostic.SeveralPeaks) {
			t.Errorf("%d chains: %v", chains, result.Diagnostics)
		}
	}
}

func TestJumpsFollowABentRidge(t *testing.T) {
	result := sample(t, banana, Options{Method: TemperMethod, Seed: 1, ESS: 5000})
	checkMoments(t, result, []float64{0, 3}, []float64{1, math.Sqrt(18.01)})
}

func TestAFunnelIsEnteredOrNamed(t *testing.T) {
	const fifthPercentile = -3 * 1.6449
	wantShareBelow(t, sample(t, neal, Options{Seed: 1}), 0, fifthPercentile, 0.05)
	result := sample(t, neal, Options{Method: "nuts", Seed: 1, Step: 0.5, Draws: 4000})
	for _, d := range result.Diagnostics.Faults() {
		if d.Code == diagnostic.Funnel && d.Variables[0] == "x[1]" {
			return
		}
	}
	t.Errorf("a fixed step gave %v", result.Diagnostics)
}

func TestTheErrorOfTheEvidenceIsCalibrated(t *testing.T) {
	logTwoPi := math.Log(2 * math.Pi)
	cases := map[string]struct {
		target func() Target
		method string
		want   float64
	}{
		"log gamma":  {skewed.target, "hmc", math.Ln2},
		"walk":       {skewed.target, "metropolis", math.Ln2},
		"correlated": {correlated.target, "nuts", logTwoPi + math.Log(1-0.99*0.99)/2},
		"two modes":  {twoModes(1), "auto", logTwoPi/2 + math.Log(1+1/math.E)},
		"banana":     {banana, "temper", logTwoPi + math.Log(0.1)},
	}
	const seeds = 12
	squares := 0.0
	for name, c := range cases {
		for seed := range uint64(seeds) {
			e := sample(t, c.target, Options{Method: c.method, Seed: seed, Evidence: true}).Evidence
			z := (e.Log - c.want) / max(e.SE, 1e-6)
			if squares += z * z; !(math.Abs(z) < 4.5) || e.SE > evidenceGoal {
				t.Errorf("%s, seed %d: %+v, want %g", name, seed, *e, c.want)
			}
		}
	}
	if rms := math.Sqrt(squares / float64(seeds*len(cases))); rms < 0.65 || rms > 1.35 {
		t.Errorf("the errors are %.2f of their standard errors", rms)
	}
}

// With a fixed step there is no whitening, so the way to a standard normal needs many rungs.
func TestALadderReachesAFarTarget(t *testing.T) {
	const dim, centre, sd = 10, 3, 0.3
	far := func() Target {
		return Pointwise(dim, func(x, grad []float64) (logp float64) {
			for i := range x {
				z := (x[i] - centre) / sd
				grad[i], logp = -z/sd, logp-z*z/2
			}
			return logp
		})
	}
	e := sample(t, far, Options{Seed: 1, Step: 0.2, Evidence: true}).Evidence
	if want := dim * math.Log(sd*math.Sqrt(2*math.Pi)); !(math.Abs(e.Log-want) < 4*e.SE) {
		t.Errorf("got %+v, want %g", *e, want)
	}
}

// A target that ends the context after so many calls stops the run in each of its stages in turn.
func TestARunMayBeStoppedAnywhere(t *testing.T) {
	for calls := 1; calls < 400_000; calls = calls*3/2 + 1 {
		ctx, cancel := context.WithCancel(t.Context())
		inner, left := twoModes(1)().(*pointwise).f, calls
		waitedFor, _ := OpenCheckpoint(&disk{}, time.Hour) // with a checkpoint, no stage is left to run on alone
		_, err := Sample(ctx, func() Target {
			return Pointwise(1, func(x, grad []float64) float64 {
				if left--; left == 0 {
					cancel()
				}
				return inner(x, grad)
			})
		}, Options{Seed: 1, Threads: 1, Evidence: true, Checkpoint: waitedFor})
		if err != nil && !errors.Is(err, context.Canceled) {
			t.Fatalf("after %d calls: %v", calls, err)
		}
		cancel()
	}
}
