package ad

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/dense"
	"github.com/mcl-lang/mcl/internal/vec"
)

// A binder turns the nodes of a program into steps over one machine's memory.
type binder struct {
	*Program
	*machineMemory
	// part is set while it binds one part of a stage.
	part   *partMemory
	spread [4]spreadConstant // the latest first

	loops []loop
	// A long stage has steps before its tiles and after them. Otherwise all go to body.
	before, body, after []step
	tiled               bool
}

// machineMemory is what all the steps of a machine share.
type machineMemory struct {
	arena, zero []float64
	constants   map[*node][]float64
	dense       *dense.Workspace
	// partTiles has the tiles of each part, which serve one stage after another.
	partTiles []map[int][]float64
}

// NewMachine returns a machine that runs p. It panics if that needs more than 4 GiB, unless the runtime's memory
// limit allows it.
func (p *Program) NewMachine() *Machine {
	checkCeiling(p.Bytes())
	return p.NewUnboundedMachine()
}

// NewUnboundedMachine is NewMachine for a caller that has held [Program.Bytes] against a limit of its own.
func (p *Program) NewUnboundedMachine() *Machine {
	b := &binder{Program: p, machineMemory: &machineMemory{
		arena: vec.Aligned(p.arenaSize), zero: vec.Aligned(Lanes), constants: map[*node][]float64{},
		dense: new(dense.Workspace),
	}}
	for _, s := range p.stages {
		switch {
		case s.parts != nil:
			b.bindParts(s)
		case s.length > 0:
			b.bindTiles(s, span{0, s.length})
		default:
			for _, n := range s.nodes {
				b.bind(n)
			}
		}
	}
	b.flush(b.body)
	m := &Machine{program: p, loops: b.loops, dense: b.dense}
	for _, n := range p.inputs {
		m.inputs = append(m.inputs, b.memory(n))
	}
	for _, n := range p.outputs {
		m.outputs = append(m.outputs, b.memory(n))
	}
	return m
}

// bindTiles adds the loop over some elements of a long stage.
func (b *binder) bindTiles(s stage, elements span) {
	b.tiled, b.before, b.body = true, b.body, nil
	for i := range b.spread {
		b.spread[i].of = nil
	}
	for _, n := range s.nodes {
		b.bind(n)
	}
	b.flush(b.before)
	b.loops = append(b.loops, loop{
		steps: b.body, first: elements.first, stride: b.tile(), length: elements.length, perItem: Lanes / b.width,
	})
	b.tiled, b.before, b.body, b.after = false, nil, b.after, nil
}

// flush adds steps that run once, on all their elements.
func (b *binder) flush(steps []step) {
	if len(steps) > 0 {
		b.loops = append(b.loops, loop{steps: steps, stride: math.MaxInt32, length: math.MaxInt32})
	}
}

func withCall(steps []step, call vec.Call) []step {
	if call.N == 0 {
		return steps
	}
	if last := len(steps) - 1; last >= 0 && steps[last].code == nil {
		steps[last].calls = append(steps[last].calls, call)
		return steps
	}
	return append(steps, step{calls: []vec.Call{call}})
}

func (b *binder) call(call vec.Call)            { b.body = withCall(b.body, call) }
func (b *binder) code(code func(at, count int)) { b.body = append(b.body, step{code: code}) }

// first and last return the lists for what must happen once, before or after a node's own work.
func (b *binder) first() *[]step {
	if b.tiled {
		return &b.before
	}
	return &b.body
}

func (b *binder) last() *[]step {
	if b.tiled {
		return &b.after
	}
	return &b.body
}

// memory returns where the numbers of n lie. A constant is laid out like any other node.
func (b *binder) memory(n *node) []float64 {
	if n.varies() {
		switch place := b.places[n]; {
		case b.part != nil && b.part.totals[n] != nil:
			return b.part.totals[n]
		case b.part != nil && place.tileOnly:
			return b.partTile(place.offset)
		case place.tileOnly:
			return b.arena[place.offset:][:b.tile()*b.width]
		default:
			return b.arena[place.offset:][:n.size*b.width]
		}
	}
	if b.width == 1 && len(n.data) == n.size && cap(n.data) >= vec.Padded(n.size) {
		return n.data
	}
	if b.constants[n] == nil {
		x := vec.Aligned(vec.Padded(n.size * b.width))[:n.size*b.width]
		for i := range x {
			x[i] = n.data[min(i/b.width, len(n.data)-1)]
		}
		b.constants[n] = x
	}
	return b.constants[n]
}

// A stream is memory that is read or written in order: at position at, element i is number at·jump + i·step.
type stream struct {
	data       []float64
	jump, step int
}

func (b *binder) stream(n *node) stream {
	switch {
	case n.size == 1:
		return stream{b.memory(n), 0, 0}
	case b.places[n].tileOnly:
		return stream{b.memory(n), 0, 1}
	}
	return stream{b.memory(n), 1, 1}
}

// window returns the count elements of s from position at, or its only element.
func (b *binder) window(s stream, at, count int) []float64 {
	return s.data[at*s.jump*b.width:][:((count-1)*s.step+1)*b.width]
}

func (b *binder) operand(s stream) vec.Operand {
	return vec.Numbers(s.data, vec.Stride{Jump: s.jump * b.width, Step: s.step * Lanes})
}

// count returns the elements that a node of this extent takes at a time.
func (b *binder) count(extent int) int {
	if b.tiled {
		return b.tile()
	}
	return extent
}

// items returns the blocks that hold count elements.
func (b *binder) items(count int) int { return (count*b.width + Lanes - 1) / Lanes }

// spreadFrom is the length from which constants are spread over the lanes tile by tile, not stored so.
const spreadFrom = 1024

// spreadTile returns the present tile of a constant, in all lanes. The latest few are kept for the rest of the stage.
func (b *binder) spreadTile(n *node) []float64 {
	i := slices.IndexFunc(b.spread[:], func(t spreadConstant) bool { return t.of == n })
	if i < 0 {
		i = len(b.spread) - 1
		if b.spread[i].tile == nil {
			b.spread[i].tile = vec.Aligned(b.tile() * Lanes)
		}
		b.spread[i].of = n
		b.call(vec.Call{
			Op: vec.Splat, N: b.tile(), Dst: blocks(b.spread[i].tile, 1, 0),
			A: vec.Numbers(n.floats(), vec.Stride{Jump: 1, Step: 1}),
		})
	}
	latest := b.spread[i]
	copy(b.spread[1:], b.spread[:i])
	b.spread[0] = latest
	return latest.tile
}

type spreadConstant struct {
	of   *node
	tile []float64
}

// argument returns an operand of a kernel that works through extent elements.
func (b *binder) argument(n *node, extent int) stream {
	switch {
	case b.width == 1 && n.size == 1 && extent > 1:
		block, first := vec.Aligned(Lanes), b.first()
		*first = withCall(*first, vec.Call{
			Op: vec.Splat, N: 1, Dst: blocks(block, 0, 0), A: vec.Numbers(b.memory(n), vec.Stride{}),
		})
		return stream{block, 0, 0}
	case b.width == Lanes && b.tiled && !n.varies() && n.size >= spreadFrom:
		return stream{b.spreadTile(n), 0, 1}
	}
	return b.stream(n)
}

func (b *binder) arguments(n *node) []stream {
	args := make([]stream, len(n.args))
	for i, arg := range n.args {
		args[i] = b.argument(arg, n.extent())
	}
	return args
}

func blocks(x []float64, step, inner int) vec.Operand {
	return vec.Blocks(x, vec.Stride{Step: step, Inner: inner})
}

func (b *binder) bind(n *node) {
	switch op := n.operation(); {
	case b.width == 1 && op.narrow != nil:
		op.narrow(b, n)
	case b.width == 1:
		b.whole(n, n.flatIn(b.dense))
	case op.wide != nil:
		op.wide(b, n)
	default:
		b.whole(n, b.laneByLane(n))
	}
}

func (b *binder) bindElementwise(n *node) {
	b.elementwise(n, b.count(n.size), b.stream(n), b.arguments(n))
}

func (b *binder) bindRepeat(n *node) {
	b.call(b.kernel(vec.Copy, b.count(n.size), b.stream(n), b.arguments(n)))
}

func (b *binder) kernel(op vec.Op, count int, dst stream, args []stream) vec.Call {
	call := vec.Call{Op: op, N: b.items(count), Dst: b.operand(dst)}
	for i, operand := range []*vec.Operand{&call.A, &call.B, &call.C}[:len(args)] {
		*operand = b.operand(args[i])
	}
	return call
}

func (b *binder) elementwise(n *node, count int, dst stream, args []stream) {
	if n.fn == nil {
		b.call(b.kernel(n.op, count, dst, args))
		return
	}
	if n.fn.kernel != nil {
		call := *n.fn.kernel
		call.N, call.Dst, call.A = b.items(count), b.operand(dst), b.operand(args[0])
		b.call(call)
		return
	}
	if n.isBulk() {
		f, windows := n.flat(), make([][]float64, len(args))
		b.code(func(at, limit int) {
			for j, arg := range args {
				windows[j] = b.window(arg, at, min(count, limit))
			}
			f(b.window(dst, at, min(count, limit)), windows)
		})
		return
	}
	f, width := n.fn.Eval, b.width
	b.code(func(at, limit int) {
		var x [3]float64
		for i := range min(count, limit) {
			for l := range width {
				for j, arg := range args {
					x[j] = arg.data[(at*arg.jump+i*arg.step)*width+l]
				}
				dst.data[(at*dst.jump+i*dst.step)*width+l] = f(x[0], x[1], x[2])
			}
		}
	})
}

// whole adds a step that computes all of n in Go.
func (b *binder) whole(n *node, f flatFunc) {
	dst, args := b.memory(n), make([][]float64, len(n.args))
	for i, arg := range n.args {
		if b.width == 1 && !arg.varies() {
			args[i] = arg.floats()
		} else {
			args[i] = b.memory(arg)
		}
	}
	b.code(func(_, _ int) { f(dst, args) })
}

// clearFirst zeroes memory that a node adds to.
func (b *binder) clearFirst(x []float64) {
	first := b.first()
	*first = withCall(*first, vec.Call{
		Op: vec.Copy, N: vec.Padded(len(x)) / Lanes, Dst: blocks(x, 1, 0), A: blocks(b.zero, 0, 0),
	})
}
