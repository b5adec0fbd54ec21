package infer

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A round is a stretch of warm-up between two meetings of the chains. Within it
// each chain tunes a step of its own. A chain that is done goes on while others
// in its pack are not, since its lane is paid for.
type round struct {
	set      *chainSet
	length   int
	target   float64 // the acceptance to steer for
	gain     float64
	progress []chainProgress
}

// A chainProgress is what one chain has done in a round.
type chainProgress struct {
	draws int
	// points holds the positions and gradients of the last draws, in a ring.
	points     []float64
	logps      []float64
	states     [][]float64 // in a ring like logps
	logSteps   float64     // summed over draws, as are the next three
	acceptance float64
	steps      int
	walled     int
}

func (set *chainSet) runRound(length int, target, gain float64) *round {
	r := &round{set: set, length: length, target: target, gain: gain, progress: make([]chainProgress, len(set.chains))}
	for i := range r.progress {
		r.progress[i] = chainProgress{
			points: make([]float64, 2*length*vec.Padded(set.dim)), logps: make([]float64, length),
			states: make([][]float64, length),
		}
	}
	set.driveSaving(r)
	return r
}

func (r *round) wants(chain int) bool { return r.progress[chain].draws < r.length }
func (r *round) allows(int) bool      { return true }

func (r *round) drew(_ *worker, chain int) {
	c, t := r.set.chains[chain], &r.progress[chain]
	t.draws++
	y, g := r.point(chain, r.length-1)
	copy(y, c.at.y)
	copy(g, c.at.g)
	slot := (t.draws - 1) % r.length
	t.logps[slot], t.states[slot] = c.at.logp, append(t.states[slot][:0], c.state...)
	acceptance := c.last.acceptance
	if c.last.retried {
		acceptance = 0
	}
	t.acceptance, t.steps = t.acceptance+acceptance, t.steps+c.last.steps
	if c.last.walled {
		t.walled++
	}
	// Robbins–Monro on the log step. Acceptance says little near 0 or 1, so a high gain pushes harder there.
	miss := acceptance - r.target
	if r.gain >= 1 && acceptance > 0.98 {
		miss = 0.5
	}
	c.step = min(c.step*math.Exp(r.gain*miss), c.longestStep())
	t.logSteps += math.Log(c.step)
}

func (d dynamics) longestStep() float64 {
	if d.split {
		return longestSplitStep
	}
	return math.MaxFloat64
}

// point returns draw k of the chain's last length draws.
func (r *round) point(chain, k int) (y, g []float64) {
	t, n := &r.progress[chain], vec.Padded(r.set.dim)
	slot := t.points[(t.draws+k)%r.length*2*n:]
	return slot[:n], slot[n : 2*n]
}

// state returns the sites that go with that point.
func (r *round) state(chain, k int) []float64 {
	t := &r.progress[chain]
	return t.states[(t.draws+k)%r.length]
}

func (t *chainProgress) meanLogp() (mean float64) {
	for _, logp := range t.logps {
		mean += logp / float64(len(t.logps))
	}
	return mean
}

func (r *round) meanLogps() []float64 {
	means := make([]float64, len(r.progress))
	for i := range means {
		means[i] = r.progress[i].meanLogp()
	}
	return means
}

func median(x []float64) float64 { return slices.Sorted(slices.Values(x))[len(x)/2] }

// pooledStep returns the median over some chains of their mean log step.
func (r *round) pooledStep(chains []int) float64 {
	logs := make([]float64, len(chains))
	for i, c := range chains {
		logs[i] = r.progress[c].logSteps / float64(r.progress[c].draws)
	}
	return math.Exp(median(logs))
}

// perDraw averages a chainProgress's sum. Every chain counts alike, though one that is stuck makes more draws.
func (r *round) perDraw(sum func(t chainProgress) float64) (mean float64) {
	for _, t := range r.progress {
		mean += sum(t) / float64(t.draws*len(r.progress))
	}
	return mean
}

func (r *round) acceptance() float64 {
	return r.perDraw(func(t chainProgress) float64 { return t.acceptance })
}
func (r *round) trajectory() float64 {
	return r.perDraw(func(t chainProgress) float64 { return float64(t.steps) })
}
func (r *round) walled() float64 {
	return r.perDraw(func(t chainProgress) float64 { return float64(t.walled) })
}

// batches returns the draws of some chains in the target's coordinates, oldest first.
func (r *round) batches(chains []int) []batch {
	n := len(chains) * r.length
	batches := make([]batch, max(n/Lanes, 1))
	r.set.share(len(batches), func(w *worker, i int) {
		draw := func(l int) (chain, k int) {
			k = max(n-len(batches)*Lanes, 0) + i*Lanes + l
			return chains[k%len(chains)], k / len(chains)
		}
		w.sweeper.hold(min(n, Lanes), func(l int) []float64 { return r.state(draw(l)) })
		batches[i] = w.unwhiten(min(n, Lanes), func(l int) (y, g []float64) { return r.point(draw(l)) })
	})
	return batches
}

// hasMixed reports whether the round was long enough for the given chains to forget where they began it.
func (r *round) hasMixed(chains []int) bool { return float64(r.length) >= 2*r.slowest(chains) }

// slowest estimates the longest autocorrelation time, in draws, of any whitened
// coordinate, from how the jumps compare with the spread over the given chains.
func (r *round) slowest(chains []int) float64 {
	n := vec.Padded(r.set.dim)
	sums, squares, jumps := make([]float64, n), make([]float64, n), make([]float64, n)
	first, _ := r.point(chains[0], 0)
	for _, c := range chains {
		var previous []float64
		for k := range r.length {
			y, _ := r.point(c, k)
			for i, x := range y {
				sums[i], squares[i] = sums[i]+x-first[i], squares[i]+(x-first[i])*(x-first[i])
			}
			for i, x := range previous {
				jumps[i] += (y[i] - x) * (y[i] - x)
			}
			previous = y
		}
	}
	draws, worst := float64(len(chains)*r.length), 0.0
	for i := range r.set.dim {
		variance := squares[i]/draws - sums[i]*sums[i]/(draws*draws)
		// For AR(1), the mean squared jump is 2 (1 - ρ) times the variance, and τ = (1 + ρ) / (1 - ρ).
		if tau := 4*variance*(draws-float64(len(chains)))/jumps[i] - 1; !(tau <= worst) {
			worst = tau
		}
		if math.IsNaN(worst) {
			return math.Inf(1)
		}
	}
	return worst
}

// compareWithNormal returns the Fisher divergence of the draws from a standard normal, and their mean square, both for
// each coordinate.
func (r *round) compareWithNormal() (misfit, variance float64) {
	count := float64(len(r.progress) * r.length * r.set.dim)
	for chain := range r.progress {
		for k := range r.length {
			y, g := r.point(chain, k)
			misfit += (vec.Dot(y, y) + 2*vec.Dot(y, g) + vec.Dot(g, g)) / count
			variance += vec.Dot(y, y) / count
		}
	}
	return misfit, variance
}
