package stdlib

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/ad"
)

func calculusEntries() []Entry {
	f, args := Param{Name: "f", kind: function}, Param{Name: "args", Optional: true, Variadic: true, kind: anything}
	setting := func(name string, d *domain) Param {
		return Param{Name: name, Optional: true, NameOnly: true, kind: scalar, domain: d}
	}
	return []Entry{
		arrayEntry("grad", "fn f(x, k) = sum(x^k); grad(f, [1, 2], 3)",
			"The exact derivative of the number f(x, args…) by each element of x. The function may itself use grad.",
			defineGrad, f, Param{Name: "x"}, args).with(Traits{Role: Derivative, layout: axesOf("x")}),
		arrayEntry("ode", "fn f(t, y, k) = -k * y; ode(f, [1, 2], [0.5, 1], 0.7)",
			"Solves y' = f(t, y, args…) from y0 at time t0 (by default 0), and gives y for each of the times, "+
				"along a new first axis. "+
				"The times are data and must not decrease. The solver stops wherever the slope jumps in time, "+
				"so it cannot step over a dose. "+
				"rtol bounds the relative error of a step, and is 1e-6 by default. "+
				"The absolute error follows the size of each state, unless atol fixes it.",
			defineODE, f, Param{Name: "y0"}, Param{Name: "times", kind: vector, domain: finite}, args,
			setting("t0", finite), setting("rtol", positive), setting("atol", positive)).
			with(Traits{layout: solutionAxes}),
	}
}

// apply calls the argument f with the given arrays, and then the further arguments.
func (c *call) apply(first ...ad.Value) (ad.Value, error) {
	var args []Value
	for _, x := range first {
		args = append(args, Value{Array: x})
	}
	for _, g := range c.all("args") {
		args = append(args, g.Value)
	}
	result, err := c.get("f").Func(args...)
	if err == nil && !result.Array.Valid() {
		return ad.Value{}, c.unfit("f", "return a number or an array")
	}
	return result.Array, err
}

// JumpHelp says how to rewrite an ode that has no gradient because its slope jumps at an unknown time.
const JumpHelp = "compare t itself with the time, as in t > lag, or smooth a step such as y > limit to sigmoid((y - " +
	"limit) / width), and write a mere bend with max or min"

func defineGrad(c *call) (ad.Value, error) {
	x := c.array("x").In(c.Loop)
	// A fresh input keeps x apart from whatever else depends on the same parameters.
	input := ad.Input(x.Flat().Size())
	y, err := c.apply(input.Split(c.Loop, x.Shape()...))
	switch {
	case err != nil:
		return ad.Value{}, err
	case y.Rank() > 0:
		return ad.Value{}, c.unfit("f", "return a number, but returns an array").withHelp(
			"for an elementwise f, the gradient of its sum holds every derivative")
	case !y.IsSettled():
		return ad.Value{}, ErrVaries
	case input.Size() == 0:
		return x, nil
	case y.MovesJump(input):
		return ad.Value{}, errorf(Whole,
			"grad cannot differentiate an ode whose slope may jump at a time that depends on x").withHelp("%s",
			JumpHelp)
	}
	gradient := ad.Substitute(ad.Gradient(y, input), []ad.Value{input}, []ad.Value{x})[0]
	return gradient.Split(c.Loop, x.Shape()...), nil
}

func defineODE(c *call) (ad.Value, error) {
	varies := func(x ad.Value) bool { return x.Valid() && (x.Loop() != nil || !x.IsSettled()) }
	if slices.ContainsFunc(c.given, func(g given) bool { return varies(g.Array) }) {
		return c.linearODE()
	}
	times, options, err := c.schedule()
	if err != nil {
		return ad.Value{}, err
	}
	y0 := c.array("y0")
	shape := append([]int{len(times)}, y0.Shape()...)
	if sizeOf(shape...) == 0 {
		return num(0).Broadcast(shape...), nil
	}
	path, err := ad.ODE(func(t, y ad.Value) (ad.Value, error) {
		slope, err := c.apply(t, y.Reshape(y0.Shape()...))
		switch {
		case err != nil:
			return slope, err
		case varies(slope):
			return slope, ErrVaries
		case !slices.Equal(slope.Shape(), y0.Shape()) && max(slope.Size(), y0.Size()) > min(slope.Size(), 1):
			return slope, c.unfit("f", "return a slope of the same shape as y0, which is %s, but returns %s",
				shapeInWords(y0), shapeInWords(slope))
		}
		return slope, nil
	}, y0.Reshape(y0.Size()), times, options)
	if errors.Is(err, ad.ErrTooManyStops) {
		return ad.Value{}, errorf(Whole, "the slope of this ode jumps or turns at more than %d times", ad.MostStops)
	}
	if err != nil {
		return ad.Value{}, err
	}
	if i := slices.IndexFunc(path.Floats(), math.IsNaN); i >= 0 {
		return ad.Value{}, errorf(Whole, "ode cannot follow the solution as far as time %v", times[i/y0.Size()]).
			withHelp("it may grow without bound, its slope may be NaN, or rtol and atol may be too small")
	}
	return path.Reshape(shape...), nil
}

// schedule returns the times and the settings of an ode.
func (c *call) schedule() (times []float64, options ad.ODEOptions, err error) {
	options = ad.ODEOptions{Relative: 1e-6}
	fields := []*float64{&options.Start, &options.Relative, &options.Absolute}
	for i, name := range []string{"t0", "rtol", "atol"} {
		if c.has(name) {
			value, err := c.data(name)
			if err != nil {
				return nil, options, err
			}
			*fields[i] = value[0]
		}
	}
	times, err = c.data("times")
	for i, t := range times {
		switch {
		case t < options.Start:
			return nil, options, &DomainError{
				c.get("times").position, i, t, fmt.Sprintf("the times of ode must not precede t0, which is %v",
					options.Start),
			}
		case i > 0 && t < times[i-1]:
			return nil, options, &DomainError{
				c.get("times").position, i,
				t, fmt.Sprintf("the times of ode must not decrease, and the one before is %v", times[i-1]),
			}
		}
	}
	return times, options, err
}

func shapeInWords(x ad.Value) string {
	if x.Rank() == 0 {
		return "a number"
	}
	return "real" + strings.ReplaceAll(fmt.Sprint(x.Shape()), " ", ", ")
}
