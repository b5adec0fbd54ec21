package density

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"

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

// A hierarchy is a prior for x, below mu, tau and v, which warm-up may be able to centre.
type hierarchy struct {
	name, prior string
	isCentred   bool
}

func hierarchies() []hierarchy {
	const factor = "L = [[tau, 0], [mu, 2]]; "
	return []hierarchy{
		{"a number", "x ~ normal(mu, tau)", true},
		{"elementwise", "x ~ normal(v, tau * [1, 2])", true},
		{"heavy tails", "x: real[3] ~ student_t(2 + tau, mu, tau)", true},
		{"cauchy", "x: real[3] ~ cauchy(mu, tau)", true},
		{"laplace", "x: real[3] ~ laplace(mu, tau)", true},
		{"by variance", "x: real[2, 2] ~ normal(mu, var=tau)", true},
		{"lognormal", "x: positive[3] ~ lognormal(mu, tau)", true},
		{"two levels", "w ~ normal(v, tau); x ~ normal(w[[1, 2, 2]], exp(w[1]))", true},
		{"multivariate", factor + "x ~ mvnormal(v, chol=L)", true},
		{"multivariate rows", factor + "x: real[3, 2] ~ mvnormal(v, L @ transpose(L))", true},
		{"multivariate means", factor + "x ~ mvnormal([v, 2 * v, -v], chol=L)", true},
		{"by precision", factor + "x: real[3, 2] ~ mvnormal(v, precision=L @ transpose(L))", true},
		{"multivariate t", factor + "x: real[3, 2] ~ mv_student_t(4, v, L @ transpose(L))", true},
		{"given later", "x: real[3]; s ~ exponential(1); x ~ normal(mu, s)", true},
		{"short loop", "x: real[3]; for j in 1:3 { x[j] ~ normal(mu * j, tau) }", true},
		{"long loop", "x: real[10]; for j in 1:10 { x[11 - j] ~ normal(mu * j, tau / j) }", true},
		{"loop of lognormals", "x: positive[10]; for j in 1:10 { x[j] ~ lognormal(mu, tau / j) }", true},
		{"nested loops", "x: real[9, 2]; for j in 1:9 { for k in 1:2 { x[j, k] ~ normal(v[k], tau / j) } }", true},
		{"loop of rows", factor + "x: real[9, 2]; for j in 1:9 { x[j] ~ mvnormal(v * j, chol=L) }", true},
		{"loop of columns", factor + "x: real[2, 3]; for j in 1:3 { x[:, j] ~ mvnormal(v * j, chol=L) }", true},
		{"loop of square columns", factor + "x: real[2, 2]; for j in 1:2 { x[:, j] ~ mvnormal(v * j, chol=L) }", true},
		{"loop of parts", factor + "x: real[4]; for j in 1:2 { x[2 * j - 1:2 * j] ~ mvnormal(v * j, chol=L) }", true},
		{"reordered", factor + "x: real[2]; x[[2, 1]] ~ mvnormal(v, chol=L)", true},
		{"tails of their own", "x: real[2]; x ~ student_t([3, 9], mu, tau)", true},
		{"reordered tails", "x: real[2]; x[[2, 1]] ~ student_t([3, 9], mu, tau)", true},
		{"tails by row", "x: real[2, 2]; for j in 1:2 { x[j] ~ student_t([3, 9], mu, tau) }", true},
		{"tails by column", "x: real[2, 2]; for j in 1:2 { x[:, j] ~ student_t([3, 9], mu, tau) }", true},
		{"tails by iteration", "x: real[10]; for j in 1:10 { x[j] ~ student_t(j, mu, tau) }", true},
		{"walk from a flat start", "x: real[10]; x[1] ~ flat(); for j in 2:10 { x[j] ~ normal(x[j - 1], tau) }", true},
		{"random walk", "x: real[10]; x[1] ~ normal(mu, 1); for j in 2:10 { x[j] ~ normal(x[j - 1], tau) }", true},
		{"short walk", "x: real[4]; x[1] ~ normal(mu, 1); for j in 2:4 { x[j] ~ student_t(4, sin(x[j - 1]), tau) }", true},
		{
			"walk by slices",
			"x: real[12]; x[1:2] ~ normal(mu, 1); x[3:12] ~ normal(1.5 * x[2:11] - 0.7 * x[1:10], tau)", true,
		},
		{"walk of no steps", "x: real[1]; x[1] ~ normal(mu, 1); x[2:] ~ normal(x[:0], tau)", true},
		{
			"pieces that may be empty",
			"x: real[30]; for j in 1:10 { x[3 * j - 2:3 * j - j % 3] ~ normal(mu, tau); " +
				"x[3 * j - j % 3 + 1:3 * j] ~ cauchy(j, tau) }", true,
		},
		{
			"walk of its scale",
			"x: real[10]; x[1] ~ normal(0, 1); for j in 2:10 { x[j] ~ normal(mu, tau * sqrt(1 + x[j - 1]^2 / 2)) }", true,
		},
		{
			"walk of logs",
			"x: positive[10]; x[1] ~ lognormal(0, 1); for j in 2:10 { x[j] ~ lognormal(log(x[j - 1]) / 2, tau) }", true,
		},
		{
			"seasons", "x: real[14]; x[1:3] ~ normal(0, 1); for j in 4:14 { x[j] ~ normal(-sum(x[j - " +
				"3:j - 1]), tau) }", true,
		},
		{
			"walks side by side",
			"x: real[10, 2]; x[1] ~ normal(v, 1); for j in 2:10 { x[j] ~ normal(x[j - 1], tau * [1, 2]) }", true,
		},
		{"walks end to end", "x: real[2, 10]; x[:, 1] ~ normal(v, 1); x[:, 2:10] ~ normal(x[:, 1:9] / 2, tau)", true},
		{
			"a walk on a walk",
			"w: real[5]; x: real[5]; w[1] ~ normal(0, 1); x[1] ~ normal(0, 1); w[2:5] ~ normal(w[1:4], tau); " +
				"x[2:5] ~ normal(x[1:4] + w[1:4], tau)", true,
		},
		{"a running sum", "z: real[50] ~ normal(0, 1); x = mu + tau * cumsum(z)", true},
		{
			"a scaled autoregression",
			"z: real[50] ~ normal(0, 1); x = tau * z; for j in 2:50 { x[j] += tanh(mu) * x[j - 1] }", true,
		},
		{"a scaled group", "z: real[3] ~ normal(0, 1); x = mu + tau * z", true},
		{
			"nested groups",
			"w: real[2] ~ normal(0, tau); z: real[3] ~ normal(0, tau); x = mu - w[[1, 1, 2, 2, 2]] + z[[1, 1, 2, 3, 3]]", true,
		},
		{"squared differences", "x: real[6]; target += -((x[2:] - x[:5]) / tau)^2; target += -(sum(x) - mu)^2", true},
		{
			"a field with noise",
			"w: real[6]; target += -(w[2:] - w[:5])^2 - sum(w)^2; z: real[6] ~ normal(0, 1); x = tau * (w + mu * z)", true,
		},
		{"a walk within bounds", "x: real(-3, 9)[48]; target += -((x[2:] - x[:47]) / tau)^2", true},
		{"piled up at 0", "x: real[3] ~ gamma(0.2, 1)", false},
		{"walk backwards", "x: real[10]; x[10] ~ normal(mu, 1); for j in 1:9 { x[j] ~ normal(x[j + 1], tau) }", true},
		{"its own mean", "x: real[3]; x ~ normal(mean(x) / 2, tau)", true},
		{"each other's means", "w: real; x: real; w ~ normal(x / 2, tau); x ~ normal(w / 2, tau)", true},
		{"a bound on its parent", "x: real; w: real(x, inf); x ~ normal(w, tau)", false},
		{"truncated", "x: positive[3] ~ normal(mu, tau)", true},
		{"above a parameter", "x: real(mu, inf)[3] ~ student_t(4, v[1], tau)", true},
		{"above a bound in part", "x: real([0, -inf], inf)[2] ~ normal(mu, tau)", true},
		{"between bounds", "x: real(0, 1)[3] ~ normal(mu, tau)", true},
		{"gamma", "x: real[3] ~ gamma(1 + tau, exp(mu))", true},
		{"gamma of a fixed shape", "x: real[3] ~ gamma(2, tau)", false},
		{"inverse gamma", "x ~ inv_gamma(tau * [3, 4], exp(v))", true},
		{"loop of betas", "x: real(0, 1)[10]; for j in 1:10 { x[j] ~ beta(j * tau, exp(mu)) }", true},
		{"ordered", "x: ordered[3] ~ normal(mu, tau)", false},
		{"ordered later", "x: ordered[3]; x ~ normal(mu, tau)", false},
		{"under a condition", "x: real[3]; if mu > 0 { x ~ normal(mu, tau) } else { x ~ normal(0, 1) }", true},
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
			first, _ := target.Centring()
			if got := len(first) > 0; got != h.isCentred {
				t.Errorf("it is centred: %v, want %v", got, h.isCentred)
			}
			for _, weight := range []float64{0.1, 0.5, 5} {
				k := modeltest.Normals(rng, len(first), weight)
				for i := range k {
					k[i] = math.Abs(k[i])
				}
				if h.isCentred {
					target.SetCentring(k, modeltest.Normals(rng, len(k), 1))
				}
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

			if given["x"].Values == nil {
				return
			}
			// A value that is given alone must hold wherever its parents start.
			target, x := startingAt(t, space, model.Point{"x": given["x"]}), given["x"].Values
			start = startFrom(target, modeltest.Normals(rng, len(z), 1))
			modeltest.WantNear(t, "x", 1e-9, natural(target, start)[xAt:][:len(x)], x)
		})
	}
}
