package ad

import (
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// At full width a block is one element at eight points.

func (b *binder) wideSum(n *node) {
	b.clearFirst(b.memory(n))
	b.call(b.kernel(n.op, b.count(n.extent()), b.stream(n), b.arguments(n)))
}

func (b *binder) wideGather(n *node) {
	dst, src := b.operand(b.stream(n)), blocks(b.memory(n.args[0]), 0, 0)
	b.call(vec.Call{Op: vec.Gather, N: b.count(n.extent()), Dst: dst, A: src, B: tiledIndex(n)})
}

func (b *binder) wideScatter(n *node) {
	op := vec.Scatter
	if runs := len(slices.Compact(slices.Clone(n.index))); 2*runs <= len(n.index) {
		op = vec.ScatterRuns
	}
	b.clearFirst(b.memory(n))
	dst, src := blocks(b.memory(n), 0, 0), b.operand(b.stream(n.args[0]))
	b.call(vec.Call{Op: op, N: b.count(n.extent()), Dst: dst, A: src, B: tiledIndex(n)})
}

func tiledIndex(n *node) vec.Operand { return vec.Indices(n.index, vec.Stride{Jump: 1, Step: 1}) }

func (b *binder) wideProduct(n *node) {
	b.matmul(n)
	if n.zeroWins {
		b.letZeroWin(n)
	}
}

// concat copies long parts, and gathers each run of short ones from the arena in one call.
func (b *binder) concat(n *node) {
	dst := b.memory(n)
	var index []int32
	flush := func(end int) {
		to := dst[(end-len(index))*Lanes:]
		b.call(vec.Call{
			Op: vec.Gather, N: len(index), Dst: blocks(to, 1, 0), A: blocks(b.arena, 0, 0),
			B: vec.Indices(index, vec.Stride{Step: 1}),
		})
		index = nil
	}
	for i, part := range n.args {
		start := int(n.index[i])
		if part.varies() && part.size <= shortest {
			for k := range part.size {
				index = append(index, int32(b.places[part].offset/Lanes+k))
			}
			continue
		}
		flush(start)
		call := vec.Call{Op: vec.Splat, N: part.size, Dst: blocks(dst[start*Lanes:], 1, 0)}
		if part.varies() {
			call.Op, call.A = vec.Copy, blocks(b.memory(part), 1, 0)
		} else {
			call.A = vec.Numbers(part.data, vec.Stride{Step: min(len(part.data)-1, 1)})
		}
		b.call(call)
	}
	flush(n.size)
}

// laneByLane runs the flat form of n on each lane in turn.
func laneByLane(n *node) flatFunc {
	f, result, args := n.flat(), make([]float64, n.size), make([][]float64, len(n.args))
	for i, arg := range n.args {
		args[i] = make([]float64, arg.size)
	}
	return func(dst []float64, wide [][]float64) {
		for l := range Lanes {
			for i, arg := range args {
				for k := range arg {
					arg[k] = wide[i][k*Lanes+l]
				}
			}
			f(result, args)
			for k, x := range result {
				dst[k*Lanes+l] = x
			}
		}
	}
}

func (b *binder) wideForeign(n *node) {
	if n.foreign.Wide != nil {
		args := make([][]float64, len(n.args))
		for i, arg := range n.args {
			args[i] = b.memory(arg)
		}
		if run := n.foreign.Wide(b.memory(n), args); run != nil {
			b.code(func(_, _ int) { run() })
			return
		}
	}
	b.whole(n, laneByLane(n))
}
