package mcl_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
	"github.com/mcl-lang/mcl/posterior"
)

func firstOutcome(t *testing.T, likelihood string) (*mcl.Problem, mcl.Outcome) {
	t.Helper()
	problem := ProblemOf(t,
		"data { y: real[N]; c: int(0, 1)[N] } prior { s ~ lognormal(0, 1) } likelihood { "+likelihood+" }",
		mcl.Data{"y": []float64{1, 2, 3, 3}, "c": []float64{0, 0, 1, 1}})
	outcomes, err := problem.Outcomes(t.Context())
	if err != nil || len(outcomes) != 1 {
		t.Fatalf("%s: got %v and %v", likelihood, outcomes, err)
	}
	return problem, outcomes[0]
}

func TestEverySpellingOfCensoringIsKnownAndReplicated(t *testing.T) {
	const looped = "for i in 1:N { if c[i] { y[i] ~ censored(exponential(s), right=1) } " +
		"else { y[i] ~ exponential(s) } }"
	for likelihood, limit := range map[string]float64{
		"y ~ censored(exponential(s), right=c)":                  0,
		"y ~ censored(exponential(s), right=y > 2.5)":            0,
		"d = censored(exponential(s), right=c); y ~ d":           0,
		"target += logpdf(censored(exponential(s), right=c), y)": 0,
		"-log(y) ~ censored(normal(0, s), left=c)":               0,
		looped:                               0,
		"y ~ censored(exponential(s), hi=3)": 3,
		"log(y) ~ censored(normal(0, s), hi=log(3))":            3,
		"-y ~ censored(normal(0, s), lo=-3)":                    3,
		"y ~ censored(censored(exponential(s), hi=5), right=c)": 5,
	} {
		problem, outcome := firstOutcome(t, likelihood)
		at := &mcl.Posterior{Draws: &posterior.Draws{Names: []string{"s"}, Chains: [][]float64{{1}}}}
		replicated, err := problem.Replicate(t.Context(), at, 1)
		if err != nil || !outcome.Censored {
			t.Fatalf("%s: got %+v and %v", likelihood, outcome, err)
		}
		for i, y := range outcome.Observations {
			hasLimit := math.IsNaN(y.Hi) && limit == 0 || math.Abs(y.Hi-limit) < 1e-12
			if y.Value != min(float64(i+1), 3) || y.AtLeast != (i >= 2) || y.AtMost || !hasLimit ||
				y.Name != replicated.Names[i] {
				t.Errorf("%s: observation %d is %+v", likelihood, i+1, y)
			}
		}
	}
}

// The values are whole in every case, so only the model can tell.
func TestTheKindOfAnOutcomeIsThatOfItsDistribution(t *testing.T) {
	for likelihood, want := range map[string]mcl.OutcomeKind{
		"y ~ normal(0, s)":                 mcl.Continuous,
		"c ~ normal(0, s)":                 mcl.Continuous,
		"c ~ poisson(s)":                   mcl.Discrete,
		"y ~ binomial(3, logit=s)":         mcl.Discrete,
		"y ~ categorical([0.2, 0.3, 0.5])": mcl.Discrete,
		"c ~ bernoulli(logit=s)":           mcl.Binary,
		"c ~ binomial(1, logit=s)":         mcl.Binary,
	} {
		if _, outcome := firstOutcome(t, likelihood); outcome.Kind != want || outcome.Censored {
			t.Errorf("%s: got %+v", likelihood, outcome)
		}
	}
}

func TestLocations(t *testing.T) {
	at := &mcl.Posterior{Draws: &posterior.Draws{Names: []string{"s"}, Chains: [][]float64{{2}}}}
	for likelihood, want := range map[string]float64{
		"y ~ student_t(4, 3 * s, 1)": 6,
		"y ~ lognormal(s, 1)":        math.Exp(2),
		"sqrt(y) ~ normal(s, 1)":     4,
		"c ~ bernoulli(1 / (2 * s))": 0.25,
		"y ~ poisson(s)":             2,
	} {
		problem, _ := firstOutcome(t, likelihood)
		got, err := problem.Locations(t.Context(), at, mcl.PredictOptions{Draws: 1})
		if err != nil || !floats.EqualApprox(got.Row(0, 0), slices.Repeat([]float64{want}, 4), 1e-12) {
			t.Errorf("%s: got %v and %v, want %g", likelihood, got, err, want)
		}
	}
}

// With errors of σ, a line through n points has the variance σ² (1/n + (x - mean)² / Σ(x - mean)²) at x.
func TestTheErrorOfAFittedLine(t *testing.T) {
	problem := ProblemOf(t,
		"data { x: real[N]; y: real[N] } prior { a: real; b: real } likelihood { y ~ normal(a + b * x, 0.5) }",
		mcl.Data{"x": []float64{1, 2, 3, 4, 5}, "y": []float64{3.1, 4.8, 7, 9.2, 10.9}})
	fit, err := problem.Fit(t.Context(), mcl.FitOptions{}) // y is 1 + 2x, and what no line explains
	if err != nil {
		t.Fatal(err)
	}
	grid := []float64{3, 10}
	line, err := fit.Propagate(func(points *mcl.Posterior) (*posterior.Draws, error) {
		options := mcl.PredictOptions{New: []mcl.Source{mcl.Data{"x": grid}}, Draws: points.Len()}
		return problem.Locations(t.Context(), points, options)
	})
	if err != nil {
		t.Fatal(err)
	}
	for i, x := range grid {
		se := 0.5 * math.Sqrt(1./5+(x-3)*(x-3)/10)
		if math.Abs(line[i].Value-(1+2*x)) > 1e-6 || math.Abs(line[i].SE-se) > 1e-5 {
			t.Errorf("at %g: got %+v, want an error of %g", x, line[i], se)
		}
	}
	outcomes, err := problem.Outcomes(t.Context())
	if err != nil || outcomes[0].Observations[4].Error != 0.5 {
		t.Errorf("got %+v and %v", outcomes, err)
	}
}

// The ratio of x exp(-x/2) / 4 to exp(-x/4) / 4 is greatest at 4, where it is 4/e.
func TestTheEnvelopeOfAGamma(t *testing.T) {
	problem := ProblemOf(t, "prior { x ~ gamma(shape=2, scale=2) } proposal { x ~ exponential(mean=4) }")
	e, err := problem.Envelope(t.Context(), 0, 1)
	if err != nil {
		t.Fatal(err)
	}
	if excess := e.LogBound - math.Log(4/math.E); excess < 0 || excess > 0.01 || e.X[0] > 0.1 || e.X[len(e.X)-1] < 15 {
		t.Errorf("the bound is %g, over %g to %g", math.Exp(e.LogBound), e.X[0], e.X[len(e.X)-1])
	}
	for i, x := range e.X {
		if math.Abs(e.LogDensity[i]-math.Log(x/4)+x/2) > 1e-9 || math.Abs(e.LogProposal[i]+math.Log(4)+x/4) > 1e-9 {
			t.Fatalf("at %g the log densities are %g and %g", x, e.LogDensity[i], e.LogProposal[i])
		}
	}
}
