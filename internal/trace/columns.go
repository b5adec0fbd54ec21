package trace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// The columns of a design follow from its terms alone. Which of them the rows can tell apart is found once, by the
// declaration that names their number: that size keeps the answer, for new rows and for other designs of that size.

// A design is a call that has made a matrix of predictors, before the predict block.
type design struct {
	at     lang.Node
	matrix value
	parts  []argument
	// declared says that a declaration has dealt with its aliased columns.
	declared bool
}

// bindColumns leaves a declared design with the columns of its size, or gives a new size those that are not aliased.
func (b *dataBlock) bindColumns(t *tracer, s *lang.Declare, x *loaded) error {
	columns, sizes := x.axes.At(1), sizesOf(s.Type)
	if !columns.IsColumns() || len(sizes) != 2 || x.Array.Rank() != 2 {
		return nil
	}
	name, isName := sizes[1].(*lang.Name)
	size := b.sizeNamed(sizes[1])
	labels := *columns.Labelling
	labels.Index = s.Name.Name
	switch {
	case isName && b.isUnbound(name):
		labels.Aliasing = b.aliasingOf(t, s, name.Name, x)
		if err := takeColumns(s, x, &labels); err != nil {
			return err
		}
		k := x.Array.Shape()[1]
		labels.Labels = x.axes[1].Labels
		b.defineSize(t, name.Name, k, fmt.Sprintf("%s has %d columns", s.Name.Name, k)).Labelling = &labels
	case size.IsColumns():
		t.markDeclared(columns)
		if err := takeColumns(s, x, size.Labelling); err != nil {
			return err
		}
		if own := x.axes[1].Labels; len(own) == size.Length && !slices.Equal(own, size.Labels) {
			b.note("the columns of %s (%s) stand for those of %s (%s), since both have the size %s",
				s.Name.Name, listOfNames(own), size.Index, listOfNames(size.Labels), size.Name)
		}
	case size != nil && !size.IsLabelled() && size.Length == columns.Length && !size.Rows:
		size.Labelling = &labels
	}
	return nil
}

// aliasingOf returns that of the training rows. It is nil for a matrix that no design has made.
func (b *dataBlock) aliasingOf(t *tracer, s *lang.Declare, size string, x *loaded) *model.Aliasing {
	if b.trained != nil {
		if old := b.trained.byName[size].size(); old.IsColumns() {
			return old.Aliasing
		}
		return nil
	}
	if !t.markDeclared(x.axes[1]) {
		return nil
	}
	a := model.FindAliasing(x.Array, x.axes[1].Labels)
	if a.Wide {
		b.note("%s", wideNote(s.Name.Name))
	}
	if a.Aliases != nil {
		b.note("%s leaves out %d of its %d columns, which the rows cannot estimate: %s",
			s.Name.Name, len(a.Aliases), len(a.Names), describeAliases(a))
	}
	return a
}

// markDeclared reports whether a design has made the columns.
func (t *tracer) markDeclared(columns *model.Dim) (found bool) {
	for _, d := range t.designs {
		if d.matrix.axes[1].Labelling == columns.Labelling {
			d.declared, found = true, true
		}
	}
	return found
}

// takeColumns leaves out those that are aliased, and refuses a row that needs one.
func takeColumns(s *lang.Declare, x *loaded, size *model.Labelling) error {
	a, columns := size.Aliasing, x.axes[1]
	if a == nil || a.Aliases == nil || len(a.Names) != columns.Length {
		return nil
	}
	for _, alias := range a.Aliases {
		for at := 0; at < x.Array.Size(); at += columns.Length {
			if !alias.Holds(x.Array.Floats()[at:]) {
				return lang.Errorf(s.Name, "%s cannot be estimated: in the rows that %s was fitted to, %s",
					model.WithPlace(fmt.Sprintf("row %d of %s", at/columns.Length+1, s.Name.Name), x.rowPlace(at)),
					size.Index, describeAlias(a, alias)).
					WithHelp("leave the row out, or fit a model with fewer terms")
			}
		}
	}
	kept := &model.Dim{Length: len(a.Kept), Labelling: &model.Labelling{}}
	for _, j := range a.Kept {
		kept.Labels = append(kept.Labels, columns.Labels[j])
	}
	x.Array, _ = takeAlong(x.Array, nil, 1, a.Kept)
	x.axes = model.Axes{x.axes[0], kept.WithBases(columns.BasesAt(a.Kept))}
	return nil
}

// checkKeptDesigns refuses a keep whose rows no longer tell apart the columns of a design above it.
func (b *dataBlock) checkKeptDesigns(t *tracer, s *lang.Keep, rows *model.Dim) error {
	for _, v := range b.scope.variables {
		columns := v.value.axes.At(1)
		if !columns.IsColumns() || v.value.axes[0] != rows || v.value.Array.Rank() != 2 || t.statistics != nil {
			continue
		}
		if a := model.FindAliasing(v.value.Array, columns.Labels); a.Aliases != nil {
			return lang.Errorf(s.Cond, "%s was coded for all rows, but in those that this keeps, %s",
				v.name, describeAliases(a)).
				WithHelp("put the keep above %s", v.name)
		}
	}
	return nil
}

// designNotes says where coefficients will not mean what their names suggest.
func designNotes(designs []*design) (notes []string) {
	seen := map[lang.Node]bool{}
	for _, d := range designs {
		if seen[d.at] {
			continue
		}
		seen[d.at] = true
		for _, p := range d.parts {
			if note := referenceNote(p); note != "" && !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
		if d.declared {
			continue
		}
		if a := model.FindAliasing(d.matrix.Array, d.matrix.axes[1].Labels); a.Wide {
			notes = append(notes, wideNote(model.Quoted(d.at)))
		} else if a.Aliases != nil {
			notes = append(notes, fmt.Sprintf("only their priors tell the coefficients of %s apart, since %s; "+
				"to leave such columns out, declare it like X: real[N, K] = ...",
				model.Quoted(d.at), describeAliases(a)))
		}
	}
	return notes
}

// referenceNote is for a group of rows that lacks the first level of the whole column.
func referenceNote(p argument) string {
	if p.levels == nil || p.levels.Listed || p.levels.Length == 0 {
		return ""
	}
	all, _ := sortedAs(p.levels.WholeColumns, slices.Concat(slices.Concat(p.levels.WholeColumns...), p.levels.Labels))
	if all[0] == p.levels.Labels[0] {
		return ""
	}
	return fmt.Sprintf("the first level of %s is %q here, since this group has no %q",
		model.Quoted(p.at), p.levels.Labels[0], all[0])
}

func wideNote(name string) string {
	return name + " has more columns than complete rows, so only their priors tell its coefficients apart"
}

func describeAliases(a *model.Aliasing) string {
	const most = 3
	var texts []string
	for _, alias := range a.Aliases[:min(len(a.Aliases), most)] {
		texts = append(texts, describeAlias(a, alias))
	}
	if len(a.Aliases) > most {
		texts = append(texts, "and so on")
	}
	return strings.Join(texts, "; ")
}

func describeAlias(a *model.Aliasing, alias model.Alias) string {
	if alias.Of == nil {
		return a.Names[alias.Column] + " is always 0"
	}
	var others []string
	for _, j := range alias.Of {
		others = append(others, a.Names[j])
	}
	return a.Names[alias.Column] + " follows from " + listOfNames(others)
}

func listOfNames(names []string) string {
	const most = 6
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
