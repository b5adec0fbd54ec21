package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/internal/lanes"
	"github.com/mcl-lang/mcl/internal/vec"
)

// A candidate is a point on its way up the surface.
type candidate struct {
	x, grad []float64
	height  float64
	// scale has the distance along each axis over which the height changes by about 1.
	scale []float64
	// isFresh says that it owes none of its shapes to a summit.
	isFresh bool
}

func (c *candidate) clone() *candidate {
	return &candidate{x: slices.Clone(c.x), grad: slices.Clone(c.grad), height: c.height, scale: slices.Clone(c.scale)}
}

// A climber moves one candidate.
type climber struct {
	*candidate
	surface *surface
	at      lanes.At
	// slack is the gain that is not worth another cycle.
	slack float64

	direction, origin, trial, trialGrad []float64
}

func (s *surface) climber(c *candidate, density lanes.At) *climber {
	n := len(c.x)
	work := make([]float64, 4*n)
	return &climber{c, s, s.height(density), s.slack(), work[:n], work[n : 2*n], work[2*n : 3*n], work[3*n:]}
}

// solve holds the shapes, and moves all else to about its best.
func (c *climber) solve() {
	s := c.surface
	for range 2 {
		before := c.height
		c.sweep(Concave)
		if len(s.moves[Concave]) > 1 || s.effects != nil {
			c.lbfgs(min(2*len(s.Axes), 20), Concave)
		}
		c.sweep(Scale, Angle)
		if c.height < before+1 || !s.has(Scale) && !s.has(Angle) {
			return
		}
	}
}

// climb moves all coordinates, until a cycle gains little or none is left. Each cycle measures the scales
// afresh, since they can change by powers of ten along a ridge.
func (c *climber) climb(cycles, steps int) (hasArrived bool) {
	for range cycles {
		before := c.height
		c.sweep(Shape, Angle, Concave, Scale)
		c.lbfgs(steps, Shape, Angle, Concave, Scale)
		if !(c.height > before+c.slack) {
			return true
		}
	}
	return false
}

// finish climbs to a summit, unless at twice its pace it would still end below a floor.
func (c *climber) finish(floor float64) {
	for left := 7; left >= 0; left-- {
		before := c.height
		if c.climb(1, 40) || c.height+2*float64(left)*(c.height-before) < floor {
			break
		}
	}
	c.trim()
	c.dropIfNoise()
}

// dropIfNoise takes the height of a candidate away if that is only rounding error.
func (c *climber) dropIfNoise() {
	if c.isNoise() {
		c.height = math.Inf(-1)
	}
}

// polish follows a bent ridge to its very top, so that two ends of it are not taken for two peaks.
func (c *climber) polish() (hasArrived bool) {
	c.slack = tolerance
	return c.climb(10, 100)
}

// slack is a difference in height that matters little, in a typical set that lies d/2 below the peak.
func (s *surface) slack() float64 { return 0.1 + 0.01*float64(len(s.Axes)) }

// realGain is a rise that is more than a longer climb would have given, and so a reason to go on searching.
func (s *surface) realGain() float64 { return max(1, s.slack()) }

// sweep makes each move of some kinds in turn, along the gradient within it, and so learns its scale.
func (c *climber) sweep(kinds ...Kind) {
	for _, kind := range kinds {
		for _, move := range c.surface.moves[kind] {
			l := line{first: c.aim(move), reach: 2 * growth}
			if kind == Concave {
				l.reach = 1e6
			}
			c.setScale(move, c.follow(l))
		}
	}
}

// aim sets the direction for a move, and returns a first step.
func (c *climber) aim(move []int) (step float64) {
	clear(c.direction)
	for _, i := range move {
		c.direction[i] = c.grad[i]
	}
	slope := floats.Norm(c.direction, 2)
	floats.Scale(1/slope, c.direction)
	if !vec.Finite(slope + 1/slope) {
		clear(c.direction)
		c.direction[move[0]] = 1
	}
	size := math.Sqrt(float64(len(move)))
	step = size * min(c.scale[move[0]], c.surface.axes[move[0]].Width)
	// Far below any peak, a gain of 1 would be lost in rounding.
	return min(step, max(size, 1e-3*math.Abs(c.height))/slope)
}

func (c *climber) setScale(move []int, curvature float64) {
	slope := vec.Dot(c.grad, c.direction)
	axis := c.surface.axes[move[0]]
	scale := min(1/math.Sqrt(max(curvature, 0)+slope*slope), 10*axis.Cover.span())
	if !(scale > 0) {
		scale = min(c.scale[move[0]], axis.Width)
	}
	for _, i := range move {
		c.scale[i] = scale
	}
}

// lbfgs moves the coordinates of some kinds together (Nocedal 1980), each in units of its scale.
func (c *climber) lbfgs(steps int, kinds ...Kind) {
	unit, from, fromGrad := c.surface.vector(), c.surface.vector(), c.surface.vector()
	for i, axis := range c.surface.axes {
		if slices.Contains(kinds, axis.Kind) {
			unit[i] = c.scale[i]
		}
	}
	var past history
	for idle := 0; steps > 0 && idle < 2; steps-- {
		scaleBy(c.direction, c.grad, unit)
		past.solve(c.direction)
		scaleBy(c.direction, c.direction, unit)
		slope, before := vec.Dot(c.direction, c.grad), c.height
		if !(slope > tolerance/100) {
			return
		}
		copy(from, c.x)
		copy(fromGrad, c.grad)
		c.follow(line{first: 1, reach: 10, easing: 0.8})
		idle++
		if c.height > before+c.slack/20 {
			idle = 0
		}
		move, change := past.next(len(unit))
		for i, u := range unit {
			if u != 0 {
				move[i], change[i] = (c.x[i]-from[i])/u, (fromGrad[i]-c.grad[i])*u
			}
		}
		past.keep(move, change)
	}
}

func scaleBy(dst, x, factors []float64) {
	for i, factor := range factors {
		if factor == 0 { // a gradient that is held may be infinite
			dst[i] = 0
		} else {
			dst[i] = x[i] * factor
		}
	}
}

// A history has the latest moves of L-BFGS, with the changes in minus the gradient.
type history struct {
	moves, changes [][]float64
	products       []float64
}

const historyLength = 10

// next returns room for a move and its change, from the oldest if the history is full.
func (h *history) next(size int) (move, change []float64) {
	if len(h.moves) < historyLength {
		return make([]float64, size), make([]float64, size)
	}
	move, change = h.moves[0], h.changes[0]
	h.moves, h.changes, h.products = h.moves[1:], h.changes[1:], h.products[1:]
	return move, change
}

// keep adds a move, unless the surface did not bend down along it.
func (h *history) keep(move, change []float64) {
	if product := vec.Dot(move, change); product > 0 {
		h.moves, h.changes, h.products = append(h.moves, move), append(h.changes, change), append(h.products, product)
	}
}

// solve multiplies a gradient by the inverse Hessian that the history implies, by the two-loop recursion.
func (h *history) solve(d []float64) {
	if len(h.moves) == 0 {
		return
	}
	var weights [historyLength]float64
	for i, move := range slices.Backward(h.moves) {
		weights[i] = vec.Dot(move, d) / h.products[i]
		vec.Combine(d, 1, d, -weights[i], h.changes[i])
	}
	last := len(h.moves) - 1
	vec.Combine(d, h.products[last]/vec.Dot(h.changes[last], h.changes[last]), d, 0, d)
	for i, move := range h.moves {
		vec.Combine(d, 1, d, weights[i]-vec.Dot(h.changes[i], d)/h.products[i], move)
	}
}
