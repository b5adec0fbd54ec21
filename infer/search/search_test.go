package search

import (
	"math"
	"reflect"
	"testing"

	"github.com/mcl-lang/mcl/internal/vec"
)

// numeric is a density whose gradient is taken by central differences.
type numeric struct {
	dim int
	f   func(x []float64) float64
}

func (n numeric) Dim() int { return n.dim }

func (n numeric) Eval(wide, logp, grad []float64) {
	x := make([]float64, n.dim)
	for l := range vec.Lanes {
		for i := range x {
			x[i] = wide[i*vec.Lanes+l]
		}
		logp[l] = n.f(x)
		for i, own := range x {
			step := 1e-7 * max(math.Abs(own), 1e-3)
			x[i] = own + step
			above := n.f(x)
			x[i] = own - step
			grad[i*vec.Lanes+l], x[i] = (above-n.f(x))/(2*step), own
		}
	}
}

// problemOf gives every axis the kind, and a cover from -10 to 10.
func problemOf(dim int, kind Kind, f func(x []float64) float64) *Problem {
	p := Unknown(func() Density { return numeric{dim, f} }, dim)
	for i := range p.Axes {
		p.Axes[i].Kind, p.Axes[i].Cover = kind, NewCover([]float64{-10, 10})
	}
	p.Cost, p.Seed, p.Threads = 2000, 1, 2
	return p
}

// bump is the density of a round normal in the plane.
func bump(x []float64, a, b, sd float64) float64 {
	return math.Exp(-((x[0]-a)*(x[0]-a)+(x[1]-b)*(x[1]-b))/(2*sd*sd)) / (2 * math.Pi * sd * sd)
}

func TestAConcaveDensityCostsOneClimb(t *testing.T) {
	m := Find(t.Context(), problemOf(2, Concave, func(x []float64) float64 {
		a, b := (x[0]-3000)/50, (x[0]/50+x[1])/0.1
		return -(a*a + b*b) / 2
	}))
	if len(m.Peaks) != 1 || m.Evaluations > 200 {
		t.Fatalf("%d peaks in %d evaluations", len(m.Peaks), m.Evaluations)
	}
	p := m.Peaks[0]
	if math.Abs(p.X[0]-3000) > 10 || math.Abs(p.LogMass-math.Log(2*math.Pi*50*0.1)) > 0.05 {
		t.Errorf("the peak is at %v, with a log mass of %g", p.X, p.LogMass)
	}
}

func TestPeaksAreWeighedByMassAndNotByHeight(t *testing.T) {
	p := problemOf(2, Shape, func(x []float64) float64 {
		return math.Log(0.1*bump(x, 7, 7, 0.2) + 0.9*bump(x, -4, 0, 1.5) + 1e-8*bump(x, 7, -7, 0.2) + 1e-300)
	})
	m := Find(t.Context(), p)
	if len(m.Peaks) != 2 || m.Doubts != nil {
		t.Fatalf("got %+v", m)
	}
	for i, share := range []float64{0.9, 0.1} {
		if got := math.Exp(m.Peaks[i].LogMass); math.Abs(got/share-1) > 0.05 {
			t.Errorf("peak %d has a mass of %g, want %g", i, got, share)
		}
	}
	p.Threads = 1
	if alone := Find(t.Context(), p); !reflect.DeepEqual(alone.Peaks, m.Peaks) {
		t.Error("the peaks depend on the threads")
	}
}

func TestAPlateauIsAsWideAsItsEdges(t *testing.T) {
	m := Find(t.Context(), problemOf(2, Shape, func(x []float64) float64 {
		if math.Abs(x[0]-2) > 0.1 {
			return -50 - x[1]*x[1]/2
		}
		return -x[1] * x[1] / 2
	}))
	if want := math.Log(0.2 * math.Sqrt(2*math.Pi)); math.Abs(m.Peaks[0].LogMass-want) > 1 {
		t.Errorf("the log mass is %g, want about %g", m.Peaks[0].LogMass, want)
	}
}

func TestOnlyEndlessTailsAreImproper(t *testing.T) {
	for power, want := range map[float64]bool{0: true, 0.5: true, 1: false} {
		p := problemOf(1, Shape, func(x []float64) float64 {
			return math.Log(math.Pow(1+x[0]*x[0], -power) + math.Exp(-x[0]*x[0]))
		})
		p.Axes[0].Tails = []float64{-1, 1}
		if got := Find(t.Context(), p).Improper != nil; got != want {
			t.Errorf("tails of power %g: improper is %v", -2*power, got)
		}
	}
}

func TestCyclesThatCannotAllBeTriedLeaveDoubts(t *testing.T) {
	p := problemOf(1, Shape, func(x []float64) float64 { return math.Cos(1e6 * x[0]) })
	p.Axes[0].Cycles, p.Cost = 3e6, 1e9
	if m := Find(t.Context(), p); len(m.Doubts) != 1 {
		t.Errorf("the doubts are %v", m.Doubts)
	}
}

func TestRoundingErrorIsNoPeak(t *testing.T) {
	m := Find(t.Context(), problemOf(1, Shape, func(x []float64) float64 {
		huge := math.Exp(5 * x[0])
		return -x[0]*x[0]/2 + (math.Sqrt(huge)*math.Sqrt(huge) - huge)
	}))
	if math.Abs(m.Peaks[0].X[0]) > 0.3 {
		t.Errorf("the peak is at %g", m.Peaks[0].X[0])
	}
}

func TestANeedleAtAnOvertoneIsFound(t *testing.T) {
	p := problemOf(2, Shape, func(x []float64) float64 {
		across, along, off := (x[0]-3*math.E)/1e-3, (x[1]+4)/0.3, x[0]-math.E
		ridge := math.Exp(-across*across - along*along)
		return 50*ridge + 20*math.Exp(-off*off) - x[1]*x[1]/100
	})
	p.Axes[0].Overtone = func(x, ratio float64) float64 { return ratio * x }
	p.Axes[1].IsOffset = true
	if best := Find(t.Context(), p).Peaks[0].X; math.Abs(best[0]-3*math.E) > 1e-3 {
		t.Errorf("the best peak is at %v", best)
	}
}
