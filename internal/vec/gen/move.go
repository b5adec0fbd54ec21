package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (g *gen) moveKernels() {
	g.kernel("Splat", func() {
		g.eachItem([]string{"Dst", "A"}, func(x []Mem) { g.store(g.blocks(x[0]), g.splat(x[1])) })
	})
	g.kernel("Gather", func() {
		table := g.start("A")
		g.eachItem([]string{"Dst", "B"}, func(x []Mem) { g.store(g.blocks(x[0]), g.indexed(table, g.index(x[1]))) })
	})
	g.kernel("Scatter", func() {
		table := g.start("Dst")
		g.eachItem([]string{"A", "B"}, func(x []Mem) {
			d := g.indexed(table, g.index(x[1]))
			g.store(d, g.add(d, g.blocks(x[0])))
		})
	})
	g.kernel("ScatterRuns", g.scatterRuns)
	g.kernel("SubIndexed", g.subIndexed)
	g.kernel("Recur", g.recur)
}

func address(pointer reg.Register) Mem { return Mem{Base: pointer} }

func (g *gen) index(at Mem) reg.GPVirtual {
	i := g.GP64()
	g.MOVLQSX(at, i)
	return i
}

// indexed is block i of a table.
func (g *gen) indexed(table, i reg.Register) value {
	offset := g.fetch(i)
	g.SHLQ(U8(bits.TrailingZeros(blockBytes)), offset)
	return g.blocks(address(table).Idx(offset, 1))
}

// scatterRuns keeps a block of Dst in registers for as long as the index stays the same.
func (g *gen) scatterRuns() {
	table, cursors, n := g.start("Dst"), g.cursors([]string{"A", "B"}, 1), g.count()
	a, indices := cursors[0].item(0), cursors[1].item(0)
	run, same, flush := g.label("run"), g.label("same"), g.label("flush")
	g.Label(run)
	i := g.index(indices)
	d := g.indexed(table, i)
	sum := g.load(d)
	g.Label(same)
	g.into(sum, g.VADDPD, sum, g.blocks(a))
	g.advance(1, cursors...)
	g.DECQ(n)
	g.JEQ(LabelRef(flush))
	g.CMPL(indices, i.As32())
	g.JEQ(LabelRef(same))
	g.Label(flush)
	g.store(d, sum)
	g.TESTQ(n, n)
	g.JNE(LabelRef(run))
}

func (g *gen) subIndexed() {
	dst, a, b, inner := g.start("Dst"), g.start("A"), g.start("B"), g.fetch(field("C", "inner"))
	g.eachItem([]string{"C"}, func(x []Mem) {
		d := g.indexed(dst, g.index(x[0]))
		left, right := g.indexed(a, g.index(x[0].Idx(inner, 1))), g.indexed(b, g.index(x[0].Idx(inner, 2)))
		g.store(d, g.minusProduct(d, left, right))
	})
}

func (g *gen) recur() {
	carry := g.load(g.blocks(address(g.startOrZero("C"))))
	g.eachItem([]string{"Dst", "A", "B"}, func(x []Mem) {
		a, b := g.blocks(x[1]), g.blocks(x[2])
		g.orElse(
			func() { g.move(carry, g.quickMulZAdd(a, carry, b)) },
			func() { g.move(carry, g.mulZAdd(a, carry, b)) },
		)
		g.store(g.blocks(x[0]), carry)
	})
}
