package infer

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// varianceBias is the share by which a tuned step of sgld overstates the variance of a normal.
const varianceBias = 0.03

// An Estimator is a target whose gradient can be estimated cheaply and without bias.
// On other targets sgld uses the whole gradient.
type Estimator interface {
	// Estimate is like Eval. The estimate for point l takes its random numbers from rngs[l].
	Estimate(x, logp, grad []float64, rngs []*rand.Rand)
	// Anchor gives points, laid out like x, around which to build control variates.
	Anchor(x []float64)
}

// sgld is stochastic gradient Langevin dynamics (Welling and Teh 2011): y += h g + √(2h) ξ.
type sgld struct {
	// duration is the time between draws, which are one step apart at least.
	duration float64
	left     int
}

func (t *sgld) begin(c *chain) *point {
	t.left = int(min(math.Ceil(t.duration/c.step), 1<<maxDepth))
	return t.move(c, c.newPoint(), c.at)
}

func (*sgld) move(c *chain, to, from *point) *point {
	c.normals(to.p)
	vec.Combine(to.y, 1, from.y, c.step, from.g)
	vec.Combine(to.y, 1, to.y, math.Sqrt(2*c.step), to.p)
	return to
}

func (t *sgld) advance(c *chain, p *point) *point {
	c.last.steps++
	c.last.divergent = !vec.Finite(p.logp + vec.Dot(p.g, p.g))
	t.left--
	if t.left > 0 && !c.last.divergent {
		return t.move(c, p, p)
	}
	if !c.last.divergent {
		p.energy, c.last.acceptance = -p.logp, 1
		c.replace(&c.at, p)
	}
	c.release(p)
	return nil
}

func newSGLD(t tuning, _ *Options) kernel {
	if t.textbook {
		return &sgld{}
	}
	return &sgld{duration: 1}
}

func prepareSGLD(set *chainSet, t tuning, _ *Options) {
	for _, w := range set.workers {
		w.estimator, _ = w.target.(Estimator)
		if w.estimator != nil && t.anchor != nil {
			w.estimator.Anchor(wide(t.anchor))
		}
	}
}

// tuneSGLD anchors the control variates (Baker et al. 2019) at the mean of the warm-up. On a normal of
// precision q, with noise of variance V in the gradient, a step h adds the share h (q + V) / 2 to the
// variance, and q + V is the mean square of the estimated gradient.
func (w *warmup) tuneSGLD(t tuning) tuning {
	t.anchor = make([]float64, w.set.dim)
	series := make([]float64, len(w.history)*Lanes)
	for i := range t.anchor {
		coordinate(series, w.history, i, batch.points)
		t.anchor[i], _ = centre(series)
	}
	// Stiff directions off the axes show only in the step that the exact sampler could take.
	longest := 2 * varianceBias * min(1, 2*t.step*t.step)
	t.step = longest / 2
	w.set.adopt(t, w.options)
	length := w.lengthOf(sgldRound)
	w.allow(length)
	if !w.round(length, 0) {
		return t
	}
	squares := make([]float64, w.set.dim)
	for chain := range w.set.chains {
		for k := range length {
			_, g := w.last.point(chain, k)
			for i := range squares {
				squares[i] += g[i] * g[i] / float64(length*len(w.set.chains))
			}
		}
	}
	t.step = min(longest, 2*varianceBias/slices.Max(squares))
	return t
}

// estimate evaluates the points that the worker has loaded, each on its own chain's minibatch.
func (w *worker) estimate(points []*point) {
	for l, p := range points {
		w.rngs[l] = p.owner.rng
	}
	w.estimator.Estimate(w.x, w.logp, w.gradX, w.rngs[:len(points)])
}

func sgldCaveat(*Options) string {
	return "the draws of sgld are approximate, with a bias that grows with the step and that R-hat and ESS do not show"
}
