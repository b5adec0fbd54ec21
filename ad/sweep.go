package ad

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A sweep is the body of a node that is two nested loops. For each iteration i, and each k below its length, it reads
// one number from each argument along a track, and adds a function of those to the result along another. Its
// derivatives are sweeps too, so no memory grows with the number of pairs.
type sweep struct {
	op      vec.Op // Add, or Max
	lengths []int32
	// The body is elementwise work on single numbers: the inputs, which stand for the arguments.
	body   *node
	inputs []*node
	tracks []track
	result track
}

// mostLaidOut is the number of pairs up to which a sum is written out, so that every pass can see into it.
const mostLaidOut = 1 << 16

func (s *sweep) pairs() (count int) {
	for _, n := range s.lengths {
		count += int(n)
	}
	return count
}

// over returns the node of some size that the sweep makes of its arguments.
func (s *sweep) over(args []*node, size int) *node {
	switch {
	case s.op == vec.Add && s.body.is(0):
		return zeros(size)
	case s.op == vec.Add && s.pairs() <= mostLaidOut:
		return s.laidOut(args, size)
	}
	needed, used := *s, order(s.body)
	needed.inputs, needed.tracks = nil, nil
	var read []*node
	for j, input := range s.inputs {
		if slices.Contains(used, input) {
			needed.inputs, needed.tracks = append(needed.inputs, input), append(needed.tracks, s.tracks[j])
			read = append(read, args[j])
		}
	}
	return newNode(attrs{kind: swept, size: size, sweep: &needed}, nil, read...)
}

func (s *sweep) laidOut(args []*node, size int) *node {
	positions := func(along track) (index []int32) {
		for i, n := range s.lengths {
			for k := range int(n) {
				index = append(index, int32(along.at(i, k)))
			}
		}
		return index
	}
	elements := make([]*node, len(args))
	for j, arg := range args {
		elements[j] = gathered(arg, positions(s.tracks[j]))
	}
	terms, rows := repeated(s.bodyOn(elements), s.pairs()), positions(s.result)
	if product := asDenseProduct(terms, rows, size); product != nil {
		return product
	}
	return scattered(terms, rows, size)
}

// asDenseProduct recognises sums of data times elements of a vector, as in a convolution, that fill much of a matrix.
func asDenseProduct(terms *node, rows []int32, size int) *node {
	const leastFill = 0.2
	if !terms.isOp(vec.Mul) || terms.args[0].varies() || terms.args[1].kind != gather {
		return nil
	}
	data, vector, cols := terms.args[0], terms.args[1].args[0], terms.args[1].index
	if data.size < len(rows) || !data.all(vec.Finite) || float64(len(rows)) < leastFill*float64(size*vector.size) {
		return nil
	}
	matrix := make([]float64, size*vector.size)
	for k, x := range data.floats() {
		matrix[int(rows[k])*vector.size+int(cols[k])] += x
	}
	return product(attrs{rows: size, inner: vector.size, cols: 1, zeroWins: true}, newConstant(matrix), vector)
}

// bodyOn returns the body with vectors in place of its inputs.
func (s *sweep) bodyOn(vectors []*node) *node {
	return substitute([]*node{s.body}, s.inputs, vectors)[0]
}

func pullSweep(n *node, i int, bar *node) *node {
	s, seed := *n.sweep, newInput(1)
	s.body, s.result = pullBack([]*node{s.body}, []*node{seed}, s.inputs[i:i+1])[0], s.tracks[i]
	s.inputs, s.tracks = append(slices.Clip(s.inputs), seed), append(slices.Clip(s.tracks), n.sweep.result)
	return s.over(append(slices.Clip(n.args), bar), n.args[i].size)
}

// program computes the body for one tile of an iteration.
func (s *sweep) program(width int) (p *Program, tile int) {
	tile = min(int(slices.Max(s.lengths)), 48*Lanes/width)
	inputs := make([]*node, len(s.inputs))
	for j, along := range s.tracks {
		inputs[j] = newInput(tile)
		if along.step == 0 {
			inputs[j] = newInput(1)
		}
	}
	return compile(width, inputs, []*node{repeated(s.bodyOn(inputs), tile)}), tile
}

func sweepWork(n *node) float64 {
	p, tile := n.sweep.program(Lanes)
	tiles := n.sweep.pairs()/tile + len(n.sweep.lengths)/2
	return float64(tiles) * (p.Work() + float64((len(n.args)+1)*(tile+10*callWork)))
}

// runner returns the function that computes the node, on memory of the given width.
func (s *sweep) runner(width int) flatFunc {
	p, tile := s.program(width)
	m, move, identity := p.NewMachine(), moveNumbers, 0.0
	if width == Lanes {
		move = newBlockMover()
	}
	if s.op == vec.Max {
		identity = math.Inf(-1)
	}
	return func(dst []float64, args [][]float64) {
		for i := range dst {
			dst[i] = identity
		}
		for i, length := range s.lengths {
			for k := 0; k < int(length); k += tile {
				count := min(tile, int(length)-k)
				for j, along := range s.tracks {
					own := min(count, len(m.Input(j))/width)
					move(vec.Copy, strided{m.Input(j), 0, 1}, strided{args[j], along.at(i, k), int(along.step)}, own)
				}
				m.Run()
				move(s.op, strided{dst, s.result.at(i, k), int(s.result.step)}, strided{m.Output(0), 0, 1}, count)
			}
		}
	}
}

// A strided is memory whose element k is at first + k·step.
type strided struct {
	data        []float64
	first, step int
}

// moveNumbers copies so many elements, or combines them with those that are there.
func moveNumbers(op vec.Op, to, from strided, count int) {
	switch {
	case op == vec.Copy && from.step == 1:
		copy(to.data[:count], from.data[from.first:])
	case op == vec.Copy:
		for k := range count {
			to.data[k] = from.data[from.first+k*from.step]
		}
	case op == vec.Add && to.step == 0:
		to.data[to.first] += floats.Sum(from.data[:count])
	case op == vec.Add:
		for k, x := range from.data[:count] {
			to.data[to.first+k*to.step] += x
		}
	default:
		to.data[to.first] = max(to.data[to.first], slices.Max(from.data[:count]))
	}
}

// newBlockMover returns moveNumbers for blocks.
func newBlockMover() func(op vec.Op, to, from strided, count int) {
	calls := make([]vec.Call, 1)
	return func(op vec.Op, to, from strided, count int) {
		dst, src := blocks(to.data[to.first*Lanes:], to.step, 0), blocks(from.data[from.first*Lanes:], from.step, 0)
		if op == vec.Add && to.step == 0 {
			op = vec.Sum
		}
		calls[0] = vec.Call{Op: op, N: count, Dst: dst, A: src, B: dst}
		vec.Run(calls, 0, count)
	}
}
