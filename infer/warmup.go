package infer

import (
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
	last     *round
	stragglers
}

// spread is about the standard deviation of the log density in the typical set.
func (w *warmup) spread() float64 { return math.Sqrt(float64(w.dim) / 2) }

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
	previous := math.Inf(-1)
	for n := 0; w.draws < w.limit/2; n++ {
		for _, c := range w.chains {
			c.maxDepth = min(int(tune("depth0", 3))+n/int(tune("depthEvery", 4)), maxDepth)
		}
		if !w.round(length, 1) {
			return
		}
		level, leaders := median(w.last.meanLogps()), w.leaders()
		behind, sound := w.sort()
		w.catchUp(behind, sound)
		w.history = nil
		shift := w.refit(leaders)
		if level-previous < 2+tune("calm", 1)*w.spread() && 2*len(behind) < len(w.chains) {
			return
		}
		previous = level + shift
	}
}

// leaders returns the chains whose draws can speak for the posterior: those not far below the median.
func (w *warmup) leaders() (chains []int) {
	logps := w.last.meanLogps()
	level := median(logps)
	for i, logp := range logps {
		if logp >= level-max(5+4*w.spread(), tune("lead", 2)*(slices.Max(logps)-level)) {
			chains = append(chains, i)
		}
	}
	return chains
}

// refine fits the metric on rounds of growing length, until one is long enough for the chains to have mixed.
func (w *warmup) refine(length int) {
	for _, c := range w.chains {
		c.split = true
		c.step = min(c.step, c.longestStep())
	}
	if w.last != nil {
		w.limitDepth(w.leaders())
	}
	w.history = nil
	length = max(length, w.least(48))
	for n := 0; w.round(min(length, max(w.limit-w.draws, 2)), tune("gain", 0.5)); n++ {
		behind, sound := w.sort()
		mixed := n >= int(tune("minRounds", 1)) && behind == nil && float64(length) >= tune("taus", 2)*w.last.slowest(sound)
		step := w.last.pooledStep(sound)
		for _, i := range sound {
			w.chains[i].step = step
		}
		w.limitDepth(sound)
		w.catchUp(behind, sound)
		// Older rounds count for less, as they may still show the way in.
		w.history = w.history[max(0, len(w.history)-length*len(sound)/Lanes*2/3):]
		if w.refit(sound); mixed && !w.fixed {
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

// refit adds some chains' last round to the history, and fits the centring and the metric
// to that. It returns the change in log density that the new centring has caused.
func (w *warmup) refit(chains []int) (shift float64) {
	w.history = append(w.history, w.last.batches(chains)...)
	// Bound the work and the memory of a fit.
	w.history = w.history[max(0, len(w.history)-max(16, min(int(tune("maxBatches", 80)), 1<<19/w.dim))):]
	positions, before := w.positions(), w.logps()
	if w.centring != nil {
		w.centring.refit(w.ensemble, w.history, positions)
	}
	w.place(fitMetric(w.history, w.metric, w.rank(), w.rng), positions)
	w.rescue()
	shifts := w.logps()
	for i := range shifts {
		shifts[i] -= before[i]
	}
	return median(shifts)
}

// rank returns how many directions the next metric may stretch: all of a small
// problem, and of a large one more only while the last metric has had use for them.
func (w *warmup) rank() int {
	points := len(w.history) * Lanes
	rank := min(max(int(tune("rank", 16)), 2*w.metric.rank()), points/4, int(tune("maxRank", 256)))
	if tune("densePoints", 1.4)*float64(w.dim) <= float64(points) && (w.dim <= int(tune("dense", 80)) || 2*rank >= w.dim) {
		return w.dim
	}
	return rank
}

func (w *warmup) logps() []float64 {
	logps := make([]float64, len(w.chains))
	for i, c := range w.chains {
		logps[i] = c.at.logp
	}
	return logps
}

// settleStep gives all chains one step that meets the target, under the final metric and kernel.
func (w *warmup) settleStep() {
	length := max(int(tune("settle", 4)), w.least(64))
	step := w.chains[0].step
	for tries := 0; tries < 6; tries++ {
		w.setStep(step)
		if w.limit = max(w.limit, w.draws+length); !w.round(length, 0) {
			return
		}
		// The share that is rejected grows with the square of the step.
		sum := w.last.totals()
		change := math.Sqrt((1 - w.target) / (1 - sum.acceptance/float64(sum.draws) + 1e-9))
		previous := step
		step = min(step*max(0.6, min(change, 1.3)), w.chains[0].longestStep())
		if math.Abs(math.Log(step/previous)) < tune("settled", 0.2) {
			break
		}
	}
	w.setStep(step)
}

func (e *ensemble) setStep(step float64) {
	e.abandon()
	for _, c := range e.chains {
		c.step = step
	}
}
