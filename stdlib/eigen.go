package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

func eigenEntries() []Entry {
	a := Param{Name: "A", kind: square, domain: finite}
	return []Entry{
		arrayEntry("eigenvalues", "eigenvalues([[2, 1], [1, 2]])",
			"The eigenvalues of a symmetric matrix, from least to greatest.",
			func(c *call) (ad.Value, error) { return c.ofSymmetric(eigenvaluesOf) }, a).
			with(Traits{layout: func(c *call) []Axis { return []Axis{c.get("A").derivedAxis(0)} }}),
		arrayEntry("eigenvectors", "eigenvectors([[2, 1], [1, 2]])",
			"The eigenvectors of a symmetric matrix, as columns of length 1 in the order of eigenvalues. "+
				"The first element of each that is beyond 1e-8 in size is positive. "+
				"Equal eigenvalues get any basis of their space, and derivatives hold only for changes of A "+
				"that keep them equal.",
			func(c *call) (ad.Value, error) { return c.ofSymmetric(eigenvectorsOf) }, a).
			with(Traits{layout: func(c *call) []Axis {
				return []Axis{c.get("A").keptAxis(0), c.get("A").derivedAxis(1)}
			}}),
	}
}

// ofSymmetric applies f to the argument A, unless that is not symmetric.
func (c *call) ofSymmetric(f func(a ad.Value) ad.Value) (ad.Value, error) {
	a, n := c.array("A"), lastLength(c.array("A"))
	// Unlike that of a covariance, the diagonal may be negative or 0, and is no measure of rounding.
	rounding := maxLast(a.Abs().Reshape(a.Size())).Scale(float64(n) * typedRounding)
	symmetric := belowDiagonal(a).Sub(aboveDiagonal(a)).Abs().LessEqual(rounding)
	if fails(symmetric) {
		return ad.Value{}, c.unfit("A", "be symmetric")
	}
	if !a.IsConst() {
		return orNaN(allLast(symmetric), f(symmetricPart(a))), nil
	}
	y := f(a)
	if slices.ContainsFunc(y.Floats(), math.IsNaN) {
		return ad.Value{}, errorf(Whole, "the search for these %s does not converge", c.entry.Name)
	}
	return y, nil
}

func eigenvaluesOf(a ad.Value) ad.Value {
	n := lastLength(a)
	if !a.IsConst() {
		return eigensystem.Apply([]int{n + n*n}, a).Part(0, n)
	}
	// Without derivatives, the vectors can be spared.
	return (&ad.Foreign{Eval: func(dst []float64, args [][]float64) { symmetricEigen(dst, args[0]) }}).
		Apply([]int{n}, a)
}

func eigenvectorsOf(a ad.Value) ad.Value {
	n := lastLength(a)
	return eigensystem.Apply([]int{n + n*n}, a).Part(n, n, n)
}

// eigensystem gives the values and then the vectors. There is only one, so that a program that asks for both shares it.
var eigensystem = &ad.Foreign{
	Eval: func(dst []float64, args [][]float64) { symmetricEigen(dst, args[0]) },
	Pull: pullEigensystem,
}

// pullEigensystem is first-order perturbation theory. Vectors whose values are equal to within rounding are taken not
// to turn into each other, which changes no result that is the same in every basis of their space.
func pullEigensystem(_ int, x []ad.Value, y, bar ad.Value) ad.Value {
	n := y.Size() - x[0].Size()
	values, vectors := y.Part(0, n), y.Part(n, n, n)
	across := values.Broadcast(n, n)
	gaps := across.Sub(across.Transpose())
	rounding := maxLast(values.Abs()).Scale(float64(n) * 0x1p-49)
	coupling := ad.Where(rounding.Less(gaps.Abs()), num(1).Div(gaps), num(0))
	inner := diagonalMatrix(bar.Part(0, n)).Add(coupling.MulZ(vectors.Transpose().MatMul(bar.Part(n, n, n))))
	return vectors.MatMul(inner).MatMul(vectors.Transpose()).Flat()
}
