package ad

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// A Poisson regression has the gradient Xᵀ(y - μ) and the Hessian -Xᵀ diag(μ) X.
func TestRegressionMatchesItsFormulas(t *testing.T) {
	const rows = 1003
	rng := rand.New(rand.NewPCG(1, 1))
	random := func(n int) []float64 {
		numbers := make([]float64, n)
		for i := range numbers {
			numbers[i] = rng.Float64() - 0.5
		}
		return numbers
	}
	for _, n := range []int{2, 7, 8, 25} {
		x, y, at, b := random(rows*n), random(rows), random(n), Input(n)
		predictor := Const(x, rows, n).MatMul(b)
		r := NewRegression(Vector(y...).Mul(predictor).Sub(predictor.Exp()), 3)
		sum, gradient, hessian := 0.0, make([]float64, n), make([]float64, n*n)
		for i := range rows {
			row := x[i*n:][:n]
			eta := floats.Dot(row, at)
			sum += y[i]*eta - math.Exp(eta)
			floats.AddScaled(gradient, y[i]-math.Exp(eta), row)
			for j := range n {
				floats.AddScaled(hessian[j*n:][:n], -math.Exp(eta)*row[j], row)
			}
		}
		// Hessian finds the gradient again, in its own way.
		if math.Abs(r.Sum(at)-sum) > 1e-9 || !floats.EqualApprox(r.Gradient(at), gradient, 1e-10) ||
			!floats.EqualApprox(r.Hessian(at), hessian, 1e-10) || !floats.EqualApprox(r.Gradient(at), gradient, 1e-10) {
			t.Errorf("with %d columns the sum or a derivative is wrong", n)
		}
		if NewRegression(predictor.Square().Mul(Input()).Exp(), 1) != nil {
			t.Error("a term with a further input was taken for a regression")
		}
	}
}
