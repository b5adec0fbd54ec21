package density_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// If the density of u given s has the same integral at every s, the marginal of s is its prior.
func TestARestrictedPriorLeavesItsArgumentsTheirPrior(t *testing.T) {
	zeroSum, rising := []float64{1, 2, -3}, []float64{1, 2, 3} // the squares sum to 14, and the sizes to 6
	for _, c := range []struct {
		prior string
		u     []float64
		// given is the log density of u given s, up to a constant. A sum of 0 leaves 2 dimensions of the 3.
		given func(s float64) float64
	}{
		{"sum_to_zero[3] ~ normal(0, s)", zeroSum, func(s float64) float64 { return -2*math.Log(s) - 7/(s*s) }},
		{"sum_to_zero[3]; u ~ normal(0, s)", zeroSum, func(s float64) float64 { return -2*math.Log(s) - 7/(s*s) }},
		{"sum_to_zero[3] ~ laplace(0, s)", zeroSum, func(s float64) float64 { return -2*math.Log(s) - 6/s }},
		{"sum_to_zero[3] ~ normal(s, 1)", zeroSum, func(float64) float64 { return 0 }},
		{"sum_to_zero[3] ~ normal(0, s * [1, 2, 3])", zeroSum, func(s float64) float64 {
			return -2*math.Log(s) - 1.5/(s*s)
		}},
		{"sum_to_zero[3] ~ mvnormal(zeros(3), s * eye(3))", zeroSum, func(s float64) float64 {
			return -math.Log(s) - 7/s
		}},
		{"ordered[3] ~ normal(s, 1)", rising, func(s float64) float64 { return 6*s - 1.5*s*s }},
		{"positive_ordered[3] ~ exponential(s)", rising, func(s float64) float64 { return 3*math.Log(s) - 6*s }},
		{"positive_ordered[3] ~ normal(0, s)", rising, func(s float64) float64 { return -3*math.Log(s) - 7/(s*s) }},
		{"positive_ordered[3] ~ normal(s, 1)", rising, func(s float64) float64 {
			return 6*s - 1.5*s*s - 3*math.Log(distuv.UnitNormal.CDF(s))
		}},
	} {
		t.Run(c.prior, func(t *testing.T) {
			problem := ProblemOf(t, "prior { s ~ exponential(1); u: "+c.prior+" }")
			marginal := func(s float64) float64 {
				return Must(problem.LogDensity(t.Context(), mcl.Data{"s": s, "u": c.u})).LogPrior - c.given(s)
			}
			WantNear(t, "the log ratio of the marginal at 0.5 and at 2", marginal(0.5)-marginal(2), 1.5, 1e-10)
		})
	}
}

func TestEachVectorOfARestrictedArrayIsNormalised(t *testing.T) {
	problem := ProblemOf(t, "prior { s: positive; u: sum_to_zero[2, 3] ~ normal(0, s) }")
	at := func(s float64) float64 {
		return Must(problem.LogDensity(t.Context(), mcl.Data{"s": s, "u": [][]int{{0, 0, 0}, {0, 0, 0}}})).LogPrior
	}
	WantNear(t, "the log ratio", at(1)-at(2), 4*math.Log(2), 1e-10)
}

func TestFlatAddsNothingToTheDensity(t *testing.T) {
	step := distuv.UnitNormal.LogProb
	for prior, want := range map[string]float64{
		"h: real[3] ~ flat()":                                 0,
		"h: positive[3] ~ flat()":                             0,
		"h: real(0, 9)[3] ~ flat()":                           0,
		"h: ordered[3] ~ flat()":                              0,
		"h: real[3]; h[1] ~ flat(); h[2:] ~ normal(h[:2], 1)": step(1) + step(2),
		"h: real[3]; h[1] ~ flat(); for t in 2:3 { h[t] ~ normal(h[t - 1], 1) }": step(1) + step(2),
	} {
		got := Must(ProblemOf(t, "prior {"+prior+"}").LogDensity(t.Context(), mcl.Data{"h": []int{5, 6, 8}}))
		WantNear(t, "the log density of "+prior, got.LogPrior, want, 1e-12)
	}
}

func TestAFlatStartIsSampledButNotDrawn(t *testing.T) {
	const prior = "prior { h: real[2]; h[1] ~ flat(); h[2] ~ normal(h[1], 3) }"
	problem := ProblemOf(t, prior+" likelihood { 50 ~ normal(h[2], 4) }")
	start := VariableOf(t, Must(problem.Sample(t.Context(), mcl.SampleOptions{Seed: 1, ESS: 4000})), "h[1]")
	WantNear(t, "the mean", start.Mean, 50, 4*start.MCSEMean)
	WantNear(t, "the sd", start.SD, 5, 0.3)
	_, err := ProblemOf(t, prior).Sample(t.Context(), mcl.SampleOptions{Method: "forward"})
	WantError(t, err, "h has a flat prior, which cannot be drawn from")
}
