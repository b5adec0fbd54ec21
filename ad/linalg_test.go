package ad

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

// dominant makes a matrix of numbers up to 2 well conditioned.
func dominant(a Value) Value {
	n := a.Shape()[0]
	return a.Add(Vector(0, float64(2*n)).Take(func(i int) int { return int(indicator(i%(n+1) == 0)) }, n, n))
}

// These sizes span several panels and tiles at full width. Width 1 is gonum's.
func TestLargeMatricesAgreeAtBothWidths(t *testing.T) {
	for _, n := range []int{panel, panel + 1, 3*panel + 5, 2*tileInner + 7} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			inputs, point := randomPoint(seeded(uint64(n)), []int{n, n}, []int{n, 9}, []int{n})
			l, sides, side := dominant(inputs[0]).Cholesky(), inputs[1], inputs[2]
			y := Concat(l, l.SolveLower(sides), l.SolveLowerT(sides), l.SolveLower(side), l.SolveLowerT(side),
				inputs[0].MatMul(sides))
			evalEveryWay(t, inputs, point, Concat(append(Gradient(y.Sigmoid(), inputs...), y)...))
		})
	}
}

func TestADiagonalFactorOnlyScales(t *testing.T) {
	const n = 30
	inputs, point := randomPoint(seeded(1), []int{n}, []int{n, n})
	diagonal := Concat(Scalar(0), inputs[0]).Take(func(i int) int {
		return int(indicator(i%(n+1) == 0)) * (1 + i/n)
	}, n, n)
	product := diagonal.MatMul(inputs[1]).MatMul(diagonal)
	want := make([]float64, n*n)
	for i := range want {
		want[i] = point[0][i/n] * point[1][i] * point[0][i%n]
	}
	wantNear(t, "D A D", 1e-14, evalEveryWay(t, inputs, point, product)[0], want)
	if slices.ContainsFunc(order(product.node), func(n *node) bool { return n.kind == matmul }) {
		t.Error("a matrix product is left")
	}
}

func BenchmarkCholeskyAndSolve(b *testing.B) {
	for _, n := range []int{10, 50, 200} {
		inputs, point := randomPoint(seeded(1), []int{n, n}, []int{n, 1}, []int{n, n})
		for _, sides := range inputs[1:] {
			b.Run(fmt.Sprint(n, "x", sides.Shape()[1]), func(b *testing.B) {
				m := Compile(Lanes, inputs,
					Gradient(dominant(inputs[0]).Cholesky().SolveLower(sides).Square(), inputs[0])).NewMachine()
				for i, numbers := range point {
					for k := range m.Input(i) {
						m.Input(i)[k] = numbers[k/Lanes]
					}
				}
				for b.Loop() {
					m.Run()
				}
			})
		}
	}
}

func TestScaledDataIsFactorisedOnce(t *testing.T) {
	a, s := dominant(randomConst(seeded(1), 5, 5)), Input()
	for power, scaled := range map[float64]Value{1: s.Mul(a), -1: a.Div(s)} {
		l := scaled.Cholesky()
		wantNear(t, "factor", 1e-14, Eval([]Value{s}, [][]float64{{4}}, l)[0],
			a.Cholesky().Scale(math.Pow(2, power)).Floats())
		if slices.ContainsFunc(order(l.node), func(n *node) bool { return n.kind == cholesky }) {
			t.Error("a factorisation is left")
		}
	}
}

func TestAZeroHidesNothingInAProduct(t *testing.T) {
	for _, odd := range []float64{math.NaN(), math.Inf(1)} {
		left, right := []float64{0, 1, 0, 1}, []float64{odd, 1, 1, 1}
		want := []float64{math.NaN(), 1, math.NaN(), 1}
		same := func(got []float64) bool { return slices.Compare(got, want) == 0 }
		if got := Const(left, 2, 2).MatMul(Const(right, 2, 2)).Floats(); !same(got) {
			t.Errorf("constants with %v give %v", odd, got)
		}
		a, b := Input(2, 2), Input(2, 2)
		if got := Eval([]Value{a, b}, [][]float64{left, right}, a.MatMul(b))[0]; !same(got) {
			t.Errorf("inputs with %v give %v", odd, got)
		}
		if got := Const([]float64{1, 0, 0, 1}, 2, 2).SolveLower(Const(right, 2, 2)).Floats(); !math.IsNaN(got[2]) {
			t.Errorf("a solve with %v gives %v", odd, got)
		}
	}
}

// The second row of the left factor is NaN, but no element that it reaches is taken.
func TestMaskedElementsOfAProductSpoilNoDerivative(t *testing.T) {
	for _, cols := range []int{1, 2} {
		a, b := Input(2, 2), Input(2, cols)
		point := [][]float64{{1, 2, math.NaN(), 4}, slices.Repeat([]float64{1}, 2*cols)}
		firstRow := Vector(1, 0).Take(func(i int) int { return i / cols }, 2, cols)
		want := slices.Concat(slices.Repeat([]float64{1}, cols), slices.Repeat([]float64{2}, cols))
		for _, left := range []Value{a, Const(point[0], 2, 2)} {
			gradient := Gradient(Where(firstRow, left.MatMul(b), Scalar(0)), b)
			wantNear(t, "gradient", 0, evalEveryWay(t, []Value{a, b}, point, gradient...)[0], want)
		}
	}
}
