package ad

import (
	"hash/maphash"
	"math"
	"slices"
)

// order lists the nodes that roots depend on, each after its arguments. It keeps
// its own stack, since an unrolled loop can be a million nodes deep.
func order(roots ...*node) []*node { return orderBy(allArgs, roots) }

func allArgs(n *node) []*node { return n.args }

// towards returns the arguments that a walk must follow to meet every use of sources.
func towards(sources []*node) func(*node) []*node {
	if slices.ContainsFunc(sources, func(n *node) bool { return !n.carried }) {
		return allArgs
	}
	return carriedArgs
}

func orderBy(children func(*node) []*node, roots []*node) []*node {
	type visit struct {
		node *node
		left []*node
	}
	var list []*node
	seen := map[*node]bool{}
	stack := []visit{{nil, roots}}
	for {
		top := &stack[len(stack)-1]
		if len(top.left) == 0 {
			if top.node == nil {
				return list
			}
			list = append(list, top.node)
			stack = stack[:len(stack)-1]
			continue
		}
		next := top.left[0]
		top.left = top.left[1:]
		if !seen[next] {
			seen[next] = true
			stack = append(stack, visit{next, children(next)})
		}
	}
}

// lookUp maps nodes through a table, keeping those that it lacks.
func lookUp(table map[*node]*node, nodes []*node) []*node {
	out := slices.Clone(nodes)
	for i, n := range nodes {
		if found := table[n]; found != nil {
			out[i] = found
		}
	}
	return out
}

// rewrite rebuilds a graph from the leaves up. The rule gets each old node with its new arguments.
func rewrite(roots []*node, rule func(old *node, args []*node) *node) []*node {
	return rewriteBy(allArgs, roots, rule)
}

func rewriteBy(children func(*node) []*node, roots []*node, rule func(old *node, args []*node) *node) []*node {
	list := orderBy(children, roots)
	rebuilt := make(map[*node]*node, len(list))
	for _, n := range list {
		rebuilt[n] = rule(n, lookUp(rebuilt, n.args))
	}
	return lookUp(rebuilt, roots)
}

// substitute rebuilds roots with to[i] in place of from[i].
func substitute(roots, from, to []*node) []*node { return replace(roots, from, to, false) }

// replace is substitute, and if chained is set, it substitutes in the replacements too.
func replace(roots, from, to []*node, chained bool) []*node {
	rebuilt := make(map[*node]*node, len(from))
	for i, n := range from {
		rebuilt[n] = to[i]
	}
	children := towards(from)
	for _, n := range orderBy(func(n *node) []*node {
		switch replacement := rebuilt[n]; {
		case replacement == nil:
			return children(n)
		case chained:
			return []*node{replacement}
		}
		return nil
	}, roots) {
		switch replacement := rebuilt[n]; {
		case replacement == nil:
			rebuilt[n] = n.with(lookUp(rebuilt, n.args))
		case chained:
			rebuilt[n] = rebuilt[replacement]
		}
	}
	return lookUp(rebuilt, roots)
}

// dependents marks the nodes of an ordered list that are, or depend on, one of sources.
func dependents(list, sources []*node) map[*node]bool {
	marked := map[*node]bool{}
	for _, n := range sources {
		marked[n] = true
	}
	for _, n := range list {
		if slices.ContainsFunc(n.args, func(arg *node) bool { return marked[arg] }) {
			marked[n] = true
		}
	}
	return marked
}

// useCounts counts how often each node is an argument or a root.
func useCounts(roots []*node) map[*node]int {
	uses := map[*node]int{}
	for _, n := range roots {
		uses[n]++
	}
	for _, n := range order(roots...) {
		for _, arg := range n.args {
			uses[arg]++
		}
	}
	return uses
}

// share rebuilds a graph so that equal computations are one node (hash-consing).
func share(roots []*node) []*node { return shareBy(allArgs, roots) }

func shareBy(children func(*node) []*node, roots []*node) []*node {
	seed := maphash.MakeSeed()
	known := map[uint64][]*node{}
	return rewriteBy(children, roots, func(old *node, args []*node) *node {
		n := old.with(args)
		if n.kind == input || n.kind == unknown {
			return n
		}
		hash := n.hash(seed)
		if i := slices.IndexFunc(known[hash], n.equals); i >= 0 {
			return known[hash][i]
		}
		known[hash] = append(known[hash], n)
		return n
	})
}

func (n *node) hash(seed maphash.Seed) uint64 {
	h := uint64(n.kind) | uint64(n.op)<<8 | uint64(n.size)<<16 | uint64(n.offset)<<40
	for _, arg := range n.args {
		h = mix(h, maphash.Comparable(seed, arg))
	}
	// A sample of a long table is enough to tell it from most others.
	const samples = 4096
	for i := 0; i < len(n.data); i += 1 + len(n.data)/samples {
		h = mix(h, math.Float64bits(n.data[i]))
	}
	for i := 0; i < len(n.index); i += 1 + len(n.index)/samples {
		h = mix(h, uint64(n.index[i]))
	}
	return h
}

func mix(h, x uint64) uint64 { return (h ^ h>>29 ^ x ^ x>>32) * 0x9e3779b97f4a7c15 }

func (n *node) equals(m *node) bool {
	sameBits := func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }
	return n == m || n.kind != input && n.kind != unknown && n.attrs == m.attrs && slices.Equal(n.args, m.args) &&
		slices.Equal(n.index, m.index) && slices.EqualFunc(n.data, m.data, sameBits)
}

// extract cuts out the part of a graph that depends on the inner nodes. The
// varying nodes that it reads from outside are returned as captured, and the
// returned body reads them from holders, which are fresh inputs of their sizes.
func extract(roots, inner []*node, capture func(*node) bool) (body, captured, holders []*node) {
	inside := dependents(orderBy(towards(inner), roots), inner)
	list := orderBy(func(n *node) []*node {
		if inside[n] {
			return n.args
		}
		return nil
	}, roots)
	rebuilt := map[*node]*node{}
	for _, n := range list {
		switch {
		case inside[n]:
			rebuilt[n] = n.with(lookUp(rebuilt, n.args))
		case capture(n):
			rebuilt[n] = newInput(n.size)
			captured, holders = append(captured, n), append(holders, rebuilt[n])
		}
	}
	return lookUp(rebuilt, roots), captured, holders
}
