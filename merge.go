package mcl

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/estimates"
	"github.com/mcl-lang/mcl/posterior"
)

// SummarizeGroups is [Summarize] for each label among the parts, which [posterior.ReadGroups] returns.
// The groups cannot be trusted if [JudgeGroups] finds a fault.
func SummarizeGroups(ctx context.Context, parts ...posterior.Group) (groups []Group[Posterior], err error) {
	merged, err := posterior.MergeGroups(parts...)
	if err != nil {
		return nil, err
	}
	if len(merged) == 1 && merged[0].Label == "" {
		post, err := summarizeWhole(ctx, merged[0].Draws)
		if post == nil {
			return nil, err
		}
		return []Group[Posterior]{{Result: post, Err: err, Origins: post.Origins}}, err
	}
	for _, g := range merged {
		post, err := summarizeDraws(ctx, g.Draws)
		if post == nil {
			return nil, err
		}
		groups = append(groups, Group[Posterior]{Label: g.Label, Result: post, Err: err, Origins: post.Origins})
	}
	return groups, concludeMerge(groups)
}

// MergeFits joins the groups of several shards. It refuses a group that occurs twice, and shards of different
// models or data. Its errors are those of [Model.FitBy], and the groups cannot be trusted if
// [JudgeGroups] finds a fault.
func MergeFits(shards ...[]Group[Fit]) ([]Group[Fit], error) {
	groups, seen := slices.Concat(shards...), map[string]bool{}
	if err := posterior.CheckGroupOrigins(originsOf(groups)); err != nil {
		return nil, err
	}
	for i, g := range groups {
		groups[i].Origins = slices.Clone(g.Origins)
		if seen[g.Label] {
			return nil, fmt.Errorf("the group %q occurs twice", g.Label)
		}
		seen[g.Label] = true
	}
	return groups, concludeMerge(groups)
}

// JudgeGroups says what is lacking from groups that should make up a whole job: shards, or the end of a run.
func JudgeGroups[R Posterior | Fit](groups []Group[R]) diagnostic.List {
	return posterior.JudgeGroupOrigins(originsOf(groups), len(groups))
}

// concludeMerge returns the verdict on merged groups. If they are a whole job, they no longer count as its shards.
func concludeMerge[R Posterior | Fit](groups []Group[R]) error {
	faults := JudgeGroups(groups).Faults().Messages()
	if faults == nil {
		for _, g := range groups {
			for i := range g.Origins {
				g.Origins[i].Shard = posterior.Part{K: 1, N: 1}
			}
		}
	}
	return cmp.Or(gravest(groups), untrusted(faults))
}

// originsOf lists the runs that the groups come from, with repeats.
func originsOf[R Posterior | Fit](groups []Group[R]) (origins []posterior.Origin) {
	for _, g := range groups {
		origins = append(origins, g.Origins...)
	}
	return origins
}

// FitsHeader starts the first line of the table that [WriteFits] writes. The columns of the origins follow.
const FitsHeader = estimates.Header

// WriteFits writes the estimates of the groups that have any, as one table.
func WriteFits(w io.Writer, groups []Group[Fit]) error {
	var table []estimates.Group
	for _, g := range groups {
		if g.Result == nil {
			continue
		}
		saved := estimates.Group{Label: g.Label, Converged: g.Result.Converged}
		saved.Level = cmp.Or(g.Result.Level, estimates.DefaultLevel)
		if len(g.Origins) > 0 {
			saved.Origin = g.Origins[0]
		}
		for _, e := range g.Result.Estimates {
			saved.Rows = append(saved.Rows, estimates.Row(e))
		}
		table = append(table, saved)
	}
	return estimates.Write(w, table)
}

// ReadFits reads what [WriteFits] wrote. The fits have only Estimates, Level, Converged and their verdict.
// The name is for error messages.
func ReadFits(name string, r io.Reader) (groups []Group[Fit], err error) {
	table, err := estimates.Read(name, r)
	for _, saved := range table {
		fit := &Fit{Converged: saved.Converged, Level: saved.Level}
		for _, row := range saved.Rows {
			fit.Estimates = append(fit.Estimates, Estimate(row))
		}
		g := Group[Fit]{Label: saved.Label, Result: fit, Origins: []posterior.Origin{saved.Origin}}
		if !saved.Converged {
			fit.Diagnose(diagnostic.Fault(diagnostic.NotConverged, "the fit did not converge"))
			g.Err = ErrUntrusted
		}
		groups = append(groups, g)
	}
	return groups, err
}
