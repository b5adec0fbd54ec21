package posterior

import (
	"math"
	"math/rand/v2"
	"testing"
)

// judged returns what moments make of 16 chains of a series, which is given each chain's number and last value.
func judged(draws int, next func(chain, draw int, last float64) float64) Variable {
	const chains = 16
	series, pilot := make([][]float64, chains), make([]float64, chains)
	for chain := range series {
		last := 0.0
		for draw := range draws {
			last = next(chain, draw, last)
			series[chain] = append(series[chain], last)
		}
		pilot[chain] = series[chain][draws/4]
	}
	m := NewMoments([]string{"x"}, chains, func(int) []float64 { return pilot })
	for chain, all := range series {
		for first := 0; first < draws; first += 7 {
			m.Add(chain, min(7, draws-first), func(int) []float64 { return all[first:] })
		}
	}
	return m.Summary()[0]
}

// The autocorrelation time of AR(1) is (1 + ρ) / (1 - ρ). Squashing shortens it by a few percent.
func TestMomentsGiveTheESSOfAnAutoregression(t *testing.T) {
	const draws, repeats = 2000, 30
	rng := rand.New(rand.NewPCG(1, 1))
	for _, rho := range []float64{0, 0.5, 0.8} {
		mean := 0.0
		for range repeats {
			v := judged(draws, func(_, _ int, last float64) float64 { return rho*last + rng.NormFloat64() })
			mean += 16 * draws / v.ESSBulk / repeats
			if !Trusted().Met(v) {
				t.Fatalf("at ρ = %v R-hat is %v and the ESS %v", rho, v.RHat, v.ESSBulk)
			}
		}
		if want := (1 + rho) / (1 - rho); math.Abs(mean/want-1) > 0.12 {
			t.Errorf("at ρ = %v the time is %v, want %v", rho, mean, want)
		}
	}
}

func TestMomentsSeeWhatGoesWrong(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	cauchy := func() float64 { return rng.NormFloat64() / rng.NormFloat64() }
	only := func(condition bool, x float64) float64 {
		if condition {
			return x
		}
		return 0
	}
	for name, c := range map[string]struct {
		draws int
		next  func(chain, draw int) float64
		isMet bool
	}{
		"heavy tails":        {500, func(_, _ int) float64 { return 1e9 + 1e-3*cauchy() }, true},
		"some infinities":    {500, func(_, _ int) float64 { return only(rng.IntN(9) == 0, math.Inf(1)) }, true},
		"a constant":         {500, func(_, _ int) float64 { return 0.1 }, true},
		"one chain apart":    {500, func(chain, _ int) float64 { return cauchy() + only(chain == 3, 4) }, false},
		"a trend":            {500, func(_, draw int) float64 { return rng.NormFloat64() + float64(draw)/400 }, false},
		"chains stuck":       {500, func(chain, _ int) float64 { return float64(chain) }, false},
		"one is no number":   {500, func(chain, draw int) float64 { return only(chain+draw == 0, math.NaN()) }, false},
		"too few to be sure": {12, func(_, _ int) float64 { return rng.NormFloat64() }, false},
	} {
		v := judged(c.draws, func(chain, draw int, _ float64) float64 { return c.next(chain, draw) })
		if Trusted().Met(v) != c.isMet {
			t.Errorf("%s: R-hat is %v and the ESS %v", name, v.RHat, v.ESSBulk)
		}
	}
}
