package posterior

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/table"
)

// TolerableDivergences is the share of transitions that may diverge in a run that is trusted.
const TolerableDivergences = 1e-3

// Judge returns the diagnostics of a run that has the given summary, and in
// which so many of the total transitions diverged.
func Judge(s Summary, goal Goal, divergences, total int) diagnostic.List {
	if total == 0 {
		return diagnostic.List{diagnostic.Fault(diagnostic.NoDraws, "there are no draws")}
	}
	found := goal.Faults(s)
	if len(s) > 0 && !slices.ContainsFunc(s, func(v Variable) bool { return !v.Constant }) {
		found = append(found, diagnostic.Fault(diagnostic.NeverMoved, "the chains never moved: "+
			"the posterior may be narrower than float64 can resolve, or the step too long", s.names()...))
	}
	count := fmt.Sprintf("%d of %d transitions diverged", divergences, total)
	switch {
	case float64(divergences) > TolerableDivergences*float64(total):
		found = append(found, diagnostic.Fault(diagnostic.Divergences,
			count+", so the sampler may have missed a narrow part of the posterior: "+
				"try priors that keep scales away from 0, or declare as bounds any limits that the likelihood sets"))
	case divergences > 0:
		found = append(found, diagnostic.Warning(diagnostic.Divergences, count+", too few to be likely to matter"))
	}
	return found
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
	enoughInTails := v.ESSTail >= g.TailESS || math.IsNaN(v.ESSTail)
	return v.Constant || v.RHat <= g.RHat && v.ESSBulk >= g.BulkESS && enoughInTails
}

// Faults explains how s falls short of the goal, with one diagnostic for each kind of fault.
// It returns nil if every variable meets the goal.
func (g Goal) Faults(s Summary) (faults diagnostic.List) {
	report := func(code diagnostic.Code, problem string, culprits Summary, figure func(Variable) string) {
		if len(culprits) > 0 {
			faults = append(faults, diagnostic.Fault(code, problem+" "+culprits.list(figure)+".", culprits.names()...))
		}
	}
	failed := s.where(func(v Variable) bool { return !g.Met(v) })
	hasNaN := func(v Variable) bool { return math.IsNaN(v.Q50) }
	report(diagnostic.NotANumber, "Draws are missing or not numbers (NaN) for", failed.where(hasNaN), nil)
	report(diagnostic.TooFewDraws, "There are too few draws to judge", failed.where(func(v Variable) bool {
		return !hasNaN(v) && (math.IsNaN(v.ESSBulk) || math.IsNaN(v.RHat))
	}), nil)

	unmixed := failed.where(func(v Variable) bool { return v.RHat > g.RHat })
	slices.SortStableFunc(unmixed, func(a, b Variable) int { return cmp.Compare(b.RHat, a.RHat) })
	disagreement := fmt.Sprintf("The chains disagree: R-hat is above %g for", g.RHat)
	report(diagnostic.RHat, disagreement, unmixed, func(v Variable) string {
		if math.IsInf(v.RHat, 0) {
			return "stuck at different values"
		}
		return formatRHat(v.RHat)
	})

	reportESS := func(code diagnostic.Code, problem string, goal float64, ess func(Variable) float64) {
		low := failed.where(func(v Variable) bool { return ess(v) < goal })
		slices.SortStableFunc(low, func(a, b Variable) int { return cmp.Compare(ess(a), ess(b)) })
		figure := func(v Variable) string { return formatESS(ess(v)) }
		report(code, fmt.Sprintf("%s ESS is below %g for", problem, goal), low, figure)
	}
	bulk := func(v Variable) float64 { return v.ESSBulk }
	tail := func(v Variable) float64 { return v.ESSTail }
	reportESS(diagnostic.BulkESS, "Means and medians are imprecise: bulk", g.BulkESS, bulk)
	reportESS(diagnostic.TailESS, "Intervals are imprecise: tail", g.TailESS, tail)
	return faults
}

func (s Summary) names() []string {
	names := make([]string, len(s))
	for i, v := range s {
		names[i] = v.Name
	}
	return names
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
