package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// A batch turns leading axes into the iterations of a loop, so that code
// written for one vector or matrix serves an array of them.
type batch struct {
	lead         []int
	outer, inner *ad.Loop
}

// newBatch spans the given leading axes, in the innermost loop of the values.
func newBatch(lead []int, values ...ad.Value) batch {
	outer := loopOf(values...)
	inner := outer
	for _, n := range lead {
		inner = inner.Nest(n)
	}
	return batch{lead, outer, inner}
}

// open keeps the last axes of v, and deals out the others. A v that has no others stays shared.
func (b batch) open(v ad.Value, axes int) ad.Value {
	if v.Rank() == axes {
		return v
	}
	item := v.Shape()[v.Rank()-axes:]
	return v.Broadcast(slices.Concat(b.lead, item)...).In(b.outer).Split(b.inner, item...)
}

// close puts the leading axes back.
func (b batch) close(v ad.Value) ad.Value {
	if len(b.lead) == 0 {
		return v
	}
	return v.In(b.inner).Split(b.outer, slices.Concat(b.lead, v.Shape())...)
}

// eachMatrix applies f to every matrix in the last two axes of x.
func eachMatrix(x ad.Value, f func(ad.Value) ad.Value) ad.Value {
	b := newBatch(leading(x.Shape(), 2), x)
	return b.close(f(b.open(x, 2)))
}

// loopOf returns the innermost of the values' loops.
func loopOf(values ...ad.Value) (innermost *ad.Loop) {
	for _, v := range values {
		for loop := v.Loop(); loop != nil; loop = loop.Parent() {
			if innermost == nil || loop.Parent() == innermost {
				innermost = v.Loop()
				break
			}
		}
	}
	return innermost
}

// leading returns a shape without its last axes.
func leading(shape []int, axes int) []int { return slices.Clip(shape[:len(shape)-axes]) }

// firstOf and restOf return the first n elements along the last axis, and all but those.
func firstOf(x ad.Value, n int) ad.Value { return partLast(x, 0, n) }
func restOf(x ad.Value, n int) ad.Value  { return partLast(x, n, lastLength(x)-n) }

// joinLast concatenates along the last axis. The other axes are those of the
// part of highest rank, and a number stands for one element.
func joinLast(parts ...ad.Value) ad.Value {
	widest := slices.MaxFunc(parts, func(a, b ad.Value) int { return a.Rank() - b.Rank() })
	b := newBatch(leading(widest.Shape(), 1), parts...)
	rows := make([]ad.Value, len(parts))
	for i, part := range parts {
		rows[i] = b.open(part, min(part.Rank(), 1))
	}
	return b.close(ad.Concat(rows...))
}

// accumulate returns the running results of op along the last axis, from its start or from its end.
func accumulate(x ad.Value, backward bool, op func(a, b ad.Value) ad.Value) ad.Value {
	results := make([]ad.Value, lastLength(x))
	if len(results) == 0 {
		return x
	}
	var running ad.Value
	for k := range results {
		if backward {
			k = len(results) - 1 - k
		}
		results[k] = x.Last(k)
		if running.Valid() {
			results[k] = op(running, results[k])
		}
		running = results[k]
	}
	return ad.StackLast(results...)
}

// runningSum is CumSum, spelt out where that is cheaper than a scan, or must go inside one.
func runningSum(x ad.Value) ad.Value {
	if lastLength(x) <= 4 || !x.IsSettled() {
		return accumulate(x, false, ad.Value.Add)
	}
	return x.CumSum()
}

// allLast returns 1 where a condition holds all along the last axis.
func allLast(cond ad.Value) ad.Value {
	if always, fixed := cond.Float(); fixed {
		return num(always).Broadcast(leading(cond.Shape(), 1)...)
	}
	return cond.SumLast().Equal(num(float64(lastLength(cond))))
}

// tabulate returns the constant vector of f(0), ..., f(n-1).
func tabulate(n int, f func(i int) float64) ad.Value {
	data := slices.Clone(num(0).Broadcast(n).Floats())
	for i := range data {
		data[i] = f(i)
	}
	return ad.Vector(data...)
}

// A triangle numbers the elements below the diagonal of a k by k matrix, row by row.
type triangle int

func (k triangle) size() int { return int(k * (k - 1) / 2) }

func (triangle) position(row, col int) int { return row*(row-1)/2 + col }

func (triangle) cell(position int) (row, col int) {
	row = int((1 + math.Sqrt(float64(1+8*position))) / 2)
	return row, position - row*(row-1)/2
}

// takeCells returns n elements of each matrix in x.
func takeCells(x ad.Value, n int, cell func(i int) (row, col int)) ad.Value {
	k := lastLength(x)
	return x.Take(func(i int) int {
		row, col := cell(i % n)
		return (i/n*k+row)*k + col
	}, append(leading(x.Shape(), 2), n)...)
}

func diagonalOf(x ad.Value) ad.Value {
	return takeCells(x, lastLength(x), func(i int) (int, int) { return i, i })
}

// belowDiagonal lists the lower triangle of each matrix, and aboveDiagonal its mirror image.
func belowDiagonal(x ad.Value) ad.Value {
	k := triangle(lastLength(x))
	return takeCells(x, k.size(), k.cell)
}

func aboveDiagonal(x ad.Value) ad.Value {
	k := triangle(lastLength(x))
	return takeCells(x, k.size(), func(i int) (int, int) {
		row, col := k.cell(i)
		return col, row
	})
}

// assemble builds one lower triangular or symmetric matrix.
func assemble(diagonal, below ad.Value, symmetric bool) ad.Value {
	k := diagonal.Size()
	return ad.Concat(diagonal, below, num(0)).Take(func(i int) int {
		switch row, col := i/k, i%k; {
		case row == col:
			return row
		case row > col || symmetric:
			return k + triangle(k).position(max(row, col), min(row, col))
		}
		return k + below.Size()
	}, k, k)
}

// gram returns L Lᵀ for one matrix, exactly symmetric.
func gram(l ad.Value) ad.Value {
	product := l.MatMul(l.Transpose())
	return assemble(diagonalOf(product), belowDiagonal(product), true)
}

// halfLogDet returns half the log determinant of L Lᵀ.
func halfLogDet(l ad.Value) ad.Value { return diagonalOf(l).Log().SumLast() }
