package ad

import (
	"github.com/mcl-lang/mcl/internal/vec"
)

// At full width a block is one element at eight points.

func (b *binder) wideSum(n *node) {
	b.clearFirst(b.memory(n))
	b.call(b.kernel(n.op, b.count(n.extent()), b.stream(n), b.arguments(n)))
}

func (b *binder) wideGather(n *node) {
	dst, src := b.operand(b.stream(n)), blocks(b.memory(n.args[0]), 0, 0)
	b.call(vec.Call{Op: vec.Gather, N: b.count(n.extent()), Dst: dst, A: src, B: tiledIndex(n.index)})
}

func (b *binder) wideScatter(n *node) {
	b.clearFirst(b.memory(n))
	dst, index := blocks(b.memory(n), 0, 0), b.indexOf(n)
	for _, part := range n.args {
		op, own := vec.Scatter, index[:part.size]
		if b.part != nil {
			own = own[b.part.first:][:b.part.length]
		}
		if 2*countRuns(own) <= len(own) {
			op = vec.ScatterRuns
		}
		b.call(vec.Call{Op: op, N: b.count(part.size), Dst: dst, A: b.operand(b.stream(part)), B: tiledIndex(index)})
		index = index[part.size:]
	}
}

// countRuns counts the stretches of equal neighbours.
func countRuns(index []int32) (runs int) {
	for i, at := range index {
		if i == 0 || at != index[i-1] {
			runs++
		}
	}
	return runs
}

func tiledIndex(index []int32) vec.Operand { return vec.Indices(index, vec.Stride{Jump: 1, Step: 1}) }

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

// laneByLane runs the flat form of n on each lane, and on several at once if they take long.
func (b *binder) laneByLane(n *node) flatFunc {
	workspace, isLong := b.dense, workOf([]*node{n}) > 2*leastPartWork
	runners := []laneRunner{newLaneRunner(n)}
	return func(dst []float64, wide [][]float64) {
		if !isLong || workspace.Threads <= 1 {
			for l := range Lanes {
				runners[0].run(dst, wide, l)
			}
			return
		}
		for len(runners) < min(workspace.Threads, Lanes) {
			runners = append(runners, newLaneRunner(n))
		}
		workspace.Crew.Each(workspace.Threads, Lanes, func(worker, l int) { runners[worker].run(dst, wide, l) })
	}
}

// A laneRunner has the memory to compute a node for one lane.
type laneRunner struct {
	f      flatFunc
	result []float64
	args   [][]float64
}

func newLaneRunner(n *node) laneRunner {
	r := laneRunner{f: n.flat(), result: make([]float64, n.size)}
	for _, arg := range n.args {
		r.args = append(r.args, make([]float64, arg.size))
	}
	return r
}

func (r laneRunner) run(dst []float64, wide [][]float64, l int) {
	for i, arg := range r.args {
		for k := range arg {
			arg[k] = wide[i][k*Lanes+l]
		}
	}
	r.f(r.result, r.args)
	for k, x := range r.result {
		dst[k*Lanes+l] = x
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
	b.whole(n, b.laneByLane(n))
}
