package fit_test

import (
	"errors"
	"math"
	"testing"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/diagnostic"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

const drop95 = z95 * z95 / 2

func TestKinksGetProfileIntervals(t *testing.T) {
	// The root of slope m + m² / 2 = drop95.
	shrunk := func(slope float64) float64 { return math.Sqrt(slope*slope+2*drop95) - slope }
	const one = "prior { m: real }; likelihood { "
	for _, c := range []struct {
		source        string
		value, lo, hi float64
	}{
		{"prior { m ~ laplace(0, 0.01) }; likelihood { 0 ~ normal(m, 1) }", 0, -shrunk(100), shrunk(100)},
		{"prior { m ~ laplace(0, 1) }; likelihood { 0.5 ~ normal(m, 1) }", 0, -shrunk(1.5), shrunk(0.5)},
		{one + "[-5, 1, 9] ~ laplace(m, 1) }", 1, 1 - drop95, 1 + drop95},
		{one + "[-5e9, 1e9, 9e9] ~ laplace(m, 1e9) }", 1e9, 1e9 * (1 - drop95), 1e9 * (1 + drop95)},
		{one + "[-5e-9, 1e-9, 9e-9] ~ laplace(m, 1e-9) }", 1e-9, 1e-9 * (1 - drop95), 1e-9 * (1 + drop95)},
		{one + "target += -max(2 * m, -m) }", 0, -drop95, drop95 / 2},
		{one + "r = 3 - m; target += -r * (0.25 - (r < 0)) }", 3, 3 - 4*drop95, 3 + drop95/0.75},
		{one + "target += where(m < 2, m - 2, 2 - m) }", 2, 2 - drop95, 2 + drop95},
		// The optimum is between two kinks, where only the prior curves.
		{
			"prior { m ~ normal(0, 1e4) }; likelihood { [-1, 1] ~ laplace(m, 1) }",
			math.NaN(), -1 - drop95/2, 1 + drop95/2,
		},
		{one + "[2, 4] ~ laplace(m, 1) }", math.NaN(), 2 - drop95/2, 4 + drop95/2},
	} {
		t.Run(c.source, func(t *testing.T) {
			fit, err := ProblemOf(t, c.source).Fit(t.Context(), mcl.FitOptions{MAP: true})
			if err != nil || len(fit.Diagnostics) != 1 || !fit.Diagnostics.Has(diagnostic.Kink) {
				t.Fatalf("got %v, %+v", err, fit)
			}
			if e := fit.Estimates[0]; !math.IsNaN(e.SE) || math.Abs(e.Value-c.value) > 1e-8*(c.hi-c.lo) {
				t.Errorf("got %+v", e)
			}
			wantInterval(t, fit, "m", c.lo, c.hi, 1e-5*(c.hi-c.lo))
		})
	}
}

// With independent observations a lasso moves each towards 0 by its penalty, and stops there.
func TestLassoThresholds(t *testing.T) {
	fit := Must(ProblemOf(t, `data { y = 3 * sin(1:12) }; prior { b: real[12] ~ laplace(0, 0.5) }
		likelihood { y ~ normal(b, 1) }`).Fit(t.Context(), mcl.FitOptions{MAP: true}))
	for i, e := range fit.Estimates {
		y := 3 * math.Sin(float64(i+1))
		want := math.Copysign(max(math.Abs(y)-2, 0), y)
		WantNear(t, e.Name, e.Value, want, 1e-5*math.Abs(want))
	}
}

// One weak kink among hundreds of smooth parameters, in a log density of a million.
func TestAKinkIsSeenInALargeModel(t *testing.T) {
	fit, _ := ProblemOf(t, `prior { a: real[500]; b ~ laplace(0, 0.5) }
		likelihood { sin(1:500) ~ normal(a, 1); 0 ~ normal(b, 1); target += -1e6 }`).Fit(t.Context(),
		mcl.FitOptions{MAP: true})
	if e, _ := fit.Estimate("b"); fit.Converged || !math.IsNaN(e.SE) {
		t.Errorf("got %+v", e)
	}
}

func TestKinksThatAreNotTrusted(t *testing.T) {
	for _, source := range []string{
		"prior { a: real; b: real }; likelihood { [1, 2, 4] ~ laplace(a + b, 1) }",
		"prior { a: real }; likelihood { -1 ~ normal(max(a, 0), 1) }",
		"prior { b: real[400] ~ laplace(0, 0.1) }; likelihood { zeros(400) ~ normal(b, 1) }",
	} {
		fit, err := ProblemOf(t, source).Fit(t.Context(), mcl.FitOptions{MAP: true})
		if !errors.Is(err, mcl.ErrUntrusted) || fit.Converged || !math.IsNaN(fit.Estimates[0].SE) {
			t.Errorf("%s: got %v, %+v", source, err, fit.Estimates[0])
		}
	}
}

// Each start is stationary, and no maximum. One search must leave it, or say that it has not.
func TestFalseOptimaAreLeft(t *testing.T) {
	const one, three = "prior { b: real }; likelihood { ", "prior { b: real[3] }; likelihood { "
	for source, best := range map[string]float64{
		one + "target += 4 * abs(b) - b^2 }":                                      4,
		one + "target += abs(b)^1.5 - 0.75 * b^2 }":                               0.25,
		one + "target += max(-b, 0) - b^2 }":                                      0.25,
		one + "target += -(b^3 + 8)^2 }":                                          0,
		one + "target += -(b^4 - 16)^2 }":                                         0,
		three + "target += 3 * prod(b) - sum(b^6) / 2 }":                          1.5,
		three + "target += 2 * abs(b[1] - b[2]) - 50 * abs(b[3]) - sum(b^2) }":    2,
		three + "target += 4 * b[1] * b[2] - b[1]^4 - b[2]^4 - (b[3] - b[1])^2 }": 2,
	} {
		for _, method := range []string{"auto", "lbfgs", "newton"} {
			fit, err := ProblemOf(t, source).Fit(t.Context(), mcl.FitOptions{Starts: 1, Method: method})
			if err != nil && method == "auto" || err == nil && math.Abs(fit.LogDensity-best) > 1e-6 {
				t.Errorf("%s by %s: got %g, %v", source, method, fit.LogDensity, err)
			}
		}
	}
}

// The optimum is smooth, at a = 13/3 and b = 4/3. At the upper end of a, b has stuck at 0.
func TestAProfileCrossesAKink(t *testing.T) {
	fit := Must(ProblemOf(t, `prior { a: real; b: real }
		likelihood { target += -(a + b - 6)^2 * 1.5 - (a - 10 / 3)^2 / 2 - abs(b) }`).Fit(t.Context(),
		mcl.FitOptions{Profile: true}))
	WantNear(t, "a", fit.Estimates[0].Value, 13.0/3, 1e-6)
	// With b = 0 the loss is 8/3 + 2 (a - 16/3)², and its least is 2.
	WantNear(t, "the upper end", fit.Estimates[0].Hi, 16.0/3+math.Sqrt((drop95+2-8.0/3)/2), 1e-5)
}
