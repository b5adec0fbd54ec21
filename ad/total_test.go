package ad

import (
	"fmt"
	"math"
	"testing"
)

// checkTotal compares Total with the plain sum, in value and gradient, and returns it.
func checkTotal(t *testing.T, inputs []Value, point [][]float64, terms ...Value) Value {
	t.Helper()
	plain, total := Concat(terms...).Sum(), Total(terms...)
	want := Eval(inputs, point, Concat(append(Gradient(plain, inputs...), plain)...))
	got := evalEveryWay(t, inputs, point, Concat(append(Gradient(total, inputs...), total)...))
	wantNear(t, "gradient and total", 1e-9, got[0], want[0])
	return total
}

func TestTotalOfRandomGraphs(t *testing.T) {
	for seed := range uint64(300) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng := seeded(seed)
			inputs, point := randomPoint(rng, nil, []int{groupCount})
			g := newRowGraph(rng, []int{1, 17, 60, 200}[seed%4], []int{2, 3, 1000}[seed%3], inputs[0], inputs[1])
			for range 1 + rng.IntN(12) {
				g.grow()
			}
			checkTotal(t, inputs, point, g.rows[len(g.rows)-1], pick(g, g.rows), pick(g, g.numbers))
		})
	}
}

// work counts the numbers that a graph computes or reads.
func work(v Value) (total int) {
	for _, n := range order(v.node) {
		total += n.size
	}
	return total
}

// Each of these likelihoods has sufficient statistics, so Total must leave no work for each row.
func TestTotalDoesNotGrowWithTheRows(t *testing.T) {
	type data struct{ s, a, group, x, y, flag, level, matrix Value }
	cube := &Func{
		Eval:    func(a, _, _ float64) float64 { return a * a * a },
		Partial: func(_ int, x []Value, _ Value) Value { return x[0].Square().Scale(3) },
	}
	for name, term := range map[string]func(d data) Value{
		"linear":            func(d data) Value { return d.matrix.MatMul(d.a).Add(d.group).Mul(d.y).Mul(d.s) },
		"equal rows":        func(d data) Value { return d.y.Mul(cube.Apply(d.group.Add(d.level.Mul(d.s)))) },
		"poisson":           func(d data) Value { eta := d.group.Mul(d.level); return d.y.Mul(eta).Sub(eta.Exp()) },
		"logs":              func(d data) Value { return d.group.Add(d.level).Log() },
		"squares":           func(d data) Value { return d.y.Sub(d.matrix.MatMul(d.a)).Div(d.s).Square().Scale(-0.5) },
		"squares in groups": func(d data) Value { return d.y.Sub(d.group.Add(d.x.Mul(d.s))).Square() },
		"slopes in groups": func(d data) Value {
			return d.y.Sub(d.group.Add(d.x.Mul(d.group.Exp()))).Div(d.group).Square()
		},
		"weighted squares": func(d data) Value { return d.y.Sub(d.s).Square().Mul(d.x).Neg() },
		"known errors":     func(d data) Value { return d.y.Sub(d.group).Div(d.x).Square() },
		"chosen by the data": func(d data) Value {
			return Where(d.flag, d.y.Sub(d.s).Square(), d.x.Sub(d.group).Square())
		},
		"guarded": func(d data) Value {
			return Where(Scalar(0).Less(d.s), d.y.Sub(d.s).Square(), Scalar(math.Inf(-1)))
		},
		"correlated": func(d data) Value {
			l := Concat(d.s.Exp(), Scalar(0), d.a.Part(0), d.a.Part(1).Exp()).Reshape(2, 2)
			return l.SolveLower(StackLast(d.y, d.x).Sub(d.a.Part(1, 2).Broadcast(d.y.Size(),
				2)).Transpose()).Transpose().Square().SumLast()
		},
		"logistic": func(d data) Value {
			return d.flag.Scale(2).Shift(-1).Mul(d.group.Add(d.level.Mul(d.s))).Softplus().Neg()
		},
	} {
		t.Run(name, func(t *testing.T) {
			cost := func(n int) int {
				rng := seeded(4)
				inputs, point := randomPoint(rng, nil, []int{groupCount})
				return work(checkTotal(t, inputs, point, term(data{
					s: inputs[0], a: inputs[1], group: inputs[1].Pick(nil, randomIndex(rng, n, groupCount), n),
					x: randomConst(rng, n), y: randomConst(rng, n), matrix: randomConst(rng, n, groupCount),
					flag: randomConst(rng, n).Less(Scalar(0.8)), level: randomConst(rng, n).Scale(3).Floor().Shift(1),
				})))
			}
			if few, many := cost(400), cost(2000); many > few+few/10 {
				t.Errorf("400 rows cost %d, and 2000 cost %d", few, many)
			}
		})
	}
}

func TestTotalComputesACostlyFunctionOnceForEqualRows(t *testing.T) {
	const n, distances = 200, 5
	calls := 0
	costly := &Func{Eval: func(a, _, _ float64) float64 { calls++; return a }}
	s, z := Input(), Input(n)
	distance := Vector(randoms(seeded(1), distances)...).Take(func(i int) int { return i % distances }, n)
	inputs, point := []Value{s, z}, [][]float64{{0.5}, randoms(seeded(2), n)}
	total := checkTotal(t, inputs, point, costly.Apply(distance.Mul(s)).Mul(z))
	calls = 0
	Eval(inputs, point, total)
	if calls != distances {
		t.Errorf("the function is called %d times for %d distinct rows", calls, distances)
	}
}

func TestTotalKeepsAFailedGuard(t *testing.T) {
	x := Input(20)
	point := randoms(seeded(1), 20)
	point[13] = -1
	for _, cond := range []Value{Scalar(0).Less(x), Scalar(0).Less(x.Part(13))} {
		got := Eval([]Value{x}, [][]float64{point}, Total(Where(cond, x.Square(), Scalar(math.Inf(-1)))))
		wantNear(t, "total", 0, got[0], []float64{math.Inf(-1)})
	}
}

func TestTotalIgnoresRowsThatAreNotChosen(t *testing.T) {
	const n = 60
	a := Input(groupCount)
	group := randomIndex(seeded(1), n, groupCount)
	chosen := Vector(0, 1, 1).Pick(nil, group, n)
	squares := randomConst(seeded(2), n).Sub(a.Sqrt().Pick(nil, group, n)).Square()
	checkTotal(t, []Value{a}, [][]float64{{-1, 2, 3}}, Where(chosen, squares, Scalar(0)))
	checkTotal(t, []Value{a}, [][]float64{{1, 2, 3}}, squares, squares.Neg())
}
