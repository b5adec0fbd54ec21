package infer

import (
	"slices"

	"github.com/mcl-lang/mcl/infer/search"
	"github.com/mcl-lang/mcl/posterior"
)

// remedies chooses the tuning of another attempt, when one has failed. Each remedy is tried a few times at most.
type remedies struct {
	*warmup
	shortenings int
	lastRate    float64 // of divergences, before the last shortening
	// hasRetried says that HMC has been taken for the sake of its shorter retries.
	hasRetried bool
}

// after returns the next tuning, if there is to be another attempt.
func (r *remedies) after(a *attempt) (_ tuning, again bool) {
	t, rate := a.tuning, a.recording.divergenceRate()
	hasFailed := a.end == stalled || a.end == exhausted || a.end == finished && rate > posterior.TolerableDivergences
	if (a.end == diverged || a.end == sluggish) && r.set.isSmall() || hasFailed {
		if tempered, ok := r.jump(t); ok {
			return tempered, true
		}
	}
	switch {
	case a.end == sluggish:
		t.reason = "paths of one length were tried, and did not serve"
		return r.settleStep(r.rewarm(t)), true
	case a.end == pinched && r.mayRefine(t):
		return r.startJumping(t, r.refined(t.mixture)), true
	case a.end == pinched && r.mayRetry(t):
		if t.mixture != nil {
			t = r.local
		}
		t = r.rewarm(t)
		t.method, t.reason = hmcMethod, "the posterior has a funnel, in which its trajectories take shorter steps"
		r.hasRetried, r.shortenings = true, 0
		return r.tuneHMC(t), true
	case a.end == pinched || a.end == diverged:
		r.shortenings, r.lastRate = r.shortenings+1, rate
		t.step *= stepShortening
		return t, true
	}
	return t, false
}

// mayChoose reports whether the method is open.
func (r *remedies) mayChoose(t tuning) bool {
	return r.options.Method == autoMethod && !t.textbook && r.history != nil && r.set.survey.Improper == nil &&
		!r.set.stop.Load()
}

// mayRetry reports whether HMC is yet to be tried on a neck. Only jumps can join several peaks, or reach a
// shoulder that is not the funnel of some effects.
func (r *remedies) mayRetry(t tuning) bool {
	set := r.set
	hasEffects := slices.ContainsFunc(set.survey.Blocks, func(b search.Block) bool { return b.Effects })
	hasShoulders := len(set.within(set.survey.Shoulders, outpostShare)) > 0
	isJoined := len(set.rivals(jumpShare)) == 0 && (hasEffects || !hasShoulders)
	isFit := t.method == nutsMethod || t.mixture != nil && t.mixture.Beyond == nil && isJoined && !r.hadNoGradient
	return isFit && r.mayChoose(t) && !r.hasRetried
}

// mayShorten reports whether a shorter step is worth a new attempt, at this rate of divergences.
// The first two are always tried, and further ones only while they help.
func (r *remedies) mayShorten(t tuning, rate float64) bool {
	return !t.textbook && t.mixture == nil && r.set.survey.Improper == nil &&
		(r.shortenings < 2 || r.shortenings < mostShortenings && rate < 0.9*r.lastRate)
}

// mayWiden reports whether anything is left to try on a neck.
func (r *remedies) mayWiden(t tuning) bool {
	return r.mayRefine(t) || r.mayRetry(t) || r.mayShorten(t, 1)
}

// mayRefine reports whether a closer mixture may mend a neck. It gets a second try if nothing else can.
func (r *remedies) mayRefine(t tuning) bool {
	return t.mixture != nil && (r.refinements == 0 || r.refinements == 1 && !r.mayRetry(t))
}

// jump turns from local moves to a mixture, if one fits well enough.
func (r *remedies) jump(t tuning) (_ tuning, ok bool) {
	if !r.mayChoose(t) {
		return t, false
	}
	t.reason = t.method + " was tried, and did not serve"
	return r.temper(t, usefulEfficiency)
}

// rewarm fits the metric again by NUTS, and for longer, since the posterior is harder than it seemed.
func (w *warmup) rewarm(t tuning) tuning {
	t.method, t.mixture, t.expectedDraws = nutsMethod, nil, 0
	w.set.adopt(t, w.options)
	w.allow(retuningRound)
	earlier := w.history
	if w.adaptMetric(retuningRound); w.history == nil { // the run was stopped
		w.history = earlier
	}
	return w.present(t)
}
