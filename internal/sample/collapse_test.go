package sample_test

import (
	"math"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/diagnostic"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// Each model has a twin in which the effects are integrated out by hand.
func TestIntegratedEffectsLeaveThePosteriorAndTheEvidenceAsTheyWere(t *testing.T) {
	const lead = "data { N = 60; y = sin((1:N) / 5) + sin((1:N)^2) / 2; g = 1 + floor((0:N - 1) / 5); h = 1 + (1:N) % 4 }\n" +
		"prior { tau ~ half_normal(1); s ~ half_normal(1)\n"
	for effects, covariance := range map[string]string{
		"u: real[N]; u[1] ~ normal(0, tau); for i in 2:N { u[i] ~ normal(u[i - 1], tau) }; m = u": "[[min(i, k) for k in 1:N] for i in 1:N]",
		"a: real[12] ~ normal(0, tau); z: real[4] ~ normal(0, 1); m = a[g] + tau * z[h]":          "[(g == g[i]) + (h == h[i]) for i in 1:N]",
		"u: sum_to_zero[N] ~ normal(0, tau); m = u * g":                                           "diag(g) @ (eye(N) - 1 / N) @ diag(g)",
	} {
		options := mcl.SampleOptions{Seed: 1, Evidence: true}
		got := Must(ProblemOf(t, lead+effects+" }; likelihood { y ~ normal(m, s) }; predict { q = m[7] }").Sample(t.Context(), options))
		want := Must(ProblemOf(t, lead+"_K = tau^2 * "+covariance+"; _V = _K + s^2 * eye(N) }; likelihood { y ~ mvnormal(0, _V) }\n"+
			"predict { _w = solve(_V, _K[7]); q ~ normal(dot(_w, y), sqrt(_K[7, 7] - dot(_w, _K[7]))) }").Sample(t.Context(), options))
		if !strings.Contains(got.Reason, "integrating out") {
			t.Errorf("%s: the reason is %q", effects, got.Reason)
		}
		for _, name := range []string{"tau", "s", "q"} {
			a, b := VariableOf(t, got, name), VariableOf(t, want, name)
			WantNear(t, effects+": "+name, a.Mean, b.Mean, 4.5*math.Hypot(a.MCSEMean, b.MCSEMean))
			WantNear(t, effects+": the sd of "+name, a.SD/b.SD, 1, 0.2)
		}
		WantNear(t, effects+": the evidence", *got.LogEvidence, *want.LogEvidence, 4.5*math.Hypot(*got.LogEvidenceSE, *want.LogEvidenceSE))
	}
}

func TestWhatIsIntegratedOut(t *testing.T) {
	const lead = "data { x = 1:8; y = 2 + sin(x) }; prior { s ~ exponential(1); "
	for rest, want := range map[string]string{
		"a ~ normal(0, 9); k ~ lognormal(0, 1) }; likelihood { y ~ normal(a * exp(-k * x), s) }":                                "a",
		"m ~ normal(0, 9); u: real[8] ~ normal(m, s) }; likelihood { y ~ normal(u, 1) }":                                        "u, m",
		"a ~ normal(0, 9); b ~ student_t(3, 0, 1) }; likelihood { y ~ normal(a + b * x, s) }":                                   "",
		"m ~ normal(0, 9); u: real[8] ~ normal(m, s) }; likelihood { x ~ poisson(log=u) }":                                      "",
		"u: real[8] ~ normal(0, s); target += -3 * (u[1] > 2) }; likelihood { y ~ normal(u, 1) }":                               "",
		"a ~ half_normal(9); k ~ lognormal(0, 1) }; likelihood { y ~ normal(a * exp(-k * x), s) }":                              "",
		"a ~ normal(0, 1e9); b ~ normal(0, 1e9); k ~ lognormal(-2, 0.1) }; likelihood { y ~ normal((a + b) * exp(-k * x), s) }": "",
	} {
		post, _ := ProblemOf(t, lead+rest).Sample(t.Context(), mcl.SampleOptions{Seed: 1, Draws: 10, Warmup: 20})
		if _, got, _ := strings.Cut(post.Reason, "integrating out "); got != want {
			t.Errorf("%s: got %q, want %q", rest, got, want)
		}
	}
}

// Left of the data, the three coefficients are collinear over a range 1e12 times as wide as the errors.
func TestASheetThatFloat64CannotResolveIsNotTrusted(t *testing.T) {
	post, _ := ProblemOf(t, `data { x = 1:30; y = 2 + x / 10 }
		prior { knee ~ normal(15, 20); a ~ normal(0, 1e11); b ~ normal(0, 1e11); c ~ normal(0, 1e11) }
		likelihood { y ~ normal(a + b * x + c * max(x - knee, 0), 0.1) }`).
		Sample(t.Context(), mcl.SampleOptions{Seed: 1, Draws: 20, Warmup: 20})
	if !post.Diagnostics.Faults().Has(diagnostic.InexactIntegral) {
		t.Errorf("got %v", post.Diagnostics)
	}
}

// Given s, the effects of a prior with no data on them are normal(0, s), so their variance is the mean of s².
func TestAHighESSPairsTheDrawsOfIntegratedParameters(t *testing.T) {
	problem := ProblemOf(t, `prior { s ~ lognormal(0, 0.2); a: real[5] ~ normal(0, s) }
		likelihood { 0 ~ normal(a[1], 1e6) }`)
	post := Must(problem.Sample(t.Context(), mcl.SampleOptions{Seed: 1, ESS: 20_000}))
	if draws := len(post.Chains) * post.Len(); draws > 15_000 {
		t.Errorf("an ESS of 20,000 took %d draws", draws)
	}
	a := VariableOf(t, post, "a[3]")
	WantNear(t, "the mean", a.Mean, 0, 0.02)
	WantNear(t, "the sd", a.SD, math.Exp(0.04), 0.05)
}
