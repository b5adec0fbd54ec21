package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/table"
)

// noteMending says what was done beyond weighting the draws.
func (s *scorer) noteMending() {
	noun, counts := s.plan.noun(), map[Method]int{}
	for _, e := range s.Folds {
		counts[e.Method]++
	}
	var deeds []string
	if n := counts[Quadrature]; n > 0 {
		deeds = append(deeds, fmt.Sprintf("integrated out the effects of %d", n))
	}
	if n := counts[Refit]; n > 0 {
		deeds = append(deeds, fmt.Sprintf("fitted again without %d (%s)", n, runs(s.Refits)))
	}
	switch {
	case s.plan.Future && s.Refits > 0:
		s.Notes = append(s.Notes, "fitted again on earlier rows ("+runs(s.Refits)+")")
	case deeds != nil:
		s.Notes = append(s.Notes, fmt.Sprintf("%s, so of the %d %s mcl %s",
			s.cause, len(s.Folds), noun, strings.Join(deeds, ", and ")))
	}
}

// faultUnsure names the folds that were not mended, the worst first.
func (s *scorer) faultUnsure() {
	unsure := s.unsure()
	if unsure == nil {
		return
	}
	verb := "may be"
	if high := model.Where(unsure, func(k int) bool { return s.Folds[k].ParetoK > s.limit }); len(high) > 0 {
		unsure, verb = high, "is"
	}
	slices.SortStableFunc(unsure, func(a, b int) int { return cmp.Compare(s.Folds[b].ParetoK, s.Folds[a].ParetoK) })
	names, described := make([]string, len(unsure)), make([]string, len(unsure))
	for j, k := range unsure {
		names[j], described[j] = s.plan.Folds[k], s.plan.describe(s.subject, k)
		if !s.plan.Future {
			described[j] += " at " + table.Figure(s.Folds[k].ParetoK, 3)
		}
	}
	which := fmt.Sprintf("%d of %d %s: %s", len(unsure), len(s.Folds), s.plan.noun(), table.Listed(described))
	message := fmt.Sprintf("Pareto k %s above %.2g for %s. "+
		"Leaving one of these out moves the posterior too far, so elpd is likely too high", verb, s.limit, which)
	if s.plan.Future {
		message = "there is no score for " + which
	}
	if s.setback != "" {
		message += ". That could not be mended, since " + s.setback
	}
	s.Diagnostics = append(s.Diagnostics, diagnostic.Fault(diagnostic.ParetoK, message, names...))
}

func runs(n int) string {
	if n == 1 {
		return "1 run"
	}
	return fmt.Sprint(n, " runs")
}
