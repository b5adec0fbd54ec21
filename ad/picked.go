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
