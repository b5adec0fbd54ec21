package main

// These functions take pointers and a number of blocks, which is at least 1.
// Their callers in Go check the lengths and see to what is left over.
func sliceFunctions(f *file) {
	const transposes = "func(mixed *float64, rows *[8][]float64, blocks int)"
	for _, s := range []struct {
		name, signature string
		body            func(*gen)
	}{
		{"dot", "func(a, b *float64, blocks int) (sum float64)", dot},
		{"combine", "func(dst, x, y *float64, alpha, beta float64, blocks int)", combine},
		{"mix", "func(u, v, x, y, z *float64, m *[6]float64, blocks int)", mix},
		{"kick", "func(p, x, y *float64, alpha, beta float64, blocks int) (squares float64)", kick},
		{"project", "func(p, q, from, to *float64, blocks int) (onP, onQ float64)", project},
		{"interleave", transposes, func(g *gen) { transpose(g, true) }},
		{"deinterleave", transposes, func(g *gen) { transpose(g, false) }},
	} {
		f.function(s.name, s.signature, func(g *gen) {
			s.body(g)
			g.leave()
		})
	}
}

// overSlices runs body on groups of blocks; items[i][j] is from the j-th named argument.
func overSlices(g *gen, names []string, size int, body func(items [][]value)) {
	var slices []address
	for _, name := range names {
		slices = append(slices, pointee(g.fetch(g.argument(name))))
	}
	g.inGroups(g.fetch(g.argument("blocks")), size, func(count int) {
		items := make([][]value, count)
		for i := range items {
			for _, at := range slices {
				items[i] = append(items[i], g.blocks(at.plus(i*blockBytes)))
			}
		}
		body(items)
		for _, at := range slices {
			g.advance(at.plus(count * blockBytes))
		}
	})
}

func dot(g *gen) {
	sum := g.zeros()
	overSlices(g, []string{"a", "b"}, groupSize, func(items [][]value) { addProducts(g.arith, sum, items) })
	g.storeSum(g.result("sum"), sum)
}

func combine(g *gen) {
	alpha, beta := g.splat(g.argument("alpha")), g.splat(g.argument("beta"))
	overSlices(g, []string{"dst", "x", "y"}, 2, func(items [][]value) {
		for _, x := range items {
			g.store(x[0], g.plusProduct(g.mul(alpha, x[1]), beta, x[2]))
		}
	})
}

func mix(g *gen) {
	var m [6]value
	matrix := pointee(g.fetch(g.argument("m")))
	for i := range m {
		m[i] = g.splat(matrix.plus(8 * i))
	}
	overSlices(g, []string{"u", "v", "x", "y", "z"}, 2, func(items [][]value) {
		for _, item := range items {
			x, y, z := g.load(item[2]), g.load(item[3]), g.load(item[4])
			for row, dst := range item[:2] {
				g.store(dst, g.plusProduct(g.plusProduct(g.mul(m[3*row], x), m[3*row+1], y), m[3*row+2], z))
			}
		}
	})
}

func kick(g *gen) {
	alpha, beta, squares := g.splat(g.argument("alpha")), g.splat(g.argument("beta")), g.zeros()
	overSlices(g, []string{"p", "x", "y"}, 2, func(items [][]value) {
		var pairs [][]value
		for _, x := range items {
			p := g.plusProduct(g.plusProduct(x[0], alpha, x[1]), beta, x[2])
			g.store(x[0], p)
			pairs = append(pairs, []value{p, p})
		}
		addProducts(g.arith, squares, pairs)
	})
	g.storeSum(g.result("squares"), squares)
}

func project(g *gen) {
	onP, onQ := g.zeros(), g.zeros()
	overSlices(g, []string{"p", "q", "from", "to"}, 2, func(items [][]value) {
		var withP, withQ [][]value
		for _, x := range items {
			span := g.sub(x[3], x[2])
			withP, withQ = append(withP, []value{span, x[0]}), append(withQ, []value{span, x[1]})
		}
		addProducts(g.arith, onP, withP)
		addProducts(g.arith, onQ, withQ)
	})
	g.storeSum(g.result("onP"), onP)
	g.storeSum(g.result("onQ"), onQ)
}

// transpose turns a block from each row into eight blocks of mixed, or the reverse.
func transpose(g *gen, interleave bool) {
	const sliceBytes = 24
	mixed, rows := pointee(g.fetch(g.argument("mixed"))), pointee(g.fetch(g.argument("rows")))
	offset := g.fetch(immediate(0))
	var from, to [lanes]address
	for l := range lanes {
		from[l] = pointee(g.fetch(rows.plus(l*sliceBytes))).stepped(stride{1: offset}, 1)
		to[l] = mixed.plus(l * blockBytes)
	}
	if !interleave {
		from, to = to, from
	}
	g.repeat(g.fetch(g.argument("blocks")), func() {
		for column := 0; column < lanes; column += 2 {
			even, odd := everyOther(g.arith, from[:], column), everyOther(g.arith, from[1:], column)
			g.store(g.blocks(to[column]), g.binary(opEvens, nil, even, odd))
			g.store(g.blocks(to[column+1]), g.binary(opOdds, nil, even, odd))
		}
		g.integer(increase, offset, immediate(blockBytes))
		g.advance(mixed.plus(lanes * blockBytes))
	})
}

// everyOther is a block of two neighbouring numbers from every other row. The loads
// do this part of a transpose, since shuffles across a register are slow.
func everyOther(g *arith, rows []address, column int) (v value) {
	for first := 0; first < lanes; first += g.width {
		var at []address
		for row := first; row < first+g.width; row += 2 {
			at = append(at, rows[row].plus(8*column))
		}
		v = append(v, g.pairs(at))
	}
	return v
}
