package mcl_test

import (
	"math"
	"regexp"
	"testing"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

func wantError(t *testing.T, err error, pattern string) {
	t.Helper()
	if err == nil || !regexp.MustCompile(pattern).MatchString(err.Error()) {
		t.Errorf("got %v, want %s", err, pattern)
	}
}

func TestAWrongGradientIsRefused(t *testing.T) {
	wrong := decay()
	wrong.Gradient = func(grad, x []float64) {
		decay().Gradient(grad, x)
		grad[2] *= 1.02
	}
	const want = `^the Gradient of the Go function decay is wrong: at k = \S+ it gives -\S+ as the derivative by k, ` +
		`but differences of its Value give -\d`
	for _, likelihood := range []string{
		"y ~ normal(decay(t, a, k), 0.2)",
		"m = a; for i in 1:30 { m = decay(0.1, m, k) }; y[4] ~ normal(m, 0.2); y[1] ~ normal(a, 0.2)",
	} {
		problem := decayProblem(t, likelihood, "", wrong)
		wantError(t, ErrorOf(problem.Fit(t.Context(), mcl.FitOptions{})), want)
		wantError(t, ErrorOf(problem.Sample(t.Context(), mcl.SampleOptions{})), want)
	}
}

func problemOfOne(t *testing.T, likelihood string, value, slope func(float64) float64) *mcl.Problem {
	f := mcl.Func{
		Name: "f", Args: []string{"u"}, Value: func(x []float64) float64 { return value(x[0]) },
		Gradient: func(grad, x []float64) { grad[0] = slope(x[0]) },
	}
	source := "prior { m: real }\nlikelihood { " + likelihood + " }"
	return Must(Must(mcl.Compile("one.mcl", source, f)).Bind(t.Context()))
}

func TestAGradientThatIsWrongOnlyAtTheAnswerIsRefused(t *testing.T) {
	problem := problemOfOne(t, "target += f(m)", func(u float64) float64 { return -(u - 20) * (u - 20) / 2 },
		func(u float64) float64 {
			if u > 10 {
				return 1.2 * (20 - u)
			}
			return 20 - u
		})
	wantError(t, ErrorOf(problem.Fit(t.Context(), mcl.FitOptions{})), "Gradient of the Go function f is wrong")
	wantError(t, ErrorOf(problem.Sample(t.Context(), mcl.SampleOptions{})), "Gradient of the Go function f is wrong")
}

func TestAWrongHessianIsRefused(t *testing.T) {
	bowl := squares()
	bowl.Args, bowl.Hessian = []string{"u"}, func(h, _ []float64) { h[0], h[3] = 2, 8 }
	problem := decayProblem(t, "target += -squares([a - 3, k - 1])", "", bowl)
	wantError(t, ErrorOf(problem.Fit(t.Context(), mcl.FitOptions{})),
		`Hessian of the Go function squares .* gives 8 as the derivative by u\[2\] and u\[2\], .* Gradient give 2;`)
}

func TestASoundGradientIsNotRefused(t *testing.T) {
	bowl := func(u float64) float64 { return -math.Cosh(u - 2.5) }
	for name, problem := range map[string]*mcl.Problem{
		"kink": problemOfOne(t, "target += -f(m - [0.3, 1.7, 2.9]) - m^2 / 50", math.Abs,
			func(u float64) float64 { return math.Copysign(1, u) }),
		"noise": problemOfOne(t, "1.5 ~ normal(f(m), 0.1)",
			func(u float64) float64 { return math.Exp(u) * (1 + 1e-8*jitter([]float64{u}, 0)) }, math.Exp),
		"large": problemOfOne(t, "2 ~ normal(f(m * 1e12) / 1e36, 0.1)",
			func(u float64) float64 { return u * u * u }, func(u float64) float64 { return 3 * u * u }),
		"tiny": problemOfOne(t, "2 ~ normal(f(m * 1e-12) * 1e36, 0.1)",
			func(u float64) float64 { return u * u * u }, func(u float64) float64 { return 3 * u * u }),
		"offset": problemOfOne(t, "0.5 ~ normal(f(m + 1e6), 0.1)",
			func(u float64) float64 { return math.Sinh(u - 1e6) },
			func(u float64) float64 { return math.Cosh(u - 1e6) }),
		"forward differences": problemOfOne(t, "target += f(m)", bowl,
			func(u float64) float64 { return (bowl(u+1e-6) - bowl(u)) / 1e-6 }),
	} {
		fit, err := problem.Fit(t.Context(), mcl.FitOptions{})
		if fit == nil {
			t.Errorf("%s: %v", name, err)
		}
		if post, err := problem.Sample(t.Context(), mcl.SampleOptions{Init: fit}); post == nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAGradientMaySkipDataAndDiscreteParameters(t *testing.T) {
	lazy := decay()
	lazy.Gradient = func(grad, x []float64) {
		decay().Gradient(grad, x)
		grad[0], grad[1] = 0, 0
	}
	const source = `prior { n ~ binomial(6, 0.5); k ~ lognormal(0, 1) }
		likelihood { [2.1, 1.2] ~ normal(decay([0.5, 1.5], n, k), 0.3) }`
	Must(Must(Must(mcl.Compile("lazy.mcl", source, lazy)).Bind(t.Context())).Sample(t.Context(), mcl.SampleOptions{}))
}

func TestAGoFunctionInsideASolverIsCheckedOrDifferenced(t *testing.T) {
	const likelihood = "y[2:6] ~ normal(ode(rate, a, 1:5, k), 0.2)"
	const rate = "fn rate(t, u, k) = -k * decay(0.1, u, k)\n"
	written := decayProblem(t, likelihood, rate+"fn decay(t, a, k) = a * exp(-k * t)")
	slope := func(p *mcl.Problem) float64 {
		return Must(p.LogDensity(t.Context(), mcl.Data{"a": 4, "k": 0.7})).Gradient[1].Values[0]
	}
	WantNear(t, "the slope by k", slope(decayProblem(t, likelihood, rate, bare(decay()))), slope(written), 1e-4)
	stub := decay()
	stub.Gradient = func(_, _ []float64) {}
	wantError(t, ErrorOf(decayProblem(t, likelihood, rate, stub).Fit(t.Context(), mcl.FitOptions{})), "it gives 0 as")
}
