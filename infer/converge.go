package infer

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/mcl-lang/mcl/posterior"
)

const (
	maxTightenings = 4
	// maxDrawsPerESS caps a run at this many draws, over all chains, for each effective draw that is asked for.
	maxDrawsPerESS = 500
)

func (r *run) goal() posterior.Goal {
	goal := posterior.Trusted()
	if r.Draws == 0 {
		goal.BulkESS = cmp.Or(r.ESS, DefaultESS)
	}
	return goal
}

// sample draws until the goal is met. Divergences make it start again with a shorter step.
func (r *run) sample() *Result {
	lastRate := math.Inf(1)
	for tightenings := 0; ; tightenings++ {
		may := func(rate float64) bool { return r.Step == 0 && tightenings < maxTightenings && rate < 2*lastRate }
		result, rate := r.attempt(may)
		if result != nil {
			return result
		}
		lastRate = rate
		r.tighten()
	}
}

func (r *run) tighten() {
	r.abandon()
	for _, c := range r.chains {
		c.step *= tune("tighten", 0.65)
	}
	traceTighten(r)
}

// attempt returns a result, or else the rate of divergences that made it give up.
func (r *run) attempt(mayGiveUp func(rate float64) bool) (*Result, float64) {
	goal, rec := r.goal(), r.newRecording(r.Names, r.Thin)
	limit := min(r.mostDraws(), max(r.least(int(min(maxDrawsPerESS*max(goal.BulkESS, DefaultESS), 1e15))), 2000))
	planned := cmp.Or(r.Draws, min(max(r.least(int(min(goal.BulkESS*tune("firstShare", 0.4), 1e15))), int(tune("firstDraws", 60))), limit))
	var summary posterior.Summary
	var stalls int
	for best := 0.0; ; {
		// Short stretches keep the progress moving, and catch divergences early.
		for rec.length < planned && !r.stop.Load() {
			rec.extend(min(planned, rec.length+max(planned/8, 64)), planned)
			r.Progress(Progress{Draws: rec.length, Planned: planned})
			draws := rec.draws()
			count := float64(draws.Divergences())
			if rate := count / float64(rec.length*r.Chains); count > max(2, posterior.TolerableDivergences*float64(planned*r.Chains)) && !r.stop.Load() && mayGiveUp(rate) {
				return nil, rate
			}
		}
		summary, _ = posterior.Summarize(context.Background(), rec.draws(), r.Threads) // fails only when cancelled
		shortfall, ess := shortfall(goal, summary)
		traceCheck(r, rec, shortfall, ess)
		if stalls++; ess > 1.5*best || ess > 10*float64(r.Chains) {
			best, stalls = ess, 0
		}
		if shortfall <= 1 || r.Draws > 0 || r.stop.Load() || planned == limit || stalls >= 3 {
			break
		}
		planned = min(int(float64(planned)*min(max(shortfall*tune("margin", 1.03), 1.08), 3))+1, limit)
	}
	draws := rec.draws()
	rate := float64(draws.Divergences()) / float64(max(draws.Len(), 1)*r.Chains)
	if rate > posterior.TolerableDivergences && !r.stop.Load() && mayGiveUp(rate) {
		return nil, rate
	}
	result := &Result{
		Draws: draws, Summary: summary, Method: r.method, Warmup: r.draws, Gradients: r.gradients(),
		Step: r.chains[0].step, Acceptance: rec.acceptance(),
	}
	result.Faults, result.Warnings = posterior.Judge(draws, summary, goal)
	result.Warnings = append(r.report(), result.Warnings...)
	switch {
	case goal.Faults(summary) == nil || r.stop.Load():
	case r.Draws > 0:
		result.Faults = append(result.Faults, "ask for more draws, or leave their number open so that sampling goes on until it converges")
	case stalls >= 3:
		result.Faults = append(result.Faults, "more draws did not help: the posterior may have several modes, or be improper in these variables, which a stronger prior would mend")
	case planned == limit:
		result.Faults = append(result.Faults, fmt.Sprintf("sampling stopped at its limit of %d draws for each chain: try stronger priors, or thinning", limit))
	}
	return result, rate
}

// shortfall estimates by what factor the draws must grow to meet the goal, and returns the least ESS.
func shortfall(goal posterior.Goal, summary posterior.Summary) (factor, ess float64) {
	ess = math.Inf(1)
	for _, v := range summary {
		if goal.Met(v) && !(v.ESSBulk < ess) || math.IsNaN(v.Q50) {
			continue // more draws cannot mend a NaN
		}
		if v.ESSBulk < ess {
			ess = v.ESSBulk
		}
		if goal.Met(v) {
			continue
		}
		factor = max(factor, 1.001)
		// R-hat² - 1 falls in proportion to the number of draws.
		for _, need := range []float64{goal.BulkESS / v.ESSBulk, goal.TailESS / v.ESSTail, (v.RHat*v.RHat - 1) / (goal.RHat*goal.RHat - 1)} {
			if need > factor {
				factor = need
			}
		}
	}
	return factor, ess
}
