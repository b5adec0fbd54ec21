package ad

import "github.com/mcl-lang/mcl/internal/vec"

// fuse merges operations into the kernels that do two things at once. Simple
// kernels are bound by their stores, so each merge saves about a whole operation.
// The result is fit only to run: fused nodes have no derivatives.
func fuse(roots []*node) []*node {
	uses := useCounts(roots)
	return rewrite(roots, func(old *node, args []*node) *node {
		if len(args) == 0 {
			return old
		}
		if old.isOp(vec.Copy) {
			return args[0]
		}
		n := &node{attrs: old.attrs, args: args, index: old.index}
		// private reports whether argument i is op, is used nowhere else, and is no broadcast.
		private := func(i int, op vec.Op) bool {
			return args[i].isOp(op) && uses[old.args[i]] == 1 && !old.args[i].isOp(vec.Copy) && args[i].size >= old.size
		}
		merge := func(i int, from, to vec.Op) bool {
			if !private(i, from) {
				return false
			}
			n.op, n.args = to, []*node{args[i].args[0], args[i].args[1], args[1-i]}
			return true
		}
		switch {
		case old.isOp(vec.Add):
			_ = merge(1, vec.Mul, vec.MulAdd) || merge(0, vec.Mul, vec.MulAdd) ||
				merge(1, vec.MulZ, vec.MulZAdd) || merge(0, vec.MulZ, vec.MulZAdd)
		case old.isOp(vec.Sub):
			_ = merge(1, vec.Mul, vec.NegMulAdd) || merge(0, vec.Mul, vec.MulSub)
		case old.kind == scatter && args[0].kind == concat && uses[old.args[0]] == 1 && hasLongParts(args[0]):
			n.args = args[0].args
		case old.kind == sum && old.op == vec.Sum && private(0, vec.Mul):
			n.op, n.args = vec.SumMul, args[0].args
		case old.kind == sum && old.op == vec.Sum && private(0, vec.MulZ):
			n.op, n.args = vec.SumMulZ, args[0].args
		}
		return n
	})
}

// hasLongParts reports whether copying the parts of a concat costs more than a call for each.
func hasLongParts(n *node) bool { return n.size > 2*shortest*len(n.args) }

// divideOnce takes only the divisions that derivatives make, so the model's own quotients stay exact.
func divideOnce(roots []*node) []*node {
	divisions, reciprocals := map[*node]int{}, map[*node]*node{}
	isReciprocal := func(n *node) bool { return n.isOp(vec.Div) && (n.args[0].is(1) || n.args[0].is(-1)) }
	mayMultiply := func(n *node) bool {
		return n.size > shortest && (n.isOp(vec.DivZ) || isReciprocal(n)) && n.args[1].varies()
	}
	isWorthwhile := false
	for _, n := range order(roots...) {
		if mayMultiply(n) {
			divisions[n.args[1]] += n.size
			isWorthwhile = isWorthwhile || divisions[n.args[1]] > n.args[1].size
		}
	}
	if !isWorthwhile {
		return roots
	}
	return rewrite(roots, func(old *node, args []*node) *node {
		if !mayMultiply(old) || divisions[old.args[1]] <= args[1].size {
			return old.with(args)
		}
		if reciprocals[args[1]] == nil {
			reciprocals[args[1]] = div(number(1), args[1])
		}
		return mulZ(args[0], reciprocals[args[1]])
	})
}
