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
	rows := newDeck(x.size, batch, pick)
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

// A deck is rows in a shuffled order, and a batch is a run of them from a random place. Rows
// that were picked one by one would each wait for memory, once the data outgrows the caches.
type deck struct {
	order []int // with its first rows again at the end, so that all are equally likely
	batch int
	pick  Value
}

func newDeck(rows, batch int, pick Value) deck {
	order := rand.New(rand.NewPCG(1, 1)).Perm(rows)
	return deck{append(order, order[:batch]...), batch, pick}
}

func (d deck) rows() int { return len(d.order) - d.batch }

// first returns where a batch starts.
func (d deck) first(pick []float64) int { return int(pick[0] * float64(d.rows())) }

// of returns the batch's rows of a matrix.
func (d deck) of(matrix []float64) *node {
	width := len(matrix) / d.rows()
	shuffled := make([]float64, 0, len(d.order)*width)
	for _, row := range d.order {
		shuffled = append(shuffled, matrix[row*width:][:width]...)
	}
	lookUp := &Foreign{Eval: func(dst []float64, args [][]float64) { copy(dst, shuffled[d.first(args[0])*width:]) }}
	return lookUp.Apply([]int{d.batch * width}, d.pick).node
}

// gather returns the element of x that the index gives each row of the batch.
func (d deck) gather(x *node, index []int32) *node {
	shuffled := table(len(d.order), func(i int) int { return int(index[d.order[i]]) })
	scatter := &Foreign{Eval: func(dst []float64, args [][]float64) {
		clear(dst)
		for i, at := range shuffled[d.first(args[1]):][:d.batch] {
			dst[at] += args[0][i]
		}
	}}
	gather := &Foreign{
		Eval: func(dst []float64, args [][]float64) { gatherFlat(dst, args[0], shuffled[d.first(args[1]):][:d.batch]) },
		Pull: func(i int, args []Value, _, bar Value) Value {
			if i == 1 {
				return Vector(0)
			}
			return scatter.Apply([]int{x.size}, bar, args[1])
		},
	}
	return gather.Apply([]int{d.batch}, Value{node: x, shape: []int{x.size}}, d.pick).node
}
