package ad

import (
	"errors"
	"testing"
)

// timesSparse returns the product of a matrix of so many rows with a vector.
func timesSparse(parts []Entries, x []float64, rows int) Value {
	product := Scalar(0).Broadcast(rows)
	for _, part := range parts {
		product = product.Add(part.Values.Mul(Vector(x...).Pick(nil, part.Cols, len(part.Cols))).Scatter(part.Rows, rows))
	}
	return product
}

func TestJacobianHasOnlyTheEntriesThatTheGraphAllows(t *testing.T) {
	const n = 60
	rng, u := seeded(2), Input(n)
	indicators := make([]float64, 3*n*n)
	for row := range 3 * n {
		indicators[row*n+row%n] = 2
	}
	keep := make([]float64, n)
	keep[7] = 1
	var unrolled []Value
	for i := range n / 2 {
		unrolled = append(unrolled, u.Part(2*i).Mul(u.Part(2*i+1)))
	}
	for name, c := range map[string]struct {
		terms   Value
		entries int
	}{
		"groups":            {u.Pick(nil, table(500, func(i int) int { return i % n }), 500).Add(randomConst(rng, 500)), n},
		"a series":          {u.Part(1, n-1).Sub(u.Part(0, n-1)), 3*n - 2},
		"a design matrix":   {Const(indicators, 3*n, n).MatMul(u), n},
		"rows of three":     {u.Reshape(n/3, 3).MatMul(Input(3, 3)), 3 * n},
		"a choice":          {Where(Vector(keep...), u, Scalar(0)), 1},
		"single statements": {Concat(unrolled...), 2 * n},
		"a sum":             {u.Sum(), n * n},
	} {
		places := map[[2]int32]bool{}
		for _, part := range Jacobian(Gradient(c.terms.Exp(), u)[0], u) {
			for k, row := range part.Rows {
				places[[2]int32{row, part.Cols[k]}] = true
			}
		}
		if len(places) != c.entries {
			t.Errorf("%s: the Hessian has %d entries, want %d", name, len(places), c.entries)
		}
	}
}

func TestJacobianHasDerivatives(t *testing.T) {
	direction, groups := randoms(seeded(3), 6), randomIndex(seeded(4), 20, 6)
	checkDerivatives(t, func(x ...Value) Value {
		u, matrix := x[0], x[1]
		terms := Concat(u.Pick(nil, groups, 20), u.Reshape(3, 2).MatMul(matrix), matrix.SolveLower(u.Reshape(2, 3)), u.CumSum())
		return timesSparse(Jacobian(Gradient(terms.Softplus(), u)[0], u), direction, 6)
	}, []int{6}, []int{2, 2})
}

func TestJacobianRefusesALargeDenseMatrix(t *testing.T) {
	defer func() {
		if err, _ := recover().(error); !errors.Is(err, ErrTooLarge) {
			t.Errorf("got %v", err)
		}
	}()
	u := Input(100_000)
	Jacobian(u.CumSum(), u)
}

func TestCurvedSums(t *testing.T) {
	u, s := Input(50), Input()
	total := u.Sum()
	spread := u.Sub(total).Square().Sum()
	for name, c := range map[string]struct {
		y    Value
		want []Value
	}{
		"scaled":  {u.Square().Sum().Div(s).Neg(), nil},
		"squared": {total.Square(), []Value{total}},
		"short":   {u.Part(0, 9).Sum().Square(), nil},
		"inner":   {spread, []Value{total}},
		"nested":  {spread.Log(), []Value{total, spread}},
	} {
		got := CurvedSums(c.y, u, 10)
		if len(got) != len(c.want) || !Concat(got...).Same(Concat(c.want...)) {
			t.Errorf("%s: got %d sums, want %d", name, len(got), len(c.want))
		}
	}
}
