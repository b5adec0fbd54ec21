// Package vec holds mcl's vector kernels: their definitions in plain Go, and
// AVX2, AVX-512 and NEON assembly that is generated from gen/ and chosen at run time.
//
// Kernels work on blocks of eight numbers. No kernel of a Call lets one lane
// of a block affect another, so a block may hold one value for each of eight
// chains, or eight neighbouring elements of one array.
package vec

import "unsafe"

// Lanes is the number of values in a block.
const Lanes = 8

type block = [Lanes]float64

// An Op names a kernel. Below, d, a, b and c are the i-th items of a Call's
// Dst, A, B and C, which are blocks unless stated.
type Op uint8

// Elementwise kernels. Dst may be the same memory as an operand. Items are done
// in order, so one may read an earlier result, except in those that take an
// exponential or a logarithm. A multiply-add may be fused, and the sign of a
// zero is unspecified.
const (
	Copy      Op = iota // d = a
	Neg                 // d = -a
	Abs                 // d = |a|
	Floor               // d = ⌊a⌋
	Sqrt                // d = √a
	Exp                 // d = exp(a)
	ExpNegAbs           // d = exp(-|a|)
	Log                 // d = log(a)
	Log1p               // d = log(1 + a)
	Add                 // d = a + b
	Sub                 // d = a - b
	Mul                 // d = a b
	Div                 // d = a / b
	MulZ                // d = a b, but 0 if either is 0
	DivZ                // d = a / b, but 0 if a is 0
	Max                 // d = max(a, b), NaN if either is
	Min                 // d = min(a, b), NaN if either is
	Less                // d = 1 if a < b, else 0
	LessEqual           // d = 1 if a ≤ b, else 0
	Equal               // d = 1 if a = b, else 0
	Sigmoid             // d = 1 / (1 + exp(-a)), given b = exp(-|a|)
	Softplus            // d = log(1 + exp(a)), given b = exp(-|a|)
	Where               // d = c if a is 0, else b
	MulAdd              // d = a b + c
	MulSub              // d = a b - c
	NegMulAdd           // d = c - a b
	MulZAdd             // d = MulZ(a, b) + c

	// Reductions add to the first block of Dst.

	Sum         // Σ a
	SumMul      // Σ a b
	SumMulZ     // Σ MulZ(a, b)
	SumLog      // Σ log(a), to within rounding of the order of N ulps of 1
	SumSoftplus // Σ Softplus(a, b), likewise

	// Kernels that move data. Indices count blocks, and are not checked.

	Splat       // every lane of d = a, a number
	Gather      // d = block b of A, for an index b
	Scatter     // block b of Dst += a, for an index b
	ScatterRuns // Scatter, faster where equal indices come in runs
	// SubIndexed is block c[0] of Dst -= block c[1] of A × block c[2] of B, for three indices along C's inner stride.
	// Items are done in order, and the three may be one table.
	SubIndexed

	// Recur solves d = MulZ(a, the previous d) + b, starting from the first
	// block of C, or from 0 if C is left out.
	Recur

	// Products run over k < Call.Inner too, moving along each operand's inner stride.
	// Dst may be C, which is 0 if left out, but must not overlap A, B or itself.

	MatVec     // d = c + Σₖ a[k] B[k], where a[k] are numbers
	VecMat     // Dst[k] += Σᵢ a[k] b, where a[k] are numbers
	LaneMatVec // d = Σₖ a[k] B[k]
	LaneMatSub // d = c - Σₖ a[k] B[k]
	Horner     // d = (… (b[0] a + b[1]) a + …) a + b[Inner-1], where b[k] are numbers and a is finite

	opCount
)

// An Operand says where a call finds its items: at position at, item i lies at
// base + at·jump + i·step, and its k-th part a further k·inner on.
type Operand struct {
	base              unsafe.Pointer // just before jump, because the assembly may load the two at once
	jump, step, inner int            // in bytes
}

// A Stride is an operand's jump, step and inner stride, counted in items. Any may be negative or 0.
type Stride struct{ Jump, Step, Inner int }

// Blocks is an operand that starts at x[0] and moves by blocks.
func Blocks(x []float64, s Stride) Operand { return operand(x, s, Lanes*8) }

// Numbers is an operand that starts at x[0] and moves by single numbers.
func Numbers(x []float64, s Stride) Operand { return operand(x, s, 8) }

// Indices is an operand that starts at x[0] and moves by indices.
func Indices(x []int32, s Stride) Operand { return operand(x, s, 4) }

func operand[T any](x []T, s Stride, size int) Operand {
	return Operand{unsafe.Pointer(unsafe.SliceData(x)), s.Jump * size, s.Step * size, s.Inner * size}
}

// A Call is a kernel bound to its memory. Nothing is checked when it runs: the
// maker answers for every item that the strides reach.
type Call struct {
	Op           Op  // first, because the assembly finds a Call by it
	N            int // items, at least 1
	Inner        int // terms in each item of a product, possibly 0
	Dst, A, B, C Operand
}

// Aligned returns n zeros that start on a cache line. Kernels work on any
// memory, but a block that straddles two lines is much slower.
func Aligned(n int) []float64 {
	x := make([]float64, n+Lanes)
	skip := int(-uintptr(unsafe.Pointer(&x[0])) % (Lanes * 8) / 8)
	return x[skip : skip+n : skip+n]
}

// Padded rounds n up to a whole number of blocks.
func Padded(n int) int { return (n + Lanes - 1) / Lanes * Lanes }
