package ad

import (
	"errors"
	"maps"
	"slices"
)

// ErrIrregular is returned by Solve for equations that are no recurrence with a few fixed lags.
var ErrIrregular = errors.New("ad: the iterations do not depend on each other in a regular way")

// Unknown returns a stand-in for a value that can be defined only later, such as
// what a loop body reads from the iteration before. Values made from it must go
// through [Solve] and [Settle] before they are differentiated or compiled, and
// until then belong to one goroutine.
func Unknown(loop *Loop, shape ...int) Value {
	size := checkSize(loop.Len() * count(shape))
	return Value{&node{attrs: attrs{kind: unknown, size: size}, pending: true}, shape, loop}
}

// Solve sets each unknown equal to its definition, which may depend on unknowns
// in earlier iterations. Only the work on such a cycle is done step by step.
func Solve(unknowns, definitions []Value) error {
	open := map[*node]*node{}
	for i, u := range unknowns {
		open[u.node] = definitions[i].node
	}
	for len(open) > 0 {
		// The least set of unknowns that one of them needs is a single cycle, or empty.
		var least []Value
		var first Value
		for _, u := range unknowns {
			if open[u.node] == nil {
				continue
			}
			open[u.node] = settle(open[u.node])[0]
			needs := reachable(open, u.node)
			cycle := slices.DeleteFunc(slices.Clone(unknowns), func(v Value) bool { return !needs[v.node] })
			if len(cycle) == 0 {
				u.node.solution = open[u.node]
				delete(open, u.node)
			}
			if !first.Valid() || len(cycle) < len(least) {
				first, least = u, cycle
			}
		}
		if len(least) > 0 {
			if err := solveCycle(least, open); err != nil {
				return err
			}
			maps.DeleteFunc(open, func(u, _ *node) bool { return u.solution != nil })
		}
	}
	return nil
}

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
func solveCycle(unknowns []Value, definitions map[*node]*node) error {
	loop := unknowns[0].loop
	for _, u := range unknowns {
		loop = around(loop, u.loop)
	}
	for ; loop != nil; loop = loop.parent {
		if newColumns(loop.Len(), nodesOf(unknowns), definitions).solve() {
			return nil
		}
	}
	return ErrIrregular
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
		}
	}
	return lookUp(settled, roots)
}
