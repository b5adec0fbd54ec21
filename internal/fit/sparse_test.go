package fit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/diagnostic"
	. "github.com/mcl-lang/mcl/internal/mcltest"
)

// table has one observation in each cell, so that its least squares have closed forms.
func table(rows, cols int) (data mcl.Data, rowMeans []float64, mean, variance float64) {
	rng := rand.New(rand.NewPCG(6, 6))
	var y, g, h []float64
	rowMeans, colMeans := make([]float64, rows), make([]float64, cols)
	for cell := range rows * cols {
		i, j := cell/cols, cell%cols
		value := math.Sin(float64(i)) + math.Cos(float64(j)) + rng.NormFloat64()
		y, g, h = append(y, value), append(g, float64(i+1)), append(h, float64(j+1))
		rowMeans[i], colMeans[j] = rowMeans[i]+value/float64(cols), colMeans[j]+value/float64(rows)
		mean += value / float64(rows*cols)
	}
	for cell, value := range y {
		miss := value - rowMeans[cell/cols] - colMeans[cell%cols] + mean
		variance += miss * miss / float64(len(y))
	}
	return mcl.Data{"y": y, "g": g, "h": h}, rowMeans, mean, variance
}

func TestThousandsOfParametersThatInteractHaveErrors(t *testing.T) {
	const rows, cols = 3200, 4
	data, rowMeans, mean, variance := table(rows, cols)
	fit := fitOf(t, fmt.Sprintf(`data { y: real[N]; g: int[N]; h: int[N] }
		prior { m: real; s: positive; a: sum_to_zero[%d]; b: sum_to_zero[%d]; gap = a[1] - a[2] }
		likelihood { y ~ normal(m + a[g] + b[h], s) }`, rows, cols), data, mcl.FitOptions{})
	for name, want := range map[string][2]float64{
		"m":    {mean, variance / rows / cols},
		"a[7]": {rowMeans[6] - mean, variance / cols * (1 - 1.0/rows)},
		"gap":  {rowMeans[0] - rowMeans[1], 2 * variance / cols},
		"s":    {math.Sqrt(variance), variance / 2 / rows / cols},
	} {
		if e := estimateOf(t, fit, name); math.Abs(e.Value-want[0]) > 1e-7 || math.Abs(e.SE*e.SE/want[1]-1) > 1e-6 {
			t.Errorf("%s is %v ± %v, want %v ± %v", name, e.Value, e.SE, want[0], math.Sqrt(want[1]))
		}
	}
}

// The first is sparse, and the second dense.
func TestALargeFitNamesWhatIsNotIdentified(t *testing.T) {
	data, _, _, variance := table(210, 3)
	for _, own := range []string{"a[g]", "eye(210)[g] @ a"} {
		fit, _ := ProblemOf(t, `data { y: real[N]; g: int[N]; h: int[N] }
			prior { m: real; s: positive; a: real[210]; b: sum_to_zero[3] }
			likelihood { y ~ normal(m + b[h] + `+own+`, s) }`, data).Fit(t.Context(), mcl.FitOptions{})
		found := fit.Diagnostics[0]
		if found.Code != diagnostic.Singular || !slices.Equal(found.Variables[:2], []string{"m", "a[1]"}) ||
			len(found.Variables) != 211 {
			t.Errorf("with %s, the fault is %v", own, found)
		}
		if e := estimateOf(t, fit, "b[1]"); math.Abs(e.SE*e.SE/(variance/210*2/3)-1) > 1e-6 {
			t.Errorf("with %s, b[1] has an error of %v", own, e.SE)
		}
	}
}

// The profile of a Poisson rate falls by n log(n / rate) - n + rate.
func TestALargeFitHasProfilesAndBounds(t *testing.T) {
	counts := make([]float64, 220)
	for i := range counts {
		counts[i] = float64(i % 20)
	}
	fit := fitOf(t, `data { n: int[J] } prior { _rate: positive[J]; third = _rate[4]; none = _rate[1] }
		likelihood { n ~ poisson(_rate) }`, mcl.Data{"n": counts}, mcl.FitOptions{Profile: true})
	e := estimateOf(t, fit, "third")
	for _, end := range []float64{e.Lo, e.Hi} {
		if drop := 3*math.Log(3/end) - 3 + end; math.Abs(drop-1.92073) > 1e-3 {
			t.Errorf("the profile has fallen by %v at %v", drop, end)
		}
	}
	if e := estimateOf(t, fit, "none"); e.Value != 0 {
		t.Errorf("the rate of no events is %v", e.Value)
	}
}
