package stdlib

import (
	"math"

	"github.com/mcl-lang/mcl/ad"
)

// Matrices are built from their scales and partial correlations (Lewandowski, Kurowicka
// and Joe 2009), which are independent under the LKJ and the standard Wishart distributions.

// A factor is a Cholesky factor under construction.
type factor struct {
	logDiagonal, below ad.Value
	logJacobian        ad.Value // of below, by the free numbers of the partial correlations
}

// newFactor gives row i the length exp(logScale[i]). Each element takes the share
// tanh(u/2) of the length that those before it have left, and the diagonal the rest.
func newFactor(u, logScale ad.Value) factor {
	k := logScale.Size()
	cells := triangle(k)
	logSlope := logSigmoidSlope(u).Shift(math.Ln2)
	steps := ad.Concat(logScale, logSlope.Shift(math.Ln2).Scale(0.5), num(0))
	logLeft := runningSum(steps.Take(func(i int) int {
		switch row, col := i/k, i%k; {
		case col == 0:
			return row
		case col <= row:
			return k + cells.position(row, col-1)
		}
		return k + cells.size()
	}, k, k))
	logReach := belowDiagonal(logLeft)
	return factor{diagonalOf(logLeft), u.Sigmoid().Scale(2).Shift(-1).Mul(logReach.Exp()), logSlope.Add(logReach).Sum()}
}

func (f factor) matrix() ad.Value { return assemble(f.logDiagonal.Exp(), f.below, false) }

// countdown returns from, from-1, ..., k numbers in all.
func countdown(from, k int) ad.Value {
	return tabulate(k, func(i int) float64 { return float64(from - i) })
}

func toCorrFactor(u ad.Value, k int) (x, logJacobian ad.Value) {
	f := newFactor(u, num(0).Broadcast(k))
	return f.matrix(), f.logJacobian
}

func toCorr(u ad.Value, k int) (x, logJacobian ad.Value) {
	f := newFactor(u, num(0).Broadcast(k))
	return assemble(num(1).Broadcast(k), belowDiagonal(gram(f.matrix())), true),
		f.logJacobian.Add(countdown(k-1, k).Mul(f.logDiagonal).Sum())
}

func toCovFactor(u ad.Value, k int) (x, logJacobian ad.Value) {
	logScale := firstOf(u, k)
	f := newFactor(restOf(u, k), logScale)
	return f.matrix(), f.logJacobian.Add(logScale.Scale(2).Sub(f.logDiagonal).Sum())
}

func toCov(u ad.Value, k int) (x, logJacobian ad.Value) {
	l, logJacobian := toCovFactor(u, k)
	return gram(l), logJacobian.Add(countdown(k, k).Mul(diagonalOf(l).Log()).Sum()).Shift(float64(k) * math.Ln2)
}

// fromCorrFactor ignores the lengths of the rows.
func fromCorrFactor(l ad.Value) ad.Value {
	k := lastLength(l)
	cells := triangle(k)
	left := accumulate(l.Square(), true, ad.Value.Add)
	after := takeCells(left, cells.size(), func(i int) (int, int) {
		row, col := cells.cell(i)
		return row, col + 1
	})
	// This is 2 atanh of the share, in a form that does not cancel.
	x := belowDiagonal(l)
	sign := sideOf(x)
	return belowDiagonal(left).Sqrt().Add(sign.Mul(x)).Square().Div(after).Log().Mul(sign)
}

func fromCovFactor(l ad.Value) ad.Value {
	return ad.Concat(l.Square().SumLast().Log().Scale(0.5), fromCorrFactor(l))
}

func fromCorr(x ad.Value) ad.Value { return fromCorrFactor(x.Cholesky()) }
func fromCov(x ad.Value) ad.Value  { return fromCovFactor(x.Cholesky()) }

// isNegligible reports whether numbers that belong to each matrix of x are rounding errors beside its diagonal.
func isNegligible(numbers, x ad.Value) ad.Value {
	return numbers.Abs().SumLast().LessEqual(diagonalOf(x).SumLast().Scale(typedRounding))
}

func isSymmetric(x ad.Value) ad.Value { return isNegligible(belowDiagonal(x).Sub(aboveDiagonal(x)), x) }

func hasPositiveDiagonal(x ad.Value) ad.Value { return allLast(num(0).Less(diagonalOf(x))) }

func isFactor(x ad.Value) ad.Value {
	return hasPositiveDiagonal(x).Mul(isNegligible(aboveDiagonal(x), x))
}

func isCorrFactor(x ad.Value) ad.Value { return isFactor(x).Mul(allLast(hasUnitLength(x))) }

func isCov(x ad.Value) ad.Value {
	return isSymmetric(x).Mul(hasPositiveDiagonal(eachMatrix(x, ad.Value.Cholesky)))
}

func isCorr(x ad.Value) ad.Value { return isCov(x).Mul(allLast(nearly(diagonalOf(x), 1))) }
