package trace

import (
	"math"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// The checks here catch models that can be traced, but cannot be what their authors meant.

// checkSaved refuses too many saved numbers, and a name that a file of draws would take for a column of the sampler.
func checkSaved(saved []*model.Var) error {
	total := 0
	for _, v := range saved {
		total += v.Size()
		if strings.HasSuffix(v.Name, "__") {
			return lang.Errorf(v.At,
				"%s cannot be saved, since names that end in __ are kept for the sampler's columns", v.Name).
				WithHelp("rename it")
		}
	}
	if total > maxSaved {
		return tooManySaved(slices.MaxFunc(saved, func(a, b *model.Var) int { return a.Size() - b.Size() }).At, total)
	}
	return nil
}

// checkDistributionsRead refuses name = distribution where nothing uses the name, as when = stands for ~.
// The text decides, since a use may lie in a branch that this data does not take.
func (p *Program) checkDistributionsRead(blocks ...*scope) error {
	for _, block := range blocks {
		for _, v := range block.variables {
			if object := p.info.Lookup(v.name); v.value.Dist != nil && object.Uses == nil && !model.IsHidden(v.name) {
				return lang.Errorf(object.At, "%s is a distribution, and is never used", v.name).
					WithHelp("to give a name this distribution, write ~ in place of =")
			}
		}
	}
	return nil
}

// priorOnlyNotes says so if the model has a likelihood, but the data gives it nothing to observe.
func (p *Program) priorOnlyNotes(m *model.Model) []string {
	isPresent := func(x float64) bool { return !math.IsNaN(x) }
	for _, s := range m.Likelihood() {
		observed := s.Kind == model.Potential || slices.ContainsFunc(s.Value.Floats(), isPresent)
		if observed && s.LogDensity.Flat().Size() > 0 {
			return nil
		}
	}
	if p.outcomes == nil && p.potential == nil {
		return nil
	}
	return []string{"there are no observations, so the result is the prior"}
}

// checkRows refuses a table with no rows if the likelihood observes it, unless the user has set its size.
func (b *dataBlock) checkRows() error {
	for _, d := range b.program.declarations {
		if b.set[d.Name.Name].Valid() || b.set[firstSize(d)].Valid() {
			continue
		}
		columns, _ := b.findColumns(d, true) // running the block reports any fault
		if columns == nil || columns[0].Listed || columns[0].rows() > 0 || !b.program.mayObserve(d.Name.Name) {
			continue
		}
		err := lang.Errorf(d.Name, "%s has a header but no rows, so there is no %s to observe",
			columns[0].table.name, d.Name.Name)
		if firstSize(d) == "" {
			return err
		}
		return err.WithHelp("check how the file was made; to sample the prior on purpose, add --set %s=0", firstSize(d))
	}
	return nil
}

// checkSpelling refuses to take a default while the data has an unused name that is nearly the declaration's.
func (b *dataBlock) checkSpelling() error {
	var wanted []string
	for _, want := range wantsOf(b.program.declarations) {
		wanted = append(wanted, strings.ToLower(want.Name))
	}
	for _, d := range b.program.declarations {
		if columns, err := b.columns(d); d.Default == nil || columns != nil || err != nil ||
			b.set[d.Name.Name].Valid() || b.program.isDerived(d) {
			continue
		}
		name := columnsOf(d)[0]
		for _, t := range b.tables.named(d.In) {
			// Names that differ in their digits, as dose1 and dose2 do, are no slips.
			unused := model.Where(t.Names(), func(other string) bool {
				return !slices.Contains(wanted, strings.ToLower(other)) && digitsOf(other) == digitsOf(name.Value)
			})
			if near := lang.Nearest(name.Value, unused); near != "" && lang.IsSlip(name.Value, near) {
				return lang.Errorf(name, "%s has %q, which nothing reads, but no %s, which would take its default",
					t.name, near, name.Value).
					WithHelp("correct the spelling; or, to keep the default, pass it with --set %s=...", d.Name.Name)
			}
		}
	}
	return nil
}

func digitsOf(name string) string {
	return string(model.Where([]byte(name), func(c byte) bool { return '0' <= c && c <= '9' }))
}

// BoundedByOutcomes names the parameters that have a bound which is computed from the observations.
func (tr *Trace) BoundedByOutcomes() (names []string) {
	o := tr.program.outline
	observed := o.outcomes
	if o.potential != nil {
		for _, object := range o.info.Reads(o.potential) {
			if isDataValue(object) && tr.data.byName[object.Name].value.Array.Rank() > 0 {
				observed = append(slices.Clip(observed), object.Name)
			}
		}
	}
	observed = o.computedFrom(observed)
	isObserved := func(bound lang.Expr) bool { return o.readsValues(bound, observed) != nil }
	for _, p := range tr.declaredParameters() {
		if d := o.info.Lookup(p.Name).Declaration; d != nil && slices.ContainsFunc(d.Type.Args, isObserved) {
			names = append(names, p.Name)
		}
	}
	return names
}
