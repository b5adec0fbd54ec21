package optimize

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A Shape describes the surface where a search ended. Its lists are of coordinates.
type Shape struct {
	// Root times its transpose is the inverse of the Hessian, over the directions in
	// which that has one. It is nil if there are none, or if the point is no minimum.
	Root *mat.Dense
	// Held are on a bound, and Signs says of each whether that is at -Inf or +Inf.
	Held  []int
	Signs []float64
	// Moving have not reached the minimum.
	Moving []int
	// Singular can change, alone or together, with no curvature in the loss.
	Singular []int
	// Runaway lower the loss all the way to infinity.
	Runaway []int
}

// A local is the exact quadratic model at a point.
type local struct {
	root      *mat.Dense // nil if nothing curves up
	singular  []int
	sloped    bool      // along a direction that has no curvature
	weakest   float64   // about the least curvature, where each coordinate has 1
	step      []float64 // Newton's
	decrement float64   // twice what that step should gain
}

// judge finds the shape for a method that the caller chose. The point stays as that
// method left it, and a copy goes on to show how far it is from the minimum.
func (s *search) judge() {
	if s.Stop == Cancelled {
		return
	}
	if len(s.X) > MostForHessian {
		s.settle()
		return
	}
	exact := newSearch(s.ctx, s.Problem, s.X, Options{})
	exact.settle()
	s.Shape = exact.Shape
	arrived := s.Loss-exact.Loss <= max(1e-3, 10*s.options.Tolerance)
	switch {
	case len(s.Runaway) > 0 && s.Stop != Diverged:
		s.Root = nil
	case !arrived || s.Stop > Stalled:
		s.Moving, s.Root, s.Held, s.Signs = leading(shifted(exact.X, -1, s.X), exact.Root), nil, nil, nil
		s.Stop = max(s.Stop, Stalled)
	default:
		s.Stop = exact.Stop
	}
}

// settle takes the search from near a minimum to full precision, and finds the shape there.
func (s *search) settle() {
	if s.Stop == Cancelled {
		return
	}
	if len(s.X) > MostForHessian {
		if s.Stop == Stalled {
			s.Stop = Converged
		}
		return
	}
	var at local
	for round := 0; ; round++ {
		free, freed := s.hold()
		at = s.examine(free)
		level := at.decrement <= 10*s.tolerance(noise(s.Loss)) && (len(at.singular) == 0 || round > 0 || len(s.X) > mostForNewton)
		if level && !freed || round == 3 || s.Stop > Stalled {
			break
		}
		s.newton(span(len(s.X)))
	}
	s.Singular = at.singular
	if s.Stop > Stalled || !(at.decrement <= max(1e-4, 10*s.options.Tolerance)) {
		s.Stop, s.Moving = max(s.Stop, Stalled), leading(at.step, at.root)
		return
	}
	if s.Stop = Converged; at.sloped {
		s.Stop, s.Moving = Stalled, at.singular
		return
	}
	// A thousandth of a standard error along Newton's step, the slope must be as the Hessian says.
	if at.decrement > 0 {
		t, grad := max(8, 1e-3/math.Sqrt(at.decrement)), make([]float64, len(s.X))
		s.Gradient(shifted(s.X, t, at.step), grad)
		switch ratio := floats.Dot(grad, at.step) / (t * at.decrement); {
		case ratio < 0.1:
			s.Runaway, s.Root = leading(at.step, at.root), at.root
			return
		case ratio > 30:
			s.Singular, s.Root = union(s.Singular, leading(at.step, at.root)), at.root
			return
		}
	}
	s.polish(at)
}

// polish takes Newton's steps for as long as they shrink. The loss is by now too level to guide them.
func (s *search) polish(at local) {
	free := slices.DeleteFunc(span(len(s.X)), func(i int) bool { return slices.Contains(s.Held, i) })
	for shrinking := true; shrinking && at.decrement > 0 && s.ctx.Err() == nil; {
		x := shifted(s.X, 1, at.step)
		loss := s.lossAt(x)
		if loss > s.Loss+1e4*noise(s.Loss) {
			break
		}
		if s.move(x, loss); math.Sqrt(at.decrement) < 1e-6*at.weakest {
			break // too short a step to change the Hessian
		}
		next := s.examine(free)
		if next.root == nil {
			break
		}
		// Beside a curved ridge the Hessian is only as regular as the point is off it.
		for _, i := range free {
			before, after := floats.Norm(at.root.RawRowView(i), 2), floats.Norm(next.root.RawRowView(i), 2)
			if math.Abs(after-before) > before/5 {
				s.Singular = union(s.Singular, []int{i})
			}
		}
		at, shrinking = next, next.decrement < at.decrement/4
	}
	s.Root, s.Singular = at.root, union(s.Singular, at.singular)
}

// hold finds the coordinates that are on a bound, and returns the others. Near a bound
// every slope vanishes, so it also looks inwards, and moves there if that is better.
func (s *search) hold() (free []int, freed bool) {
	const far = 30
	s.Held, s.Signs = nil, nil
	for i := range s.X {
		x, level := slices.Clone(s.X), 100*noise(s.Loss)
		rise := func(to float64) float64 {
			x[i] = to
			return s.lossAt(x) - s.Loss
		}
		held := false
		for _, sign := range []float64{-1, 1} {
			if held || s.Bounded == nil || s.ctx.Err() != nil || !s.Bounded(s.X, i, sign) || math.Abs(rise(s.X[i]+sign*far)) > level {
				continue
			}
			for to := sign * min(sign*s.X[i], 2*far); sign*to > -2*far && !held; to -= sign {
				change := rise(to)
				if change < -level {
					s.move(x, s.Loss+change)
					freed = true
					break
				}
				if held = change > level; held {
					s.Held, s.Signs = append(s.Held, i), append(s.Signs, sign)
				}
			}
		}
		if !held {
			free = append(free, i)
		}
	}
	return free, freed
}

// examine returns the local model over the free coordinates.
func (s *search) examine(free []int) local {
	at, grad := local{step: make([]float64, len(s.X))}, make([]float64, len(s.X))
	basis, singular := s.basis(free)
	if at.singular = singular; basis == nil {
		return at
	}
	hessian := product(basis.T(), s.Curvature(s.X, basis))
	if s.Gradient(s.X, grad); !allFinite(hessian.RawMatrix().Data) || !allFinite(grad) {
		at.decrement = math.Inf(1)
		return at
	}
	n, _ := hessian.Dims()
	scale, scaled := make([]float64, n), mat.NewSymDense(n, nil)
	for k := range n {
		scale[k] = cmp.Or(math.Sqrt(math.Abs(hessian.At(k, k))), 1)
		for l := range k + 1 {
			scaled.SetSym(k, l, (hessian.At(k, l)+hessian.At(l, k))/2/scale[k]/scale[l])
		}
	}
	basis.Apply(func(_, k int, v float64) float64 { return v / scale[k] }, basis)
	root, flat := inverseRoot(scaled)
	for _, direction := range flat {
		direction = times(basis, direction)
		at.singular = union(at.singular, leading(direction, basis))
		reach := (1 + floats.Norm(s.X, math.Inf(1))) / floats.Norm(direction, math.Inf(1))
		at.sloped = at.sloped || math.Abs(floats.Dot(grad, direction))*reach > 0.1
	}
	if root != nil {
		at.weakest = math.Pow(mat.Norm(root, 2), -2)
		at.root = product(basis, root)
		slope := times(at.root.T(), grad)
		at.step, at.decrement = times(at.root, slope), floats.Dot(slope, slope)
		floats.Scale(-1, at.step)
	}
	return at
}

// basis returns columns that span the free coordinates, less any directions that the
// residuals do not see. It whitens the residuals, since the Hessian is then found with
// an error in proportion to the Jacobian's condition number, and not to its square.
func (s *search) basis(free []int) (basis *mat.Dense, singular []int) {
	var columns [][]float64
	fitted := slices.DeleteFunc(slices.Clone(free), func(i int) bool { return !slices.Contains(s.Fitted, i) })
	var q *quadratic
	if len(fitted) > 0 && len(fitted) <= mostForNewton {
		q = s.linearise(fitted, make([]float64, len(fitted)))
	}
	for k := 0; q != nil && k < len(fitted); k++ {
		if axis := mat.Col(nil, k, q.axes); q.curve[k] > rankTolerance*rankTolerance*q.curve[0] {
			columns = append(columns, axis)
		} else {
			singular = union(singular, leading(axis, q.axes))
		}
	}
	for _, i := range free {
		if q == nil || !slices.Contains(fitted, i) {
			columns = append(columns, make([]float64, len(s.X)))
			columns[len(columns)-1][i] = 1
		}
	}
	return fromColumns(columns), singular
}

// inverseRoot returns R with R Rᵀ the inverse of a matrix whose diagonal is about 1,
// and apart from that the directions in which the matrix is not positive.
func inverseRoot(m *mat.SymDense) (root *mat.Dense, flat [][]float64) {
	if root = inverseCholesky(m); root != nil {
		return root, nil
	}
	axes, values := diagonalise(m)
	if axes == nil {
		return nil, [][]float64{slices.Repeat([]float64{1}, m.SymmetricDim())}
	}
	var columns [][]float64
	for k, value := range values {
		if axis := mat.Col(nil, k, axes); value > 1e-12 {
			floats.Scale(1/math.Sqrt(value), axis)
			columns = append(columns, axis)
		} else {
			flat = append(flat, axis)
		}
	}
	return fromColumns(columns), flat
}

func fromColumns(columns [][]float64) *mat.Dense {
	if len(columns) == 0 {
		return nil
	}
	return mat.DenseCopyOf(mat.NewDense(len(columns), len(columns[0]), slices.Concat(columns...)).T())
}

// leading lists the coordinates that have a fair share in a direction, each measured by
// the length of its row of units. If there is no telling, it lists them all.
func leading(direction []float64, units *mat.Dense) []int {
	shares := make([]float64, len(direction))
	for i, d := range direction {
		if shares[i] = math.Abs(d); units != nil {
			shares[i] /= cmp.Or(floats.Norm(units.RawRowView(i), 2), 1)
		}
	}
	most := floats.Max(shares)
	return slices.DeleteFunc(span(len(shares)), func(i int) bool { return shares[i] < most/100 })
}

func union(a, b []int) []int {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
