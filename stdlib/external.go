package stdlib

import (
	"fmt"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/blackbox"
)

// A Func is a function from a point to a number or an array, written in Go, that a program adds to the library.
//
// Its Go functions are called from several goroutines at once. They must give the same result
// for the same x, and keep none of the slices. Outside their domain they should return NaN.
type Func struct {
	// Name and Args are what the model calls the function and its arguments.
	Name string
	Args []string
	// Whole makes it a function of whole arrays: x holds all the elements of the arguments in turn, and the
	// result is one number. Otherwise it applies element by element, and x has one number from each argument.
	Whole bool
	// Value returns the function's value at x.
	Value func(x []float64) float64
	// Gradient sets grad[i], which starts as 0, to the derivative by x[i]. It may skip arguments that are always data.
	// If it is nil, differences of the value are used.
	Gradient func(grad, x []float64)
	// Hessian sets h[i*len(x)+j] to the second derivative by x[i] and x[j], for fits and their
	// standard errors. If it is nil, differences of the gradient are used.
	Hessian func(h, x []float64)

	// Values stands in place of Value for a function of whole arrays that returns an array. It fills y, which starts
	// as 0, in row-major order. Its derivatives are differences.
	Values func(y, x []float64)
	// Like names the argument whose shape and labels that array has. Otherwise Shape gives its shape.
	Like  string
	Shape []int
}

// Validate refuses a Func whose fields do not go together.
func (f Func) Validate() error {
	isArray := f.Values != nil
	fault := ""
	switch {
	case f.Name == "" || len(f.Args) == 0 || f.Value == nil && !isArray:
		return fmt.Errorf("the Go function %q needs a Name, Args, and a Value or Values", f.Name)
	case slices.Contains(f.Args, "") || len(slices.Compact(slices.Sorted(slices.Values(f.Args)))) < len(f.Args):
		return fmt.Errorf("each argument of the Go function %s needs a name of its own", f.Name)
	case isArray && (f.Value != nil || f.Gradient != nil || f.Hessian != nil):
		fault = "has Values, so it can have no Value, Gradient or Hessian"
	case f.Hessian != nil && f.Gradient == nil:
		fault = "has a Hessian, so it needs a Gradient"
	case !isArray && (f.Like != "" || len(f.Shape) > 0):
		fault = "has a Like or a Shape, so it needs Values in place of Value"
	case isArray && (f.Like == "") == (len(f.Shape) == 0):
		fault = "has Values, so it needs either a Like or a Shape"
	case f.Like != "" && !slices.Contains(f.Args, f.Like):
		fault = "is Like " + f.Like + ", which is none of its Args"
	case len(f.Shape) > 0 && slices.Min(f.Shape) < 1:
		fault = fmt.Sprintf("has the Shape %v, but each length must be at least 1", f.Shape)
	default:
		return nil
	}
	return fmt.Errorf("the Go function %s %s", f.Name, fault)
}

// An external is a Func with those who watch over it.
type external struct {
	Func
	audit    *Audit
	panicked func(cause any)
}

// External returns f as an entry of a library. If f panics, its results are NaN and panicked is told.
func External(f Func, audit *Audit, panicked func(cause any)) *Entry {
	f.Whole = f.Whole || f.Values != nil
	params := make([]Param, len(f.Args))
	for i, name := range f.Args {
		params[i].Name = name
		if !f.Whole {
			params[i].kind = elementwise
		}
	}
	entry := arrayEntry(f.Name, "", "", external{f, audit, panicked}.apply, params...)
	entry.Axes = Elementwise
	switch {
	case f.Like != "":
		entry = entry.with(Traits{layout: axesOf(f.Like)})
	case f.Whole:
		entry = entry.with(Traits{layout: func(*call) []Axis { return make([]Axis, len(f.Shape)) }})
	}
	entry.Foreign = true
	return &entry
}

func (f external) apply(c *call) (ad.Value, error) {
	shape := c.shape
	switch {
	case f.Like != "":
		shape = c.array(f.Like).Shape()
	case f.Whole:
		shape = f.Shape
	}
	a := &application{external: f, starts: []int{0}, outputs: 1, points: 1, nodes: map[string]*ad.Foreign{}}
	args := make([]ad.Value, len(f.Args))
	for i, name := range f.Args {
		args[i] = c.array(name)
		width := args[i].Size()
		if !f.Whole {
			args[i], width = args[i].Broadcast(shape...), 1
		}
		a.starts, a.varies = append(a.starts, a.starts[i]+width), append(a.varies, !args[i].IsConst())
	}
	if f.Whole {
		a.outputs = sizeOf(shape...)
	} else {
		a.points = sizeOf(shape...)
	}
	loop := ad.Concat(args...).Loop()
	a.points *= loop.Len()
	for i, arg := range args {
		args[i] = arg.In(loop).Flat()
	}
	a.given = f.given(a.outputs)
	return a.derivative(0, nil, args).Split(loop, shape...), nil
}

// given returns the value, and the derivatives that the Func has. Each gets a copy of x, which it may overwrite.
func (f external) given(outputs int) (orders []blackbox.Function) {
	filling := func(fill func(y, x []float64), size func(n int) int) blackbox.Function {
		return func(x []float64) []float64 {
			y := make([]float64, size(len(x)))
			fill(y, slices.Clone(x))
			return y
		}
	}
	values := f.Values
	if values == nil {
		values = func(y, x []float64) { y[0] = f.Value(x) }
	}
	orders = append(orders, filling(values, func(int) int { return outputs }))
	if f.Gradient == nil {
		return []blackbox.Function{orders[0].Remembered()}
	}
	orders = append(orders, filling(f.Gradient, func(n int) int { return n }))
	if f.Hessian != nil {
		orders = append(orders, filling(f.Hessian, func(n int) int { return n * n }))
	}
	return orders
}
