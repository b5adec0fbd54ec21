package stdlib

import (
	"math"

	"github.com/mcl-lang/mcl/ad"
)

// shortTable is the length up to which an item is chosen by a chain of conditions, which folds away once x is known.
const shortTable = 32

// itemAt returns item x, counted from 0, of each vector in table. An x beyond either end gets that end.
func itemAt(table, x ad.Value) ad.Value {
	k, shape := lastLength(table), widerOf(leading(table.Shape(), 1), x.Shape())
	x = x.Floor().Max(num(0)).Min(num(float64(k - 1))).Broadcast(shape...)
	if !x.IsConst() && 0 < k && k <= shortTable {
		item := table.Last(0).Broadcast(shape...)
		for i := 1; i < k; i++ {
			item = ad.Where(x.Equal(num(float64(i))), table.Last(i).Broadcast(shape...), item)
		}
		return spanning(item, shape, x.Loop())
	}
	if !x.IsConst() {
		return oneHot(x, k).MulZ(table.Broadcast(append(shape, k)...)).SumLast()
	}
	loop, rows := loopOf(table, x), table.Size()/k
	index := make([]int32, loop.Len()*x.Size())
	for i, item := range x.In(loop).Floats() {
		index[i] = int32(i % rows * k)
		if !math.IsNaN(item) {
			index[i] += int32(item)
		}
	}
	return table.Pick(loop, index, shape...)
}

// oneHot spreads each x along a new last axis, with a 1 at its position, counted from 0.
func oneHot(x ad.Value, k int) ad.Value { return plusEach(x, countdown(0, k)).Equal(num(0)) }

// countBelow returns how many of the thresholds, along their last axis, are below each x.
func countBelow(thresholds, x ad.Value) ad.Value {
	k, shape := lastLength(thresholds), widerOf(leading(thresholds.Shape(), 1), x.Shape())
	return thresholds.Broadcast(append(shape, k)...).Less(spreadLast(x.Broadcast(shape...), k)).SumLast()
}

// chooseBy turns uniform numbers into positions, counted from 0, that have the probabilities p.
func chooseBy(p, uniform ad.Value) ad.Value {
	k, sums := lastLength(p), runningSum(p)
	return countBelow(firstOf(sums, k-1).Div(spreadLast(sums.Last(k-1), k-1)), uniform)
}
