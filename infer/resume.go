package infer

import (
	"math"
	"slices"
)

// A Tuning is the geometry that one run has learnt. Another, of the same model on other data, can try it first.
type Tuning struct {
	metric   metric
	centring *centring
	step     float64
}

// learnt returns what the chains have now, which must be tuned for NUTS.
func (w *warmup) learnt() *Tuning {
	t := &Tuning{metric: *w.set.metric, step: w.set.chains[0].step}
	t.metric.warps = nil
	if w.centring != nil {
		t.centring = &centring{slices.Clone(w.centring.k), slices.Clone(w.centring.m)}
	}
	return t
}

// fits reports whether the tuning has the sizes of the present target.
func (t *Tuning) fits(w *warmup) bool {
	return t != nil && len(t.metric.scale) == w.set.dim && (t.centring == nil) == (w.centring == nil) &&
		(t.centring == nil || len(t.centring.k) == len(w.centring.k))
}

// resume tries an earlier tuning, and reports whether the chains mix under it about as well as they did then.
// If not, it leaves them where they have come to, for the usual warm-up.
func (w *warmup) resume(earlier *Tuning) (ok bool) {
	const leastShareOfStep, mostArrivals = 0.6, 4
	set, positions := w.set, w.set.positions()
	if w.centring != nil {
		w.centring.become(earlier.centring, set, positions)
	}
	w.recentre(earlier.metric, positions)
	set.setStep(earlier.step)
	set.setSplit(true)
	set.setMaxDepth(roughDepth + 1)
	for n, previous := 0, math.Inf(-1); n < mostArrivals; n++ {
		if !w.round(w.lengthOf(arrivalRound), arrivalGain) {
			return false
		}
		level := median(w.last.meanLogps())
		w.recentre(earlier.metric, set.positions())
		if level-previous < 2+w.spread() {
			break
		}
		previous = level
	}
	if !w.round(max(firstMetricRound, w.lengthOf(metricRound)), metricGain) {
		return false
	}
	leaders := w.leaders()
	step := w.last.pooledStep(leaders)
	if step < leastShareOfStep*earlier.step || !w.last.hasMixed(leaders) || len(leaders) < len(set.chains) {
		set.setSplit(false)
		return false
	}
	w.history = w.last.batches(leaders)
	set.setStep(step)
	set.setMaxDepth(maxDepth)
	return true
}

// recentre puts the chains under a metric that is moved to their mean, since other data moves the posterior.
func (w *warmup) recentre(m metric, positions []batch) {
	m.shift = make([]float64, len(m.shift))
	for chain := range w.set.chains {
		x := positions[chain/Lanes].x
		for i := range m.shift {
			m.shift[i] += x[i*Lanes+chain%Lanes] / float64(len(w.set.chains))
		}
	}
	w.set.place(&m, positions)
	w.rescue()
}

// become takes on the k and m of another centring, and moves some positions to those coordinates.
func (c *centring) become(other *centring, set *chainSet, positions []batch) {
	each := func(move func(Centrable, batch)) {
		set.share(len(positions), func(w *worker, i int) {
			copy(w.sweeper.held(), positions[i].state)
			move(w.target.(Centrable), positions[i])
		})
	}
	each(func(target Centrable, b batch) { target.Uncentre(b.x, b.grad) })
	copy(c.k, other.k)
	copy(c.m, other.m)
	c.install(set.workers)
	each(func(target Centrable, b batch) { target.Centre(b.x) })
}
