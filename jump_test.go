package mcl_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/mcl-lang/mcl"
)

func TestGradientsThroughJumpsAreRightOrRefused(t *testing.T) {
	refused := math.NaN()
	for slope, want := range map[string]float64{ // the derivative of y(2) by k, at 0.5
		"t > k":                   refused,
		"where(y < k, 1, 0.1)":    refused,
		"floor(t * k)":            refused,
		"k * (t < 1)":             1,
		"max(t - k, 0)":           -1.5,
		"abs(t - k)":              -1,
		"t * (k > 0) * k":         2,
		"sigmoid((t - k) / 0.02)": -1,
		"k + 0 * (y + 1)^(k + 1)": 2,
		"pdf(normal(k, 1), t)":    (math.Exp(-0.125) - math.Exp(-1.125)) / math.Sqrt(2*math.Pi),
	} {
		functions := fmt.Sprintf("fn f(t, y, k) = %s; fn end(k) = ode(f, 0, [1, 2], k)[2]\n", slope)
		problem := problemOf(t, functions+"prior { k: real }; likelihood { target += end(k) }")
		density, logpErr := problem.LogDensity(t.Context(), mcl.Data{"k": 0.5})
		_, gradErr := bindSource(t, functions+"data { d = grad(end, 0.5) }", nil)
		if !math.IsNaN(want) {
			if logpErr != nil || gradErr != nil {
				t.Fatalf("%s is refused: %v, %v", slope, logpErr, gradErr)
			}
			wantNear(t, slope, density.Gradient[0].Values[0], want, 1e-3)
			continue
		}
		for _, err := range []error{
			logpErr, gradErr, errorOf(problem.Fit(t.Context(), mcl.FitOptions{})),
			errorOf(problem.Sample(t.Context(), mcl.SampleOptions{Method: "sgld"})),
			errorOf(problem.Sample(t.Context(), mcl.SampleOptions{Method: "baoab", Unadjusted: true})),
		} {
			wantError(t, err, "may jump")
		}
	}
}

func TestCheckSeesThatTheGradientMissesAJump(t *testing.T) {
	problem := problemOf(t, "fn f(t, y, k) = (t > k) - y\nprior { k ~ uniform(0, 1) }; likelihood { 0.2 ~ normal(ode(f, 0, [2], k)[1], 0.1) }")
	if check := must(problem.CheckGradient(t.Context(), 1, nil)); check.Agrees() {
		t.Errorf("the check is %+v, but the gradient leaves out the likelihood", check)
	}
}
