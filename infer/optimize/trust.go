package optimize

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// A quadratic models the loss near a point, along axes on which it has no cross terms.
// A step of c changes the loss by Σ slope c + curve c²/2.
type quadratic struct {
	axes         *mat.Dense // columns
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
			x, promised, length := shifted(s.X, 1, times(q.axes, c)), q.fall(c), floats.Norm(c, 2)
			if !(promised > 1e-16*math.Abs(value)) || !finite(promised) || slices.Equal(x, s.X) {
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
			if accepted = ratio > 1e-4; accepted {
				value = trial
				r.accept(x, value)
			}
		}
	}
}

// newton moves the free coordinates by Newton's method in a trust region. Each is
// measured by its own curvature, so that units do not matter.
func (s *search) newton(free []int) {
	if s.Stop = Converged; len(free) == 0 {
		return
	}
	grad, scale, axes := make([]float64, len(s.X)), make([]float64, len(free)), Axes(len(s.X), free)
	model := func() *quadratic {
		columns := s.Curvature(s.X, axes)
		loss := s.Gradient(s.X, grad)
		for k, i := range free {
			// The slope stands in where the loss is straight, and the past where it has just levelled off.
			scale[k] = max(scale[k]/2, math.Sqrt(math.Abs(columns.At(i, k))), math.Abs(grad[i])/math.Sqrt(2+2*math.Abs(loss)))
		}
		hessian := mat.NewSymDense(len(free), nil)
		for k, i := range free {
			for l := range k + 1 {
				hessian.SetSym(k, l, columns.At(i, l)/cmp.Or(scale[k], 1)/cmp.Or(scale[l], 1))
			}
		}
		vectors, curves := diagonalise(hessian)
		if vectors == nil || !allFinite(grad) {
			return nil
		}
		q := &quadratic{axes: unscaled(vectors, len(s.X), free, scale), curve: curves}
		q.slope = times(q.axes.T(), grad)
		floor := max(1e-14*floats.Norm(q.curve, math.Inf(1)), 1e-100)
		for k, curve := range q.curve {
			if curve > -1e4*floor {
				q.curve[k] = max(math.Abs(curve), floor)
			}
		}
		return q
	}
	s.trust(region{
		value: s.Objective.Loss, model: model, accept: s.move,
		tolerance: func(loss float64) float64 { return s.tolerance(noise(loss)) },
		radius:    math.Sqrt(2 + 2*math.Abs(s.Loss)),
	}, s.Loss)
}

// diagonalise returns axes on which a matrix is diagonal, with that diagonal, or nil.
// They are its eigenvectors, unless it is large and Cholesky's far cheaper ones will do.
func diagonalise(m *mat.SymDense) (axes *mat.Dense, diagonal []float64) {
	if n := m.SymmetricDim(); n > mostForNewton {
		if axes = inverseCholesky(m); axes != nil {
			return axes, slices.Repeat([]float64{1}, n)
		}
	}
	var eigen mat.EigenSym
	if !allFinite(m.RawSymmetric().Data) || !eigen.Factorize(m, true) {
		return nil, nil
	}
	return mat.DenseCopyOf(eigen.RawQ()), eigen.RawValues()
}

// inverseCholesky returns R with R Rᵀ the inverse of m, or nil if m is not safely positive.
func inverseCholesky(m *mat.SymDense) *mat.Dense {
	var cholesky mat.Cholesky
	var inverse mat.TriDense
	if !cholesky.Factorize(m) || !(cholesky.Cond() < 1e10) || inverse.InverseTri(cholesky.RawU()) != nil {
		return nil
	}
	return mat.DenseCopyOf(&inverse)
}

// unscaled turns columns over some scaled coordinates into columns over all n.
func unscaled(vectors *mat.Dense, n int, coordinates []int, scale []float64) *mat.Dense {
	_, count := vectors.Dims()
	axes := mat.NewDense(n, count, nil)
	for k, i := range coordinates {
		floats.ScaleTo(axes.RawRowView(i), 1/cmp.Or(scale[k], 1), vectors.RawRowView(k))
	}
	return axes
}

// leastSquares takes turns between the fitted coordinates and the others, which are scales.
func (s *search) leastSquares(boldness float64) {
	others := slices.DeleteFunc(span(len(s.X)), func(i int) bool { return slices.Contains(s.Fitted, i) })
	s.Method = "levenberg-marquardt"
	if s.isLinear() {
		s.Method, boldness = "qr", math.Inf(1)
	}
	for range 3 {
		before := s.Loss
		if s.marquardt(boldness); s.Stop > Stalled || len(others) == 0 || before-s.Loss < 1e-3 && s.Iterations > 0 {
			return
		}
		if s.newton(others); s.Stop > Stalled {
			return
		}
	}
}

// isLinear reports whether the residuals have the same Jacobian at a point some way off.
func (s *search) isLinear() bool {
	axes, x := Axes(len(s.X), s.Fitted), slices.Clone(s.X)
	for k, i := range s.Fitted {
		x[i] += (1 + math.Abs(x[i])) / float64(k+2)
	}
	return mat.Equal(s.Residuals.Along(s.X, axes), s.Residuals.Along(x, axes))
}

// marquardt is the Levenberg-Marquardt method as a trust region, with the scaling of
// Moré 1978. Its first step may be boldness times as long as the start is.
func (s *search) marquardt(boldness float64) {
	squares := func(x []float64) float64 {
		r := s.Residuals.At(x)
		return floats.Dot(r, r) / 2
	}
	scale := make([]float64, len(s.Fitted))
	if s.linearise(s.Fitted, scale) == nil {
		s.Stop = Stalled
		return
	}
	var size float64
	for k, i := range s.Fitted {
		size = math.Hypot(size, scale[k]*s.X[i])
	}
	value := squares(s.X)
	s.trust(region{
		value: squares,
		model: func() *quadratic {
			q := s.linearise(s.Fitted, scale)
			for k := 0; q != nil && k < len(q.curve); k++ {
				if q.curve[k] <= rankTolerance*rankTolerance*q.curve[0] {
					q.slope[k], q.curve[k] = 0, cmp.Or(q.curve[0], 1)
				}
			}
			return q
		},
		accept: func(x []float64, _ float64) { s.move(x, s.lossAt(x)) },
		// The scale of the residuals may not be fitted yet, so only their relative change counts.
		tolerance: func(value float64) float64 { return s.tolerance(1e-13 * value) },
		radius:    boldness * cmp.Or(size, math.Sqrt(2*value), 1),
	}, value)
}

// rankTolerance is the share of the largest singular value of a scaled Jacobian that counts as 0.
const rankTolerance = 1e-13

// linearise returns the Gauss-Newton model, with its curvatures in falling order. It
// comes from QR and an SVD, which never square the condition number. Each scale is
// first raised to the length of its column.
func (s *search) linearise(free []int, scale []float64) *quadratic {
	jacobian, residuals, n := s.Residuals.Along(s.X, Axes(len(s.X), free)), s.Residuals.At(s.X), len(free)
	both := mat.NewDense(max(len(residuals), n+1), n+1, nil)
	both.Copy(jacobian)
	for i, r := range residuals {
		both.Set(i, n, r)
	}
	if !allFinite(both.RawMatrix().Data) {
		return nil
	}
	work := make([]float64, 64*(n+1))
	lapack64.Geqrf(both.RawMatrix(), make([]float64, n+1), work, len(work))
	triangle, rotated := mat.NewDense(n, n, nil), mat.Col(nil, n, both)[:n]
	for k := range n {
		column := mat.Col(nil, k, both.Slice(0, n, 0, n))
		clear(column[k+1:])
		scale[k] = max(scale[k], floats.Norm(column, 2))
		floats.Scale(1/cmp.Or(scale[k], 1), column)
		triangle.SetCol(k, column)
	}
	var svd mat.SVD
	if !allFinite(triangle.RawMatrix().Data) || !svd.Factorize(triangle, mat.SVDThin) {
		return nil
	}
	var u, v mat.Dense
	svd.UTo(&u)
	svd.VTo(&v)
	q := &quadratic{axes: unscaled(&v, len(s.X), free, scale), slope: times(u.T(), rotated), curve: svd.Values(nil)}
	floats.Mul(q.slope, q.curve)
	floats.Mul(q.curve, q.curve)
	return q
}

// units returns for each coordinate the distance over which the loss changes by about 1.
func (s *search) units() []float64 {
	n := len(s.X)
	if n > MostForHessian {
		return nil
	}
	hessian, units := s.Curvature(s.X, Axes(n, span(n))), make([]float64, n)
	for i := range units {
		if units[i] = 1 / math.Sqrt(math.Abs(hessian.At(i, i))); !finite(units[i]) || units[i] == 0 {
			units[i] = 1
		}
	}
	return units
}
