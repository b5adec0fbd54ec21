package mcl_test

import (
	"math"
	"slices"
	"testing"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/diagnostic"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// The posterior of m has a density at 0, so 1 / m has no mean.
func TestARatioHasNoMeanWhereverItIsSummarised(t *testing.T) {
	problem := ProblemOf(t, "prior { m ~ normal(0, 1) }; likelihood { 1 ~ normal(m, 1) }; predict { r = 1 / m }")
	post := Must(problem.Sample(t.Context(), mcl.SampleOptions{Seed: 1}))
	for name, post := range map[string]*mcl.Posterior{
		"sample":     post,
		"summary":    Must(mcl.Summarize(t.Context(), post.Draws)),
		"importance": Must(problem.Sample(t.Context(), mcl.SampleOptions{Seed: 1, Method: "importance", ESS: 4000})),
		"predict":    Must(problem.Predict(t.Context(), post, mcl.PredictOptions{Seed: 1})),
	} {
		if !math.IsNaN(post.Mean("r").Values[0]) || len(post.Diagnostics) != 1 ||
			!post.Diagnostics.Has(diagnostic.HeavyTail) || !slices.Equal(post.Diagnostics[0].Variables, []string{"r"}) {
			t.Errorf("%s: the mean is %v, with %+v", name, post.Mean("r"), post.Diagnostics)
		}
	}
	if kept := Must(problem.Sample(t.Context(), mcl.SampleOptions{Seed: 1, Save: []string{"m"}})); kept.Warnings != nil {
		t.Errorf("a value that is not kept: got %q", kept.Warnings)
	}
}
