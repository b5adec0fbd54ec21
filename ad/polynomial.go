package ad

import (
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/internal/vec"
)

// Polynomial returns c[0] + c[1] x + c[2] x² + …, for a finite x. Unlike other Funcs it runs as one kernel.
func Polynomial(c ...float64) *Func {
	falling := slices.Clone(c)
	slices.Reverse(falling)
	derivative := sync.OnceValue(func() *Func {
		var slopes []float64
		for k := 1; k < len(c); k++ {
			slopes = append(slopes, float64(k)*c[k])
		}
		return Polynomial(slopes...)
	})
	return &Func{
		Eval: func(x, _, _ float64) (sum float64) {
			for _, next := range falling {
				sum = sum*x + next
			}
			return sum
		},
		Partial: func(_ int, x []Value, _ Value) Value { return derivative().Apply(x[0]) },
		kernel:  &vec.Call{Op: vec.Horner, Inner: len(c), B: vec.Numbers(falling, vec.Stride{Inner: 1})},
	}
}

// WithSlope returns v, which must be a function of x alone, element by element, with the given derivative.
// That may be cheaper or more accurate than the one that follows from how v was made.
func (v Value) WithSlope(x, slope Value) Value {
	if v.IsConst() {
		return v
	}
	return sloped.Apply(v, x, slope)
}

var sloped = &Func{
	Eval: func(v, _, _ float64) float64 { return v },
	Partial: func(i int, args []Value, _ Value) Value {
		if i == 1 {
			return args[2]
		}
		return Scalar(0)
	},
	kernel: &vec.Call{Op: vec.Copy},
}
