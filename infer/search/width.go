package search

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

const (
	// A shape is no wider than leaves the height within trimDrop of the top, to one side, at trimReach times its scale.
	trimReach, trimDrop = 1.5, 4
	mostTrims           = 40
)

// measure learns the scales of the shapes, and leaves them where they are.
func (c *climber) measure() {
	copy(c.origin, c.x)
	for _, move := range c.surface.moves[Shape] {
		step := c.aim(move) / 4
		curvature, _ := parabola(sounding{0, c.height, vec.Dot(c.grad, c.direction)}, c.sound(step))
		c.setScale(move, math.Abs(curvature))
	}
}

// trim narrows each shape along which the height falls far sooner than its curvature says, as at the edge of a plateau.
func (c *climber) trim() {
	for _, move := range c.surface.moves[Shape] {
		for n := 0; n < mostTrims && len(move) == 1 && c.fallsWithin(move[0], trimReach*c.scale[move[0]]); n++ {
			c.scale[move[0]] /= 2
		}
	}
}

// fallsWithin reports whether the height has dropped to both sides, at some distance along an axis.
func (c *climber) fallsWithin(i int, distance float64) bool {
	copy(c.trial, c.x)
	return !slices.ContainsFunc([]float64{distance, -distance}, func(offset float64) bool {
		c.trial[i] = c.x[i] + offset
		return c.at.One(c.trial, c.trialGrad) > c.height-trimDrop
	})
}

// isNoise reports whether the height is mostly rounding error, as where huge terms cancel: it then changes with the
// last digits of the point. A true step in the density lies to one side only.
func (c *climber) isNoise() bool {
	isSteady := func(side float64) bool {
		for _, share := range []float64{1e-14, 3e-14, 1e-13} {
			vec.Combine(c.trial, 1+side*share, c.x, 0, c.x)
			if !(math.Abs(c.at.One(c.trial, c.trialGrad)-c.height) < 1+1e-3*max(-c.height, 0)) {
				return false
			}
		}
		return true
	}
	return !isSteady(1) && !isSteady(-1)
}

// areAlike reports whether the concave coordinates have about the same room at two places. Where they do not, as when
// a coefficient drops out of the model, the places are different regions however close they lie.
func (s *surface) areAlike(a, b []float64) bool {
	const mostRatio = 5
	for _, move := range s.moves[Concave] {
		if i := move[0]; len(move) == 1 && max(a[i]/b[i], b[i]/a[i]) > mostRatio {
			return false
		}
	}
	return true
}
