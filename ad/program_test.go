package ad

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// boundaries are lengths around a block, and around the tiles and passes of both widths.
func boundaries() []int { return []int{0, 1, 7, 8, 9, 127, 128, 129, 130, 1023, 1024, 1025, 1500} }

// A rowGraph grows a random graph over rows, whose parts are used many times over.
type rowGraph struct {
	*rand.Rand
	n                     int
	numbers, groups, rows []Value
	data                  []Value
	indices               [][]int32
	matrix                Value
}

const groupCount = 3

// newRowGraph starts from a number and a vector of groups. With few levels, rows of data repeat.
func newRowGraph(rng *rand.Rand, n, levels int, number, groups Value) *rowGraph {
	g := &rowGraph{Rand: rng, n: n, numbers: []Value{number}, groups: []Value{groups}}
	data := func(shape ...int) Value {
		return randomConst(rng, levels).Pick(nil, randomIndex(rng, count(shape), levels), shape...)
	}
	g.data, g.matrix = []Value{data(n), data(n)}, data(n, groupCount)
	g.indices = [][]int32{randomIndex(rng, n, groupCount), table(n, func(i int) int { return i * groupCount / n })}
	g.rows = []Value{g.linear()}
	return g
}

func pick[T any](g *rowGraph, items []T) T {
	return items[max(g.IntN(len(items)), g.IntN(len(items)))]
}

func (g *rowGraph) linear() Value {
	switch g.IntN(3) {
	case 0:
		return g.matrix.MatMul(pick(g, g.groups))
	case 1:
		return pick(g, g.groups).Pick(nil, pick(g, g.indices), g.n)
	}
	return pick(g, g.numbers).Mul(pick(g, g.data))
}

func (g *rowGraph) flags() Value { return pick(g, g.data).Less(Scalar(0.3 + g.Float64())) }

func (g *rowGraph) grow() {
	a, mean := pick(g, g.rows), 1/float64(max(g.n, 1))
	b := pick(g, []Value{pick(g, g.numbers), pick(g, g.data), g.linear(), pick(g, g.rows), pick(g, g.rows)})
	half := g.n / 2
	switch g.IntN(20) {
	case 0:
		g.numbers = append(g.numbers, a.Mul(b).Sum().Scale(mean).Sigmoid())
	case 1:
		g.groups = append(g.groups, a.Scatter(pick(g, g.indices), groupCount).Scale(mean))
	case 2:
		g.groups = append(g.groups, a.MatMul(g.matrix).Scale(mean))
	case 3:
		a = Concat(a.Part(half, g.n-half), pick(g, g.rows).Part(0, half).Neg())
	case 4:
		a = a.Pick(nil, randomIndex(g.Rand, g.n, max(g.n, 1)), g.n)
	case 5:
		a = a.CumSum().Scale(mean)
	case 6, 7:
		a = a.Add(b).Scale(0.5)
	case 8, 9:
		a = b.Sub(a)
	case 10, 11:
		a = a.Mul(b).Scale(0.5)
	case 12:
		a = a.Div(b.Sigmoid().Exp())
	case 13:
		a = a.Square().Scale(-0.5)
	case 14:
		a = a.Mul(g.flags().Scale(2).Shift(-1)).Softplus()
	case 15:
		a = a.Square().Shift(1).Log()
	case 16:
		a = Where(g.flags(), a, b)
	case 17:
		a = g.flags().MulZ(a)
	case 18:
		a = a.Sub(b).Div(pick(g, g.numbers)).Square().Scale(0.1)
	default:
		a = pick(g, g.numbers).Broadcast(g.n)
	}
	g.rows = append(g.rows, a)
}

// Long rows bring in passes, tiles and the reuse of memory, none of which constant folding has.
func TestRandomGraphsAtEveryLength(t *testing.T) {
	for _, n := range boundaries() {
		for seed := range uint64(8) {
			t.Run(fmt.Sprint(n, " ", seed), func(t *testing.T) {
				rng := seeded(seed*10_000 + uint64(n))
				inputs, point := randomPoint(rng, nil, []int{groupCount}, []int{n})
				g := newRowGraph(rng, n, 1000, inputs[0], inputs[1])
				g.rows = append(g.rows, inputs[2])
				for range 25 {
					g.grow()
				}
				y := pick(g, g.rows).Add(pick(g, g.rows)).Sigmoid().Sum().Add(pick(g, g.groups).Sum())
				evalEveryWay(t, inputs, point,
					append(Gradient(y, inputs...), y, pick(g, g.rows), pick(g, g.numbers))...)
			})
		}
	}
}

func TestLargeMatrices(t *testing.T) {
	for _, d := range [][3]int{{130, 9, 1}, {9, 130, 1}, {1, 1030, 9}, {1030, 3, 2}, {2, 3, 140}, {17, 9, 13}} {
		data := [2]Value{randomConst(seeded(2), d[0], d[1]), randomConst(seeded(3), d[1], d[2])}
		t.Run(fmt.Sprint(d), func(t *testing.T) {
			checkDerivatives(t, func(x ...Value) Value {
				return x[0].MatMul(x[1]).Sub(data[0].MatMul(x[1])).Add(x[0].MatMul(data[1])).Scale(1 / float64(d[1]))
			}, data[0].Shape(), data[1].Shape())
		})
	}
	checkDerivatives(t, func(x ...Value) Value {
		a, _ := triangle(x[0], 19)
		return a.Cholesky().SolveLower(x[1])
	}, []int{19, 19}, []int{19, 11})
}
