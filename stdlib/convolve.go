package stdlib

import (
	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/ad"
)

func convolveEntry() Entry {
	return arrayEntry("convolve", "convolve([1, 2, 3], [1, 10])",
		"The full convolution, of length len(a) + len(b) - 1: element k is the sum of a[i] * b[k + 1 - i].",
		defineConvolve, Param{Name: "a", kind: vector}, Param{Name: "b", kind: vector}).
		with(Traits{layout: func(c *call) []Axis {
			return []Axis{{From: []Source{{c.get("a").position, 0}, {c.get("b").position, 0}}}}
		}})
}

// shortKernel is the most elements for which shifted copies in the graph serve, which keep a Hessian sparse.
const shortKernel = 8

func defineConvolve(c *call) (ad.Value, error) {
	for _, g := range c.given {
		if err := c.needsElements(g); err != nil {
			return ad.Value{}, err
		}
	}
	short, long := c.array("a"), c.array("b")
	if short.Size() > long.Size() {
		short, long = long, short
	}
	n := short.Size()
	if n > shortKernel {
		return convolution(short, long, 0, n+long.Size()-1, false), nil
	}
	copies := make([]ad.Value, n)
	for i := range copies {
		copies[i] = ad.Concat(num(0).Broadcast(i), long.Mul(short.Part(i)), num(0).Broadcast(n-1-i))
	}
	return reduce(copies, ad.Value.Add), nil
}

// convolution returns size elements of the full one, from the offset on. Its gradients are such parts too.
// The sums are direct, since a Fourier transform would lose the small elements, as in the tail of a delay.
// With zeroWins, the terms of an element of a that is 0 are left out.
func convolution(a, b ad.Value, offset, size int, zeroWins bool) ad.Value {
	return (&ad.Foreign{
		Eval: func(dst []float64, args [][]float64) {
			clear(dst)
			for i, factor := range args[0] {
				first, end := max(i-offset, 0), min(i-offset+len(args[1]), size)
				if first < end && (factor != 0 || !zeroWins) {
					floats.AddScaled(dst[first:end], factor, args[1][first+offset-i:end+offset-i])
				}
			}
		},
		Pull: func(i int, x []ad.Value, _, bar ad.Value) ad.Value {
			other := x[1-i]
			return convolution(bar, reversed(other), other.Size()-1-offset, x[i].Size(), true)
		},
		Work: 2 * float64(a.Size()) * float64(min(b.Size(), size)+20),
	}).Apply([]int{size}, a, b)
}
