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

func TestNarrowedComputesOnlyWhatIsRead(t *testing.T) {
	rng := seeded(4)
	distances, shuffle, read := randomConst(rng, 5000), randomIndex(rng, 9000, 5003), randomIndex(rng, 20, 9000)
	whole := func(in ...Value) Value {
		return Concat(in[0], distances.Mul(in[1]).Exp()).Pick(nil, shuffle, len(shuffle)).Mul(in[1])
	}
	got, point := checkDerivatives(t, func(in ...Value) Value { return whole(in...).Narrowed(read) }, []int{3}, nil)
	wantNear(t, "values", 1e-14, got, whole(Vector(point[0]...), Scalar(point[1][0])).Pick(nil, read, len(read)).Floats())
	if got := work(whole(Input(3), Input()).Narrowed(read)); got > 10*len(read) {
		t.Errorf("the graph has %d numbers", got)
	}
}
