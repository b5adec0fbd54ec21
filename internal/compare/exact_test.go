package compare_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// The data of these tests has six groups of four rows, of which all but the first ten are the future.
const rows, groupSize = 24, 4

const columns = "data { y: real[N]; x: real[N]; g: index(J)[N] }"

func xOf(i int) float64 { return float64(i%groupSize) - 1.5 }

func dataWith(y []float64) mcl.Data {
	x, g := make([]float64, len(y)), make([]int, len(y))
	for i := range y {
		x[i], g[i] = xOf(i), i/groupSize+1
	}
	return mcl.Data{"y": y, "x": x, "g": g}
}

// problemWith gives a model the parameter m, with a standard normal prior.
func problemWith(t *testing.T, prior, likelihood string, y []float64) *mcl.Problem {
	return ProblemOf(t, columns+"prior { m ~ normal(0, 1); "+prior+"} likelihood {"+likelihood+"}", dataWith(y))
}

var modes = map[string]mcl.CompareOptions{"loo": {}, "groups": {LeaveOut: "g"}, "future": {Score: mcl.ByFuture}}

// exactScores takes the log evidence of any set of rows. Each score is the difference of two.
func exactScores(mode string, y []float64, logEvidence func(rows []int) float64) (scores []float64) {
	var present []int
	for i, x := range y {
		if !math.IsNaN(x) {
			present = append(present, i)
		}
	}
	without := func(isOut func(i int) bool) float64 {
		return logEvidence(slices.DeleteFunc(slices.Clone(present), isOut))
	}
	for k, row := range present {
		switch {
		case mode == "loo":
			scores = append(scores, logEvidence(present)-without(func(i int) bool { return i == row }))
		case mode == "groups" && (k == 0 || present[k-1]/groupSize != row/groupSize):
			scores = append(scores,
				logEvidence(present)-without(func(i int) bool { return i/groupSize == row/groupSize }))
		case mode == "future" && k >= 10:
			scores = append(scores, logEvidence(present[:k+1])-logEvidence(present[:k]))
		}
	}
	return scores
}

// wantScores holds a model's scores against exact ones, and demands that some come from the given method.
func wantScores(t *testing.T, p *mcl.Problem, mode, method string, want []float64) {
	t.Helper()
	options := modes[mode]
	options.Sample.Seed = 1
	c, err := mcl.Compare(t.Context(), []mcl.Candidate{{Problem: p}}, options)
	if err != nil {
		t.Fatalf("%s: %v", mode, err)
	}
	got := c.Models[0]
	if !slices.Contains(got.Methods, method) || method != "refit" && mode != "future" && got.Refits > len(want)/3 {
		t.Errorf("%s: the methods are %v, want %s", mode, got.Methods, method)
	}
	if len(got.Pointwise) != len(want) || floats.Distance(got.Pointwise, want, math.Inf(1)) > 0.3 ||
		math.Abs(got.ELPD-floats.Sum(want)) > 0.05+4*got.MCSE {
		t.Errorf("%s: got %.2f, in all %.2f ± %.2f\nwant %.2f, in all %.2f",
			mode, got.Pointwise, got.ELPD, got.MCSE, want, floats.Sum(want))
	}
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// Where all is normal and the scales are known, so is the evidence of any rows.
func TestScoresOfNormalModels(t *testing.T) {
	sameGroup := func(i, j int) float64 { return indicator(i/groupSize == j/groupSize) }
	grouped := func(i, j int) float64 { return 4 * sameGroup(i, j) }
	walk := func(i, j int) float64 { return float64(min(i, j) + 1) }
	const effects, byGroup = "a: real[J] ~ normal(0, 2)", "y ~ normal(m + a[g], 0.5)"
	for _, c := range []struct {
		name, prior, likelihood string
		// covariance is that of the effects of two rows.
		covariance func(i, j int) float64
		methods    map[string]string
	}{
		{
			"no effects", "", "y ~ normal(m, 0.5)", func(int, int) float64 { return 0 },
			map[string]string{"loo": "psis", "groups": "psis", "future": "psis"},
		},
		{
			"an effect for each row", "a: real[N] ~ normal(0, 2)", "y ~ normal(m + a, 0.5)",
			func(i, j int) float64 { return 4 * indicator(i == j) },
			map[string]string{"loo": "quadrature", "groups": "quadrature"},
		},
		{"groups", effects, byGroup, grouped, map[string]string{"groups": "quadrature", "future": "refit"}},
		{
			"hidden effects in a loop", "_z: real[J] ~ normal(0, 1); a = 2 * _z",
			"for i in 1:N { target += logpdf(normal(m + a[g[i]], 0.5), y[i]) }", grouped,
			map[string]string{"groups": "quadrature"},
		},
		{
			"branches", effects, "if m > 0 { " + byGroup + " } else { " + byGroup + " }", grouped,
			map[string]string{"future": "refit"},
		},
		{
			"slopes", effects + "; b: real[J] ~ normal(0, 1)", "y ~ normal(m + a[g] + b[g] * x, 0.5)",
			func(i, j int) float64 { return (4 + xOf(i)*xOf(j)) * sameGroup(i, j) },
			map[string]string{"groups": "quadrature"},
		},
		{
			"crossed effects", effects + "; b: real[4] ~ normal(0, 1)", "y ~ normal(m + a[g] + b[x + 2.5], 0.5)",
			func(i, j int) float64 { return grouped(i, j) + indicator(xOf(i) == xOf(j)) },
			map[string]string{"groups": "quadrature"},
		},
		{
			"a sum to zero", "a: sum_to_zero[J] ~ normal(0, 2)", byGroup,
			func(i, j int) float64 { return grouped(i, j) - 4.0/6 }, map[string]string{"groups": "refit"},
		},
		{
			"a latent walk", "a: real[N]; a[1] ~ normal(0, 1); a[2:N] ~ normal(a[1:N - 1], 1)",
			"y ~ normal(m + a, 0.5)", walk, map[string]string{"loo": "quadrature", "future": "refit"},
		},
		{
			"a running sum", "e: real[N] ~ normal(0, 1)", "y ~ normal(m + cumsum(e), 0.5)",
			walk, map[string]string{"loo": "refit"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			normalOf := func(rows []int) *distmv.Normal {
				sigma := mat.NewSymDense(len(rows), nil)
				for a, i := range rows {
					for b, j := range rows {
						sigma.SetSym(a, b, 1+c.covariance(i, j)+0.25*indicator(i == j))
					}
				}
				normal, _ := distmv.NewNormal(make([]float64, len(rows)), sigma, rand.NewPCG(1, 2))
				return normal
			}
			all := make([]int, rows)
			for i := range all {
				all[i] = i
			}
			y := normalOf(all).Rand(nil)
			y[13] = math.NaN()
			p := problemWith(t, c.prior, c.likelihood, y)
			for mode, method := range c.methods {
				wantScores(t, p, mode, method, exactScores(mode, y, func(rows []int) float64 {
					var values []float64
					for _, i := range rows {
						values = append(values, y[i])
					}
					return normalOf(rows).LogProb(values)
				}))
			}
		})
	}
}

// Given one parameter m with a standard normal prior these rows are independent, so the evidence is one integral.
func TestScoresOfOtherModels(t *testing.T) {
	y := []float64{9, 39, 11, 0, 15, 8, 26, 7, 6, 20, 13, 5, 3, 8, 17, 9, 2, 7, 9, 1, 16, 31, 11, 7}
	poisson := func(i int, rate float64) float64 { return distuv.Poisson{Lambda: rate}.Prob(y[i]) }
	for _, c := range []struct {
		name, prior, likelihood string
		density                 func(i int, m float64) float64
		methods                 map[string]string
	}{
		{
			"positive effects", "a: real[N] ~ exponential(mean=10 * exp(m))", "y ~ poisson(a)",
			func(i int, m float64) float64 { // geometric
				mean := 10 * math.Exp(m)
				return math.Pow(mean/(1+mean), y[i]) / (1 + mean)
			},
			map[string]string{"loo": "quadrature"},
		},
		{
			"effects with heavy tails", "a: real[N] ~ student_t(2, 2 + m, 0.6)", "y ~ poisson(log=a)",
			func(i int, m float64) float64 {
				prior := distuv.StudentsT{Mu: 2 + m, Sigma: 0.6, Nu: 2}
				joint := func(a float64) float64 { return prior.Prob(a) * poisson(i, math.Exp(a)) }
				return quad.Fixed(joint, -10, 6, 200, nil, 0) + prior.CDF(-10)*indicator(y[i] == 0)
			},
			map[string]string{"loo": "quadrature"},
		},
		{
			"an autoregression", "", "y[1] ~ poisson(9); for t in 2:N { y[t] ~ normal(10 + m * y[t - 1], 8) }",
			func(i int, m float64) float64 {
				if i == 0 {
					return poisson(0, 9)
				}
				return distuv.Normal{Mu: 10 + m*y[i-1], Sigma: 8}.Prob(y[i])
			},
			map[string]string{"future": "psis"},
		},
		{
			"a potential", "", "target += y * (2 + m) - exp(2 + m) - lgamma(y + 1)",
			func(i int, m float64) float64 { return poisson(i, math.Exp(2+m)) },
			map[string]string{"future": "psis", "groups": "refit"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			grid := floats.Span(make([]float64, 151), -2, 2.5)
			densities := make([][rows]float64, len(grid))
			for k, m := range grid {
				for i := range y {
					densities[k][i] = c.density(i, m)
				}
			}
			p := problemWith(t, c.prior, c.likelihood, y)
			for mode, method := range c.methods {
				wantScores(t, p, mode, method, exactScores(mode, y, func(rows []int) (total float64) {
					for k, m := range grid {
						joint := distuv.UnitNormal.Prob(m)
						for _, i := range rows {
							joint *= densities[k][i]
						}
						total += joint
					}
					return math.Log(total)
				}))
			}
		})
	}
}

// The second outcome measures m closely, so it would help much if its later rows were seen.
func TestTheFutureOfOtherOutcomesIsHeldOut(t *testing.T) {
	p := ProblemOf(t, `data { y: real[N]; z: real[N]; s: real[N] } prior { m ~ normal(0, 1) }
		likelihood { z ~ normal(m, s); y ~ normal(m, 1) }`,
		mcl.Data{"y": []int{0, 0, 2, 2}, "z": []int{0, 0, 2, 2}, "s": []float64{1, 1, 0.1, 0.1}})
	options := mcl.CompareOptions{Score: mcl.ByFuture, Outcome: "y", Sample: mcl.SampleOptions{Seed: 1, ESS: 4000}}
	got := Must(mcl.Compare(t.Context(), []mcl.Candidate{{Problem: p}}, options)).Models[0]
	want := []float64{
		distuv.Normal{Mu: 0, Sigma: math.Sqrt(1 + 1.0/5)}.LogProb(2),
		distuv.Normal{Mu: 202.0 / 106, Sigma: math.Sqrt(1 + 1.0/106)}.LogProb(2),
	}
	if !floats.EqualApprox(got.Pointwise, want, 0.05) || got.Observation(0) != "y[3]" {
		t.Errorf("got %v from %s on, want %v", got.Pointwise, got.Observation(0), want)
	}
}
