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

func (t *hmc) begin(c *chain) *point {
	duration := t.duration * (1 + t.jitter*(2*c.rng.Float64()-1))
	t.left = min(int(math.Ceil(duration/c.step)), 1<<c.maxDepth)
	t.integrator = newIntegrator(min(duration/float64(t.left), c.step), c.split)
	return t.leave(c.newPoint(), c.at)
}

func (t *hmc) advance(c *chain, p *point) *point {
	t.arrive(p)
	c.last.steps++
	c.last.divergent = p.energy-c.at.energy > divergence
	if t.left--; t.left > 0 && !c.last.divergent {
		return t.leave(p, p)
	}
	if c.last.acceptance = math.Exp(min(c.at.energy-p.energy, 0)); c.rng.Float64() < c.last.acceptance {
		c.replace(&c.at, p)
	}
	c.release(p)
	return nil
}
