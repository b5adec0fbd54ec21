package ad

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A Ragged is, in each iteration of a loop, a vector of a length of its own, such as x[1:i]. Its elements are never
// laid out, since together they can be the square of the data. They are only added up.
type Ragged struct {
	// Element stands for any one of them. It is a number in the loop, and only elementwise work may be done on it.
	Element Value

	loop    *Loop
	lengths []int32
	runs    []run
}

// A run is what one stand-in of an element reads.
type run struct {
	standIn, source *node
	track
	counts bool // the source goes up in ones
}

// A track has, in iteration i, its element k at starts[i] + k·step.
type track struct {
	starts []int32
	step   int32
}

// Ranges returns in each iteration the whole numbers from first on, so many of them. It fails if they lie so far apart
// that they could be no indices.
func (l *Loop) Ranges(first Value, lengths []int) (_ Ragged, ok bool) {
	firsts, lo, hi := first.In(l).Floats(), math.Inf(1), math.Inf(-1)
	for i, n := range lengths {
		if n > 0 {
			lo, hi = min(lo, firsts[i]), max(hi, firsts[i]+float64(n))
		}
	}
	if !(hi-lo > 0 && hi-lo <= MaxSize) {
		return Ragged{}, false
	}
	numbers := make([]float64, int(hi-lo))
	for k := range numbers {
		numbers[k] = lo + float64(k)
	}
	r := Ragged{loop: l, lengths: table(len(lengths), func(i int) int { return lengths[i] })}
	r = r.reading(newConstant(numbers), r.newTrack(1, func(i int) int { return int(firsts[i] - lo) }))
	r.runs[0].counts = true
	return r, true
}

// newTrack gives an iteration that has no elements a start of 0.
func (r Ragged) newTrack(step int32, start func(i int) int) track {
	return track{table(len(r.lengths), func(i int) int {
		if r.lengths[i] == 0 {
			return 0
		}
		return start(i)
	}), step}
}

// reading returns a vector of the same lengths that is one run.
func (r Ragged) reading(source *node, along track) Ragged {
	standIn := newCarry(len(r.lengths))
	return Ragged{Value{node: standIn, loop: r.loop}, r.loop, r.lengths, []run{{standIn, source, along, false}}}
}

// Zip returns the vector whose element has been made from those of some others. It fails if their lengths differ.
func Zip(element Value, parts ...Ragged) (_ Ragged, ok bool) {
	r := Ragged{Element: element, loop: parts[0].loop, lengths: parts[0].lengths}
	for _, part := range parts {
		if part.loop != r.loop || !slices.Equal(part.lengths, r.lengths) {
			return r, false
		}
		for _, own := range part.runs {
			if !slices.ContainsFunc(r.runs, func(other run) bool { return other.standIn == own.standIn }) {
				r.runs = append(r.runs, own)
			}
		}
	}
	return r, element.Rank() == 0 && around(element.loop, r.loop) == element.loop
}

// IsElement reports whether v is made from the Element of a [Ragged].
func (v Value) IsElement() bool { return v.Valid() && v.node.carried }

// Len returns the length in each iteration.
func (r Ragged) Len() Value {
	lengths := make([]float64, len(r.lengths))
	for i, n := range r.lengths {
		lengths[i] = float64(n)
	}
	return Value{node: newConstant(lengths), loop: r.loop}
}

// IsConst reports whether the vector depends on no input.
func (r Ragged) IsConst() bool {
	_, args, ok := r.sweep(vec.Add)
	return ok && !slices.ContainsFunc(args, (*node).varies)
}

func (r Ragged) standIns() (list []*node) {
	for _, own := range r.runs {
		list = append(list, own.standIn)
	}
	return list
}

// Reversed returns the elements from last to first.
func (r Ragged) Reversed() Ragged {
	other := r
	other.runs = slices.Clone(r.runs)
	for k, own := range r.runs {
		other.runs[k].standIn = newCarry(len(r.lengths))
		other.runs[k].track = r.newTrack(-own.step, func(i int) int { return own.at(i, int(r.lengths[i])-1) })
	}
	other.Element.node = substitute([]*node{r.Element.node}, r.standIns(), other.standIns())[0]
	return other
}

func (t track) at(i, k int) int { return int(t.starts[i]) + k*int(t.step) }

// An Axis says where the items along one axis of an array lie among its elements.
type Axis struct {
	// Firsts has the element at position 1, for each iteration.
	Firsts         []int32
	Stride, Length int
}

// Index takes r for positions, from 1, along an axis of x. It fails if one is out of range, or if they neither step
// evenly nor are a run of data.
func (r Ragged) Index(x Value, axis Axis) (_ Ragged, ok bool) {
	owners := r.loop.Owners(x.loop)
	offset := func(i int) int { return int(owners[i])*x.Size() + int(axis.Firsts[i]) - axis.Stride }
	isPosition := func(p float64) bool { return p >= 1 && p <= float64(axis.Length) && p == math.Floor(p) }
	if firsts, step, ok := r.progression(); ok {
		for i, n := range r.lengths {
			if n > 0 && !(isPosition(firsts[i]) && isPosition(firsts[i]+step*float64(n-1))) {
				return r, false
			}
		}
		start := func(i int) int { return offset(i) + int(firsts[i])*axis.Stride }
		return r.reading(x.node, r.newTrack(int32(step)*int32(axis.Stride), start)), true
	}
	k := slices.Index(r.standIns(), r.Element.node)
	if k < 0 || !r.runs[k].source.all(isPosition) || slices.Max(owners) > 0 ||
		slices.Min(axis.Firsts) != slices.Max(axis.Firsts) {
		return r, false
	}
	positions := r.runs[k].source.floats()
	index := table(len(positions), func(j int) int { return offset(0) + int(positions[j])*axis.Stride })
	return r.reading(gathered(x.node, index), r.runs[k].track), true
}

// progression returns the first element in each iteration, if the others follow by one whole step.
func (r Ragged) progression() (firsts []float64, step float64, ok bool) {
	element, standIns := r.Element.In(r.loop).node, r.standIns()
	known := degrees{}
	for _, own := range r.runs {
		known[own.standIn] = higher
		if own.counts {
			known[own.standIn] = 1
		}
	}
	known.follow(element)
	if known[element] != 1 {
		return nil, 0, false
	}
	at := func(k float64) *node {
		numbers := make([]*node, len(r.runs))
		for j, own := range r.runs {
			numbers[j] = add(gathered(own.source, own.starts), number(k*float64(own.step)))
		}
		return substitute([]*node{element}, standIns, numbers)[0]
	}
	first := at(0)
	step, ok = Value{node: sub(at(1), first)}.Float()
	return Value{node: first}.Floats(), step, ok && step == math.Floor(step) && math.Abs(step) <= MaxSize
}

// Running reduces each vector, if all are the beginnings or all the ends of one. The function gives the results for
// each beginning of that one, so the work grows only as its length.
func (r Ragged) Running(running func(whole Value) Value, ifEmpty float64) (_ Value, ok bool) {
	for _, candidate := range []Ragged{r, r.Reversed()} {
		if whole := candidate.longest(); whole != nil {
			results := joined(number(ifEmpty), running(Value{node: whole}.Flat()).node)
			return Value{node: gathered(results, r.lengths), loop: r.loop}, true
		}
	}
	return Value{}, false
}

// longest returns the elements of the longest vector, if each other is a beginning of it.
func (r Ragged) longest() *node {
	s, args, ok := r.sweep(vec.Add)
	if !ok {
		return nil
	}
	length := slices.Max(r.lengths)
	longest := slices.Index(r.lengths, length)
	for j, along := range s.tracks {
		for i, start := range along.starts {
			if r.lengths[i] > 0 && start != along.starts[longest] {
				return nil
			}
		}
		args[j] = gathered(args[j], table(int(length), func(k int) int { return along.at(longest, k) }))
	}
	return repeated(s.bodyOn(args), int(length))
}

// Sum returns that of each vector. It fails if Element is not elementwise work, or reads an [Unknown].
func (r Ragged) Sum() (_ Value, ok bool) {
	if sums, ok := r.Running(Value.CumSum, 0); ok {
		return sums, true
	}
	return r.reduced(vec.Add)
}

// Ceiling is [Ragged.Sum] for the greatest element, which it gives no derivative.
func (r Ragged) Ceiling() (_ Value, ok bool) {
	greatest, ok := r.reduced(vec.Max)
	if !ok {
		return greatest, false
	}
	return greatest.Detach(), true
}

func (r Ragged) reduced(op vec.Op) (_ Value, ok bool) {
	s, args, ok := r.sweep(op)
	if !ok {
		return Value{}, false
	}
	return Value{node: s.over(args, len(r.lengths)), loop: r.loop}, true
}

// sweep returns the one that reduces each vector, and its arguments.
func (r Ragged) sweep(op vec.Op) (s *sweep, args []*node, ok bool) {
	own := r.newTrack(0, func(i int) int { return i })
	s = &sweep{op: op, lengths: r.lengths, result: own}
	single, element := map[*node]*node{}, r.Element.In(r.loop).node
	read := func(n, source *node, along track) {
		single[n] = newInput(1)
		s.inputs, s.tracks, args = append(s.inputs, single[n]), append(s.tracks, along), append(args, source)
	}
	for _, n := range orderBy(carriedArgs, []*node{element}) {
		k := slices.Index(r.standIns(), n)
		switch one := unrepeated(n); {
		case k >= 0:
			read(n, r.runs[k].source, r.runs[k].track)
		case n.carried && n.kind != elementwise:
			return nil, nil, false
		case n.carried:
			single[n] = mapped(n.attrs, lookUp(single, n.args)...)
		case one.size > 1:
			read(n, n, own)
		case one.varies():
			read(n, one, r.newTrack(0, func(int) int { return 0 }))
		default:
			single[n] = one
		}
	}
	s.body = single[element]
	return s, args, !slices.ContainsFunc(args, func(arg *node) bool { return arg.pending })
}
