package ad

import "github.com/mcl-lang/mcl/internal/vec"

// At full width a matrix of 24 by 24 fills the first-level cache. So products go through
// their left side in tiles, and factorisations do most of their work as products, panel by panel.
const (
	tileRows, tileInner = 6, 48
	panel               = 16
)

// A grid is memory that holds a matrix, with the distances between its rows and between its columns.
type grid struct {
	data                []float64
	first, down, across int
}

func (b *binder) grid(n *node, cols int) grid { return grid{b.memory(n), 0, cols, 1} }

// from returns the part of g that starts at row i and column j.
func (g grid) from(i, j int) grid {
	g.first += i*g.down + j*g.across
	return g
}

func (g grid) transposed() grid { return grid{g.data, g.first, g.across, g.down} }

// upsideDown reverses the order of so many rows.
func (g grid) upsideDown(rows int) grid {
	return grid{g.data, g.from(rows-1, 0).first, -g.down, g.across}
}

func (g grid) operand(stride vec.Stride) vec.Operand {
	return vec.Blocks(g.data[g.first*Lanes:], stride)
}

// A kernel takes a grid as one item for each row, with the row's elements as its parts; or as its first element alone.
func (g grid) rows() vec.Operand    { return g.operand(vec.Stride{Step: g.down, Inner: g.across}) }
func (g grid) element() vec.Operand { return g.operand(vec.Stride{}) }

// A wideProduct sets d = a w, or with LaneMatSub d = c - a w.
type wideProduct struct {
	op                vec.Op
	d, c, a, w        grid
	rows, inner, cols int
}

// call makes the first column of the product, or at a later position that column.
func (p wideProduct) call() vec.Call {
	columns := func(g grid) vec.Operand { return g.operand(vec.Stride{Jump: g.across, Step: g.down}) }
	return vec.Call{Op: p.op, N: p.rows, Inner: p.inner, Dst: columns(p.d), C: columns(p.c), A: p.a.rows(),
		B: p.w.operand(vec.Stride{Jump: p.w.across, Inner: p.w.down})}
}

func (b *binder) product(p wideProduct) {
	if p.cols == 1 || p.rows*p.inner <= tileRows*tileInner {
		for j := range p.cols {
			b.call(wideProduct{p.op, p.d.from(0, j), p.c.from(0, j), p.a, p.w.from(0, j), p.rows, p.inner, 1}.call())
		}
		return
	}
	inner := p.inner
	if p.op == vec.LaneMatSub { // which can go on from its own result
		inner = min(inner, tileInner)
	}
	rows := tileRows * max(tileInner/inner, 1)
	var tiles []vec.Call
	for k := 0; k < p.inner; k, p.c = k+inner, p.d {
		for i := 0; i < p.rows; i += rows {
			tile := wideProduct{
				p.op, p.d.from(i, 0), p.c.from(i, 0), p.a.from(i, k), p.w.from(k, 0), min(rows, p.rows-i),
				min(inner, p.inner-k), p.cols,
			}
			tiles = append(tiles, tile.call())
		}
	}
	b.code(func(_, _ int) {
		for i := range tiles {
			for j := range p.cols {
				vec.Run(tiles[i:i+1], j, rows)
			}
		}
	})
}

// subtractProduct sets d = c - a w, and returns where that now is.
func (b *binder) subtractProduct(d, c, a, w grid, rows, inner, cols int) grid {
	if inner == 0 || rows == 0 {
		return c
	}
	b.product(wideProduct{vec.LaneMatSub, d, c, a, w, rows, inner, cols})
	return d
}

// scaleColumn sets so many rows of d to those of a, times or over the first element of by.
func (b *binder) scaleColumn(op vec.Op, d, a, by grid, rows int) {
	b.call(vec.Call{Op: op, N: rows, Dst: d.rows(), A: a.rows(), B: by.element()})
}

func (b *binder) matmul(n *node) {
	if n.dataProduct() {
		b.dataProduct(n)
		return
	}
	side := func(x *node, rows, cols int, flipped bool) (*node, grid) {
		if flipped {
			return x, grid{down: 1, across: rows}
		}
		return x, grid{down: cols, across: 1}
	}
	p := wideProduct{
		op: vec.LaneMatVec, d: b.grid(n, n.cols), c: grid{data: b.zero}, rows: n.rows, inner: n.inner, cols: n.cols,
	}
	left, a := side(n.args[0], n.rows, n.inner, n.flipA)
	right, w := side(n.args[1], n.inner, n.cols, n.flipB)
	// One call makes a column. Work on the transpose if that puts data on the left, or needs fewer calls.
	if left.varies() && (p.cols > p.rows || !right.varies() && p.rows <= 16*p.cols) {
		left, right = right, left
		a, w = w.transposed(), a.transposed()
		p.d = p.d.transposed()
		p.rows, p.cols = p.cols, p.rows
	}
	w.data = b.memory(right)
	if left.varies() {
		a.data = b.memory(left)
		p.a, p.w = a, w
		b.product(p)
		return
	}
	for j := range p.cols {
		b.call(vec.Call{Op: vec.MatVec, N: p.rows, Inner: p.inner, Dst: p.d.from(0, j).rows(), C: p.c.element(),
			A: vec.Numbers(left.floats(), vec.Stride{Step: a.down, Inner: a.across}),
			B: w.from(0, j).operand(vec.Stride{Inner: w.down})})
	}
}

func (b *binder) letZeroWin(n *node) {
	factorOf := func(x *node) factor {
		if x.varies() {
			return factor{b.memory(x), Lanes}
		}
		return factor{x.floats(), 1}
	}
	dst, left, right := b.memory(n), factorOf(n.args[0]), factorOf(n.args[1])
	b.code(func(_, _ int) { n.letZeroWin(dst, left, right) })
}

// dataProduct reads the data matrix row by row, whichever way it is used.
func (b *binder) dataProduct(n *node) {
	call := vec.Call{Op: vec.MatVec, N: b.count(n.extent()), Inner: n.inner}
	if n.flipA {
		b.clearFirst(b.memory(n))
		call.Op, call.Inner = vec.VecMat, n.rows
		call.Dst, call.B = blocks(b.memory(n), 0, 1), b.operand(b.stream(n.args[1]))
	} else {
		call.Dst, call.B, call.C = b.operand(b.stream(n)), blocks(b.memory(n.args[1]), 0, 1), blocks(b.zero, 0, 0)
	}
	call.A = vec.Numbers(n.args[0].floats(), vec.Stride{Jump: call.Inner, Step: call.Inner, Inner: 1})
	b.call(call)
}

// cholesky works column by column (Cholesky–Crout).
func (b *binder) cholesky(n *node) {
	size := n.rows
	l, a, zero := b.grid(n, size), b.grid(n.args[0], size), grid{data: b.zero}
	for first := 0; first < size; first += panel {
		done, width := l.from(first, 0), min(panel, size-first)
		rest := b.subtractProduct(l.from(first, first), a.from(first, first), done, done.transposed(), size-first,
			first, width)
		for j := first; j < first+width; j++ {
			diagonal, recent := l.from(j, j), l.from(j, first)
			column := b.subtractProduct(diagonal, rest.from(j-first, j-first), recent, recent.transposed(), size-j,
				j-first, 1)
			b.call(vec.Call{Op: vec.Sqrt, N: 1, Dst: diagonal.element(), A: column.element()})
			if after := size - j - 1; after > 0 {
				b.scaleColumn(vec.Div, diagonal.from(1, 0), column.from(1, 0), diagonal, after)
				b.call(vec.Call{
					Op: vec.Copy, N: after, Dst: diagonal.from(0, 1).transposed().rows(), A: zero.element(),
				})
			}
		}
	}
}

// solveLower substitutes row by row. A transposed matrix is lower triangular too, when read from its end.
func (b *binder) solveLower(n *node) {
	size := n.rows
	x, l, sides := b.grid(n, n.cols), b.grid(n.args[0], size), b.grid(n.args[1], n.cols)
	if n.flipA {
		x, sides, l = x.upsideDown(size), sides.upsideDown(size), l.upsideDown(size).transposed().upsideDown(size)
	}
	inverses := grid{data: vec.Aligned(size * Lanes), down: 1}
	b.call(vec.Call{
		Op: vec.Div, N: size, Dst: inverses.rows(), A: b.grid(number(1), 1).element(),
		B: l.operand(vec.Stride{Step: l.down + l.across}),
	})
	for first := 0; first < size; first += panel {
		height := min(panel, size-first)
		rest := b.subtractProduct(x.from(first, 0), sides.from(first, 0), l.from(first, 0), x, height, first, n.cols)
		for i := first; i < first+height; i++ {
			row := x.from(i, 0).transposed()
			left := b.subtractProduct(row, rest.from(i-first, 0).transposed(), x.from(first, 0).transposed(),
				l.from(i, first).transposed(), n.cols, i-first, 1)
			b.scaleColumn(vec.Mul, row, left, inverses.from(i, 0), n.cols)
		}
	}
}

// solveSymmetric finds the columns from the last to the first.
func (b *binder) solveSymmetric(n *node) {
	size := n.rows
	h, l, sides := b.grid(n, size), b.grid(n.args[0], size), b.grid(n.args[1], size)
	for end := size; end > 0; end -= panel {
		first := max(end-panel, 0)
		b.subtractProduct(h.from(end, first), sides.from(end, first), h.from(end, end), l.from(end, first), size-end,
			size-end, end-first)
		for j := end - 1; j >= first; j-- {
			below, after := h.from(j+1, j), size-1-j
			// Rows past the panel lack only its own columns. Those in it lack all.
			b.subtractProduct(h.from(end, j), h.from(end, j), h.from(end, j+1), l.from(j+1, j), size-end, end-1-j, 1)
			b.subtractProduct(below, sides.from(j+1, j), h.from(j+1, j+1), l.from(j+1, j), end-1-j, after, 1)
			if after > 0 {
				b.scaleColumn(vec.Div, below, below, l.from(j, j), after)
				b.call(vec.Call{Op: vec.Copy, N: after, Dst: h.from(j, j+1).transposed().rows(), A: below.rows()})
			}
			rest := b.subtractProduct(h.from(j, j), sides.from(j, j), h.from(j, j+1), l.from(j+1, j), 1, after, 1)
			b.scaleColumn(vec.Div, h.from(j, j), rest, l.from(j, j), 1)
		}
	}
}
