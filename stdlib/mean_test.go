package stdlib

import (
	"math"
	"testing"

	"github.com/mcl-lang/mcl/ad"
)

func meanOf(t *testing.T, d *Dist, observed ad.Value) []float64 {
	t.Helper()
	mean, err := d.Mean(observed)
	if err != nil {
		t.Fatal(err)
	}
	return mean.Floats()
}

// The closed forms and the rule over quantiles share no code, so each checks the other.
func TestMeansOfFamiliesAreThoseOfTheirQuantilesOrMasses(t *testing.T) {
	for _, f := range familyCases {
		d := f.dist(t)
		k := tabulate(3000, func(i int) float64 { return float64(i - 2) })
		want, _ := d.Expectation(identity, num(0))
		if d.Support.Discrete {
			want = ask(t, "pdf", d, k).Mul(k).Sum()
		}
		checkNear(t, string(f), ad.Vector(meanOf(t, d, num(0))...).Shift(9).Floats(), want.Shift(9).Floats(), 1e-4)
	}
}

func TestMeansOfCombinedDistributions(t *testing.T) {
	normal, poisson := distOf(t, "normal", 0, 1), distOf(t, "poisson", 2)
	chances, none := []float64{0.2, 0.5, 0.3}, math.Exp(-2)
	for name, c := range map[string]struct {
		d        *Dist
		observed ad.Value
		want     []float64
	}{
		"truncated":          {distOf(t, "truncated", normal, 0), num(1), []float64{math.Sqrt(2 / math.Pi)}},
		"censored":           {distOf(t, "censored", normal, 0), num(1), []float64{1 / math.Sqrt(2*math.Pi)}},
		"heavy":              {distOf(t, "truncated", distOf(t, "cauchy", 0, 1), 1), num(1), []float64{math.NaN()}},
		"zero-truncated":     {distOf(t, "truncated", poisson, 1), num(1), []float64{2 / (1 - none)}},
		"count in a range":   {distOf(t, "truncated", poisson, 1, 2), num(1), []float64{1.5}},
		"count with a floor": {distOf(t, "censored", poisson, 1), num(1), []float64{2 + none}},
		"inflated":           {distOf(t, "zero_inflated", 0.25, poisson), num(1), []float64{1.5}},
		"mixture": {
			distOf(t, "mixture", []float64{0.25, 0.75}, []*Dist{normal, distOf(t, "gamma", 8, 2)}), num(1), []float64{3},
		},
		"categorical": {distOf(t, "categorical", chances), num(1), []float64{2.1}},
		"ordinal":     {distOf(t, "ordered_probit", 0, []float64{-1, 1}), num(1), []float64{2}},
		"multinomial": {distOf(t, "multinomial", chances), ad.Vector(1, 2, 7), []float64{2, 5, 3}},
		"with total":  {distOf(t, "multinomial", chances, 20), ad.Vector(1, 2, 17), []float64{4, 10, 6}},
		"dirichlet":   {distOf(t, "dirichlet", []float64{2, 5, 3}), ad.Vector(chances...), chances},
		"mvnormal":    {distOf(t, "mvnormal", 3, [][]float64{{2, 1}, {1, 2}}), ad.Vector(0, 0), []float64{3, 3}},
	} {
		checkNear(t, name, meanOf(t, c.d, c.observed), c.want, 1e-3)
	}
}
