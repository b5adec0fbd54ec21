package main

func moveKernels(f *file) {
	f.kernel("Splat", func(g *gen) {
		g.eachItem([]string{"Dst", "A"}, func(x []address) { g.store(g.blocks(x[0]), g.splat(x[1])) })
	})
	f.kernel("Gather", func(g *gen) {
		table := g.start("A")
		g.eachItem([]string{"Dst", "B"}, func(x []address) { g.store(g.blocks(x[0]), indexed(g, table, x[1])) })
	})
	f.kernel("Scatter", func(g *gen) {
		table := g.start("Dst")
		g.eachItem([]string{"A", "B"}, func(x []address) {
			d := indexed(g, table, x[1])
			g.store(d, g.add(d, g.blocks(x[0])))
		})
	})
	f.kernel("ScatterRuns", scatterRuns)
	f.kernel("SubIndexed", subIndexed)
	f.kernel("Recur", recur)
}

// indexed is the block of a table whose index lies at an address.
func indexed(g *gen, table register, index address) value {
	return g.blocks(g.blockAt(table, g.derive(setIndex, index)))
}

// scatterRuns keeps a block of Dst in registers for as long as the index stays the same.
func scatterRuns(g *gen) {
	table, cursors, n := g.start("Dst"), g.cursors([]string{"A", "B"}, 1), g.count()
	a, indices := cursors[0].item(0), cursors[1].item(0)
	run, same, flush := g.newLabel("run"), g.newLabel("same"), g.newLabel("flush")
	g.label(run, false)
	i := g.derive(setIndex, indices)
	d := g.blocks(g.blockAt(table, i))
	sum := g.load(d)
	g.label(same, false)
	g.update(sum, opAdd, g.blocks(a))
	g.skip(1, cursors...)
	g.countDown(n, ifEqual, flush)
	g.integer(compareIndex, indices, i)
	g.jump(ifEqual, same)
	g.label(flush, false)
	g.store(d, sum)
	g.jumpIf(n, ifNotEqual, immediate(0), run)
}

func subIndexed(g *gen) {
	dst, a, b, inner := g.start("Dst"), g.start("A"), g.start("B"), stride{1: g.fetch(field("C", "inner"))}
	g.eachItem([]string{"C"}, func(x []address) {
		d := indexed(g, dst, x[0])
		left, right := indexed(g, a, x[0].stepped(inner, 1)), indexed(g, b, x[0].stepped(inner, 2))
		g.store(d, g.minusProduct(d, left, right))
	})
}

func recur(g *gen) {
	carry := g.load(g.blocks(pointee(g.startOrZero("C"))))
	g.eachItem([]string{"Dst", "A", "B"}, func(x []address) {
		a, b := g.blocks(x[1]), g.blocks(x[2])
		g.orElse(
			func() { g.move(carry, quickMulZAdd(g.arith, a, carry, b)) },
			func() { g.move(carry, mulZAdd(g.arith, a, carry, b)) },
		)
		g.store(g.blocks(x[0]), carry)
	})
}
