package infer

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// reachTypicalSet brings the chains down from their starts. Each keeps a step of its own, since
// the curvature differs along the way, and trajectories are short until the metric is good.
func (w *warmup) reachTypicalSet() {
	length := w.lengthOf(arrivalRound)
	previous := math.Inf(-1)
	for n := 0; w.draws < w.limit/2; n++ {
		w.set.setMaxDepth(roughDepth + n/4)
		if !w.round(length, arrivalGain) {
			return
		}
		level, leaders, isNormal := median(w.last.meanLogps()), w.leaders(), w.seemsNormal()
		w.keepHistory(w.shortage(len(leaders) * length))
		shift := w.refit(leaders)
		if isNormal || level-previous < 2+w.spread() {
			return
		}
		previous = level + shift
	}
}

// adaptMetric fits the metric on rounds of growing length, until one is long enough for the chains to have mixed.
func (w *warmup) adaptMetric(length int) {
	set := w.set
	set.setSplit(true)
	if w.last != nil {
		w.limitDepth(w.leaders())
	}
	if set.metric.warps != nil {
		set.setWarps(nil)
	}
	w.history = nil
	length = max(length, w.lengthOf(metricRound), set.drawsFor(w.shortage(0)*Lanes))
	for n := 0; w.roundWithin(length, metricGain); n++ {
		leaders := w.leaders()
		step := w.last.pooledStep(leaders)
		// While trajectories are long, a better metric would save more than another round costs.
		whitened := length >= roundForLongPaths || step*w.last.trajectory() < longDuration
		mixed := (n > 0 || w.seemsNormal()) && whitened && w.last.hasMixed(leaders)
		for _, i := range leaders {
			set.chains[i].step = step
		}
		w.limitDepth(leaders)
		// Older rounds count for less, as they may still show the way in.
		w.keepHistory(length * len(leaders) / Lanes * 2 / 3)
		w.refit(leaders)
		length = min(length*3/2, max(length, longestRound))
		if w.last.trajectory() > longTrajectory && w.saturated() {
			w.wantedRank *= rankGrowth
			length = max(length, set.drawsFor(w.pointsFor(w.wantedRank)))
			set.setMaxDepth(min(set.chains[0].maxDepth, rankDepth))
		} else if mixed && w.mayEndEarly() {
			break
		}
	}
	if w.last != nil {
		set.setStep(w.last.pooledStep(w.leaders()))
	}
	set.setMaxDepth(maxDepth)
}

// seemsNormal reports whether the last round has seen a standard normal, so that another would teach nothing.
// The chains must be in its typical set, too.
func (w *warmup) seemsNormal() bool {
	misfit, variance := w.last.compareWithNormal()
	return !w.set.hasSweeps() && misfit < normalMisfit && variance > 0.5 && variance < 1.5
}

// limitDepth allows trajectories a few times as long as those of the given chains, so that no other holds up a round.
func (w *warmup) limitDepth(chains []int) {
	lengths := make([]float64, len(chains))
	for i, c := range chains {
		lengths[i] = float64(w.last.progress[c].steps) / float64(w.last.progress[c].draws)
	}
	w.set.setMaxDepth(int(math.Log2(median(lengths)+1) + 1.7))
}

// keepHistory drops all but the latest batches.
func (w *warmup) keepHistory(batches int) { w.history = w.history[max(0, len(w.history)-batches):] }

// refit adds some chains' last round to the history, and fits the centring and the metric
// to that. It returns the change in log density that the new centring has caused.
func (w *warmup) refit(chains []int) (shift float64) {
	set := w.set
	w.history = append(w.history, w.last.batches(chains)...)
	w.keepHistory(w.historyLimit())
	before := set.logps()
	w.fit(set.positions())
	shifts := set.logps()
	for i := range shifts {
		shifts[i] -= before[i]
	}
	return median(shifts)
}

// fit fits the centring and the metric to the history, and puts the chains at their positions in the new coordinates.
func (w *warmup) fit(positions []batch) {
	if w.centring != nil {
		w.centring.refit(w.set, w.history, positions)
	}
	w.set.place(fitMetric(w.history, w.set.metric, w.rank(), w.rng), positions)
	w.rescue()
}

// rescue moves any chain that a change of coordinates has rounded off the support to where another is.
func (w *warmup) rescue() {
	valid := func(c *chain) bool {
		return vec.Finite(c.at.logp) && (w.set.gradientFree || !slices.ContainsFunc(c.at.g, math.IsNaN))
	}
	first := slices.IndexFunc(w.set.chains, valid)
	if first < 0 {
		return
	}
	donor := w.set.chains[first]
	for _, c := range w.set.chains {
		if !valid(c) {
			copy(c.at.y, donor.at.y)
			copy(c.at.g, donor.at.g)
			copy(c.state, donor.state)
			c.at.logp, c.step = donor.at.logp, donor.step
		}
	}
}

// settleStep finds one step that meets the acceptance under the method's own kernel.
// It first takes the skew out of the metric.
func (w *warmup) settleStep(t tuning) tuning {
	w.set.adopt(t, w.options)
	w.unskew()
	t.metric = w.set.metric
	length := w.lengthOf(stepRound)
	for range mostStepRounds {
		w.set.setStep(t.step)
		w.allow(length)
		if !w.round(length, 0) {
			break
		}
		// The share that is rejected grows with the square of the step.
		change := math.Sqrt((1 - w.acceptance) / (1 - w.last.acceptance() + 1e-9))
		previous := t.step
		t.step = min(t.step*max(leastStepChange, min(change, mostStepChange)), w.set.chains[0].longestStep())
		if math.Abs(math.Log(t.step/previous)) < settledLogStep {
			break
		}
	}
	return t
}
