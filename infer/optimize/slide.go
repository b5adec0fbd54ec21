package optimize

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/internal/vec"
)

// MostForKinks is the number of coordinates up to which a search can follow a kink to its minimum.
const MostForKinks = 300

// slide minimises a loss that has kinks, over the free coordinates, by BFGS with a weak line search (Lewis and
// Overton 2013, "Nonsmooth optimization via quasi-Newton methods"). Its inverse Hessian shrinks across each kink that
// it meets, so that its steps come to run along them. It counts as one iteration, and reports whether it came to rest.
func (s *search) slide(free []int, widths []float64) (rested bool) {
	n := len(free)
	axes := unitDirections(len(s.X), free)
	inverse := make([][]float64, n)
	for k, i := range free {
		width := max(widths[i], 1e-8*math.Abs(s.X[i])) // far out, a shorter step would be lost in rounding
		axes.columns[k], inverse[k] = axes.columns[k].scaled(width), make([]float64, n)
		inverse[k][k] = 1
	}
	times := func(v []float64) []float64 {
		product := make([]float64, n)
		for k, row := range inverse {
			product[k] = vec.Dot(row, v)
		}
		return product
	}
	// On a kink the gradient need not lead down, so the start is beside it.
	at := s.newFoothold(shifted(s.X, 1e-2, axes.Blend(0)))
	if !vec.Finite(at.loss) {
		at = s.newFoothold(slices.Clone(s.X))
	}
	slope, mark, idle := axes.project(at.grad), at.loss, 0
	for iteration := 0; iteration < 2000+200*n && !rested && s.ctx.Err() == nil; iteration++ {
		step := times(slope)
		floats.Scale(-1, step)
		if iteration == 0 { // a steep start must not leap into another valley
			floats.Scale(1/max(1, floats.Norm(step, 2)), step)
		}
		next, t, ok := s.weakWolfe(at, axes.times(step))
		at = next
		if idle++; mark-at.loss > noise(at.loss)/100 {
			mark, idle = at.loss, 0
		}
		if rested = !ok || idle > 10+n; rested {
			break
		}
		floats.Scale(t, step)
		before := slope
		slope = axes.project(at.grad)
		change := shifted(slope, -1, before)
		pulled, curve := times(change), floats.Dot(change, step)
		stretch := 1 + floats.Dot(change, pulled)/curve
		for k, row := range inverse {
			floats.AddScaled(row, (stretch*step[k]-pulled[k])/curve, step)
			floats.AddScaled(row, -step[k]/curve, pulled)
		}
	}
	if at.loss < s.Loss {
		s.move(at.x, at.loss)
	}
	return rested
}

// A foothold is a point with its loss and gradient. The loss is +Inf unless both are finite.
type foothold struct {
	x, grad []float64
	loss    float64
}

func (s *search) newFoothold(x []float64) foothold {
	f := foothold{x: x, grad: make([]float64, len(x))}
	if f.loss = orInf(s.Gradient(x, f.grad)); !allFinite(f.grad) {
		f.loss = math.Inf(1)
	}
	return f
}

// weakWolfe finds a step t along d that lowers the loss and eases its slope. Unlike the strong condition, that can be
// met across a kink. If it fails, it returns the best point that it has found.
func (s *search) weakWolfe(from foothold, d []float64) (to foothold, t float64, ok bool) {
	const tries = 60
	slope, lo, hi := floats.Dot(from.grad, d), 0.0, math.Inf(1)
	to, t = from, 1
	for try := 0; try < tries && -slope*t > 1e-16*math.Abs(from.loss); try++ {
		switch trial := s.newFoothold(shifted(from.x, t, d)); {
		case !(trial.loss < from.loss+1e-4*t*slope):
			hi = t
		case floats.Dot(trial.grad, d) < 0.9*slope:
			to, lo = trial, t
		default:
			return trial, t, true
		}
		t = min(2*t, (lo+hi)/2)
	}
	return to, t, false
}
