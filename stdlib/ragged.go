package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// A RaggedReduction is an entry's result for vectors whose lengths differ between the iterations of a loop.
// It fails where only unrolling can give that, or the error.
type RaggedReduction func(args ...ad.Ragged) (_ ad.Value, ok bool)

// overRagged gives an entry such a form.
func (e Entry) overRagged(reduce RaggedReduction) Entry {
	e.OverRagged = reduce
	return e
}

func raggedSum(x ...ad.Ragged) (ad.Value, bool) { return x[0].Sum() }

func hasEmpty(x ad.Ragged) bool { return slices.Contains(x.Len().Floats(), 0) }

func raggedMean(x ...ad.Ragged) (ad.Value, bool) {
	total, ok := x[0].Sum()
	if !ok || hasEmpty(x[0]) {
		return total, false
	}
	return total.Div(x[0].Len()), true
}

func raggedDot(x ...ad.Ragged) (ad.Value, bool) {
	products, ok := ad.Zip(x[0].Element.Mul(x[1].Element), x...)
	if !ok {
		return ad.Value{}, false
	}
	return products.Sum()
}

// raggedFold serves an associative operation. It has no result for an empty vector if ifEmpty is NaN.
func raggedFold(ifEmpty float64, op func(a, b ad.Value) ad.Value) RaggedReduction {
	return func(x ...ad.Ragged) (ad.Value, bool) {
		if math.IsNaN(ifEmpty) && hasEmpty(x[0]) {
			return ad.Value{}, false
		}
		return x[0].Running(func(whole ad.Value) ad.Value { return running(whole, op) }, ifEmpty)
	}
}

func raggedLogSumExp(x ...ad.Ragged) (ad.Value, bool) {
	if result, ok := raggedFold(math.Inf(-1), logAddExp)(x...); ok {
		return result, true
	}
	high, ok := x[0].Ceiling()
	if !ok {
		return high, false
	}
	high = finitePart(high)
	terms, _ := ad.Zip(x[0].Element.Sub(high).Exp(), x[0])
	total, _ := terms.Sum()
	return high.Add(total.Log()), true
}

// Takes reports whether so many arguments are just those that the entry needs.
func (e *Entry) Takes(count int) bool {
	for _, p := range e.Params {
		if !p.Optional {
			count--
		}
	}
	return count == 0
}
