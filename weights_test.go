package mcl_test

import (
	"math"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// tallied returns a table with a count for each row, and the same with each row repeated so often.
func tallied() (counted, repeated mcl.Data) {
	x, y, w := []float64{1, 2, 3, 4, 5, 6, 7}, []float64{2, 1, 4, 3, 7, 5, 9}, []float64{3, 1, 4, 0, 2, 5, 2}
	var xs, ys, ones []float64
	for i := range w {
		for range int(w[i]) {
			xs, ys, ones = append(xs, x[i]), append(ys, y[i]), append(ones, 1)
		}
	}
	return mcl.Data{"x": x, "y": y, "w": w}, mcl.Data{"x": xs, "y": ys, "w": ones}
}

func talliedModel(likelihood string) string {
	return `data { x: real[N]; y: int[N]; w: real[N] }
		prior { a ~ normal(0, 2); b ~ normal(0, 1) } likelihood { ` + likelihood + " }"
}

var weightedLikelihoods = []string{
	"y ~ weighted(poisson(exp(a + b * x)), w)",
	"for i in 1:N { y[i] ~ weighted(poisson(exp(a + b * x[i])), w[i]) }",
	"log(y) ~ weighted(normal(a + b * x, 0.5), w)",
	"y ~ weighted(censored(poisson(exp(a + b * x)), right=x > 5), w)",
}

func TestAWeightIsARepeatedRow(t *testing.T) {
	counted, repeated := tallied()
	for _, likelihood := range weightedLikelihoods {
		short := Must(ProblemOf(t, talliedModel(likelihood), counted).Fit(t.Context(), mcl.FitOptions{}))
		long := Must(ProblemOf(t, talliedModel(likelihood), repeated).Fit(t.Context(), mcl.FitOptions{}))
		WantNear(t, likelihood+": log likelihood", short.LogLikelihood, long.LogLikelihood, 1e-8)
		WantNear(t, likelihood+": BIC", short.BIC, long.BIC, 1e-8)
	}
}

// The missing label is "b" with odds of (1 - p) N(2; 3, 1) to p N(2; 0, 1).
func TestAMissingLabelIsImputed(t *testing.T) {
	for _, mean := range []string{"b[1] + b[2] * (g == \"b\")", "b[g]", "design(1, g) @ b", "design(g) @ b"} {
		problem := ProblemOf(t, `data { g: index(G)[N]; y: real[N]; b = [0, 3] }
			likelihood { g ~ categorical([0.75, 0.25]); y ~ normal(`+mean+", 1) }",
			mcl.Data{"g": []string{"a", "", "b"}, "y": []float64{0, 2, 3}})
		post := Must(problem.Sample(t.Context(), mcl.SampleOptions{Seed: 1}))
		odds, g := math.Exp(1.5)/3, VariableOf(t, post, "g[2]")
		WantNear(t, mean, g.Mean, 1+odds/(1+odds), 4.5*g.MCSEMean)
	}
}

func TestLeavingOutAWeightedRowLeavesOutOneCopy(t *testing.T) {
	counted, repeated := tallied()
	for _, likelihood := range weightedLikelihoods {
		var scores []mcl.Score
		for _, data := range []mcl.Data{counted, repeated} {
			candidates := []mcl.Candidate{{Problem: ProblemOf(t, talliedModel(likelihood), data)}}
			options := mcl.CompareOptions{Sample: mcl.SampleOptions{Seed: 1, ESS: 5000}}
			scores = append(scores, Must(mcl.Compare(t.Context(), candidates, options)).Models[0])
		}
		WantNear(t, likelihood+": elpd", scores[0].ELPD, scores[1].ELPD, 0.15)
		WantNear(t, likelihood+": its error", scores[0].SE, scores[1].SE, 0.1)
	}
}
