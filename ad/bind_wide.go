package ad

import (
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// bindWide binds what differs at full width, where a block is one element at eight points.
func (b *binder) bindWide(n *node) {
	count, index := b.count(n.extent()), vec.Indices(n.index, vec.Stride{Jump: 1, Step: 1})
	switch n.kind {
	case sum:
		b.clearFirst(b.memory(n))
		b.call(b.kernel(n.op, count, b.stream(n), b.arguments(n)))
	case gather:
		b.call(vec.Call{Op: vec.Gather, N: count, Dst: b.operand(b.stream(n)), A: blocks(b.memory(n.args[0]), 0, 0), B: index})
	case scatter:
		op := vec.Scatter
		if runs := len(slices.Compact(slices.Clone(n.index))); 2*runs <= len(n.index) {
			op = vec.ScatterRuns
		}
		b.clearFirst(b.memory(n))
		b.call(vec.Call{Op: op, N: count, Dst: blocks(b.memory(n), 0, 0), A: b.operand(b.stream(n.args[0])), B: index})
	case concat:
		b.concat(n)
	case matmul:
		b.matmul(n)
	case cholesky:
		b.cholesky(n)
	case solveLower:
		b.solveLower(n)
	case solveSymmetric:
		b.solveSymmetric(n)
	case scan:
		b.scan(n)
	default:
		b.whole(n, laneByLane(n))
	}
}

// concat copies long parts, and gathers each run of short ones from the arena in one call.
func (b *binder) concat(n *node) {
	dst := b.memory(n)
	var index []int32
	flush := func(end int) {
		to := dst[(end-len(index))*Lanes:]
		b.call(vec.Call{Op: vec.Gather, N: len(index), Dst: blocks(to, 1, 0), A: blocks(b.arena, 0, 0), B: vec.Indices(index, vec.Stride{Step: 1})})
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

func (b *binder) scan(n *node) {
	r, states := n.recurrence, b.memory(n)
	before, after := r.offsets()
	state := func(c, at int) []float64 { return states[(c*(r.steps+1)+at)*Lanes:] }
	streams := map[*node]stream{}
	for c, carry := range r.carries {
		b.call(b.kernel(vec.Copy, 1, stream{data: state(c, before*r.steps)}, []stream{b.stream(n.args[c])}))
		streams[carry] = stream{data: state(c, before), jump: 1}
	}
	for i, holder := range r.inputs {
		streams[holder] = b.stream(n.args[len(r.carries)+i])
	}
	first, direction := before*(r.steps-1), after-before
	if body := r.next[0]; len(r.next) == 1 && body.isOp(vec.MulZAdd) {
		along := func(s stream) vec.Operand { return blocks(s.data[first*s.jump*Lanes:], direction*s.jump, 0) }
		b.call(vec.Call{Op: vec.Recur, N: r.steps, Dst: along(stream{data: state(0, after), jump: 1}),
			A: along(streams[body.args[0]]), B: along(streams[body.args[2]]), C: blocks(state(0, before*r.steps), 0, 0)})
		return
	}

	b.flush(b.body)
	b.body = nil
	next := fuse(r.next)
	list := order(next...)
	temporaries := vec.Aligned(len(list) * Lanes)
	for i, op := range list {
		var args []stream
		for _, arg := range op.args {
			args = append(args, streams[arg])
		}
		switch c := slices.Index(next, op); {
		case op.kind == repeat:
			streams[op] = args[0]
		case op.kind != elementwise:
		case c >= 0:
			streams[op] = stream{data: state(c, after), jump: 1}
		default:
			streams[op] = stream{data: temporaries[i*Lanes:]}
		}
		if op.kind == elementwise {
			b.elementwise(op, 1, streams[op], args)
		}
	}
	for c, result := range next {
		if result.kind != elementwise || slices.Index(next, result) < c {
			b.call(b.kernel(vec.Copy, 1, stream{data: state(c, after), jump: 1}, []stream{streams[result]}))
		}
	}
	b.loops = append(b.loops, loop{steps: b.body, first: first, stride: direction, length: r.steps})
	b.body = nil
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
