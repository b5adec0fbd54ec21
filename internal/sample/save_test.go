package sample_test

import (
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

func TestSamplingNeedsSomethingToSave(t *testing.T) {
	problem := ProblemOf(t, "prior { _x ~ normal(0, 1); none: real[0] ~ normal(0, 1) }")
	for _, method := range mcl.Samplers() {
		WantError(t, ErrorOf(problem.Sample(t.Context(), mcl.SampleOptions{Method: method})), "rename _x")
	}
}

func TestSavedNamesKeepClearOfTheSampler(t *testing.T) {
	for _, source := range []string{"prior { lp__ ~ normal(0, 1) }", "predict { total__ = 1 }"} {
		WantError(t, ErrorOf(BindSource(t, source, nil)), "__ cannot be saved")
	}
}

func TestSaveExplainsHiddenNames(t *testing.T) {
	problem := ProblemOf(t, "prior { _x ~ normal(0, 1); y = 2 * _x }")
	WantError(t, ErrorOf(problem.Sample(t.Context(), mcl.SampleOptions{Save: []string{"_x"}})), "never saved")
}

func TestSamplingRefusesAModelWhoseArraysAreAllEmpty(t *testing.T) {
	for _, likelihood := range []string{"", "likelihood { zeros(0) ~ normal(none, 1) }"} {
		problem := ProblemOf(t, "prior { none: real[0] ~ normal(0, 1) }\n"+likelihood)
		WantError(t, ErrorOf(problem.Sample(t.Context(), mcl.SampleOptions{})), "no parameters to sample")
	}
}
