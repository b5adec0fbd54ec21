package optimize

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A barrier adds weight √(1 + x²) to the loss for some coordinates. If they are
// the log ratios of probabilities, that is much like minus the log of each.
type barrier struct {
	Objective
	coordinates []int
	weight      float64
}

func (b barrier) height(x []float64) (height float64) {
	for _, i := range b.coordinates {
		height += b.weight * math.Hypot(1, x[i])
	}
	return height
}

func (b barrier) Loss(x []float64) float64 { return b.Objective.Loss(x) + b.height(x) }

func (b barrier) Gradient(x, grad []float64) float64 {
	loss := b.Objective.Gradient(x, grad)
	for _, i := range b.coordinates {
		grad[i] += b.weight * x[i] / math.Hypot(1, x[i])
	}
	return loss + b.height(x)
}

// Curvature takes that of the parabola that lies above the barrier, so that no step overshoots where it is straight.
func (b barrier) Curvature(x []float64, directions *mat.Dense) *mat.Dense {
	columns := b.Objective.Curvature(x, directions)
	diagonal, _ := b.terms(x)
	for _, i := range b.coordinates {
		floats.AddScaled(columns.RawRowView(i), diagonal[i], directions.RawRowView(i))
	}
	return columns
}

// terms returns what it adds to the Hessian.
func (b barrier) terms(x []float64) (diagonal []float64, vectors [][]float64) {
	diagonal = make([]float64, len(x))
	for _, i := range b.coordinates {
		diagonal[i] = b.weight / math.Hypot(1, x[i])
	}
	return diagonal, nil
}

// approach nears the minimum from inside (Fiacco and McCormick 1968). A probability
// that an early step threw to 0 would have no slope there to bring it back.
func (s *search) approach() {
	for _, weight := range []float64{1, 0.03} {
		budget := min(50, cmp.Or(s.options.Iterations, math.MaxInt)-s.Iterations)
		if len(s.Shares) == 0 || budget == 0 {
			return
		}
		b := barrier{s.Objective, s.Shares, weight}
		inner := newSearch(s.ctx, Problem{Objective: b, Sparse: stiffen(s.Sparse, b.terms)}, s.X,
			Options{Iterations: budget, Tolerance: weight / 100})
		inner.options.Trace = func(x []float64, _ float64) { s.move(x, s.lossAt(x)) }
		inner.newton(span(len(s.X)))
		s.Convex = s.Convex && inner.Convex
	}
}
