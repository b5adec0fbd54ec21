package mcl_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// Each call needs some megabytes. It is made with and without a limit of one, side by side.
func TestAContextLimitsTheMemoryOfItsOwnCalls(t *testing.T) {
	const rows = 200_000
	files := fstest.MapFS{
		"d.csv":  {Data: []byte("y\n" + strings.Repeat("1\n", rows))},
		"d.json": {Data: []byte(`{"y": [` + strings.Repeat("1,", rows) + "1]}")},
	}
	mean := Must(mcl.Compile("m", "data { y: real[N] }\nprior { mu: real }\nlikelihood { y ~ normal(mu, 1) }"))
	bind := func(file string) func(context.Context) error {
		return func(ctx context.Context) error { return ErrorOf(mean.Bind(ctx, mcl.File(files, file))) }
	}
	wide := ProblemOf(t, "prior { a: real[50_000] ~ normal(0, 1) }")
	for name, c := range map[string]struct {
		cause string
		call  func(context.Context) error
	}{
		"table": {"the data", bind("d.csv")},
		"JSON":  {"the data", bind("d.json")},
		"eval": {"variables", func(ctx context.Context) error {
			return ErrorOf(mcl.Eval(ctx, "x = 1:200_000; sum(x)", 1))
		}},
		"fit": {"evaluating", func(ctx context.Context) error {
			return ErrorOf(wide.Fit(ctx, mcl.FitOptions{MAP: true, Starts: 1}))
		}},
		"check": {"chains", func(ctx context.Context) error { return ErrorOf(wide.CheckGradient(ctx, 1, nil)) }},
		"draws": {"draws", func(ctx context.Context) error {
			return ErrorOf(meanProblem(t, "").Sample(ctx, mcl.SampleOptions{Seed: 1, Draws: 2000}))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			unlimited := make(chan error)
			go func() { unlimited <- c.call(t.Context()) }()
			err := c.call(mcl.WithMaxBytes(t.Context(), 1<<20))
			if !errors.Is(err, mcl.ErrMemory) || !strings.Contains(err.Error(), c.cause) {
				t.Errorf("with the limit the error is %v", err)
			}
			if err := <-unlimited; err != nil {
				t.Errorf("without it the error is %v", err)
			}
		})
	}
}
