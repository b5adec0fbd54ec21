package plot

import "math"

// A scale says what the coordinates on an axis stand for.
type scale int

const (
	linear      scale = iota
	logarithmic       // they are common logarithms
	calendar          // they are days since 1970-01-01
)

// An axis is a labelled range of values.
type axis struct {
	label      string
	scale      scale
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
		if a.scale != linear {
			padding = 1
		}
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
