package fit_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// Clusters this far apart are fitted each by its own mean, wherever they lie and whatever their units.
func TestMixturesFindTheirClusters(t *testing.T) {
	const components = "; s: positive[3] }; likelihood { y ~ mixture(w, [normal(m[k], s[k]) for k in 1:3]) }; " +
		"predict { top = max(m); least = min(w) }"
	for _, means := range []string{"real[3]", "ordered[3]"} {
		for _, unit := range []float64{0.01, 1, 1000} {
			rng, y, top := rand.New(rand.NewPCG(1, 1)), make([]float64, 100), 0.0
			for i := range y {
				cluster := min(i/20, 1) + i/70
				y[i] = unit * (100 + 20*float64(cluster) + rng.NormFloat64())
				if cluster == 2 {
					top += y[i] / 30
				}
			}
			fit := Must(ProblemOf(t, "data { y: real[N] }; prior { w: simplex[3]; m: "+means+components,
				mcl.Data{"y": y}).Fit(t.Context(), mcl.FitOptions{}))
			WantNear(t, "the top of "+means, fit.Array("top").Values[0], top, 1e-6*unit)
			WantNear(t, "the least weight", fit.Array("least").Values[0], 0.2, 1e-6)
		}
	}
}

func TestOtherOptimaAreSoughtAndReported(t *testing.T) {
	fit := Must(ProblemOf(t,
		"prior { x: real }; likelihood { target += logaddexp(-20 * (x + 0.4)^2, "+
			"1 - 20 * (x - 1.5)^2) + log1p(x^2) / 1e9 - exp(-9 * x^2) * 9 }").Fit(t.Context(), mcl.FitOptions{}))
	WantNear(t, "x", fit.Estimates[0].Value, 1.5, 1e-6)
	if !strings.Contains(strings.Join(fit.Warnings, ""), "another optimum") {
		t.Errorf("the warnings are %q", fit.Warnings)
	}
}

func TestZerosOfASimplexLeaveTheOthersTheirErrors(t *testing.T) {
	fit := Must(ProblemOf(t,
		"prior { p: simplex[2, 4] }; likelihood { [[0, 3, 5, 0], [1, 1, 0, 2]] ~ multinomial(p) }").Fit(t.Context(),
		mcl.FitOptions{}))
	for i, want := range []float64{0, 3.0 / 8, 5.0 / 8, 0, 0.25, 0.25, 0, 0.5} {
		e, total := fit.Estimates[i], []float64{8, 4}[i/4]
		WantNear(t, e.Name, e.Value, want, 1e-7)
		if want > 0 {
			WantNear(t, "the se of "+e.Name, e.SE, math.Sqrt(want*(1-want)/total), 1e-6)
		} else if !math.IsNaN(e.SE) {
			t.Errorf("%s is on a bound, and has the se %g", e.Name, e.SE)
		}
	}
}

func TestAKinkIsReached(t *testing.T) {
	fit, _ := ProblemOf(t,
		"prior { a: real; b: real; s: positive }; likelihood { [1, 2, 9, 4, 5, -3, "+
			"7] ~ laplace(a + b * (1:7), s) }").Fit(t.Context(), mcl.FitOptions{})
	for i, want := range []float64{0, 1, 15.0 / 7} {
		WantNear(t, fit.Estimates[i].Name, fit.Estimates[i].Value, want, 1e-4)
	}
}

// Each of J groups has x = 0, 1, 2, 3, so the slope is independent of the groups' means, and has the variance 1 / 5J.
func TestThousandsOfGroupsHaveStandardErrors(t *testing.T) {
	const (
		groups   = 4000.0
		design   = "data { J = 4000; g = 1 + floor((0:4 * J - 1) / 4); x = (0:4 * J - 1) % 4; y = sin(g) + 2 * x }\n"
		shared   = design + "prior { a: real[J]; b: real }; likelihood { y ~ normal(a[g] + b * x, 1) }"
		separate = design + "prior { a: real[J]; b: real[J] }; likelihood { for i in 1:4 * J { y[i] ~ " +
			"normal(a[g[i]] + b[g[i]] * x[i], 1) } }"
	)
	for _, c := range []struct {
		source, name    string
		value, variance float64
	}{
		{shared, "b", 2, 1 / (5 * groups)},
		{shared + "; predict { twice = 2 * a }", "twice[7]", 2 * math.Sin(7), 4 * (0.25 + 2.25/(5*groups))},
		{shared + "; predict { gap = a[2] - a[1] }", "gap", math.Sin(2) - math.Sin(1), 0.5},
		{separate, "a[7]", math.Sin(7), 0.25 + 2.25/5},
	} {
		e, _ := Must(ProblemOf(t, c.source).Fit(t.Context(), mcl.FitOptions{})).Estimate(c.name)
		WantNear(t, c.name, e.Value, c.value, 1e-9)
		WantNear(t, "the se of "+c.name, e.SE, math.Sqrt(c.variance), 1e-9)
	}
}
