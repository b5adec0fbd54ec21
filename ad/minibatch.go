package ad

import "slices"

// Minibatch returns an unbiased estimate of the sum of v, over its elements and iterations, that
// computes only the rows chosen by picks: a vector of uniform numbers in (0, 1). A v that has no more
// rows than that is summed whole. It reports false if the rows share work that is as large as v,
// or for a short v, larger than limit.
func Minibatch(v, picks Value, limit int) (estimate Value, ok bool) {
	x, batch := v.node, picks.Size()
	isLarge := func(size int) func(*node) bool {
		return func(n *node) bool { return n.varies() && n.size >= size }
	}
	if x.size <= batch {
		return v.Flat().Sum(), !slices.ContainsFunc(order(x), isLarge(max(batch, limit)+1))
	}
	row := func(pick float64) int { return min(int(pick*float64(x.size)), x.size-1) }
	rowsOf := func(matrix []float64) *node {
		lookUp := &Foreign{Eval: func(dst []float64, args [][]float64) {
			width := len(matrix) / x.size
			for i, pick := range args[0] {
				copy(dst[i*width:], matrix[row(pick)*width:][:width])
			}
		}}
		return lookUp.Apply([]int{len(matrix) / x.size * batch}, picks).node
	}
	selected := map[*node]*node{}
	var shared []*node
	for _, n := range orderBy(rowArgs, []*node{x}) {
		switch {
		case n.sameInEveryRow():
			selected[n], shared = unrepeated(n), append(shared, unrepeated(n))
		case n.kind == elementwise:
			selected[n] = mapped(n.attrs, lookUp(selected, n.args)...)
		case n.kind == constant:
			selected[n] = rowsOf(n.data)
		case n.dataProduct() && !n.flipA:
			selected[n] = product(attrs{rows: batch, inner: n.inner, cols: 1}, rowsOf(n.args[0].floats()), n.args[1])
			shared = append(shared, n.args[1])
		case n.kind == gather:
			selected[n] = gatherAtRunTime(n.args[0], picks, func(pick float64) int32 { return n.index[row(pick)] })
			shared = append(shared, n.args[0])
		default:
			return Value{}, false
		}
	}
	total := scaled(float64(x.size)/float64(batch), summed(repeated(selected[x], batch)))
	return Value{node: total}, !slices.ContainsFunc(order(shared...), isLarge(x.size))
}

// gatherAtRunTime returns element at(pick) of x for each pick.
func gatherAtRunTime(x *node, picks Value, at func(pick float64) int32) *node {
	scatter := &Foreign{Eval: func(dst []float64, args [][]float64) {
		clear(dst)
		for i, pick := range args[1] {
			dst[at(pick)] += args[0][i]
		}
	}}
	gather := &Foreign{
		Eval: func(dst []float64, args [][]float64) {
			for i, pick := range args[1] {
				dst[i] = args[0][at(pick)]
			}
		},
		Pull: func(i int, args []Value, _, bar Value) Value {
			if i == 1 {
				return Scalar(0).Broadcast(args[1].Size())
			}
			return scatter.Apply([]int{x.size}, bar, args[1])
		},
	}
	return gather.Apply(picks.Shape(), Value{node: x, shape: []int{x.size}}, picks).node
}
