package infer

import (
	"math"

	"github.com/mcl-lang/mcl/internal/vec"
)

const (
	climbMemory = 8
	climbSteps  = 30
	overshoot   = 10 // in log density, for each coordinate
)

// A climb is a kernel for warm-up that takes a lagging chain uphill by L-BFGS (Nocedal
// 1980), which learns that chain's own curvature. It ends at the level of the other
// chains, since a mode can lie far above the typical set, or on a lower peak.
type climb struct {
	level  float64
	peaked bool

	moves, changes [][]float64 // of position, and of minus the gradient
	direction      []float64
	slope, length  float64
}

func (t *climb) begin(c *chain) *point {
	t.direction = make([]float64, len(c.at.y))
	return t.aim(c, c.newPoint())
}

// aim finds the next direction by the two-loop recursion, and tries a whole step along it.
func (t *climb) aim(c *chain, trial *point) *point {
	d, n := t.direction, len(t.moves)
	copy(d, c.at.g)
	var weights [climbMemory]float64
	for i := n - 1; i >= 0; i-- {
		weights[i] = vec.Dot(t.moves[i], d) / vec.Dot(t.moves[i], t.changes[i])
		vec.Combine(d, 1, d, -weights[i], t.changes[i])
	}
	scale := min(c.step*c.step, 1)
	if n > 0 {
		scale = vec.Dot(t.moves[n-1], t.changes[n-1]) / vec.Dot(t.changes[n-1], t.changes[n-1])
	}
	vec.Combine(d, scale, d, 0, d)
	for i := range n {
		vec.Combine(d, 1, d, weights[i]-vec.Dot(t.changes[i], d)/vec.Dot(t.moves[i], t.changes[i]), t.moves[i])
	}
	// Aim no further than should reach the level.
	t.slope = vec.Dot(d, c.at.g)
	t.length = min(1, 2*(t.level-c.at.logp+1)/t.slope)
	return t.try(c, trial)
}

func (t *climb) try(c *chain, trial *point) *point {
	vec.Combine(trial.y, 1, c.at.y, t.length, t.direction)
	return trial
}

func (t *climb) advance(c *chain, trial *point) *point {
	c.last.steps++
	gain := trial.logp - c.at.logp
	sufficient := gain > 1e-4*t.length*t.slope
	// A leap far above the level is likelier to have found a fault of rounding than a better mode.
	credible := trial.logp < t.level+overshoot*float64(c.dim)
	better := sufficient && credible && vec.Finite(gain+vec.Dot(trial.g, trial.g))
	if better {
		t.remember(c.at, trial)
		c.at, trial = trial, c.at
	}
	// Judge a peak by what is left to gain, against what is missing.
	t.peaked = len(t.moves) >= min(c.dim, 3) && t.slope < 1e-3*min(t.level-c.at.logp, 100) || !(t.slope > 0)
	c.release(trial)
	if t.peaked || c.at.logp >= t.level || c.last.steps == climbSteps {
		return nil
	}
	if better {
		return t.aim(c, c.newPoint())
	}
	t.length /= 4
	return t.try(c, c.newPoint())
}

func (t *climb) remember(from, to *point) {
	move, change := make([]float64, len(to.y)), make([]float64, len(to.y))
	vec.Combine(move, 1, to.y, -1, from.y)
	vec.Combine(change, 1, from.g, -1, to.g)
	if curvature := vec.Dot(move, change); !(curvature > 1e-10*math.Sqrt(vec.Dot(move, move)*vec.Dot(change, change))) {
		// The slope has not eased, so a longer step is due.
		vec.Combine(change, 0.25, from.g, 0, from.g)
	}
	drop := max(0, len(t.moves)+1-climbMemory)
	t.moves, t.changes = append(t.moves[drop:], move), append(t.changes[drop:], change)
}

// A single is the job of giving the marked chains one transition each.
type single []bool

func (j single) wants(chain int) bool      { return j[chain] }
func (j single) allows(chain int) bool     { return j[chain] }
func (j single) drew(_ *worker, chain int) { j[chain] = false }

// climbTo sends the given chains uphill as far as level, and reports for each whether it ended on a lower peak.
func (set *chainSet) climbTo(chains []int, level float64) (peaked []bool) {
	set.abandon()
	due, kernels := make(single, len(set.chains)), make([]kernel, len(set.chains))
	for _, i := range chains {
		c := set.chains[i]
		due[i], kernels[i], c.kernel = c.at.logp < level && !set.gradientFree, c.kernel, &climb{level: level}
	}
	set.drive(due)
	set.abandon()
	for _, i := range chains {
		c := set.chains[i]
		peaked, c.kernel = append(peaked, c.kernel.(*climb).peaked), kernels[i]
	}
	return peaked
}
