package stdlib

import (
	"math"

	"github.com/mcl-lang/mcl/ad"
)

// fewestOnGrid is the size from which two eigensystems cost less than one Cholesky factor of the whole.
const fewestOnGrid = 100

// A gridCovariance is A ⊗ B + s I. It has the eigenvectors U ⊗ V of its factors, and the eigenvalues a ⊗ b + s, so it
// costs only what the factors do (Saatçi 2011). A vector over the grid is held as a matrix, with a row for each of A.
type gridCovariance struct {
	a, b, ridge       ad.Value
	u, v, eigenvalues ad.Value
}

// gridNormal returns the log density of a normal vector with a mean of 0, if its covariance has that form, or else nil.
func gridNormal(covariance ad.Value) func(x ad.Value) ad.Value {
	if lastLength(covariance) < fewestOnGrid {
		return nil
	}
	parts, ok := covariance.AsKroneckerSum()
	if !ok {
		return nil
	}
	k := gridCovariance{a: symmetricPart(parts.Outer), b: symmetricPart(parts.Inner), ridge: parts.Ridge}
	k.u, k.v = eigenvectorsOf(k.a), eigenvectorsOf(k.b)
	k.eigenvalues = outerProduct(eigenvaluesOf(k.a), eigenvaluesOf(k.b)).Add(k.ridge)
	valid := allLast(ad.Concat(isSymmetric(parts.Outer), isSymmetric(parts.Inner), num(0).Less(k.eigenvalues)))
	return func(x ad.Value) ad.Value {
		x = x.Reshape(k.eigenvalues.Shape()...)
		deviance := x.Mul(k.solve(x)).Sum().Add(k.eigenvalues.Log().Sum())
		return only(valid, deviance.Shift(float64(x.Size())*math.Log(2*math.Pi)).Scale(-0.5))
	}
}

// solve returns the inverse of the covariance times x. It is differentiated as the solution of its equation, since
// eigenvectors have no good derivative where eigenvalues are close, as most of those of a smooth kernel are.
func (k gridCovariance) solve(x ad.Value) ad.Value {
	scaled := k.u.Transpose().MatMul(x).MatMul(k.v).Div(k.eigenvalues)
	solution := k.u.MatMul(scaled).MatMul(k.v.Transpose())
	shape, square := x.Shape(), func(m ad.Value, n int) ad.Value { return m.Reshape(n, n) }
	implicit := &ad.Foreign{
		Eval: func(dst []float64, args [][]float64) { copy(dst, args[0]) },
		Wide: func(dst []float64, args [][]float64) func() { return func() { copy(dst, args[0]) } },
		Work: float64(x.Size()),
		Pull: func(i int, args []ad.Value, y, bar ad.Value) ad.Value {
			k := gridCovariance{
				a: square(args[2], shape[0]), b: square(args[3], shape[1]), ridge: args[4].Part(0),
				u: square(args[5], shape[0]), v: square(args[6], shape[1]), eigenvalues: args[7].Reshape(shape...),
			}
			if i == 0 || i > 4 {
				return num(0).Broadcast(args[i].Size())
			}
			return k.pullSolution(y.Reshape(shape...), bar.Reshape(shape...))[i-1].Flat()
		},
	}
	return implicit.Apply(shape, solution, x, k.a, k.b, k.ridge, k.u, k.v, k.eigenvalues)
}

// pullSolution returns the adjoints of x, A, B and s, where A y Bᵀ + s y = x.
func (k gridCovariance) pullSolution(y, bar ad.Value) []ad.Value {
	ofX := k.solve(bar)
	return []ad.Value{
		ofX,
		ofX.MatMul(k.b).MatMul(y.Transpose()).Neg(),
		ofX.Transpose().MatMul(k.a).MatMul(y).Neg(),
		ofX.Mul(y).Sum().Neg(),
	}
}

func symmetricPart(a ad.Value) ad.Value { return a.Scale(0.5).Add(a.Transpose().Scale(0.5)) }

func outerProduct(a, b ad.Value) ad.Value {
	return a.Reshape(a.Size(), 1).MatMul(b.Reshape(1, b.Size()))
}
