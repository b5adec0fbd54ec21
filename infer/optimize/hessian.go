package optimize

import (
	"math"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// flatCurve is the curvature that counts as none, where each coordinate alone has 1.
const flatCurve = 1e-12

// A hessian is that of a small problem, between some directions.
type hessian struct {
	basis Directions
	// products has it times each of them.
	products []direction
}

func (s *search) hessian(basis Directions) hessian {
	if basis.Len() == 0 {
		return hessian{basis: basis}
	}
	return hessian{basis, NewDirections(s.Curvature(s.X, basis.Dense())).columns}
}

func (h hessian) entry(k, l int) float64 { return h.basis.columns[k].dot(h.products[l].amounts) }

// diagonal returns the curvature along each direction.
func (h hessian) diagonal() []float64 {
	curves := make([]float64, h.basis.Len())
	for k := range curves {
		curves[k] = h.entry(k, k)
	}
	return curves
}

// diagonalise returns axes between which the Hessian has no cross terms, with its curvature along
// each. Their lengths are about 1 in the given scale, which follows diagonal. It fails if a number is not finite.
func (h hessian) diagonalise(scale []float64) (axes Directions, curves []float64, ok bool) {
	if h.basis.Len() == 0 {
		return h.basis, nil, true
	}
	vectors, curves := scaledAxes(scale, h.entry)
	if vectors == nil {
		return axes, nil, false
	}
	return h.basis.Mixed(vectors), curves, true
}

// scaledAxes diagonalises a symmetric matrix after dividing each row and column by its scale, unless that is 0.
// It returns nil if the matrix is not finite.
func scaledAxes(scale []float64, entry func(k, l int) float64) (axes *mat.Dense, curves []float64) {
	unit := func(k int) float64 {
		if scale[k] == 0 {
			return 1
		}
		return 1 / scale[k]
	}
	m := mat.NewSymDense(len(scale), nil)
	for k := range scale {
		for l := range k + 1 {
			m.SetSym(k, l, (entry(k, l)+entry(l, k))/2*unit(k)*unit(l))
		}
	}
	axes, curves = conjugateAxes(m)
	if axes != nil {
		for k := range scale {
			floats.Scale(unit(k), axes.RawRowView(k))
		}
	}
	return axes, curves
}

// conjugateAxes returns the eigenvectors and eigenvalues of m, or nil. If m is large and safely
// positive it returns other unit vectors that diagonalise it, which Cholesky finds far sooner.
func conjugateAxes(m *mat.SymDense) (axes *mat.Dense, curves []float64) {
	const mostForEigen = 50
	var (
		cholesky mat.Cholesky
		inverse  mat.TriDense
		eigen    mat.EigenSym
	)
	switch n := m.SymmetricDim(); {
	case !allFinite(m.RawSymmetric().Data):
		return nil, nil
	case n == 1:
		return mat.NewDense(1, 1, []float64{1}), []float64{m.At(0, 0)}
	case n > mostForEigen && cholesky.Factorize(m) && cholesky.Cond() < 1e10 &&
		inverse.InverseTri(cholesky.RawU()) == nil:
		axes = mat.DenseCopyOf(&inverse)
		for k := range n {
			column := blas64.Vector{N: k + 1, Inc: n, Data: axes.RawMatrix().Data[k:]}
			length := blas64.Nrm2(column)
			blas64.Scal(1/length, column)
			curves = append(curves, math.Pow(length, -2))
		}
		return axes, curves
	case eigen.Factorize(m, true):
		return mat.DenseCopyOf(eigen.RawQ()), eigen.RawValues()
	}
	return nil, nil
}
