package stdlib

import (
	"math"
	"sync"

	"github.com/mcl-lang/mcl/ad"
)

func functionGroups() []group {
	return []group{
		{"Elementary functions", elementaryEntries, Elementwise},
		{"Trigonometry", trigonometryEntries, Elementwise},
		{"Logistic and special functions", specialEntries, Elementwise},
		{"Bessel functions and line shapes", besselEntries, Elementwise},
		{"Reductions", reductionEntries, Reduces},
		{"Vectors", vectorEntries, noRule},
		{"Building arrays", buildingEntries, noRule},
		{"Regression", regressionEntries, noRule},
		{"Linear algebra", linearAlgebraEntries, noRule},
		{"Gaussian processes", covarianceEntries, noRule},
		{"Calculus", calculusEntries, noRule},
	}
}

// arrayEntry makes the entry of a function that returns an array.
func arrayEntry(name, example, help string, define func(c *call) (ad.Value, error), params ...Param) Entry {
	return Entry{Name: name, Params: params, Help: help, Example: example, define: func(c *call) (Value, error) {
		x, err := define(c)
		return Value{Array: x}, err
	}}
}

// ofOne and ofTwo define functions that cannot fail, of the arguments in the first slots.
func ofOne(f func(x ad.Value) ad.Value) func(*call) (ad.Value, error) {
	return func(c *call) (ad.Value, error) { return f(c.array(c.entry.Params[0].Name)), nil }
}

func ofTwo(f func(a, b ad.Value) ad.Value) func(*call) (ad.Value, error) {
	return func(c *call) (ad.Value, error) {
		return f(c.array(c.entry.Params[0].Name), c.array(c.entry.Params[1].Name)), nil
	}
}

// unaryEntry and binaryEntry make the entries of elementwise functions.
func unaryEntry(name, example, help string, f func(x ad.Value) ad.Value) Entry {
	return arrayEntry(name, example, help, ofOne(f), Param{Name: "x", kind: elementwise})
}

func binaryEntry(name, a, b, example, help string, f func(a, b ad.Value) ad.Value) Entry {
	first, second := Param{Name: a, kind: elementwise}, Param{Name: b, kind: elementwise}
	return arrayEntry(name, example, help, ofTwo(f), first, second)
}

// unfit returns the error that an argument is not what it must be.
func (c *call) unfit(name, need string, args ...any) *Error {
	return errorf(c.get(name).position, "the %s of %s must "+need, append([]any{name, c.entry.Name}, args...)...)
}

// data returns the numbers of an argument that must be known before any parameter is.
func (c *call) data(name string) ([]float64, error) {
	switch x := c.array(name); {
	case x.Loop() != nil || !x.IsSettled():
		return nil, ErrVaries
	case x.IsConst():
		return x.Floats(), nil
	}
	return nil, c.unfit(name, "be data, and not depend on parameters")
}

// fails reports whether a condition is known not to hold somewhere.
func fails(cond ad.Value) bool {
	always, fixed := cond.Float()
	return cond.IsConst() && cond.Flat().Size() > 0 && (!fixed || always == 0)
}

// isZero reports whether x is data that is 0 everywhere.
func isZero(x ad.Value) bool {
	value, fixed := x.Float()
	return fixed && value == 0
}

// orNaN returns x where cond holds, and NaN elsewhere. A sum leaves the derivatives of x as they are.
func orNaN(cond, x ad.Value) ad.Value { return x.Add(ad.Where(cond, num(0), num(math.NaN()))) }

// sizeOf returns the number of elements in a shape, which like any array must be within ad.MaxSize.
func sizeOf(shape ...int) int { return num(0).Broadcast(shape...).Size() }

// inGo makes an elementwise function of a Go one, whose derivative at x is slope(x, f(x)).
func inGo(f func(float64) float64, slope func(x, y ad.Value) ad.Value) func(ad.Value) ad.Value {
	shared := &ad.Func{
		Eval:    func(x, _, _ float64) float64 { return f(x) },
		Partial: func(_ int, x []ad.Value, y ad.Value) ad.Value { return slope(x[0], y) },
	}
	return func(x ad.Value) ad.Value { return shared.Apply(x) }
}

// ofData applies a Go function to a constant.
func ofData(f func(float64) float64, x ad.Value) ad.Value { return inGo(f, nil)(x) }

// series returns the sum of the first n terms of a power series that starts with 1, given the ratio of coefficient k
// to the one before.
func series(n int, ratio func(k float64) float64) func(x ad.Value) ad.Value {
	polynomial := sync.OnceValue(func() *ad.Func {
		c := []float64{1}
		for k := 1; k < n; k++ {
			c = append(c, c[k-1]*ratio(float64(k)))
		}
		return ad.Polynomial(c...)
	})
	return func(x ad.Value) ad.Value { return polynomial().Apply(x) }
}
