package ad

import (
	"cmp"
	"slices"
)

// A tap lets the body of a scan read states from any earlier steps. It stands for their sum.
type tap struct {
	standIn *node
	reads   []stateRead // by rising step
}

// A stateRead adds, at one step, the state of a carry that another step has made.
type stateRead struct{ step, carry, from int32 }

// transposedTaps returns for each carry the tap that collects its adjoints, if those of the taps are further carries.
func (r *recurrence) transposedTaps() []tap {
	taps := make([]tap, len(r.carries))
	for k, t := range r.taps {
		for _, read := range t.reads {
			back := stateRead{step: read.from, carry: int32(len(r.carries) + k), from: read.step}
			taps[read.carry].reads = append(taps[read.carry].reads, back)
		}
	}
	for c, t := range taps {
		slices.SortStableFunc(t.reads, func(a, b stateRead) int { return cmp.Compare(a.step, b.step) })
		taps[c].standIn = zeros(r.steps)
		if t.reads != nil {
			taps[c].standIn = newCarry(r.steps)
		}
	}
	return taps
}

// places returns the step of each read of a tap, and where its state lies in the result of the scan.
func (r *recurrence) places(t tap) (steps, states []int32) {
	_, after := r.offsets()
	for _, read := range t.reads {
		steps, states = append(steps, read.step), append(states, read.carry*int32(r.steps+1)+int32(after)+read.from)
	}
	return steps, states
}

// tapped returns the numbers of a tap, from the result of the scan.
func (r *recurrence) tapped(t tap, result *node) *node {
	steps, states := r.places(t)
	return scattered(gathered(result, states), steps, r.steps)
}

// tapReader returns the function that gives a tap's number at one step, from the result so far.
func (r *recurrence) tapReader(t tap) func(dst, result []float64, step int) {
	steps, states := r.places(t)
	starts := startsOf(steps, r.steps)
	return func(dst, result []float64, step int) {
		clear(dst)
		for _, at := range states[starts[step]:starts[step+1]] {
			for lane, x := range result[int(at)*len(dst):][:len(dst)] {
				dst[lane] += x
			}
		}
	}
}
