package optimize

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A quadratic models the loss near a point, along axes on which it has no cross terms.
// A step of c changes the loss by Σ slope c + curve c²/2.
type quadratic struct {
	axes         Directions
	slope, curve []float64
}

// fall returns what the model gains by a step.
func (q *quadratic) fall(c []float64) (fall float64) {
	for k := range c {
		fall -= c[k] * (q.slope[k] + q.curve[k]*c[k]/2)
	}
	return fall
}

// damped returns the minimum of the model with damping added to each curvature.
func (q *quadratic) damped(damping float64) []float64 {
	c := make([]float64, len(q.slope))
	for k, slope := range q.slope {
		if slope != 0 {
			c[k] = -slope / (q.curve[k] + damping)
		}
	}
	return c
}

// step returns the model's best step of at most the given length (Moré and Sorensen 1983).
func (q *quadratic) step(radius float64) []float64 {
	lowest := floats.MinIdx(q.curve)
	least := max(0, -q.curve[lowest]*(1+1e-10))
	if c := q.damped(least); floats.Norm(c, 2) <= radius {
		if least > 0 { // a saddle, which only the axis that curves down leads away from
			c[lowest] = math.Copysign(math.Sqrt(max(0, radius*radius-floats.Dot(c, c)+c[lowest]*c[lowest])), c[lowest])
		}
		return c
	}
	hi := floats.Norm(q.slope, 2) / radius
	lo := hi * 1e-40
	for range 16 {
		if mid := math.Sqrt(lo) * math.Sqrt(hi); floats.Norm(q.damped(least+mid), 2) > radius {
			lo = mid
		} else {
			hi = mid
		}
	}
	return q.damped(least + hi)
}

// A region is a trust-region method. The two that there are differ in these.
type region struct {
	value     func(x []float64) float64
	model     func() *quadratic // at the search's point, or nil if that is not finite
	accept    func(x []float64, value float64)
	tolerance func(value float64) float64
	radius    float64
}

func (s *search) trust(r region, value float64) {
	const budget = 5000
	for {
		q := r.model()
		if q == nil {
			s.Stop = Stalled
			return
		}
		if floats.Min(q.curve) > 0 && q.fall(q.damped(0)) <= r.tolerance(value) {
			s.Stop = Converged
			return
		}
		for accepted := false; !accepted; {
			if !s.going(budget) {
				return
			}
			c := q.step(r.radius)
			x, promised, length := shifted(s.X, 1, q.axes.times(c)), q.fall(c), floats.Norm(c, 2)
			if !(promised > 1e-16*math.Abs(value)) || !vec.Finite(promised) || slices.Equal(x, s.X) {
				s.Stop = Stalled
				return
			}
			trial := orInf(r.value(x))
			ratio := (value - trial) / promised
			switch {
			case ratio < 0.25:
				r.radius = length / 4
			case ratio > 0.75:
				r.radius = max(r.radius, 2*length)
			}
			accepted = ratio > 1e-4
			if accepted {
				value = trial
				r.accept(x, value)
			}
		}
	}
}

// newton moves the free coordinates by Newton's method in a trust region. Each is
// measured by its own curvature, so that units do not matter.
func (s *search) newton(free []int) {
	s.Stop = Converged
	if len(free) == 0 {
		return
	}
	model := s.smallModel(free)
	if h := s.factorer(); h != nil {
		model = s.factoredModel(h, free)
	}
	s.trust(region{
		value: s.Objective.Loss, model: model, accept: s.move,
		tolerance: func(loss float64) float64 { return s.tolerance(noise(loss)) },
		radius:    math.Sqrt(2 + 2*math.Abs(s.Loss)),
	}, s.Loss)
}

func (s *search) smallModel(free []int) func() *quadratic {
	grad, scale := make([]float64, len(s.X)), make([]float64, len(free))
	return func() *quadratic {
		h := s.hessian(unitDirections(len(s.X), free))
		loss := s.Gradient(s.X, grad)
		for k, curve := range h.diagonal() {
			// The slope stands in where the loss is straight, and the past where it has just levelled off.
			scale[k] = max(scale[k]/2, math.Sqrt(math.Abs(curve)),
				math.Abs(grad[free[k]])/math.Sqrt(2+2*math.Abs(loss)))
		}
		axes, curves, ok := h.diagonalise(scale)
		if !ok || !allFinite(grad) {
			return nil
		}
		floor := max(1e-14*floats.Norm(curves, math.Inf(1)), 1e-100)
		for k, curve := range curves {
			if curve > -1e4*floor {
				curves[k] = max(math.Abs(curve), floor)
			} else {
				s.Convex = false
			}
		}
		return &quadratic{axes, axes.project(grad), curves}
	}
}
