package posterior

import (
	"math"
	"slices"
	"testing"
)

func TestSmoothFindsTheShapeOfAParetoTail(t *testing.T) {
	for _, k := range []float64{0.2, 0.5, 1} {
		logWeights := make([]float64, 40000)
		for i := range logWeights { // evenly spaced quantiles of u^-k, out of order
			logWeights[i*7%len(logWeights)] = 1000 - k*math.Log((float64(i)+0.5)/float64(len(logWeights)))
		}
		greatest := slices.Max(logWeights)
		if got := smoothWeights(logWeights); !(math.Abs(got-k) < 0.03 && slices.Max(logWeights) <= greatest) {
			t.Errorf("k is %g, want %g; the largest log weight went from %g to %g", got, k, greatest,
				slices.Max(logWeights))
		}
	}
}

func TestSmoothLeavesTiesAndShortTails(t *testing.T) {
	for _, c := range []struct {
		logWeights []float64
		k          float64
	}{
		{make([]float64, 100), -1},
		{slices.Repeat([]float64{2, math.Inf(-1)}, 100), -1},
		{[]float64{1, 2, 3}, math.Inf(1)},
		{append(slices.Repeat([]float64{math.Inf(-1)}, 100), 0, 1), math.Inf(1)},
	} {
		smoothed := slices.Clone(c.logWeights)
		if k := smoothWeights(smoothed); k != c.k || !slices.Equal(smoothed, c.logWeights) {
			t.Errorf("%v: k is %g, want %g and no change", c.logWeights, k, c.k)
		}
	}
}
