package mcl_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// grouped returns a logistic regression with an effect for each group.
func grouped(rows, groups int) (*mcl.Model, mcl.Data) {
	rng := rand.New(rand.NewPCG(1, 1))
	x, y, g := make([]float64, rows), make([]int, rows), make([]int, rows)
	for i := range rows {
		x[i], y[i], g[i] = rng.NormFloat64(), rng.IntN(2), i%groups+1
	}
	return Must(mcl.Compile("grouped.mcl", `data { x: real[N]; y: int(0, 1)[N]; g: index(J)[N] }
		prior { tau ~ half_normal(1); a: real[J] ~ normal(0, tau); b ~ normal(0, 1) }
		likelihood { y ~ bernoulli(logit=a[g] + b * x) }`)), mcl.Data{"x": x, "y": y, "g": g}
}

// A function that never returns stands for any step that cannot be interrupted.
func TestCancelledCallsDoNotWaitForASlowStep(t *testing.T) {
	for name, call := range map[string]func(context.Context, *mcl.Problem) error{
		"Sample": func(ctx context.Context, p *mcl.Problem) error {
			return ErrorOf(p.Sample(ctx, mcl.SampleOptions{}))
		},
		"Fit": func(ctx context.Context, p *mcl.Problem) error { return ErrorOf(p.Fit(ctx, mcl.FitOptions{})) },
		"LogDensity": func(ctx context.Context, p *mcl.Problem) error {
			return ErrorOf(p.LogDensity(ctx, mcl.Data{"a": 1, "k": 1}))
		},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		stuck := decay()
		stuck.Value = func([]float64) float64 {
			cancel()
			<-t.Context().Done()
			return 0
		}
		if err := call(ctx, decayProblem(t, "y ~ normal(decay(t, a, k), 1)", "", stuck)); !errors.Is(err,
			context.Canceled) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestALargeCancelledRunKeepsItsDrawsAndCanBeSummarised(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	post, err := meanProblem(t, "predict { z ~ normal(zeros(100), 1) }").Sample(ctx, mcl.SampleOptions{
		Seed: 1, Draws: 2000, Progress: func(p mcl.Progress) {
			if !p.Warmup && p.Draws >= 1000 {
				cancel()
			}
		},
	})
	if !errors.Is(err, context.Canceled) || post.Len() < 1000 || post.Len() == 2000 {
		t.Fatalf("got %d draws and %v", post.Len(), err)
	}
	if z := post.Mean("z").Values; len(z) != 100 || math.Abs(z[99]) > 0.05 {
		t.Errorf("the means of standard normals are %v", z)
	}
}

// BenchmarkCancel cancels each call at times from 10 ms to 2.5 s, and reports the longest wait for it to return.
func BenchmarkCancel(b *testing.B) {
	type call func(context.Context) error
	bound := func(model *mcl.Model, data mcl.Data) *mcl.Problem { return Must(model.Bind(b.Context(), data)) }
	sample := func(p *mcl.Problem, o mcl.SampleOptions) call {
		return func(ctx context.Context) error { return ErrorOf(p.Sample(ctx, o)) }
	}
	small := func(prior string) *mcl.Problem { return bound(Must(mcl.Compile("m", "prior { "+prior+" }")), nil) }
	for _, c := range []struct {
		name    string
		prepare func() call
	}{
		{"Bind", func() call {
			model, data := grouped(5_000_000, 1000)
			return func(ctx context.Context) error { return ErrorOf(model.Bind(ctx, data)) }
		}},
		{"Sample/rows", func() call { return sample(bound(grouped(2_000_000, 1000)), mcl.SampleOptions{}) }},
		{"Sample/parameters", func() call { return sample(bound(grouped(200_000, 100_000)), mcl.SampleOptions{}) }},
		{"Sample/wide", func() call { return sample(bound(grouped(10_000, 2000)), mcl.SampleOptions{}) }},
		{"Sample/long", func() call {
			return sample(small("x ~ normal(0, 1)"), mcl.SampleOptions{Method: "hmc", Draws: 200_000})
		}},
		{"Sample/forward", func() call {
			return sample(small("x: real[1000] ~ normal(0, 1)"), mcl.SampleOptions{Draws: 1000})
		}},
		{"Fit", func() call {
			_, data := grouped(2_000_000, 1000)
			p := bound(Must(mcl.Compile("m", `data { x: real[N]; y: int(0, 1)[N]; g: index(J)[N] }
				prior { a: real[J]; b: real }
				likelihood { y ~ bernoulli(logit=a[g] + b * x) }`)), data)
			return func(ctx context.Context) error { return ErrorOf(p.Fit(ctx, mcl.FitOptions{})) }
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			var longest time.Duration
			for b.Loop() {
				for after := 10 * time.Millisecond; after < 3*time.Second; after *= 3 {
					run := c.prepare()
					ctx, cancel := context.WithTimeout(b.Context(), after)
					deadline, _ := ctx.Deadline()
					if err := run(ctx); err != nil && ctx.Err() == nil {
						b.Fatal(err)
					}
					longest = max(longest, time.Since(deadline))
					cancel()
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(longest.Seconds()*1000, "ms-to-stop")
		})
	}
}
