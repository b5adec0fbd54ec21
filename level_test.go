package mcl_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/diagnostic"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

func TestDrawsHaveIntervalsOfTheLevelThatIsAskedFor(t *testing.T) {
	problem := ProblemOf(t, "data { y = 0 }; prior { m ~ normal(0, sqrt(2)) }; likelihood { y ~ normal(m, sqrt(2)) }")
	post := Must(problem.Sample(t.Context(), mcl.SampleOptions{Seed: 1, Level: 0.99}))
	m := VariableOf(t, post, "m")
	WantNear(t, "lo", m.Lo, -2.576, 0.2)
	WantNear(t, "hi", m.Hi, 2.576, 0.2)
	if m.ESSBulk < 5000 || post.Warnings != nil || !strings.Contains(post.Table(), "99.5%") {
		t.Errorf("%s\n%v", post.Table(), post.Warnings)
	}
	y := VariableOf(t, Must(problem.Predict(t.Context(), post, mcl.PredictOptions{Level: 0.5})), "y")
	WantNear(t, "a replicate's quartile", y.Hi, 0.6745*math.Sqrt(3), 0.1)
	Must(0, post.SetLevel(0.99999))
	if !post.Diagnostics.Has(diagnostic.TailESS) || post.SetLevel(95) == nil {
		t.Errorf("no complaint about a level out of reach: %v", post.Warnings)
	}
}

func TestAFitHasIntervalsOfTheLevelThatIsAskedFor(t *testing.T) {
	model := Must(mcl.Compile("m", `data { y: real[N] }; prior { m: real }; likelihood { y ~ normal(m, 2) }
		predict { e = exp(m) }`))
	data := mcl.Data{"y": []float64{1, 2, 3, 6}, "g": []string{"a", "a", "a", "a"}}
	oneError := math.Erf(1 / math.Sqrt2)
	for _, profile := range []bool{false, true} {
		groups := Must(model.FitBy(t.Context(), mcl.By{Column: "g"}, mcl.FitOptions{Level: oneError, Profile: profile}, data))
		var file bytes.Buffer
		Must(0, mcl.WriteFits(&file, groups))
		fit := Must(mcl.ReadFits("fits", &file))[0].Result
		WantNear(t, "lo", fit.Estimates[0].Lo, 2, 1e-6)
		WantNear(t, "hi of exp", fit.Estimates[1].Hi, math.Exp(4), 1e-4)
		WantNear(t, "the saved level", fit.Level, oneError, 0)
	}
}

func TestChiSquareIsGivenWhereTheErrorsAreKnown(t *testing.T) {
	const lead = "data { y: real[N] }; prior { m ~ normal(0, 9); s: positive }; likelihood { "
	for likelihood, want := range map[string]float64{
		"y ~ normal(m, 2) }":                    3.5,
		"for i in 1:N { y[i] ~ normal(m, 2) }}": 3.5,
		"exp(y) ~ lognormal(m, 2) }":            3.5,
		"y[1:4] ~ mvnormal(m, 4 * eye(4) + 1)}": 3.5,
		"y ~ normal(m, s) }":                    math.NaN(),
		"y ~ student_t(9, m, 2) }":              math.NaN(),
	} {
		source := lead + likelihood
		if !strings.Contains(likelihood, "s)") {
			source = strings.Replace(source, "; s: positive", "", 1)
		}
		fit := Must(ProblemOf(t, source, mcl.Data{"y": []float64{1, 2, 3, 6, math.NaN()}}).Fit(t.Context(), mcl.FitOptions{}))
		if !slices.Equal(fit.Notes, []string{"the likelihood is maximised without the prior of m: --map includes it"}) {
			t.Errorf("%s: notes %q", likelihood, fit.Notes)
		}
		if c := fit.ChiSquare; (c == nil) != math.IsNaN(want) || c != nil && c.Freedom != 3 {
			t.Errorf("%s: %+v", likelihood, c)
		} else if c != nil {
			WantNear(t, likelihood, c.Value, want, 1e-9)
			WantNear(t, "p", c.P, math.Erfc(math.Sqrt(want/2))+math.Sqrt(2*want/math.Pi)*math.Exp(-want/2), 1e-9)
		}
	}
}
