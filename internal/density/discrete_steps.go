package density

import (
	"math"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
)

// A discrete number may have thousands of values, as a change point has. Its sum is one vector over those, and a term
// that only compares it with data adds to that by running sums, in time that does not grow with values times rows.

// stepOf returns the number of the value from which each element of a term has changed, if none changes twice.
func (s *sum) stepOf(term ad.Value) (from []int32, ok bool) {
	if len(s.lo) != 1 || s.most() <= alwaysSummed || s.most() > mostSumWork {
		return nil, false
	}
	return ad.Step(term, s.parameter.Value, s.lo[0], s.step, int(s.most()))
}

// copied returns the terms that need a copy for each value.
func (s *sum) copied(terms []ad.Value) []ad.Value {
	return model.Where(terms, func(term ad.Value) bool {
		_, isStep := s.stepOf(term)
		return !isStep
	})
}

// logDensities returns that of the terms of a single number, for each of its values.
func (s *sum) logDensities() ad.Value {
	count := max(int(s.most()), 1)
	logs, total := make([]ad.Value, count), ad.Scalar(0).Broadcast(count)
	var copied []ad.Value
	for _, part := range s.parts {
		if from, ok := s.stepOf(part); ok {
			before, after := s.at(0, part)[0], s.at(count-1, part)[0]
			total = total.Add(runningTotals(before, after, from, count))
		} else {
			copied = append(copied, part)
		}
	}
	for k := range logs {
		isPossible := s.value(ad.Scalar(float64(k))).LessEqual(compact(s.hi))
		logs[k] = model.ZeroUnless(isPossible, ad.Total(s.at(k, copied...)...).Reshape(1))
	}
	return total.Add(ad.Concat(logs...))
}

// runningTotals adds up, for each value, the elements that have changed by then and those that have not.
// It takes no differences, since an element may be infinite on one side.
func runningTotals(before, after ad.Value, from []int32, count int) ad.Value {
	left := make([]int32, len(from))
	for i, own := range from {
		left[i] = int32(count) - own
	}
	changed := after.Scatter(from, count+1).Part(0, count).CumSum()
	unchanged := before.Scatter(left, count+1).Part(0, count).CumSum()
	return changed.Add(unchanged.Take(func(k int) int { return count - 1 - k }, count))
}

// sumOfVector is sumOver for one element, with its terms in a vector.
func sumOfVector(logs, uniform ad.Value) (logSum, drawn ad.Value) {
	// As elsewhere, NaN is a density of zero. It must not spoil the other values.
	logs = model.ZeroUnless(logs.Equal(logs), logs)
	high := logs
	for n := high.Size(); n > 1; n = high.Size() {
		high = high.Part(0, (n+1)/2).Max(high.Part(n/2, (n+1)/2))
	}
	high = high.Max(ad.Scalar(-math.MaxFloat64)).Reshape().Detach()
	weights := logs.Sub(high).Exp()
	running := weights.CumSum()
	below := running.Less(uniform.Reshape().Mul(running.Last(running.Size() - 1)))
	return high.Add(weights.Sum().Log()).Reshape(1), below.Sum().Reshape(1)
}
