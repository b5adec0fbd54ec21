package infer

import "github.com/mcl-lang/mcl/internal/vec"

// hmc follows a trajectory for a random time and then accepts or rejects its end
// (Duane et al. 1987; Neal 2011). It wastes no steps, where NUTS wastes about
// half, so it is faster wherever one duration suits the whole posterior.
//
// A trajectory that becomes unstable is made again with shorter steps, so one step need not suit
// the narrowest place (delayed rejection; Modi, Barnett and Carpenter 2024). For detailed balance,
// the way back from its end must then be unstable at all the longer steps too.
type hmc struct {
	path  path
	steps int // at level 0, of length h
	h     float64
	tries int    // that have been unstable, and so the level of the way forth
	end   *point // the accepted end, while the way back is being tried
	leg
}

const (
	// unstable is the range of energy at which a trajectory is given up for one with shorter steps.
	unstable = 8
	// Each level has shortening times the steps of the one before.
	shortening, lastLevel = 3, 4
	// wallLevel is the last level for a trajectory that leaves the support, since it is likely to at any step.
	wallLevel = 2
)

// A leg is one run of the integrator.
type leg struct {
	integrator
	level, left int
	low, high   float64 // of its energies
}

func (t *hmc) begin(c *chain) *point {
	c.refresh()
	t.steps, t.h = t.path.divide(c)
	t.tries, t.end = 0, nil
	return t.setOut(c, c.newPoint(), 0)
}

// setOut starts a leg, forth from the chain or back from the end, and puts its first step in p.
func (t *hmc) setOut(c *chain, p *point, level int) *point {
	from, steps, h := c.at, t.steps, t.h
	if t.end != nil {
		from, h = t.end, -h
	}
	for range level {
		steps, h = steps*shortening, h/shortening
	}
	t.leg = leg{newIntegrator(h, c.split), level, steps, from.energy, from.energy}
	return t.leave(p, from)
}

func (t *hmc) advance(c *chain, p *point) *point {
	t.arrive(p)
	c.last.steps++
	t.left, t.low, t.high = t.left-1, min(t.low, p.energy), max(t.high, p.energy)
	last := t.level == lastLevel || t.level >= wallLevel && !vec.Finite(t.high)
	retry, diverged := !last && t.high-t.low > unstable, last && t.high-t.low > divergence
	switch {
	case !retry && !diverged && t.left > 0:
		return t.leave(p, p)
	case t.end != nil && retry:
		return t.checkBack(c, p, t.level+1)
	case t.end != nil:
		c.last.acceptance = 0
		c.release(t.end)
	case retry:
		t.tries, c.last.retried = t.tries+1, true
		return t.setOut(c, p, t.tries)
	case diverged:
		c.last.divergent = true
	case c.accepts(p.energy - c.at.energy):
		t.end = p
		return t.checkBack(c, c.newPoint(), 0)
	}
	c.release(p)
	return nil
}

// checkBack tries the way back at a level, or moves the chain if it has failed at all those before the end's own.
func (t *hmc) checkBack(c *chain, p *point, level int) *point {
	if level < t.tries {
		return t.setOut(c, p, level)
	}
	c.replace(&c.at, t.end)
	c.release(t.end)
	c.release(p)
	return nil
}

func newHMC(t tuning, _ *Options) kernel {
	if t.textbook {
		return &hmc{path: path{duration: 2, jitter: 0.5}}
	}
	return &hmc{path: t.path}
}

func (w *warmup) tuneHMC(t tuning) tuning { return w.settleStep(w.tunePath(t)) }
