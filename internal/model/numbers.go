package model

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/memory"
	"github.com/mcl-lang/mcl/internal/vec"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// Product returns the number of elements in a shape. Like package ad, it panics past the limit on an array.
func Product(lengths ...int) int {
	n := 1
	for _, length := range lengths {
		n *= length
		if n > ad.MaxSize {
			panic(ad.ErrTooLarge)
		}
	}
	return n
}

// Limited turns the panic of an array past the size limit into an error at a node. It must be deferred.
func Limited(at lang.Node, err *error) {
	if r := recover(); r != nil {
		if cause, ok := r.(error); !ok || !errors.Is(cause, ad.ErrTooLarge) {
			panic(r)
		}
		*err = lang.Errorf(at, "an array here is too large: the limit is %d numbers", ad.MaxSize)
	}
}

// WithinLimits reports whether some work on graphs ends without one that is too large.
func WithinLimits(work func()) (ok bool) {
	defer func() {
		if r := recover(); r != nil {
			if err, _ := r.(error); !errors.Is(err, ad.ErrTooLarge) && !errors.Is(err, memory.ErrLimit) {
				panic(r)
			}
		}
	}()
	work()
	return true
}

// Counting returns the n whole numbers from first.
func Counting(first float64, n int) ad.Value {
	x := make([]float64, Product(n))
	for i := range x {
		x[i] = first + float64(i)
	}
	return ad.Vector(x...)
}

// AllPositions returns the position of each element in an array of the given shape.
func AllPositions(shape []int) ad.Value { return Counting(0, Product(shape...)).Reshape(shape...) }

// Indices returns the numbers of a constant as an index table.
func Indices(positions ad.Value) []int32 {
	numbers := positions.Floats()
	index := make([]int32, len(numbers))
	for i, x := range numbers {
		index[i] = int32(x)
	}
	return index
}

// PositionsOf returns where each of some names stands, from 0.
func PositionsOf(names []string) map[string]int {
	positions := make(map[string]int, len(names))
	for i, name := range names {
		positions[name] = i
	}
	return positions
}

// NotFinite reports whether x is NaN or infinite.
func NotFinite(x float64) bool { return !vec.Finite(x) }

// HasNaN reports whether x is a constant with NaN in it.
func HasNaN(x ad.Value) bool { return slices.ContainsFunc(x.Floats(), math.IsNaN) }

// IsNaN returns 1 where x is NaN, and 0 elsewhere.
func IsNaN(x ad.Value) ad.Value { return Not(x.Equal(x)) }

// Not negates a condition.
func Not(x ad.Value) ad.Value { return ad.Scalar(1).Sub(x) }

// ZeroUnless makes a density zero where a condition fails.
func ZeroUnless(holds, logDensity ad.Value) ad.Value {
	return ad.Where(holds, logDensity, ad.Scalar(math.Inf(-1)))
}

// Encloses reports whether inner is outer, or a loop inside it.
func Encloses(outer, inner *ad.Loop) bool {
	for inner != nil && inner != outer {
		inner = inner.Parent()
	}
	return inner == outer
}

// NoiseInputs returns noise for a loop, which makes an input for each array of random numbers and lists it.
func NoiseInputs(loop *ad.Loop, inputs *[]ad.Value) stdlib.Noise {
	return func(shape ...int) ad.Value {
		input := ad.Input(Product(loop.Len(), Product(shape...)))
		*inputs = append(*inputs, input)
		return input.Split(loop, shape...)
	}
}

// FillUniform sets random numbers that lie strictly between 0 and 1.
func FillUniform(x []float64, rng *rand.Rand) {
	for i := range x {
		x[i] = (float64(rng.Uint64()>>12) + 0.5) / (1 << 52)
	}
}
