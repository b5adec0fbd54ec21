package infer

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/posterior"
)

const (
	maxTightenings = 4
	// maxDrawsPerESS caps a run at this many transitions, over all chains, for each effective draw that is asked for.
	maxDrawsPerESS = 500
	// watched is how many of the worst variables are followed between checks of them all.
	watched = 12
)

func (r *run) goal() posterior.Goal {
	goal := posterior.Trusted()
	if r.Draws == 0 {
		goal.BulkESS = cmp.Or(r.ESS, DefaultESS)
	}
	return goal
}

// An attempt is one go at drawing with fixed tuning.
type attempt struct {
	*run
	*recording
	summary posterior.Summary
	end     ending
	// unjudged is set if the run was cancelled before its summary was ready.
	unjudged bool
	// streamed counts the draws that Stream has had, at this thinning.
	streamed, streamedThin int
}

// An ending says why an attempt stopped.
type ending int

const (
	finished  ending = iota // it met the goal, made the draws asked for, or was stopped
	exhausted               // it reached the limit on draws
	stalled                 // more draws did not help
	diverged                // it needs a shorter step
	sluggish                // HMC has mixed far worse than its model of the posterior promised
)

// sample makes attempts until one needs no change of tuning. The draws of the others are dropped.
func (r *run) sample() *Result {
	for {
		a := &attempt{run: r, recording: r.newRecording(r.Names, r.Thin)}
		switch a.end = a.converge(); a.end {
		case sluggish:
			r.leaveHMC()
		case diverged:
			r.tightenings, r.lastRate = r.tightenings+1, a.divergenceRate()
			r.setStep(r.chains[0].step * 0.65)
		default:
			return a.result()
		}
	}
}

// needsTightening reports whether there are too many divergences for a run of the planned length, and a shorter step may help.
func (a *attempt) needsTightening(planned int) bool {
	divergent, transitions := a.divergences()
	allowed := posterior.TolerableDivergences * float64(max(transitions, planned*a.thin*a.Chains))
	return float64(divergent) > allowed && a.Step == 0 && !a.stop.Load() &&
		(a.tightenings < 2 || a.tightenings < maxTightenings && a.divergenceRate() < 0.9*a.lastRate)
}

// reach draws until each chain has the planned length, unless divergences show that it is no use.
func (a *attempt) reach(planned int) bool {
	for a.length < planned && !a.stop.Load() {
		// Short stretches keep the progress moving, and catch divergences early.
		a.extend(min(planned, a.length+max(planned/32, 128/a.thin, 1)), planned)
		a.Progress(Progress{Draws: a.length, Planned: planned})
		a.stream()
		if a.needsTightening(planned * 3) {
			return false
		}
	}
	return true
}

func (a *attempt) summarise() {
	a.summary = posterior.Glance(a.ctx, a.draws(), a.Threads)
	if a.unjudged = a.summary == nil; a.unjudged {
		return
	}
	if k, ok := a.chains[0].kernel.(*langevin); ok && k.duration == 0 {
		allowForMomentum(a.draws(), a.summary)
	}
	if a.turns != nil {
		allowForWalkers(a.draws(), a.summary)
	}
}

// converge draws until the goal is met, planning each stretch from how far short the last one fell.
func (a *attempt) converge() ending {
	goal := a.goal()
	transitions := max(a.least(int(min(maxDrawsPerESS*max(goal.BulkESS, DefaultESS), 1e15))), 2000)
	planned := cmp.Or(a.Draws, min(max(a.least(int(min(goal.BulkESS*0.4, 1e15))), 100, a.expected+a.expected/8), a.mostDraws()))
	var worst []int
	stalls, best := 0, 0.0
	for {
		if !a.reach(planned) {
			return diverged
		}
		factor, ess, tau := a.check(goal, &worst)
		if stalls++; ess > 1.5*best || ess > 5*float64(a.Chains) {
			best, stalls = ess, 0
		}
		limit := min(a.mostDraws(), transitions*a.Thin/a.thin)
		switch {
		case factor <= 1 || a.Draws > 0 || a.stop.Load():
			if a.needsTightening(0) {
				return diverged
			}
			return finished
		case a.mayLeaveHMC() && factor*float64(a.length*a.thin) > 12*float64(a.expected*a.Thin):
			return sluggish
		case stalls >= 3:
			return stalled
		case planned >= limit:
			return exhausted
		}
		planned = min(int(float64(planned)*min(max(factor*1.05, 1.1), 3))+1, limit)
		// Draws that repeat each other cost memory and time to judge, and add little.
		if k := min(int(tau/2), planned/200); k > 1 && a.autoThin {
			a.thinBy(k)
			planned /= k
		}
	}
}

// check returns by what factor the draws must grow to meet the goal, with the least ESS and
// the greatest autocorrelation time. It judges all variables only once the worst have passed.
func (a *attempt) check(goal posterior.Goal, worst *[]int) (factor, ess, tau float64) {
	draws := a.draws()
	var some posterior.Summary
	for _, column := range *worst {
		if a.ctx.Err() == nil {
			some = append(some, draws.Variable(column))
		}
	}
	if !slices.ContainsFunc(some, func(v posterior.Variable) bool { return shortfall(goal, v) > 1 }) {
		a.summarise()
		some, *worst = a.summary, nil
		if len(some) > 4*watched {
			for column := range some {
				*worst = append(*worst, column)
			}
			slices.SortStableFunc(*worst, func(i, j int) int { return cmp.Compare(shortfall(goal, some[j]), shortfall(goal, some[i])) })
			*worst = (*worst)[:watched]
		}
	} else {
		a.summary = nil
	}
	ess = math.Inf(1)
	total := float64(draws.Len() * a.Chains)
	for _, v := range some {
		factor = max(factor, shortfall(goal, v))
		if v.ESSBulk < ess {
			ess = v.ESSBulk
		}
		for _, own := range []float64{v.ESSBulk, v.ESSTail} {
			if total/own > tau {
				tau = total / own
			}
		}
	}
	return factor, ess, tau
}

// shortfall estimates by what factor the draws must grow for a variable to meet the goal.
func shortfall(goal posterior.Goal, v posterior.Variable) (factor float64) {
	// R-hat² - 1 falls in proportion to the number of draws.
	for _, need := range []float64{goal.BulkESS / v.ESSBulk, goal.TailESS / v.ESSTail, (v.RHat*v.RHat - 1) / (goal.RHat*goal.RHat - 1)} {
		if need > factor {
			factor = need
		}
	}
	if goal.Met(v) || math.IsNaN(v.Q50) { // more draws cannot mend a NaN
		return min(factor, 1)
	}
	return max(factor, 1.01)
}

func (a *attempt) result() *Result {
	if a.stream(); a.summary == nil && !a.unjudged {
		a.summarise()
	}
	result := &Result{
		Draws: a.draws(), Summary: a.summary, Method: a.method, Reason: a.reason, Warmup: a.warmup.draws, Thin: a.thin,
		Gradients: a.gradients(), Step: a.chains[0].step, Acceptance: a.acceptance(),
	}
	var transitions int
	result.Divergences, transitions = a.divergences()
	result.Faults, result.Warnings = posterior.Judge(a.summary, a.goal(), result.Divergences, transitions)
	if float64(result.Divergences) > posterior.TolerableDivergences*float64(transitions) {
		result.Faults = append(result.Faults, a.outsideReport()...)
	}
	result.Warnings = append(a.restartReport(), result.Warnings...)
	advice := ""
	switch {
	case a.unjudged:
		advice = posterior.Unjudged
	case a.goal().Faults(a.summary) == nil || a.stop.Load():
		return result
	case a.Draws > 0:
		advice = "ask for more draws, or leave their number open so that sampling goes on until it converges"
	case a.end == stalled:
		advice = "more draws did not help: the posterior may have several modes, or be improper in these variables, which a stronger prior would mend"
	case a.end == exhausted:
		advice = fmt.Sprintf("sampling stopped at its limit of %d transitions for each chain: stronger priors may help", a.length*a.thin)
	default:
		return result
	}
	result.Faults = append(result.Faults, advice)
	return result
}

// outsideReport says where in the model the chains have met a density of zero, if they have.
func (e *ensemble) outsideReport() []string {
	starter, ok := e.workers[0].target.(Starter)
	if i := slices.IndexFunc(e.chains, func(c *chain) bool { return len(c.outside) > 0 }); ok && i >= 0 {
		e.workers[0].sweeper.holdChains(e.chains[i:])
		if fault := starter.Fault(e.chains[i].outside); fault != "" {
			return []string{"trajectories ran into points at which " + fault + ": if a scale or a probability there can leave its range, declare it as positive or real(0, 1)"}
		}
	}
	return nil
}
