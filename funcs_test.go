package mcl_test

import (
	"math"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// decay is a exp(-k t), and squares is the sum of the squares of all its arguments' elements.
func decay() mcl.Func {
	return mcl.Func{
		Name: "decay", Args: []string{"t", "a", "k"},
		Value: func(x []float64) float64 { return x[1] * math.Exp(-x[2]*x[0]) },
		Gradient: func(grad, x []float64) {
			e := math.Exp(-x[2] * x[0])
			grad[0], grad[1], grad[2] = -x[1]*x[2]*e, e, -x[1]*x[0]*e
		},
	}
}

func squares() mcl.Func {
	return mcl.Func{
		Name: "squares", Args: []string{"u", "v"}, Whole: true,
		Value:    func(x []float64) float64 { return floats.Dot(x, x) },
		Gradient: func(grad, x []float64) { floats.ScaleTo(grad, 2, x) },
	}
}

const decayModel = `
data { t: real[N]; y: real[N] }
prior { a ~ normal(5, 3); k ~ lognormal(-1, 1) }
likelihood { %s }
`

func decayProblem(t *testing.T, likelihood, more string, funcs ...mcl.Func) *mcl.Problem {
	model := Must(mcl.Compile("decay.mcl", strings.Replace(decayModel, "%s", likelihood, 1)+more, funcs...))
	return Must(model.Bind(t.Context(), mcl.Data{
		"t": []float64{0, 1, 2, 3, 4, 5}, "y": []float64{5.2, 2.9, 1.9, 1.0, 0.8, 0.3},
	}))
}

func TestGoFunctionsAgreeWithTheSameWrittenInTheModel(t *testing.T) {
	const written = "fn decay(t, a, k) = a * exp(-k * t)\nfn squares(u, v) = sum(u^2) + sum(v^2)"
	for _, likelihood := range []string{
		"y ~ normal(decay(t, a, k), 0.2)",
		"y ~ student_t(4, decay(t, k=k, a=a), 0.2)",
		"for i in 1:N { y[i] ~ normal(decay(t[i], a, k), 0.2) }",
		"for i in 1:3 { y[2 * i - 1:2 * i] ~ normal(decay([2 * i - 2, 2 * i - 1], a, k), 0.2) }",
		"m = a; for i in 1:N { y[i] ~ normal(m, 0.2); m = decay(1, m, k) }",
		"y ~ normal(-grad(decay, 0.5, a, k) * exp(-k * t), 0.2)",
		"y ~ normal(a - 1 + decay(0, 1, 1) - k * t, 1)",
		"target += -squares(y - decay(t, a, k), k)",
		"for i in 1:N { target += -squares([y[i] - a, k - 1], k * t[i]) }",
	} {
		want := decayProblem(t, likelihood, written)
		agree(t, likelihood, 1e-12, decayProblem(t, likelihood, "", decay(), squares()), want)
		// Under grad, the value itself comes from differences.
		boxed := decayProblem(t, likelihood, "", bare(decay()), bare(squares()))
		agree(t, likelihood+" with no gradient", 1e-8, boxed, want)
	}
}

func bare(f mcl.Func) mcl.Func {
	f.Gradient = nil
	return f
}

func TestAGoFunctionReturnsAnArrayOfAGivenShape(t *testing.T) {
	grid := mcl.Func{Name: "grid", Args: []string{"p", "c"}, Shape: []int{2, 3}, Values: func(y, x []float64) {
		for i := range y {
			y[i] = x[0]*math.Exp(-x[1]*float64(i)) + x[2]
		}
	}}
	const written = "fn grid(p, c) = reshape(p[1] * exp(-p[2] * (0:5)) + c, 2, 3)"
	for _, likelihood := range []string{
		"y ~ normal(reshape(grid([a, k], k / 9), 6), 0.2)",
		"for i in 1:N { y[i] ~ normal(grid([a, k * t[i]], 0)[1, 2], 0.2) }",
	} {
		agree(t, likelihood, 1e-12, decayProblem(t, likelihood, "", grid), decayProblem(t, likelihood, written))
	}
}

func agree(t *testing.T, likelihood string, tolerance float64, got, want *mcl.Problem) {
	t.Helper()
	point := mcl.Data{"a": 4, "k": 0.7}
	g, w := Must(got.LogDensity(t.Context(), point)), Must(want.LogDensity(t.Context(), point))
	if !scalar.EqualWithinRel(g.LogLikelihood, w.LogLikelihood, tolerance) ||
		!Must(got.CheckGradient(t.Context(), 1, nil)).Agrees() {
		t.Errorf("%s: got %+v, want %+v", likelihood, g, w)
	}
	fitted := Must(want.Fit(t.Context(), mcl.FitOptions{MAP: true})).Estimates
	for i, e := range Must(got.Fit(t.Context(), mcl.FitOptions{MAP: true})).Estimates {
		if !floats.EqualApprox([]float64{e.Value, e.SE}, []float64{fitted[i].Value, fitted[i].SE}, 1e-4) {
			t.Errorf("%s: got %+v, want %+v", likelihood, e, fitted[i])
		}
	}
}

func TestAGivenHessianIsUsed(t *testing.T) {
	// The stated curvature is a little off the true one of 2, so the standard error tells which was used.
	for curvature, f := range map[float64]func(h, x []float64){2: nil, 2.001: func(h, _ []float64) { h[0] = 2.001 }} {
		bowl := squares()
		bowl.Args, bowl.Hessian = []string{"u"}, f
		problem := Must(Must(mcl.Compile("bowl.mcl", "prior { m: real }\nlikelihood { target += -squares(m - 3) }",
			bowl)).Bind(t.Context()))
		fit, _ := problem.Fit(t.Context(), mcl.FitOptions{Init: mcl.Data{"m": 3}})
		if e := fit.Estimates[0]; !scalar.EqualWithinRel(e.SE, 1/math.Sqrt(curvature), 1e-6) {
			t.Errorf("with a curvature of %v, got %+v", curvature, e)
		}
	}
}

func TestGoFunctionsServeEveryCall(t *testing.T) {
	ctx := t.Context()
	problem := decayProblem(t, "y ~ normal(decay(t, a, k), 0.2)", "predict { at_zero = decay(0, a, k) }", decay())
	post := Must(problem.Sample(ctx, mcl.SampleOptions{Seed: 1}))
	predicted := Must(problem.Predict(ctx, post, mcl.PredictOptions{New: []mcl.Source{mcl.Data{"t": []int{0}}}}))
	evaluated := Must(problem.Evaluate(ctx, post, "decay(0, a, k)", 1))
	a := post.Mean("a").Values[0]
	for _, mean := range []float64{
		post.Mean("at_zero").Values[0], predicted.Mean("y").Values[0], evaluated.Summary()[0].Mean, 5.1,
	} {
		if math.Abs(mean-a) > 0.1 {
			t.Errorf("got %v at time 0, where a is %v", mean, a)
		}
	}
}

func TestAPanicInAGoFunctionFailsOnlyItsProblem(t *testing.T) {
	fragile := decay()
	fragile.Value = func(x []float64) float64 {
		if x[0] < 0 {
			panic("time runs backwards")
		}
		return decay().Value(x)
	}
	ctx := t.Context()
	model := Must(mcl.Compile("decay.mcl", strings.Replace(decayModel, "%s", "y ~ normal(decay(t, a, k), 0.2)", 1),
		fragile))
	good, bad := mcl.Data{"t": []int{0, 1, 2}, "y": []int{4, 2, 1}}, mcl.Data{"t": []int{0, 1, -2}, "y": []int{4, 2, 1}}
	sound, broken := Must(model.Bind(ctx, good)), Must(model.Bind(ctx, bad))
	var group sync.WaitGroup
	defer group.Wait()
	var post *mcl.Posterior
	group.Go(func() { Must(sound.Sample(ctx, mcl.SampleOptions{Seed: 1})) })
	post = Must(sound.Sample(ctx, mcl.SampleOptions{Seed: 1}))
	post.Origins = nil // or they would be refused for the other data
	for name, err := range map[string]error{
		"Bind":       ErrorOf(Must(mcl.Compile("m", "data { x = decay(-1, 1, 1) }", fragile)).Bind(ctx)),
		"Sample":     ErrorOf(broken.Sample(ctx, mcl.SampleOptions{})),
		"Fit":        ErrorOf(broken.Fit(ctx, mcl.FitOptions{})),
		"LogDensity": ErrorOf(broken.LogDensity(ctx, mcl.Data{"a": 1, "k": 1})),
		"Predict":    ErrorOf(broken.Predict(ctx, post, mcl.PredictOptions{})),
		"Compare": ErrorOf(mcl.Compare(ctx, []mcl.Candidate{{Problem: broken, Posterior: post}},
			mcl.CompareOptions{})),
		"Simulate": ErrorOf(model.Simulate(ctx, 1, bad)),
	} {
		if err == nil || err.Error() != "the Go function decay panicked: time runs backwards" {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestFaultyGoFunctionsAreRefused(t *testing.T) {
	builtIn, twice := decay(), decay()
	array := func(like string, shape ...int) []mcl.Func {
		return []mcl.Func{{Name: "f", Args: []string{"x"}, Values: func(_, _ []float64) {}, Like: like, Shape: shape}}
	}
	builtIn.Name, twice.Args = "exp", []string{"a", "a"}
	for want, funcs := range map[string][]mcl.Func{
		"needs a Name":                    {{}},
		"already a function called exp":   {builtIn},
		"already a function called decay": {decay(), decay()},
		"either a Like or a Shape":        array(""),
		"none of its Args":                array("y"),
		"at least 1":                      array("", 2, 0),
		"a name of its own":               {twice},
		"no function or distribution":     {squares()}, // those of other models are not known
	} {
		if _, err := mcl.Compile("m", "data { x = decay(1, 1, 1) }", funcs...); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestGoFunctionsOfEffectsCanBeIntegrated(t *testing.T) {
	const source = `data { g = 1 + floor((0:29) / 5); t = (0:29) % 5; y = 5 * exp(-t * g / 6) + sin(g + t^2) / 4 }
		prior { a: real; m: real; tau: positive; s: positive; k: real[6] ~ lognormal(m, tau) }
		likelihood { y ~ normal(decay(t, a, k[g]), s) }
	`
	got := Must(Must(Must(mcl.Compile("go.mcl", source, decay())).Bind(t.Context())).Fit(t.Context(), mcl.FitOptions{}))
	want := Must(ProblemOf(t, source+"fn decay(t, a, k) = a * exp(-k * t)").Fit(t.Context(), mcl.FitOptions{}))
	for i, e := range want.Estimates {
		WantNear(t, e.Name, got.Estimates[i].Value, e.Value, 1e-3*e.SE)
		WantNear(t, "the se of "+e.Name, got.Estimates[i].SE, e.SE, 1e-2*e.SE)
	}
}

func TestAnArrayLikeAnArgumentFollowsNewRows(t *testing.T) {
	curve := mcl.Func{Name: "curve", Args: []string{"t", "a", "k"}, Like: "t", Values: func(y, x []float64) {
		for i := range y {
			y[i] = decay().Value([]float64{x[i], x[len(y)], x[len(y)+1]})
		}
	}}
	problem := decayProblem(t, "y ~ normal(curve(t, a, k), 0.2)", "", curve)
	post := Must(problem.Sample(t.Context(), mcl.SampleOptions{}))
	rows := []mcl.Source{mcl.Data{"t": []int{100, 0}}}
	y := Must(problem.Predict(t.Context(), post, mcl.PredictOptions{New: rows})).Mean("y").Values
	WantNear(t, "y at the end", y[0], 0, 0.05)
	WantNear(t, "y at the start", y[1], post.Mean("a").Values[0], 0.05)
}
