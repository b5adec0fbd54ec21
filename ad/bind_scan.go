package ad

import (
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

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
	if body := r.next[0]; len(r.next) == 1 && len(r.taps) == 0 && body.isOp(vec.MulZAdd) {
		along := func(s stream) vec.Operand { return blocks(s.data[first*s.jump*Lanes:], direction*s.jump, 0) }
		b.call(vec.Call{Op: vec.Recur, N: r.steps, Dst: along(stream{data: state(0, after), jump: 1}),
			A: along(streams[body.args[0]]), B: along(streams[body.args[2]]),
			C: blocks(state(0, before*r.steps), 0, 0)})
		return
	}

	b.flush(b.body)
	b.body = nil
	for _, t := range r.taps {
		read, sum := r.tapReader(t), vec.Aligned(Lanes)
		streams[t.standIn] = stream{data: sum}
		b.code(func(at, _ int) { read(sum, states, at) })
	}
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
