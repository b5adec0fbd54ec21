package infer

import (
	"cmp"
	"math"

	"github.com/mcl-lang/mcl/internal/vec"
)

// walk is the random walk of Metropolis et al. 1953. A transition is several proposals, since each moves little.
type walk struct {
	proposals int
	accepted  float64
}

func (t *walk) begin(c *chain) *point {
	t.accepted = 0
	return t.propose(c)
}

func (t *walk) propose(c *chain) *point {
	p := c.newPoint()
	c.normals(p.y)
	vec.Combine(p.y, c.step, p.y, 1, c.at.y)
	return p
}

func (t *walk) advance(c *chain, p *point) *point {
	if c.accepts(c.at.logp-p.logp) && finite(p.logp) {
		c.replace(&c.at, p)
	}
	c.release(p)
	if t.accepted, c.last.steps = t.accepted+c.last.acceptance, c.last.steps+1; c.last.steps < t.proposals {
		return t.propose(c)
	}
	c.at.energy, c.last.acceptance = -c.at.logp, t.accepted/float64(t.proposals)
	return nil
}

func (e *ensemble) dropGradients() {
	e.gradientFree = true
	for _, w := range e.workers {
		w.plain, _ = w.target.(Plain)
	}
}

func (r *run) setWalk(proposals int) {
	r.dropGradients()
	r.setKernel(func() kernel { return &walk{proposals: proposals} })
	for _, c := range r.chains {
		c.split = false
	}
	// The best acceptance falls from 0.44 in one dimension to 0.234 (Roberts, Gelman and Gilks 1997).
	r.target = cmp.Or(r.TargetAccept, 0.234+0.2/float64(r.dim))
}

func (r *run) fixMetropolis() { r.setWalk(1) }

func (r *run) tuneMetropolis() {
	r.setWalk(2 * r.dim)
	r.setStep(2.38 / math.Sqrt(float64(r.dim)))
	length := max(10, r.least(160))
	if r.limit = max(r.limit, r.draws+length); r.round(length, 0.5) {
		_, sound := r.sort()
		r.setStep(r.last.pooledStep(sound))
	}
}

// wander is the warm-up for a target without gradients: rounds of the random
// walk, each under the covariance of the last (after Haario, Saksman and Tamminen 2001).
func (r *run) wander() {
	r.setWalk(2*r.dim + 8)
	length := max(10, r.least(10*min(r.dim, denseDim)))
	for n := 0; r.round(min(length, max(r.limit-r.draws, 2)), 2); n++ {
		behind, sound := r.sort()
		mixed := n > 1 && behind == nil && r.last.hasMixed(sound)
		if n > 3 {
			r.catchUp(behind, sound, true)
		}
		r.history = r.last.batches(r.leaders())
		r.place(fitCovariance(r.history, r.metric), r.positions())
		if r.rescue(); mixed && !r.fixed {
			return
		}
		length = min(length*5/4, max(length, 100))
	}
}
