package infer

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// maxWarmup bounds the draws of each chain in a warm-up that chooses its own length.
const maxWarmup = 1500

// A warmup tunes an ensemble. The chains meet after each round and pool what they
// have seen, so tens of draws each do what a thousand would do alone.
type warmup struct {
	*ensemble
	rng      *rand.Rand
	target   float64 // acceptance
	limit    int     // of draws for each chain
	fixed    bool    // use up the limit
	progress func(draws int)

	centring *centring
	history  []batch
	draws    int
	restarts map[int]bool // the chains that were moved
	last     *round
}

// spread is about the standard deviation of the log density in the typical set.
func (w *warmup) spread() float64 { return math.Sqrt(float64(w.dim) / 2) }

func (w *warmup) run() {
	w.travel()
	w.refine()
}

// round runs one round and reports whether warm-up may use it.
func (w *warmup) round(length int, gain float64) bool {
	if w.draws >= w.limit || w.stop.Load() {
		return false
	}
	r := w.runRound(length, w.target, gain)
	if w.stop.Load() {
		return false
	}
	w.last, w.draws = r, w.draws+length
	w.progress(w.draws)
	trace(w, r)
	return true
}

// least returns the length of a round that gives at least n points.
func (w *warmup) least(n int) int { return (n + len(w.chains) - 1) / len(w.chains) }

// travel brings the chains to the typical set. Each keeps a step of its own, since
// the curvature differs along the way, and trajectories are short until the metric is good.
func (w *warmup) travel() {
	length := max(int(tune("travel", 3)), w.least(24))
	previous, calm := math.Inf(-1), 0
	for n := 0; calm < 2 && w.draws < w.limit/2; n++ {
		for _, c := range w.chains {
			c.maxDepth = min(int(tune("depth0", 3))+n/int(tune("depthEvery", 4)), maxDepth)
		}
		if !w.round(length, 1) {
			return
		}
		level := median(w.last.meanLogps())
		if calm++; level-previous > 1+w.spread()/2 {
			calm = 0
		}
		w.history = nil
		shift := w.refit(w.leaders(), n >= int(tune("centreFrom", 1)))
		previous = level + shift
	}
}

// leaders returns the chains whose draws can speak for the posterior: those not far below the median.
func (w *warmup) leaders() (chains []int) {
	logps := w.last.meanLogps()
	level := median(logps)
	for i, logp := range logps {
		if logp >= level-max(5+4*w.spread(), 2*(slices.Max(logps)-level)) {
			chains = append(chains, i)
		}
	}
	return chains
}

// refit adds the last round to the history, and fits the metric to that. It returns
// the change in log density that new centring weights have caused.
func (w *warmup) refit(chains []int, recentre bool) (shift float64) {
	w.history = append(w.history, w.last.batches(chains)...)
	// Bound the work and the memory of a fit.
	w.history = w.history[max(0, len(w.history)-max(16, min(int(tune("maxBatches", 80)), 1<<19/w.dim))):]
	positions, old := w.positions(), w.metric
	if recentre && w.centring != nil {
		w.centring.refit(w.ensemble, w.history, positions)
	}
	points := len(w.history) * Lanes
	rank := min(max(int(tune("rank", 16)), 2*old.rank()), points/4, int(tune("maxRank", 256)))
	if 2*w.dim <= points && (w.dim <= int(tune("dense", 80)) || 2*rank >= w.dim) {
		rank = w.dim
	}
	before := w.logps()
	w.place(fitMetric(w.history, old, rank, w.rng), positions)
	shifts := w.logps()
	for i := range shifts {
		shifts[i] -= before[i]
	}
	w.rescue()
	return median(shifts)
}

func (w *warmup) logps() []float64 {
	logps := make([]float64, len(w.chains))
	for i, c := range w.chains {
		logps[i] = c.at.logp
	}
	return logps
}

// rescue moves any chain that a change of coordinates has rounded off the support.
func (w *warmup) rescue() {
	sound := func(c *chain) bool { return finite(c.at.logp) && !slices.ContainsFunc(c.at.g, math.IsNaN) }
	if donor := slices.IndexFunc(w.chains, sound); donor >= 0 {
		for i, c := range w.chains {
			if !sound(c) {
				w.restart(i, donor)
			}
		}
	}
}

func (w *warmup) restart(chain, donor int) {
	c, from := w.chains[chain], w.chains[donor]
	copy(c.at.y, from.at.y)
	copy(c.at.g, from.at.g)
	c.at.logp, c.step, w.restarts[chain] = from.at.logp, from.step, true
}

// stragglers returns the chains in regions of negligible mass, and the others. A region's
// mass is its density times its volume, so a wide, low mode counts as real and stays.
func (w *warmup) stragglers() (behind, sound []int) {
	logps := w.last.meanLogps()
	best, gap := slices.Index(logps, slices.Max(logps)), 10+5*w.spread()
	for i, logp := range logps {
		if low := logps[best] - logp; low > gap && low+w.last.logVolume(best)-w.last.logVolume(i) > gap {
			behind = append(behind, i)
		} else {
			sound = append(sound, i)
		}
	}
	return behind, sound
}

// refine fits the metric on rounds of growing length, until one is long enough for the chains to have mixed.
func (w *warmup) refine() {
	for _, c := range w.chains {
		c.split = tune("split", 1) == 1
		c.step = min(c.step, c.longestStep())
	}
	if w.last != nil {
		w.limitDepth(w.leaders())
	}
	w.history = nil
	previous := w.logps()
	length := max(int(tune("first", 6)), w.least(48))
	for n := 0; w.round(min(length, max(w.limit-w.draws, 2)), tune("gain", 0.5)); n++ {
		behind, sound := w.stragglers()
		logps := w.last.meanLogps()
		mixed := n >= int(tune("minRounds", 1)) && behind == nil && float64(length) >= tune("taus", 2)*w.last.slowest(sound)
		w.abandon()
		for k, i := range behind {
			// One that is still climbing fast may be on its way to a mode of its own.
			if climb := logps[i] - previous[i]; n > 0 && climb < (slices.Max(logps)-logps[i])/2 {
				w.restart(i, sound[k%len(sound)])
			}
		}
		step := w.last.pooledStep(sound)
		for _, i := range sound {
			w.chains[i].step = step
		}
		w.limitDepth(sound)
		w.history = w.history[max(0, len(w.history)-length*len(sound)/Lanes*2/3):]
		shift := w.refit(sound, true)
		for i := range previous {
			previous[i] = logps[i] + shift
		}
		if mixed && !w.fixed {
			return
		}
		length = min(length*3/2, max(length, 100))
	}
}

// limitDepth allows trajectories a few times as long as those of the given chains, so that no straggler holds up a round.
func (w *warmup) limitDepth(chains []int) {
	lengths := make([]float64, len(chains))
	for i, c := range chains {
		lengths[i] = float64(w.last.trails[c].steps) / float64(w.last.trails[c].draws)
	}
	for _, c := range w.chains {
		c.maxDepth = min(int(math.Log2(median(lengths)+1)+1.7), maxDepth)
	}
}

// settleStep tunes one step for all chains, under the final metric.
func (w *warmup) settleStep(length int) {
	w.limit = max(w.limit, w.draws+length)
	if !w.round(length, tune("lastGain", 0.4)) {
		return
	}
	_, sound := w.stragglers()
	step := w.last.pooledStep(sound)
	w.abandon()
	for _, c := range w.chains {
		c.step, c.maxDepth = step, maxDepth
	}
}

// report says which chains were restarted.
func (w *warmup) report() []string {
	if len(w.restarts) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%d of %d chains were stuck in a region of negligible probability, and were restarted from the others during warm-up", len(w.restarts), len(w.chains))}
}
