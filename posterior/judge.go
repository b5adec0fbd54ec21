package posterior

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/internal/table"
)

// TolerableDivergences is the share of transitions that may diverge in a run that is trusted.
const TolerableDivergences = 1e-3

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

// Goal says how good the draws of every variable must be for them to be trusted.
type Goal struct {
	BulkESS, TailESS float64 // at least
	RHat             float64 // at most
}

// Trusted returns the usual marks of convergence (Vehtari et al. 2021).
func Trusted() Goal { return Goal{BulkESS: 400, TailESS: 400, RHat: 1.01} }

// Met reports whether v reaches the goal. A constant does, and a discrete quantity needs no tail
// ESS if it has none. Too few draws to judge, or draws that are NaN, fall short.
func (g Goal) Met(v Variable) bool {
	return v.Constant || v.RHat <= g.RHat && v.ESSBulk >= g.BulkESS && (v.ESSTail >= g.TailESS || math.IsNaN(v.ESSTail))
}

// Faults explains how s falls short of the goal, in one sentence for each kind of fault that names
// the worst variables. It returns nil if every variable meets the goal.
func (g Goal) Faults(s Summary) []string {
	var faults []string
	report := func(problem string, culprits Summary, figure func(Variable) string) {
		if len(culprits) > 0 {
			faults = append(faults, problem+" "+culprits.list(figure)+".")
		}
	}
	failed := s.where(func(v Variable) bool { return !g.Met(v) })
	hasNaN := func(v Variable) bool { return math.IsNaN(v.Q50) }
	report("Draws are missing or not numbers (NaN) for", failed.where(hasNaN), nil)
	report("There are too few draws to judge", failed.where(func(v Variable) bool {
		return !hasNaN(v) && (math.IsNaN(v.ESSBulk) || math.IsNaN(v.RHat))
	}), nil)

	unmixed := failed.where(func(v Variable) bool { return v.RHat > g.RHat })
	slices.SortStableFunc(unmixed, func(a, b Variable) int { return cmp.Compare(b.RHat, a.RHat) })
	report(fmt.Sprintf("The chains disagree: R-hat is above %g for", g.RHat), unmixed, func(v Variable) string {
		if math.IsInf(v.RHat, 0) {
			return "stuck at different values"
		}
		return formatRHat(v.RHat)
	})

	reportESS := func(problem string, goal float64, ess func(Variable) float64) {
		low := failed.where(func(v Variable) bool { return ess(v) < goal })
		slices.SortStableFunc(low, func(a, b Variable) int { return cmp.Compare(ess(a), ess(b)) })
		report(fmt.Sprintf("%s ESS is below %g for", problem, goal), low, func(v Variable) string { return formatESS(ess(v)) })
	}
	reportESS("Means and medians are imprecise: bulk", g.BulkESS, func(v Variable) float64 { return v.ESSBulk })
	reportESS("Intervals are imprecise: tail", g.TailESS, func(v Variable) float64 { return v.ESSTail })
	return faults
}

// list names the first few variables, each with its figure if there is one, and counts the rest.
func (s Summary) list(figure func(Variable) string) string {
	const named = 3
	var items []string
	for _, v := range s[:min(named, len(s))] {
		item := table.Printable(v.Name)
		if figure != nil {
			item += " (" + figure(v) + ")"
		}
		items = append(items, item)
	}
	if len(s) > named {
		items = append(items, fmt.Sprintf("%d more", len(s)-named))
	}
	last := len(items) - 1
	if last == 0 {
		return items[0]
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}
