package main

import "fmt"

// A matrixProduct describes d = c ± Σₖ a[k] B[k], for each row of A.
type matrixProduct struct {
	op         string
	entry      func(*arith, address) value // reads an entry of A
	accumulate fusion
	initial    string // the operand that holds c, if any
	// transposed swaps rows with terms: the rows lie along the inner strides.
	transposed bool
}

func productKernels(f *file) {
	number := (*arith).splat
	block := func(g *arith, at address) value { return g.blocks(at) }
	for _, p := range []matrixProduct{
		{op: "MatVec", entry: number, accumulate: addProduct, initial: "C"},
		{op: "VecMat", entry: number, accumulate: addProduct, initial: "Dst", transposed: true},
		{op: "LaneMatVec", entry: block, accumulate: addProduct},
		{op: "LaneMatSub", entry: block, accumulate: subtractProduct, initial: "C"},
	} {
		f.kernel(p.op, p.emit)
	}
	f.kernel("Horner", hornerKernel)
}

// hornerKernel fills eight registers with sums, which is enough to keep the multipliers busy.
func hornerKernel(g *gen) {
	size := 8 * g.width / lanes
	dst, a := g.start("Dst"), g.cursor(g.start("A"), field("A", "step"), size)
	dstStep, termStep := g.handy(field("Dst", "step")), g.handy(field("B", "inner"))
	g.inGroups(g.count(), size, func(items int) {
		sums, x := make([]value, items), make([]value, items)
		for i := range sums {
			sums[i], x[i] = g.zeros(), g.blocks(a.item(i))
			if g.set.loadStore {
				x[i] = g.load(x[i])
			}
		}
		eachTerm(g, g.fetch(field("Inner")), termStep, func(b address) {
			coefficient := g.splat(b)
			for i, sum := range sums {
				g.fused(hornerStep, sum, coefficient, x[i])
			}
		})
		storeAll(g, sums, dst, dstStep)
		g.skip(items, a)
	})
}

// eachTerm runs body on the addresses of n parts of B, possibly none, that lie a step apart. It uses up n.
func eachTerm(g *gen, n register, step scalar, body func(b address)) {
	done, b := g.newLabel("summed"), g.start("B")
	g.jumpIf(n, ifEqual, immediate(0), done)
	g.repeat(n, func() {
		body(pointee(b))
		g.integer(increase, b, step)
	})
	g.label(done, false)
}

// storeAll writes blocks a step apart, and moves dst past them.
func storeAll(g *gen, blocks []value, dst register, step scalar) {
	for _, v := range blocks {
		g.store(g.blocks(pointee(dst)), v)
		g.integer(increase, dst, step)
	}
}

// emit sums several rows at once, which shares the loads of B and gives the
// multipliers independent work. There is a loop for each height of tile, and
// each adds a row's terms in the same order.
func (p matrixProduct) emit(g *gen) {
	rowStride, termStride := "step", "inner"
	rowCount, termCount := g.count, func() register { return g.fetch(field("Inner")) }
	if p.transposed {
		rowStride, termStride, rowCount, termCount = termStride, rowStride, termCount, rowCount
	}
	rows, dst := rowCount(), g.start("Dst")
	dstStep, termStep := g.handy(field("Dst", rowStride)), g.handy(field("B", termStride))
	initial := g.zeros
	if p.initial != "" {
		c, step := g.startOrZero(p.initial), g.handy(field(p.initial, rowStride))
		initial = func() value {
			v := g.load(g.blocks(pointee(c)))
			g.integer(increase, c, step)
			return v
		}
	}
	a := g.cursor(g.start("A"), field("A", rowStride), g.set.rows)

	inTiles(g, rows, func(height int) {
		sums := make([]value, height)
		for i := range sums {
			sums[i] = initial()
		}
		column, along := cursor{g.fetch(a.pointer), a.stride}, g.fetch(field("A", termStride))
		eachTerm(g, termCount(), termStep, func(b address) {
			factor := g.load(g.blocks(b))
			for i, sum := range sums {
				g.fused(p.accumulate, sum, factor, p.entry(g.arith, column.item(i)))
			}
			g.integer(increase, column.pointer, along)
		})
		storeAll(g, sums, dst, dstStep)
		g.skip(height, a)
	})
	g.reclaim()
}

// inTiles runs tile on any number of rows, as many at a time as the instruction set allows. It uses up rows.
func inTiles(g *gen, rows register, tile func(height int)) {
	full := g.set.rows
	heightLabel := func(height int) string { return fmt.Sprint("rows", height) }
	g.label("choose", false)
	g.jumpIf(rows, ifGreater, immediate(full+2), heightLabel(full))
	for height := 1; height <= full; height++ {
		g.jumpIf(rows, ifEqual, immediate(height), heightLabel(height))
	}
	// A full tile would leave one or two rows, which take nearly as long as four.
	g.jump(ifGreater, heightLabel(full-2))
	g.jump(always, "finished")
	for height := full; height > 0; height-- {
		g.label(heightLabel(height), false)
		tile(height)
		g.integer(subtract, rows, immediate(height))
		g.jump(ifNotEqual, "choose")
		g.jump(always, "finished")
	}
	g.label("finished", false)
}
