package generate_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// atOnePoint has all its mass at m = 0.5, so the score of each observation is its log density there.
func atOnePoint(t *testing.T, kind, likelihood string, y []float64) mcl.Candidate {
	source := "data { y: " + kind + "[N] } prior { m: real } likelihood { " + likelihood + " }"
	return mcl.Candidate{
		Problem: ProblemOf(t, source, mcl.Data{"y": y}), Posterior: PointMass(100, numbersByName{"m": 0.5}),
	}
}

func TestPointwiseTermsAreOfTheDataWhateverTheLeftSide(t *testing.T) {
	y := []float64{0.5, 2, math.NaN(), 7}
	density := distuv.LogNormal{Mu: 0.5, Sigma: 2}
	want := []float64{density.LogProb(0.5), density.LogProb(2), density.LogProb(7)}
	for _, likelihood := range []string{
		"y ~ lognormal(m, 2)", "log(y) ~ normal(m, 2)", "for i in 1:N { log(y[i]) ~ normal(m, 2) }",
		"(1 - log(y)) / 2 ~ normal((1 - m) / 2, 1)", "sqrt(y) ~ lognormal(m / 2, 1)",
	} {
		candidate := atOnePoint(t, "real", likelihood, y)
		got, err := mcl.Compare(t.Context(), []mcl.Candidate{candidate}, mcl.CompareOptions{})
		if got == nil {
			t.Fatalf("%s: %v", likelihood, err)
		}
		if terms := got.Models[0].Pointwise; !floats.EqualApprox(terms, want, 1e-9) {
			t.Errorf("%s: the terms are %v, want %v", likelihood, terms, want)
		}
	}
}

func TestCompareRefusesAProbabilityAgainstADensity(t *testing.T) {
	y := []float64{1, 2, 4}
	for _, c := range []struct{ kind, first, second string }{
		{"int", "y ~ poisson(exp(m))", "y ~ normal(m, 1)"},
		{"int", "log(y) ~ normal(m, 1)", "y ~ poisson(exp(m))"},
		{"int", "y ~ normal(m, 1)", "target += logpdf(poisson(exp(m)), y)"},
		{"real", "y ~ normal(m, 1)", "y ~ censored(normal(m, 1), right=y > 3)"},
	} {
		t.Run(c.first+" against "+c.second, func(t *testing.T) {
			candidates := []mcl.Candidate{atOnePoint(t, c.kind, c.first, y), atOnePoint(t, c.kind, c.second, y)}
			err := ErrorOf(mcl.Compare(t.Context(), candidates, mcl.CompareOptions{}))
			WantError(t, err, "a probability")
			WantError(t, err, "a density")
		})
	}
}
