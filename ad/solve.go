package ad

import "slices"

// Unknown returns a stand-in for a value that can be defined only later, such as
// what a loop body reads from the iteration before. Values made from it must go
// through [Solve] and [Settle] before they are differentiated or compiled, and
// until then belong to one goroutine.
func Unknown(loop *Loop, shape ...int) Value {
	size := checkSize(loop.Len() * count(shape))
	return shaped(&node{attrs: attrs{kind: unknown, size: size}, pending: true}, shape, loop)
}

// note records the loop that a pending node was made in, from which Solve learns at which steps it exists.
func (n *node) note(loop *Loop) {
	if n.pending && n.loop == nil {
		n.loop = loop
	}
}

// Solve sets each unknown equal to its definition, which may depend on unknowns
// in earlier iterations. Only the work on such a cycle is done step by step.
// It reports false if the equations are no recurrence in which each step reads a fixed number of earlier ones.
func Solve(unknowns, definitions []Value) bool {
	open := map[*node]*node{}
	for i, u := range unknowns {
		open[u.node] = definitions[i].node
	}
	for left := slices.Clone(unknowns); len(left) > 0; {
		var least []Value // the least set of unknowns that one of them needs is a single cycle
		for _, u := range left {
			open[u.node] = settle(open[u.node])[0]
			marked := reachable(open, u.node)
			needs := slices.DeleteFunc(slices.Clone(left), func(v Value) bool { return !marked[v.node] })
			if len(needs) == 0 {
				u.node.solution = open[u.node]
			} else if least == nil || len(needs) < len(least) {
				least = needs
			}
		}
		if least != nil && !slices.ContainsFunc(left, isSolved) && !solveCycle(least, open) {
			return false
		}
		left = slices.DeleteFunc(left, isSolved)
	}
	return true
}

func isSolved(unknown Value) bool { return unknown.node.solution != nil }

// reachable marks the pending nodes that the definition of u leads to.
func reachable(definitions map[*node]*node, u *node) map[*node]bool {
	marked := map[*node]bool{}
	for _, n := range orderBy(func(n *node) []*node {
		if definition := definitions[n]; definition != nil {
			return []*node{definition}
		}
		return pendingArgs(n)
	}, []*node{definitions[u]}) {
		marked[n] = n.pending
	}
	return marked
}

// solveCycle tries the steps of each loop around the unknowns, from the inside out.
func solveCycle(unknowns []Value, definitions map[*node]*node) bool {
	loop := unknowns[0].loop
	for _, u := range unknowns {
		loop = around(loop, u.loop)
	}
	for ; loop != nil; loop = loop.parent {
		if newColumns(loop, nodesOf(unknowns), definitions).solve() {
			return true
		}
	}
	return false
}

func pendingArgs(n *node) []*node {
	switch {
	case n.solution != nil:
		return []*node{n.solution}
	case n.pending:
		return n.args
	}
	return nil
}

// Settle returns the values with solved unknowns replaced by their solutions.
func Settle(values ...Value) []Value { return withNodes(values, settle(nodesOf(values)...)) }

// IsSettled reports whether v depends on no unknown.
func (v Value) IsSettled() bool { return !v.node.pending }

func settle(roots ...*node) []*node {
	settled := map[*node]*node{}
	for _, n := range orderBy(pendingArgs, roots) {
		switch {
		case n.solution != nil:
			settled[n] = lookUp(settled, []*node{n.solution})[0]
		case n.pending:
			settled[n] = n.with(lookUp(settled, n.args))
			settled[n].note(n.loop)
		}
	}
	return lookUp(settled, roots)
}
