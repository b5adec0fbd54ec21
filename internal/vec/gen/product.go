package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A matrixProduct describes d = c ± Σₖ a[k] B[k], for each row of A.
type matrixProduct struct {
	op         string
	entry      func(Mem) value // reads an entry of A
	accumulate func(sum, a, b value) value
	initial    string // the operand that holds c, if any
	// transposed swaps rows with terms: the rows lie along the inner strides.
	transposed bool
}

func (g *gen) productKernels() {
	number := func(m Mem) value { return g.splat(m) }
	block := func(m Mem) value { return g.blocks(m) }
	for _, p := range []matrixProduct{
		{op: "MatVec", entry: number, accumulate: g.plusProduct, initial: "C"},
		{op: "VecMat", entry: number, accumulate: g.plusProduct, initial: "Dst", transposed: true},
		{op: "LaneMatVec", entry: block, accumulate: g.plusProduct},
		{op: "LaneMatSub", entry: block, accumulate: g.minusProduct, initial: "C"},
	} {
		g.kernel(p.op, func() { g.matrixProduct(p) })
	}
	g.kernel("Horner", g.hornerKernel)
}

// hornerKernel fills eight registers with sums, which is enough to keep the multipliers busy.
func (g *gen) hornerKernel() {
	size := 8 * g.width / lanes
	dst, a := g.start("Dst"), g.cursor(g.start("A"), field("A", "step"), size)
	g.inGroups(g.count(), size, func(items int) {
		sums := make([]value, items)
		for i := range sums {
			sums[i] = g.zeros()
		}
		g.eachTerm(g.fetch(field("Inner")), "inner", func(b Mem) {
			coefficient := g.splat(b)
			for i, sum := range sums {
				g.fused(g.VFMADD132PD, sum, coefficient, g.blocks(a.item(i)))
			}
		})
		for _, sum := range sums {
			g.store(g.blocks(address(dst)), sum)
			g.ADDQ(field("Dst", "step"), dst)
		}
		g.advance(items, a)
	})
}

// eachTerm runs body on the addresses of n parts of B, possibly none, that lie along the named stride. It uses up n.
func (g *gen) eachTerm(n reg.Register, stride string, body func(b Mem)) {
	done, b := g.label("summed"), g.start("B")
	g.TESTQ(n, n)
	g.JEQ(LabelRef(done))
	g.repeat(n, func() {
		body(address(b))
		g.ADDQ(field("B", stride), b) // no register is left for it
	})
	g.Label(done)
}

// matrixProduct sums several rows at once, which shares the loads of B and
// gives the multipliers independent work. There is a loop for each height of
// tile, and each adds a row's terms in the same order.
func (g *gen) matrixProduct(p matrixProduct) {
	rowStride, termStride := "step", "inner"
	rowCount, termCount := g.count, func() reg.Register { return g.fetch(field("Inner")) }
	if p.transposed {
		rowStride, termStride, rowCount, termCount = termStride, rowStride, termCount, rowCount
	}
	rows, dst := rowCount(), g.start("Dst")
	var c reg.Register
	if p.initial != "" {
		c = g.startOrZero(p.initial)
	}
	a := g.cursor(g.start("A"), field("A", rowStride), g.rows)

	tile := func(height int) {
		sums := make([]value, height)
		for i := range sums {
			if c == nil {
				sums[i] = g.zeros()
				continue
			}
			sums[i] = g.load(g.blocks(address(c)))
			g.ADDQ(field(p.initial, rowStride), c)
		}
		column, along := cursor{g.fetch(a.pointer), a.steps}, g.fetch(field("A", termStride))
		g.eachTerm(termCount(), termStride, func(b Mem) {
			factor := g.load(g.blocks(b))
			for i, sum := range sums {
				p.accumulate(sum, factor, p.entry(column.item(i)))
			}
			g.ADDQ(along, column.pointer)
		})
		for _, sum := range sums {
			g.store(g.blocks(address(dst)), sum)
			g.ADDQ(field("Dst", rowStride), dst)
		}
		g.advance(height, a)
		g.SUBQ(U8(height), rows)
	}

	heightLabel := func(height int) string { return fmt.Sprint("rows", height) }
	g.Label("choose")
	g.CMPQ(rows, U8(g.rows+2))
	g.JGT(LabelRef(heightLabel(g.rows)))
	for height := 1; height <= g.rows; height++ {
		g.CMPQ(rows, U8(height))
		g.JEQ(LabelRef(heightLabel(height)))
	}
	// A full tile would leave one or two rows, which take nearly as long as four.
	g.JGT(LabelRef(heightLabel(g.rows - 2)))
	g.JMP(LabelRef("finished"))
	for height := g.rows; height > 0; height-- {
		g.Label(heightLabel(height))
		tile(height)
		g.JNE(LabelRef("choose"))
		g.JMP(LabelRef("finished"))
	}
	g.Label("finished")
	g.MOVQ(lastCall, lastRegister) // which frees it for the loops above
}
