package blackbox

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestDerivativesOfAwkwardFunctions(t *testing.T) {
	upTo1 := func(x float64) float64 { return math.Exp(x) + 0*math.Sqrt(1-x) }
	cases := []struct {
		name                string
		f                   func(float64) float64
		x, slope, curvature float64
	}{
		{"plain", math.Sin, 1, math.Cos(1), -math.Sin(1)},
		{"at 0", math.Exp, 0, 1, 1},
		{"near 0", math.Exp, -1e-13, 1, 1},
		{"tiny", math.Log, 1e-20, 1e20, -1e40},
		{"huge", math.Log, 1e20, 1e-20, -1e-40},
		{"offset", func(x float64) float64 { return math.Sin(x - 2459000) }, 2459001, math.Cos(1), -math.Sin(1)},
		{"on a bound", upTo1, 1, math.E, math.E},
		{"near a bound", upTo1, 1 - 1e-9, math.E, math.E},
		{"near a pole", func(x float64) float64 { return math.Log(1 - x) }, 1 - 0x1p-23, -0x1p23, -0x1p46},
		{"single precision", func(x float64) float64 { return float64(float32(math.Exp(x))) }, 1, math.E, math.E},
	}
	for _, c := range cases {
		for _, noise := range []float64{0, 1e-8} {
			f := Function(func(x []float64) []float64 {
				jitter := 2*rand.New(rand.NewPCG(math.Float64bits(x[0]), 1)).Float64() - 1
				return []float64{c.f(x[0]) * (1 + noise*jitter)}
			})
			x := []float64{c.x}
			want := func(what string, got, exact, tolerance float64) {
				if !(math.Abs(got/exact-1) < tolerance) {
					t.Errorf("%s with noise of %g: the %s is %g, want %g", c.name, noise, what, got, exact)
				}
			}
			want("rough slope", f.Rough(x, 0)[0], c.slope, 2e-2)
			want("slope", f.Partials(x)(0)[0], c.slope, 1e-4)
			want("curvature", f.Partials(x)(0, 0)[0], c.curvature, 5e-3)
		}
	}
}

func TestAMixedDerivativeOfUnlikeSizes(t *testing.T) {
	f := Function(func(x []float64) []float64 { return []float64{math.Exp(x[0] * x[1]), 7} })
	got := f.Partials([]float64{1e-9, 1e9})(1, 0)
	if math.Abs(got[0]-2*math.E) > 1e-6 || got[1] != 0 {
		t.Errorf("got %v, want 2e and 0", got)
	}
}

func TestARecentPointIsNotComputedAgain(t *testing.T) {
	calls := 0
	f := Function(func(x []float64) []float64 {
		calls++
		return []float64{2 * x[0]}
	}).Remembered()
	const points = 5 * mostPoints
	for i := range points {
		if f([]float64{-1})[0] != -2 || f([]float64{float64(i)})[0] != float64(2*i) {
			t.Fatal("a wrong value at", i)
		}
	}
	if calls != points+1 {
		t.Errorf("got %d calls, want %d", calls, points+1)
	}
}
