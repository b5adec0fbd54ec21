package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// A traced is the function of a call, applied to an input.
type traced struct {
	x, y ad.Value
	// input is x for all iterations, and steps has the comparisons that the function is written with.
	input ad.Value
	steps []ad.Value
}

// traceAt applies the function to a new input, in the given loop.
func (c *call) traceAt(loop *ad.Loop, shape []int) (t traced, err error) {
	t.input = ad.Input(sizeOf(loop.Len(), sizeOf(shape...)))
	t.x = t.input.Split(loop, shape...)
	before := len(c.steps())
	t.y, err = c.apply(t.x)
	if err == nil {
		t.steps = c.steps()[before:]
	}
	return t, err
}

func (c *call) steps() []ad.Value {
	if c.Steps == nil {
		return nil
	}
	return c.Steps()
}

// traceElementwise gives x the shape of some values, or that of the function's result if they are numbers.
func (c *call) traceElementwise(like ...ad.Value) (t traced, f ad.Formula, ok bool, err error) {
	var shape []int
	for _, v := range like {
		shape = widerOf(shape, v.Shape())
	}
	t, err = c.traceAt(c.Loop, shape)
	if err == nil && len(shape) == 0 && t.y.Rank() > 0 {
		wider, failure := c.traceAt(c.Loop, t.y.Shape())
		if failure != nil {
			return t, f, false, nil
		}
		if f, ok = wider.formula(); ok {
			t = wider
		}
		return t, f, ok, nil
	}
	if err == nil {
		f, ok = t.formula()
	}
	return t, f, ok, err
}

func (t traced) formula() (_ ad.Formula, ok bool) {
	if t.y.Rank() > 0 && !slices.Equal(t.y.Shape(), t.x.Shape()) {
		return ad.Formula{}, false
	}
	return ad.Elementwise(t.y.Broadcast(t.x.Shape()...).In(t.x.Loop()), t.input)
}

// traceAtNumber gives the function one number, whatever the shape of the call. It must then be the same function in
// all iterations.
func (c *call) traceAtNumber() (traced, error) {
	t, err := c.traceAt(nil, nil)
	if err == nil && (t.y.Loop() != nil || !t.y.IsSettled()) {
		return t, ErrVaries
	}
	return t, err
}

func defineIntegrate(c *call) (ad.Value, error) {
	lo, hi := c.array("lo"), c.array("hi")
	if lo.Rank() > 0 && hi.Rank() > 0 && !slices.Equal(lo.Shape(), hi.Shape()) {
		return ad.Value{}, clash(c.get("lo").position, c.get("hi").position)
	}
	if lo.Size() == 0 || hi.Size() == 0 || c.Loop.Len() == 0 {
		return lo.Add(hi), nil
	}
	var integral ad.Value
	t, f, isElementwise, err := c.traceElementwise(lo, hi)
	if isElementwise {
		integral = f.Integral(lo, hi).Broadcast(t.x.Shape()...)
	} else if t, integral, err = c.integrateNumbers(lo, hi, err); err != nil {
		return ad.Value{}, err
	}
	if slices.ContainsFunc(t.steps, func(step ad.Value) bool { return ad.MovesCurvedJump(step, t.input) }) {
		return ad.Value{}, c.unfit("f", "not jump at a place that parameters move, unless it compares x itself").
			withHelp("write x > c, split the range there, or write a mere bend with max or min")
	}
	if i := c.failure(integral, lo, hi); i >= 0 {
		at := func(limit ad.Value) float64 {
			return limit.Broadcast(integral.Shape()...).In(integral.Loop()).Floats()[i]
		}
		return ad.Value{}, errorf(Whole, "the integral from %v to %v does not converge", at(lo), at(hi)).
			withHelp("it may be infinite, or f may be NaN on the way, or swing too often; split the range at a singularity")
	}
	return integral, nil
}

// integrateNumbers is for a function that is not elementwise. With limits that are numbers, it may return an array.
func (c *call) integrateNumbers(lo, hi ad.Value, earlier error) (traced, ad.Value, error) {
	t, err := c.traceAtNumber()
	switch {
	case err != nil:
		return t, ad.Value{}, err
	case t.y.Rank() == 0:
		return t, ad.OfNumber(t.y, t.input).Integral(lo, hi), nil
	case lo.Rank() > 0 || hi.Rank() > 0:
		if earlier == nil {
			earlier = c.unfit("f", "return a number or be elementwise, where a limit is an array")
		}
		return t, ad.Value{}, earlier
	}
	integrals := make([]ad.Value, t.y.Size())
	for i := range integrals {
		integrals[i] = ad.OfNumber(t.y.Part(i), t.input).Integral(lo, hi)
	}
	return t, ad.Concat(integrals...).Reshape(t.y.Shape()...), nil
}

// failure returns an element of a result that the data has made NaN, though none of it is missing there, or -1.
func (c *call) failure(result ad.Value, given ...ad.Value) int {
	if !result.IsConst() {
		return -1
	}
	for _, g := range c.all("args") {
		given = append(given, g.Array)
	}
	isMissing := func(x ad.Value) bool { return x.Valid() && slices.ContainsFunc(x.Floats(), math.IsNaN) }
	if slices.ContainsFunc(given, isMissing) {
		return -1
	}
	return slices.IndexFunc(result.Floats(), math.IsNaN)
}

// elementwiseAxes keeps those of the arguments that have the shape of the result.
func elementwiseAxes(c *call) []Axis { return c.sharedAxes(c.resultShape) }
