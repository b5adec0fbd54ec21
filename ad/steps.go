package ad

import (
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// Step finds where each element of v changes, as the input k, one number, takes the values first + i·spacing for i below
// count. It returns the i from which the element is as at the last, or count if it never changes. It fails unless v reads
// k only by comparing it with data, and no element changes twice.
func Step(v, k Value, first, spacing float64, count int) (from []int32, ok bool) {
	var comparisons, standIns []*node
	var flips []int32
	for _, n := range order(v.node) {
		if isThreshold(n, k) {
			comparisons, standIns = append(comparisons, n), append(standIns, newInput(n.size))
			flips = append(flips, flipsOf(n, k.node, first, spacing, count)...)
		}
	}
	rest, inputs := Value{node: substitute([]*node{v.node}, comparisons, standIns)[0]}.Flat(), make([]Value, len(standIns))
	if rest.DependsOn(k) {
		return nil, false
	}
	for i, n := range standIns {
		inputs[i] = Value{node: n}.Flat()
	}
	reads := NewDependence([]Value{rest}, inputs)
	from = slices.Repeat([]int32{int32(count)}, rest.Size())
	for i := range from {
		set := reads.Reads(rest, i)
		if set == Everything {
			return nil, false
		}
		for _, element := range reads.Members(set) {
			switch flip := flips[element]; {
			case int(from[i]) == count:
				from[i] = flip
			case int(flip) < count && flip != from[i]:
				return nil, false
			}
		}
	}
	return from, true
}

// isThreshold reports whether n is an inequality, each of whose elements is a monotone function of k alone.
func isThreshold(n *node, k Value) bool {
	if !n.isOp(vec.Less) && !n.isOp(vec.LessEqual) || !n.varies() {
		return false
	}
	sides := Value{node: joined(n.args...)}.Flat()
	return sides.ReadsOnly(k) && sides.IsAffine(k) && !slices.ContainsFunc(order(n), func(step *node) bool {
		return step.varies() && step != k.node && step.kind != elementwise
	})
}

// flipsOf finds them for all elements of a threshold at once, by bisection.
func flipsOf(n, k *node, first, spacing float64, count int) []int32 {
	at := func(index []int32) []float64 {
		values := make([]float64, n.size)
		for i, own := range index {
			values[i] = first + float64(own)*spacing
		}
		return substitute([]*node{n}, []*node{k}, []*node{newConstant(values)})[0].floats()
	}
	same, changed := make([]int32, n.size), slices.Repeat([]int32{int32(count)}, n.size)
	start := at(same)
	for width := count; width > 1; width = (width + 1) / 2 {
		middle := table(n.size, func(i int) int { return int(same[i]+changed[i]) / 2 })
		for i, result := range at(middle) {
			if result == start[i] {
				same[i] = middle[i]
			} else {
				changed[i] = middle[i]
			}
		}
	}
	return changed
}

// Compares reports whether v is computed from a comparison of values that vary.
func (v Value) Compares() bool {
	return slices.ContainsFunc(order(v.node), func(n *node) bool { return isStep(n) || n.isOp(vec.Equal) })
}
