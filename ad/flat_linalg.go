package ad

import (
	"math"

	"gonum.org/v1/gonum/blas"
	blasgo "gonum.org/v1/gonum/blas/gonum"

	"github.com/mcl-lang/mcl/internal/dense"
	"github.com/mcl-lang/mcl/internal/vec"
)

// seemsFinite is a quick test that no number is NaN or infinite. It is false for very large ones too.
func seemsFinite(x []float64) bool { return vec.Dot(x, x) <= math.MaxFloat64 }

func flip(flipped bool) blas.Transpose {
	if flipped {
		return blas.Trans
	}
	return blas.NoTrans
}

// multiplyVector sets dst = a b + keep·dst, for a product with one column.
func multiplyVector(p attrs, dst, a, b []float64, keep float64) {
	rows, cols := p.rows, p.inner
	if p.flipA {
		rows, cols = cols, rows
	}
	blasgo.Implementation{}.Dgemv(flip(p.flipA), rows, cols, 1, a, cols, b, 1, keep, dst, 1)
}

func flatProduct(n *node, w *dense.Workspace) flatFunc {
	side := func(data []float64, rows, cols int, flipped bool) dense.Matrix {
		if flipped {
			return dense.New(data, cols, rows).T()
		}
		return dense.New(data, rows, cols)
	}
	return func(dst []float64, args [][]float64) {
		a, b := args[0], args[1]
		if n.cols == 1 {
			multiplyVector(n.attrs, dst, a, b, 0)
		} else {
			left, right := side(a, n.rows, n.inner, n.flipA), side(b, n.inner, n.cols, n.flipB)
			w.Multiply(dense.New(dst, n.rows, n.cols), left, right)
		}
		if n.zeroWins {
			n.letZeroWin(dst, factor{a, 1}, factor{b, 1})
		}
	}
}

// A factor is an operand of a product, which holds each element in so many lanes.
type factor struct {
	data  []float64
	lanes int
}

func (f factor) at(element, lane int) float64 { return f.data[element*f.lanes+lane%f.lanes] }

// element adds up one element of a product.
func (p attrs) element(at, lane int, a, b factor) (total float64) {
	row, col := at/p.cols, at%p.cols
	left, leftStep := row*p.inner, 1
	if p.flipA {
		left, leftStep = row, p.rows
	}
	right, rightStep := col, p.cols
	if p.flipB {
		right, rightStep = col*p.inner, 1
	}
	for k := 0; k < p.inner && !math.IsNaN(total); k++ {
		x, y := a.at(left+k*leftStep, lane), b.at(right+k*rightStep, lane)
		if !p.zeroWins || x != 0 && y != 0 {
			total += x * y
		}
	}
	return total
}

// letZeroWin adds up the elements of a product that are NaN again, without the terms that have a factor of 0.
func (p attrs) letZeroWin(dst []float64, a, b factor) {
	if seemsFinite(dst) {
		return
	}
	lanes := max(a.lanes, b.lanes)
	for i, x := range dst {
		if math.IsNaN(x) {
			dst[i] = p.element(i/lanes, i%lanes, a, b)
		}
	}
}

func flatCholesky(n *node, w *dense.Workspace) flatFunc {
	size := n.rows
	return func(dst []float64, args [][]float64) {
		copy(dst, args[0])
		if !w.Cholesky(dense.New(dst, size, size)) {
			for i := range dst {
				dst[i] = math.NaN()
			}
		}
		for i := range size {
			clear(dst[i*size+i+1 : (i+1)*size])
		}
	}
}

func flatSolveLower(n *node, w *dense.Workspace) flatFunc {
	solve := w.SolveLower
	if n.flipA {
		solve = w.SolveLowerT
	}
	return func(dst []float64, args [][]float64) {
		copy(dst, args[1])
		solve(dense.New(args[0], n.rows, n.rows), dense.New(dst, n.rows, n.cols))
	}
}

func flatSolveSymmetric(n *node, w *dense.Workspace) flatFunc {
	return func(dst []float64, args [][]float64) {
		copy(dst, args[1])
		w.SolveSymmetric(dense.New(args[0], n.rows, n.rows), dense.New(dst, n.rows, n.rows))
	}
}
