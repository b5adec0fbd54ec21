package infer

import (
	"cmp"
	"math"

	"github.com/mcl-lang/mcl/internal/vec"
)

// langevin is underdamped Langevin dynamics by the BAOAB splitting (Leimkuhler and
// Matthews 2013). The Metropolis test weighs the change of energy less the heat that
// the noise has put in, which is the log ratio of the path's densities forth and back.
type langevin struct {
	// With a path, each transition is a trajectory from a fresh momentum. Without,
	// it is one step, and the momentum lives on.
	path       path
	friction   float64
	unadjusted bool
	// stretch, if set, preconditions the dynamics.
	stretch *stretch

	h, decay, heat float64
	left           int
	scratch        []float64
}

func (t *langevin) begin(c *chain) *point {
	if t.path.duration > 0 || t.scratch == nil {
		c.refresh()
	}
	if t.scratch == nil {
		t.scratch = vec.Aligned(len(c.at.y))
	}
	t.left, t.h, t.heat = 1, c.step, 0
	if t.path.duration > 0 {
		t.left, t.h = t.path.divide(c)
	}
	t.decay = math.Exp(-t.friction * t.h)
	p := c.newPoint()
	copy(p.y, c.at.y)
	copy(p.p, c.at.p)
	copy(p.g, c.at.g)
	return t.leave(c, p)
}

// halfKick is B, and returns twice the kinetic energy.
func (t *langevin) halfKick(p *point) float64 {
	force := t.stretch.apply(t.scratch, p.g)
	return vec.Kick(p.p, t.h/2, force, 0, force)
}

// halfDrift is A.
func (t *langevin) halfDrift(p *point) {
	vec.Combine(p.y, 1, p.y, t.h/2, t.stretch.apply(t.scratch, p.p))
}

// leave makes all of a step but its last kick, which needs the new gradient.
func (t *langevin) leave(c *chain, p *point) *point {
	before := t.halfKick(p)
	t.halfDrift(p)
	c.normals(t.scratch)
	after := vec.Kick(p.p, t.decay-1, p.p, math.Sqrt(1-t.decay*t.decay), t.scratch)
	t.heat += (after - before) / 2
	t.halfDrift(p)
	return p
}

func (t *langevin) advance(c *chain, p *point) *point {
	p.energy = t.halfKick(p)/2 - p.logp
	rise := p.energy - c.at.energy - t.heat
	c.last.steps++
	// Far from the typical set the error is large even when the scheme is stable, and an unadjusted chain must go on.
	c.last.divergent = !vec.Finite(rise) || rise > divergence && !t.unadjusted
	t.left--
	if t.left > 0 && !c.last.divergent {
		return t.leave(c, p)
	}
	if accepted := c.accepts(rise); !c.last.divergent && (accepted || t.unadjusted) {
		c.replace(&c.at, p)
	} else {
		vec.Combine(c.at.p, -1, c.at.p, 0, c.at.p)
	}
	c.release(p)
	return nil
}

func newLangevin(t tuning, o *Options) kernel {
	friction := 1.0
	if !t.textbook {
		friction = 0.5 / t.path.duration // takes the edge off any resonance, but leaves the motion ballistic
	}
	return &langevin{path: t.path, friction: cmp.Or(o.Friction, friction), unadjusted: o.Unadjusted}
}

// tuneLangevin starts from a shorter step than HMC's, since its integrator is not split.
func (w *warmup) tuneLangevin(t tuning) tuning {
	t = w.tunePath(t)
	t.step = min(0.8*t.step, 1.2*math.Pow(float64(w.set.dim), -0.25))
	return w.settleStep(t)
}

func langevinCaveat(o *Options) string {
	if !o.Unadjusted {
		return ""
	}
	return "without the Metropolis test the draws are approximate, with a bias that grows with the step"
}
