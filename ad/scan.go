package ad

import (
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A recurrence is the body of a scan node: elementwise work that takes the
// carries one step on. The node's arguments are the carries' first values, then
// the inputs, which have one number for each step or one for all. Its result
// holds, carry after carry, all steps+1 states.
type recurrence struct {
	steps    int
	backward bool // the first values are the last states
	carries  []*node
	taps     []tap
	inputs   []*node
	next     []*node
}

// states lists the inputs through which the body reads states.
func (r *recurrence) states() []*node {
	list := slices.Clone(r.carries)
	for _, t := range r.taps {
		list = append(list, t.standIn)
	}
	return list
}

// statesIn returns their numbers at each step, given the node's result.
func (r *recurrence) statesIn(result *node) []*node {
	before, _ := r.offsets()
	list := r.views(result, before, r.steps)
	for _, t := range r.taps {
		list = append(list, r.tapped(t, result))
	}
	return list
}

// newCarry returns an input that stands for the states of a scan before each of its steps.
func newCarry(steps int) *node {
	n := newInput(steps)
	n.carried = true
	return n
}

// carriedArgs keeps a walk to the body of a scan. One over all that came before would make many scans quadratic.
func carriedArgs(n *node) []*node {
	if n.carried {
		return n.args
	}
	return nil
}

// scanned solves a recurrence that is written with vectors over the steps:
// carries are inputs that stand for the states before each step, and next gives
// the states after it. Whatever does not depend on a carry stays outside the scan.
func scanned(carries []*node, taps []tap, next, first []*node, backward bool) *node {
	steps := carries[0].size
	// Data keeps its order of operations, so that whole numbers stay whole.
	fromInputs := func(n *node) bool { return n.varies() && !n.carried }
	if len(carries) == 1 && len(taps) == 0 &&
		slices.ContainsFunc(append(orderBy(carriedArgs, next), first...), fromInputs) {
		if slope, intercept, ok := affineIn(carries[0], next[0]); ok {
			next = []*node{apply(vec.MulZAdd, slope, carries[0], intercept)}
		}
	}
	r := &recurrence{steps: steps, backward: backward, carries: carries, taps: taps}
	var captured []*node
	r.next, captured, r.inputs = extract(shareBy(carriedArgs, next), r.states(), func(*node) bool { return true })
	return newNode(attrs{kind: scan, size: len(carries) * (steps + 1), recurrence: r}, nil,
		slices.Concat(first, captured)...)
}

// affineIn writes y as slope·x + intercept, if it has that form.
func affineIn(x, y *node) (slope, intercept *node, ok bool) {
	list := orderBy(carriedArgs, []*node{y})
	inside := dependents(list, []*node{x})
	slopes, intercepts := map[*node]*node{x: number(1)}, map[*node]*node{x: number(0)}
	for _, n := range list {
		if !inside[n] {
			slopes[n], intercepts[n] = number(0), n
		}
		if !inside[n] || n == x {
			continue
		}
		s, c := lookUp(slopes, n.args), lookUp(intercepts, n.args)
		switch {
		case n.isOp(vec.Add), n.isOp(vec.Sub), n.isOp(vec.Neg):
		case n.isOp(vec.MulZAdd) && !inside[n.args[0]], n.isOp(vec.Where) && !inside[n.args[0]]:
			s[0] = n.args[0]
		case (n.isOp(vec.Mul) || n.isOp(vec.MulZ)) && !inside[n.args[0]]:
			slopes[n], intercepts[n] = mapped(n.attrs, n.args[0], s[1]), mulZ(n.args[0], c[1])
			continue
		case (n.isOp(vec.Mul) || n.isOp(vec.MulZ)) && !inside[n.args[1]]:
			slopes[n], intercepts[n] = mapped(n.attrs, s[0], n.args[1]), mulZ(c[0], n.args[1])
			continue
		case (n.isOp(vec.Div) || n.isOp(vec.DivZ)) && !inside[n.args[1]]:
			slopes[n], intercepts[n] = mapped(n.attrs, s[0], n.args[1]), apply(vec.DivZ, c[0], n.args[1])
			continue
		default:
			return nil, nil, false
		}
		slopes[n], intercepts[n] = mapped(n.attrs, s...), mapped(n.attrs, c...)
	}
	return slopes[y], intercepts[y], true
}

// offsets returns where, among one carry's states, those before and after the steps begin.
func (r *recurrence) offsets() (before, after int) {
	if r.backward {
		return 1, 0
	}
	return 0, 1
}

// views cuts the states of a scan, or their adjoints, into one node for each carry.
func (r *recurrence) views(states *node, offset, size int) []*node {
	views := make([]*node, len(r.carries))
	for c := range views {
		views[c] = sliced(states, c*(r.steps+1)+offset, size)
	}
	return views
}

// pullScan runs the adjoints of the carries through a scan in the other direction.
// Those of the inputs then follow by vector operations.
func pullScan(n, bar *node) []*node {
	r, carries := n.recurrence, len(n.recurrence.carries)
	before, after := r.offsets()
	later := make([]*node, carries)
	for c := range later {
		later[c] = newCarry(r.steps)
	}
	body := make([]*node, carries)
	for c, next := range r.next {
		body[c] = repeated(unfused(next), r.steps)
	}
	seeds, states := slices.Clone(later), r.states()
	// The adjoint of each tap is a further carry, which the steps that it has read then tap in turn.
	taps := r.transposedTaps()
	for c, t := range taps {
		seeds[c] = add(seeds[c], t.standIn)
	}
	taps = slices.DeleteFunc(taps, func(t tap) bool { return t.reads == nil })
	for range r.taps {
		later = append(later, newCarry(r.steps))
	}
	pulled := pullBack(body, seeds, slices.Concat(states, r.inputs))

	// The states are known by now, so the body's results need not be computed again.
	from, to := slices.Concat(states, r.inputs), slices.Concat(r.statesIn(n), n.args[carries:])
	for c, state := range r.views(n, after, r.steps) {
		if body[c].kind == elementwise {
			from, to = append(from, body[c]), append(to, state)
		}
	}
	pulled = substitute(pulled, from, to)

	for c, direct := range r.views(bar, before, r.steps) {
		pulled[c] = add(pulled[c], direct)
	}
	last := append(r.views(bar, after*r.steps, 1), slices.Repeat([]*node{number(0)}, len(r.taps))...)
	reverse := &recurrence{steps: r.steps, backward: !r.backward, carries: later, taps: taps}
	adjoints := scanned(later, taps, pulled[:len(states)], last, reverse.backward)
	ofInputs := substitute(pulled[len(states):], reverse.states(), reverse.statesIn(adjoints))
	return append(r.views(adjoints, before*r.steps, 1), ofInputs...)
}

// unfused spells out the one fused operation that a body can hold before it is compiled.
func unfused(n *node) *node {
	if n.isOp(vec.MulZAdd) {
		return add(mulZ(n.args[0], n.args[1]), n.args[2])
	}
	return n
}

// A scalarStep is one operation of a body, on numbered registers.
type scalarStep struct {
	f    vec.Scalar
	dst  int
	args [3]int
}

// onRegisters returns a step for a node that may have more than three arguments, and so reads them itself.
func (n *node) onRegisters(x *[]float64, register map[*node]int) vec.Scalar {
	f, result, args := n.flat(), make([]float64, 1), make([][]float64, len(n.args))
	return func(_, _, _ float64) float64 {
		for i, arg := range n.args {
			args[i] = (*x)[register[arg]:][:1]
		}
		f(result, args)
		return result[0]
	}
}

// flat interprets the body one number at a time.
func (r *recurrence) flat() flatFunc {
	register := map[*node]int{}
	for i, n := range slices.Concat(r.carries, r.inputs, r.states()[len(r.carries):]) {
		register[n] = i
	}
	var code []scalarStep
	var x []float64
	for _, n := range order(r.next...) {
		if n.isBulk() {
			step := scalarStep{f: n.onRegisters(&x, register), dst: len(register)}
			register[n], code = step.dst, append(code, step)
		} else if n.kind == elementwise {
			step := scalarStep{f: n.scalar(), dst: len(register)}
			for i, arg := range n.args {
				step.args[i] = register[arg]
			}
			register[n], code = step.dst, append(code, step)
		} else if _, known := register[n]; !known {
			register[n] = register[n.args[0]] // a repeat
		}
	}
	results := make([]int, len(r.next))
	for c, n := range r.next {
		results[c] = register[n]
	}
	x = make([]float64, len(register))
	before, after := r.offsets()
	readers := make([]func(dst, result []float64, step int), len(r.taps))
	for k, t := range r.taps {
		readers[k] = r.tapReader(t)
	}
	return func(states []float64, args [][]float64) {
		for c := range results {
			states[c*(r.steps+1)+before*r.steps] = args[c][0]
		}
		for i := range r.steps {
			t := i + before*(r.steps-1-2*i)
			for j, arg := range args {
				if j < len(results) {
					x[j] = states[j*(r.steps+1)+t+before]
				} else {
					x[j] = arg[min(t, len(arg)-1)]
				}
			}
			for k, read := range readers {
				read(x[len(args)+k:][:1], states, t)
			}
			for _, s := range code {
				x[s.dst] = s.f(x[s.args[0]], x[s.args[1]], x[s.args[2]])
			}
			for c, result := range results {
				states[c*(r.steps+1)+t+after] = x[result]
			}
		}
	}
}
