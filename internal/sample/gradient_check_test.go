package sample_test

import (
	"math"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// Once the epidemic is over, its new cases are differences that the solver's error dominates.
func TestCheckAllowsForTheErrorOfASolver(t *testing.T) {
	problem := ProblemOf(t, `data { t = 1:100; y = round(1000 * exp(-((t - 40) / 15)^2)) }
		fn sir(t, s, b, g) = [-b * s[1] * s[2], b * s[1] * s[2] - g * s[2], g * s[2]]
		prior { b ~ lognormal(0, 1); g ~ lognormal(-1, 1); i0 ~ lognormal(-9, 1); phi ~ exponential(0.1) }
		likelihood {
			S = ode(sir, [1 - i0, i0, 0], 0:100, b, g)[:, 1]
			y ~ neg_binomial(mean=max(-diff(S) * 1e5, 1e-9), phi=phi)
		}`)
	for seed := range uint64(30) {
		if check := Must(problem.CheckGradient(t.Context(), seed, nil)); !check.Agrees() {
			t.Errorf("seed %d: %+v", seed, check)
		}
	}
}

func TestCheckFindsOneWrongDerivativeAmongThousands(t *testing.T) {
	for _, factor := range []float64{1, 1.01} {
		wave := mcl.Func{
			Name: "wave", Args: []string{"x"},
			Value:    func(x []float64) float64 { return math.Sin(x[0]) + 2*x[0] },
			Gradient: func(gradient, x []float64) { gradient[0] = factor * (math.Cos(x[0]) + 2) },
		}
		source := "prior { a: real[7000] ~ normal(0, 1); w ~ normal(0, 1); b: real[3000] ~ logistic(0, 1)\n" +
			"target += wave(w) }"
		problem := Must(Must(mcl.Compile("m.mcl", source, wave)).Bind(t.Context()))
		check := Must(problem.CheckGradient(t.Context(), 1, nil))
		if check.Checked != 10001 || check.Agrees() != (factor == 1) || factor != 1 && check.Parameter != "w" {
			t.Errorf("the derivative times %v gives %+v", factor, check)
		}
	}
}
