package trace

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// A Design is a trace of the data and the prior, in which the outcomes are still to be drawn.
type Design struct {
	*Trace
	// Columns lists the data as a file would hold it, and Decimal is the mark that the model states, or 0.
	Columns []Column
	Decimal byte
}

// A Column is a variable of the data, or one column of a matrix, under the name that the model reads it by.
type Column struct {
	Name string
	Var  *model.Var
	// Part is the column of the matrix, or -1 for the whole variable.
	Part   int
	IsDate bool
}

// Design binds the program to data that may lack its outcomes. The expressions in set replace data, or hold parameters.
func (p *Program) Design(ctx context.Context, sources []data.Source, set map[string]string) (_ *Design, err error) {
	defer model.Limited(nil, &err)
	if err := p.checkSimulable(); err != nil {
		return nil, err
	}
	d := &Design{Decimal: decimalMark(p.file)}
	in, err := p.read(ctx, sources, set)
	if err != nil {
		return nil, err
	}
	block := newDataBlock(p, in, p.outcomeRows())
	if err := cmp.Or(block.checkSpelling(), leaveOutcomesOpen(block)); err != nil {
		return nil, err
	}
	d.Trace, err = p.traceData(ctx, block, nil)
	if err != nil {
		return nil, err
	}
	d.missingHelp = "give it a value, or drop such rows with keep in the data block"
	if _, _, err := d.tracePrior(d.tracer(ctx)); err != nil {
		return nil, err
	}
	if err := cmp.Or(d.checkComputedReads(), d.listColumns(block)); err != nil {
		return nil, err
	}
	d.Model.Notes = block.notes
	return d, nil
}

// checkSimulable finds the obstacles that the text shows.
func (o *outline) checkSimulable() (err error) {
	if o.potential != nil {
		return potentialError(o.potential)
	}
	if o.outcomes == nil {
		return lang.Errorf(nil, "there is nothing to simulate: the model has no observations").
			WithHelp("to draw from a prior alone, use mcl sample")
	}
	lang.Walk(o.file.Likelihood, func(n lang.Node) bool {
		if s, ok := n.(*lang.Tilde); ok && err == nil && o.subject(s.Left) == nil {
			err = UnsolvableError(s.Left)
		}
		return true
	})
	return err
}

// leaveOutcomesOpen sets the outcomes that are not given to missing values, and leaves out any keep that reads them.
func leaveOutcomesOpen(b *dataBlock) error {
	o := b.program.outline
	open, lengths := surveyOutcomes(b)
	var absent []string
	for _, d := range open {
		absent, b.set[d.Name.Name] = append(absent, d.Name.Name), ad.Scalar(math.NaN())
		for _, e := range d.Type.Sizes {
			name, bare := e.(*lang.Name)
			if !bare || isFixedSize(b, o.info.Uses[name]) {
				continue
			}
			if n, known := lengths[name.Name]; known {
				b.set[name.Name] = ad.Scalar(float64(n))
			} else if size := o.info.Uses[name].Declaration; size == nil || size.Default == nil {
				return lang.Errorf(e, "nothing says how many values of %s to simulate", d.Name.Name).
					WithHelp("give the size, as in --set %s=100", name.Name)
			}
		}
	}
	b.drawn = map[string]bool{}
	for _, name := range o.outcomes {
		b.drawn[name] = true
	}
	b.body = model.Where(b.body, func(s lang.Stmt) bool {
		keep, ok := s.(*lang.Keep)
		if !ok || o.readsValues(keep, o.computedFrom(absent)) == nil {
			return true
		}
		b.note("keep %s is not applied, since it reads an outcome", model.Quoted(keep.Cond))
		return false
	})
	return nil
}

// isFixedSize reports whether a size is set, stated by the data, computed, or a count of labels.
func isFixedSize(b *dataBlock, size *lang.Object) bool {
	_, _, stated := b.tables.statedSize(size.Name)
	countsLabels := slices.ContainsFunc(b.program.declarations, func(d *lang.Declare) bool {
		return countOf(d) == size.Name
	})
	return stated || b.set[size.Name].Valid() || size.Kind == lang.Computed || countsLabels
}

// surveyOutcomes returns those that are absent or have had a size set, and the lengths that other data gives its sizes.
func surveyOutcomes(b *dataBlock) (open []*lang.Declare, lengths map[string]int) {
	isSet := func(name string) bool { return b.set[name].Valid() }
	lengths = map[string]int{}
	for _, d := range b.program.declarations {
		var shape []int
		switch columns, unread := b.columns(d); {
		case isSet(d.Name.Name):
			shape = b.set[d.Name.Name].Shape()
		case b.program.isOutcome(d.Name.Name) && (unread != nil || slices.ContainsFunc(sizeNames(d.Type), isSet)):
			open = append(open, d)
		case columns != nil:
			shape = columns[0].Shape
		}
		for axis, e := range d.Type.Sizes[:min(len(shape), len(d.Type.Sizes))] {
			if _, known := lengths[model.Quoted(e)]; !known {
				lengths[model.Quoted(e)] = shape[axis]
			}
		}
	}
	return open, lengths
}

// EarlyReadError refuses to simulate a likelihood that reads something before it is drawn.
func EarlyReadError(at lang.Node, what string) error {
	return lang.Errorf(at, "this reads %s before its ~, so the likelihood cannot be simulated", what).
		WithHelp("let each ~ read only what has had its own ~ above it; " +
			"write a recurrence as a loop: for t in 2:T { y[t] ~ normal(y[t - 1], s) }")
}

// checkComputedReads refuses the read of an array that the data block has computed from outcomes, which would be
// stale. It also refuses an outcome that is computed there, and cannot be solved for its data.
func (d *Design) checkComputedReads() error {
	o := d.program.outline
	stale := model.Where(o.computedFrom(o.outcomes), func(name string) bool {
		v := d.data.byName[name]
		return !slices.Contains(o.observed, name) && v != nil &&
			(v.value.Array.Rank() > 0 || model.HasNaN(v.value.Array))
	})
	var err error
	lang.Walk(o.file.Likelihood, func(n lang.Node) bool {
		e, ok := n.(lang.Expr)
		if !ok || err != nil {
			return err == nil
		}
		marks := o.marks(e)
		unmarked := func(name *lang.Name) bool {
			return !slices.ContainsFunc(marks, func(mark lang.Expr) bool {
				return o.readsValues(mark, []string{name.Name}) != nil
			})
		}
		if name := o.readsValues(e, stale); name != nil && unmarked(name) {
			err = EarlyReadError(name, "an outcome, by way of "+name.Name+",")
		}
		return false
	})
	for _, name := range o.observed {
		for v := model.Find(d.Model.Data, name); err == nil && v != nil && o.info.Lookup(v.Name).Declaration == nil; {
			if v.Derivation == nil || v.Derivation.ReadsOutcomes {
				return UnsolvableError(o.info.Lookup(v.Name).Assignments[0].Value)
			}
			v = v.Derivation.From
		}
	}
	return err
}

func (d *Design) listColumns(b *dataBlock) error {
	for _, s := range b.declarations {
		v := b.scope.byName[s.Name.Name].typed
		isOutcome := b.program.isOutcome(v.Name)
		if columns, _ := b.columns(s); columns == nil && !isOutcome && !b.set[v.Name].Valid() {
			continue // it has its default
		}
		if i := slices.IndexFunc(v.Axes, b.cannotBeMatched); i >= 0 && (i == 0 || len(s.From) < 2) {
			if isOutcome {
				return lang.Errorf(s.Name,
					"%s has one value for each label of %s, which one file cannot hold beside the rows",
					v.Name, v.Axes[i].Index).WithHelp("list the labels in index(%s, [...])", v.Axes[i].Name)
			}
			b.notes = append(b.notes, fmt.Sprintf(
				"%s is left out, since it has one value for each label: give its own file to --data as well", v.Name))
			continue
		}
		for part, name := range columnsOf(s) {
			if len(s.From) < 2 {
				part = -1
			}
			if !slices.ContainsFunc(d.Columns, func(c Column) bool { return c.Name == name.Value }) {
				d.Columns = append(d.Columns, Column{name.Value, v, part, s.Type.Name == "date"})
			}
		}
	}
	return nil
}

// cannotBeMatched reports whether one file cannot say which label each item along an axis belongs to.
func (b *dataBlock) cannotBeMatched(size *model.Dim) bool {
	if !size.IsLabelled() || size.Listed || size.Positional() {
		return false
	}
	var columns []string
	lists := false
	for _, d := range b.declarations {
		if countOf(d) == size.Name {
			columns, lists = append(columns, columnsOf(d)[0].Value), lists || listsLabels(d)
		}
	}
	return !lists || len(slices.Compact(slices.Sorted(slices.Values(columns)))) < len(columns)
}
