package optimize

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// leastSquares minimises a loss that has residuals. A long first step is quickest, but can
// land on a plateau, so a search that ends badly is made again with other bounds on it.
func leastSquares(ctx context.Context, p Problem, start []float64, o Options) (best *search) {
	method, stepBounds := "levenberg-marquardt", []float64{1, 0.1, 0.01, 100}
	if p.Linear {
		method, stepBounds = "qr", []float64{math.Inf(1)}
	}
	for _, stepBound := range stepBounds {
		s := newSearch(ctx, p, start, o)
		s.alternate(stepBound)
		s.settle()
		s.Method, s.Convex = method, p.Linear
		if best == nil || s.better(&best.Result) {
			best = s
		}
		if best.Sound() || o.Iterations > 0 || ctx.Err() != nil {
			break
		}
	}
	return best
}

// alternate takes turns between the fitted coordinates and the others, which are scales.
func (s *search) alternate(stepBound float64) {
	others := without(span(len(s.X)), s.Fitted)
	for range 3 {
		before := s.Loss
		s.marquardt(stepBound)
		if s.Stop > Stalled || len(others) == 0 || before-s.Loss < 1e-3 && s.Iterations > 0 {
			return
		}
		s.newton(others)
		if s.Stop > Stalled {
			return
		}
	}
}

// marquardt is the Levenberg-Marquardt method as a trust region, with the scaling of
// Moré 1978. Its first step may be stepBound times as long as the start is.
func (s *search) marquardt(stepBound float64) {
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
				if !q.sees(k) {
					q.slope[k], q.curve[k] = 0, cmp.Or(q.curve[0], 1)
				}
			}
			return q
		},
		accept: func(x []float64, _ float64) { s.move(x, s.lossAt(x)) },
		// The scale of the residuals may not be fitted yet, so only their relative change counts.
		tolerance: func(value float64) float64 { return s.tolerance(1e-13 * value) },
		radius:    stepBound * cmp.Or(size, math.Sqrt(2*value), 1),
	}, value)
}

// sees reports whether axis k of a Gauss-Newton model moves the residuals by more than rounding does.
func (q *quadratic) sees(k int) bool {
	const rankTolerance = 1e-13
	return q.curve[k] > rankTolerance*rankTolerance*q.curve[0]
}

// linearise returns the Gauss-Newton model, with its curvatures in falling order. It
// comes from QR and an SVD, which never square the condition number. Each scale is
// first raised to the length of its column.
func (s *search) linearise(free []int, scale []float64) *quadratic {
	units := unitDirections(len(s.X), free)
	jacobian, residuals, n := s.Residuals.Along(s.X, units.Dense()), s.Residuals.At(s.X), len(free)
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
		units.columns[k] = units.columns[k].scaled(1 / cmp.Or(scale[k], 1))
	}
	var svd mat.SVD
	if !allFinite(triangle.RawMatrix().Data) || !svd.Factorize(triangle, mat.SVDThin) {
		return nil
	}
	var u, v mat.Dense
	svd.UTo(&u)
	svd.VTo(&v)
	q := &quadratic{axes: units.Mixed(&v), slope: NewDirections(&u).project(rotated), curve: svd.Values(nil)}
	floats.Mul(q.slope, q.curve)
	floats.Mul(q.curve, q.curve)
	return q
}

// whitened returns directions that span the free coordinates, less any that the residuals do not
// see. It whitens the residuals, since the Hessian is then found with an error in
// proportion to the Jacobian's condition number, and not to its square.
func (s *search) whitened(free []int) (basis Directions, singular []int) {
	fitted := among(free, s.Fitted)
	var q *quadratic
	if len(fitted) > 0 && len(s.X) <= MostSmall {
		q = s.linearise(fitted, make([]float64, len(fitted)))
	}
	if q == nil {
		return unitDirections(len(s.X), free), nil
	}
	basis = unitDirections(len(s.X), without(free, fitted))
	for k, axis := range q.axes.columns {
		if q.sees(k) {
			basis.columns = append(basis.columns, axis)
		} else {
			singular = union(singular, axis.leading(q.axes.RowLengths()))
		}
	}
	return basis, singular
}
