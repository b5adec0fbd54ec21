package cli

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/cmd/mcl/internal/formats"
	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/posterior"
)

// A groupKind says how to write and show the results of one kind.
type groupKind[R mcl.Posterior | mcl.Fit] struct {
	write   func(io.Writer, []mcl.Group[R]) error
	kinds   formats.ColumnKinds // of the table that write makes
	empty   func(*R) bool       // it was interrupted before it had anything to show
	text    func(*R) string
	verdict func(*R) diagnostic.List
}

func posteriorGroups() groupKind[mcl.Posterior] {
	return groupKind[mcl.Posterior]{
		write: func(w io.Writer, groups []mcl.Group[mcl.Posterior]) error {
			var all []posterior.Group
			for _, g := range groups {
				all = append(all, posterior.Group{Label: g.Label, Draws: g.Result.Draws})
			}
			return posterior.WriteGroups(w, all)
		},
		empty:   func(post *mcl.Posterior) bool { return post.Len() == 0 },
		text:    (*mcl.Posterior).Table,
		verdict: func(post *mcl.Posterior) diagnostic.List { return post.Diagnostics },
	}
}

func fitGroups() groupKind[mcl.Fit] {
	return groupKind[mcl.Fit]{
		write:   mcl.WriteFits,
		kinds:   formats.ColumnKinds{"name": formats.Text, "converged": formats.Boolean},
		empty:   func(*mcl.Fit) bool { return false },
		text:    func(fit *mcl.Fit) string { return table.Align(fit.Rows()) },
		verdict: func(fit *mcl.Fit) diagnostic.List { return fit.Diagnostics },
	}
}

// A groupResult is the groups of a run, or of several that are merged.
type groupResult[R mcl.Posterior | mcl.Fit] struct {
	groupKind[R]
	groups  []mcl.Group[R]
	outcome error
	// lacking concerns the groups as a whole.
	lacking diagnostic.List
}

func (k groupKind[R]) ofRun(groups []mcl.Group[R], outcome error) groupResult[R] {
	return groupResult[R]{groupKind: k, groups: groups, outcome: outcome}
}

func (k groupKind[R]) ofFiles(groups []mcl.Group[R], outcome error) groupResult[R] {
	return groupResult[R]{k, groups, outcome, mcl.JudgeGroups(groups)}
}

// done returns the groups that have results.
func (r groupResult[R]) done() []mcl.Group[R] {
	return slices.DeleteFunc(slices.Clone(r.groups), func(g mcl.Group[R]) bool {
		return g.Result == nil || r.empty(g.Result)
	})
}

// save writes the groups that have results. They are a fragment if a run or a shard is lacking.
func (r groupResult[R]) save(out *output) error {
	done := r.done()
	if len(done) == 0 {
		return nil
	}
	state := completenessOf(r.outcome)
	if !r.lacking.Trusted() {
		state = fragment
	}
	return out.withKinds(r.kinds).writeAs(state, func(w io.Writer) error { return r.write(w, done) })
}

// show prints the groups that have results, and returns the error for the command to end with.
func (r groupResult[R]) show(c *console, saveErr error, asJSON, quiet bool) error {
	done := r.done()
	if len(done) == 0 {
		return r.outcome
	}
	notes, found := r.remarks(r.groups)
	verdict := diagnostic.NewVerdict(slices.Concat(r.lacking, found)...)
	c.note(notes...)
	err := r.print(c, done, verdict, asJSON)
	outcome := c.verdict(verdict, cmp.Or(saveErr, r.outcome))
	if outcome == nil && !quiet {
		c.say(green, "converged:", counted(len(r.groups), "group"))
	}
	return cmp.Or(err, outcome)
}

// remarks gathers what is to be said of the groups, each line under its group's label.
func (k groupKind[R]) remarks(groups []mcl.Group[R]) (notes []string, found diagnostic.List) {
	for _, g := range groups {
		title := table.Printable(g.Label)
		for _, note := range g.Notes {
			notes = append(notes, title+": "+note)
		}
		if g.Result != nil {
			found = append(found, k.verdict(g.Result).OfPart(g.Label, title)...)
			continue
		}
		cause, _, _ := strings.Cut(g.Err.Error(), "\n")
		failure := diagnostic.Fault(diagnostic.NoResult, title+" has no result: "+cause)
		failure.Part = g.Label
		found = append(found, failure)
	}
	return notes, found
}

func (k groupKind[R]) print(c *console, groups []mcl.Group[R], verdict diagnostic.Verdict, asJSON bool) error {
	if asJSON {
		return c.printJSON(struct {
			Groups []mcl.Group[R] `json:"groups"`
			diagnostic.Report
		}{list(groups), verdict.Report()})
	}
	tables := make([]string, len(groups))
	for i, g := range groups {
		tables[i] = table.Printable(g.Label) + "\n" + k.text(g.Result)
	}
	return c.print(strings.Join(tables, "\n\n"))
}
