package optimize

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// valleys is a sum of Rosenbrock's valleys, (a² + bend (b - a²)²)/2 for each pair a, b of
// coordinates, which are in the given units. It is NaN where a is above 3.
type valleys struct{ bend, unitA, unitB float64 }

func (v valleys) Loss(x []float64) float64 { return v.Gradient(x, make([]float64, len(x))) }

func (v valleys) Gradient(x, grad []float64) (loss float64) {
	for i := 0; i < len(x); i += 2 {
		a, b := x[i]/v.unitA, x[i+1]/v.unitB
		if a > 3 {
			return math.NaN()
		}
		loss += (a*a + v.bend*(b-a*a)*(b-a*a)) / 2
		grad[i], grad[i+1] = (a-2*v.bend*a*(b-a*a))/v.unitA, v.bend*(b-a*a)/v.unitB
	}
	return loss
}

func (v valleys) Curvature(x []float64, directions *mat.Dense) *mat.Dense {
	hessian := mat.NewSymDense(len(x), nil)
	for i := 0; i < len(x); i += 2 {
		a, b := x[i]/v.unitA, x[i+1]/v.unitB
		hessian.SetSym(i, i, (1+v.bend*(6*a*a-2*b))/v.unitA/v.unitA)
		hessian.SetSym(i, i+1, -2*v.bend*a/v.unitA/v.unitB)
		hessian.SetSym(i+1, i+1, v.bend/v.unitB/v.unitB)
	}
	var product mat.Dense
	product.Mul(hessian, directions)
	return &product
}

func minimize(t *testing.T, f Objective, start []float64, o Options) *Result {
	t.Helper()
	o.Rand = rand.New(rand.NewPCG(1, 1))
	result, err := Minimize(t.Context(), Problem{Objective: f}, start, o)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestEveryMethodDescendsTheValley(t *testing.T) {
	for _, method := range []string{"auto", "gd", "lbfgs", "newton", "nelder-mead", "climb"} {
		last := math.Inf(1)
		result := minimize(t, valleys{25, 1, 1}, []float64{-2, 30},
			Options{Method: method, Trace: func(_ []float64, loss float64) {
				if !(loss <= last+1e-12) {
					t.Errorf("%s went from %g to %g", method, last, loss)
				}
				last = loss
			}})
		if !result.Sound() || floats.Norm(result.X, 2) > 1e-4 || math.Abs(result.Root.RowLengths()[1]-0.2) > 1e-4 {
			t.Errorf("%s: got %+v", method, result)
		}
		result = minimize(t, valleys{25, 1, 1}, []float64{-2, 30}, Options{Method: method, Iterations: 2})
		if result.Stop != Spent || result.Iterations != 2 || len(result.Moving) == 0 {
			t.Errorf("%s with 2 iterations: got %+v", method, result)
		}
	}
}

func TestAutoDoesNotDependOnUnits(t *testing.T) {
	plain := minimize(t, valleys{100, 1, 1}, []float64{-2, 1}, Options{})
	scaled := minimize(t, valleys{100, 0x1p-60, 0x1p70}, []float64{-0x2p-60, 0x1p70}, Options{})
	if !scaled.Sound() || scaled.Iterations != plain.Iterations || scaled.Loss != plain.Loss || plain.Loss > 1e-25 {
		t.Errorf("got %+v, and in other units %+v", plain, scaled)
	}
}

// The region is a sheared ellipsoid, which keeps its volume but is not star-shaped.
func TestLevelOfCurvedValleys(t *testing.T) {
	const drop = 2
	f := valleys{4, 1, 1}
	for _, n := range []float64{2, 8} {
		minimum := minimize(t, f, make([]float64, int(n)), Options{})
		survey := NewLevel(f, minimum, drop, nil, rand.New(rand.NewPCG(1, 1))).Survey(t.Context(), 100)
		want := n/2*math.Log(2*drop*math.Pi/math.Sqrt(f.bend)) - math.Log(math.Gamma(n/2+1))
		if !survey.Mixed || !(math.Abs(survey.LogVolume-want) < 4*survey.LogVolumeSE && survey.LogVolumeSE < 0.05) ||
			len(survey.Points) != 100 {
			t.Errorf("in %g dimensions the log volume is %g ± %g, want %g",
				n, survey.LogVolume, survey.LogVolumeSE, want)
		}
		for _, x := range survey.Points {
			if math.Abs(f.Loss(x)-drop) > 1e-8 {
				t.Fatalf("%v is not on the level", x)
			}
		}
		// The greatest b is that of a² + √((4 - a²) / 4), at a² = 63/16. It lies off the ridge that starts at a = 0.
		b := func(x, grad []float64) float64 {
			if grad != nil {
				clear(grad)
				grad[1] = 1
			}
			return x[1]
		}
		if got := Extreme(t.Context(), Problem{Objective: f}, minimum.X, b, drop, 1); math.Abs(got-65.0/16) > 1e-6 {
			t.Errorf("the greatest b is %g", got)
		}
	}
}
