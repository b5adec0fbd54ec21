package mcl_test

import (
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

func orchards(t *testing.T, labels []string, y []float64) *mcl.Problem {
	const source = `data { g: index(J)[N]; y: real[N] }
		prior { a: real[J] ~ normal(0, 100); w: simplex[J] ~ dirichlet(fill(2, J)) }
		likelihood { y ~ normal(a[g], 1); g ~ categorical(w) }`
	return Must(Must(mcl.Compile("orchards.mcl", source)).Bind(t.Context(), mcl.Data{"g": labels, "y": y}))
}

func TestInitTakesAnEarlierResultByItsLabels(t *testing.T) {
	ctx := t.Context()
	old := orchards(t, []string{"north", "south"}, []float64{30, 50})
	other := orchards(t, []string{"east", "north", "south"}, []float64{1, 2, 3})
	fit, post := Must(old.Fit(ctx, mcl.FitOptions{})), Must(old.Sample(ctx, mcl.SampleOptions{}))
	for tolerance, init := range map[float64]mcl.Source{1e-4: fit, 5: post} {
		path := Must(other.Fit(ctx, mcl.FitOptions{Init: init, Path: true, Method: "lbfgs"})).Path
		for name, want := range map[string]float64{"a[east]": 40, "a[north]": 30, "a[south]": 50} {
			WantNear(t, "the start of "+name, Must(path.Column(name))[0], want, tolerance)
		}
		mean := Must(Must(other.Sample(ctx, mcl.SampleOptions{Init: init})).MeanOf("a[south]"))
		WantNear(t, "the mean", mean.Values[0], 3, 0.2)
	}
	WantNear(t, "the log likelihood", Must(old.LogDensity(ctx, fit)).LogLikelihood, fit.LogLikelihood, 1e-9)
	wantError(t, ErrorOf(other.LogDensity(ctx, fit)), `no value for a\[east\]`)
	unrelated := ProblemOf(t, "prior { z ~ normal(0, 1) }\nlikelihood { 1 ~ normal(z, 1) }")
	wantError(t, ErrorOf(unrelated.Fit(ctx, mcl.FitOptions{Init: fit})), "no value for any parameter")
	wantError(t, ErrorOf(unrelated.Sample(ctx, mcl.SampleOptions{Init: &mcl.Posterior{}})), "no value for any")
	wantError(t, ErrorOf(Must(mcl.Compile("m", "data { a: real }")).Bind(ctx, fit)), "only give starting values")
}

func TestAnUnknownNameIsAnErrorWithASuggestion(t *testing.T) {
	problem := ProblemOf(t, "data { height = [1, 2] }\nprior { theta: real[2] ~ normal(0, 9) }\n"+
		"likelihood { height ~ normal(theta, 1) }")
	fit := Must(problem.Fit(t.Context(), mcl.FitOptions{}))
	post := Must(problem.Sample(t.Context(), mcl.SampleOptions{}))
	for _, err := range []error{
		ErrorOf(post.DrawsOf("thetta")), ErrorOf(post.MeanOf("thetta")), ErrorOf(post.SummaryOf("thetta")),
		ErrorOf(fit.ValueOf("thetta")), ErrorOf(fit.EstimatesOf("thetta")),
	} {
		wantError(t, err, `(?s)thetta.*theta`)
	}
	wantError(t, ErrorOf(problem.DataOf("heigth")), `(?s)heigth.*height`)
	WantNear(t, "the estimate", Must(fit.EstimatesOf("theta"))[1].Value, 2, 1e-6)
	WantNear(t, "the mean", Must(post.SummaryOf("theta[2]"))[0].Mean, 2, 0.2)
}

// The columns are nearly the same, so that warm-up has much to learn. With a flat prior the posterior's mean is that of
// the truth, since the rows come in pairs with opposite errors.
func TestAnEarlierTuningShortensWarmUp(t *testing.T) {
	const source = `data { shift: real; n: int; X = [[cos(i * k) / 20 + sin(i) for k in 1:60] for i in 1:n] }
		prior { b: real[60] } likelihood { for side in [-1, 1] { X @ fill(shift, 60) + side ~ student_t(30, X @ b, 1) } }`
	run := func(shift, rows float64, from mcl.Source) *mcl.Posterior {
		problem := ProblemOf(t, source, mcl.Data{"shift": shift, "n": rows})
		post := Must(problem.Sample(t.Context(), mcl.SampleOptions{Seed: 1, Init: from}))
		b := VariableOf(t, post, "b[7]")
		WantNear(t, "b[7]", b.Mean, shift, 4.5*b.MCSEMean)
		return post
	}
	first := run(1, 200, nil)
	if again := run(2, 210, first); again.Warmup > first.Warmup*2/3 {
		t.Errorf("warm-up took %d draws, and %d at first", again.Warmup, first.Warmup)
	}
	run(2, 3000, first) // this tuning does not suit
}
