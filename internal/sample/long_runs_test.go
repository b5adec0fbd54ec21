package sample_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
	"github.com/mcl-lang/mcl/posterior"
)

const shifted = `prior { mu ~ normal(0, 1); nu ~ normal(0, 1) }
likelihood { 1 ~ normal(mu, 1) }`

func TestEveryMethodShardsSavesAndStreams(t *testing.T) {
	problem := ProblemOf(t, shifted)
	for _, method := range []string{"nuts", "hmc", "baoab", "eqn", "metropolis", "sgld", "rejection", "importance"} {
		var parts []*posterior.Draws
		for k := 1; k <= 2; k++ {
			var streamed []float64
			post, err := problem.Sample(t.Context(), mcl.SampleOptions{
				Method: method, Seed: 1, Draws: 500, Shard: mcl.Shard{K: k, N: 2}, Save: []string{"mu"},
				Stream: func(first int, d *posterior.Draws) {
					streamed = append(streamed[:first*len(d.Names)], d.Chains[0]...)
				},
			})
			if post == nil {
				t.Fatal(method, err)
			}
			if slices.Contains(post.Names, "nu") || len(post.Summary()) != 1 ||
				!slices.Equal(streamed, post.Chains[0]) {
				t.Errorf("%s kept %v, and streamed %d of %d numbers",
					method, post.Names, len(streamed), len(post.Chains[0]))
			}
			parts = append(parts, post.Draws)
		}
		if post, err := mcl.Summarize(t.Context(), parts...); err != nil || len(post.Chains) != 16 ||
			math.Abs(post.Summary()[0].Mean-0.5) > 0.06 {
			t.Errorf("%s: %v", method, err)
		}
	}
}

// resumed calls run with a checkpoint in the named file, of which a kill has left only a share.
func resumed[R any](t *testing.T, name string, share float64, run func(*mcl.Checkpoint) (R, error)) (R, error) {
	t.Helper()
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	info, _ := file.Stat()
	if err := file.Truncate(int64(share * float64(info.Size()))); err != nil {
		t.Fatal(err)
	}
	checkpoint, err := mcl.OpenCheckpoint(file, time.Nanosecond)
	if err != nil || checkpoint.Resumes() != (share > 0) {
		t.Fatalf("the checkpoint at %v does not resume as it should (%v)", share, err)
	}
	return run(checkpoint)
}

func TestGroupsResume(t *testing.T) {
	for name, source := range map[string]string{
		"predictions": `prior { mu ~ normal(0, 5); s ~ half_normal(1); a: real[N] ~ normal(mu, s) }
			likelihood { y ~ normal(a, 1) }
			predict { next ~ normal(mu, s) }`,
		"discrete": `prior { k ~ poisson(30); s ~ exponential(1) }
			likelihood { y ~ normal(k / 10, s + 1) }`,
	} {
		model, err := mcl.Compile(name, "data { y: real[N] }\n"+source)
		if err != nil {
			t.Fatal(err)
		}
		data := mcl.Data{"N": 5, "y": []float64{1, 2, 3, 4, 5}, "g": []string{"a", "b", "a", "b", "b"}}
		threads := 0
		run := func(c *mcl.Checkpoint) ([]mcl.Group[mcl.Posterior], error) {
			threads = threads%3 + 1 // so the groups take turns in some runs, and overlap in others
			return model.SampleBy(t.Context(), mcl.By{Column: "g"},
				mcl.SampleOptions{Seed: 1, Draws: 200, Threads: threads, Checkpoint: c}, data)
		}
		want, err := run(nil)
		if len(want) != 2 || want[0].Result == nil {
			t.Fatal(name, err)
		}
		file := filepath.Join(t.TempDir(), "checkpoint")
		for _, share := range []float64{0, 0.1, 0.4, 0.8} {
			got, err := resumed(t, file, share, run)
			if !slices.EqualFunc(got, want, func(a, b mcl.Group[mcl.Posterior]) bool {
				return reflect.DeepEqual(a.Result.Draws, b.Result.Draws)
			}) {
				t.Errorf("%s: resuming from %v of the checkpoint changed the draws (%v)", name, share, err)
			}
		}
		data["y"] = []float64{1, 2, 3, 4, 5.5}
		if _, err := resumed(t, file, 1, run); !errors.Is(err, mcl.ErrOtherRun) {
			t.Errorf("%s: with other data in the last group the error is %v", name, err)
		}
	}
}

func TestOddNumbersOfChainsResume(t *testing.T) {
	problem := ProblemOf(t, shifted)
	for _, chains := range []int{1, 3, 17} {
		run := func(c *mcl.Checkpoint) (*mcl.Posterior, error) {
			return problem.Sample(t.Context(), mcl.SampleOptions{Seed: 1, Chains: chains, ESS: 500, Checkpoint: c})
		}
		want, file := Must(run(nil)), filepath.Join(t.TempDir(), "checkpoint")
		for _, share := range []float64{0, 0.6} {
			if got := Must(resumed(t, file, share, run)); len(got.Chains) != chains ||
				!reflect.DeepEqual(got.Draws, want.Draws) {
				t.Errorf("resuming %d chains from %v of the checkpoint changed the draws", chains, share)
			}
		}
	}
}

func TestAwkwardLabelsKeepTheirShapeAndOrder(t *testing.T) {
	model := Must(mcl.Compile("m", `data { g: index(J)[N]; y: real[N] }
		prior { a: real[J, 2] ~ normal(0, 100) }
		likelihood { y ~ normal(a[g, 1], 0.01) }`))
	problem := Must(model.Bind(t.Context(), mcl.Data{"g": []string{"a,b", "=1", `a,"c"`}, "y": []int{2, 1, 3}}))
	post := Must(problem.Sample(t.Context(), mcl.SampleOptions{Seed: 1}))
	if mean := post.Mean("a"); !slices.Equal(mean.Shape, []int{3, 2}) ||
		math.Abs(mean.Values[2]-3)+math.Abs(post.Mean("a[a,b,1]").Values[0]-2) > 0.01 {
		t.Errorf("the means of %q are %v", post.Names, mean)
	}
}
