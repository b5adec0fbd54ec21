package ad

import (
	"cmp"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/dense"
	"github.com/mcl-lang/mcl/internal/vec"
)

// fold computes a node whose arguments are all constants.
func fold(n *node) *node {
	args := make([][]float64, len(n.args))
	for i, arg := range n.args {
		args[i] = arg.data
		if n.kind != elementwise {
			args[i] = arg.floats()
		}
	}
	folded := newConstant(make([]float64, n.size))
	n.flat()(folded.data, args)
	if n.isOp(vec.Exp) || n.isOp(vec.Sigmoid) || n.fn == logged {
		folded.origin = n
	}
	return folded
}

// A flatFunc computes a node at width 1, from whole arguments. It may keep
// working memory, so each user needs its own.
type flatFunc func(dst []float64, args [][]float64)

func (n *node) flat() flatFunc { return n.flatIn(nil) }

// flatIn does any work on large matrices in w, or if that is nil in a workspace of its own.
func (n *node) flatIn(w *dense.Workspace) flatFunc {
	if op := n.operation(); op.dense != nil {
		return op.dense(n, cmp.Or(w, new(dense.Workspace)))
	}
	return n.operation().flat(n)
}

func flatForeign(n *node, w *dense.Workspace) flatFunc {
	if n.foreign.Threaded == nil {
		return n.foreign.Eval
	}
	return func(dst []float64, args [][]float64) { n.foreign.Threaded(dst, args, w.Threads) }
}

func (n *node) isBulk() bool { return n.fn != nil && n.fn.bulk != nil }

func flatElementwise(n *node) flatFunc {
	if n.isBulk() {
		return n.fn.bulk()
	}
	f := n.scalar()
	if n.size >= Lanes && slices.ContainsFunc(exactKernels, n.isOp) {
		return func(dst []float64, args [][]float64) { mapFlat(f, dst, args, mapBlocks(n.op, dst, args)) }
	}
	return func(dst []float64, args [][]float64) { mapFlat(f, dst, args, 0) }
}

// exactKernels give the very bits that their scalar forms do, on any processor.
var exactKernels = []vec.Op{
	vec.Neg, vec.Abs, vec.Floor, vec.Sqrt, vec.Add, vec.Sub, vec.Mul, vec.Div,
	vec.Less, vec.LessEqual, vec.Equal, vec.Where,
}

// mapBlocks applies a kernel to the whole blocks of dst, and returns how many elements those have.
func mapBlocks(op vec.Op, dst []float64, args [][]float64) (done int) {
	call := vec.Call{Op: op, N: len(dst) / Lanes, Dst: blocks(dst, 1, 0)}
	for i, operand := range []*vec.Operand{&call.A, &call.B, &call.C}[:len(args)] {
		*operand = blocks(args[i], 1, 0)
		if len(args[i]) == 1 {
			*operand = blocks(slices.Repeat(args[i], Lanes), 0, 0)
		}
	}
	vec.Run([]vec.Call{call}, 0, call.N)
	return call.N * Lanes
}

func flatGather(n *node) flatFunc {
	return func(dst []float64, args [][]float64) { gatherFlat(dst, args[0], n.index) }
}

func flatScatter(n *node) flatFunc {
	return func(dst []float64, args [][]float64) {
		clear(dst)
		index := n.index
		for _, part := range args {
			scatterFlat(dst, part, index[:len(part)])
			index = index[len(part):]
		}
	}
}

func flatSum(n *node) flatFunc {
	return func(dst []float64, args [][]float64) { dst[0] = n.sumFlat(args) }
}

func flatConcat(*node) flatFunc {
	return func(dst []float64, args [][]float64) {
		for _, part := range args {
			dst = dst[copy(dst, part):]
		}
	}
}

func (n *node) scalar() vec.Scalar {
	if n.fn != nil {
		return n.fn.Eval
	}
	return n.op.Scalar()
}

// mapFlat applies f to arguments that are as long as dst, or hold one number, from some element on.
func mapFlat(f vec.Scalar, dst []float64, args [][]float64, first int) {
	var x [3]float64
	for i := first; i < len(dst); i++ {
		for j, arg := range args {
			x[j] = arg[min(i, len(arg)-1)]
		}
		dst[i] = f(x[0], x[1], x[2])
	}
}

func gatherFlat(dst, src []float64, index []int32) {
	for i, at := range index {
		dst[i] = src[at]
	}
}

func scatterFlat(dst, src []float64, index []int32) {
	for i, at := range index {
		dst[at] += src[i]
	}
}

// summand returns the elementwise operation that a reduction adds up.
func summand(op vec.Op) vec.Op {
	switch op {
	case vec.SumMul:
		return vec.Mul
	case vec.SumMulZ:
		return vec.MulZ
	case vec.SumLog:
		return vec.Log
	case vec.SumSoftplus:
		return vec.Softplus
	}
	return vec.Copy
}

// sumFlat compensates for rounding (Neumaier 1974), since means of data are folded here.
func (n *node) sumFlat(args [][]float64) float64 {
	f, first, last := summand(n.op).Scalar(), args[0], args[len(args)-1]
	var total, lost float64
	for i, a := range first {
		x := f(a, last[i], 0)
		next := total + x
		if math.Abs(total) >= math.Abs(x) {
			lost += total - next + x
		} else {
			lost += x - next + total
		}
		total = next
	}
	if math.IsInf(total, 0) {
		return total
	}
	return total + lost
}
