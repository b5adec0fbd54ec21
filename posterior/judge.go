package posterior

import (
	"fmt"
	"slices"
)

// TolerableDivergences is the share of transitions that may diverge in a run that is trusted.
const TolerableDivergences = 1e-3

// Trusted returns the usual marks of convergence (Vehtari et al. 2021).
func Trusted() Goal { return Goal{BulkESS: 400, TailESS: 400, RHat: 1.01} }

// Judge returns the reasons not to trust a run that has the given summary, and in
// which so many of the total transitions diverged. It returns any lesser warnings too.
func Judge(s Summary, goal Goal, divergences, total int) (faults, warnings []string) {
	if total == 0 {
		return []string{"there are no draws"}, nil
	}
	faults = goal.Faults(s)
	if len(s) > 0 && !slices.ContainsFunc(s, func(v Variable) bool { return !v.Constant }) {
		faults = append(faults, "the chains never moved: the posterior may be narrower than float64 can resolve, or the step too long")
	}
	switch count := fmt.Sprintf("%d of %d transitions diverged", divergences, total); {
	case float64(divergences) > TolerableDivergences*float64(total):
		faults = append(faults, count+", so the sampler may have missed a narrow part of the posterior: "+
			"try priors that keep scales away from 0, or declare as bounds any limits that the likelihood sets")
	case divergences > 0:
		warnings = append(warnings, count+", too few to be likely to matter")
	}
	return faults, warnings
}
