package mcl_test

import (
	"errors"
	"math"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
	"github.com/mcl-lang/mcl/posterior"
)

func TestHoldingElementsIsLeavingThemOutOfTheModel(t *testing.T) {
	const lead = "data { y = [1, 2, 6] }; "
	for _, prior := range []string{
		"b: real[3] ~ normal(0, 2)", "b: real[3]; b ~ normal(0, 2)", "b: real[3] ~ normal(zeros(3), 2)",
		"b: real[3]; for k in 1:3 { b[k] ~ normal(0, 2) }", "b: real[3]; target += logpdf(normal(0, 2), b)",
	} {
		source := lead + "prior { " + prior + " }; likelihood { y ~ normal(b, 1) }"
		problem := ProblemOf(t, source, mcl.Set{"b[2]": "5"})
		fit := Must(problem.Fit(t.Context(), mcl.FitOptions{}))
		WantNear(t, prior+": AIC", fit.AIC, 4+3*math.Log(2*math.Pi)+9, 1e-9)
		post := Must(problem.Sample(t.Context(), mcl.SampleOptions{Seed: 1, Evidence: true}))
		WantNear(t, prior+": b[2]", post.Mean("b").Values[1], 5, 0)
		WantNear(t, prior+": b[3]", post.Mean("b").Values[2], 4.8, 0.1)
		WantNear(t, prior+": evidence", *post.LogEvidence, -1.5*math.Log(2*math.Pi)-math.Log(5)-3.7-4.5, 0.02)
		replicates := Must(problem.Predict(t.Context(), post, mcl.PredictOptions{}))
		WantNear(t, prior+": y[2]", replicates.Mean("y").Values[1], 5, 0.1)
		if _, err := ProblemOf(t, source).Predict(t.Context(), post, mcl.PredictOptions{}); !errors.Is(err, posterior.ErrOtherData) {
			t.Errorf("%s: the draws serve the model that holds nothing: %v", prior, err)
		}
	}
}

func TestEffectsStayEffectsWhenTheirSpreadIsHeld(t *testing.T) {
	for _, effects := range []string{"u: real[4] ~ normal(0, tau)", "z: real[4] ~ normal(0, 1); u = tau * z"} {
		problem := ProblemOf(t, "data { y = [1, 2, 3, 6] }; prior { m: real; tau: positive; "+effects+
			" }; likelihood { y ~ normal(m + u, 1) }", mcl.Set{"tau": "2"})
		fit := Must(problem.Fit(t.Context(), mcl.FitOptions{}))
		WantNear(t, effects, fit.LogLikelihood, -2*math.Log(10*math.Pi)-1.4, 1e-9)
	}
}
