package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// linearODE solves, for all iterations of a loop at once, an ode whose slope is A y + b at all times, as those of
// compartments are. With a last state that stays 1, that is a matrix exponential. For any other ode, and for any fault
// in the arguments, the loop must be unrolled.
func (c *call) linearODE() (ad.Value, error) {
	y0 := c.array("y0")
	elapsed, ok := c.elapsed()
	if !ok || c.Loop == nil || y0.Size() == 0 || y0.Size() >= mostByEntries {
		return ad.Value{}, ErrVaries
	}
	rates, ok := c.rates()
	if !ok {
		return ad.Value{}, ErrVaries
	}
	n := y0.Size()
	start := func(k int) ad.Value {
		if k == n {
			return num(1)
		}
		return y0.Part(k)
	}
	// The times are a loop of their own.
	times := c.Loop.Nest(elapsed.Size())
	duration, size := elapsed.In(c.Loop).Split(times), num(0)
	exponent := newEntries(n+1, func(i, j int) ad.Value { return rates.at(i, j).MulZ(duration) })
	for i := range n {
		for j := range n {
			size = size.Add(exponent.at(i, j).Abs())
		}
	}
	exp, states := exponentiate(exponent, identityEntries(n+1)), make([]ad.Value, n)
	guard := orNaN(size.LessEqual(num(largestExponent)), num(0))
	for i := range states {
		states[i] = exp.rowTimes(i, start).Add(guard)
	}
	path := ad.Stack(states...).In(times).Split(c.Loop, slices.Concat(elapsed.Shape(), y0.Shape())...)
	if slices.ContainsFunc(path.Floats(), func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
		return ad.Value{}, ErrVaries
	}
	return path, nil
}

// elapsed returns the times since the start, if they are data and in order.
func (c *call) elapsed() (_ ad.Value, ok bool) {
	times, start := c.array("times"), num(0)
	if c.has("t0") {
		start = c.array("t0")
	}
	steps := differences(ad.Concat(start, times))
	return times.Sub(start), times.Size() > 0 && isAtMost(num(0), steps)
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
