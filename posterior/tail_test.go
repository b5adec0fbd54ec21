package posterior

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mcl-lang/mcl/diagnostic"
)

// summaryOfMapped describes columns of f(z). Each z is a standard normal chain that stays put with the given chance.
func summaryOfMapped(t *testing.T, f func(z float64) float64, columns, length int, stay float64) Summary {
	t.Helper()
	rng, d := rand.New(rand.NewPCG(1, 1)), &Draws{Names: slices.Repeat([]string{"x"}, columns)}
	for range 16 {
		rows := make([]float64, columns*length)
		for i := range rows {
			if i >= columns && rng.Float64() < stay {
				rows[i] = rows[i-columns]
			} else {
				rows[i] = f(rng.NormFloat64())
			}
		}
		d.Chains = append(d.Chains, rows)
	}
	s, err := Summarize(t.Context(), d, 1)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// pareto gives a standard normal a tail with the index k.
func pareto(k float64) func(float64) float64 {
	return func(z float64) float64 { return math.Pow(distuv.UnitNormal.CDF(z), -k) }
}

func TestTailsThatHaveNoMoments(t *testing.T) {
	for name, c := range map[string]struct {
		f      func(float64) float64
		k      float64
		length int
	}{
		"a ratio":        {func(z float64) float64 { return 1 / (2 + z) }, 1, 100},
		"a tiny ratio":   {func(z float64) float64 { return 1e-30 / z }, 1, 100},
		"Lévy":           {func(z float64) float64 { return 1 / (z * z) }, 2, 100},
		"a finite mean":  {pareto(2.0 / 3), 2.0 / 3, 4000},
		"a lower tail":   {func(z float64) float64 { return -pareto(1.2)(z) }, 1.2, 100},
		"a shifted tail": {func(z float64) float64 { return 1e6 + pareto(1)(z) }, 1, 100},
	} {
		wrong := summaryOfMapped(t, c.f, 30, c.length, 0).where(func(v Variable) bool {
			return !v.Tail.NoVariance || v.Tail.NoMean != (c.k >= 1) || math.Abs(v.Tail.K/c.k-1) > 0.4
		})
		if len(wrong) > 1 {
			t.Errorf("%s, with k = %g: %d of 30 are wrong, as %+v is", name, c.k, len(wrong), wrong[0].Tail)
		}
	}
}

func TestOrdinaryTailsAreLeftAlone(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	mixed := func(share, mean, sd float64) func(float64) float64 {
		return func(z float64) float64 {
			if rng.Float64() < share {
				return mean + sd*z
			}
			return z
		}
	}
	for name, f := range map[string]func(float64) float64{
		"lognormal":     math.Exp,
		"Student's t":   func(float64) float64 { return distuv.StudentsT{Sigma: 1, Nu: 5, Src: rng}.Rand() },
		"a rare mode":   mixed(0.01, 50, 1),
		"a far mode":    mixed(0.1, 1000, 100),
		"a rare slab":   mixed(0.01, 0, 10),
		"a wide slab":   mixed(0.1, 0, 100),
		"a probability": func(z float64) float64 { return 1 / (1 + math.Exp(12+3*z)) },
		"a bounded one": func(z float64) float64 { return min(pareto(1)(z), 30) },
		"a few values":  func(z float64) float64 { return math.Pow(10, math.Floor(z)) },
	} {
		for _, stay := range []float64{0, 0.9} {
			if _, warnings := summaryOfMapped(t, f, 50, 200, stay).Withhold(); warnings != nil {
				t.Errorf("%s, staying with the chance %g: %s", name, stay, warnings[0].Message)
			}
		}
	}
}

func TestWithhold(t *testing.T) {
	all := Summary{
		{Name: "light", Mean: 1, SD: 2, MCSEMean: 3},
		{Name: "heavy", Mean: 1, SD: 2, MCSEMean: 3, Tail: Tail{NoVariance: true, K: 0.7}},
		{Name: "wild", Mean: 1, SD: 2, MCSEMean: 3, Q50: 4, Tail: Tail{NoVariance: true, NoMean: true, K: 1}},
	}
	s, warnings := all.Withhold()
	if s[0].SD != 2 || s[1].Mean != 1 || !math.IsNaN(s[1].SD) || !math.IsNaN(s[1].MCSEMean) ||
		!math.IsNaN(s[2].Mean) || all[2].Mean != 1 {
		t.Errorf("got %+v from %+v", s, all)
	}
	if len(warnings) != 1 || !warnings.Warnings().Has(diagnostic.HeavyTail) ||
		!slices.Equal(warnings[0].Variables, []string{"wild", "heavy"}) {
		t.Errorf("got %+v", warnings)
	}
	text, _ := json.Marshal(s)
	for _, want := range []string{`"mean":1,"sd":null`, `"mean":null,"sd":null,"q5":0,"q50":4`, `"mcse_mean":null`} {
		if !strings.Contains(string(text), want) {
			t.Errorf("no %s in %s", want, text)
		}
	}
}
