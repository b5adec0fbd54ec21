package main

// A formula computes an elementwise kernel from the items of A, B and C.
type formula struct {
	operands []string
	of       func(g *arith, x []value) value
}

func unary(f func(g *arith, a value) value) formula {
	return formula{[]string{"A"}, func(g *arith, x []value) value { return f(g, x[0]) }}
}

func binary(f func(g *arith, a, b value) value) formula {
	return formula{[]string{"A", "B"}, func(g *arith, x []value) value { return f(g, x[0], x[1]) }}
}

func ternary(f func(g *arith, a, b, c value) value) formula {
	return formula{[]string{"A", "B", "C"}, func(g *arith, x []value) value { return f(g, x[0], x[1], x[2]) }}
}

func (op unaryOp) formula() formula {
	return unary(func(g *arith, a value) value { return g.unary(op, a) })
}

func (op binaryOp) formula() formula {
	return binary(func(g *arith, a, b value) value { return g.binary(op, nil, a, b) })
}

func (p predicate) formula() formula {
	return binary(func(g *arith, a, b value) value { return g.keep(g.compare(a, p, b), g.number(1)) })
}

func ofNegAbs(f func(*arith, value) value) formula {
	return unary(func(g *arith, a value) value { return f(g, g.negAbs(a)) })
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

var elementwiseTable = []elementwise{
	{op: "Copy", quick: unary((*arith).load)},
	{op: "Neg", quick: opNeg.formula()},
	{op: "Abs", quick: opAbs.formula()},
	{op: "Floor", quick: opFloor.formula()},
	{op: "Sqrt", quick: opSqrt.formula()},
	{op: "Exp", quick: unary(quickExp), careful: unary(exp), long: true},
	{op: "ExpNegAbs", quick: ofNegAbs(quickExp), careful: ofNegAbs(exp), long: true},
	{op: "Log", quick: unary(quickLog), careful: unary(log), long: true},
	{op: "Log1p", quick: unary(quickLog1p), careful: unary(log1p), long: true},
	{op: "Add", quick: opAdd.formula()},
	{op: "Sub", quick: opSub.formula()},
	{op: "Mul", quick: opMul.formula()},
	{op: "Div", quick: opDiv.formula()},
	{op: "MulZ", quick: binary(quickMulZ), careful: binary(mulZ)},
	{op: "DivZ", quick: binary(divZ)},
	{op: "Max", quick: opMax.formula()},
	{op: "Min", quick: opMin.formula()},
	{op: "Less", quick: less.formula()},
	{op: "LessEqual", quick: lessEqual.formula()},
	{op: "Equal", quick: equal.formula()},
	{op: "Sigmoid", quick: binary(sigmoid)},
	{op: "Softplus", quick: binary(softplus), long: true},
	{op: "Where", quick: ternary(func(g *arith, a, b, c value) value { return g.choose(g.isZero(a), c, b) })},
	{op: "MulAdd", quick: ternary((*arith).mulAdd)},
	{op: "MulSub", quick: ternary(func(g *arith, a, b, c value) value { return g.fused(timesMinus, a, b, c) })},
	{op: "NegMulAdd", quick: ternary(func(g *arith, a, b, c value) value { return g.minusProduct(c, a, b) })},
	{op: "MulZAdd", quick: ternary(quickMulZAdd), careful: ternary(mulZAdd)},
}

// Zero has only to win where plain arithmetic gives NaN.

func quickMulZ(g *arith, a, b value) value       { return g.escapeIfNaN(g.mul(a, b)) }
func quickMulZAdd(g *arith, a, b, c value) value { return g.escapeIfNaN(g.mulAdd(a, b, c)) }

func mulZ(g *arith, a, b value) value { return zeroWins(g, g.mul(a, b), a, b, g.number(0)) }

func mulZAdd(g *arith, a, b, c value) value {
	return zeroWins(g, g.mulAdd(g.variable(a), b, c), a, b, c)
}

// zeroWins replaces each NaN of plain by instead, where a or b is 0.
func zeroWins(g *arith, plain, a, b, instead value) value {
	return g.choose(g.isNaN(plain), g.choose(g.either(g.isZero(a), g.isZero(b)), instead, plain), plain)
}

func divZ(g *arith, a, b value) value {
	a = g.load(a)
	return g.keep(g.compare(a, notEqual, g.number(0)), g.div(a, b))
}

func sigmoid(g *arith, a, b value) value {
	b, one := g.load(b), g.number(1)
	return g.div(g.choose(g.compare(g.number(0), less, a), one, b), g.add(one, b))
}

func elementwiseKernels(f *file) {
	for _, k := range elementwiseTable {
		f.kernel(k.op, k.emit)
	}
}

func (k elementwise) emit(g *gen) {
	operands := append([]string{"Dst"}, k.quick.operands...)
	apply := func(f formula, x []value) { g.store(x[0], f.of(g.arith, x[1:])) }
	single := func(x []value) {
		if k.careful.of == nil {
			apply(k.quick, x)
		} else {
			g.orElse(func() { apply(k.quick, x) }, func() { apply(k.careful, x) })
		}
	}
	size := g.set.together * g.width / lanes
	if !k.long || size == 1 {
		g.eachItem(operands, func(items []address) {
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
		g.skip(items, cursors...)
	})
}
