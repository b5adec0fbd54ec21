package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

func lastLength(x ad.Value) int { return x.Shape()[x.Rank()-1] }

// withLast returns the shape of x with another length for its last axis, or without that axis.
func withLast(x ad.Value, length ...int) []int { return slices.Concat(x.Shape()[:x.Rank()-1], length) }

// spreadLast repeats each element n times along a new last axis. A number stays one, since it goes with any shape.
func spreadLast(x ad.Value, n int) ad.Value {
	if x.Rank() == 0 {
		return x
	}
	return x.Take(func(i int) int { return i / n }, slices.Concat(x.Shape(), []int{n})...)
}

// partLast returns n items along the last axis, from the given one on.
func partLast(x ad.Value, from, n int) ad.Value {
	if x.Rank() == 1 {
		return x.Part(from, n)
	}
	length := lastLength(x)
	return x.Take(func(i int) int { return i/n*length + from + i%n }, withLast(x, n)...)
}

// foldLast combines the items of the last axis by halves, so n of them take about log n operations.
func foldLast(x ad.Value, empty float64, op func(a, b ad.Value) ad.Value) ad.Value {
	n := lastLength(x)
	switch n {
	case 0:
		return num(empty).Broadcast(withLast(x)...)
	case 1:
		return x.Reshape(withLast(x)...)
	}
	folded := foldLast(op(partLast(x, 0, n/2), partLast(x, n/2, n/2)), empty, op)
	if n%2 == 1 {
		return op(folded, x.Last(n-1))
	}
	return folded
}

// maxLast returns the greatest element along the last axis.
func maxLast(x ad.Value) ad.Value {
	if isNarrow(x) {
		return reduce(columnsOf(x), ad.Value.Max)
	}
	return foldLast(x, math.Inf(-1), ad.Value.Max)
}

// isNarrow reports whether x is many short vectors of parameters, which are quickest to work through column by column.
func isNarrow(x ad.Value) bool {
	n := lastLength(x)
	return 1 < n && n <= 400 && !x.IsConst() && x.IsSettled() && x.Size()*x.Loop().Len() >= 32*n
}

// columnsOf returns the items along the last axis.
func columnsOf(x ad.Value) []ad.Value {
	column, columns := x.Last, make([]ad.Value, lastLength(x))
	if isNarrow(x) {
		column = x.Column
	}
	for k := range columns {
		columns[k] = column(k)
	}
	return columns
}

// sumOfTerms is SumLast, for an x that is used nowhere else.
func sumOfTerms(x ad.Value) ad.Value {
	if !isNarrow(x) {
		return x.SumLast()
	}
	return reduce(columnsOf(x), ad.Value.Add)
}

// reduce combines one or more values from left to right.
func reduce(values []ad.Value, op func(a, b ad.Value) ad.Value) ad.Value {
	result := values[0]
	for _, x := range values[1:] {
		result = op(result, x)
	}
	return result
}
