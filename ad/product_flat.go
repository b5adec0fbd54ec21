package ad

import (
	"math"

	"gonum.org/v1/gonum/blas"
	blasgo "gonum.org/v1/gonum/blas/gonum"

	"github.com/mcl-lang/mcl/internal/vec"
)

// BLAS passes over the zeros of one operand, which hides NaN and infinity in the other.
// So where those occur, the work is done again term by term, as the wide kernels do it.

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

// multiplyFlat sets dst = a b.
func multiplyFlat(p attrs, dst, a, b []float64) {
	if p.cols == 1 {
		multiplyVector(p, dst, a, b, 0)
	} else {
		multiplyMatrices(p, dst, a, b)
	}
	if p.zeroWins {
		p.letZeroWin(dst, factor{a, 1}, factor{b, 1})
	}
}

func multiplyMatrices(p attrs, dst, a, b []float64) {
	aCols, bCols := p.inner, p.cols
	if p.flipA {
		aCols = p.rows
	}
	if p.flipB {
		bCols = p.inner
	}
	blasgo.Implementation{}.Dgemm(flip(p.flipA), flip(p.flipB), p.rows, p.cols, p.inner, 1,
		a, aCols, b, bCols, 0, dst, p.cols)
	if p.zeroWins || seemsFinite(b) {
		return
	}
	for at := range dst {
		dst[at] = p.element(at, 0, factor{a, 1}, factor{b, 1})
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

// solveLowerFlat sets x = L⁻¹ b, or L⁻ᵀ b.
func solveLowerFlat(p attrs, x, l, b []float64) {
	n, cols := p.rows, p.cols
	copy(x, b)
	blasgo.Implementation{}.Dtrsm(blas.Left, blas.Lower, flip(p.flipA), blas.NonUnit, n, cols, 1, l, n, x, cols)
	if seemsFinite(x) {
		return
	}
	// This also divides, where BLAS takes a reciprocal that may overflow.
	row, entry := func(i int) int { return i }, func(i, j int) float64 { return l[i*n+j] }
	if p.flipA {
		row, entry = func(i int) int { return n - 1 - i }, func(i, j int) float64 { return l[j*n+i] }
	}
	for i := range n {
		for col := range cols {
			rest := b[row(i)*cols+col]
			for j := 0; j < i && !math.IsNaN(rest); j++ {
				rest -= entry(row(i), row(j)) * x[row(j)*cols+col]
			}
			x[row(i)*cols+col] = rest / entry(row(i), row(i))
		}
	}
}
