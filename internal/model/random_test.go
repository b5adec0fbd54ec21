package model

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/data"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the seed of the first random model")
	models    = flag.Uint64("models", 60, "how many random models to try")
)

// traced binds a model to data, with its loops traced once or else unrolled.
func traced(t *testing.T, text string, values map[string]any, unroll bool) *Problem {
	t.Helper()
	m, err := Compile("model.mcl", text)
	if err != nil {
		t.Fatal(err)
	}
	m.unrollAll = unroll
	p, err := m.Bind(t.Context(), []data.Source{data.Values("data", values)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func spaceOf(t *testing.T, p *Problem) *Space {
	t.Helper()
	s, err := p.Space()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func normals(rng *rand.Rand, n int, sd float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = sd * rng.NormFloat64()
	}
	return x
}

// asWritten returns the unoptimised log density and its gradient at width 1. The point lists the parameters end to end.
func asWritten(t *testing.T, p *Problem, x []float64) (logp float64, gradient []float64) {
	t.Helper()
	point := map[string]Array{}
	for _, param := range p.Parameters() {
		n := product(param.Shape)
		point[param.Name], x = Array{param.Shape, x[:n]}, x[n:]
	}
	d, err := p.DensityAt(point)
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range d.Gradient {
		gradient = append(gradient, part.Values...)
	}
	return d.LogPrior + d.LogLikelihood, gradient
}

// testLane is where inLane puts a point. The other lanes hold NaN.
const testLane = 5

func inLane(x []float64) []float64 {
	wide := make([]float64, len(x)*ad.Lanes)
	for i := range wide {
		if wide[i] = math.NaN(); i%ad.Lanes == testLane {
			wide[i] = x[i/ad.Lanes]
		}
	}
	return wide
}

func fromLane(wide []float64) (x []float64) {
	for i := testLane; i < len(wide); i += ad.Lanes {
		x = append(x, wide[i])
	}
	return x
}

// asSampled returns the optimised log density and its gradient at full width.
func asSampled(target *Target, x []float64) (logp float64, gradient []float64) {
	logps, gradients := make([]float64, ad.Lanes), make([]float64, len(x)*ad.Lanes)
	target.Eval(inLane(x), logps, gradients)
	return logps[testLane], fromLane(gradients)
}

func wantNear(t *testing.T, what string, tolerance float64, got, want []float64) {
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

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

func TestRandomModelsAgreeWithPlainGo(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*models; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := newRandomModel(seed)
			defer func() {
				if r := recover(); r != nil {
					t.Log(m.text)
					panic(r)
				}
				if t.Failed() {
					t.Log("\n" + m.text)
				}
			}()
			once := traced(t, m.text, m.data, false)
			space, rng := spaceOf(t, once), rand.New(rand.NewPCG(seed, 2))
			x, direction := normals(rng, space.Dim(), 0.7), normals(rng, space.Dim(), 1)
			const step = 1e-40
			point := make(numbers, len(x))
			for i := range x {
				point[i] = complex(x[i], step*direction[i])
			}
			result := m.likelihood(point)
			want := []float64{real(result), imag(result) / step}
			if !(math.Abs(want[1]) < 1e5) {
				t.Skip("the model is chaotic")
			}

			logp, gradient := asWritten(t, once, x)
			wantNear(t, "traced once", 1e-7, []float64{logp, dot(gradient, direction)}, want)
			logp, gradient = asSampled(space.NewTarget(nil), x)
			wantNear(t, "optimised", 1e-7, []float64{logp, dot(gradient, direction)}, want)
			if seed%4 == 0 {
				logp, gradient = asWritten(t, traced(t, m.text, m.data, true), x)
				wantNear(t, "unrolled", 1e-7, []float64{logp, dot(gradient, direction)}, want)
			}
		})
	}
}
