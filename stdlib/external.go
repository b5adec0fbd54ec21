package stdlib

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/ad"
)

// A Func is a function from a point to a number, written in Go, that a program adds to the library.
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
	Gradient func(grad, x []float64)
	// Hessian sets h[i*len(x)+j] to the second derivative by x[i] and x[j], for fits and their
	// standard errors. If it is nil, central differences of the gradient are used.
	Hessian func(h, x []float64)
}

// An external is a Func with someone to tell of a panic in it.
type external struct {
	Func
	panicked func(cause any)
}

// External returns f as an entry of a library. If f panics, its results are NaN and panicked is told.
func External(f Func, panicked func(cause any)) *Entry {
	params := make([]Param, len(f.Args))
	for i, name := range f.Args {
		params[i].Name = name
		if !f.Whole {
			params[i].kind = elementwise
		}
	}
	entry := arrayEntry(f.Name, "", "", external{f, panicked}.apply, params...)
	entry.Axes = Elementwise
	if f.Whole {
		entry = entry.with(Traits{layout: noAxes})
	}
	entry.Foreign = true
	return &entry
}

func (f external) apply(c *call) (ad.Value, error) {
	args := make([]ad.Value, len(f.Args))
	for i, name := range f.Args {
		args[i] = c.array(name)
		if !f.Whole {
			args[i] = args[i].Broadcast(c.shape...)
		}
	}
	join := ad.StackLast
	if f.Whole {
		join = ad.Concat
	}
	points := join(args...)
	width := points.Shape()[points.Rank()-1]
	value := &ad.Foreign{
		Eval: func(dst []float64, in [][]float64) {
			defer f.contain(dst)
			x := make([]float64, width)
			for i := range dst {
				copy(x, in[0][i*width:])
				dst[i] = f.Value(x)
			}
		},
		Pull: func(_ int, in []ad.Value, _, bar ad.Value) ad.Value {
			return bar.Take(func(i int) int { return i / width }, in[0].Size()).MulZ(f.derivative(width, in))
		},
	}
	return value.Apply([]int{sizeOf(c.shape...) * points.Loop().Len()}, points.Flat()).Split(points.Loop(),
		c.shape...), nil
}

// derivative returns the gradient at each point of in[0], differentiated again along each further vector.
// Derivatives are symmetric, so pulling back to one of those vectors only swaps it for another.
func (f external) derivative(width int, in []ad.Value) ad.Value {
	return (&ad.Foreign{
		Eval: func(dst []float64, in [][]float64) {
			defer f.contain(dst)
			x, along := make([]float64, width), make([][]float64, len(in)-1)
			for at := 0; at < len(dst); at += width {
				for k := range along {
					along[k] = in[k+1][at:][:width]
				}
				copy(x, in[0][at:])
				f.slope(dst[at:at+width:at+width], x, along)
			}
		},
		Pull: func(i int, in []ad.Value, _, bar ad.Value) ad.Value {
			in = append(slices.Clone(in), bar)
			if i > 0 {
				in = slices.Delete(in, i, i+1)
			}
			return f.derivative(width, in)
		},
	}).Apply(in[0].Shape(), in...)
}

// slope is derivative at one point, which it may overwrite.
func (f external) slope(dst, x []float64, along [][]float64) {
	clear(dst)
	if len(along) == 0 {
		f.Gradient(dst, x)
		return
	}
	n := len(x)
	column := func(j int) []float64 { return f.difference(x, j, along[1:]) }
	if len(along) == 1 && f.Hessian != nil {
		h := make([]float64, n*n)
		f.Hessian(h, x)
		column = func(j int) []float64 { return h[j*n:][:n] }
	}
	for j, weight := range along[0] {
		if weight != 0 { // which also leaves data where it is
			floats.AddScaled(dst, weight, column(j))
		}
	}
}

// difference returns the central difference of slope by x[j].
func (f external) difference(x []float64, j int, along [][]float64) []float64 {
	// The cube root of the rounding error balances it against truncation. The step never
	// reaches 0, where many functions end, unless x is too small to give a scale.
	step := 6e-6 * math.Abs(x[j])
	if math.Abs(x[j]) < 1e-3 {
		step = 6e-9
	}
	if math.Abs(x[j]) > 1e-12 {
		step = min(step, 1e-3*math.Abs(x[j]))
	}
	at := func(shift float64) []float64 {
		moved, slope := slices.Clone(x), make([]float64, len(x))
		moved[j] += shift
		f.slope(slope, moved, along)
		return slope
	}
	change := at(step)
	floats.Sub(change, at(-step))
	floats.Scale(0.5/step, change)
	return change
}

// contain keeps a panic from the goroutines that run the graph. It must be deferred.
func (f external) contain(results []float64) {
	if cause := recover(); cause != nil {
		floats.AddConst(math.NaN(), results)
		f.panicked(cause)
	}
}
