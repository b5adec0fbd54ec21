package stdlib

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/ad"
)

// linearODE solves, through any jumps and for all iterations of a loop at once, an ode whose slope is A y + b at all times, as those of
// compartments are. With a last state that stays 1, that is a matrix exponential. For any other ode, and for any fault
// in the arguments, the loop must be unrolled.
func (c *call) linearODE(jumpAt, jumpBy ad.Value) (ad.Value, error) {
	y0, start := c.array("y0"), num(0)
	if c.has("t0") {
		start = c.array("t0")
	}
	times := c.array("times")
	events := ad.Concat(times, jumpAt).Sub(start)
	if c.Loop == nil && jumpAt.Size() == 0 || times.Size() == 0 || !events.IsConst() || !isAtMost(num(0), events) || y0.Size() == 0 || y0.Size() >= mostByEntries ||
		jumpAt.Size() > 0 && events.Size() > mostEvents {
		return ad.Value{}, ErrVaries
	}
	rates, ok := c.rates()
	if !ok {
		return ad.Value{}, ErrVaries
	}
	var path ad.Value
	if jumpAt.Size() == 0 {
		inner := c.Loop.Nest(times.Size()) // the times are a loop of their own
		exp, guard := flow(rates, events.In(c.Loop).Split(inner))
		path = flowed(exp, y0.Reshape(y0.Size())).Add(guard).In(inner)
	} else {
		path = c.throughJumps(rates, events, jumpBy)
	}
	if slices.ContainsFunc(path.Floats(), func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
		return ad.Value{}, ErrVaries
	}
	return path.Split(c.Loop, slices.Concat(times.Shape(), y0.Shape())...), nil
}

// mostEvents bounds the outputs and jumps of one iteration, each of which takes a step of the graph.
const mostEvents = 500

// flow returns the exponential of the rates times a duration, and a guard that is NaN where that is too large.
func flow(rates byEntries, duration ad.Value) (exp byEntries, guard ad.Value) {
	n, size := rates.n-1, num(0)
	exponent := newEntries(n+1, func(i, j int) ad.Value { return rates.at(i, j).MulZ(duration) })
	for i := range n {
		for j := range n {
			size = size.Add(exponent.at(i, j).Abs())
		}
	}
	return exponentiate(exponent, identityEntries(n+1)), orNaN(size.LessEqual(num(largestExponent)), num(0))
}

func flowed(exp byEntries, y ad.Value) ad.Value {
	states := make([]ad.Value, y.Size())
	for i := range states {
		states[i] = exp.rowTimes(i, func(k int) ad.Value {
			if k == len(states) {
				return num(1)
			}
			return y.Part(k)
		})
	}
	return ad.Stack(states...)
}

// throughJumps goes from event to event, in the order that each iteration has them. The events are the times of the
// outputs and then those of the jumps, since the start.
func (c *call) throughJumps(rates byEntries, events, jumpBy ad.Value) ad.Value {
	n, count := jumpBy.Shape()[1], events.Size()
	outputs := count - jumpBy.Shape()[0]
	var gaps []float64
	var changes, results []int32 // the elements to pick
	for times := range slices.Chunk(events.In(c.Loop).Floats(), count) {
		order := make([]int, count)
		floats.ArgsortStable(slices.Clone(times), order) // so that an output comes before a jump at its time
		last, ranks := 0.0, make([]int, count)
		for rank, event := range order {
			gaps, last, ranks[event] = append(gaps, times[event]-last), times[event], rank
			changes = appendRange(changes, event*n, n)
		}
		for _, rank := range ranks[:outputs] {
			results = appendRange(results, rank*n, n)
		}
	}
	inOrder := ad.Concat(num(0).Broadcast(outputs*n), jumpBy).Pick(c.Loop, changes, count, n)
	inner := c.Loop.Nest(count)
	exp, guard := flow(rates, ad.Vector(gaps...).Split(inner))
	y, states := c.array("y0").Reshape(n), make([]ad.Value, count)
	for rank := range states {
		own := func(x ad.Value) ad.Value { return x.In(inner).Split(c.Loop, count).Part(rank) }
		step := newEntries(n+1, func(i, j int) ad.Value { return own(exp.at(i, j)) })
		y = flowed(step, y).Add(own(guard)).Add(inOrder.Row(rank))
		states[rank] = y
	}
	return ad.Concat(states...).Pick(c.Loop, results, outputs, n)
}

func appendRange(list []int32, first, n int) []int32 {
	for i := range n {
		list = append(list, int32(first+i))
	}
	return list
}

// rates returns A with b as a last column, and a last row of zeros.
func (c *call) rates() (_ byEntries, ok bool) {
	y0, iterations := c.array("y0"), c.Loop.Len()
	t, inputs := ad.Input(iterations), make([]ad.Value, y0.Size())
	states, zeros := make([]ad.Value, len(inputs)), make([]ad.Value, len(inputs))
	for k := range inputs {
		inputs[k], zeros[k] = ad.Input(iterations), num(0).Broadcast(iterations)
		states[k] = inputs[k].Split(c.Loop)
	}
	slope, err := c.apply(t.Split(c.Loop), ad.Stack(states...).Reshape(y0.Shape()...))
	if err != nil || !slices.Equal(slope.Shape(), y0.Shape()) || !slope.IsSettled() || slope.DependsOn(t) ||
		!slope.IsAffine(inputs...) {
		return byEntries{}, false
	}
	rows := make([][]ad.Value, len(inputs)+1)
	for i := range inputs {
		own := slope.In(c.Loop).Reshape(len(inputs)).Column(i)
		rows[i] = ad.Substitute(append(ad.Gradient(own, inputs...), own), inputs, zeros)
	}
	return newEntries(len(rows), func(i, j int) ad.Value {
		if rows[i] == nil {
			return num(0)
		}
		return rows[i][j].Split(c.Loop)
	}), true
}
