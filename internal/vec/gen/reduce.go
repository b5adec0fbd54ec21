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

func (g *gen) reductionKernels() {
	a, ab := []string{"A"}, []string{"A", "B"}
	g.reduction("Sum", a, func() fold { return g.sumOf(unary(g.load)) }, formula{})
	g.reduction("SumMul", ab, g.sumOfProducts, formula{})
	g.reduction("SumMulZ", ab, g.sumOfProducts, binary(g.mulZ))
	g.reduction("SumLog", a, g.sumOfLogs, unary(g.log))
	g.reduction("SumSoftplus", ab, g.sumOfSoftplus, formula{})
}

// reduction emits a kernel. If there is a careful formula, lanes whose total is
// NaN get the plain sum of that instead.
func (g *gen) reduction(op string, operands []string, begin func() fold, careful formula) {
	reduce := func(f fold, size int) value {
		cursors := g.cursors(operands, size)
		take := func(count int) {
			items := make([][]value, count)
			for i := range items {
				for _, c := range cursors {
					items[i] = append(items[i], g.blocks(c.item(i)))
				}
			}
			f.take(items)
			g.advance(count, cursors...)
		}
		if size == 1 {
			g.repeat(g.count(), func() { take(1) })
		} else {
			g.inGroups(g.count(), size, take)
		}
		return f.total()
	}
	g.kernel(op, func() {
		total := reduce(begin(), groupSize)
		if careful.of != nil {
			g.orElse(func() { g.escapeIfNaN(total) }, func() {
				again := reduce(g.sumOf(careful), 1)
				g.move(total, g.choose(g.isNaN(total), again, total))
			})
		}
		dst := g.blocks(address(g.start("Dst")))
		g.store(dst, g.add(total, dst))
	})
}

// pairwise combines f of each item in a balanced tree.
func pairwise(items [][]value, f func([]value) value, combine func(a, b value) value) value {
	if len(items) == 1 {
		return f(items[0])
	}
	return combine(pairwise(items[:len(items)/2], f, combine), pairwise(items[len(items)/2:], f, combine))
}

func (g *gen) zeros() (v value) {
	for range lanes / g.width {
		v = append(v, g.number(0)...)
	}
	return v
}

func (g *gen) sumOf(f formula) fold {
	sum := g.zeros()
	return fold{
		func(items [][]value) { g.into(sum, g.VADDPD, sum, pairwise(items, f.of, g.add)) },
		func() value { return sum },
	}
}

func (g *gen) sumOfProducts() fold {
	sum := g.zeros()
	return fold{func(items [][]value) { g.addProducts(sum, items) }, func() value { return sum }}
}

// addProducts adds the product of each pair to sum.
func (g *gen) addProducts(sum value, pairs [][]value) {
	group := g.mul(pairs[0][0], pairs[0][1])
	for _, x := range pairs[1:] {
		group = g.plusProduct(group, x[0], x[1])
	}
	g.into(sum, g.VADDPD, sum, group)
}

// A product is a running product of positive numbers, held as mantissa 2^exponent
// so that it cannot overflow.
type product struct {
	mantissa, exponent value
	poison             value // NaN once a factor was too large or NaN; until then, whatever was added to it
}

func (g *gen) newProduct() product { return product{g.variable(g.number(1)), g.zeros(), g.zeros()} }

func (g *gen) multiply(p product, factor value) {
	x := g.mul(p.mantissa, factor)
	g.plusProduct(p.poison, x, g.number(0))
	g.into(p.exponent, g.VPADDQ, p.exponent, g.subInt(g.shiftRight(x, mantissaBits), g.bits(exponentBias)))
	g.into(p.mantissa, g.VORPD, g.and(x, g.bits(mantissaMask)), g.bits(oneBits))
}

func (g *gen) logOf(p product) value { return g.add(g.logScaled(p.mantissa, p.exponent), p.poison) }

func (g *gen) sumOfLogs() fold {
	// A group of items that are all this large cannot underflow.
	const safe = 1.0 / (1 << (1000 / groupSize))
	p, least := g.newProduct(), g.variable(g.number(1))
	return fold{
		func(items [][]value) {
			g.multiply(p, pairwise(items, func(x []value) value {
				a := g.load(x[0])
				g.into(least, g.VMINPD, least, a)
				return a
			}, g.mul))
		},
		func() value {
			return g.choose(g.compare(least, less, g.number(safe)), g.number(math.NaN()), g.logOf(p))
		},
	}
}

func (g *gen) sumOfSoftplus() fold {
	p, zero, one := g.newProduct(), g.number(0), g.number(1)
	return fold{
		func(items [][]value) {
			g.into(p.poison, g.VADDPD, p.poison, pairwise(items, func(x []value) value {
				return g.larger(zero, x[0])
			}, g.add))
			g.multiply(p, pairwise(items, func(x []value) value { return g.add(one, x[1]) }, g.mul))
		},
		func() value { return g.logOf(p) },
	}
}
