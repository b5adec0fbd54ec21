package stdlib

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"
	lapackgo "gonum.org/v1/gonum/lapack/gonum"

	"github.com/mcl-lang/mcl/internal/vec"
)

// LAPACK gets only finite numbers of ordinary size. Others are scaled by a power of two, which is exact.

// toOrdinarySize divides n elements of a, a stride apart, by a power of two if they need that, and returns the power.
func toOrdinarySize(a []float64, n, stride int) (power int) {
	largest := 0.0
	for i := range n {
		largest = max(largest, math.Abs(a[i*stride]))
	}
	if largest > 0x1p-200 && largest < 0x1p200 {
		return 0
	}
	_, power = math.Frexp(largest)
	shift(a, n, stride, -power)
	return power
}

// shift multiplies n elements of a, a stride apart, by a power of two.
func shift(a []float64, n, stride, power int) {
	for i := 0; i < n && power != 0; i++ {
		a[i*stride] = math.Ldexp(a[i*stride], power)
	}
}

// symmetricEigen fills dst with the eigenvalues, from least to greatest, and if it has room with the matrix of the
// eigenvectors. All are NaN if the search fails.
func symmetricEigen(dst, matrix []float64) {
	n, job := int(math.Sqrt(float64(len(matrix)))), lapack.EVNone
	if len(dst) > n {
		job = lapack.EVCompute
	}
	a, work := slices.Clone(matrix), make([]float64, 34*n+1)
	power := toOrdinarySize(a, len(a), 1)
	if slices.ContainsFunc(a, func(x float64) bool { return !vec.Finite(x) }) ||
		!(lapackgo.Implementation{}).Dsyev(job, blas.Lower, n, a, max(n, 1), dst[:n], work, len(work)) {
		for i := range dst {
			dst[i] = math.NaN()
		}
		return
	}
	shift(dst, n, 1, power)
	if job == lapack.EVNone {
		return
	}
	for col := range n {
		// Symmetry often ties the greatest elements, so rounding would decide a sign that was taken from them.
		lead := col
		for math.Abs(a[lead]) <= 1e-8 && lead+n < len(a) {
			lead += n
		}
		for i := col; i < len(a); i += n {
			dst[n+i] = a[i]*math.Copysign(1, a[lead]) + 0 // which leaves no −0
		}
	}
}

// An lu is the factorisation of a matrix whose rows, and then columns, were divided by powers of two.
type lu struct {
	n                       int
	factors                 []float64
	pivots                  []int
	rowPowers, columnPowers []int
}

// factorLU reports false for a matrix that is singular or not finite.
func factorLU(a []float64, n int) (f lu, ok bool) {
	if slices.ContainsFunc(a, func(x float64) bool { return !vec.Finite(x) }) {
		return f, false
	}
	f = lu{n, slices.Clone(a), make([]int, n), make([]int, n), make([]int, n)}
	for i := range n {
		f.rowPowers[i] = toOrdinarySize(f.factors[i*n:], n, 1)
	}
	for j := range n {
		f.columnPowers[j] = toOrdinarySize(f.factors[j:], n, n)
	}
	return f, lapackgo.Implementation{}.Dgetrf(n, n, f.factors, n, f.pivots)
}

// solve replaces the columns of b by the solutions for them.
func (f lu) solve(b []float64, cols int) {
	for i, power := range f.rowPowers {
		shift(b[i*cols:], cols, 1, -power)
	}
	lapackgo.Implementation{}.Dgetrs(blas.NoTrans, f.n, cols, f.factors, f.n, f.pivots, b, cols)
	for j, power := range f.columnPowers {
		shift(b[j*cols:], cols, 1, -power)
	}
}

func (f lu) logAbsDet() (total float64) {
	for i := range f.n {
		total += vec.Ln(math.Abs(f.factors[i*f.n+i])) + math.Ln2*float64(f.rowPowers[i]+f.columnPowers[i])
	}
	return total
}

// isSingular reports whether a matrix is singular to within rounding, whatever the units of its rows and columns.
func isSingular(matrix []float64, n int) bool {
	a := slices.Clone(matrix)
	for _, stride := range [][2]int{{n, 1}, {1, n}} {
		for i := range n {
			largest := math.SmallestNonzeroFloat64
			for j := range n {
				largest = max(largest, math.Abs(a[i*stride[0]+j*stride[1]]))
			}
			for j := range n {
				a[i*stride[0]+j*stride[1]] /= largest
			}
		}
	}
	var impl lapackgo.Implementation
	norm := impl.Dlange(lapack.MaxRowSum, n, n, a, n, nil)
	f, ok := factorLU(a, n)
	work, indices := make([]float64, 4*n), make([]int, n)
	return !ok || impl.Dgecon(lapack.MaxRowSum, n, f.factors, n, norm, work, indices) < 0x1p-52
}
