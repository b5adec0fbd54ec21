package main

import "math"

// groupSize is how many items a reduction combines before it touches its
// running total, whose latency would otherwise set the pace.
const groupSize = 4

// A fold is a reduction under way.
type fold struct {
	take  func(items [][]value) // takes in a group; items[i][j] is from operand j
	total func() value
}

type reduction struct {
	op       string
	operands []string
	begin    func(*arith) fold
	// If there is a careful formula, lanes whose total is NaN get the plain sum of that instead.
	careful formula
}

func reductionKernels(f *file) {
	a, ab := []string{"A"}, []string{"A", "B"}
	for _, r := range []reduction{
		{op: "Sum", operands: a, begin: unary((*arith).load).sum},
		{op: "SumMul", operands: ab, begin: sumOfProducts},
		{op: "SumMulZ", operands: ab, begin: sumOfProducts, careful: binary(mulZ)},
		{op: "SumLog", operands: a, begin: sumOfLogs, careful: unary(log)},
		{op: "SumSoftplus", operands: ab, begin: sumOfSoftplus},
	} {
		f.kernel(r.op, r.emit)
	}
}

func (r reduction) emit(g *gen) {
	total := r.reduce(g, r.begin(g.arith), groupSize)
	if r.careful.of != nil {
		g.orElse(func() { g.escapeIfNaN(total) }, func() {
			again := r.reduce(g, r.careful.sum(g.arith), 1)
			g.move(total, g.choose(g.isNaN(total), again, total))
		})
	}
	dst := g.blocks(pointee(g.start("Dst")))
	g.store(dst, g.add(total, dst))
}

// reduce gives all the items to f, in groups of a size.
func (r reduction) reduce(g *gen, f fold, size int) value {
	cursors := g.cursors(r.operands, size)
	take := func(count int) {
		items := make([][]value, count)
		for i := range items {
			for _, c := range cursors {
				items[i] = append(items[i], g.blocks(c.item(i)))
			}
		}
		f.take(items)
		g.skip(count, cursors...)
	}
	if size == 1 {
		g.repeat(g.count(), func() { take(1) })
	} else {
		g.inGroups(g.count(), size, take)
	}
	return f.total()
}

// pairwise combines f of each item in a balanced tree.
func pairwise(items [][]value, f func([]value) value, combine func(a, b value) value) value {
	if len(items) == 1 {
		return f(items[0])
	}
	return combine(pairwise(items[:len(items)/2], f, combine), pairwise(items[len(items)/2:], f, combine))
}

// sum is the fold that adds up a formula.
func (f formula) sum(g *arith) fold {
	sum, term := g.zeros(), func(x []value) value { return f.of(g, x) }
	return fold{
		func(items [][]value) { g.update(sum, opAdd, pairwise(items, term, g.add)) },
		func() value { return sum },
	}
}

func sumOfProducts(g *arith) fold {
	sum := g.zeros()
	return fold{func(items [][]value) { addProducts(g, sum, items) }, func() value { return sum }}
}

// addProducts adds the product of each pair to sum.
func addProducts(g *arith, sum value, pairs [][]value) {
	group := g.mul(pairs[0][0], pairs[0][1])
	for _, x := range pairs[1:] {
		group = g.plusProduct(group, x[0], x[1])
	}
	g.update(sum, opAdd, group)
}

// A product is a running product of positive numbers, held as mantissa 2^exponent
// so that it cannot overflow.
type product struct {
	mantissa, exponent value
	poison             value // NaN once a factor was too large or NaN; until then, whatever was added to it
}

func newProduct(g *arith) product { return product{g.variable(g.number(1)), g.zeros(), g.zeros()} }

func (p product) multiply(g *arith, factor value) {
	x := g.mul(p.mantissa, factor)
	g.plusProduct(p.poison, x, g.number(0))
	g.update(p.exponent, opAddInt, g.subInt(g.shiftRight(x, mantissaBits), g.bits(exponentBias)))
	g.binary(opOr, p.mantissa, g.and(x, g.bits(mantissaMask)), g.bits(oneBits))
}

func (p product) log(g *arith) value { return g.add(logScaled(g, p.mantissa, p.exponent), p.poison) }

func sumOfLogs(g *arith) fold {
	// A group of items that are all this large cannot underflow.
	const safe = 1.0 / (1 << (1000 / groupSize))
	p, least := newProduct(g), g.variable(g.number(1))
	return fold{
		func(items [][]value) {
			p.multiply(g, pairwise(items, func(x []value) value {
				a := g.load(x[0])
				g.update(least, opSmaller, a)
				return a
			}, g.mul))
		},
		func() value {
			return g.choose(g.compare(least, less, g.number(safe)), g.number(math.NaN()), p.log(g))
		},
	}
}

func sumOfSoftplus(g *arith) fold {
	p, zero, one := newProduct(g), g.number(0), g.number(1)
	return fold{
		func(items [][]value) {
			g.update(p.poison, opAdd, pairwise(items, func(x []value) value { return g.larger(zero, x[0]) }, g.add))
			p.multiply(g, pairwise(items, func(x []value) value { return g.add(one, x[1]) }, g.mul))
		},
		func() value { return p.log(g) },
	}
}
