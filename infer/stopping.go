package infer

import (
	"cmp"
	"math"

	"github.com/mcl-lang/mcl/posterior"
)

// maxDrawsPerESS caps a run at this many transitions, over all chains, for each effective draw that is asked for.
const maxDrawsPerESS = 500

// A StoppingRule says how long a run goes on. It serves Markov chains and independent draws alike.
type StoppingRule struct {
	Goal posterior.Goal
	// Draws fixes the length of each chain, unless it is 0.
	Draws int
}

// StoppingRule returns the rule that the options ask for.
func (o *Options) StoppingRule() StoppingRule {
	rule := StoppingRule{Goal: posterior.Trusted(), Draws: o.Draws}
	if o.Draws == 0 {
		rule.Goal.BulkESS = cmp.Or(o.ESS, DefaultESS)
	}
	return rule
}

// MostTransitions bounds the work of all chains together.
func (r StoppingRule) MostTransitions() float64 {
	return min(maxDrawsPerESS*max(r.Goal.BulkESS, DefaultESS), 1e15)
}

// A Run is chains that can be made longer.
type Run interface {
	// Extend draws until each chain has the given length, and returns the factor by which the draws must
	// grow to meet the goal. It returns 0 if the run is not to go on, whatever they lack.
	Extend(length int) (shortfall float64)
	// Plan returns the next length, which is at most wanted, or 0 to give up.
	Plan(wanted int, shortfall float64) int
}

// Converge lengthens a run until it meets the goal, from a first length, and by at most mostGrowth at a time.
func (r StoppingRule) Converge(run Run, first int, mostGrowth float64) {
	// A little more than seems needed spares a further check, and so does a least growth.
	const margin, leastGrowth = 1.05, 1.1
	for length := cmp.Or(r.Draws, first); length > 0; {
		shortfall := run.Extend(length)
		if shortfall <= 1 || r.Draws > 0 {
			return
		}
		growth := min(max(margin*shortfall, leastGrowth), mostGrowth)
		length = run.Plan(int(float64(length)*growth)+1, shortfall)
	}
}

// Shortfall estimates by what factor the draws must grow for all variables to meet the goal.
func (r StoppingRule) Shortfall(variables ...posterior.Variable) (factor float64) {
	for _, v := range variables {
		factor = max(factor, r.shortfallOf(v))
	}
	return factor
}

func (r StoppingRule) shortfallOf(v posterior.Variable) (factor float64) {
	goal := r.Goal
	ofRHat := (v.RHat*v.RHat - 1) / (goal.RHat*goal.RHat - 1) // R-hat² - 1 falls in proportion to the number of draws
	for _, need := range []float64{goal.BulkESS / v.ESSBulk, goal.TailESS / v.ESSTail, ofRHat} {
		if need > factor {
			factor = need
		}
	}
	if goal.Met(v) || math.IsNaN(v.Q50) { // more draws cannot mend a NaN
		return min(factor, 1)
	}
	return max(factor, 1.01)
}
