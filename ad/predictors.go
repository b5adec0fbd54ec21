package ad

import "slices"

// Predictors returns the last steps in the graph of some terms that are affine in the inputs, such as the linear
// predictor of a regression. The terms read the inputs only through those.
func Predictors(terms []Value, inputs ...Value) (predictors []Value) {
	known, list := degreesIn(inputs), order(nodesOf(terms)...)
	known.follow(nodesOf(terms)...)
	// Steps that are made from one other, as y η and η/2 are from η, go back to where their ways part.
	below := func(n *node) *node {
		active := slices.DeleteFunc(slices.Clone(n.args), func(arg *node) bool { return known[arg] == 0 })
		if n.kind != elementwise || len(active) != 1 || active[0].size != n.size {
			return nil
		}
		return active[0]
	}
	var bottoms []*node
	shared := map[*node][]*node{} // by their first, the steps that all ways have in common
	for _, n := range list {
		for _, arg := range n.args {
			if known[n] <= 1 || known[arg] != 1 {
				continue
			}
			var way []*node
			for step := arg; step != nil; step = below(step) {
				way = append(way, step)
			}
			bottom := way[len(way)-1]
			if shared[bottom] == nil {
				bottoms, shared[bottom] = append(bottoms, bottom), way
			}
			shared[bottom] = slices.DeleteFunc(shared[bottom], func(n *node) bool { return !slices.Contains(way, n) })
		}
	}
	for _, bottom := range bottoms {
		predictors = append(predictors, Value{node: shared[bottom][0]}.Flat())
	}
	return predictors
}

// SlopesBy returns the derivatives of the sum of some terms by steps in their graph, each with the others held.
func SlopesBy(terms, steps []Value) []Value {
	held := make([]*node, len(steps))
	for i, step := range steps {
		held[i] = newInput(step.node.size)
	}
	total := joined(substitute(nodesOf(terms), nodesOf(steps), held)...)
	slopes := pullBack([]*node{total}, []*node{ones(total.size)}, held)
	return withNodes(steps, substitute(slopes, held, nodesOf(steps)))
}

// Shared returns the values with equal computations as one step.
func Shared(values ...Value) []Value { return withNodes(values, share(nodesOf(values))) }

// Linearised returns the tangent of v as a function of the input x, at the given value of that.
func (v Value) Linearised(x, at Value) Value {
	if v.IsAffine(x) {
		return v
	}
	// Jᵀw is linear in w, so the gradient of its product with a direction is J times that.
	weights, direction := newInput(v.node.size), newInput(x.node.size)
	pulled := pullBack([]*node{v.node}, []*node{weights}, []*node{x.node})
	tangent := add(v.node, pullBack(pulled, []*node{direction}, []*node{weights})[0])
	from, to := []*node{x.node, weights, direction}, []*node{at.node, ones(weights.size), sub(x.node, at.node)}
	return v.like(substitute([]*node{tangent}, from, to)[0])
}

// Hoist takes out of a graph the work that reads only some inputs, which seldom change. It returns the values with one
// new input in place of that work, and the work as a vector.
func Hoist(values []Value, seldom ...Value) (rest []Value, results, work Value) {
	roots, slow := share(nodesOf(values)), nodesOf(seldom)
	others := slices.DeleteFunc(order(roots...), func(n *node) bool { return n.kind != input || slices.Contains(slow, n) })
	body, captured, holders := extract(roots, others, (*node).varies)
	all := joined(captured...)
	standIn, parts, offset := newInput(all.size), make([]*node, len(holders)), 0
	for i, holder := range holders {
		parts[i], offset = sliced(standIn, offset, holder.size), offset+holder.size
	}
	return withNodes(values, substitute(body, holders, parts)), Value{node: standIn}.Flat(), Value{node: all}.Flat()
}
