package optimize

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
)

// dampings are the shares of its diagonal that a Hessian gets, in turn, until it has a factor. Rounding may call for the
// first two.
var dampings = []float64{1e-13, 1e-10, 1e-7, 1e-4, 1e-3, 1e-2, 0.1, 0.3, 1, 3, 10, 100, 1e4, 1e8, 1e16}

const roundingDampings = 2

// A pinned factor is that of a Hessian in which some coordinates cannot move.
type pinned struct {
	Factor
	// free is 0 for those, and otherwise 1.
	free []float64
	// rung is the position of its damping.
	rung int
}

// factorPinned returns the factor of the Hessian plus more, with the least damping from some rung on. It fails if a
// number is not finite.
func factorPinned(h Factorer, more, sizes, free []float64, rung int) (_ pinned, ok bool) {
	const immovable = 1e30
	for ; rung < len(dampings) && allFinite(sizes); rung++ {
		all := shifted(more, dampings[rung], sizes)
		for i, isFree := range free {
			all[i] += (1 - isFree) * immovable * (1 + sizes[i])
		}
		if f := h.Factor(all); f != nil {
			return pinned{f, free, rung}, true
		}
	}
	return pinned{}, false
}

func (p pinned) masked(x []float64) []float64 {
	return floats.MulTo(make([]float64, len(x)), x, p.free)
}

func (p pinned) Times(weights []float64) []float64 { return p.masked(p.Factor.Times(weights)) }
func (p pinned) Project(x []float64) []float64     { return p.Factor.Project(p.masked(x)) }
func (p pinned) Variances() []float64              { return p.masked(p.Factor.Variances()) }

func (p pinned) Spread(m Mapping, x []float64) (lengths []float64, ok bool) {
	if spreader, ok := p.Factor.(Spreader); ok {
		return spreader.Spread(m, x)
	}
	return nil, false
}

func (p pinned) directions() Directions {
	return Directions{rows: len(p.free), factor: p, rank: int(floats.Sum(p.free)), variances: sync.OnceValue(p.Variances)}
}

func marked(n int, coordinates []int) []float64 {
	marks := make([]float64, n)
	for _, i := range coordinates {
		marks[i] = 1
	}
	return marks
}

// factoredModel is the model of [search.newton] for a large problem. Where the loss curves down it is damped.
func (s *search) factoredModel(h Factorer, free []int) func() *quadratic {
	n, rung := len(s.X), 0
	grad, more, sizes, isFree := make([]float64, n), make([]float64, n), make([]float64, n), marked(n, free)
	return func() *quadratic {
		diagonal, loss := h.At(s.X), s.Gradient(s.X, grad)
		for i, curve := range diagonal {
			sizes[i] = cmp.Or(max(math.Abs(curve), grad[i]*grad[i]/(2+2*math.Abs(loss))), 1)
			more[i] = sizes[i] - curve
			s.Convex = s.Convex && (curve >= 0 || isFree[i] == 0)
		}
		f, ok := factorPinned(h, more, sizes, isFree, max(rung-3, 0))
		if !ok {
			return nil
		}
		rung, s.Convex = f.rung, s.Convex && f.rung < roundingDampings
		return &quadratic{f.directions(), f.Project(grad), slices.Repeat([]float64{1}, n)}
	}
}

// examineFactored is [search.examine] for a large problem. It pins a coordinate of each flat direction, as it finds
// those. If there are many, it gives no root.
func (s *search) examineFactored(h Factorer, free []int, at *local) {
	const mostFlat = 8
	n := len(s.X)
	grad, sizes, units, isFree := make([]float64, n), h.At(s.X), make([]float64, n), marked(n, free)
	s.Gradient(s.X, grad)
	var straight []int
	for i, curve := range sizes {
		if isFree[i] == 1 && curve <= 0 {
			straight, isFree[i] = append(straight, i), 0
		}
		sizes[i], units[i] = math.Abs(curve), 1/math.Sqrt(math.Abs(curve))
	}
	for _, axis := range unitDirections(n, straight).columns {
		s.addFlat(at, axis, grad, units)
	}
	for flats := 0; ; flats++ {
		f, ok := factorPinned(h, make([]float64, n), sizes, slices.Clone(isFree), 0)
		if !ok || !allFinite(grad) {
			at.decrement = math.Inf(1)
			return
		}
		axis, curve := weakestAxis(f, sizes)
		isFlat := curve <= 10*dampings[f.rung] || f.rung >= roundingDampings
		root := f.directions()
		if !isFlat {
			at.root, at.weakest = root, min(curve, 1)
		}
		if !isFlat || flats == mostFlat {
			at.aim(root, grad)
			return
		}
		s.addFlat(at, direction{span(n), axis}, grad, units)
		for i := range axis {
			sizes[i] *= isFree[i]
		}
		isFree[furthestIn(axis, sizes)] = 0
	}
}

// weakestAxis returns the direction of least curvature, where each coordinate has 1, by inverse iteration.
func weakestAxis(f Factor, sizes []float64) (axis []float64, curve float64) {
	const rounds = 3
	rng, pull := rand.New(rand.NewPCG(1, 1)), make([]float64, len(sizes))
	for i, size := range sizes {
		pull[i] = math.Sqrt(size) * rng.NormFloat64()
	}
	for range rounds {
		axis = f.Times(f.Project(pull))
		energy := floats.Dot(axis, pull)
		length := floats.Dot(axis, floats.MulTo(pull, axis, sizes))
		curve = energy / length
		floats.Scale(1/math.Sqrt(length), pull)
	}
	return axis, curve
}

// furthestIn returns the coordinate that a direction moves furthest, for its curvature.
func furthestIn(axis, sizes []float64) int {
	squares := floats.MulTo(make([]float64, len(axis)), axis, axis)
	floats.Mul(squares, sizes)
	return floats.MaxIdx(squares)
}
