package fit_test

import (
	"math"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

const z95 = 1.959963984540054

func wantInterval(t *testing.T, fit *mcl.Fit, name string, lo, hi, tolerance float64) {
	t.Helper()
	e, _ := fit.Estimate(name)
	near := func(got, want float64) bool { return got == want || math.Abs(got-want) <= tolerance }
	if !near(e.Lo, lo) || !near(e.Hi, hi) {
		t.Errorf("%s: got %g to %g, want %g to %g", name, e.Lo, e.Hi, lo, hi)
	}
}

// a and b are independent, at 1 ± 1 and 3 ± 1.
func TestIntervalsAreRangesOfWhatIsPossible(t *testing.T) {
	fit := Must(ProblemOf(t, `prior { a: real; b: real }; likelihood { [1, 3] ~ normal([a, b], 1) }
		predict { gap = b - a; odds = exp(b - a); falling = exp(-a); square = a^2; size = abs(b - a); inverse = 1 / a
			ratio = 1 / b; root = sqrt(a); logged = log(a); floored = max(a, 0) }`).Fit(t.Context(), mcl.FitOptions{}))
	inf, gap := math.Inf(1), z95*math.Sqrt2
	for name, want := range map[string][2]float64{
		"gap": {2 - gap, 2 + gap}, "odds": {math.Exp(2 - gap), math.Exp(2 + gap)}, "size": {0, 2 + gap},
		"falling": {math.Exp(-1 - z95), math.Exp(z95 - 1)}, "square": {0, (1 + z95) * (1 + z95)},
		"inverse": {-inf, inf}, "ratio": {1 / (3 + z95), 1 / (3 - z95)}, "root": {0, math.Sqrt(1 + z95)},
		"logged": {-inf, math.Log(1 + z95)}, "floored": {0, 1 + z95},
	} {
		wantInterval(t, fit, name, want[0], want[1], 1e-8)
	}
}

func TestIntervalsOfBoundedParameters(t *testing.T) {
	// The log of a normal sd has the variance 1 / 2n.
	fit := Must(ProblemOf(t, normalSample+"; predict { v = sigma^2 }").Fit(t.Context(), mcl.FitOptions{}))
	factor := math.Exp(z95 / math.Sqrt(10))
	wantInterval(t, fit, "sigma", 1/factor, factor, 1e-8)
	wantInterval(t, fit, "v", 1/factor/factor, factor*factor, 1e-8)

	// Log odds have the variance 1 / successes + 1 / failures.
	factor = math.Exp(z95 * math.Sqrt(1+1.0/9))
	for name, source := range map[string]string{
		"p":    "prior { p: real(0, 1) }; likelihood { 1 ~ binomial(10, p) }",
		"p[1]": "prior { p: simplex[2] }; likelihood { [1, 9] ~ multinomial(p) }",
	} {
		wantInterval(t, Must(ProblemOf(t, source).Fit(t.Context(), mcl.FitOptions{})), name,
			1/(1+9*factor), 1/(1+9/factor), 1e-8)
	}

	fit = Must(ProblemOf(t, "prior { x: positive }; likelihood { 0.1 ~ normal(x, 1) }").Fit(t.Context(),
		mcl.FitOptions{}))
	wantInterval(t, fit, "x", 0, 0.1+z95, 1e-6)
}

// Each of J groups has x = 0, 1, 2, 3, so its line at x has the variance 1/4 + (x - 1.5)² / 5J.
func TestIntervalsOfThousandsOfValues(t *testing.T) {
	fit := Must(ProblemOf(t, `data { J = 2000; g = 1 + floor((0:4 * J - 1) / 4); x = (0:4 * J - 1) % 4; y = sin(g) + x }
		prior { a: real[J]; b: real }; likelihood { y ~ normal(a[g] + b * x, 1) }
		predict { start = exp(a); far = exp(a - 50 * b + 50) }`).Fit(t.Context(), mcl.FitOptions{}))
	for name, x := range map[string]float64{"start[1234]": 0, "far[1234]": -50} {
		reach := z95 * math.Sqrt(0.25+(x-1.5)*(x-1.5)/10_000)
		wantInterval(t, fit, name, math.Exp(math.Sin(1234)-reach), math.Exp(math.Sin(1234)+reach), 1e-8)
	}
}
