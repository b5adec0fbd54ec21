package infer

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
)

// A warmup tunes a set of chains. They meet after each round and pool what they
// have seen, so tens of draws each do what a thousand would do alone.
type warmup struct {
	ctx      context.Context // ends when the chains are told to stop
	set      *chainSet
	options  *Options
	rng      *rand.Rand
	progress func(draws int)

	acceptance float64 // that the step is steered for
	// Each chain has made draws of its limit. A length that the user has given is used up.
	draws, limit int
	last         *round
	// reported is draws, for a goroutine that has stopped waiting.
	reported atomic.Int64

	centring   *centring
	history    []batch // the points that the metric is fitted to
	wantedRank int
	lesson     *Tuning // for a later run
	// hasTempered says that a mixture has been tried, and local is the tuning that it replaced.
	hasTempered, hadNoGradient bool
	local                      tuning
	refinements                int // of the mixture
}

func newWarmup(ctx context.Context, set *chainSet, o *Options) *warmup {
	return &warmup{
		ctx: ctx, set: set, options: o, rng: stream(o.Seed, 0),
		progress:   func(draws int) { o.Progress(Progress{Warmup: true, Draws: draws}) },
		acceptance: cmp.Or(o.TargetAccept, defaultAcceptance),
		limit:      cmp.Or(o.Warmup, maxWarmup),
		wantedRank: firstRank,
	}
}

// run starts the chains, brings them to the typical set, and returns the tuning to draw with.
func (w *warmup) run() (tuning, error) {
	set, o := w.set, w.options
	set.surveyMass(w.ctx, o)
	switch {
	case set.survey.Improper != nil:
		w.limit = cmp.Or(o.Warmup, improperDraws)
	case w.willJump():
		w.limit = cmp.Or(o.Warmup, beforeJumping)
	}
	set.alone = set.stepCost()*float64(o.Chains) < leastSharedWork && o.Step == 0
	defer func() { set.alone = false }()
	t := tuning{method: o.Method, thin: o.Thin}
	starts, err := w.start()
	switch {
	case err != nil:
		return t, err
	case set.dim == 0:
		t.method, t.reason = "gibbs", "all parameters are discrete"
		w.settleSites()
		return t, nil
	case o.Step > 0:
		set.place(unitMetric(set.dim), starts)
		return w.textbookTuning(t), nil
	case set.gradientFree:
		w.scout(starts)
		w.adaptWithoutGradients()
	default:
		w.centring = set.newCentring()
		w.scout(starts)
		if set.hasSweeps() {
			w.settleSites()
		}
		// A checkpoint could not tell one earlier run from another.
		if !o.Earlier.fits(w) || o.Checkpoint != nil || !w.mayEndEarly() || !w.resume(o.Earlier) {
			w.reachTypicalSet()
			w.adaptMetric(firstMetricRound)
		}
		w.lesson = w.learnt()
	}
	t = w.present(t)
	if w.history == nil { // too short to tune any other method
		t.method = w.plainMethod()
		return t, nil
	}
	return methodNamed(t.method).tune(w, t), nil
}

// willJump reports whether the chains are bound to end up jumping, and so need not settle with local moves.
func (w *warmup) willJump() bool {
	o := w.options
	return o.Step == 0 &&
		(o.Method == autoMethod && w.set.needsJumps() || o.Method == TemperMethod && w.set.canTemper())
}

// start finds the chains' starts. Where there is no gradient to be had, it gives that up.
func (w *warmup) start() ([]batch, error) {
	set, method := w.set, w.options.Method
	outposts := set.outposts()
	if w.willJump() {
		outposts = nil
	}
	starts, err := set.findStarts(set.chains, outposts)
	mayWalk := set.dim > 0 && (method == autoMethod || method == metropolisMethod || method == TemperMethod)
	if !mayWalk || err == nil && (!w.options.MayJump || !w.findsJump(starts[0])) {
		return starts, err
	}
	set.dropGradients()
	if err == nil {
		return starts, nil
	}
	// A gradient that fails everywhere need not stop a method that does without.
	starts, _ = set.findStarts(set.chains, outposts)
	if starts == nil {
		return nil, err
	}
	return starts, nil
}

// textbookTuning leaves all as the user has given it.
func (w *warmup) textbookTuning(t tuning) tuning {
	t.textbook, t.metric, t.step = true, w.set.metric, w.options.Step
	if t.method == autoMethod || t.method == TemperMethod {
		t.method = w.plainMethod()
	}
	return t
}

// plainMethod returns one that needs no tuning of its own.
func (w *warmup) plainMethod() string {
	if w.set.gradientFree {
		return metropolisMethod
	}
	return nutsMethod
}

// present returns a tuning with the coordinates and the step that the chains have now.
func (w *warmup) present(t tuning) tuning {
	t.metric, t.centring, t.step = w.set.metric, w.centring, w.set.chains[0].step
	return t
}

// burnIn lets chains that are not tuned forget their starts.
func (w *warmup) burnIn() {
	o := w.options
	w.limit = cmp.Or(o.Warmup, max(leastBurnIn, o.Draws*o.Thin/10))
	for w.round(min(w.limit-w.draws, longestRound), 0) {
		continue
	}
}

// round runs one round and reports whether warm-up may use it.
func (w *warmup) round(length int, gain float64) bool {
	if w.draws >= w.limit || w.set.stop.Load() {
		return false
	}
	r := w.set.runRound(length, w.acceptance, gain)
	if w.set.stop.Load() {
		return false
	}
	w.last, w.draws = r, w.draws+length
	w.reported.Store(int64(w.draws))
	w.progress(w.draws)
	return true
}

// roundWithin is round, cut down to what is left of the limit.
func (w *warmup) roundWithin(length int, gain float64) bool {
	return w.round(min(length, max(w.limit-w.draws, 2)), gain)
}

// allow raises the limit, if need be, for so many further draws.
func (w *warmup) allow(draws int) { w.limit = max(w.limit, w.draws+draws) }

// mayEndEarly reports whether warm-up chooses its own length.
func (w *warmup) mayEndEarly() bool { return w.options.Warmup == 0 }

// lengthOf returns the length of a round of some size.
func (w *warmup) lengthOf(size roundSize) int {
	return max(size.length, w.set.drawsFor(size.points))
}

// spread is about the standard deviation of the log density in the typical set.
func (w *warmup) spread() float64 {
	return math.Sqrt(float64(w.set.dim+w.set.workers[0].sweeper.sites()) / 2)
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
