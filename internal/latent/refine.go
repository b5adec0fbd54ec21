package latent

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// A Method is a way to take the integral.
type Method string

// The methods.
const (
	Exact      Method = "exact"
	Laplace    Method = "laplace"
	Quadrature Method = "quadrature"
	Sampling   Method = "sampling"
)

// Accuracy says how the integral is taken.
type Accuracy struct {
	Method Method
	// Points counts those of a group's grid, or the draws.
	Points int
	// Error is that of the loss: its gap to that of another grid, or its standard error.
	Error float64
}

// negligible is an error in the loss that is not worth more points.
const negligible = 1e-3

// Accuracy returns what the last refinement has found.
func (m *Marginal) Accuracy() Accuracy { return m.accuracy }

// Refine measures the error at θ, where the loss must be finite, and takes the integral more closely from then on
// if that is needed. It reports whether the loss has changed. Draws suit the θ at which they were made, so each call
// replaces them, by effort times the usual number.
func (m *Marginal) Refine(ctx context.Context, theta []float64, effort int, rng *rand.Rand) (changed bool) {
	if m.finder.isNormal {
		return false
	}
	if orders := ordersFor(slices.Max(m.weigher().sizes)); orders != nil {
		return m.refineGrid(ctx, theta, orders)
	}
	mode := m.Mode(theta)
	m.weigher().centre(theta, mode)
	draws := anneal(ctx, m.weigher(), theta, effort, rng)
	if draws == nil {
		return false
	}
	m.use(draws)
	m.accuracy = Accuracy{Sampling, draws.batches() * ad.Lanes, draws.error}
	return true
}

// refineGrid goes on to finer grids until the next agrees.
func (m *Marginal) refineGrid(ctx context.Context, theta []float64, orders []int) (changed bool) {
	w := m.weigher()
	for _, order := range orders {
		finer := newGrid(order, w.groupOf, len(w.sizes))
		if finer.points <= m.accuracy.Points || ctx.Err() != nil {
			continue
		}
		coarser, loss := m.rule, m.Loss(theta)
		m.use(finer)
		gap := math.Abs(m.Loss(theta) - loss)
		if gap <= negligible {
			m.use(coarser)
			m.accuracy.Error = gap
			break
		}
		m.accuracy, changed = Accuracy{Quadrature, finer.points, gap}, true
	}
	return changed
}

// Rounding estimates how much of the loss at θ is due to the limits of floating point, which a Hessian that is nearly
// singular brings out.
func (m *Marginal) Rounding(theta []float64) float64 {
	mode := m.Mode(theta)
	if mode == nil {
		return math.NaN()
	}
	before := m.finder.halfLogDet()
	m.finder.factorise(mode, 2*ridge)
	m.last = new(evaluation)
	return m.finder.halfLogDet() - before
}
