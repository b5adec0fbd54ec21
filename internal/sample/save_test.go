package sample_test

import (
	"cmp"
	"errors"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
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

const manyEffects = `prior { mu ~ normal(0, 1); a: real[400] ~ student_t(5, 0, 1) }
likelihood { 1 ~ normal(mu, 1) }`

// Four chains of 600 draws take 7.8 MB if they hold the 400 effects.
func TestLongArraysThatAreNotSavedTakeNoRoom(t *testing.T) {
	problem := ProblemOf(t, manyEffects)
	options := mcl.SampleOptions{Seed: 1, Chains: 4, Draws: 600, MaxBytes: 2 << 20}
	if _, err := problem.Sample(t.Context(), options); !errors.Is(err, mcl.ErrMemory) {
		t.Errorf("with all saved the error is %v", err)
	}
	options.Save = []string{"mu", "a[7]"}
	post, _ := problem.Sample(t.Context(), options)
	WantNear(t, "mu", VariableOf(t, post, "mu").Mean, 0.5, 0.06)
	WantNear(t, "the 95% quantile of a[7]", VariableOf(t, post, "a[7]").Q95, 2.015, 0.35)
}

func TestArraysThatAreNotSavedAreStillJudged(t *testing.T) {
	// The step is far too short for the effects, and suits mu.
	problem := ProblemOf(t, `prior { mu ~ normal(0, 1); a: real[300] ~ student_t(5, 0, 1000) }`)
	post, err := problem.Sample(t.Context(), mcl.SampleOptions{
		Seed: 1, Method: "hmc", Step: 0.5, Warmup: 20, Draws: 300, Save: []string{"mu"},
	})
	if !errors.Is(err, mcl.ErrUntrusted) || !strings.Contains(post.Faults[0], "R-hat is above 1.01 for a[") {
		t.Errorf("the error is %v", err)
	}
}

func TestMomentsResumeOnAnyThreads(t *testing.T) {
	problem, name := ProblemOf(t, manyEffects), filepath.Join(t.TempDir(), "checkpoint")
	var whole *mcl.Posterior
	for i, share := range []float64{0, 0.9, 0.6} {
		post, _ := resumed(t, name, share, func(c *mcl.Checkpoint) (*mcl.Posterior, error) {
			return problem.Sample(t.Context(), mcl.SampleOptions{
				Seed: 1, Chains: 4, Draws: 90, Threads: i + 1, Save: []string{"mu"}, Checkpoint: c,
			})
		})
		whole = cmp.Or(whole, post)
		// The faults quote the worst R-hats of the effects.
		if !reflect.DeepEqual(post.Chains, whole.Chains) || !slices.Equal(post.Faults, whole.Faults) ||
			!strings.Contains(post.Faults[0], "a[") {
			t.Errorf("from %v of the checkpoint the faults are %v, and were %v", share, post.Faults, whole.Faults)
		}
	}
}
