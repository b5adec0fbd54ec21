package infer

import (
	"cmp"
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

	centring   *centring
	history    []batch
	wantedRank int
	draws      int
	last       *round
	stragglers []straggler // by chain
}

func newWarmup(e *ensemble, o Options) *warmup {
	return &warmup{
		ensemble: e, rng: stream(o.Seed, 0), target: cmp.Or(o.TargetAccept, 0.8),
		limit: cmp.Or(o.Warmup, maxWarmup), fixed: o.Warmup > 0, wantedRank: firstRank,
		stragglers: make([]straggler, len(e.chains)),
		progress:   func(draws int) { o.Progress(Progress{Warmup: true, Draws: draws}) },
	}
}

// spread is about the standard deviation of the log density in the typical set.
func (w *warmup) spread() float64 {
	return math.Sqrt(float64(w.dim+w.workers[0].sweeper.sites()) / 2)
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
	return true
}

// least returns the length of a round that gives at least n points.
func (w *warmup) least(n int) int { return (n + len(w.chains) - 1) / len(w.chains) }

// travel brings the chains to the typical set. Each keeps a step of its own, since
// the curvature differs along the way, and trajectories are short until the metric is good.
func (w *warmup) travel() {
	length := max(3, w.least(24))
	previous := math.Inf(-1)
	for n := 0; w.draws < w.limit/2; n++ {
		for _, c := range w.chains {
			c.maxDepth = min(3+n/4, maxDepth)
		}
		if !w.round(length, 1) {
			return
		}
		level, leaders := median(w.last.meanLogps()), w.leaders()
		behind, sound := w.sort()
		w.catchUp(behind, sound, false)
		w.history = w.history[len(w.history)-min(len(w.history), w.shortage(len(leaders)*length)):]
		shift := w.refit(leaders)
		if level-previous < 2+w.spread() && 2*len(behind) < len(w.chains) {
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
		if logp >= level-max(5+4*w.spread(), 2*(slices.Max(logps)-level)) {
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
	if w.metric.warps != nil {
		w.setWarps(nil)
	}
	w.history = nil
	length = max(length, w.least(48), w.least(w.shortage(0)*Lanes))
	for n := 0; w.round(min(length, max(w.limit-w.draws, 2)), 0.5); n++ {
		behind, sound := w.sort()
		mixed := n > 0 && behind == nil && w.last.hasMixed(sound)
		step := w.last.pooledStep(sound)
		// While trajectories are long, a better metric would save more than another round costs.
		mixed = mixed && (length >= 30 || step*w.last.trajectory() < longDuration)
		for _, i := range sound {
			w.chains[i].step = step
		}
		w.limitDepth(sound)
		w.catchUp(behind, sound, true)
		// Older rounds count for less, as they may still show the way in.
		w.history = w.history[max(0, len(w.history)-length*len(sound)/Lanes*2/3):]
		w.refit(sound)
		length = min(length*3/2, max(length, 100))
		if w.last.trajectory() > longTrajectory && w.saturated() {
			// A fuller metric would pay. It needs many points, and they need not be far apart.
			w.wantedRank *= 4
			length = max(length, w.least(w.pointsFor(w.wantedRank)))
			for _, c := range w.chains {
				c.maxDepth = min(c.maxDepth, 4)
			}
		} else if mixed && !w.fixed {
			break
		}
	}
	if w.last != nil {
		_, sound := w.sort()
		w.setStep(w.last.pooledStep(sound))
	}
	for _, c := range w.chains {
		c.maxDepth = maxDepth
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
	w.history = w.history[max(0, len(w.history)-w.historyLimit()):]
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

func (w *warmup) logps() []float64 {
	logps := make([]float64, len(w.chains))
	for i, c := range w.chains {
		logps[i] = c.at.logp
	}
	return logps
}

// settleStep gives all chains one step that meets the target, under the final kernel. It first takes the skew out of the metric.
func (w *warmup) settleStep() {
	w.unskew()
	length := max(4, w.least(64))
	step := w.chains[0].step
	for tries := 0; tries < 6; tries++ {
		w.setStep(step)
		if w.limit = max(w.limit, w.draws+length); !w.round(length, 0) {
			return
		}
		// The share that is rejected grows with the square of the step.
		change := math.Sqrt((1 - w.target) / (1 - w.last.acceptance() + 1e-9))
		previous := step
		step = min(step*max(0.6, min(change, 1.7)), w.chains[0].longestStep())
		if math.Abs(math.Log(step/previous)) < 0.2 {
			break
		}
	}
	w.setStep(step)
}
