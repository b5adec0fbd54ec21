package stdlib

import (
	"math"
	"testing"

	"github.com/mcl-lang/mcl/ad"
)

// Every way to ask for a tail must give the sum of the masses in it.
func TestTailsOfCountsIncludeTheirBounds(t *testing.T) {
	call := func(name string, args ...any) Value { return mustCall(t, name, args...) }
	chance := func(d Value, x float64) float64 { return call("pdf", d, x).Array.Floats()[0] }
	poisson, binomial := call("poisson", 2.5), call("binomial", 5, 0.4)
	hurdle := call("zero_inflated", 0.3, call("truncated", poisson, 1))
	for _, d := range []Value{
		poisson, binomial, hurdle, call("zero_inflated", 0.3, binomial), call("truncated", hurdle, 0, 3),
		call("censored", hurdle, 1, 4), call("zero_inflated", 0.2, call("discrete_uniform", -2, 3)),
		call("mixture", []float64{0.4, 0.6}, []*Dist{hurdle.Dist, call("censored", binomial, 2, 3).Dist}),
	} {
		for x := -3.0; x <= 7; x += 0.5 {
			var atMost, atLeast float64
			for k := -3.0; k < 40; k++ {
				if k <= x {
					atMost += chance(d, k)
				}
				if k >= x {
					atLeast += chance(d, k)
				}
			}
			got := []float64{
				chance(call("censored", d, byName("left", 1)), x), chance(call("censored", d, byName("right", 1)), x),
			}
			checkNear(t, d.Dist.Name+" by marks", got, []float64{atMost, atLeast}, 1e-12)
			if x == math.Floor(x) {
				got = []float64{chance(call("censored", d, x), x), chance(call("censored", d, byName("hi", x)), x)}
				checkNear(t, d.Dist.Name+" by limits", got, []float64{atMost, atLeast}, 1e-12)
			}
		}
	}
}

func TestAtomsOfContinuousDistributions(t *testing.T) {
	call := func(name string, args ...any) Value { return mustCall(t, name, args...) }
	right, left := byName("right", 1), byName("left", 1)
	normal, exponential := call("normal", 0, 1), call("exponential", 1)
	hurdle, spike := call("zero_inflated", 0.3, exponential), call("zero_inflated", 0.3, normal)
	capped := call("censored", exponential, byName("hi", 2))
	mixed := call("mixture", []float64{0.5, 0.5}, []*Dist{spike.Dist, capped.Dist})
	tail := math.Exp(-2)
	normalTail := math.Erfc(math.Sqrt2) / 2
	for name, c := range map[string]struct {
		d       Value
		x, want float64
	}{
		"hurdle, at least 0":         {call("censored", hurdle, right), 0, 1},
		"hurdle, at least -1":        {call("censored", hurdle, right), -1, 1},
		"hurdle, at least 2":         {call("censored", hurdle, right), 2, 0.7 * tail},
		"hurdle, at most 0":          {call("censored", hurdle, left), 0, 0.3},
		"spike, at least 0":          {call("censored", spike, right), 0, 0.65},
		"spike, at most 0":           {call("censored", spike, left), 0, 0.65},
		"spike, capped at 0":         {call("censored", spike, byName("hi", 0)), 0, 0.65},
		"spike, raised to 0":         {call("censored", spike, 0), 0, 0.65},
		"spike, within limits":       {call("censored", spike, -1, 1), 0, 0.3},
		"capped, at least its cap":   {call("censored", capped, right), 2, tail},
		"capped, at least beyond it": {call("censored", capped, right), 3, 0},
		"capped, at most beyond it":  {call("censored", capped, left), 3, 1},
		"capped twice":               {call("censored", capped, byName("hi", 2)), 2, tail},
		"raised, at least its floor": {call("censored", call("censored", normal, 1), right), 1, 1},
		"mixture, at one atom":       {mixed, 0, 0.15},
		"mixture, at the other":      {mixed, 2, tail / 2},
		"mixture, at least that":     {call("censored", mixed, right), 2, (tail + 0.7*normalTail) / 2},
	} {
		checkNear(t, name, call("pdf", c.d, c.x).Array.Floats(), []float64{c.want}, 1e-13)
	}
	checkNear(t, "quantiles on atoms", call("quantile", mixed, []float64{0.2, 0.3, 0.97}).Array.Floats(),
		[]float64{0, 0, 2}, 0)
}

func TestDerivativesThroughAtoms(t *testing.T) {
	checkDerivatives(t, func(x ...ad.Value) ad.Value {
		spike := mustCall(t, "zero_inflated", x[0], mustCall(t, "normal", x[1], 1))
		capped := mustCall(t, "censored", mustCall(t, "normal", 0, x[2]), byName("hi", 1))
		mixed := mustCall(t, "mixture", []float64{0.4, 0.6}, []*Dist{spike.Dist, capped.Dist})
		marked := mustCall(t, "censored", mixed, byName("right", []float64{1, 1, 1, 0, 0, 0}))
		return mustCall(t, "logpdf", marked, []float64{0, 0.5, 1, 0, 0.5, 1}).Array
	}, num(0.3), num(0.2), num(1.5))
}
