package optimize

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Shape describes the surface where a search ended. Its lists are of coordinates.
type Shape struct {
	// Root times its transpose is the inverse of the Hessian, over the directions in
	// which that has one. It has no columns if the point is no minimum.
	Root Directions
	// Flat has the directions with no curvature, each moving some coordinate by 1.
	Flat Directions
	// Held are on a bound, and Signs says of each whether that is at -Inf or +Inf.
	Held  []int
	Signs []float64
	// Moving have not reached the minimum.
	Moving []int
	// Singular can change, alone or together, with no curvature in the loss.
	Singular []int
	// Runaway lower the loss all the way to infinity.
	Runaway []int
	// Kinked have a jump in their slope at the minimum, or so near it that the Hessian says nothing. Then Root has
	// no columns, and Widths has for each coordinate the distance over which the loss changes by about 1.
	Kinked []int
	Widths []float64
}

// A local is the exact quadratic model at a point.
type local struct {
	root      Directions // over the directions that curve up
	errors    []float64  // the lengths of its rows
	flat      Directions
	singular  []int
	sloped    bool      // along a direction that has no curvature
	weakest   float64   // about the least curvature, where each coordinate has 1
	step      []float64 // Newton's
	decrement float64   // twice what that step should gain
}

// leading lists the coordinates that have a fair share in Newton's step.
func (at local) leading() []int { return direction{span(len(at.step)), at.step}.leading(at.errors) }

// judge finds the shape for a method that the caller chose. The point stays as that
// method left it, and a copy goes on to show how far it is from the minimum.
func (s *search) judge() {
	if s.Stop == Cancelled {
		return
	}
	if !s.HasHessian(len(s.X)) {
		s.settle()
		return
	}
	budget := 50 // enough to see a coordinate run away
	if s.Stop > Stalled && !s.hasCheapHessian(len(s.X)) {
		budget = 1
	}
	exact := newSearch(s.ctx, s.Problem, s.X, Options{Iterations: budget})
	exact.settle()
	if s.Stop <= Stalled {
		exact.finish()
	}
	s.Shape = exact.Shape
	arrived := s.Loss-exact.Loss <= max(1e-3, 10*s.options.Tolerance)
	switch {
	case len(s.Runaway) > 0 && s.Stop != Diverged:
		s.Root = Directions{}
	case !arrived || s.Stop > Stalled:
		left := direction{span(len(s.X)), shifted(exact.X, -1, s.X)}
		exact.Root.rows = len(s.X)
		s.Shape = Shape{
			Moving: left.leading(exact.Root.RowLengths()), Singular: s.Singular, Flat: s.Flat, Runaway: s.Runaway,
		}
		s.Stop = max(s.Stop, Stalled)
	default:
		s.Stop = min(exact.Stop, Stalled)
	}
}

// settle takes the search from near a minimum to full precision, and finds the shape there.
func (s *search) settle() {
	if s.Stop == Cancelled {
		return
	}
	if !s.HasHessian(len(s.X)) {
		if s.Stop == Stalled {
			s.Stop = Converged
		}
		return
	}
	var at local
	for round := 0; ; round++ {
		at = s.examine(span(len(s.X)))
		freed := s.hold(at)
		if freed || len(s.Held) > 0 {
			at = s.examine(without(span(len(s.X)), s.Held))
		}
		needsNewton := len(at.singular) > 0 && round == 0 && s.hasCheapHessian(len(s.X))
		level := at.decrement <= 10*s.tolerance(noise(s.Loss)) && !needsNewton
		if level && !freed || round == 3 || s.Stop > Stalled {
			break
		}
		s.newton(span(len(s.X)))
	}
	s.Singular, s.Flat = at.singular, at.flat
	if s.Stop > Stalled || !(at.decrement <= max(1e-4, 10*s.options.Tolerance)) {
		s.Stop, s.Moving = max(s.Stop, Stalled), at.leading()
		return
	}
	s.Stop = Converged
	if at.sloped {
		s.Stop, s.Moving = Stalled, at.singular
		return
	}
	// A thousandth of a standard error along Newton's step, the slope must be as the Hessian says.
	if at.decrement > 0 {
		t, grad := max(8, 1e-3/math.Sqrt(at.decrement)), make([]float64, len(s.X))
		s.Gradient(shifted(s.X, t, at.step), grad)
		switch ratio := floats.Dot(grad, at.step) / (t * at.decrement); {
		case ratio < 0.1:
			s.Runaway, s.Root = at.leading(), at.root
			return
		case ratio > 30:
			s.Singular, s.Root = union(s.Singular, at.leading()), at.root
			return
		}
	}
	s.polish(at)
}

// polish takes Newton's steps for as long as they shrink. The loss is by now too level to guide them.
func (s *search) polish(at local) {
	free, short := without(span(len(s.X)), s.Held), 1e-6
	if !s.hasCheapHessian(len(s.X)) {
		short = 1e-3
	}
	for shrinking := true; shrinking && at.decrement > 0 && s.ctx.Err() == nil; {
		x := shifted(s.X, 1, at.step)
		loss := s.lossAt(x)
		if loss > s.Loss+1e4*noise(s.Loss) {
			break
		}
		s.move(x, loss)
		if math.Sqrt(at.decrement) < short*at.weakest {
			break // too short a step to change the Hessian
		}
		next := s.examine(free)
		if next.root.Len() == 0 {
			break
		}
		// Beside a curved ridge the Hessian is only as regular as the point is off it.
		for _, i := range free {
			if math.Abs(next.errors[i]-at.errors[i]) > at.errors[i]/5 {
				s.Singular = append(s.Singular, i)
			}
		}
		at, shrinking = next, next.decrement < at.decrement/4
	}
	s.Root, s.Singular = at.root, union(s.Singular, at.singular)
}

// hold finds the coordinates that are on a bound. Near a bound every slope vanishes, so
// it also looks inwards. It moves there if that is better, and reports whether it did.
func (s *search) hold(at local) (freed bool) {
	s.Held, s.Signs = nil, nil
	for i := 0; i < len(s.X) && s.Bounded != nil && s.ctx.Err() == nil; i++ {
		if pinned := at.errors[i] > 0 && at.errors[i] < 3 && !has(at.singular, i); pinned {
			continue
		}
		for _, sign := range []float64{-1, 1} {
			held, moved := s.tryBound(i, sign)
			freed = freed || moved
			if held {
				s.Held, s.Signs = append(s.Held, i), append(s.Signs, sign)
				break
			}
		}
	}
	return freed
}

// tryBound compares the loss at one bound of a coordinate with that further in.
func (s *search) tryBound(i int, sign float64) (held, moved bool) {
	const far, nearlyLevel = 30, 2e-3
	x, level := slices.Clone(s.X), 100*noise(s.Loss)
	rise := func(to float64) float64 {
		x[i] = to
		return s.lossAt(x) - s.Loss
	}
	if !s.Bounded(s.X, i, sign) {
		return false, false
	}
	if beyond := rise(s.X[i] + sign*far); math.Abs(beyond) > level {
		// An integral may be out of floating point's reach on the bound itself, once it has all but levelled off.
		if !s.IsInexact || beyond < 1 || math.Abs(rise(s.X[i]+sign/2)) > nearlyLevel {
			return false, false
		}
		level = nearlyLevel
	}
	for to := sign * min(sign*s.X[i], 2*far); sign*to > -2*far; to -= sign {
		switch change := rise(to); {
		case change > level:
			return true, false
		case change < -level:
			s.move(x, s.Loss+change)
			return false, true
		}
	}
	return false, false
}

// examine returns the local model over the free coordinates.
func (s *search) examine(free []int) local {
	n := len(s.X)
	at := local{
		root: Directions{rows: n}, flat: Directions{rows: n}, errors: make([]float64, n), step: make([]float64, n),
		weakest: 1,
	}
	if h := s.factorer(); h != nil {
		s.examineFactored(h, free, &at)
	} else {
		s.examineSmall(free, &at)
	}
	at.singular = union(at.singular)
	return at
}

func (s *search) examineSmall(free []int, at *local) {
	var basis Directions
	basis, at.singular = s.whitened(free)
	h, grad := s.hessian(basis), make([]float64, len(s.X))
	scale := h.diagonal()
	for k, curve := range scale {
		scale[k] = math.Sqrt(math.Abs(curve))
	}
	axes, curves, ok := h.diagonalise(scale)
	s.Gradient(s.X, grad)
	if !ok || !allFinite(grad) {
		at.decrement = math.Inf(1)
		return
	}
	units := axes.RowLengths()
	for k, axis := range axes.columns {
		if curves[k] > flatCurve {
			at.root.columns = append(at.root.columns, axis.scaled(1/math.Sqrt(curves[k])))
			at.weakest = min(at.weakest, curves[k])
		} else {
			s.addFlat(at, axis, grad, units)
		}
	}
	at.aim(at.root, grad)
}

// addFlat records a direction that has no curvature.
func (s *search) addFlat(at *local, axis direction, grad, units []float64) {
	axis = axis.scaled(1 / floats.Norm(axis.amounts, math.Inf(1)))
	at.flat.columns, at.singular = append(at.flat.columns, axis), append(at.singular, axis.leading(units)...)
	if slope := math.Abs(axis.dot(grad)); slope > 0 && !at.sloped {
		at.sloped = slope*(1+floats.Norm(s.X, math.Inf(1))) > 0.1
	}
}

// aim finds Newton's step, with a root of the inverse of the Hessian.
func (at *local) aim(root Directions, grad []float64) {
	slope := root.project(grad)
	at.errors, at.step, at.decrement = root.RowLengths(), root.times(slope), floats.Dot(slope, slope)
	floats.Scale(-1, at.step)
}
