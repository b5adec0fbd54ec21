package mcl_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
	"github.com/mcl-lang/mcl/posterior"
)

func TestMisuseIsAnError(t *testing.T) {
	ctx, model, p := t.Context(), Must(mcl.Compile("mean.mcl", meanModel)), meanProblem(t, "")
	post := Must(p.Sample(ctx, mcl.SampleOptions{}))
	ragged := &mcl.Posterior{Draws: &posterior.Draws{Names: []string{"mu"}, Chains: [][]float64{{1, 2}, {1}}}}
	predict := func(post *mcl.Posterior, o mcl.PredictOptions) error { return ErrorOf(p.Predict(ctx, post, o)) }
	compare := func(post *mcl.Posterior, o mcl.CompareOptions) error {
		return ErrorOf(mcl.Compare(ctx, []mcl.Candidate{{Problem: p, Posterior: post}}, o))
	}
	for name, call := range map[string]func() error{
		"no point":        func() error { return ErrorOf(p.LogDensity(ctx, nil)) },
		"no grid":         func() error { return ErrorOf(p.Scan(ctx, mcl.ScanOptions{})) },
		"no drop":         func() error { return ErrorOf(p.Surf(ctx, mcl.SurfOptions{})) },
		"no column":       func() error { return ErrorOf(model.SampleBy(ctx, mcl.By{}, mcl.SampleOptions{})) },
		"no draws":        func() error { return ErrorOf(mcl.Summarize(ctx)) },
		"nil draws":       func() error { return ErrorOf(mcl.Summarize(ctx, nil)) },
		"empty draws":     func() error { return ErrorOf(mcl.Summarize(ctx, &posterior.Draws{})) },
		"ragged summary":  func() error { return ErrorOf(mcl.Summarize(ctx, ragged.Draws)) },
		"nil group":       func() error { return ErrorOf(mcl.SummarizeGroups(ctx, posterior.Group{})) },
		"no posterior":    func() error { return predict(nil, mcl.PredictOptions{}) },
		"zero posterior":  func() error { return predict(&mcl.Posterior{}, mcl.PredictOptions{}) },
		"ragged predict":  func() error { return predict(ragged, mcl.PredictOptions{}) },
		"ragged evaluate": func() error { return ErrorOf(p.Evaluate(ctx, ragged, "mu", 1)) },
		"ragged compare":  func() error { return compare(ragged, mcl.CompareOptions{}) },
		"nothing to say":  func() error { return ErrorOf(p.Evaluate(ctx, post, "", 1)) },
		"negative memory": func() error { return predict(post, mcl.PredictOptions{MaxBytes: -1}) },
		"no candidates":   func() error { return ErrorOf(mcl.Compare(ctx, nil, mcl.CompareOptions{})) },
		"a zero candidate": func() error {
			return ErrorOf(mcl.Compare(ctx, []mcl.Candidate{{}}, mcl.CompareOptions{}))
		},
		"no store": func() error { return ErrorOf(mcl.OpenCheckpoint(nil, 0)) },
	} {
		t.Run(name, func(t *testing.T) {
			defer failOnPanic(t)
			if call() == nil {
				t.Error("there is no error")
			}
		})
	}
}

func failOnPanic(t *testing.T) {
	if cause := recover(); cause != nil {
		t.Error("panic:", cause)
	}
}

// extremes returns the options with each of their numbers in turn set to values that make no sense.
func extremes[T any](options T) map[string]T {
	all := map[string]T{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		for _, x := range []float64{-1, math.NaN(), math.Inf(1)} {
			changed := options
			switch v := reflect.ValueOf(&changed).Elem().FieldByIndex(field.Index); {
			case v.CanFloat():
				v.SetFloat(x)
			case v.CanInt() && x == -1:
				v.SetInt(-1)
			case v.CanInt() && x > 0 &&
				strings.Contains("Chains Draws Threads MaxBytes MaxTime Batch Points", field.Name):
				v.SetInt(math.MaxInt) // the others only ask for a long run
			default:
				continue
			}
			all[fmt.Sprint(field.Name, "=", x)] = changed
		}
	}
	return all
}

func tryExtremes[O, R any](t *testing.T, base O, call func(O) (*R, error)) {
	for name, options := range extremes(base) {
		t.Run(name, func(t *testing.T) {
			defer failOnPanic(t)
			if result, err := call(options); result == nil && err == nil {
				t.Error("there is neither a result nor an error")
			}
		})
	}
}

func TestExtremeOptionsNeverPanic(t *testing.T) {
	ctx, p := t.Context(), meanProblem(t, "")
	for _, method := range mcl.Samplers() {
		t.Run(method, func(t *testing.T) {
			tryExtremes(t, mcl.SampleOptions{Method: method, Draws: 10},
				func(o mcl.SampleOptions) (*mcl.Posterior, error) { return p.Sample(ctx, o) })
		})
	}
	post := Must(p.Sample(ctx, mcl.SampleOptions{}))
	tryExtremes(t, mcl.FitOptions{}, func(o mcl.FitOptions) (*mcl.Fit, error) { return p.Fit(ctx, o) })
	tryExtremes(t, mcl.SurfOptions{Drop: 1}, func(o mcl.SurfOptions) (*mcl.Surface, error) { return p.Surf(ctx, o) })
	tryExtremes(t, mcl.PredictOptions{}, func(o mcl.PredictOptions) (*mcl.Posterior, error) {
		return p.Predict(ctx, post, o)
	})
	tryExtremes(t, mcl.SampleOptions{}, func(o mcl.SampleOptions) (*mcl.Comparison, error) {
		return mcl.Compare(ctx, []mcl.Candidate{{Problem: p, Posterior: post}},
			mcl.CompareOptions{Sample: o, MaxBytes: o.MaxBytes})
	})
}

func TestTheDrawsStayWithinTheMemoryCap(t *testing.T) {
	const limit = 1 << 20
	for _, method := range []string{"auto", "metropolis", "rejection", "importance"} {
		post, err := meanProblem(t, "").Sample(t.Context(), mcl.SampleOptions{
			Method: method, Seed: 1, ESS: 1e7, MaxBytes: limit,
		})
		if held := 8 * len(post.Chains) * len(post.Chains[0]); !errors.Is(err, mcl.ErrUntrusted) || held > limit {
			t.Errorf("%s holds %d bytes, with the error %v", method, held, err)
		}
	}
	model, data := grouped(100_000, 10)
	if _, err := Must(model.Bind(t.Context(), data)).Sample(t.Context(),
		mcl.SampleOptions{MaxBytes: 1000}); err == nil || !strings.Contains(err.Error(), "too large") {
		t.Errorf("got %v", err)
	}
}

// Every call, made at once on one new problem, gives what it gives alone.
func TestOneProblemServesConcurrentCalls(t *testing.T) {
	ctx := t.Context()
	model, data := grouped(60, 3)
	post := Must(Must(model.Bind(ctx, data)).Sample(ctx, mcl.SampleOptions{Seed: 1}))
	calls := []func(*mcl.Problem) any{
		func(p *mcl.Problem) any { return Must(p.Sample(ctx, mcl.SampleOptions{Seed: 1})).Chains },
		func(p *mcl.Problem) any { return ErrorOf(p.Fit(ctx, mcl.FitOptions{MAP: true})) },
		func(p *mcl.Problem) any {
			return Must(p.LogDensity(ctx, mcl.Data{"tau": 1, "a": []int{1, 2, 3}, "b": 0}))
		},
		func(p *mcl.Problem) any { return Must(p.CheckGradient(ctx, 1, nil)) },
		func(p *mcl.Problem) any { return Must(p.Predict(ctx, post, mcl.PredictOptions{Draws: 64})).Chains },
		func(p *mcl.Problem) any {
			return Must(p.Predict(ctx, post, mcl.PredictOptions{New: []mcl.Source{mcl.Data{"x": 1, "g": 9}}})).Chains
		},
		func(p *mcl.Problem) any { return Must(p.Evaluate(ctx, post, "a[1] > b", 1)).Chains },
		func(p *mcl.Problem) any {
			c, _ := mcl.Compare(ctx, []mcl.Candidate{{Problem: p, Posterior: post}}, mcl.CompareOptions{})
			return c.String()
		},
		func(*mcl.Problem) any { return Must(model.Simulate(ctx, 1, data)).String() },
		func(*mcl.Problem) any { return Must(model.Bind(ctx, data)).Sizes() },
		func(*mcl.Problem) any { return post.WriteCSV(io.Discard, 1) },
	}
	shared, alone := Must(model.Bind(ctx, data)), Must(model.Bind(ctx, data))
	var group sync.WaitGroup
	results := make([]any, 2*len(calls))
	for i := range results {
		group.Go(func() { results[i] = calls[i/2](shared) })
	}
	group.Wait()
	for i, call := range calls {
		if want := call(alone); !reflect.DeepEqual(results[2*i], want) || !reflect.DeepEqual(results[2*i+1], want) {
			t.Errorf("call %d gives another result beside others", i)
		}
	}
}
