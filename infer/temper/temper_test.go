package temper

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
)

func TestTheMixtureHasTheDensityOfItsParts(t *testing.T) {
	const dim, size = 3, 11
	rng := rand.New(rand.NewPCG(1, 1))
	normals := func(n int) (x []float64) {
		for range n {
			x = append(x, rng.NormFloat64())
		}
		return x
	}
	var components []*component
	var parts []*distmv.StudentsT
	var weights []float64
	for k := range size {
		var scale mat.SymDense
		scale.SymOuterK(1, mat.NewDense(dim, 5, normals(5*dim)))
		centre := normals(dim)
		part, _ := distmv.NewStudentsT(centre, &scale, float64(1+k), nil)
		components, parts = append(components, newComponent(centre, &scale, 1+k, 1)), append(parts, part)
		weights = append(weights, float64(1+k)/66)
	}
	m := newMixture(components, weights)
	for range 20 {
		x, logs := normals(dim), make([]float64, size)
		for k, part := range parts {
			logs[k] = math.Log(weights[k]) + part.LogProb(x)
		}
		if got, want := m.LogDensity(x), floats.LogSumExp(logs); math.Abs(got-want) > 1e-10 {
			t.Fatalf("at %v the log density is %g, want %g", x, got, want)
		}
	}
}

// Jumps and trajectories must each leave a standard normal as it is, under a mixture that fits it badly.
func TestAWalkerIsExactUnderAnyMixture(t *testing.T) {
	part := func(centre, sd float64) *component {
		return newComponent([]float64{centre}, mat.NewSymDense(1, []float64{sd * sd}), 4, 0.7)
	}
	m := newMixture([]*component{part(-1, 0.2), part(2, 2)}, []float64{0.6, 0.4})
	for _, jumps := range []int{0, 2} {
		const draws = 200_000
		w, rng := m.NewWalker(), rand.New(rand.NewPCG(2, 2))
		var mean, square float64
		for range draws {
			w.Begin(w.At, jumps, rng)
			for more := true; more; more = w.Advance() {
				x := w.Trial.X[0]
				w.Trial.LogP, w.Trial.Grad[0] = -x*x/2, -x
			}
			mean, square = mean+w.At.X[0]/draws, square+w.At.X[0]*w.At.X[0]/draws
		}
		if math.Abs(mean) > 0.02 || math.Abs(square-1) > 0.02 {
			t.Errorf("with %d jumps the mean is %g and the mean square %g", jumps, mean, square)
		}
	}
}
