package generate_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mcl-lang/mcl"
	. "github.com/mcl-lang/mcl/internal/mcltest"
	"github.com/mcl-lang/mcl/posterior"
)

// A family is a distribution of an outcome, in which %s stands for the linear predictor.
type family struct {
	text, outcome string
	at            func(eta float64, source rand.Source) outcomeDistribution
}

type outcomeDistribution interface {
	LogProb(float64) float64
	Rand() float64
	Mean() float64
	StdDev() float64
}

func families() []family {
	return []family{
		{"normal(%s, 0.7)", "real", func(eta float64, s rand.Source) outcomeDistribution {
			return distuv.Normal{Mu: eta, Sigma: 0.7, Src: s}
		}},
		{"laplace(%s, 2)", "real", func(eta float64, s rand.Source) outcomeDistribution {
			return distuv.Laplace{Mu: eta, Scale: 2, Src: s}
		}},
		{"poisson(exp(%s))", "int", func(eta float64, s rand.Source) outcomeDistribution {
			return distuv.Poisson{Lambda: math.Exp(eta), Src: s}
		}},
		{"bernoulli(logit=%s)", "int", func(eta float64, s rand.Source) outcomeDistribution {
			return distuv.Bernoulli{P: 1 / (1 + math.Exp(-eta)), Src: s}
		}},
	}
}

// A statistic of the column x has several spellings. Each is statements that leave it in NAME.
type statistic struct {
	of        func(x []float64) float64
	spellings []string
}

func centres() []statistic {
	return []statistic{
		{func(x []float64) float64 { return stat.Mean(x, nil) }, []string{
			"NAME = mean(x)", "NAME = sum(x) / N", "NAME = average(x)", "NAME = dot(x, ones(N)) / len(x)",
			"NAME = 0; for i in 1:N { NAME += x[i] / N }", "NAME = sum([x[i] for i in 1:N]) / N",
			"NAME = 0; for item in x { NAME += item }; NAME /= N",
		}},
		{floats.Min, []string{
			"NAME = min(x)", "NAME = -max(-x)", "NAME = sort(x)[1]",
			"NAME = x[1]; for i in 2:N { if x[i] < NAME { NAME = x[i] } }",
		}},
		{func(x []float64) float64 { return x[0] }, []string{"NAME = x[1]", "NAME = first(x)"}},
		{func(x []float64) float64 { return x[len(x)-1] }, []string{
			"NAME = x[N]", "NAME = x[len(x)]", "NAME = reverse(x)[1]",
		}},
		{median, []string{
			"NAME = median(x)", "NAME = quantile(x, 0.5)",
			"NAME = (sort(x)[floor((N + 1) / 2)] + sort(x)[ceil((N + 1) / 2)]) / 2",
		}},
	}
}

func scales() []statistic {
	return []statistic{
		{func(x []float64) float64 { return stat.StdDev(x, nil) }, []string{
			"NAME = sd(x)", "NAME = sqrt(sum((x - mean(x))^2) / (N - 1))",
			"NAME = 0; for i in 1:N { NAME += (x[i] - average(x))^2 }; NAME = sqrt(NAME / (N - 1))",
		}},
		{func(x []float64) float64 { return floats.Norm(x, 2) }, []string{"NAME = norm(x)", "NAME = sqrt(x @ x)"}},
		{func(x []float64) float64 { return floats.Max(x) - floats.Min(x) }, []string{
			"NAME = max(x) - min(x)", "NAME = max(x - min(x))", "NAME = sum(diff(sort(x)))",
		}},
	}
}

func median(x []float64) float64 {
	sorted := slices.Sorted(slices.Values(x))
	return (sorted[(len(x)-1)/2] + sorted[len(x)/2]) / 2
}

// A regression is a random model with its data, which can be spelt in many ways.
type regression struct {
	*rand.Rand
	family        family
	centre, scale statistic
	x, y          []float64
	g             []int // from 0
}

var groupLabels = []string{"north", "south", "west"}

func newRegression(seed uint64) *regression {
	source := rand.NewPCG(seed, 14)
	r := &regression{Rand: rand.New(source)}
	r.family, r.centre, r.scale = anyOf(r, families()...), anyOf(r, centres()...), anyOf(r, scales()...)
	for i := range anyOf(r, 4, 7, 12, 40) { // short loops are unrolled, and long ones are not
		r.x, r.g = append(r.x, 10+3*r.NormFloat64()), append(r.g, i%len(groupLabels))
		r.y = append(r.y, r.family.at(0, source).Rand())
	}
	return r
}

func anyOf[T any](r *regression, items ...T) T { return items[r.IntN(len(items))] }

// eta is the linear predictor of a row, at a draw that lists b and then the effects of the groups.
func (r *regression) eta(draw []float64, x float64, g int) float64 {
	return draw[0]*(x-r.centre.of(r.x))/r.scale.of(r.x) + draw[1+g]
}

func (r *regression) spell() string {
	statistics := strings.ReplaceAll(anyOf(r, r.centre.spellings...), "NAME", "_c") + "\n" +
		strings.ReplaceAll(anyOf(r, r.scale.spellings...), "NAME", "_s") + "\n"
	inData, inLikelihood := statistics, ""
	if r.IntN(2) == 0 {
		inData, inLikelihood = "", statistics
	}
	whole := fmt.Sprintf(r.family.text, anyOf(r, "b * (x - _c) / _s + u[g]", "linear(x, _c, _s, b) + u[g]",
		"[b * (x[i] - _c) / _s + u[g[i]] for i in 1:N]"))
	row := fmt.Sprintf(r.family.text, anyOf(r, "b * (x[i] - _c) / _s + u[g[i]]", "linear(x[i], _c, _s, b) + u[g[i]]"))
	observe := anyOf(r, "y ~ "+whole, "target += logpdf("+whole+", y)",
		"for i in 1:N { y[i] ~ "+row+" }", "for i in 1:N { target += logpdf("+row+", y[i]) }")
	effects := anyOf(r, "u: real[J] ~ normal(0, 1)", "u: real[J]; u ~ normal(0, 1)",
		"u: real[J]; for j in 1:J { u[j] ~ normal(0, 1) }", "u: real[J]; target += logpdf(normal(0, 1), u)")
	doubled := anyOf(r, "twice = 2 * u", "twice = [2 * u[j] for j in 1:J]", "twice = linear(u, 0, 1, 2)",
		"twice = zeros(J); for j in 1:J { twice[j] = 2 * u[j] }")
	return fmt.Sprintf(`fn average(v) = sum(v) / len(v)
fn first(v) = v[1]
fn linear(v, centre, scale, slope) = slope * (v - centre) / scale
data { y: %s[N]; x: real[N]; g: index(J)[N]
%s}
prior { b ~ normal(0, 1); %s; %s }
likelihood { %s%s }
predict { eta = b * (x - _c) / _s + u[g] }`, r.family.outcome, inData, effects, doubled, inLikelihood, observe)
}

func labelsOf(g []int) (labels []string) {
	for _, j := range g {
		labels = append(labels, groupLabels[j])
	}
	return labels
}

func TestSpellingsOfAModelAgree(t *testing.T) {
	for seed := range uint64(24) {
		r := newRegression(seed)
		draw := []float64{0.3 * r.NormFloat64(), r.NormFloat64(), r.NormFloat64(), r.NormFloat64()}
		for spelling := range 4 {
			t.Run(fmt.Sprint(seed, "/", spelling), func(t *testing.T) {
				text := r.spell()
				t.Log("\n" + text)
				problem := ProblemOf(t, text, mcl.Data{"x": r.x, "y": r.y, "g": labelsOf(r.g)})
				r.checkDensity(t, problem, draw)
				r.checkLabels(t, problem)
				r.checkPointwise(t, problem, draw)
				r.checkPredictions(t, problem, draw)
			})
		}
	}
}

func (r *regression) terms(draw []float64) (terms []float64) {
	for i, y := range r.y {
		terms = append(terms, r.family.at(r.eta(draw, r.x[i], r.g[i]), nil).LogProb(y))
	}
	return terms
}

func (r *regression) checkDensity(t *testing.T, problem *mcl.Problem, draw []float64) {
	density := Must(problem.LogDensity(t.Context(), mcl.Data{"b": draw[0], "u": draw[1:]}))
	WantNear(t, "the log likelihood", density.LogLikelihood, floats.Sum(r.terms(draw)), 1e-9)
	WantNear(t, "the log prior", density.LogPrior, -floats.Dot(draw, draw)/2-2*math.Log(2*math.Pi), 1e-9)
}

func (r *regression) checkLabels(t *testing.T, problem *mcl.Problem) {
	post, err := problem.Sample(t.Context(), mcl.SampleOptions{Method: "importance", Chains: 1, Draws: 8})
	if post == nil {
		t.Fatal(err)
	}
	want := []string{"b", "u[north]", "u[south]", "u[west]", "twice[north]", "twice[south]", "twice[west]"}
	if got := post.Names[:len(want)]; !slices.Equal(got, want) {
		t.Errorf("the names are %q", got)
	}
}

// repeated returns a posterior that has all its mass at one draw.
func repeated(draw []float64, n int) *mcl.Posterior {
	names := []string{"b", "u[north]", "u[south]", "u[west]"}
	return &mcl.Posterior{Draws: &posterior.Draws{Names: names, Chains: [][]float64{slices.Repeat(draw, n)}}}
}

// With a point mass, leaving an observation out changes nothing, so its score is its term.
func (r *regression) checkPointwise(t *testing.T, problem *mcl.Problem, draw []float64) {
	candidate := mcl.Candidate{Problem: problem, Posterior: repeated(draw, 100)}
	comparison, err := mcl.Compare(t.Context(), []mcl.Candidate{candidate}, mcl.CompareOptions{})
	if comparison == nil {
		t.Fatal(err)
	}
	score := comparison.Models[0]
	if !floats.EqualApprox(score.Pointwise, r.terms(draw), 1e-9) || score.Observation(2) != "y[3]" {
		t.Errorf("the terms are %v from %s on, want %v", score.Pointwise, score.Observation(0), r.terms(draw))
	}
}

func (r *regression) checkPredictions(t *testing.T, problem *mcl.Problem, draw []float64) {
	const draws = 400
	var x []float64
	var g []int
	for range anyOf(r, 1, 2, len(r.x), 20) {
		x, g = append(x, 14+r.NormFloat64()), append(g, r.IntN(len(groupLabels)))
	}
	options := mcl.PredictOptions{New: []mcl.Source{mcl.Data{"x": x, "g": labelsOf(g)}}}
	predicted, err := problem.Predict(t.Context(), repeated(draw, draws), options)
	if err != nil {
		t.Fatal(err)
	}
	eta, y := predicted.Mean("eta"), predicted.Mean("y")
	if eta == nil || y == nil || len(y.Values) != len(x) {
		t.Fatalf("the predictions are %q", predicted.Names)
	}
	for i := range x {
		want := r.eta(draw, x[i], g[i])
		WantNear(t, "eta", eta.Values[i], want, 1e-9)
		outcome := r.family.at(want, nil)
		WantNear(t, "the mean of y", y.Values[i], outcome.Mean(), 5*outcome.StdDev()/math.Sqrt(draws))
	}
}
