package infer

import "math"

// hmc follows a trajectory for a random time and then accepts or rejects its end
// (Duane et al. 1987; Neal 2011). It wastes no steps, where NUTS wastes about
// half, so it is faster wherever one duration suits the whole posterior.
type hmc struct {
	path
	integrator
	left int
}

// A path is the time that trajectories take: uniform within a share, jitter, of duration.
type path struct{ duration, jitter float64 }

// divide draws a duration, and cuts it into equal steps no longer than the chain's.
func (p path) divide(c *chain) (steps int, h float64) {
	duration := p.duration * (1 + p.jitter*(2*c.rng.Float64()-1))
	steps = int(min(math.Ceil(duration/c.step), float64(int(1)<<c.maxDepth)))
	return steps, min(duration/float64(steps), c.step)
}

func (t *hmc) begin(c *chain) *point {
	c.refresh()
	var h float64
	t.left, h = t.divide(c)
	t.integrator = newIntegrator(h, c.split)
	return t.leave(c.newPoint(), c.at)
}

func (t *hmc) advance(c *chain, p *point) *point {
	t.arrive(p)
	c.last.steps++
	c.last.divergent = p.energy-c.at.energy > divergence
	if t.left--; t.left > 0 && !c.last.divergent {
		return t.leave(p, p)
	}
	if c.accepts(p.energy - c.at.energy) {
		c.replace(&c.at, p)
	}
	c.release(p)
	return nil
}
