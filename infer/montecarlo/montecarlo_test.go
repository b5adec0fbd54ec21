package montecarlo

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/mcl-lang/mcl/infer"
)

// normals proposes from a standard normal. The target is mass times the density of normal(mean, sd).
type normals struct{ mean, sd, mass float64 }

func (n normals) logWeight(x float64) float64 {
	z := (x - n.mean) / n.sd
	return math.Log(n.mass/n.sd) + (x*x-z*z)/2
}

// bound is the largest weight, for an sd below 1.
func (n normals) bound() float64 { return math.Exp(n.logWeight(n.mean / (1 - n.sd*n.sd))) }

func (n normals) proposer() Proposer { return n }

func (normals) Dim() int { return 1 }

func (n normals) Propose(rng *rand.Rand) (points, logWeights []float64) {
	for range lanes {
		x := rng.NormFloat64()
		points, logWeights = append(points, x), append(logWeights, n.logWeight(x))
	}
	return points, logWeights
}

func (normals) Report(points []float64, _ *rand.Rand) []float64 { return points }

func (n normals) Slope(point []float64) (func(x, grad []float64) float64, []float64) {
	return func(x, grad []float64) float64 {
		grad[0] = x[0] - (x[0]-n.mean)/n.sd/n.sd
		return n.logWeight(x[0])
	}, point
}

func options(threads int) infer.Options {
	return infer.Options{Names: []string{"x"}, Seed: 1, Chains: 3, Draws: 4000, Threads: threads}
}

func wantNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %g, want %g ± %g", what, got, want, tolerance)
	}
}

func TestMethodsMatchClosedForms(t *testing.T) {
	standard, narrow := normals{0, 1, 1}, normals{1, 0.5, 3}
	for name, c := range map[string]struct {
		target                 normals
		run                    func(infer.Options) (*Result, error)
		acceptance, logWeights float64
	}{
		"forward": {standard, func(o infer.Options) (*Result, error) {
			return Forward(t.Context(), standard.proposer, o)
		}, 0, math.NaN()},
		"found bound": {narrow, func(o infer.Options) (*Result, error) {
			return Rejection(t.Context(), narrow.proposer, 0, o)
		}, 3 / narrow.bound(), math.Log(3)},
		"given bound": {narrow, func(o infer.Options) (*Result, error) {
			return Rejection(t.Context(), narrow.proposer, 30, o)
		}, 0.1, math.Log(3)},
		"importance": {narrow, func(o infer.Options) (*Result, error) {
			return Importance(t.Context(), narrow.proposer, o)
		}, 0, math.Log(3)},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := c.run(options(1))
			if err != nil || result.Faults != nil {
				t.Fatalf("got %v, %+v", err, result)
			}
			mean, sd := stat.MeanStdDev(result.Draws.Column("x"), nil)
			wantNear(t, "the mean of the draws", mean, c.target.mean, 0.06*c.target.sd)
			wantNear(t, "their sd", sd, c.target.sd, 0.04*c.target.sd)
			wantNear(t, "the summary's mean", result.Summary[0].Mean, c.target.mean, 4*result.Summary[0].MCSEMean)
			wantNear(t, "the acceptance", result.Acceptance, c.acceptance, 0.04*c.acceptance)
			if !math.IsNaN(c.logWeights) {
				wantNear(t, "the log of the mass", result.LogMeanWeight, c.logWeights, 0.05)
			}
			if again, _ := c.run(options(2)); !reflect.DeepEqual(again.Draws.Chains, result.Draws.Chains) {
				t.Error("threads changed the draws")
			}
		})
	}
}

// The weights of a target with the variance v above 1 have a Pareto tail of shape 1 - 1/v.
func TestSavedDrawsKeepTheirParetoK(t *testing.T) {
	for _, variance := range []float64{1.5, 100} {
		result, err := Importance(t.Context(), normals{0, math.Sqrt(variance), 1}.proposer, options(1))
		if err != nil {
			t.Fatal(err)
		}
		k, faults := Rejudge(result.Draws)
		wantNear(t, "Pareto k", *k, 1-1/variance, 0.25)
		if *k != result.ParetoK || (faults != nil) != (variance == 100) {
			t.Errorf("the run found k = %g, and its draws give %g with the faults %q", result.ParetoK, *k, faults)
		}
	}
}

func TestRejectionNeedsAnEnvelope(t *testing.T) {
	narrow := normals{1, 0.5, 3}
	result, err := Rejection(t.Context(), narrow.proposer, 0.99*narrow.bound(), options(1))
	if err != nil || !strings.Contains(strings.Join(result.Faults, ""), "above the bound") {
		t.Errorf("a bound that is too low: got %v, %+v", err, result)
	}
	for target, want := range map[normals]string{{0, 1.1, 1}: "no envelope", {0, 1, 0}: "density is zero"} {
		if _, err := Rejection(t.Context(), target.proposer, 0, options(1)); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", target, err, want)
		}
	}
}
