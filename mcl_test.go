package mcl_test

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"math"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
	"github.com/mcl-lang/mcl/posterior"
)

// With y = 1, 2, 3 the posterior of mu is normal(1.5, 0.5).
const meanModel = `data { y: real[N] }
prior { mu ~ normal(0, 1) }
likelihood { y ~ normal(mu, 1) }
`

func meanProblem(t *testing.T, moreSource string) *mcl.Problem {
	return Must(Must(mcl.Compile("mean.mcl", meanModel+moreSource)).Bind(t.Context(), mcl.Data{"y": []int{1, 2, 3}}))
}

func TestSampleFindsTheConjugatePosterior(t *testing.T) {
	post := Must(meanProblem(t, "").Sample(t.Context(), mcl.SampleOptions{Seed: 1, ESS: 4000}))
	mu := post.Summary()[0]
	if mu.Name != "mu" || math.Abs(mu.Mean-1.5) > 4*mu.MCSEMean || math.Abs(mu.SD-0.5) > 0.04 || mu.ESSBulk < 4000 {
		t.Errorf("got %+v", mu)
	}
}

func TestEverySourceGivesTheSameDensity(t *testing.T) {
	files := fstest.MapFS{"y.csv": {Data: []byte("y\n1\n2\n3\n")}, "y.json": {Data: []byte(`{"y": [1, 2, 3]}`)}}
	model := Must(mcl.Compile("mean.mcl", meanModel))
	constant := math.Log(2*math.Pi) / 2
	for name, source := range map[string]mcl.Source{
		"slice":  mcl.Data{"y": []float64{1, 2, 3}},
		"vector": mcl.Data{"y": mat.NewVecDense(3, []float64{1, 2, 3})},
		"table":  mcl.File(files, "y.csv"),
		"JSON":   mcl.File(files, "y.json"),
		"set":    mcl.Set{"y": "1:3"},
	} {
		d := Must(Must(model.Bind(t.Context(), source)).LogDensity(t.Context(), mcl.Data{"mu": 1}))
		if math.Abs(d.LogPrior+constant+0.5)+math.Abs(d.LogLikelihood+3*constant+2.5)+
			math.Abs(d.Gradient[0].Values[0]-2) > 1e-12 {
			t.Errorf("%s: got %+v", name, d)
		}
	}
	if _, err := model.Bind(t.Context(), mcl.File(files, "absent.csv")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestErrorsCarryTheirPosition(t *testing.T) {
	for source, want := range map[string]string{
		"prior {\n  mu ~ normal(0, sigma) }":       "m.mcl:2:18",
		"data {\n  y: real }":                      "m.mcl:2:3",
		meanModel + "infer {\n  chians = 4 }":      "m.mcl:5:3",
		meanModel + "infer {\nchains = 1.5 }":      "m.mcl:5:",
		meanModel + "infer {\nmethod = nutz }":     "m.mcl:5:",
		meanModel + "infer {\ntarget_accept = 2 }": "m.mcl:5:",
	} {
		model, err := mcl.Compile("m.mcl", source)
		if err == nil {
			_, err = model.Bind(t.Context())
		}
		if placed, ok := errors.AsType[*mcl.Error](err); !ok || !strings.HasPrefix(placed.Span.String(), want) {
			t.Errorf("%q: got %v, want an error at %s", source, err, want)
		}
	}
}

func TestOptionsOverrideTheInferBlock(t *testing.T) {
	const block = "infer { seed = 9e10; chains = 4; draws = 2000; max_time = 600 }"
	defaults := Must(mcl.Compile("m.mcl", meanModel+block)).Defaults()
	if defaults.Seed != 9e10 || defaults.Chains != 4 || defaults.Draws != 2000 || defaults.MaxTime != 10*time.Minute {
		t.Errorf("the defaults are %+v", defaults)
	}
	post := Must(meanProblem(t, block).Sample(t.Context(), mcl.SampleOptions{Chains: 8}))
	if post.Seed != 9e10 || len(post.Chains) != 8 || post.Len() != 2000 {
		t.Errorf("got seed %d, and %d chains of %d draws", post.Seed, len(post.Chains), post.Len())
	}
}

func TestBadOptionsAreErrors(t *testing.T) {
	problem := meanProblem(t, "")
	for _, options := range []mcl.SampleOptions{
		{Method: "guess"}, {Chains: -1}, {Threads: -1}, {Draws: -1}, {ESS: math.NaN()}, {TargetAccept: 1},
		{Step: math.Inf(1)}, {MaxBytes: 1}, {Draws: math.MaxInt}, {Init: mcl.Data{"nu": 1}},
		{Init: mcl.Data{"mu": []int{1, 2}}},
	} {
		if post, err := problem.Sample(t.Context(), options); post != nil || err == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
}

func TestUntrustedDrawsComeWithTheirFaults(t *testing.T) {
	post, err := meanProblem(t, "").Sample(t.Context(), mcl.SampleOptions{Seed: 1, Draws: 10})
	if !errors.Is(err, mcl.ErrUntrusted) || post == nil || post.Len() != 10 || len(post.Faults) == 0 {
		t.Errorf("got %v and %v", post, err)
	}
}

func TestCancellingKeepsTheDrawsSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	const planned = 20_000
	post, err := meanProblem(t, "").Sample(ctx,
		mcl.SampleOptions{Seed: 1, Draws: planned, Thin: 2, Progress: func(p mcl.Progress) {
			if !p.Warmup && p.Draws > 0 {
				cancel()
			}
		}})
	if !errors.Is(err, context.Canceled) || post == nil {
		t.Fatalf("got %v", err)
	}
	if post.Len() == 0 || post.Len() == planned {
		t.Errorf("got %d draws of %d", post.Len(), planned)
	}
}

func TestConcurrentRunsOfOneSeedAgree(t *testing.T) {
	problem := meanProblem(t, "")
	var posts [3]*mcl.Posterior
	var group sync.WaitGroup
	for i := range posts {
		group.Go(func() { posts[i] = Must(problem.Sample(t.Context(), mcl.SampleOptions{Seed: 3, Threads: i + 1})) })
	}
	group.Wait()
	for i, post := range posts {
		if !reflect.DeepEqual(post.Chains, posts[0].Chains) {
			t.Errorf("%d threads give other draws than one", i+1)
		}
	}
}

func TestSavedDrawsKeepTheirSummary(t *testing.T) {
	post := Must(meanProblem(t, "").Sample(t.Context(), mcl.SampleOptions{Seed: 1}))
	var file bytes.Buffer
	if err := post.WriteCSV(&file, 1); err != nil {
		t.Fatal(err)
	}
	read := Must(mcl.Summarize(t.Context(), Must(posterior.ReadCSV("draws.csv", &file))))
	if !reflect.DeepEqual(read.Summary(), post.Summary()) {
		t.Errorf("got\n%v\nwant\n%v", read.Summary(), post.Summary())
	}
}

func TestGradientCheckTellsSmoothFromJumping(t *testing.T) {
	for source, want := range map[string]bool{
		"prior { x ~ student_t(3, 1, 2) }":                         true,
		"prior { x ~ normal(1, 1); target += where(x > 0, 5, 0) }": false,
	} {
		problem := Must(Must(mcl.Compile("m.mcl", source)).Bind(t.Context()))
		if check := Must(problem.CheckGradient(t.Context(), 1, mcl.Data{"x": 0})); check.Checked != 1 ||
			check.Agrees() != want {
			t.Errorf("%s: got %+v", source, check)
		}
	}
}

func TestAParameterThatNeverMovesIsAFault(t *testing.T) {
	// The numbers near 1e18 are 128 apart, and the posterior of m has a standard deviation of 1.
	model, err := mcl.Compile("stuck.mcl",
		"data { y = 1e18 }\nprior { m ~ normal(0, 1e20); a ~ normal(0, 1) }\nlikelihood { y ~ normal(m, 1) }")
	if err != nil {
		t.Fatal(err)
	}
	problem, err := model.Bind(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := problem.Sample(t.Context(), mcl.SampleOptions{Seed: 1}); !errors.Is(err, mcl.ErrUntrusted) {
		t.Errorf("got %v, want a result that is not trusted", err)
	}
}

func TestSavedDrawsKeepTheirParetoK(t *testing.T) {
	post := Must(meanProblem(t, "").Sample(t.Context(), mcl.SampleOptions{Method: "importance", Seed: 1}))
	if again := Must(mcl.Summarize(t.Context(), post.Draws)); again.ParetoK == nil || *again.ParetoK != *post.ParetoK {
		t.Errorf("k is %v, and was %v", again.ParetoK, *post.ParetoK)
	}
}

func TestDivergencesCountThoseThatWereThinnedAway(t *testing.T) {
	// A step that is fixed far above the posterior's width diverges in almost every transition.
	post, _ := meanProblem(t, "").Sample(t.Context(), mcl.SampleOptions{
		Method: "nuts", Seed: 1, Step: 100, Draws: 10, Thin: 5,
	})
	if kept := post.Len() * len(post.Chains); post.Divergences() <= kept {
		t.Errorf("%d divergences are counted beside %d kept draws", post.Divergences(), kept)
	}
}
