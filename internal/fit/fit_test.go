package fit_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

const normalSample = "data { y = [1, 2, 4, 3, 2.5] }; prior { mu: real; sigma: positive }; " +
	"likelihood { y ~ normal(mu, sigma) }"

func TestFitsMatchClosedForms(t *testing.T) {
	for _, c := range []struct {
		source, name string
		value, se    float64
	}{
		{normalSample, "sigma", 1, math.Sqrt(0.1)},
		{"prior { c: positive }; likelihood { [2e-12, 6e-12] ~ normal(c, 1e-13) }", "c", 4e-12, 1e-13 / math.Sqrt2},
		{
			"prior { r: positive; wait = 1 / r }; likelihood { [1e9, 3e9] ~ exponential(r) }",
			"wait", 2e9, 2e9 / math.Sqrt2,
		},
		{
			"prior { b: real }; likelihood { [3, 5] ~ poisson(log=b * 1e6) }",
			"b", math.Log(4) / 1e6, 1e-6 / math.Sqrt(8),
		},
		{"prior { p: simplex[3] }; likelihood { [2, 3, 5] ~ multinomial(p) }", "p[1]", 0.2, math.Sqrt(0.016)},
		{"prior { m: ordered[2] }; likelihood { [1, 5] ~ normal(m, 2) }", "m[2]", 5, 2},
		{"prior { m: real }; likelihood { for i in 1:4 { exp(i) ~ lognormal(m, 1) } }", "m", 2.5, 0.5},
		{"prior { u: unit_vector[2] }; likelihood { target += dot(u, [3, 4]) }", "u[1]", 0.6, 0.8 / math.Sqrt(5)},
		{"prior { x: real[300] }; likelihood { target += -cosh(x - 1) * (1:300)^2 }", "x[300]", 1, 1.0 / 300},
		// The density of gamma(k, 1) at 1 peaks where digamma(k) = 0, and trigamma is 0.96767 there.
		{
			"prior { k: positive }; likelihood { 1 ~ gamma(k, 1) }", "k", 1.4616321449683623,
			1 / math.Sqrt(0.9676722454476212),
		},
	} {
		fit, err := ProblemOf(t, c.source).Fit(t.Context(), mcl.FitOptions{})
		if err != nil {
			t.Errorf("%s: %v", c.source, err)
			continue
		}
		e, _ := fit.Estimate(c.name)
		WantNear(t, c.source, e.Value, c.value, 1e-9*c.se)
		WantNear(t, "the se in "+c.source, e.SE, c.se, 1e-6*c.se)
	}
}

func TestFitReportsCriteriaAndCorrelations(t *testing.T) {
	source := "data { y: real[N] }; prior { a: real; b: real }; likelihood { y ~ normal(a + b * (0:3), 1) }"
	fit := Must(ProblemOf(t, source, mcl.Data{"y": []float64{1, 2, 3, math.NaN()}}).Fit(t.Context(), mcl.FitOptions{}))
	deviance := 3 * math.Log(2*math.Pi)
	WantNear(t, "AIC", fit.AIC, deviance+4, 1e-9)
	WantNear(t, "BIC", fit.BIC, deviance+2*math.Log(3), 1e-9)
	WantNear(t, "the correlation", fit.Correlation[0][1], -3/math.Sqrt(15), 1e-9)
	if text := fit.String(); !strings.Contains(text, "-0.775") {
		t.Errorf("the table lacks the correlation:\n%s", text)
	}
}

func TestASeriesCountsItsSteps(t *testing.T) {
	for _, dist := range []string{"mvnormal(fill(m, 3), eye(3))", "hmm([1], [[1]], [normal(m, 1)])"} {
		fit := Must(ProblemOf(t, "prior { m: real }; likelihood { [1, 2, 4] ~ "+dist+" }").Fit(t.Context(),
			mcl.FitOptions{}))
		WantNear(t, "the BIC of "+dist, fit.BIC, math.Log(3)-2*fit.LogLikelihood, 1e-9)
	}
}

// The powers of x up to the 9th have a condition number near 1e9, whose square would leave no digits.
func TestLeastSquaresKeepsItsDigits(t *testing.T) {
	fit := Must(ProblemOf(t, `data { X = transpose([linspace(1, 2, 40)^k for k in 0:9]); y = X @ ones(10) }
		prior { b: real[10] }; likelihood { y ~ normal(X @ b, 1) }`).Fit(t.Context(), mcl.FitOptions{}))
	for _, e := range fit.Estimates {
		WantNear(t, e.Name, e.Value, 1, 1e-4)
	}
}

// Two groups have the log odds of their own counts, whether the model takes one pass over the rows or not.
func TestLargeLogisticFit(t *testing.T) {
	rng, x, y := rand.New(rand.NewPCG(1, 1)), make([]float64, 12_001), make([]float64, 12_001)
	var counts [2][2]float64
	for i := range x {
		x[i], y[i] = float64(i%2), float64(min(rng.IntN(2+i%2), 1))
		counts[i%2][int(y[i])]++
	}
	for _, predictor := range []string{"b[1] + b[2] * x", "columns(ones(N), x) @ b", "b[1] + [0, b[2]][x + 1]"} {
		source := "data { x: real[N]; y: int[N] }; prior { b: real[2] }; likelihood { y ~ bernoulli(logit=" +
			predictor + ") }"
		slope := Must(ProblemOf(t, source, mcl.Data{"x": x, "y": y}).Fit(t.Context(), mcl.FitOptions{})).Estimates[1]
		WantNear(t, predictor, slope.Value, math.Log(counts[1][1]/counts[1][0]*counts[0][0]/counts[0][1]), 1e-10)
		WantNear(t, predictor, slope.SE, math.Sqrt(1/counts[0][0]+1/counts[0][1]+1/counts[1][0]+1/counts[1][1]), 1e-8)
	}
}

func TestFaultsNameTheirParameters(t *testing.T) {
	const two = "prior { a: real; b: real }; likelihood { "
	for source, want := range map[string]string{
		two + "[0, 0, 1, 1] ~ bernoulli(logit=a + b * (1:4)) }": "no finite optimum: the fit goes on improving " +
			"without end in a and b,",
		two + "[0, 1, 1, 1] ~ bernoulli(logit=a + b * " +
			"[0, 0, 1, 1]) }": "without end in b,",
		two + "[1, 2] ~ normal(a + b, 1) }":  "singular in a and b:",
		two + "[1, 2] ~ normal(a, 1) }":      "singular in b:",
		two + "[1, 2, 4] ~ poisson(a * b) }": "singular in a and b:",
		"prior { p: simplex[4] }; likelihood { [0, 3, 4] ~ multinomial([p[1], p[2] + p[3], p[4]]) }": "in p",
		two + "target += a - b^2 }":                               "slopes in a.",
		"prior { a: positive }; likelihood { 4 ~ uniform(0, a) }": "slopes in a.",
	} {
		fit, err := ProblemOf(t, source).Fit(t.Context(), mcl.FitOptions{})
		if !errors.Is(err, mcl.ErrUntrusted) || fit.Converged || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
	_, err := ProblemOf(t, normalSample).Fit(t.Context(), mcl.FitOptions{Method: "gd", Step: 1e3})
	if !errors.Is(err, mcl.ErrUntrusted) || !strings.Contains(err.Error(), "step of 1000 is too large") {
		t.Errorf("a huge step: got %v", err)
	}
}

func TestAnEstimateOnABoundHasNoError(t *testing.T) {
	for _, source := range []string{
		"prior { p: real(0, 1)[2] }; likelihood { [0, 3] ~ binomial(10, p) }",
		"prior { m: positive; s: positive }; likelihood { [-1, -2] ~ normal(m, s) }",
		"prior { p: simplex[3] }; likelihood { [0, 3, 5] ~ multinomial(p) }",
	} {
		fit := Must(ProblemOf(t, source).Fit(t.Context(), mcl.FitOptions{}))
		if e := fit.Estimates[0]; e.Value > 1e-9 || !math.IsNaN(e.SE) || len(fit.Warnings) != 1 {
			t.Errorf("%s: got %+v with warnings %q", source, e, fit.Warnings)
		}
	}
	// A start beside the bound, where every slope vanishes, is not mistaken for one.
	fit := Must(ProblemOf(t, "prior { m: positive }; likelihood { 3 ~ student_t(4, m, 1) }").Fit(t.Context(),
		mcl.FitOptions{Init: mcl.Data{"m": 1e-20}}))
	WantNear(t, "m", fit.Estimates[0].Value, 3, 1e-9)
}

func TestFitRefusals(t *testing.T) {
	for source, want := range map[string]string{
		"data { y: real[2] }; prior { s: positive; u: real[2] ~ laplace(0, s) }; likelihood { y[1] ~ normal(sum(u), 9) }": "no smooth, single peak",
		"prior { m ~ normal(0, 1) }":                                   "no likelihood",
		"likelihood { 1 ~ normal(0, 1) }":                              "no parameters",
		"prior { m: real }; likelihood { target += sqrt(-1 - m * m) }": "no point to start from",
	} {
		fit, err := ProblemOf(t, source, mcl.Data{"y": []float64{1, math.NaN()}}).Fit(t.Context(), mcl.FitOptions{})
		if fit != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
	for _, options := range []mcl.FitOptions{
		{Method: "nuts"}, {Step: 1}, {Starts: -1}, {Tolerance: math.NaN()}, {Init: mcl.Data{"sigma": -1}},
	} {
		if fit, err := ProblemOf(t, normalSample).Fit(t.Context(), options); fit != nil || err == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
}

func TestStartsFindEachOptimum(t *testing.T) {
	fit := Must(ProblemOf(t, "prior { x: real }; likelihood { target += -(x^2 - 1)^2 }").Fit(t.Context(),
		mcl.FitOptions{Starts: 12, Seed: 1}))
	if len(fit.Optima) != 2 || fit.Optima[0].Starts+fit.Optima[1].Starts != 12 {
		t.Fatalf("got %+v", fit.Optima)
	}
	WantNear(t, "their product", fit.Optima[0].Values[0]*fit.Optima[1].Values[0], -1, 1e-9)
}

// The profile of a normal mean is -n/2 log(1 + ((mu - mean) / sd)²).
func TestProfileIntervalsAndScans(t *testing.T) {
	problem := ProblemOf(t, normalSample)
	fit := Must(problem.Fit(t.Context(), mcl.FitOptions{Profile: true}))
	WantNear(t, "the upper end", fit.Estimates[0].Hi, 2.5+math.Sqrt(math.Exp(3.841458820694124/5)-1), 1e-6)
	bounded := Must(ProblemOf(t, "prior { x: positive }; likelihood { 1 ~ normal(x, 1) }").Fit(t.Context(),
		mcl.FitOptions{Profile: true}))
	WantNear(t, "an end that is a bound", bounded.Estimates[0].Lo, 0, 1e-6)
	// No success in 10 tries has the likelihood (1 - p)¹⁰.
	none := Must(ProblemOf(t, "prior { p: real(0, 1) }; likelihood { 0 ~ binomial(10, p) }").Fit(t.Context(),
		mcl.FitOptions{Profile: true}))
	WantNear(t, "the end away from a bound", none.Estimates[0].Hi, 1-math.Exp(-3.841458820694124/20), 1e-6)
	scan := Must(problem.Scan(t.Context(), mcl.ScanOptions{Over: []mcl.Axis{{Name: "mu", Lo: 0.5, Hi: 5.5, Count: 6}}}))
	for _, row := range scan.Rows {
		WantNear(t, "the profile", row[2], fit.LogLikelihood-2.5*math.Log1p((row[0]-2.5)*(row[0]-2.5)), 1e-8)
	}
	WantNear(t, "the best mu", scan.Rows[scan.Best][0], 2.5, 1e-12)

	// An element of a simplex has no coordinate of its own. The others share what it leaves, 3 to 5.
	problem = ProblemOf(t, "prior { p: simplex[3] }; likelihood { [2, 3, 5] ~ multinomial(p) }")
	scan = Must(problem.Scan(t.Context(), mcl.ScanOptions{
		Over: []mcl.Axis{{Name: "p[1]", Lo: -0.6, Hi: 0.6, Count: 3}},
	}))
	WantNear(t, "p[2]", scan.Rows[2][1], 0.15, 1e-5)
	if !math.IsInf(scan.Rows[0][3], -1) || !math.IsInf(scan.Rows[1][3], -1) {
		t.Errorf("outside the support: %v", scan.Rows[:2])
	}
}

// At a = 5 the best b, which is 6, is far from where the optimum's b would be in the support.
func TestScanFollowsASupportThatMoves(t *testing.T) {
	problem := ProblemOf(t, "prior { a: real; b: real }; likelihood { target += log(b - a) - (b - a) - a^2 }")
	scan := Must(problem.Scan(t.Context(), mcl.ScanOptions{Over: []mcl.Axis{{Name: "a", Lo: 5, Hi: 5, Count: 1}}}))
	WantNear(t, "the log density", scan.Rows[0][2], -26, 1e-8)
}

func TestSurfMeasuresOnTheScaleOfTheModel(t *testing.T) {
	// Circles and balls of radius 2, which the coordinates of positive parameters bend.
	for n, volume := range map[int]float64{2: 4 * math.Pi, 3: 32 * math.Pi / 3} {
		problem := ProblemOf(t, "data { n: int }; prior { x: positive[n] }; likelihood { target += -(x - 3)^2 / 2 }",
			mcl.Data{"n": n})
		surface := Must(problem.Surf(t.Context(), mcl.SurfOptions{Drop: 2}))
		WantNear(t, "the log volume", surface.LogVolume, math.Log(volume), 1e-4+4*min(surface.LogVolumeSE, 0.02))
		WantNear(t, "the least x", surface.Extents[0].Lo, 1, 1e-6)
		WantNear(t, "the error", surface.MaxError, 0, 1e-8)
		if n == 2 {
			WantNear(t, "the length", surface.Length, 4*math.Pi, 1e-3)
		}
	}
	_, err := ProblemOf(t, "prior { x: real }; likelihood { target += exp(-x^2) }").Surf(t.Context(),
		mcl.SurfOptions{Drop: 2})
	if !errors.Is(err, mcl.ErrUntrusted) || !strings.Contains(err.Error(), "infinity in x") {
		t.Errorf("an open surface: got %v", err)
	}
}

func TestCancellingStopsEveryOptimiser(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, method := range []string{"auto", "gd", "lbfgs", "newton", "nelder-mead", "climb"} {
		if fit, err := ProblemOf(t, normalSample).Fit(ctx,
			mcl.FitOptions{Method: method}); !errors.Is(err, context.Canceled) || fit != nil && fit.Converged {
			t.Errorf("%s: got %v", method, err)
		}
	}
}

func TestPlan(t *testing.T) {
	for source, want := range map[string]bool{
		normalSample: true,
		normalSample + "; infer { method = nuts }":                                           false,
		"prior { m: real; target += -m^2 }":                                                  false,
		"prior { m ~ normal(0, 1) }; likelihood { 1 ~ normal(m, 1) }":                        false,
		"prior { m ~ normal(0, 1) }; likelihood { 1 ~ normal(m, 1) }; infer { method = gd }": true,
	} {
		if plan := ProblemOf(t, source).Plan("", false); plan.Fit != want {
			t.Errorf("%s: got %+v", source, plan)
		}
	}
}

func TestUndefinedEstimatesHaveNoStandardError(t *testing.T) {
	fit := Must(ProblemOf(t, "prior { x: real; bad = log(-x) }; likelihood { 1 ~ normal(x, 1) }").Fit(t.Context(),
		mcl.FitOptions{}))
	if e, _ := fit.Estimate("bad"); !math.IsNaN(e.SE) ||
		!strings.Contains(strings.Join(fit.Warnings, "\n"), "no finite estimate of bad") {
		t.Errorf("the estimate is %v, with the warnings %q", e, fit.Warnings)
	}
}
