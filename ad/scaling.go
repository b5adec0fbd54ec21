package ad

import (
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A usage knows what reads each step of a graph.
type usage map[*node][]*node

func (u usage) onlyUser(n *node) *node {
	if len(u[n]) != 1 {
		return nil
	}
	return u[n][0]
}

// Scaling returns the a and b for which the terms read the input x only as a + b x, element by element, as they read
// the z of mu + tau z. Where each element serves a group of rows, a has what is added alike to all of those, as the
// effect of a school is to the rows of a class. No b reads the barred inputs, and a leaves out whatever does.
func Scaling(terms []Value, x Value, barred ...Value) (offset, slope Value) {
	list, u := order(share(nodesOf(terms))...), usage{}
	for _, n := range list {
		for _, arg := range n.args {
			u[arg] = append(u[arg], n)
		}
	}
	isBarred := dependents(list, append(nodesOf(barred), x.node))
	top, start := x.node, zeros(x.node.size)
	for next := u.onlyUser(top); next != nil; next = u.onlyUser(top) {
		if next.kind == gather {
			start = add(start, u.addedToGroups(next, isBarred))
		}
		if next.kind != elementwise || next.size != top.size || (degrees{top: 1}).of(next) != 1 {
			break
		}
		args, isAdded := slices.Clone(next.args), true
		for i, arg := range args {
			if arg == top {
				args[i] = start
			} else if isBarred[arg] {
				args[i], isAdded = zeros(arg.size), isAdded && (degrees{top: 1, arg: 1}).of(next) == 1
			}
		}
		if !isAdded {
			break
		}
		top, start = next, next.with(args)
	}
	slopes := pullBack([]*node{top}, []*node{ones(top.size)}, []*node{x.node})[0]
	return x.like(withoutZeroProducts(start)), x.like(slopes)
}

// addedToGroups returns, for each element of the source of a gather, the other terms in the sum that it goes into which
// are the same in all its rows.
func (u usage) addedToGroups(rows *node, isBarred map[*node]bool) *node {
	isSum := func(n *node) bool { return n != nil && (n.isOp(vec.Add) || n.isOp(vec.Sub)) && n.size == rows.size }
	whole := rows
	for isSum(u.onlyUser(whole)) {
		whole = u.onlyUser(whole)
	}
	firsts := make([]int32, rows.args[0].size)
	for row, group := range slices.Backward(rows.index) {
		firsts[group] = int32(row)
	}
	total, common, isNegated := number(0), number(0), false
	isCrossed := false
	for left := []addend{{whole, false}}; len(left) > 0; {
		a := left[0]
		switch left = left[1:]; {
		case a.node == rows:
			isNegated = a.negated
		case isSum(a.node) && (a.node == whole || u.onlyUser(a.node) != nil):
			left = append(left, addend{a.args[0], a.negated}, addend{a.args[1], a.negated != (a.op == vec.Sub)})
		case !a.varies():
		case isBarred[a.node] || !isEqualInGroups(a.node, rows.index, firsts):
			isCrossed = isCrossed || a.kind == gather
		case a.sameInEveryRow():
			common = addend{unrepeated(a.node), a.negated}.addTo(common)
		default:
			total = addend{selectRows(a.node, firsts), a.negated}.addTo(total)
		}
	}
	if !isCrossed { // or else each factor would make up for the same intercept
		total = add(total, common)
	}
	return addend{total, isNegated}.addTo(number(0))
}

func isEqualInGroups(n *node, groups, firsts []int32) bool {
	keys, ok := keysOf(n)
	for row := 0; ok && row < len(groups); row++ {
		ok = keys.equal(row, int(firsts[groups[row]]), len(groups))
	}
	return ok
}

// withoutZeroProducts takes every factor for finite.
func withoutZeroProducts(root *node) *node {
	return rewrite([]*node{root}, func(old *node, args []*node) *node {
		if old.isProduct() && (args[0].is(0) || args[1].is(0)) || old.isQuotient() && args[0].is(0) {
			return zeros(old.size)
		}
		return old.with(args)
	})[0]
}
