package plot

import (
	"iter"
	"math"
	"strconv"
	"strings"
)

// An axis is a labelled range of values.
type axis struct {
	label      string
	lo, hi     float64
	hasRange   bool     // lo and hi are set
	fixed      bool     // marks do not widen the range
	tight      bool     // the range is drawn without margins
	tightBelow bool     // it has no margin at its lower end
	integer    bool     // only whole numbers get ticks
	hidden     bool     // there is no line, and there are no ticks
	categories []string // label the values 0, 1, 2...
}

// include widens the range to hold the values, unless it is fixed.
func (a *axis) include(values ...float64) {
	if a.fixed {
		return
	}
	for _, x := range values {
		if !a.hasRange {
			a.lo, a.hi = x, x
			a.hasRange = true
		}
		a.lo, a.hi = min(a.lo, x), max(a.hi, x)
	}
}

// fix sets the range for good.
func (a *axis) fix(lo, hi float64) {
	a.lo, a.hi = lo, hi
	a.hasRange = true
	a.fixed = true
}

// limits returns the ends of the axis as it is drawn. They always differ.
func (a *axis) limits() (lo, hi float64) {
	magnitude := max(math.Abs(a.lo), math.Abs(a.hi))
	padding := (a.hi - a.lo) * 0.04
	switch {
	case a.hi-a.lo <= max(magnitude*1e-14, 1e-300): // one value, but for rounding
		padding = max(magnitude/10, 1)
	case a.tight:
		padding = 0
	}
	if a.tightBelow {
		return a.lo, a.hi + padding
	}
	return a.lo - padding, a.hi + padding
}

// fraction returns how far along the axis a value lies: 0 at its lower end, and 1 at its upper.
func (a *axis) fraction(value float64) float64 {
	lo, hi := a.limits()
	return (value - lo) / (hi - lo)
}

func clamp[T ~int | ~float64](x, lo, hi T) T { return max(lo, min(x, hi)) }

type tick struct {
	value float64
	text  string
}

// ticks returns the closest round values whose labels fit: fits is told the fraction of the axis
// between two of them. Failing that it returns one.
//
// gonum/plot's DefaultTicks does not know how much room there is, and labels all of 1.00001 to 1.00004 as 1.
func (a *axis) ticks(fits func(spacing float64, ticks []tick) bool) (ticks []tick) {
	for i, name := range a.categories {
		ticks = append(ticks, tick{float64(i), name})
	}
	if a.hidden || a.categories != nil {
		return ticks
	}
	lo, hi := a.limits()
	for step, power := range roundSteps((hi - lo) / 10) {
		if a.integer && step < 1 {
			continue
		}
		var next []tick
		first := math.Ceil(lo/step - 1e-9)
		for k := range int(math.Floor(hi/step+1e-9)-first) + 1 {
			value := (first + float64(k)) * step
			next = append(next, tick{value, formatTick(value, power, max(-lo, hi))})
		}
		if len(next) == 0 {
			break
		}
		switch {
		case len(next) == 1 && len(ticks) > 1 && fits(step/(hi-lo), ticks):
			return []tick{ticks[0], ticks[len(ticks)-1]} // two ticks give a scale, and one does not
		case len(next) == 1 || len(next) <= 9 && fits(step/(hi-lo), next):
			return next
		}
		ticks = next
	}
	return thin(ticks, 1)
}

// roundSteps yields 1, 2, 5, 10, 20... times the power of ten below least, each with the exponent of its first digit.
func roundSteps(least float64) iter.Seq2[float64, int] {
	return func(yield func(float64, int) bool) {
		for power := int(math.Floor(math.Log10(least))); ; power++ {
			for _, multiple := range []float64{1, 2, 5} {
				if !yield(multiple*math.Pow10(power), power) {
					return
				}
			}
		}
	}
}

// formatTick writes a value down to the given power of ten, in one notation for all values up to size.
func formatTick(value float64, power int, size float64) string {
	text := strconv.FormatFloat(value, 'f', max(-power, 0), 64)
	switch {
	case value == 0:
		return "0"
	case size >= 1e6 && power >= 4 || size < 1e-3:
		digits := int(math.Floor(math.Log10(math.Abs(value))+1e-9)) - power
		text = strconv.FormatFloat(value, 'e', max(digits, 0), 64)
		text = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(text)
	}
	return strings.ReplaceAll(text, "-", "−")
}
