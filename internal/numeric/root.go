// Package numeric has the integrals and the roots of plain functions. A caller evaluates many points at a time.
package numeric

import (
	"math"

	"github.com/mcl-lang/mcl/internal/vec"
)

const (
	mostRootSteps = 400
	// Newton's method doubles the digits, so a step this small a share of x leaves no error.
	lastStep = 1e-9
	// mostHalvings bounds those of one step, and mostReaches the points that look for a change of sign.
	mostHalvings, mostReaches = 12, 120
)

// A RootSearch is Newton's method in one variable, which asks for one point at a time. Once it has seen both signs it
// keeps between them, by bisection where need be (Press and others 2007, section 9.4). Until then it halves a step that
// does not help, and at last looks ever farther to both sides of the guess. The zero value is ready for the guess.
type RootSearch struct {
	Done bool

	steps, halvings, reaches int
	guess, best              point
	// across has the other sign than best, if isBracketed. previous is the length of the last step between them.
	across      point
	isBracketed bool
	previous    float64
}

type point struct{ x, y, slope float64 }

// Next takes the function and its slope at x, and returns the next x. Once it is Done, that is the root or NaN.
func (s *RootSearch) Next(x, y, slope float64) float64 {
	p := point{x, y, slope}
	if s.steps++; s.steps == 1 {
		s.guess, s.best = p, p
	}
	newton := -y / slope
	switch {
	case y == 0 && (slope != 0 || s.steps == 1 || s.isBracketed): // or else it has only underflowed
		return s.end(x)
	case math.Abs(newton) <= lastStep*math.Abs(x) && vec.Finite(slope) && s.isNoPole(p) && s.isQuadratic(p, newton):
		return s.end(x + newton)
	case s.steps == mostRootSteps || math.IsNaN(x):
		return s.end(s.lastResort())
	}
	isBetter := math.Abs(y) < math.Abs(s.best.y) || math.IsNaN(s.best.y) && !math.IsNaN(y) || s.steps == 1
	switch {
	case (y < 0) != (s.best.y < 0) && y != 0 && !math.IsNaN(y-s.best.y):
		if !s.isBracketed {
			s.previous = math.Inf(1)
		}
		s.isBracketed, s.across, s.best = true, s.best, p
	case s.isBracketed && math.IsNaN(y):
		return s.end(math.NaN())
	case s.isBracketed, isBetter && y != 0:
		s.best, s.halvings = p, 0
	default:
		s.halvings++
	}
	if s.isBracketed {
		return s.between()
	}
	return s.onwards()
}

func (s *RootSearch) end(x float64) float64 {
	s.Done = true
	return x
}

// isNoPole tells a root from a pole, near which Newton's step is small too.
func (s *RootSearch) isNoPole(p point) bool { return !(math.Abs(p.y) > math.Abs(s.guess.y)) }

// isQuadratic reports whether the steps shrink as they do near a simple root, or have come down to rounding.
func (s *RootSearch) isQuadratic(p point, newton float64) bool {
	return math.Abs(newton) <= 1e-3*math.Abs(p.x-s.best.x) || math.Abs(newton) <= 1e-15*math.Abs(p.x)
}

// lastResort accepts the best point if the function has all but vanished there, as at a double root or amid rounding.
func (s *RootSearch) lastResort() float64 {
	const vanished = 1e-12
	p := s.best
	if s.isBracketed && math.Abs(s.across.y) < math.Abs(p.y) {
		p = s.across
	}
	step, size := math.Abs(p.y/p.slope), max(math.Abs(p.x), vanished*math.Abs(s.guess.x))
	if step <= 1e-6*size && vec.Finite(p.slope) && s.isNoPole(p) ||
		s.isBracketed && math.Abs(p.y) <= vanished*math.Abs(s.guess.y) && vec.Finite(s.guess.y) {
		return p.x
	}
	return math.NaN()
}

func (s *RootSearch) between() float64 {
	from := s.best
	if math.Abs(s.across.y) < math.Abs(from.y) {
		from = s.across
	}
	lo, hi := min(s.best.x, s.across.x), max(s.best.x, s.across.x)
	x := from.x - from.y/from.slope
	if !(lo < x && x < hi && math.Abs(x-from.x) <= s.previous/2) {
		x = lo/2 + hi/2
	}
	if !(lo < x && x < hi) {
		return s.end(s.lastResort())
	}
	s.previous = math.Abs(x - from.x)
	return x
}

func (s *RootSearch) onwards() float64 {
	x := s.best.x - math.Ldexp(s.best.y/s.best.slope, -2*s.halvings)
	if s.halvings <= mostHalvings && s.reaches == 0 && s.steps < mostRootSteps/2 && vec.Finite(x) && x != s.best.x {
		return x
	}
	if root := s.lastResort(); !math.IsNaN(root) || s.reaches == mostReaches {
		return s.end(root)
	}
	s.reaches++
	unit := math.Abs(s.guess.x)
	if unit == 0 {
		unit = 1
	}
	return s.guess.x + float64(1-2*(s.reaches%2))*math.Ldexp(unit, s.reaches/2-6)
}
