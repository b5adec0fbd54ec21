package mcl_test

import (
	"strings"
	"testing"

	"github.com/mcl-lang/mcl"
)

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("the error is %v, want one with %q", err, text)
	}
}

func TestSamplingNeedsSomethingToSave(t *testing.T) {
	problem := problemOf(t, "prior { _x ~ normal(0, 1); none: real[0] ~ normal(0, 1) }")
	for _, method := range mcl.Samplers() {
		wantError(t, errorOf(problem.Sample(t.Context(), mcl.SampleOptions{Method: method})), "rename _x")
	}
}

func TestSavedNamesKeepClearOfTheSampler(t *testing.T) {
	for _, source := range []string{"prior { lp__ ~ normal(0, 1) }", "predict { total__ = 1 }"} {
		wantError(t, errorOf(bindSource(t, source, nil)), "__ cannot be saved")
	}
}

func TestSaveExplainsHiddenNames(t *testing.T) {
	problem := problemOf(t, "prior { _x ~ normal(0, 1); y = 2 * _x }")
	wantError(t, errorOf(problem.Sample(t.Context(), mcl.SampleOptions{Save: []string{"_x"}})), "never saved")
}

func TestSamplingRefusesAModelWhoseArraysAreAllEmpty(t *testing.T) {
	for _, likelihood := range []string{"", "likelihood { zeros(0) ~ normal(none, 1) }"} {
		problem := problemOf(t, "prior { none: real[0] ~ normal(0, 1) }\n"+likelihood)
		wantError(t, errorOf(problem.Sample(t.Context(), mcl.SampleOptions{})), "no parameters to sample")
	}
}
