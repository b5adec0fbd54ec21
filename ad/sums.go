package ad

import (
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// CurvedSums returns the sums in the graph of y that have at least so many terms, read the input x, and in which y is
// not linear. Each makes the Hessian of y dense, though only by a term of low rank. Inner ones come first.
func CurvedSums(y, x Value, fewest int) (sums []Value) {
	list := order(y.node)
	active, curved := dependents(list, []*node{x.node}), map[*node]bool{}
	for _, n := range slices.Backward(list) {
		if !active[n] {
			continue
		}
		if curved[n] && n.kind == sum && n.args[0].size >= fewest {
			sums = append(sums, Value{node: n})
		}
		for i, arg := range n.args {
			curved[arg] = curved[arg] || curved[n] || !n.isLinearIn(i, active)
		}
	}
	slices.Reverse(sums)
	return sums
}

// isLinearIn reports whether the slope of n in argument i is free of the active nodes, but for jumps.
func (n *node) isLinearIn(i int, active map[*node]bool) bool {
	switch {
	case n.isProduct(), n.kind == matmul:
		return !active[n.args[1-i]]
	case n.isQuotient():
		return !active[n.args[1]]
	}
	return n.onlyAdds() || n.isOp(vec.Sub) || n.isOp(vec.Neg) || n.isOp(vec.Where) || n.isComparison()
}
