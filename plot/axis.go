package plot

import (
	"iter"
	"math"
	"strconv"
	"strings"
)

// An axis is a labelled range of values.
type axis struct {
	label  string
	lo, hi float64
	used   bool     // the range holds a value
	fixed  bool     // marks do not widen the range
	flush  bool     // the range has no margins
	floor  bool     // it has none at its lower end
	whole  bool     // only whole numbers get ticks
	bare   bool     // there are no ticks
	names  []string // stand for the values 0, 1, 2...
}

func (a *axis) include(values ...float64) {
	for _, x := range values {
		switch {
		case a.fixed:
		case a.used:
			a.lo, a.hi = min(a.lo, x), max(a.hi, x)
		default:
			a.lo, a.hi, a.used = x, x, true
		}
	}
}

// fix sets the range for good.
func (a *axis) fix(lo, hi float64) { a.lo, a.hi, a.used, a.fixed = lo, hi, true, true }

// limits returns the ends of the axis as it is drawn. They always differ.
func (a *axis) limits() (lo, hi float64) {
	lo, hi = a.lo, a.hi
	room := (hi - lo) * 0.04
	switch size := max(math.Abs(lo), math.Abs(hi)); {
	case hi-lo <= max(size*1e-14, 1e-300):
		room = max(size/10, 1)
	case a.flush:
		room = 0
	}
	if a.floor {
		return lo, hi + room
	}
	return lo - room, hi + room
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

// ticks returns the closest round values whose labels fit: fits is told the share of the axis
// between two of them. Failing that it returns one.
func (a *axis) ticks(fits func(share float64, ticks []tick) bool) (ticks []tick) {
	for i, name := range a.names {
		ticks = append(ticks, tick{float64(i), name})
	}
	if a.bare || a.names != nil {
		return ticks
	}
	lo, hi := a.limits()
	for step, power := range roundSteps((hi - lo) / 10) {
		if a.whole && step < 1 {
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
		text = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(strconv.FormatFloat(value, 'e', max(digits, 0), 64))
	}
	return strings.ReplaceAll(text, "-", "−")
}
