package density_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

func TestGradientsThroughJumpsAreRightOrRefused(t *testing.T) {
	refused := math.NaN()
	for slope, want := range map[string]float64{ // the derivative of y(2) by k, at 0.5
		"t > k":                                    -1,
		"(t > k) - y":                              -math.Exp(-1.5),
		"(t > 2 * k) * k":                          0, // at one of the times
		"where(t * k < 0.6, 3, 1)":                 -4.8,
		"(t > k and t < 3 * k) * (t < 1.7)":        2,
		"sum((t >= k + [1, -1, 0.2]) * [1, 2, 4])": -5,
		"where(t > k, (t - k)^1.5, 0)":             -math.Pow(1.5, 1.5),
		"(t > k) * (1 - 1e6 * y)":                  0,
		"t^2 > k":                                  refused,
		"where(y < k, 1, 0.1)":                     refused,
		"floor(t * k)":                             refused,
		"k * (t < 1)":                              1,
		"max(t - k, 0)":                            -1.5,
		"abs(t - k)":                               -1,
		"t * (k > 0) * k":                          2,
		"sigmoid((t - k) / 0.02)":                  -1,
		"k + 0 * (y + 1)^(k + 1)":                  2,
		"pdf(normal(k, 1), t)":                     (math.Exp(-0.125) - math.Exp(-1.125)) / math.Sqrt(2*math.Pi),
	} {
		functions := fmt.Sprintf("fn f(t, y, k) = %s; fn end(k) = ode(f, 0, [1, 2], k)[2]\n", slope)
		problem := ProblemOf(t, functions+"prior { k: real }; likelihood { target += end(k) }")
		density, logpErr := problem.LogDensity(t.Context(), mcl.Data{"k": 0.5})
		_, gradErr := BindSource(t, functions+"data { d = grad(end, 0.5) }", nil)
		if !math.IsNaN(want) {
			if logpErr != nil || gradErr != nil {
				t.Fatalf("%s is refused: %v, %v", slope, logpErr, gradErr)
			}
			WantNear(t, slope, density.Gradient[0].Values[0], want, 1e-3)
			continue
		}
		for _, err := range []error{
			logpErr, gradErr, ErrorOf(problem.Fit(t.Context(), mcl.FitOptions{})),
			ErrorOf(problem.Sample(t.Context(), mcl.SampleOptions{Method: "sgld"})),
			ErrorOf(problem.Sample(t.Context(), mcl.SampleOptions{Method: "baoab", Unadjusted: true})),
		} {
			WantError(t, err, "may jump")
		}
	}
}

func TestCheckSeesThatTheGradientMissesAJump(t *testing.T) {
	problem := ProblemOf(t,
		"fn f(t, y, k) = (t^2 > k) - y\nprior { k ~ uniform(0, 1) }; "+
			"likelihood { 0.2 ~ normal(ode(f, 0, [2], k)[1], 0.1) }")
	if check := Must(problem.CheckGradient(t.Context(), 1, nil)); check.Agrees() {
		t.Errorf("the check is %+v, but the gradient leaves out the likelihood", check)
	}
}

// A step at the time k, through a filter of rate 1, gives 1 - exp(k - t) from then on.
func TestALagTimeIsFitted(t *testing.T) {
	fit := Must(ProblemOf(t, `data { times = 1:6; seen = max(1 - exp(1.4 - times), 0) }
		fn f(t, y, k) = (t > k) - y
		prior { k: positive }; likelihood { seen ~ normal(ode(f, 0, times, k), 0.1) }`).Fit(t.Context(),
		mcl.FitOptions{}))
	information := 0.0
	for time := 2.0; time <= 6; time++ {
		information += math.Exp(2*(1.4-time)) / 0.01
	}
	WantNear(t, "k", fit.Estimates[0].Value, 1.4, 1e-5)
	WantNear(t, "its se", fit.Estimates[0].SE, 1/math.Sqrt(information), 1e-5)
}

// Growth is seen so precisely that the solver's default error would move the rate by many standard errors.
func TestAnODEIsTightenedUntilItsErrorIsHarmless(t *testing.T) {
	const se = 1e-7
	problem := ProblemOf(t, `fn f(t, y, k) = k * y
		prior { k ~ normal(1, 0.01) }; likelihood { 10 ~ normal(log(ode(f, 1, [10], k)[1]), 1e-6) }`)
	WantNear(t, "the estimate's error", (Must(problem.Fit(t.Context(), mcl.FitOptions{})).Estimates[0].Value-1)/se,
		0, 0.05)
	post := Must(problem.Sample(t.Context(), mcl.SampleOptions{Seed: 1, Chains: 8}))
	WantNear(t, "the mean's error", (post.Summary()[0].Mean-1)/se, 0, 0.15)
}
