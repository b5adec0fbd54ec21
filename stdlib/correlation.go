package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

func correlationEntry() Entry {
	return arrayEntry("cor", "cor([1, 2, 3], [1, 3, 2])",
		"Pearson's correlation of two vectors. In the data block, pairs with a missing value are passed over.",
		defineCorrelation, Param{Name: "a", kind: vector}, Param{Name: "b", kind: vector})
}

func defineCorrelation(c *call) (ad.Value, error) {
	if err := c.agree("a", "b"); err != nil {
		return ad.Value{}, err
	}
	a, b := c.array("a"), c.array("b")
	if c.SkipMissing && a.IsConst() && b.IsConst() {
		if a.Loop() != nil || b.Loop() != nil {
			return ad.Value{}, ErrVaries // each iteration may have its own number of pairs
		}
		a, b = completePairs(a.Floats(), b.Floats())
	}
	if a.Size() < 2 {
		return ad.Value{}, errorf(Whole, "cor needs 2 or more pairs of values, but has %d", a.Size())
	}
	for i, x := range []ad.Value{a, b} {
		if isPlainData(x) && slices.Min(x.Floats()) == slices.Max(x.Floats()) {
			return ad.Value{}, c.unfit(c.entry.Params[i].Name, "vary")
		}
	}
	return direction(a).Mul(direction(b)).Sum().Min(num(1)).Max(num(-1)), nil // rounding may pass the bounds
}

// direction returns the deviations of a vector from its mean, at a length of 1.
func direction(x ad.Value) ad.Value {
	deviations := x.Sub(meanLast(x))
	return deviations.Div(euclideanLength(deviations))
}

func completePairs(a, b []float64) (_, _ ad.Value) {
	var keptA, keptB []float64
	for i := range a {
		if !math.IsNaN(a[i]) && !math.IsNaN(b[i]) {
			keptA, keptB = append(keptA, a[i]), append(keptB, b[i])
		}
	}
	return ad.Vector(keptA...), ad.Vector(keptB...)
}
