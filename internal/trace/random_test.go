package trace

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/modeltest"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the seed of the first random model")
	models    = flag.Uint64("models", 60, "how many random models to try")
)

// traced binds a model to data, with its loops traced once or else unrolled.
func traced(t *testing.T, text string, values map[string]any, unroll bool) *model.Model {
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
	return p.Model
}

func spaceOf(t *testing.T, p *model.Model) *density.Space {
	t.Helper()
	s, err := density.NewSpace(p)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// asWritten returns the unoptimised log density and its gradient at width 1.
func asWritten(t *testing.T, m *model.Model, x []float64) (logp float64, gradient []float64) {
	t.Helper()
	d, err := density.At(m, modeltest.PointOf(m, x))
	if err != nil {
		t.Fatal(err)
	}
	return d.LogPrior + d.LogLikelihood, modeltest.Joined(d.Gradient)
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
			x, direction := modeltest.Normals(rng, space.Dim(), 0.7), modeltest.Normals(rng, space.Dim(), 1)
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
			modeltest.WantNear(t, "traced once", 1e-7, []float64{logp, floats.Dot(gradient, direction)}, want)
			logp, gradient = modeltest.AsSampled(targetOf(t, space), x)
			modeltest.WantNear(t, "optimised", 1e-7, []float64{logp, floats.Dot(gradient, direction)}, want)
			if seed%4 == 0 {
				logp, gradient = asWritten(t, traced(t, m.text, m.data, true), x)
				modeltest.WantNear(t, "unrolled", 1e-7, []float64{logp, floats.Dot(gradient, direction)}, want)
			}
		})
	}
}

func targetOf(t *testing.T, space *density.Space) infer.Target {
	t.Helper()
	starts, err := space.Unsurveyed(nil)
	if err != nil {
		t.Fatal(err)
	}
	return starts.NewTarget()
}
