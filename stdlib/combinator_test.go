package stdlib

import (
	"fmt"
	"math"
	"testing"

	"github.com/mcl-lang/mcl/ad"
)

// slopeAt returns the value and the derivative of f, by running its graph.
func slopeAt(x float64, f func(x ad.Value) ad.Value) []float64 {
	input := ad.Input()
	y := f(input)
	return ad.Eval([]ad.Value{input}, [][]float64{{x}}, ad.Concat(y, ad.Gradient(y, input)[0]))[0]
}

func TestCombinedDistributions(t *testing.T) {
	normal, poisson := distOf(t, "normal", 1, 2), distOf(t, "poisson", 3)
	two := distOf(t, "mixture", []float64{0.3, 0.7}, []*Dist{distOf(t, "logistic", 0, 2), distOf(t, "logistic", 3, 1)})
	for i, d := range []*Dist{
		two, distOf(t, "truncated", normal, -infinity, infinity),
		distOf(t, "mixture", []float64{0.3, 0, 0.7}, []*Dist{poisson, poisson, distOf(t, "binomial", 20, 0.6)}),
		distOf(t, "truncated", normal, -1, 5), distOf(t, "truncated", normal, byName("hi", 0)),
		distOf(t, "truncated", distOf(t, "gamma", 2, 1), -1, 1),
		distOf(t, "truncated", poisson, 2, 5), distOf(t, "truncated", poisson, 0.5, infinity),
		distOf(t, "truncated", poisson, 300, 310),
		distOf(t, "truncated", distOf(t, "categorical", []float64{0.2, 0.5, 0.3}), 2),
		distOf(t, "censored", poisson, 1, 4),
		distOf(t, "zero_inflated", 0.2, poisson), distOf(t, "zero_inflated", 0.2, distOf(t, "discrete_uniform", -2, 3)),
		distOf(t, "zero_inflated", 0.2, distOf(t, "truncated", poisson, 1)),
	} {
		t.Run(fmt.Sprint(i, d.Name), func(t *testing.T) {
			if d.Support.Discrete {
				checkMasses(t, d)
			} else {
				checkDensity(t, d)
			}
			checkEnds(t, d)
			checkDrawsFollow(t, d)
		})
	}
	checkDensity(t, distOf(t, "truncated", two, -1, 4))
	checkEnds(t, distOf(t, "truncated", two, -1, 4))
}

func TestPartlyDiscreteDistributions(t *testing.T) {
	exponential := distOf(t, "exponential", 2)
	limited, inflated := distOf(t, "censored", exponential, 0.5, 1), distOf(t, "zero_inflated", 0.2, exponential)
	low := math.Log(-math.Expm1(-1))
	checkNear(t, "limits", ask(t, "logpdf", limited, []float64{0.4, 0.5, 0.75, 1, 2}).Floats(), []float64{
		-infinity, low, math.Ln2 - 1.5, -2, -infinity,
	}, 1e-14)
	marked := distOf(t, "censored", exponential, byName("left", []float64{1, 0, 0}),
		byName("right", []float64{0, 0, 1}))
	checkNear(t, "marks", ask(t, "logpdf", marked, []float64{0.5, 0.75, 400}).Floats(),
		[]float64{low, math.Ln2 - 1.5, -800}, 1e-14)
	checkNear(t, "inflated", ask(t, "pdf", inflated, []float64{-1, 0, 1}).Floats(),
		[]float64{0, 0.2, 1.6 * math.Exp(-2)}, 1e-14)
	checkDrawsFollow(t, limited)
	checkDrawsFollow(t, inflated)
}

// An exponential distribution forgets what it is truncated at, and mpmath gave the normal's figures.
func TestTruncationFarInATail(t *testing.T) {
	far := distOf(t, "truncated", distOf(t, "exponential", 1), 2000)
	checkNear(t, "density", ask(t, "logpdf", far, 2003).Floats(), []float64{-3}, 1e-12)
	checkNear(t, "upper tail", ask(t, "logccdf", far, 2003).Floats(), []float64{-3}, 1e-12)
	checkMeans(t, "exponential", drawMany(t, far, manyDraws), 2001)
	for _, sign := range []float64{-1, 1} {
		window := func(mean ad.Value) *Dist {
			return distOf(t, "truncated", distOf(t, "normal", mean, 1), 60*sign-1, 60*sign+1)
		}
		got := slopeAt(0, func(mean ad.Value) ad.Value { return ask(t, "logpdf", window(mean), 59.5*sign) })
		checkNear(t, "normal", got, []float64{-25.54717548834613, sign * (59.5 - 59.01693942840625)}, 1e-10)
		checkMeans(t, "normal", drawMany(t, window(num(0)), manyDraws), sign*59.01693942840625)
	}
}

func TestHalfOfAPriorNeedsNoCDF(t *testing.T) {
	df, scale := ad.PositiveInput(), ad.PositiveInput(3)
	for _, d := range []*Dist{
		distOf(t, "normal", 0, scale), distOf(t, "cauchy", 0, scale), distOf(t, "student_t", df, 0, scale),
	} {
		checkNear(t, d.Name, ask(t, "logccdf", d, 0).Exp().Floats(), fs{0.5, 0.5, 0.5}, 1e-15)
	}
}

func TestDerivativesOfCombinedTails(t *testing.T) {
	for _, what := range []string{"logpdf", "logcdf", "logccdf", "quantile"} {
		checkDerivatives(t, func(v ...ad.Value) ad.Value {
			d := distOf(t, "truncated", distOf(t, "normal", v[0], v[1]),
				ad.Concat(num(-infinity), v[0].Shift(-1), num(0.1)), []float64{2, infinity, 3})
			return ask(t, what, d, v[2])
		}, num(0.3), num(1.2), ad.Vector(0.2, 0.5, 0.9))
	}
	// With equal components the median moves half as fast as one of them.
	checkNear(t, "median of a mixture", slopeAt(1, func(mean ad.Value) ad.Value {
		return ask(t, "quantile", distOf(t, "mixture", []float64{0.5, 0.5}, []*Dist{
			distOf(t, "normal", mean, 1), distOf(t, "normal", 2, 1),
		}), 0.5)
	}), []float64{1.5, 0.5}, 1e-12)
}

func TestWeightsAtTheEdge(t *testing.T) {
	base := -math.Log(2*math.Pi) / 2
	mixed := func(other float64, weight func(ad.Value) ad.Value) func(ad.Value) ad.Value {
		return func(x ad.Value) ad.Value {
			w := weight(x)
			return ask(t, "logpdf", distOf(t, "mixture", ad.Concat(w, num(1).Sub(w)), []*Dist{
				distOf(t, "normal", 0, 1), distOf(t, "normal", other, 1),
			}), 0)
		}
	}
	same := func(w ad.Value) ad.Value { return w }
	checkNear(t, "zero weight", slopeAt(0, mixed(2, same)), []float64{base - 2, math.Expm1(2)}, 1e-14)
	checkNear(t, "zero weight on the best", slopeAt(0, mixed(100, same))[:1], []float64{base - 5000}, 1e-14)
	checkNear(t, "weight that underflows", slopeAt(-900, mixed(100, ad.Value.Sigmoid)), []float64{base - 900, 1}, 1e-14)
	checkNear(t, "no extra zeros", slopeAt(0, func(p ad.Value) ad.Value {
		return ask(t, "logpdf", distOf(t, "zero_inflated", p, distOf(t, "poisson", 2)), 0)
	}), []float64{-2, math.Expm1(2)}, 1e-14)
}

func TestMixtureOfAngles(t *testing.T) {
	d := distOf(t, "mixture", []float64{0.5, 0.5}, []*Dist{distOf(t, "von_mises", 0, 2), distOf(t, "von_mises", 3, 1)})
	checkNear(t, "support", ad.Concat(d.Support.Limits()).Floats(), []float64{-math.Pi, math.Pi}, 0)
	angles := tabulate(100, func(i int) float64 { return float64(i) * math.Pi / 50 })
	checkNear(t, "total", ask(t, "pdf", d, angles).Sum().Scale(math.Pi/50).Floats(), []float64{1}, 1e-13)
	checkDrawsFollow(t, d)
}

func TestHMMSumsOverPaths(t *testing.T) {
	start, y := []float64{0.2, 0.5, 0.3}, []float64{0, 4, 1, 7, 2}
	parts := []*Dist{distOf(t, "poisson", 1), distOf(t, "poisson", 5), distOf(t, "binomial", 3, 0.5)}
	for _, transition := range [][][]float64{
		{{0.7, 0.2, 0.1}, {0.3, 0.3, 0.4}, {0.1, 0.1, 0.8}},
		{{0.7, 0.3, 0}, {0, 0.6, 0.4}, {0, 0, 1}},
	} {
		d := distOf(t, "hmm", start, transition, parts)
		for steps := 1; steps <= len(y); steps++ {
			paths, total := allOutcomes(steps, 0, 1, 2), 0.0
			for i := range paths.Shape()[0] {
				chances, mass := start, 1.0
				for step, state := range paths.Row(i).Floats() {
					mass *= chances[int(state)] * ask(t, "pdf", parts[int(state)], y[step]).Floats()[0]
					chances = transition[int(state)]
				}
				total += mass
			}
			checkNear(t, fmt.Sprint(steps, " steps"), ask(t, "pdf", d, y[:steps]).Floats(), []float64{total}, 1e-13)
		}
		checkNear(t, "no steps", ask(t, "logpdf", d, y[:0]).Floats(), []float64{0}, 0)
		checkDerivatives(t, func(v ...ad.Value) ad.Value {
			return ask(t, "logpdf",
				distOf(t, "hmm", start, transition, []*Dist{distOf(t, "poisson", v[0]), parts[1], parts[2]}), y)
		}, num(2))
		coins := []*Dist{distOf(t, "bernoulli", 0.1), distOf(t, "bernoulli", 0.9), distOf(t, "bernoulli", 0.4)}
		checkEnumerated(t, distOf(t, "hmm", start, transition, coins), allOutcomes(4, 0, 1))
	}
}

func TestHMMAtTheEdges(t *testing.T) {
	even, base := []float64{0.5, 0.5}, -math.Log(2*math.Pi)/2
	apart := []*Dist{distOf(t, "normal", 0, 1), distOf(t, "normal", 100, 1)}
	stuck := distOf(t, "hmm", even, [][]float64{{1, 0}, {0, 1}}, apart)
	checkNear(t, "a state that underflows", ask(t, "logpdf", stuck, []float64{0, 100, 100}).Floats(),
		[]float64{3*base - 5000 - math.Ln2}, 1e-14)
	free := distOf(t, "hmm", even, [][]float64{even, even}, apart)
	checkNear(t, "a long sequence", ask(t, "logpdf", free, num(-50).Broadcast(5000)).Floats(),
		[]float64{5000 * (base - 1250 - math.Ln2)}, 1e-12)
	narrow := []*Dist{distOf(t, "uniform", 0, 1), distOf(t, "uniform", 2, 3)}
	checkNear(t, "an impossible outcome",
		ask(t, "logpdf", distOf(t, "hmm", even, [][]float64{even, even}, narrow), []float64{0.5, 1.5, 2.5}).Floats(),
		[]float64{-infinity}, 0)

	points := distOf(t, "mvnormal", someMean, someCov)
	vectors := distOf(t, "hmm", even, [][]float64{even, even}, []*Dist{points, points})
	x, _ := vectors.Draw(uniformNoise(nil), []int{2, 4, 3})
	checkNear(t, "sequences of vectors",
		ask(t, "logpdf", vectors, x).Floats(), ask(t, "logpdf", points, x).SumLast().Floats(), 1e-13)
}

// BenchmarkCombinators times a log density with its gradient, on 1,000 rows of data for eight chains.
func BenchmarkCombinators(b *testing.B) {
	u, y := ad.Input(6), wobble(1000)
	parts := []*Dist{distOf(b, "normal", u.Part(0), u.Part(1).Exp()), distOf(b, "normal", u.Part(2), u.Part(3).Exp())}
	weight := u.Part(4).Sigmoid()
	transition, _ := typed("simplex").Constrain(u.Part(4, 2), []int{2, 2})
	for _, d := range []*Dist{
		parts[0], distOf(b, "mixture", ad.Concat(weight, num(1).Sub(weight)), parts),
		distOf(b, "hmm", []float64{0.5, 0.5}, transition, parts), distOf(b, "truncated", parts[0], -2, 2),
	} {
		b.Run(d.Name, func(b *testing.B) {
			total := ad.Total(d.LogPDF(y, false))
			machine := ad.Compile(ad.Lanes, []ad.Value{u}, []ad.Value{total, ad.Gradient(total, u)[0]}).NewMachine()
			copy(machine.Input(0), wobble(6*ad.Lanes).Floats())
			for b.Loop() {
				machine.Run()
			}
		})
	}
}
