package stdlib

import (
	"math"
	"slices"
	"testing"

	"github.com/mcl-lang/mcl/ad"
)

// argOf makes an argument of a number, a vector, a matrix, or anything that a Value or an Arg holds.
func argOf(x any) Arg {
	switch x := x.(type) {
	case Arg:
		return x
	case Value:
		return Arg{Value: x}
	case ad.Value:
		return argOf(Value{Array: x})
	case *Dist:
		return argOf(Value{Dist: x})
	case []*Dist:
		return argOf(Value{Dists: x})
	case func(...Value) (Value, error):
		return argOf(Value{Func: x})
	case int:
		return argOf(float64(x))
	case float64:
		return argOf(num(x))
	case []float64:
		return argOf(ad.Vector(x...))
	case [][]float64:
		return argOf(ad.Const(slices.Concat(x...), len(x), len(x[0])))
	}
	panic("no such kind of argument")
}

// byName makes the argument name=x.
func byName(name string, x any) Arg { return Arg{name, argOf(x).Value} }

// tryCall calls an entry with arguments as argOf takes them.
func tryCall(env Env, name string, args ...any) (Value, error) {
	list := make([]Arg, len(args))
	for i, x := range args {
		list[i] = argOf(x)
	}
	result, err := Lookup(name).Call(env, list)
	return result.Value, err
}

// mustCall is tryCall at the top level, where an error ends the test.
func mustCall(t testing.TB, name string, args ...any) Value {
	t.Helper()
	result, err := tryCall(Env{}, name, args...)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return result
}

// isNear compares by relative error. NaN is near NaN.
func isNear(got, want, tolerance float64) bool {
	return got == want || math.IsNaN(got) && math.IsNaN(want) ||
		!math.IsInf(want, 0) && math.Abs(got-want) <= tolerance*math.Abs(want)
}

func checkNear(t testing.TB, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(g, w float64) bool { return isNear(g, w, tolerance) }) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

// checkDerivatives compares the first and second derivatives of f, at the given
// constants, with central differences. The elements of f get unequal weights.
func checkDerivatives(t testing.TB, f func(x ...ad.Value) ad.Value, at ...ad.Value) {
	t.Helper()
	const step, tolerance = 1e-5, 2e-6
	point := ad.Concat(at...).Floats()
	input := ad.Input(len(point))
	args, offset := make([]ad.Value, len(at)), 0
	for i, x := range at {
		args[i], offset = input.Part(offset, x.Shape()...), offset+x.Size()
	}
	y := f(args...)
	for order := 1; order <= 2; order++ {
		y = y.Flat()
		weights := make([]float64, y.Size())
		for i := range weights {
			weights[i] = 1.5 + math.Sin(float64(i))
		}
		total := y.Mul(ad.Vector(weights...)).Sum()
		y = ad.Gradient(total, input)[0]
		machine := ad.Compile(1, []ad.Value{input}, []ad.Value{total, y}).NewMachine()
		run := func(i int, shift float64) (value, slope float64) {
			copy(machine.Input(0), point)
			machine.Input(0)[i] += shift
			machine.Run()
			return machine.Output(0)[0], machine.Output(1)[i]
		}
		for i := range point {
			h := step * max(math.Abs(point[i]), 0.1)
			above, _ := run(i, h)
			below, _ := run(i, -h)
			value, got := run(i, 0)
			want := (above - below) / (2 * h)
			if rounding := 1e-13 * (1 + math.Abs(value)) / h; !(math.Abs(got-want) <= tolerance*math.Abs(want)+
				rounding) {
				t.Errorf("derivative %d by element %d of %v = %v, want %v", order, i, point, got, want)
			}
		}
	}
}
