package ad

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

func apply(op vec.Op, args ...*node) *node { return mapped(attrs{op: op}, args...) }

func neg(x *node) *node               { return apply(vec.Neg, x) }
func add(a, b *node) *node            { return apply(vec.Add, a, b) }
func sub(a, b *node) *node            { return apply(vec.Sub, a, b) }
func mul(a, b *node) *node            { return apply(vec.Mul, a, b) }
func div(a, b *node) *node            { return apply(vec.Div, a, b) }
func mulZ(a, b *node) *node           { return apply(vec.MulZ, a, b) }
func scaled(c float64, x *node) *node { return mul(number(c), x) }
func choose(cond, a, b *node) *node   { return apply(vec.Where, cond, a, b) }
func softplus(x *node) *node          { return apply(vec.Softplus, x, apply(vec.ExpNegAbs, x)) }

// mapped makes an elementwise node. An argument that repeats one number is used as that number.
func mapped(a attrs, args ...*node) *node {
	size := 1
	a.kind, a.size = elementwise, 1
	args = slices.Clone(args)
	for i, arg := range args {
		if arg.size != 1 {
			size = arg.size
		}
		args[i] = unrepeated(arg)
		if args[i].size != 1 {
			a.size = args[i].size
		}
	}
	var n *node
	if a.fn == nil && size > 0 {
		n = simplify(a.op, args)
	}
	if n == nil {
		n = beforeGather(a, args)
	}
	if n == nil {
		n = newNode(a, nil, args...)
	}
	return repeated(n, size)
}

// beforeGather turns f(x[index]) into f(x)[index] where that is less work, and returns nil elsewhere.
func beforeGather(a attrs, args []*node) *node {
	first := slices.IndexFunc(args, func(arg *node) bool { return arg.size > 1 })
	if first < 0 || args[first].kind != gather || args[first].args[0].size >= a.size {
		return nil
	}
	model, sources := args[first], slices.Clone(args)
	for i, arg := range args {
		if arg.size == 1 {
			continue
		}
		if arg.kind != gather || arg.args[0].size != model.args[0].size || !slices.Equal(arg.index, model.index) {
			return nil
		}
		sources[i] = arg.args[0]
	}
	return gathered(mapped(a, sources...), model.index)
}

// undo returns x if n is op(x), even where that has been folded to a constant.
func undo(n *node, op vec.Op) *node {
	size := n.size
	if n.origin != nil {
		n = n.origin
	}
	switch {
	case n.isOp(op):
		return repeated(n.args[0], size)
	case n.kind == repeat, n.kind == slice, n.kind == gather:
		if x := undo(n.args[0], op); x != nil {
			return n.with([]*node{x})
		}
	}
	return nil
}

// simplify returns a simpler form of op(args), or nil. Every rule is exact or
// gains accuracy, and none turns NaN into a number.
func simplify(op vec.Op, args []*node) *node {
	x := args[0]
	switch op {
	case vec.Neg:
		if x.isOp(vec.Neg) {
			return x.args[0]
		}
	case vec.Abs, vec.ExpNegAbs:
		if x.isOp(vec.Neg) {
			return apply(op, x.args[0])
		}
	case vec.Log:
		return simplifyLog(x)
	case vec.Log1p:
		return simplifyLog1p(x)
	case vec.Add, vec.Sub:
		return simplifySum(op, x, args[1])
	case vec.Mul, vec.MulZ, vec.Div, vec.DivZ:
		return simplifyProduct(op, x, args[1])
	case vec.Less, vec.LessEqual:
		if x.is(0) && args[1].positive {
			return number(1)
		}
	case vec.Where:
		switch {
		case x.all(func(c float64) bool { return c != 0 }), args[1] == args[2]:
			return args[1]
		case x.all(func(c float64) bool { return c == 0 }):
			return args[2]
		}
	}
	return nil
}

func simplifyLog(x *node) *node {
	if log := knownLog(x); log != nil {
		return log
	}
	if y := undo(x, vec.Exp); y != nil {
		return y
	}
	if y := undo(x, vec.Sigmoid); y != nil {
		return neg(softplus(neg(y)))
	}
	switch {
	case x.isOp(vec.Sqrt):
		return scaled(0.5, apply(vec.Log, x.args[0]))
	case x.isOp(vec.Sub) && x.args[0].is(1):
		return apply(vec.Log1p, neg(x.args[1]))
	}
	return nil
}

func simplifyLog1p(x *node) *node {
	if y := undo(x, vec.Exp); y != nil {
		return softplus(y)
	}
	if x.isOp(vec.Neg) {
		if y := undo(x.args[0], vec.Sigmoid); y != nil {
			return neg(softplus(y))
		}
	}
	return nil
}

func simplifySum(op vec.Op, a, b *node) *node {
	switch {
	case b.is(0):
		return a
	case a.is(0) && op == vec.Add:
		return b
	case a.is(0) && b.varies():
		return neg(b)
	case b.isOp(vec.Neg) && op == vec.Add:
		return sub(a, b.args[0])
	case b.isOp(vec.Neg):
		return add(a, b.args[0])
	case a.isOp(vec.Neg) && op == vec.Add:
		return sub(b, a.args[0])
	case a.isOp(vec.Neg):
		return neg(add(a.args[0], b))
	}
	return nil
}

func simplifyProduct(op vec.Op, a, b *node) *node {
	ordinary := func(x float64) bool { return x != 0 && math.Abs(x) <= math.MaxFloat64 }
	divides := op == vec.Div || op == vec.DivZ
	switch {
	case !a.varies() && !b.varies():
		return nil
	case op == vec.MulZ && b.is(0), (op == vec.MulZ || op == vec.DivZ) && a.is(0):
		return number(0)
	case op == vec.MulZ && (a.all(ordinary) || b.all(ordinary)):
		return mul(a, b)
	case op == vec.DivZ && (a.all(ordinary) || b.all(ordinary)):
		return div(a, b)
	case b.is(1):
		return a
	case b.is(-1):
		return neg(a)
	case !divides && !b.varies():
		return apply(op, b, a) // constants go first
	case !divides && a.is(1):
		return b
	case !divides && a.is(-1):
		return neg(b)
	// Signs move onto a constant or outwards, where a sum can absorb them.
	case b.isOp(vec.Neg) && !a.varies(), a.isOp(vec.Neg) && (!b.varies() || b.isOp(vec.Neg)):
		return apply(op, neg(a), neg(b))
	case a.isOp(vec.Neg):
		return neg(apply(op, a.args[0], b))
	case b.isOp(vec.Neg):
		return neg(apply(op, a, b.args[0]))
	}
	return nil
}
