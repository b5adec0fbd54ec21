package ad

import (
	"encoding/binary"
	"slices"
)

// ByDistinctRows returns f(v), for an f that works on each vector along the last axis alone. Where v repeats few rows of
// another array, as P[group] does, f gets a matrix with each of those once.
func (v Value) ByDistinctRows(f func(rows Value) Value) Value {
	if v.Rank() == 0 || v.node.kind != gather || v.node.pending || v.node.carried {
		return f(v)
	}
	length := v.shape[v.Rank()-1]
	distinct, numbers := distinctPicks(v.node.index, length)
	if 2*len(distinct) > v.node.size {
		return f(v)
	}
	results := f(Value{node: gathered(v.node.args[0], distinct), shape: []int{len(distinct) / length, length}})
	each := count(results.shape[1:])
	index := table(len(numbers)*each, func(i int) int { return numbers[i/each]*each + i%each })
	return Value{gathered(results.node, index), slices.Concat(v.shape[:v.Rank()-1], results.shape[1:]), v.loop}
}

// distinctPicks returns the distinct rows of a table, end to end, and the number among them of each of its rows.
func distinctPicks(index []int32, length int) (distinct []int32, numbers []int) {
	known := map[string]int{}
	var key []byte
	for row := range slices.Chunk(index, length) {
		key, _ = binary.Append(key[:0], binary.NativeEndian, row)
		number, ok := known[string(key)]
		if !ok {
			number = len(known)
			known[string(key)], distinct = number, append(distinct, row...)
		}
		numbers = append(numbers, number)
	}
	return distinct, numbers
}

// IsPicked reports whether the elements of v are picked from another array, so that picking some of them costs nothing
// more.
func (v Value) IsPicked() bool { return v.node.kind == gather }

// Narrowed is [Value.Take] in a form that computes only those elements, as far as the work on them is elementwise.
func (v Value) Narrowed(index []int32) Value {
	const mostSteps = 2000
	n := &narrower{left: mostSteps}
	return Value{node: n.narrow(v.node, index, map[*node]*node{})}.Flat()
}

// A narrower may rebuild so many more nodes.
type narrower struct{ left int }

// narrow keeps the results for one index in done.
func (w *narrower) narrow(n *node, index []int32, done map[*node]*node) *node {
	if done[n] != nil {
		return done[n]
	}
	w.left--
	switch {
	case n.size <= len(index) || !n.varies() || w.left < 0:
		done[n] = gathered(n, index)
	case n.kind == elementwise:
		args := slices.Clone(n.args)
		for i, arg := range args {
			if arg.size > 1 {
				args[i] = w.narrow(arg, index, done)
			}
		}
		done[n] = mapped(n.attrs, args...)
	case n.kind == gather:
		composed := table(len(index), func(i int) int { return int(n.index[index[i]]) })
		done[n] = w.narrow(n.args[0], composed, map[*node]*node{})
	case n.kind == concat:
		done[n] = w.narrowParts(n, index)
	default:
		done[n] = gathered(n, index)
	}
	return done[n]
}

func (w *narrower) narrowParts(n *node, index []int32) *node {
	parts, places, taken := make([]*node, len(n.args)), make([]int32, len(index)), 0
	for k, part := range n.args {
		var own []int32
		for i, at := range index {
			if at -= n.index[k]; at >= 0 && int(at) < part.size {
				places[i], own = int32(taken+len(own)), append(own, at)
			}
		}
		parts[k], taken = w.narrow(part, own, map[*node]*node{}), taken+len(own)
	}
	return gathered(joined(parts...), places)
}
