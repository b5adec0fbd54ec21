package main

import (
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These functions take pointers and a number of blocks, which is at least 1.
// Their callers in Go check the lengths and see to what is left over.
func (g *gen) sliceFunctions() {
	g.sliceFunction("dot", "func(a, b *float64, blocks int) (sum float64)", func() {
		sum := g.zeros()
		g.overSlices([]string{"a", "b"}, groupSize, func(items [][]value) { g.addProducts(sum, items) })
		g.returnSum(sum, "sum")
	})
	g.sliceFunction("combine", "func(dst, x, y *float64, alpha, beta float64, blocks int)", func() {
		alpha, beta := g.parameter("alpha"), g.parameter("beta")
		g.overSlices([]string{"dst", "x", "y"}, 2, func(items [][]value) {
			for _, x := range items {
				g.store(x[0], g.plusProduct(g.mul(alpha, x[1]), beta, x[2]))
			}
		})
	})
	g.sliceFunction("mix", "func(u, v, x, y, z *float64, m *[6]float64, blocks int)", g.mix)
	g.sliceFunction("kick", "func(p, x, y *float64, alpha, beta float64, blocks int) (squares float64)", g.kick)
	g.sliceFunction("project", "func(p, q, from, to *float64, blocks int) (onP, onQ float64)", g.project)
	g.sliceFunction("interleave", "func(mixed *float64, rows *[8][]float64, blocks int)", func() { g.transpose(true) })
	g.sliceFunction("deinterleave", "func(mixed *float64, rows *[8][]float64, blocks int)", func() {
		g.transpose(false)
	})
}

func (g *gen) sliceFunction(name, signature string, body func()) {
	g.function(name, signature)
	body()
	g.VZEROUPPER()
	g.RET()
}

func (g *gen) argument(name string) reg.Register { return g.Load(g.Param(name), g.GP64()) }

// must is for errors that are mistakes in this program.
func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

// parameter has a float64 argument in every lane.
func (g *gen) parameter(name string) value { return g.splat(must(g.Param(name).Resolve()).Addr) }

// overSlices runs body on groups of blocks; items[i][j] is from the j-th named argument.
func (g *gen) overSlices(names []string, size int, body func(items [][]value)) {
	var pointers []reg.Register
	for _, name := range names {
		pointers = append(pointers, g.argument(name))
	}
	g.inGroups(g.argument("blocks"), size, func(count int) {
		items := make([][]value, count)
		for i := range items {
			for _, p := range pointers {
				items[i] = append(items[i], g.blocks(address(p).Offset(i*blockBytes)))
			}
		}
		body(items)
		for _, p := range pointers {
			g.ADDQ(U32(count*blockBytes), p)
		}
	})
}

// returnSum sets a result to the sum of a block's lanes.
func (g *gen) returnSum(v value, result string) {
	low, high, two, one := v[0].(reg.VecVirtual).AsY(), v[len(v)-1], g.XMM(), g.XMM()
	if g.isa == avx512 {
		high = g.YMM()
		g.VEXTRACTF64X4(U8(1), v[0], high)
	}
	four := g.YMM()
	g.VADDPD(high, low, four)
	g.VEXTRACTF128(U8(1), four, two)
	g.VADDPD(four.AsX(), two, two)
	g.VUNPCKHPD(two, two, one)
	g.VADDSD(two, one, one)
	g.VMOVSD(one, must(g.Return(result).Resolve()).Addr)
}

func (g *gen) mix() {
	var m [6]value
	matrix := address(g.argument("m"))
	for i := range m {
		m[i] = g.splat(matrix.Offset(8 * i))
	}
	g.overSlices([]string{"u", "v", "x", "y", "z"}, 2, func(items [][]value) {
		for _, item := range items {
			x, y, z := g.load(item[2]), g.load(item[3]), g.load(item[4])
			for row, dst := range item[:2] {
				g.store(dst, g.plusProduct(g.plusProduct(g.mul(m[3*row], x), m[3*row+1], y), m[3*row+2], z))
			}
		}
	})
}

func (g *gen) kick() {
	alpha, beta, squares := g.parameter("alpha"), g.parameter("beta"), g.zeros()
	g.overSlices([]string{"p", "x", "y"}, 2, func(items [][]value) {
		var pairs [][]value
		for _, x := range items {
			p := g.plusProduct(g.plusProduct(x[0], alpha, x[1]), beta, x[2])
			g.store(x[0], p)
			pairs = append(pairs, []value{p, p})
		}
		g.addProducts(squares, pairs)
	})
	g.returnSum(squares, "squares")
}

func (g *gen) project() {
	onP, onQ := g.zeros(), g.zeros()
	g.overSlices([]string{"p", "q", "from", "to"}, 2, func(items [][]value) {
		var withP, withQ [][]value
		for _, x := range items {
			span := g.sub(x[3], x[2])
			withP, withQ = append(withP, []value{span, x[0]}), append(withQ, []value{span, x[1]})
		}
		g.addProducts(onP, withP)
		g.addProducts(onQ, withQ)
	})
	g.returnSum(onP, "onP")
	g.returnSum(onQ, "onQ")
}

// transpose turns a block from each row into eight blocks of mixed, or the reverse.
func (g *gen) transpose(interleave bool) {
	const sliceBytes = 24
	mixed, rows, offset := g.argument("mixed"), address(g.argument("rows")), g.fetch(U32(0))
	var from, to [lanes]Mem
	for l := range lanes {
		from[l] = address(g.fetch(rows.Offset(l*sliceBytes))).Idx(offset, 1)
		to[l] = address(mixed).Offset(l * blockBytes)
	}
	if !interleave {
		from, to = to, from
	}
	g.repeat(g.argument("blocks"), func() {
		for column := 0; column < lanes; column += 2 {
			even, odd := g.pairs(from[:], column), g.pairs(from[1:], column)
			g.store(g.blocks(to[column]), g.binary(g.VUNPCKLPD, even, odd))
			g.store(g.blocks(to[column+1]), g.binary(g.VUNPCKHPD, even, odd))
		}
		g.ADDQ(U8(blockBytes), offset)
		g.ADDQ(U32(lanes*blockBytes), mixed)
	})
}

// pairs is a block of two neighbouring numbers from every other row. The loads
// do this part of a transpose, since shuffles across a register are slow.
func (g *gen) pairs(rows []Mem, column int) (v value) {
	for first := 0; first < lanes; first += g.width {
		r := g.vector()
		pair := func(i int) Mem { return rows[first+2*i].Offset(8 * column) }
		if g.isa == avx512 {
			g.VBROADCASTF64X2(pair(0), r)
			for i := 1; i < g.width/2; i++ {
				g.VINSERTF64X2(U8(i), pair(i), r, r)
			}
		} else {
			g.VBROADCASTF128(pair(0), r)
			g.VINSERTF128(U8(1), pair(1), r, r)
		}
		v = append(v, r)
	}
	return v
}
