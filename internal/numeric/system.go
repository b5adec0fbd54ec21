package numeric

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A System evaluates some functions at x, and returns their values and a solver for their Jacobian there. The solver
// replaces b by the z with J z = b, and is nil if there is none. It lasts, though the values need not.
type System func(x []float64) (y []float64, solve func(b []float64))

// Solve moves x to where all the functions are 0, and reports whether it has found such a place. It is Newton's method,
// in which a step is halved until the next one, by the same Jacobian, is shorter. That test does not depend on the
// units of the functions (Deuflhard 2004, section 3.3).
func (f System) Solve(x []float64) (found bool) {
	const mostSteps, leastShare, mostNudges = 200, 1e-9, 3
	guess, trial := slices.Clone(x), make([]float64, len(x))
	y, solve := f(x)
	for steps, nudges := 0, 0; steps < mostSteps; steps++ {
		if !slices.ContainsFunc(y, func(value float64) bool { return value != 0 }) {
			return true
		}
		if solve == nil { // a guess with equal elements is often singular
			if nudges++; nudges > mostNudges {
				return false
			}
			for i := range x {
				x[i] += 0.01 * math.Sin(float64(i*i+nudges)) * max(math.Abs(x[i]), 0.1)
			}
			y, solve = f(x)
			continue
		}
		step := slices.Clone(y)
		solve(step)
		length := func(step []float64) float64 { return relativeLength(step, x, guess) }
		if length(step) <= lastStep {
			floats.Sub(x, step)
			return true
		}
		for share := 1.0; ; share /= 2 {
			if share < leastShare {
				return false
			}
			vec.Combine(trial, 1, x, -share, step)
			there, solveThere := f(trial)
			next := slices.Clone(there)
			if solve(next); length(next) <= (1-share/4)*length(step) {
				y, solve = there, solveThere
				break
			}
		}
		copy(x, trial)
	}
	return false
}

// relativeLength measures each element of a step by the size of its x. One that tends to 0 goes by its guess instead,
// or else by the others.
func relativeLength(step, x, guess []float64) float64 {
	const floor = 1e-6
	squares, largest := 0.0, floats.Norm(x, math.Inf(1))
	for i := range step {
		size := max(math.Abs(x[i]), floor*math.Abs(guess[i]))
		if guess[i] == 0 {
			size = max(size, floor*largest, 1e-100)
		}
		squares += (step[i] / size) * (step[i] / size)
	}
	return math.Sqrt(squares)
}
