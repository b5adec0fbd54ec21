package infer

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/posterior"
)

const (
	// watched is how many of the worst variables are followed between checks of them all.
	watched = 12
	// mostStalls is how many checks in a row may find no gain in ESS.
	mostStalls = 3
	// mostGrowth bounds the factor by which chains are lengthened before they are checked again.
	mostGrowth = 3
	// leastDraws is the first length of each chain, and leastTransitions what it may always reach.
	leastDraws, leastTransitions = 100, 2000
)

// An attempt is one go at drawing with fixed tuning. It is a [Run].
type attempt struct {
	ctx     context.Context
	set     *chainSet
	options *Options
	rule    StoppingRule
	tuning  tuning
	// remedies says which endings are worth a new attempt.
	remedies *remedies

	recording *recording
	streamer  streamer
	end       ending

	// summary is nil unless all variables have been judged on the present draws.
	summary posterior.Summary
	// unheld has the values that only their moments judge, as of the last check.
	unheld posterior.Summary
	// unjudged is set if the run was cancelled before its summary was ready.
	unjudged bool
	worst    []int   // the columns that are watched
	slowest  float64 // the greatest autocorrelation time at the last check
	bestESS  float64
	stalls   int
	neck     *neck // at the last check
}

// An ending says why an attempt stopped.
type ending int

const (
	finished  ending = iota // it met the goal, made the draws asked for, or was stopped
	exhausted               // it reached the limit on draws
	stalled                 // more draws did not help
	diverged                // it needs a shorter step
	pinched                 // it has met a neck
	sluggish                // HMC has mixed far worse than its model of the posterior promised
)

// converge draws until the attempt has an ending.
func (a *attempt) converge() {
	// No draw counts for more than the log of their number, in base 10.
	goal, expected := a.rule.Goal.BulkESS, a.tuning.expectedDraws
	fewest := min(goal/math.Log10(max(goal/5, 10)), 1e15)
	first := max(a.set.drawsFor(int(fewest)), leastDraws, expected+expected/8)
	a.rule.Converge(a, min(first, a.options.MostDraws()), mostGrowth)
	if a.end == finished && a.needsShorterStep(0) {
		a.end = diverged
	}
}

// Extend stops early if divergences show that it is no use.
func (a *attempt) Extend(length int) (shortfall float64) {
	r := a.recording
	for r.length < length && !a.set.stop.Load() {
		// Short stretches keep the progress moving, and catch divergences early.
		r.extend(min(length, r.length+max(length/32, 128/r.thin, 1)), length)
		a.options.Progress(Progress{Draws: r.length, Planned: length})
		a.streamer.send(r)
		if a.needsShorterStep(length * mostGrowth) {
			a.end = diverged
			return 0
		}
	}
	shortfall = a.check()
	if a.set.stop.Load() {
		return 0
	}
	if a.neck != nil && a.remedies.mayWiden(a.tuning) {
		a.end = pinched
		return 0
	}
	return shortfall
}

// Plan also thins the draws, where they repeat each other.
func (a *attempt) Plan(wanted int, shortfall float64) int {
	r, t := a.recording, a.tuning
	transitions := max(a.set.drawsFor(int(a.rule.MostTransitions())), leastTransitions)
	limit := min(a.options.MostDraws(), transitions*t.thin/r.thin)
	chosenHMC := t.method == hmcMethod && a.options.Method == autoMethod && !a.remedies.hasRetried
	switch {
	case chosenHMC && shortfall*float64(r.length*r.thin) > hmcShortfall*float64(t.expectedDraws*t.thin):
		a.end = sluggish
	case a.stalls >= mostStalls:
		a.end = stalled
	case r.length >= limit:
		a.end = exhausted
	}
	if a.end != finished {
		return 0
	}
	length := min(wanted, limit)
	// Draws that repeat each other cost memory and time to judge, and add little.
	if k := min(int(a.slowest/2), length/(2*leastDraws)); k > 1 && a.options.autoThin {
		r.thinBy(k)
		length /= k
	}
	return length
}

// needsShorterStep reports whether there are too many divergences for a run of the planned length, and a shorter step
// may help.
func (a *attempt) needsShorterStep(planned int) bool {
	divergent, transitions := a.recording.divergences()
	allowed := posterior.TolerableDivergences * float64(max(transitions, planned*a.recording.thin*a.options.Chains))
	return float64(divergent) > allowed && !a.set.stop.Load() &&
		a.remedies.mayShorten(a.tuning, a.recording.divergenceRate())
}

// check returns by what factor the draws must grow. It judges all variables only once the worst have passed.
func (a *attempt) check() (shortfall float64) {
	draws := a.recording.draws()
	var judged posterior.Summary
	for _, column := range a.worst {
		if a.ctx.Err() == nil {
			judged = append(judged, draws.Variable(column))
		}
	}
	a.summary, a.unheld = nil, nil
	if a.rule.Shortfall(judged...) <= 1 {
		a.summarise()
		judged, a.worst = a.summary, a.worstColumns()
	}
	a.neck = findNeck(draws, judged, a.rule.Goal, a.tuning.failingRatio())
	if moments := a.recording.moments; moments != nil {
		a.unheld = moments.Summary()
		judged = slices.Concat(judged, a.unheld)
	}
	a.noteProgress(judged, float64(draws.Len()*len(draws.Chains)))
	return a.rule.Shortfall(judged...)
}

// worstColumns returns the variables to watch, or none if all are few.
func (a *attempt) worstColumns() (columns []int) {
	if len(a.summary) <= 4*watched {
		return nil
	}
	for column := range a.summary {
		columns = append(columns, column)
	}
	slices.SortStableFunc(columns, func(i, j int) int {
		return cmp.Compare(a.rule.Shortfall(a.summary[j]), a.rule.Shortfall(a.summary[i]))
	})
	return columns[:watched]
}

// noteProgress records how slowly the judged variables mix, and whether their ESS has grown.
func (a *attempt) noteProgress(judged posterior.Summary, draws float64) {
	ess := math.Inf(1)
	a.slowest = 0
	for _, v := range judged { // comparisons, since min and max would keep a NaN
		if v.ESSBulk < ess {
			ess = v.ESSBulk
		}
		for _, own := range []float64{v.ESSBulk, v.ESSTail} {
			if draws/own > a.slowest {
				a.slowest = draws / own
			}
		}
	}
	a.stalls++
	if ess > 1.5*a.bestESS || ess > 5*float64(a.options.Chains) {
		a.bestESS, a.stalls = ess, 0
	}
}

func (a *attempt) summarise() {
	draws := a.recording.draws()
	a.summary = posterior.Glance(a.ctx, draws, a.options.Threads)
	a.unjudged = a.summary == nil
	if a.unjudged {
		return
	}
	if k, ok := a.set.chains[0].kernel.(*langevin); ok && k.path.duration == 0 {
		allowForMomentum(draws, a.summary, a.set.turns == nil)
	}
	if a.set.turns != nil {
		allowForWalkers(draws, a.summary)
	}
}

// A streamer hands the caller the draws that all chains have, and that it has not had.
type streamer struct {
	receive func(first int, draws *posterior.Draws) // may be nil
	// sent counts the draws that it has had, at this thinning.
	sent, thin int
}

func (s *streamer) send(r *recording) {
	if s.receive == nil {
		return
	}
	if s.thin != r.thin {
		s.sent, s.thin = 0, r.thin
	}
	draws := r.draws()
	first, end := s.sent, draws.Len()
	if first > 0 && end <= first {
		return
	}
	for i, rows := range draws.Chains {
		draws.Chains[i] = rows[first*len(draws.Names):]
	}
	s.sent = end
	s.receive(first, draws)
}
