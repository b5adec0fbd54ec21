package ad

import "github.com/mcl-lang/mcl/internal/vec"

// At width 1 a block is eight neighbouring elements.

// inTiles returns a binding that serves within a long stage. Elsewhere the node runs whole.
func inTiles(bind func(b *binder, n *node)) func(*binder, *node) {
	return func(b *binder, n *node) {
		if b.tiled {
			bind(b, n)
		} else {
			b.whole(n, n.flatIn(b.dense))
		}
	}
}

func (b *binder) narrowGather(n *node) {
	dst, src := b.stream(n), b.memory(n.args[0])
	b.code(func(at, count int) { gatherFlat(b.window(dst, at, count), src, n.index[at:at+count]) })
}

func (b *binder) narrowScatter(n *node) {
	dst, src, index := b.memory(n), b.stream(n.args[0]), b.indexOf(n)
	b.clearFirst(dst)
	b.code(func(at, count int) { scatterFlat(dst, b.window(src, at, count), index[at:at+count]) })
}

// narrowProduct takes a matrix of data a tile of rows at a time.
func (b *binder) narrowProduct(n *node) {
	matrix := n.args[0].floats()
	if n.flipA {
		dst, src := b.memory(n), b.stream(n.args[1])
		b.clearFirst(dst)
		b.code(func(at, count int) {
			tile := attrs{rows: n.rows, inner: count, cols: 1, flipA: true}
			multiplyVector(tile, dst, matrix[at*n.rows:], b.window(src, at, count), 1)
		})
		return
	}
	dst, src := b.stream(n), b.memory(n.args[1])
	b.code(func(at, count int) {
		tile := attrs{rows: count, inner: n.inner, cols: 1}
		multiplyVector(tile, b.window(dst, at, count), matrix[at*n.inner:], src, 0)
	})
}

// narrowSum adds whole blocks by the kernel and the elements left over in Go.
func (b *binder) narrowSum(n *node) {
	dst, partial, args := b.memory(n), vec.Aligned(Lanes), b.arguments(n)
	extent, f := n.extent(), summand(n.op).Scalar()
	calls := []vec.Call{b.kernel(n.op, b.count(extent), stream{data: partial}, args)}
	x, y := args[0], args[len(args)-1]
	b.clearFirst(partial)
	b.code(func(at, count int) {
		count = min(count, extent)
		if count >= Lanes {
			vec.Run(calls, at, count/Lanes)
		}
		for i := count - count%Lanes; i < count; i++ {
			partial[0] += f(x.data[at*x.jump+i*x.step], y.data[at*y.jump+i*y.step], 0)
		}
	})
	*b.last() = append(*b.last(), step{code: func(_, _ int) {
		dst[0] = 0
		for _, part := range partial {
			dst[0] += part
		}
	}})
}
