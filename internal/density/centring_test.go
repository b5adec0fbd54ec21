package density

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/modeltest"
	"github.com/mcl-lang/mcl/internal/trace"
)

func traced(t *testing.T, text string) *model.Model {
	t.Helper()
	program, err := trace.Compile("model.mcl", text)
	if err != nil {
		t.Fatal(err)
	}
	bound, err := program.Bind(t.Context(), nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return bound.Model
}

func spaceOf(t *testing.T, m *model.Model) *Space {
	t.Helper()
	space, err := NewSpace(m)
	if err != nil {
		t.Fatal(err)
	}
	return space
}

// A hierarchy is a prior for x, below mu, tau and v, of which centred coordinates can be recentred.
type hierarchy struct {
	name, prior string
	centred     int
}

func hierarchies() []hierarchy {
	const factor = "L = [[tau, 0], [mu, 2]]; "
	return []hierarchy{
		{"a number", "x ~ normal(mu, tau)", 1},
		{"elementwise", "x ~ normal(v, tau * [1, 2])", 2},
		{"heavy tails", "x: real[3] ~ student_t(2 + tau, mu, tau)", 3},
		{"cauchy", "x: real[3] ~ cauchy(mu, tau)", 3},
		{"laplace", "x: real[3] ~ laplace(mu, tau)", 3},
		{"by variance", "x: real[2, 2] ~ normal(mu, var=tau)", 4},
		{"lognormal", "x: positive[3] ~ lognormal(mu, tau)", 3},
		{"two levels", "w ~ normal(v, tau); x ~ normal(w[[1, 2, 2]], exp(w[1]))", 5},
		{"multivariate", factor + "x ~ mvnormal(v, chol=L)", 2},
		{"multivariate rows", factor + "x: real[3, 2] ~ mvnormal(v, L @ transpose(L))", 6},
		{"multivariate means", factor + "x ~ mvnormal([v, 2 * v, -v], chol=L)", 6},
		{"by precision", factor + "x: real[3, 2] ~ mvnormal(v, precision=L @ transpose(L))", 6},
		{"multivariate t", factor + "x: real[3, 2] ~ mv_student_t(4, v, L @ transpose(L))", 6},
		{"given later", "x: real[3]; s ~ exponential(1); x ~ normal(mu, s)", 3},
		{"short loop", "x: real[3]; for j in 1:3 { x[j] ~ normal(mu * j, tau) }", 3},
		{"long loop", "x: real[10]; for j in 1:10 { x[11 - j] ~ normal(mu * j, tau / j) }", 10},
		{"loop of lognormals", "x: positive[10]; for j in 1:10 { x[j] ~ lognormal(mu, tau / j) }", 10},
		{"nested loops", "x: real[9, 2]; for j in 1:9 { for k in 1:2 { x[j, k] ~ normal(v[k], tau / j) } }", 18},
		{"loop of rows", factor + "x: real[9, 2]; for j in 1:9 { x[j] ~ mvnormal(v * j, chol=L) }", 18},
		{"loop of columns", factor + "x: real[2, 3]; for j in 1:3 { x[:, j] ~ mvnormal(v * j, chol=L) }", 0},
		{"loop of square columns", factor + "x: real[2, 2]; for j in 1:2 { x[:, j] ~ mvnormal(v * j, chol=L) }", 0},
		{"loop of parts", factor + "x: real[4]; for j in 1:2 { x[2 * j - 1:2 * j] ~ mvnormal(v * j, chol=L) }", 0},
		{"reordered", factor + "x: real[2]; x[[2, 1]] ~ mvnormal(v, chol=L)", 0},
		{"tails of their own", "x: real[2]; x ~ student_t([3, 9], mu, tau)", 2},
		{"reordered tails", "x: real[2]; x[[2, 1]] ~ student_t([3, 9], mu, tau)", 2},
		{"tails by row", "x: real[2, 2]; for j in 1:2 { x[j] ~ student_t([3, 9], mu, tau) }", 4},
		{"tails by column", "x: real[2, 2]; for j in 1:2 { x[:, j] ~ student_t([3, 9], mu, tau) }", 4},
		{"tails by iteration", "x: real[10]; for j in 1:10 { x[j] ~ student_t(j, mu, tau) }", 10},
		{"walk from a flat start", "x: real[10]; x[1] ~ flat(); for j in 2:10 { x[j] ~ normal(x[j - 1], tau) }", 10},
		{"random walk", "x: real[10]; x[1] ~ normal(mu, 1); for j in 2:10 { x[j] ~ normal(x[j - 1], tau) }", 10},
		{"short walk", "x: real[4]; x[1] ~ normal(mu, 1); for j in 2:4 { x[j] ~ student_t(4, sin(x[j - 1]), tau) }", 4},
		{
			"walk by slices",
			"x: real[12]; x[1:2] ~ normal(mu, 1); x[3:12] ~ normal(1.5 * x[2:11] - 0.7 * x[1:10], tau)", 12,
		},
		{"walk of no steps", "x: real[1]; x[1] ~ normal(mu, 1); x[2:] ~ normal(x[:0], tau)", 1},
		{
			"pieces that may be empty",
			"x: real[30]; for j in 1:10 { x[3 * j - 2:3 * j - j % 3] ~ normal(mu, tau); " +
				"x[3 * j - j % 3 + 1:3 * j] ~ cauchy(j, tau) }", 30,
		},
		{
			"walk of its scale",
			"x: real[10]; x[1] ~ normal(0, 1); for j in 2:10 { x[j] ~ normal(mu, tau * sqrt(1 + x[j - 1]^2 / 2)) }", 10,
		},
		{
			"walk of logs",
			"x: positive[10]; x[1] ~ lognormal(0, 1); for j in 2:10 { x[j] ~ lognormal(log(x[j - 1]) / 2, tau) }", 10,
		},
		{
			"seasons", "x: real[14]; x[1:3] ~ normal(0, 1); for j in 4:14 { x[j] ~ normal(-sum(x[j - " +
				"3:j - 1]), tau) }", 14,
		},
		{
			"walks side by side",
			"x: real[10, 2]; x[1] ~ normal(v, 1); for j in 2:10 { x[j] ~ normal(x[j - 1], tau * [1, 2]) }", 20,
		},
		{"walks end to end", "x: real[2, 10]; x[:, 1] ~ normal(v, 1); x[:, 2:10] ~ normal(x[:, 1:9] / 2, tau)", 20},
		{
			"a walk on a walk",
			"w: real[5]; x: real[5]; w[1] ~ normal(0, 1); x[1] ~ normal(0, 1); w[2:5] ~ normal(w[1:4], tau); " +
				"x[2:5] ~ normal(x[1:4] + w[1:4], tau)", 10,
		},
		{"walk backwards", "x: real[10]; x[10] ~ normal(mu, 1); for j in 1:9 { x[j] ~ normal(x[j + 1], tau) }", 0},
		{"its own mean", "x: real[3]; x ~ normal(mean(x) / 2, tau)", 0},
		{"each other's means", "w: real; x: real; w ~ normal(x / 2, tau); x ~ normal(w / 2, tau)", 1},
		{"a bound on its parent", "x: real; w: real(x, inf); x ~ normal(w, tau)", 0},
		{"truncated", "x: positive[3] ~ normal(mu, tau)", 3},
		{"above a parameter", "x: real(mu, inf)[3] ~ student_t(4, v[1], tau)", 3},
		{"above a bound in part", "x: real([0, -inf], inf)[2] ~ normal(mu, tau)", 0},
		{"between bounds", "x: real(0, 1)[3] ~ normal(mu, tau)", 0},
		{"gamma", "x: real[3] ~ gamma(1 + tau, exp(mu))", 3},
		{"gamma of a fixed shape", "x: real[3] ~ gamma(2, tau)", 0},
		{"inverse gamma", "x ~ inv_gamma(tau * [3, 4], exp(v))", 2},
		{"loop of betas", "x: real(0, 1)[10]; for j in 1:10 { x[j] ~ beta(j * tau, exp(mu)) }", 10},
		{"ordered", "x: ordered[3] ~ normal(mu, tau)", 0},
		{"ordered later", "x: ordered[3]; x ~ normal(mu, tau)", 0},
		{"under a condition", "x: real[3]; if mu > 0 { x ~ normal(mu, tau) } else { x ~ normal(0, 1) }", 0},
	}
}

func (h hierarchy) bind(t *testing.T) (*model.Model, *Space) {
	t.Helper()
	p := traced(t, "prior { mu ~ normal(0, 1); tau ~ lognormal(0, 0.3); v: real[2] ~ normal(0, 1)\n"+h.prior+
		"}\nlikelihood { target += sin(x) }")
	return p, spaceOf(t, p)
}

// natural returns the parameters, end to end, at some coordinates.
func natural(target *Target, z []float64) (x []float64) {
	saved := modeltest.FromLane(target.Report(modeltest.InLane(z), nil))
	for _, s := range target.space.Written.Saved {
		if s.Role == model.Parameter {
			x = append(x, saved[:s.Size()]...)
		}
		saved = saved[s.Size():]
	}
	return x
}

func TestCentringIsAnExactChangeOfVariables(t *testing.T) {
	for _, h := range hierarchies() {
		t.Run(h.name, func(t *testing.T) {
			p, space := h.bind(t)
			target, n, rng := startingAt(t, space, nil), space.Dim(), rand.New(rand.NewPCG(3, 3))
			if got := len(target.Centred()); got != h.centred {
				t.Errorf("%d coordinates are centred, want %d", got, h.centred)
			}
			for _, weight := range []float64{0, 0.5, 5} {
				k := modeltest.Normals(rng, len(target.Centred()), weight)
				for i := range k {
					k[i] = math.Abs(k[i])
				}
				target.SetCentring(k, modeltest.Normals(rng, len(k), 1))
				z := modeltest.Normals(rng, n, 0.5)
				jacobian := mat.NewDense(n, n, nil)
				fd.Jacobian(jacobian, func(x, z []float64) { copy(x, natural(target, z)) },
					z, &fd.JacobianSettings{Formula: fd.Central})
				logJacobian, _ := mat.LogDet(jacobian)
				at, err := At(p, modeltest.PointOf(p, natural(target, z)))
				if err != nil {
					t.Fatal(err)
				}
				written := at.LogPrior + at.LogLikelihood
				got, gradient := modeltest.AsSampled(target, z)
				modeltest.WantNear(t, "log density", 1e-6, []float64{got}, []float64{written + logJacobian})
				modeltest.WantNear(t, "gradient", 1e-5, gradient, fd.Gradient(nil, func(z []float64) float64 {
					logp, _ := modeltest.AsSampled(target, z)
					return logp
				}, z, &fd.Settings{Formula: fd.Central}))
			}
		})
	}
}

// A step that is too long to centre must be left as it is written, however near the limit it comes.
func TestWalksWithLongStepsHaveADensity(t *testing.T) {
	centred := map[bool]int{}
	for length := 3976; length <= 4000; length += 8 {
		step := strings.Repeat("m = exp(-m); ", length/2)
		_, space := hierarchy{
			prior: "x: real[10]; x[1] ~ normal(0, 1); for j in 2:10 { m = x[j - 1]; " + step +
				"x[j] ~ normal(m, tau) }",
		}.bind(t)
		if ad.AnyDependsOn(space.to, space.from[len(space.from)-1]) {
			t.Fatalf("a step of %d operations was centred, but not solved", length)
		}
		centred[len(space.coordinates) > 0]++
	}
	if len(centred) < 2 {
		t.Error("the lengths do not span the limit")
	}
}

func startingAt(t *testing.T, space *Space, given model.Point) *Target {
	t.Helper()
	starts, err := space.Unsurveyed(given)
	if err != nil {
		t.Fatal(err)
	}
	return starts.newTarget()
}

// startFrom puts the given values into a point of the map, and returns it in the target's coordinates.
func startFrom(target *Target, x []float64) []float64 {
	target.Map().Given(x)
	wide := modeltest.InLane(x)
	target.FromMap(wide)
	return modeltest.FromLane(wide)
}

func TestStartsHaveTheGivenValues(t *testing.T) {
	for _, h := range hierarchies() {
		t.Run(h.name, func(t *testing.T) {
			p, space := h.bind(t)
			rng := rand.New(rand.NewPCG(4, 4))
			z := modeltest.Normals(rng, space.Dim(), 0.5)
			want := natural(startingAt(t, space, nil), z)
			given, rest, xAt := model.Point{}, want, 0
			for _, param := range p.Parameters {
				if param.Name == "x" {
					xAt = len(want) - len(rest)
				}
				n := param.Size()
				given[param.Name], rest = model.Array{Shape: param.Shape(), Values: rest[:n]}, rest[n:]
			}
			start := modeltest.Normals(rng, len(z), 1)
			start = startFrom(startingAt(t, space, given), start)
			modeltest.WantNear(t, "coordinates of a whole point", 1e-9, start, z)

			// A value that is given alone must hold wherever its parents start.
			target, x := startingAt(t, space, model.Point{"x": given["x"]}), given["x"].Values
			start = startFrom(target, modeltest.Normals(rng, len(z), 1))
			modeltest.WantNear(t, "x", 1e-9, natural(target, start)[xAt:][:len(x)], x)
		})
	}
}
