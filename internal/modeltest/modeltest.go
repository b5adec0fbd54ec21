// Package modeltest has what the tests of the typed model and of its uses share.
package modeltest

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/internal/model"
)

// Normals returns n draws around 0.
func Normals(rng *rand.Rand, n int, sd float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = sd * rng.NormFloat64()
	}
	return x
}

// PointOf splits the elements of a model's parameters, end to end, into a point.
func PointOf(m *model.Model, x []float64) model.Point {
	point := model.Point{}
	for _, p := range m.Parameters {
		point[p.Name], x = model.Array{Shape: p.Shape(), Values: x[:p.Size()]}, x[p.Size():]
	}
	return point
}

// Joined returns the elements of some arrays, end to end.
func Joined(arrays []model.Array) (x []float64) {
	for _, a := range arrays {
		x = append(x, a.Values...)
	}
	return x
}

// testLane is where InLane puts a point. The other lanes hold NaN.
const testLane = 5

// InLane returns a point at full width.
func InLane(x []float64) []float64 {
	wide := make([]float64, len(x)*ad.Lanes)
	for i := range wide {
		wide[i] = math.NaN()
		if i%ad.Lanes == testLane {
			wide[i] = x[i/ad.Lanes]
		}
	}
	return wide
}

// FromLane undoes InLane.
func FromLane(wide []float64) (x []float64) {
	for i := testLane; i < len(wide); i += ad.Lanes {
		x = append(x, wide[i])
	}
	return x
}

// AsSampled returns the optimised log density and its gradient at full width.
func AsSampled(target infer.Target, x []float64) (logp float64, gradient []float64) {
	logps, gradients := make([]float64, ad.Lanes), make([]float64, len(x)*ad.Lanes)
	target.Eval(InLane(x), logps, gradients)
	return logps[testLane], FromLane(gradients)
}

// WantNear fails unless the numbers agree, within a tolerance that is relative for large ones.
func WantNear(t *testing.T, what string, tolerance float64, got, want []float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: got %d numbers, want %d", what, len(got), len(want))
	}
	for i := range want {
		if got[i] != want[i] && !(math.Abs(got[i]-want[i]) <= tolerance*(1+math.Abs(want[i]))) {
			t.Fatalf("%s: number %d is %v, want %v", what, i, got[i], want[i])
		}
	}
}
