package stdlib

import (
	"fmt"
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
				"The times are data, in any order. At each of the times jump_at, after any output there, "+
				"the matching item of jump_by is added to the state. "+
				"The solver also stops wherever the slope jumps in time, so it cannot step over a dose. "+
				"rtol bounds the relative error of a step, and is 1e-6 by default. "+
				"The absolute error follows the size of each state, unless atol fixes it.",
			defineODE, f, Param{Name: "y0"}, Param{Name: "times", kind: vector, domain: finite}, args,
			setting("t0", finite), setting("rtol", positive), setting("atol", positive),
			Param{Name: "jump_at", Optional: true, NameOnly: true, domain: finite},
			Param{Name: "jump_by", Optional: true, NameOnly: true, domain: finite}).
			with(Traits{layout: solutionAxes}),
		arrayEntry("integrate", "fn f(x, a) = exp(-a * x); integrate(f, 0, [1, inf], 2)",
			"The integral of f(x, args…) over x from lo to hi, to about ten digits. The limits may be infinite, "+
				"or depend on parameters. It is elementwise in them, and in any arguments that f is elementwise in.",
			defineIntegrate, f, Param{Name: "lo"}, Param{Name: "hi"}, args).with(Traits{layout: elementwiseAxes}),
		arrayEntry("root", "fn f(x, a) = x^2 - a; root(f, 1, [2, 9])",
			"An x at which f(x, args…) is 0, by Newton's method from the guess. It is elementwise if f is, "+
				"and otherwise solves a system with as many equations as the guess has elements.",
			defineRoot, f, Param{Name: "guess"}, args).with(Traits{layout: elementwiseAxes}),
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

func shapeInWords(x ad.Value) string {
	if x.Rank() == 0 {
		return "a number"
	}
	return "real" + strings.ReplaceAll(fmt.Sprint(x.Shape()), " ", ", ")
}
