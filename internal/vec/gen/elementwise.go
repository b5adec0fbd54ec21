package main

import . "github.com/mmcloughlin/avo/operand"

// A formula computes an elementwise kernel from the items of A, B and C.
type formula struct {
	operands []string
	of       func(x []value) value
}

func unary(f func(a value) value) formula {
	return formula{[]string{"A"}, func(x []value) value { return f(x[0]) }}
}

func binary(f func(a, b value) value) formula {
	return formula{[]string{"A", "B"}, func(x []value) value { return f(x[0], x[1]) }}
}

func ternary(f func(a, b, c value) value) formula {
	return formula{[]string{"A", "B", "C"}, func(x []value) value { return f(x[0], x[1], x[2]) }}
}

type elementwise struct {
	op    string
	quick formula
	// careful is for blocks on which quick escapes. In a lane that gave no cause
	// for that, the two must agree bit for bit.
	careful formula
	// long formulas are run on several items at once, to hide their latency.
	long bool
}

func (g *gen) elementwiseTable() []elementwise {
	ofNegAbs := func(f func(value) value) formula {
		return unary(func(a value) value { return f(g.negAbs(a)) })
	}
	truth := func(p predicate) formula {
		return binary(func(a, b value) value { return g.keep(g.compare(a, p, b), g.number(1)) })
	}
	keepingNaN := func(f func(a, b value) value) formula {
		return binary(func(a, b value) value {
			a = g.load(a)
			return g.choose(g.isNaN(a), a, f(a, b))
		})
	}
	return []elementwise{
		{op: "Copy", quick: unary(g.load)},
		{op: "Neg", quick: unary(g.neg)},
		{op: "Abs", quick: unary(g.abs)},
		{op: "Floor", quick: unary(g.floor)},
		{op: "Sqrt", quick: unary(g.sqrt)},
		{op: "Exp", quick: unary(g.quickExp), careful: unary(g.exp), long: true},
		{op: "ExpNegAbs", quick: ofNegAbs(g.quickExp), careful: ofNegAbs(g.exp), long: true},
		{op: "Log", quick: unary(g.quickLog), careful: unary(g.log), long: true},
		{op: "Log1p", quick: unary(g.quickLog1p), careful: unary(g.log1p), long: true},
		{op: "Add", quick: binary(g.add)},
		{op: "Sub", quick: binary(g.sub)},
		{op: "Mul", quick: binary(g.mul)},
		{op: "Div", quick: binary(g.div)},
		{op: "MulZ", quick: binary(g.quickMulZ), careful: binary(g.mulZ)},
		{op: "DivZ", quick: binary(g.divZ)},
		{op: "Max", quick: keepingNaN(g.larger)},
		{op: "Min", quick: keepingNaN(g.smaller)},
		{op: "Less", quick: truth(less)},
		{op: "LessEqual", quick: truth(lessEqual)},
		{op: "Equal", quick: truth(equal)},
		{op: "Sigmoid", quick: binary(g.sigmoid)},
		{op: "Softplus", quick: binary(g.softplus), long: true},
		{op: "Where", quick: ternary(func(a, b, c value) value { return g.choose(g.isZero(a), c, b) })},
		{op: "MulAdd", quick: ternary(g.mulAdd)},
		{op: "MulSub", quick: ternary(func(a, b, c value) value { return g.fused(g.VFMSUB213PD, a, b, c) })},
		{op: "NegMulAdd", quick: ternary(func(a, b, c value) value { return g.minusProduct(c, a, b) })},
		{op: "MulZAdd", quick: ternary(g.quickMulZAdd), careful: ternary(g.mulZAdd)},
	}
}

// Zero has only to win where plain arithmetic gives NaN.

func (g *gen) quickMulZ(a, b value) value       { return g.escapeIfNaN(g.mul(a, b)) }
func (g *gen) quickMulZAdd(a, b, c value) value { return g.escapeIfNaN(g.mulAdd(a, b, c)) }

func (g *gen) mulZ(a, b value) value { return g.zeroWins(g.mul(a, b), a, b, g.number(0)) }

func (g *gen) mulZAdd(a, b, c value) value {
	return g.zeroWins(g.mulAdd(g.variable(a), b, c), a, b, c)
}

// zeroWins replaces each NaN of plain by instead, where a or b is 0.
func (g *gen) zeroWins(plain, a, b, instead value) value {
	return g.choose(g.isNaN(plain), g.choose(g.either(g.isZero(a), g.isZero(b)), instead, plain), plain)
}

func (g *gen) divZ(a, b value) value {
	a = g.load(a)
	return g.keep(g.compare(a, notEqual, g.number(0)), g.div(a, b))
}

func (g *gen) sigmoid(a, b value) value {
	b, one := g.load(b), g.number(1)
	return g.div(g.choose(g.compare(g.number(0), less, a), one, b), g.add(one, b))
}

func (g *gen) elementwiseKernels() {
	for _, k := range g.elementwiseTable() {
		g.kernel(k.op, func() { g.elementwise(k) })
	}
}

func (g *gen) elementwise(k elementwise) {
	operands := append([]string{"Dst"}, k.quick.operands...)
	apply := func(f formula, x []value) { g.store(x[0], f.of(x[1:])) }
	single := func(x []value) {
		if k.careful.of == nil {
			apply(k.quick, x)
		} else {
			g.orElse(func() { apply(k.quick, x) }, func() { apply(k.careful, x) })
		}
	}
	size := g.together * g.width / lanes
	if !k.long || size == 1 {
		g.eachItem(operands, func(items []Mem) {
			var x []value
			for _, item := range items {
				x = append(x, g.blocks(item))
			}
			single(x)
		})
		return
	}
	cursors := g.cursors(operands, size)
	g.inGroups(g.count(), size, func(items int) {
		x := make([]value, len(cursors))
		for j, c := range cursors {
			for i := range items {
				x[j] = append(x[j], g.blocks(c.item(i))...)
			}
		}
		if items == 1 {
			single(x)
		} else {
			apply(k.quick, x)
		}
		g.advance(items, cursors...)
	})
}
