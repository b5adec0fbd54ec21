package infer

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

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

// fitCovariance returns the metric that whitens the points, with their correlations shrunk a little.
func fitCovariance(batches []batch, old *metric) *metric {
	d, n := len(old.scale), len(batches)*Lanes
	m, x := &metric{shift: make([]float64, d), scale: slices.Clone(old.scale)}, newMatrix(d, n)
	for i := range d {
		coordinate(x.row(i), batches, i, batch.points)
		var sd float64
		if m.shift[i], sd = centre(x.row(i)); sd > 1e-150 && sd < 1e150 {
			m.scale[i] = sd
		}
		vec.Combine(x.row(i), 1/m.scale[i]/math.Sqrt(float64(n)), x.row(i), 0, x.row(i))
	}
	if d > denseDim || n < 4*d {
		return m
	}
	if variances, vectors, ok := eigen(x.gram(1e-6)); ok {
		m.directions = newMatrix(d, d)
		for j, v := range variances {
			mat.Col(m.directions.row(j)[:d], j, vectors)
			m.stretches = append(m.stretches, math.Sqrt(v))
		}
	}
	return m
}

// jumps looks for a step in the density between each of eight valid points and the next. It
// halves each segment again and again, keeping the half where the slopes explain the least.
func (w *worker) jumps(starts batch) bool {
	type end struct{ x, grad, logp []float64 }
	at := func(x []float64) end {
		e := end{x, make([]float64, len(x)), make([]float64, Lanes)}
		w.target.Eval(e.x, e.logp, e.grad)
		return e
	}
	unexplained := func(a, b end, l int) float64 {
		miss := b.logp[l] - a.logp[l]
		for i := l; i < len(a.x); i += Lanes {
			miss -= (a.grad[i] + b.grad[i]) / 2 * (b.x[i] - a.x[i])
		}
		return math.Abs(miss)
	}
	next := make([]float64, len(starts.x))
	for i := range next {
		next[i] = starts.x[i-i%Lanes+(i+1)%Lanes]
	}
	a, b := at(slices.Clone(starts.x)), at(next)
	for range 36 {
		between := make([]float64, len(next))
		vec.Combine(between, 0.5, a.x, 0.5, b.x)
		middle := at(between)
		for l := range Lanes {
			moved := a
			if unexplained(a, middle, l) > unexplained(middle, b, l) {
				moved = b
			}
			moved.logp[l] = middle.logp[l]
			for i := l; i < len(between); i += Lanes {
				moved.x[i], moved.grad[i] = middle.x[i], middle.grad[i]
			}
		}
	}
	for l := range Lanes {
		if miss := unexplained(a, b, l); finite(miss) && miss > 1e-3+1e-9*math.Abs(a.logp[l]) {
			return true
		}
	}
	return false
}
