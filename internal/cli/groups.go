package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/posterior"
)

// splitFlags divide a job into parts.
type splitFlags struct {
	By    string `placeholder:"COLUMN" help:"Fit each group of rows separately, by the labels in this column."`
	Shard shard  `placeholder:"K/N" help:"Run the Kth of N parts of the chains, or with --by of the groups. mcl summary merges them."`
}

// A shard is K/N.
type shard mcl.Shard

func (s *shard) UnmarshalText(text []byte) error {
	k, n, _ := strings.Cut(string(text), "/")
	part, errK := strconv.ParseUint(k, 10, 31)
	parts, errN := strconv.ParseUint(n, 10, 31)
	if *s = (shard{int(part), int(parts)}); errK != nil || errN != nil || part < 1 || part > parts {
		return fmt.Errorf("expected K/N with K from 1 to N, such as 2/8, but got %q", text)
	}
	return nil
}

func (f *splitFlags) by(bar *progressBar) mcl.By {
	return mcl.By{Column: f.By, Shard: mcl.Shard(f.Shard), Starting: func(_ string, done, total int) { bar.show("groups", done, total) }}
}

func (s *sampleCommand) drawGroups(c *console, m *modelFile, out *output) error {
	if s.Format != "csv" || s.Report != "" {
		return usagef("--format stan and --report are for one fit, and cannot go with --by")
	}
	options, checkpoint, err := s.longOptions(c, m, out)
	if err != nil {
		return err
	}
	bar := c.newProgressBar(s.Quiet)
	groups, outcome := m.SampleBy(c.ctx, s.by(bar), options, m.sources()...)
	bar.clear()
	return checkpoint.close(c, posteriorGroups().finish(c, groups, outcome, out, s.JSON, s.Quiet))
}

func (f *fitCommand) fitGroups(c *console, m *modelFile, out *output) error {
	if f.By == "" {
		return usagef("a fit has no chains to split: --shard needs --by")
	}
	if f.Path != "" || f.Report != "" {
		return usagef("--path and --report are for one fit, and cannot go with --by")
	}
	options, err := f.options(c, m, false)
	if err != nil {
		return err
	}
	options.Profile = f.Profile
	bar := c.newProgressBar(f.Quiet)
	groups, outcome := m.FitBy(c.ctx, f.by(bar), options, m.sources()...)
	bar.clear()
	return fitGroups().finish(c, groups, outcome, out, f.JSON, f.Quiet)
}

// A groupKind says how to write and show the results of one kind.
type groupKind[R mcl.Posterior | mcl.Fit] struct {
	write   func(io.Writer, []mcl.Group[R]) error
	text    func(*R) string
	json    func(label string, result *R) any
	verdict func(*R) (faults, warnings []string)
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
		text: func(post *mcl.Posterior) string { return post.Summary().Table(post.Draws) },
		json: func(label string, post *mcl.Posterior) any {
			return struct {
				Name string `json:"name"`
				posteriorJSON
			}{label, newPosteriorJSON(post)}
		},
		verdict: func(post *mcl.Posterior) (faults, warnings []string) { return post.Faults, post.Warnings },
	}
}

func fitGroups() groupKind[mcl.Fit] {
	return groupKind[mcl.Fit]{
		write: mcl.WriteFits,
		text:  func(fit *mcl.Fit) string { return table.Align(fit.Rows()) },
		json: func(label string, fit *mcl.Fit) any {
			if all := newFitJSON(fit); fit.Method == "" { // a file records no more than this
				return map[string]any{"name": label, "converged": all.Converged, "warnings": all.Warnings, "variables": all.Variables}
			}
			return struct {
				Name string `json:"name"`
				fitJSON
			}{label, newFitJSON(fit)}
		},
		verdict: func(fit *mcl.Fit) (faults, warnings []string) { return fit.Faults, fit.Warnings },
	}
}

// finish writes and prints the groups that have results, and returns the error for the command to end with.
func (k groupKind[R]) finish(c *console, groups []mcl.Group[R], outcome error, out *output, asJSON, quiet bool) error {
	done := slices.DeleteFunc(slices.Clone(groups), func(g mcl.Group[R]) bool {
		post, _ := any(g.Result).(*mcl.Posterior)
		return g.Result == nil || post != nil && post.Len() == 0
	})
	if len(done) == 0 {
		return outcome
	}
	outcome = cmp.Or(out.write(func(w io.Writer) error { return k.write(w, done) }), outcome)
	var texts, faults, warnings []string
	var objects []any
	for _, g := range groups {
		label := table.Printable(g.Label)
		labelled := func(lines []string) (all []string) {
			for _, line := range lines {
				all = append(all, label+": "+line)
			}
			return all
		}
		if c.note(labelled(g.Notes)...); g.Result == nil {
			cause, _, _ := strings.Cut(g.Err.Error(), "\n")
			faults = append(faults, label+" has no result: "+cause)
			continue
		}
		grave, lesser := k.verdict(g.Result)
		faults, warnings = append(faults, labelled(grave)...), append(warnings, labelled(lesser)...)
		if asJSON {
			objects = append(objects, k.json(g.Label, g.Result))
		} else {
			texts = append(texts, label+"\n"+k.text(g.Result))
		}
	}
	var err error
	if asJSON {
		err = c.printJSON(map[string]any{"groups": objects, "warnings": list(faults, warnings)})
	} else {
		err = c.print(strings.Join(texts, "\n\n"))
	}
	if c.warn(warnings...); !errors.Is(outcome, mcl.ErrUntrusted) {
		c.warn(faults...)
	}
	if outcome == nil && !quiet {
		c.say(green, "converged:", counted(len(groups), "group"))
	}
	return cmp.Or(err, withFaults(outcome, faults))
}
