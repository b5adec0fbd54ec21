package gradcheck

import (
	"math"
	"slices"
)

// A rung holds the differences at one step, which is 0 until that has been taken.
type rung struct {
	step float64
	// miss is the central difference less the gradient's slope. For a smooth function it falls as step².
	miss float64
	// bend is half of what the forward difference exceeds the backward one by. It falls as the step
	// does, and what is left of it is noise or a kink, at which any slope between the two is right.
	bend float64
	// rounding is what the last digit of the function's value does to the others.
	rounding float64
	// isFlat says that the value did not change at all.
	isFlat bool
}

// A comparison says by how much the function's slope along a direction exceeds the gradient's.
type comparison struct {
	miss   float64
	margin float64 // the error of miss
	unit   float64 // the slope that they are measured against
}

// negligible is a relative miss that is worth no more work.
const negligible = Tolerance / 1000

func (c comparison) isSettled() bool { return math.Abs(c.miss)+c.margin/safety <= 10*negligible*c.unit }

// isResolved reports whether a derivative that is off by half would show.
func (c comparison) isResolved() bool { return c.margin < max(c.unit, math.Abs(c.miss))/2 }

// excess returns the part of the miss that the margin does not explain.
func (c comparison) excess() float64 {
	excess := math.Abs(c.miss) - c.margin
	if excess > negligible*c.unit {
		return excess
	}
	return 0
}

// safety widens an estimate of error, which rests on few samples of any noise.
const safety = 8

// extrapolate takes the leading term out of the errors of three successive rungs (Richardson 1911).
// As in Ridders (1982), the disagreement between two such estimates is the measure of their error.
func extrapolate(long, middle, short rung) (miss, uncertainty float64) {
	limit := func(coarse, fine, factor float64) float64 { return fine + (fine-coarse)/(factor-1) }
	first, second := limit(long.miss, middle.miss, ratio*ratio), limit(middle.miss, short.miss, ratio*ratio)
	kink := math.Abs(limit(middle.bend, short.bend, ratio))
	return second, math.Abs(first-second) + kink + short.rounding
}

// comparisons returns what each three successive rungs say.
func comparisons(ladder []rung, unit float64) (list []comparison) {
	moves := slices.ContainsFunc(ladder, func(r rung) bool { return r.step > 0 && !r.isFlat })
	noise := 0.0 // in the function's value: what a short step finds of it is there at longer ones too
	for k := len(ladder) - 1; k >= 2; k-- {
		long, middle, short := ladder[k-2], ladder[k-1], ladder[k]
		isLost := moves && short.isFlat // in rounding
		if long.step == 0 || short.step == 0 || isLost {
			continue
		}
		miss, uncertainty := extrapolate(long, middle, short)
		if uncertainty < math.Inf(1) {
			noise = max(noise, uncertainty*short.step)
			list = append(list, comparison{miss, safety * noise / short.step, unit})
		}
	}
	return list
}

// judge returns the comparison that the ladder supports best. Truncation spoils its long steps and noise its
// short ones, so that is the most precise. But noise can be smooth at close range, as a solver's error is, and
// a short step then finds the slope of that. So any step that confirms the gradient prevails,
// if its margin is within the given share of the unit.
func judge(ladder []rung, unit, share float64) comparison {
	precise := comparison{margin: math.Inf(1), unit: unit}
	confirming := precise
	for _, c := range comparisons(ladder, unit) {
		if c.margin < precise.margin {
			precise = c
		}
		if c.excess() == 0 && c.margin < confirming.margin {
			confirming = c
		}
	}
	if confirming.margin < min(math.Abs(precise.miss)/2, share*unit) {
		return confirming
	}
	// Truncation could cancel a true miss at one of the longest steps, but not at both.
	long, next := ladder[0], ladder[1]
	miss := max(math.Abs(long.miss), math.Abs(next.miss))
	if next.step > 0 && !next.isFlat && precise.excess() > 0 &&
		miss < min(math.Abs(precise.miss)/20, share*unit/safety) {
		return comparison{next.miss, safety * miss, unit}
	}
	return precise
}

// jumpOf reports whether the function jumps at the very point: the shortest steps all find the same rise.
// It returns the miss at the last of them.
func jumpOf(ladder []rung) (miss float64, ok bool) {
	last := ladder[len(ladder)-1]
	for _, r := range ladder[len(ladder)/2:] {
		if !(math.Abs(r.miss*r.step/(last.miss*last.step)-1) < 0.01) {
			return 0, false
		}
	}
	return last.miss, math.Abs(last.miss) > 1000*last.rounding
}
