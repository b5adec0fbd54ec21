package optimize

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// flatCurve is the curvature that counts as none, where each coordinate alone has 1.
const flatCurve = 1e-12

// A hessian has the shape of an arrowhead: small blocks on its diagonal, and full rows and
// columns for the border. With no blocks it is a dense matrix.
type hessian struct {
	blocks [][]int
	border Directions
	// products has the Hessian times each direction of the border, and then for each k, times
	// the sum of the kth unit vectors of all blocks (Curtis, Powell and Reid 1974).
	products [][]float64
}

// split divides some coordinates into blocks and the border.
func (p Problem) split(free []int) (blocks [][]int, border []int) {
	for _, block := range p.Blocks {
		block = among(block, free)
		if len(block) > 0 {
			blocks = append(blocks, block)
		}
	}
	return blocks, without(free, union(blocks...))
}

func (s *search) hessian(blocks [][]int, border Directions) *hessian {
	directions := Directions{len(s.X), slices.Clone(border.columns)}
	for _, block := range blocks {
		for k, i := range block {
			if border.Len()+k == directions.Len() {
				directions.columns = append(directions.columns, direction{})
			}
			sum := &directions.columns[border.Len()+k]
			sum.coordinates, sum.amounts = append(sum.coordinates, i), append(sum.amounts, 1)
		}
	}
	h := &hessian{blocks: blocks, border: border}
	if directions.Len() > 0 {
		for _, column := range NewDirections(s.Curvature(s.X, directions.Dense())).columns {
			h.products = append(h.products, column.amounts)
		}
	}
	return h
}

// diagonal returns the curvature along each coordinate of the blocks, and then each direction of the border.
func (h *hessian) diagonal() (curves []float64) {
	for _, block := range h.blocks {
		for k, i := range block {
			curves = append(curves, h.products[h.border.Len()+k][i])
		}
	}
	for k, d := range h.border.columns {
		curves = append(curves, d.dot(h.products[k]))
	}
	return curves
}

// diagonalise returns axes between which the Hessian has no cross terms, with its curvature along
// each. Their lengths are about 1 in the given scale, which follows diagonal. It fails if a number is not finite.
func (h *hessian) diagonalise(scale []float64) (axes Directions, curves []float64, ok bool) {
	axes.rows = h.border.rows
	for _, block := range h.blocks {
		vectors, values := scaledAxes(scale[:len(block)], func(k, l int) float64 {
			return h.products[h.border.Len()+l][block[k]]
		})
		if vectors == nil {
			return axes, nil, false
		}
		for k := range block {
			axes.columns = append(axes.columns, direction{block, mat.Col(nil, k, vectors)})
		}
		curves, scale = append(curves, values...), scale[len(block):]
	}
	if h.border.Len() == 0 {
		return axes, curves, true
	}
	border := h.followed(axes, curves)
	vectors, values := scaledAxes(scale, func(k, l int) float64 { return border.columns[k].dot(h.products[l]) })
	if vectors == nil {
		return axes, nil, false
	}
	axes.columns = append(axes.columns, border.Mixed(vectors).columns...)
	return axes, append(curves, values...), true
}

// followed returns the border's directions, with the blocks moving along so as to stay at their
// minimum. The Hessian between these is the Schur complement.
func (h *hessian) followed(blockAxes Directions, curves []float64) Directions {
	if blockAxes.Len() == 0 {
		return h.border
	}
	border, all := Directions{rows: h.border.rows}, span(h.border.rows)
	for k, d := range h.border.columns {
		moves := blockAxes.project(h.products[k])
		for j, curve := range curves {
			moves[j] /= -curve
			if !(curve > flatCurve) {
				moves[j] = 0
			}
		}
		amounts := blockAxes.times(moves)
		for j, i := range d.coordinates {
			amounts[i] += d.amounts[j]
		}
		border.columns = append(border.columns, direction{all, amounts})
	}
	return border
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
