package ad

import (
	"math/rand/v2"
	"slices"
)

// Minibatch returns an unbiased estimate of the sum of v, over its elements and iterations, that computes
// only a batch of its rows, which the uniform number pick chooses. A v that has no more rows than that is
// summed whole. It reports false if the rows share work that is as large as v, or for a short v, larger than limit.
func Minibatch(v, pick Value, batch, limit int) (estimate Value, ok bool) {
	x := v.node
	isLarge := func(size int) func(*node) bool {
		return func(n *node) bool { return n.varies() && n.size >= size }
	}
	if x.size <= batch {
		return v.Flat().Sum(), !slices.ContainsFunc(order(x), isLarge(max(batch, limit)+1))
	}
	rows := newShuffle(x.size, batch, pick)
	selected := map[*node]*node{}
	var shared []*node
	for _, n := range orderBy(rowArgs, []*node{x}) {
		switch {
		case n.sameInEveryRow():
			selected[n], shared = unrepeated(n), append(shared, unrepeated(n))
		case n.kind == elementwise:
			selected[n] = mapped(n.attrs, lookUp(selected, n.args)...)
		case n.kind == constant:
			selected[n] = rows.of(n.data)
		case n.dataProduct() && !n.flipA:
			selected[n] = product(attrs{rows: batch, inner: n.inner, cols: 1}, rows.of(n.args[0].floats()), n.args[1])
			shared = append(shared, n.args[1])
		case n.kind == gather:
			selected[n] = rows.gather(n.args[0], n.index)
			shared = append(shared, n.args[0])
		default:
			return Value{}, false
		}
	}
	total := scaled(float64(x.size)/float64(batch), summed(repeated(selected[x], batch)))
	return Value{node: total}, !slices.ContainsFunc(order(shared...), isLarge(x.size))
}

// A shuffle is the rows in a random order, and a batch is a run of them from a random place. Rows
// that were picked one by one would each wait for memory, once the data outgrows the caches.
type shuffle struct {
	order []int // with its first rows again at the end, so that all are equally likely
	batch int
	pick  Value
}

func newShuffle(rows, batch int, pick Value) shuffle {
	order := rand.New(rand.NewPCG(1, 1)).Perm(rows)
	return shuffle{append(order, order[:batch]...), batch, pick}
}

func (s shuffle) rows() int { return len(s.order) - s.batch }

// first returns where a batch starts.
func (s shuffle) first(pick []float64) int { return int(pick[0] * float64(s.rows())) }

// of returns the batch's rows of a matrix.
func (s shuffle) of(matrix []float64) *node {
	width := len(matrix) / s.rows()
	shuffled := make([]float64, 0, len(s.order)*width)
	for _, row := range s.order {
		shuffled = append(shuffled, matrix[row*width:][:width]...)
	}
	lookUp := &Foreign{Eval: func(dst []float64, args [][]float64) { copy(dst, shuffled[s.first(args[0])*width:]) }}
	return lookUp.Apply([]int{s.batch * width}, s.pick).node
}

// gather returns the element of x that the index gives each row of the batch.
func (s shuffle) gather(x *node, index []int32) *node {
	shuffled := table(len(s.order), func(i int) int { return int(index[s.order[i]]) })
	scatter := &Foreign{Eval: func(dst []float64, args [][]float64) {
		clear(dst)
		for i, at := range shuffled[s.first(args[1]):][:s.batch] {
			dst[at] += args[0][i]
		}
	}}
	gather := &Foreign{
		Eval: func(dst []float64, args [][]float64) { gatherFlat(dst, args[0], shuffled[s.first(args[1]):][:s.batch]) },
		Pull: func(i int, args []Value, _, bar Value) Value {
			if i == 1 {
				return Vector(0)
			}
			return scatter.Apply([]int{x.size}, bar, args[1])
		},
	}
	return gather.Apply([]int{s.batch}, Value{node: x, shape: []int{x.size}}, s.pick).node
}
