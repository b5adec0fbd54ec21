package infer

import (
	"cmp"
	"math"

	"github.com/mcl-lang/mcl/internal/vec"
)

// randomWalk is the random walk of Metropolis et al. 1953. A transition is several proposals, since each moves little.
type randomWalk struct {
	proposals int
	accepted  float64
}

func (t *randomWalk) begin(c *chain) *point {
	t.accepted = 0
	return t.propose(c)
}

func (t *randomWalk) propose(c *chain) *point {
	p := c.newPoint()
	c.normals(p.y)
	vec.Combine(p.y, c.step, p.y, 1, c.at.y)
	return p
}

func (t *randomWalk) advance(c *chain, p *point) *point {
	if c.accepts(c.at.logp-p.logp) && vec.Finite(p.logp) {
		c.replace(&c.at, p)
		t.accepted++
	}
	c.release(p)
	c.last.steps++
	if c.last.steps < t.proposals {
		return t.propose(c)
	}
	c.at.energy, c.last.acceptance = -c.at.logp, t.accepted/float64(t.proposals)
	return nil
}

func (set *chainSet) dropGradients() {
	set.gradientFree = true
	for _, w := range set.workers {
		w.plain, _ = w.target.(Plain)
	}
}

func (set *chainSet) takeGradients() {
	set.gradientFree = false
	for _, w := range set.workers {
		w.plain = nil
	}
}

func newRandomWalk(t tuning, _ *Options) kernel {
	if t.textbook {
		return &randomWalk{proposals: 1}
	}
	return &randomWalk{proposals: 2 * len(t.metric.scale)}
}

func prepareRandomWalk(set *chainSet, _ tuning, _ *Options) { set.dropGradients() }

// aimForRandomWalk sets the best acceptance, which falls from 0.44 in one dimension to 0.234 (Roberts, Gelman and
// Gilks 1997).
func (w *warmup) aimForRandomWalk() {
	w.acceptance = cmp.Or(w.options.TargetAccept, 0.234+0.2/float64(w.set.dim))
}

func (w *warmup) tuneMetropolis(t tuning) tuning {
	t.step = 2.38 / math.Sqrt(float64(w.set.dim))
	w.set.adopt(t, w.options)
	w.aimForRandomWalk()
	length := w.lengthOf(metropolisRound)
	w.allow(length)
	if w.round(length, metricGain) {
		t.step = w.last.pooledStep(w.leaders())
	}
	return t
}

// adaptWithoutGradients fits the metric by rounds of the random walk, each under
// the covariance of the last (after Haario, Saksman and Tamminen 2001).
func (w *warmup) adaptWithoutGradients() {
	set := w.set
	set.dropGradients()
	set.setKernel(func() kernel { return &randomWalk{proposals: 2*set.dim + 8} })
	set.setSplit(false)
	w.aimForRandomWalk()
	length := w.lengthOf(roundSize{metropolisRound.length, 10 * min(set.dim, denseDim)})
	for n := 0; w.roundWithin(length, randomWalkGain); n++ {
		leaders := w.leaders()
		mixed := n > 1 && w.last.hasMixed(leaders)
		w.history = w.last.batches(leaders)
		set.place(fitCovariance(w.history, set.metric), set.positions())
		w.rescue()
		if mixed && w.mayEndEarly() {
			return
		}
		length = min(length*5/4, max(length, longestRound))
	}
}
