package compare_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

func wavyData() mcl.Data {
	y, lag, counts, marks := make([]float64, rows), make([]float64, rows), make([]int, rows), make([]int, rows)
	for i := range y {
		y[i], counts[i], marks[i] = 2+math.Sin(float64(i*i)), i%5, i/20
		lag[i] = math.Log(y[max(i-1, 0)])
	}
	data := dataWith(y)
	data["lag"], data["k"], data["c"] = lag, counts, marks
	return data
}

func candidateOf(t *testing.T, prior, likelihood string) mcl.Candidate {
	const data = "data { y: real[N]; x: real[N]; g: index(J)[N]; lag: real[N]; k: int[N]; c: int[N]; one = 0 * x }"
	source := data + "prior { m ~ lognormal(0, 1); " + prior + "} likelihood {" + likelihood + "}"
	return mcl.Candidate{Problem: ProblemOf(t, source, wavyData())}
}

func TestWhatCannotBeRankedIsRefused(t *testing.T) {
	var (
		plain  = candidateOf(t, "", "y ~ normal(m, 1)")
		counts = candidateOf(t, "", "k ~ poisson(m)")
		marked = candidateOf(t, "", "k ~ censored(poisson(m), right=c)")
		walk   = candidateOf(t, "a: real[N]; a[1] ~ normal(0, 1); a[2:N] ~ normal(a[1:N - 1], m)", "y ~ normal(a, 1)")
		sum    = candidateOf(t, "e: real[N] ~ normal(0, 1)", "y ~ normal(m * cumsum(e), 1)")
		loop   = candidateOf(t, "", "for t in 2:N { y[t] ~ normal(m * y[t - 1], 1) }")
		lagged = candidateOf(t, "", "y ~ normal(m * lag, 1)")
		future = mcl.CompareOptions{Score: mcl.ByFuture}
	)
	const series = "use --score future"
	for name, c := range map[string]struct {
		first, second mcl.Candidate
		options       mcl.CompareOptions
		says          string
	}{
		"a loop over the past": {first: walk, second: loop, says: series},
		"a lagged column":      {first: lagged, second: sum, says: series},
		"the past in the prior block": {
			first: candidateOf(t, "mu = m * y[1:N - 1]", "y[2:N] ~ normal(mu, 1)"), second: walk, says: series,
		},
		"blocks of a series":  {walk, lagged, mcl.CompareOptions{LeaveOut: "g"}, series},
		"the future of both":  {walk, loop, future, ""},
		"independent effects": {first: lagged, second: candidateOf(t, "a: real[N] ~ normal(0, m)", "y ~ normal(a, 1)")},
		"a statistic":         {first: walk, second: candidateOf(t, "", "y ~ normal(m * mean(y), 1)")},
		"a series in reverse": {
			plain, candidateOf(t, "", "y[1:N - 1] ~ normal(m * y[2:N], 1)"), future, "in the order of time",
		},
		"some rows censored": {
			first: plain, second: candidateOf(t, "", "y ~ censored(normal(m, 1), right=c)"),
			says: "y[21]",
		},
		"censored counts": {first: counts, second: marked, says: "the probability of at least its value"},
		"censored on other sides": {
			first: marked, second: candidateOf(t, "", "k ~ censored(poisson(m), left=c)"), says: "at most its value",
		},
		"other weights":         {first: plain, second: candidateOf(t, "", "y ~ weighted(normal(m, 1), 2)"), says: "a weight of 2"},
		"counts censored alike": {first: marked, second: candidateOf(t, "", "k ~ censored(poisson(2 * m), right=c)")},
		"a density in branches": {
			first: counts, second: candidateOf(t, "", "if m > 1 { k ~ normal(m, 1) } else { k ~ normal(m, 2) }"),
			says: "a density",
		},
		"another outcome": {plain, counts, mcl.CompareOptions{Outcome: "y"}, "no outcome called y"},
		"a shared outcome": {
			plain, candidateOf(t, "", "k ~ poisson(m); y ~ normal(m, 1)"), mcl.CompareOptions{Outcome: "y"}, "",
		},
		"no such column":    {plain, plain, mcl.CompareOptions{LeaveOut: "lags"}, `did you mean "lag"`},
		"one group":         {plain, plain, mcl.CompareOptions{LeaveOut: "one"}, "would leave nothing"},
		"a short column":    {plain, plain, mcl.CompareOptions{LeaveOut: "h", Data: labels(1, 2)}, "h has 2 values"},
		"a missing label":   {plain, plain, mcl.CompareOptions{LeaveOut: "h", Data: labels(noLabels()...)}, "no group"},
		"groups and future": {plain, plain, mcl.CompareOptions{LeaveOut: "g", Score: mcl.ByFuture}, "only ByLOO"},
		"one row":           {plain, candidateOf(t, "", "y[1] ~ normal(m, 1)"), future, "only one row"},
	} {
		t.Run(name, func(t *testing.T) {
			// Sampling ends the call, so an error of any other kind has come before it.
			errSampled := errors.New("sampled")
			ctx, cancel := context.WithCancelCause(t.Context())
			defer cancel(nil)
			c.options.Sample.Progress = func(mcl.Progress) { cancel(errSampled) }
			_, err := mcl.Compare(ctx, []mcl.Candidate{c.first, c.second}, c.options)
			if sampled := errors.Is(context.Cause(ctx), errSampled); sampled != (c.says == "") {
				t.Fatalf("got %v, want %q", err, c.says)
			}
			if c.says != "" {
				WantError(t, err, c.says)
			}
		})
	}
}

func labels(h ...float64) []mcl.Source { return []mcl.Source{mcl.Data{"h": h}} }

func noLabels() []float64 { return append(slices.Repeat([]float64{1}, rows-1), math.NaN()) }

func TestGroupsComeFromAFileWhoseRowsWereDropped(t *testing.T) {
	file := mcl.File(fstest.MapFS{"d.csv": {Data: []byte("Site,y\nc,-9\nb,1\na,2\nb,3\na,2\n")}}, "d.csv")
	p := ProblemOf(t,
		"data { y: real[N]; keep y > 0 } prior { m ~ normal(0, 1) } likelihood { y ~ normal(0 * m, 1) }", file)
	options := mcl.CompareOptions{LeaveOut: "Site", Data: []mcl.Source{file}}
	got := Must(mcl.Compare(t.Context(), []mcl.Candidate{{Problem: p}}, options)).Models[0]
	// Nothing is learnt, so the groups score -(1 + 9)/2 and -(4 + 4)/2, less the same constant.
	if len(got.Pointwise) != 2 || got.Observation(0) != "Site=b" ||
		math.Abs(got.Pointwise[1]-got.Pointwise[0]-1) > 1e-9 {
		t.Errorf("got %+v", got)
	}
}

func TestRefitsDependOnlyOnTheSeed(t *testing.T) {
	c := []mcl.Candidate{candidateOf(t, "a: sum_to_zero[J] ~ normal(0, 2)", "y ~ normal(m + a[g], 0.3)")}
	for _, mode := range []string{"groups", "future"} {
		var scores [2]mcl.Score
		for i, threads := range []int{1, 3} {
			options := modes[mode]
			options.Sample = mcl.SampleOptions{Seed: 1, Threads: threads}
			scores[i] = Must(mcl.Compare(t.Context(), c, options)).Models[0]
		}
		if scores[0].Refits < 2 || !slices.Equal(scores[0].Pointwise, scores[1].Pointwise) {
			t.Errorf("%s: threads change %+v to %+v", mode, scores[0], scores[1])
		}
	}
}

func TestRefitsThatFailOrAreCancelled(t *testing.T) {
	c := []mcl.Candidate{candidateOf(t, "a: real[J]", "y ~ normal(a[g], 0.3)")}
	options := mcl.CompareOptions{LeaveOut: "g", Sample: mcl.SampleOptions{Seed: 1}}
	// Without its rows, a group's effect has only its flat prior.
	_, err := mcl.Compare(t.Context(), c, options)
	if !errors.Is(err, mcl.ErrUntrusted) {
		t.Fatalf("got %v", err)
	}
	WantError(t, err, "could not be mended, since the fit without g=")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	options.Refitting = func(int, int) { cancel() }
	if got, err := mcl.Compare(ctx, c, options); got != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", got, err)
	}
}
