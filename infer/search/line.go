package search

import (
	"math"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A line says how to look for the highest point along a direction that does not lead down.
// Coordinates may be in any units, so the first step can be wrong by many powers of ten.
type line struct {
	first float64
	// reach bounds the factor by which a step may grow where the surface looks like a parabola.
	reach float64
	// The search may end once the slope has fallen to this share of the first.
	easing float64
}

const (
	// tolerance is the gain in height that is not worth an evaluation.
	tolerance      = 0.02
	mostLinePoints = 30
	growth         = 3
)

// A sounding is the height and the slope at a distance along a line.
type sounding struct{ distance, height, slope float64 }

// rounding is a change that may be lost in a height.
func rounding(height float64) float64 { return 1e-13 * math.Abs(height) }

// parabola returns minus the curvature between two soundings, and whether that also explains their heights.
func parabola(a, b sounding) (curvature float64, fits bool) {
	length := b.distance - a.distance
	curvature = (a.slope - b.slope) / length
	unexplained := math.Abs(b.height - a.height - (a.slope+b.slope)/2*length)
	return curvature, curvature > 0 && unexplained <= 0.08*curvature*length*length+rounding(a.height)
}

// follow moves the climber along its direction, and returns minus the curvature where it ends.
func (c *climber) follow(l line) (curvature float64) {
	copy(c.origin, c.x)
	start := sounding{0, c.height, vec.Dot(c.grad, c.direction)}
	before, rising, past, best := start, start, sounding{}, start
	limit := c.room()
	for distance, n := l.first, 0; n < mostLinePoints && rising.distance < limit; n++ {
		s := c.sound(min(distance, limit))
		if s.height >= best.height-rounding(best.height) {
			best = s
			c.takeTrial(s.height)
		}
		if s == best && s.slope > 0 {
			before, rising = rising, s
		} else {
			past = s
		}
		a, b := before, rising
		if past.distance > 0 {
			a, b = rising, past
		}
		var fits bool
		curvature, fits = parabola(a, b)
		worthwhile := tolerance + rounding(best.height)
		switch {
		case best != start && math.Abs(best.slope) <= l.easing*start.slope:
			return curvature
		case fits && best.slope*best.slope/(2*curvature) < worthwhile:
			return curvature
		case fits && past.distance > 0 && b.slope < 0:
			distance = a.distance + a.slope/curvature
		case past.distance > 0:
			gap := b.distance - a.distance
			if math.Abs(best.slope)*gap < worthwhile && (b.height > a.height-10 || gap < 1e-3*l.first) {
				return curvature
			}
			distance = between(a, b)
		case fits:
			distance = min(b.distance+b.slope/curvature, l.reach*b.distance)
		case b.slope*b.distance < worthwhile/100:
			return curvature
		default:
			distance = growth * b.distance
		}
	}
	return curvature
}

// room returns how far the climber may go along its direction. A log leaves its cover only by short steps,
// since a leap could land where the density is all rounding error.
func (c *climber) room() float64 {
	const step = 8
	room := math.Inf(1)
	for _, i := range c.surface.logarithmic {
		switch cover, x := c.surface.axes[i].Cover, c.x[i]; {
		case c.direction[i] > 0:
			room = min(room, (max(cover.knots[len(cover.knots)-1]-x, 0)+step)/c.direction[i])
		case c.direction[i] < 0:
			room = min(room, (min(cover.knots[0]-x, 0)-step)/c.direction[i])
		}
	}
	return room
}

// between halves a bracket, in the log while its ends differ much in size.
func between(rising, past sounding) float64 {
	switch {
	case rising.distance == 0 && !(past.height > rising.height-10*rising.slope*past.distance):
		return past.distance / 8
	case rising.distance > 0 && past.distance > 4*rising.distance:
		return math.Sqrt(rising.distance) * math.Sqrt(past.distance)
	}
	return (rising.distance + past.distance) / 2
}

// sound evaluates the trial point at a distance from the origin of the line.
func (c *climber) sound(distance float64) sounding {
	vec.Combine(c.trial, 1, c.origin, distance, c.direction)
	height := c.at.One(c.trial, c.trialGrad)
	slope := vec.Dot(c.trialGrad, c.direction)
	if !vec.Finite(height + slope) {
		return sounding{distance, math.Inf(-1), math.NaN()}
	}
	return sounding{distance, height, slope}
}

func (c *climber) takeTrial(height float64) {
	copy(c.x, c.trial)
	copy(c.grad, c.trialGrad)
	c.height = height
}
