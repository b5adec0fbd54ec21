package sample_test

import (
	"math"
	"slices"
	"testing"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/diagnostic"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

func weigh(t *testing.T, likelihood string) *mcl.Posterior {
	problem := ProblemOf(t, "data { y: real[2] } prior { m ~ normal(0, 1) } likelihood {"+likelihood+"}",
		mcl.Data{"y": []float64{math.E, math.Exp(0.5)}})
	return Must(problem.Sample(t.Context(), mcl.SampleOptions{Method: "importance", Seed: 1, Draws: 5000}))
}

func TestTheEvidenceIsOfTheDataWhateverTheLeftSide(t *testing.T) {
	// The logs, 1 and 0.5, are normal with the covariance [[2, 1], [1, 2]]. The log Jacobian is minus their sum.
	want := -math.Log(2*math.Pi) - math.Log(3)/2 - 0.25 - 1.5
	for _, likelihood := range []string{
		"y ~ lognormal(m, 1)", "log(y) ~ normal(m, 1)", "for i in 1:2 { 2 * log(y[i]) ~ normal(2 * m, 2) }",
	} {
		post := weigh(t, likelihood)
		if post.LogEvidence == nil {
			t.Fatalf("%s has no evidence: %q", likelihood, post.Warnings)
		}
		WantNear(t, "the log evidence of "+likelihood, *post.LogEvidence, want, 0.03)
	}
}

func TestALeftSideThatCannotBeUndoneHasNoEvidence(t *testing.T) {
	post := weigh(t, "abs(y - 2) ~ normal(m, 1)")
	saysWhy := slices.ContainsFunc(post.Diagnostics, func(d diagnostic.Diagnostic) bool {
		return d.Code == diagnostic.NoCriterion
	})
	if post.LogEvidence != nil || !saysWhy {
		t.Errorf("the log evidence is %v, with the warnings %q", post.LogEvidence, post.Warnings)
	}
}
