package ad

import "testing"

func TestRepeatedRowsAreWorkedOnOnce(t *testing.T) {
	groups := randomIndex(seeded(3), 500, 4)
	scaled := func(rows Value) Value { return rows.Exp().SumLast().Log() }
	got, point := checkDerivatives(t, func(in ...Value) Value {
		return pickRows(in[0], groups).MatMul(in[1]).ByDistinctRows(scaled)
	}, []int{4, 3}, []int{3, 5})
	want := scaled(Const(point[0], 4, 3).MatMul(Const(point[1], 3, 5))).Pick(nil, groups, len(groups))
	wantNear(t, "values", 1e-12, got, want.Floats())

	x, w := Input(4, 3), Input(3, 5)
	if got := work(pickRows(x, groups).MatMul(w).ByDistinctRows(scaled)); got > 2*len(groups) {
		t.Errorf("the graph has %d numbers", got)
	}
}

func pickRows(x Value, rows []int32) Value {
	cols := x.Shape()[1]
	return x.Take(func(i int) int { return int(rows[i/cols])*cols + i%cols }, len(rows), cols)
}
