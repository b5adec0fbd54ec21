package fit_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/diagnostic"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

const groups, each = 12, 5

// layout has a balanced design with a group's own sd of tau, in the given unit.
func layout(tau, unit float64) mcl.Data {
	rng := rand.New(rand.NewPCG(5, 5))
	var y, x, g, h []float64
	for group := range groups {
		level, slope := tau*rng.NormFloat64(), tau*rng.NormFloat64()/2
		for row := range each {
			x, g, h = append(x, float64(row-2)), append(g, float64(group+1)), append(h, float64(row+1))
			y = append(y, unit*(10+level+slope*float64(row-2)+math.Sin(float64(2*row))+rng.NormFloat64()))
		}
	}
	return mcl.Data{"y": y, "x": x, "g": g, "h": h}
}

const layoutData = "data { y: real[N]; x: real[N]; g: int[N]; h: int[N]; J = 12; H = 5\n" +
	"Z = [[g[i] == j for j in 1:J] for i in 1:N]; W = [[h[i] == j for j in 1:H] for i in 1:N] }\n"

func fitOf(t *testing.T, source string, data mcl.Data, options mcl.FitOptions) *mcl.Fit {
	t.Helper()
	fit, err := ProblemOf(t, source, data).Fit(t.Context(), options)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return fit
}

func estimateOf(t *testing.T, fit *mcl.Fit, name string) mcl.Estimate {
	t.Helper()
	e, ok := fit.Estimate(name)
	if !ok {
		t.Fatalf("there is no estimate of %s", name)
	}
	return e
}

// anova returns the mean of each group, and the mean square within groups.
func anova(y []float64) (means []float64, within float64) {
	for group := range slices.Chunk(y, each) {
		mean, variance := stat.MeanVariance(group, nil)
		means, within = append(means, mean), within+variance/groups
	}
	return means, within
}

func TestOneWayLayoutHasItsClosedFormHoweverItIsWritten(t *testing.T) {
	const lead = layoutData + "prior { m ~ normal(0, 1); tau ~ exponential(1); s: positive\n"
	const rows = " }; likelihood { y ~ normal(a[g], s) }"
	for i, rest := range []string{
		"a: real[J] ~ normal(m, tau)" + rows,
		"z: real[J] ~ normal(0, 1); a = m + tau * z" + rows,
		"a: real[J]; for j in 1:J { a[j] ~ normal(m, tau) } }; likelihood { for i in 1:N { y[i] ~ normal(a[g[i]], s) } }",
		"a: real[J]; target += logpdf(normal(m, tau), a) }; likelihood { y ~ normal(Z @ a, s) }",
		"a: real[J]; target += -0.5 * sum(((a - m) / tau)^2); target += -J * log(tau * sqrt(2 * pi))" + rows,
		"a: real[J] ~ mvnormal(m, tau^2 * eye(J))" + rows,
		"z: real[J] ~ normal(0, 1); a = m + cholesky(tau^2 * eye(J)) @ z" + rows,
	} {
		unit := []float64{1, 1e3, 1e-2}[i%3]
		data := layout(3, unit)
		means, within := anova(data["y"].([]float64))
		for _, reml := range []bool{false, true} {
			fit := fitOf(t, lead+rest, data, mcl.FitOptions{REML: reml})
			mean, between := stat.MeanVariance(means, nil)
			if !reml {
				between *= (groups - 1.0) / groups
			}
			shrinkage := within / each / between
			for name, want := range map[string]float64{
				"m": mean, "s": math.Sqrt(within), "tau": math.Sqrt(between - within/each),
				"a[4]": means[3] + shrinkage*(mean-means[3]),
			} {
				WantNear(t, rest+": "+name, estimateOf(t, fit, name).Value/want, 1, 1e-6)
			}
			WantNear(t, rest+": the se of m", estimateOf(t, fit, "m").SE/math.Sqrt(between/groups), 1, 1e-5)
			// The error of a group's level is a little more than it would be if all else were known.
			known := math.Sqrt((1 - shrinkage) * within / each)
			WantNear(t, rest+": the se of a[4]", estimateOf(t, fit, "a[4]").SE/known, 1.03, 0.03)
			if !reml {
				want := -groups * (each*(math.Log(2*math.Pi)+1) + (each-1)*math.Log(within) + math.Log(each*between)) / 2
				WantNear(t, rest+": AIC", fit.AIC, 6-2*want, 1e-6)
			}
		}
	}
}

// Each model has a twin in which the integral is written out.
func TestEffectsAgreeWithTheirIntegralsInClosedForm(t *testing.T) {
	const normal = layoutData + "prior { m: real; tau: positive; s: positive; "
	const marginal = " }; likelihood { y ~ mvnormal(m, s^2 * eye(N) + "
	const counts = "data { n = [0, 1, 0, 7, 2, 2, 12, 0, 4, 1, 0, 3, 9, 0, 5, 1] }\nprior { m: positive; tau: positive"
	for source, twin := range map[string]string{
		normal + "w: positive; u: real[J] ~ normal(0, tau); v: real[H] ~ normal(0, w) }\n" +
			"likelihood { y ~ normal(m + u[g] + v[h], s) }": normal +
			"w: positive" + marginal + "tau^2 * Z @ transpose(Z) + w^2 * W @ transpose(W)) }",
		normal + "w: positive; r: real(-1, 1)\n" +
			"u: real[J, 2] ~ mvnormal(0, [[tau^2, r * tau * w], [r * tau * w, w^2]]) }\n" +
			"likelihood { y ~ normal(m + u[g, 1] + u[g, 2] * x, s) }": normal + "w: positive; r: real(-1, 1)" + marginal +
			"[[(g[i] == g[k]) * (tau^2 + r * tau * w * (x[i] + x[k]) + w^2 * x[i] * x[k]) for k in 1:N] for i in 1:N]) }",
		normal + "r: real(-1, 1); u: real[N]; u[1] ~ normal(0, tau / sqrt(1 - r^2))\n" +
			"for i in 2:N { u[i] ~ normal(r * u[i - 1], tau) } }; likelihood { y ~ normal(m + u, s) }": normal +
			"r: real(-1, 1)" + marginal + "tau^2 / (1 - r^2) * [[r^abs(i - k) for k in 1:N] for i in 1:N]) }",
		normal + "z: real[N] ~ normal(0, 1) }; likelihood { y ~ normal(m + tau * cumsum(z), s) }": normal +
			marginal + "tau^2 * [[min(i, k) for k in 1:N] for i in 1:N]) }",
		normal + "u: sum_to_zero[N] ~ normal(0, tau) }; likelihood { y ~ normal(m + u * (g > 6), s) }": normal +
			marginal + "tau^2 * diag(g > 6) @ (eye(N) - 1 / N) @ diag(g > 6)) }",
		normal + "l: positive; f: real[N] ~ mvnormal(0, cov_matern32(1:N, tau, l)) }\n" +
			"likelihood { y ~ normal(m + f, s) }": normal + "l: positive" + marginal + "cov_matern32(1:N, tau, l)) }",
		counts + "; rate: real[16] ~ gamma(tau, tau / m) }; likelihood { n ~ poisson(rate) }": counts +
			" }; likelihood { n ~ neg_binomial(mean=m, phi=tau) }",
		counts + "; p: real[16] ~ beta(m, tau) }; likelihood { n ~ binomial(12, p) }": counts +
			" }; likelihood { n ~ beta_binomial(12, m, tau) }",
	} {
		got, want := fitOf(t, source, layout(3, 1), mcl.FitOptions{}), fitOf(t, twin, layout(3, 1), mcl.FitOptions{})
		tolerance := 1e-4
		if got.Integral.Method != "exact" {
			tolerance = 1e-2
		}
		WantNear(t, source+": AIC", got.AIC-want.AIC, 0, tolerance)
		for _, w := range want.Estimates {
			e := estimateOf(t, got, w.Name)
			if !(math.Abs(e.Value-w.Value) < tolerance*w.SE && math.Abs(e.SE/w.SE-1) < 3*tolerance) && e.Value != w.Value {
				t.Errorf("%s: got %+v, want %+v", source, e, w)
			}
		}
	}
}

func TestProfileOfAMixedModelIsThatOfItsTwin(t *testing.T) {
	const lead = layoutData + "prior { m: real; tau: positive; s: positive"
	options := mcl.FitOptions{Profile: true}
	for _, tau := range []float64{3, 0} {
		got := fitOf(t, lead+"; a: real[J] ~ normal(m, tau) }; likelihood { y ~ normal(a[g], s) }", layout(tau, 1), options)
		want := fitOf(t, lead+" }; likelihood { y ~ mvnormal(m, s^2 * eye(N) + tau^2 * Z @ transpose(Z)) }", layout(tau, 1), options)
		for _, w := range want.Estimates {
			WantNear(t, "the lower end of "+w.Name, estimateOf(t, got, w.Name).Lo, w.Lo, 1e-4)
			WantNear(t, "the upper end of "+w.Name, estimateOf(t, got, w.Name).Hi, w.Hi, 1e-4)
		}
	}
}

func TestVariancesOfAWalkCanBeZero(t *testing.T) {
	const walk = "data { y: real[T] }; prior { step: positive; noise: positive; level: real[T]\n" +
		"level[1] ~ flat(); for t in 2:T { level[t] ~ normal(level[t - 1], step) } }\n" +
		"likelihood { y ~ normal(level, noise) }"
	zigzag, smooth, squares := make([]float64, 200), make([]float64, 200), 0.0
	for i := range zigzag {
		zigzag[i], smooth[i] = 50+math.Sin(2.5*float64(i)), 50+math.Sin(0.2*float64(i))
		squares += math.Pow(smooth[i]-smooth[max(i-1, 0)], 2)
	}
	for _, c := range []struct {
		y           []float64
		zero, other string
		want        float64
	}{{zigzag, "step", "noise", stat.StdDev(zigzag, nil)}, {smooth, "noise", "step", math.Sqrt(squares / 199)}} {
		fit := fitOf(t, walk, mcl.Data{"y": c.y}, mcl.FitOptions{})
		if e := estimateOf(t, fit, c.zero); e.Value != 0 || !fit.Diagnostics.Has(diagnostic.OnBound) {
			t.Errorf("got %+v, and %v", e, fit.Warnings)
		}
		WantNear(t, c.other, estimateOf(t, fit, c.other).Value/c.want, 1, 1e-4)
	}
}

func TestMissingPredictorsAreIntegratedOut(t *testing.T) {
	const lead = "data { x: real[N]; y: real[N] }; prior { a: real; b: real; s: positive; m: real; w: positive }\n" +
		"likelihood { x ~ normal(m, w)\n"
	rng, x, y := rand.New(rand.NewPCG(2, 2)), make([]float64, 50), make([]float64, 50)
	for i := range x {
		x[i] = rng.NormFloat64()
		if y[i] = 1 + 2*x[i] + rng.NormFloat64(); y[i] > 2 && i%2 == 0 {
			x[i] = math.NaN()
		}
	}
	data := mcl.Data{"x": x, "y": y}
	got := fitOf(t, lead+"y ~ normal(a + b * x, s) }", data, mcl.FitOptions{})
	// The likelihood factors into that of y, and that of x given y where x is present (Anderson 1957).
	var ys, xs []float64
	for i := range x {
		if !math.IsNaN(x[i]) {
			xs, ys = append(xs, x[i]), append(ys, y[i])
		}
	}
	intercept, slope := stat.LinearRegression(ys, xs, nil, false)
	WantNear(t, "m", estimateOf(t, got, "m").Value, intercept+slope*stat.Mean(y, nil), 1e-6)
}

func TestIntervalsOfEffectsHoldOnlyPossibleValues(t *testing.T) {
	fit := fitOf(t, "data { n = [0, 1, 0, 7, 2, 2, 12, 0] }; prior { m: real; tau: positive\n"+
		"rate: real[8] ~ lognormal(m, tau); u = log(rate); p = sigmoid(u) }; likelihood { n ~ poisson(rate) }", nil, mcl.FitOptions{})
	u, rate, p := estimateOf(t, fit, "u[1]"), estimateOf(t, fit, "rate[1]"), estimateOf(t, fit, "p[1]")
	WantNear(t, "the lower end of u", u.Lo, u.Value+distuv.UnitNormal.Quantile(0.025)*u.SE, 1e-9)
	WantNear(t, "the lower end of the rate", rate.Lo, math.Exp(u.Lo), 1e-6)
	WantNear(t, "the se of the rate", rate.SE, rate.Value*u.SE, 1e-6)
	WantNear(t, "the upper end of p", p.Hi, 1/(1+math.Exp(-u.Hi)), 1e-6)
}

func TestWhatCountsAsAnEffect(t *testing.T) {
	const design = "data { g = 1 + (1:12) % 3; x = cos(1:12); y = sin(1:12) + g }\nprior { m ~ normal(0, 5); " +
		"s ~ exponential(1); z: real[3] ~ normal(0, 1); "
	for rest, want := range map[string][]string{
		"t ~ exponential(1) }; likelihood { y ~ normal(m + t * z[g], s) }":                                   {"z"},
		"v ~ exponential(1); a = m + sqrt(v) * z }; likelihood { y ~ student_t(4, a[g], s) }":                {"z"},
		"l ~ normal(0, 1) }; likelihood { y ~ normal(exp(l) * cumsum(z)[g], s) }":                            {"z"},
		"t: real[3] ~ exponential(1); L: cholesky_corr[3] }; likelihood { y ~ normal((t * (L @ z))[g], s) }": {"z"},
		"b ~ normal(0, 1) }; likelihood { y ~ normal(m + z[g] + b * x, s) }":                                 nil,
		"b ~ normal(0, s) }; likelihood { y ~ normal(m + z[g] + b * x, s) }":                                 nil,
		"b ~ normal(m, 1) }; likelihood { y ~ normal(z[g] + b * x, s) }":                                     {"b"},
		"k ~ exponential(1) }; likelihood { y ~ normal(m + z[g] * exp(-k * x), s) }":                         nil,
	} {
		fit, err := ProblemOf(t, design+rest).Fit(t.Context(), mcl.FitOptions{MAP: true})
		if fit == nil || (fit.Integral == nil) != (want == nil) || want != nil && !slices.Equal(fit.Integral.Effects, want) {
			t.Errorf("%s: got %v, %v", rest, fit, err)
		}
	}
}

func TestVariancesThatCannotBeToldApartAreSingular(t *testing.T) {
	for _, source := range []string{
		"prior { m: real; tau: positive; s: positive; u: real[N] ~ normal(m, tau) }; likelihood { y ~ normal(u, s) }",
		"prior { m: real; b: real; c: real; tau: positive; s: positive; u: real[J] ~ normal(m, tau) }\n" +
			"likelihood { y ~ normal(u[g] + b * x + c * (3 * x + 1), s) }",
	} {
		fit, _ := ProblemOf(t, layoutData+source, layout(3, 1)).Fit(t.Context(), mcl.FitOptions{})
		if fit.Converged || !fit.Diagnostics.Has(diagnostic.Singular) {
			t.Errorf("%s: got %v", source, fit.Diagnostics)
		}
	}
	// A year and its square are all but collinear, and yet give the same curve as their centred forms.
	const curve = "prior { m: real; b: real; c: real; tau: positive; s: positive; u: real[J] ~ normal(m, tau) }\n" +
		"likelihood { y ~ normal(u[g] + b * w + c * w^2, s) }"
	near := fitOf(t, layoutData[:len(layoutData)-2]+"; w = x }\n"+curve, layout(3, 1), mcl.FitOptions{})
	far := fitOf(t, layoutData[:len(layoutData)-2]+"; w = x + 200 }\n"+curve, layout(3, 1), mcl.FitOptions{})
	WantNear(t, "c", estimateOf(t, far, "c").Value, estimateOf(t, near, "c").Value, 1e-5)
	WantNear(t, "the se of c", estimateOf(t, far, "c").SE, estimateOf(t, near, "c").SE, 1e-4)
}

// With few groups a covariance is often singular at its optimum. A factor with free entries has no bound to stick at.
func TestSingularCovariancesReachTheOptimumOfAFreeFactor(t *testing.T) {
	const lead = "data { y: real[N]; X: real[N, 3]; g: int[N] }; prior { b: real[3]; s: positive\n"
	const rows = " }; likelihood { for i in 1:N { y[i] ~ normal(dot(X[i], u[g[i]]), s) } }"
	for seed := range uint64(12) {
		rng := rand.New(rand.NewPCG(seed, 7))
		var x [][]float64
		var y, g []float64
		for group := range 5 {
			slope := rng.NormFloat64()
			for range 7 {
				row := []float64{1, rng.NormFloat64(), rng.NormFloat64()}
				x, g, y = append(x, row), append(g, float64(group+1)), append(y, slope*row[2]+rng.NormFloat64())
			}
		}
		data := mcl.Data{"y": y, "X": x, "g": g}
		got := fitOf(t, lead+"tau: positive[3]; L: cholesky_corr[3]; u: real[5, 3] ~ mvnormal(b, chol=diag(tau) @ L)"+rows,
			data, mcl.FitOptions{})
		free, _ := ProblemOf(t, "data { y: real[N]; X: real[N, 3]; g: int[N] }; prior { b: real[3]; s: positive; f: real[6] }\n"+
			"likelihood { Z = X @ [[f[1], 0, 0], [f[2], f[3], 0], [f[4], f[5], f[6]]]\n"+
			"y ~ mvnormal(X @ b, s^2 * eye(N) + Z @ transpose(Z) * [g == g[i] for i in 1:N]) }", data).
			Fit(t.Context(), mcl.FitOptions{Starts: 1, Init: mcl.Data{"f": []float64{1, 0, 1, 0, 0, 1}}})
		if got.LogLikelihood < free.LogLikelihood-1e-4 {
			t.Errorf("seed %d: the log likelihood is %v, want %v", seed, got.LogLikelihood, free.LogLikelihood)
		}
	}
}

func TestREMLIntegratesTheCoefficientsOfAnyLinearPredictor(t *testing.T) {
	for _, dist := range []string{
		"neg_binomial(mean=exp(a + b * x), phi=exp(c))", "gamma(exp(c), exp(a + b * x))", "weibull(exp(c), exp(a + b * x))",
	} {
		fit := fitOf(t, "data { x = (1:12) / 12; y = [1, 5, 2, 9, 1, 3, 14, 2, 6, 21, 4, 11] }\n"+
			"prior { c: real; a: real; b: real }; likelihood { y ~ "+dist+" }", nil, mcl.FitOptions{REML: true})
		if !slices.Equal(fit.Integral.Effects, []string{"a", "b"}) {
			t.Errorf("%s integrates out %v", dist, fit.Integral.Effects)
		}
	}
}
