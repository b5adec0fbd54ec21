package blackbox

import (
	"math"
	"slices"
)

const (
	// usualStep is relative to the coordinate. It is far above noise of 1e-8, and below most widths.
	usualStep = 0x1p-14
	// A change in the value is visible from this share of it on.
	visible = 1e-6
	// loudest is the greatest share of the value that can be noise.
	loudest = 1e-4
	// mostBend is the ratio of the second difference to the first beyond which a step is too long.
	mostBend = 0.1
	// stride is the factor by which a step that does not suit is changed.
	stride = 32
	// shortestStep is relative to the coordinate, and leaves a few digits of it.
	shortestStep = 0x1p-46
	// smallest is the size below which a coordinate counts as 0.
	smallest = 1e-250
)

// Rough returns the derivative by one coordinate to a few digits, as a rule from two further values.
// That is enough to steer by.
func (f Function) Rough(x []float64, coordinate int) []float64 {
	p := site{f, x, f(x)}
	if !p.isDefined() || !isFinite(x[coordinate]) {
		return p.undefined()
	}
	return p.roughTrial(coordinate).slope
}

// A trial is a stencil with what it has found. The sizes are NaN if it has left the domain.
type trial struct {
	stencil
	slope []float64
	// rise and bend are the sizes of the first and second differences.
	rise, bend float64
}

func (p site) try(s stencil) (t trial) {
	for _, s.side = range p.sides(s, 1) {
		moved := slices.Clone(p.x)
		at := func(steps float64) []float64 {
			if steps == 0 {
				return p.y
			}
			moved[s.coordinate] = p.x[s.coordinate] + steps*s.step
			return p.f(moved)
		}
		low, middle, high := at(s.side-1), at(s.side), at(s.side+1)
		bend := func(i int) float64 { return (high[i] - middle[i]) - (middle[i] - low[i]) }
		t = trial{stencil: s, slope: make([]float64, len(p.y)), bend: p.norm(bend)}
		for i := range t.slope {
			t.slope[i] = ((high[i]-low[i])/2 - s.side*bend(i)) / s.step
		}
		t.rise = p.size(t.slope) * s.step
		if isFinite(t.rise) {
			break
		}
	}
	return t
}

// roughTrial finds a step whose effect stands out of any noise, and over which the function is nearly straight.
func (p site) roughTrial(coordinate int) trial {
	scale, floor := math.Abs(p.x[coordinate]), visible*p.size(p.y)
	if scale < smallest {
		scale = 1
	}
	isLong := func(t trial) bool { return !(t.bend <= max(mostBend*t.rise, floor)) }
	t := p.try(stencil{coordinate: coordinate, step: powerBelow(usualStep * scale)})
	// The domain ends within the step. A pole there may not show from further off, so look from close by if possible.
	for near := t; near.side != 0 && p.x[coordinate] != 0 && near.step > shortestStep*scale; {
		near = p.try(near.times(1.0 / stride))
		if near.rise+near.bend < floor {
			break
		}
		if near.side == 0 {
			t = near
		}
	}
	// The size of a coordinate that happens to be near 0 is no guide to its scale.
	for change := t.rise + t.bend; change < floor && t.step < usualStep; change = t.rise + t.bend {
		longer := p.try(stencil{coordinate: coordinate, step: powerBelow(min(stride*t.step*floor/change, usualStep))})
		if !isFinite(longer.rise) {
			break
		}
		t = longer
	}
	for isLong(t) && t.step > shortestStep*scale {
		shorter := p.try(t.times(1.0 / stride))
		// A small second difference that does not fall with the step is noise.
		if shorter.bend > t.bend/4 && t.bend < loudest*p.size(p.y) {
			break
		}
		t = shorter
	}
	return t
}
