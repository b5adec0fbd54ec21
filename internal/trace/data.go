package trace

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// dataBlock binds declarations to the data.
type dataBlock struct {
	calculatingBlock
	input
	program *Program
	// body is the statements to run. Simulation and new rows leave some out.
	body []lang.Stmt
	// rows has the sizes that count the rows which are observed, as [outline.rowSize] names them.
	rows map[string]bool
	// renewed names the data that new rows supply, and drawn the outcomes that are left for a simulation to draw.
	renewed, drawn map[string]bool
	// trained is the data of the first trace, if this is a further one.
	trained *scope
	carried *carriedRows

	scope        *scope
	declarations []*lang.Declare // those that have run
	literals     map[string]*model.Dim
	kept         map[*model.Dim]*kept
	labelColumns map[*model.Dim][]labelColumn // the columns that each set of labels was read from
	subscripts   []string                     // the labels that the model indexes by, as in a["x"]
	notes        []string
}

func newDataBlock(p *Program, in input, rows map[string]bool) *dataBlock {
	return &dataBlock{
		input: in, program: p, body: p.file.Data.Statements(), rows: rows,
		scope:    &scope{parent: predefined(), sealed: true},
		literals: map[string]*model.Dim{}, kept: map[*model.Dim]*kept{}, labelColumns: map[*model.Dim][]labelColumn{},
		subscripts: quotedSubscripts(p.file),
	}
}

// calculatingBlock only computes.
type calculatingBlock struct{}

func (calculatingBlock) noise(*tracer) stdlib.Noise { return nil }

func (calculatingBlock) declare(_ *tracer, s *lang.Declare) error {
	return lang.Errorf(s, "a declaration cannot stand here")
}

func (calculatingBlock) tilde(_ *tracer, s *lang.Tilde) error {
	return lang.Errorf(s, "~ cannot stand here")
}

func (calculatingBlock) target(_ *tracer, s *lang.Target) error {
	return lang.Errorf(s, "target += cannot stand here")
}

func (b *dataBlock) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(b.notes, text) {
		b.notes = append(b.notes, text)
	}
}

// run traces the block. Types are checked at its end, when keep has dropped what it will.
func (b *dataBlock) run(t *tracer) error {
	t.block = b
	if err := b.findAll(); err != nil {
		return err
	}
	for _, table := range b.tables {
		b.notes = append(b.notes, table.Notes...)
	}
	for _, s := range b.program.labelsFirst(b.body) {
		t.gaps = new([]value)
		if err := b.statement(t, s); err != nil {
			return err
		}
		if _, declared := s.(*lang.Declare); !declared {
			b.describeComputed(s, *t.gaps)
		}
	}
	b.notes = append(b.notes, designNotes(t.designs)...)
	for _, v := range b.scope.variables {
		if x := v.whole(); x.Array.Valid() {
			at := b.program.info.Lookup(v.name).At.Span
			v.typed = &model.Var{Name: v.name, At: at, Value: x.Array, Axes: x.axes, Levels: x.levels, Place: v.place}
		}
	}
	var faults []error
	for _, s := range b.declarations {
		faults = append(faults, b.checkType(t, s))
	}
	if err := together(faults); err != nil {
		return err
	}
	return deriveOutcomes(t, b.set)
}

// together returns the first few of the errors that are not nil, as one.
func together(faults []error) error {
	var list lang.Errors
	for _, err := range faults {
		if placed, ok := errors.AsType[*lang.Error](err); ok {
			list = append(list, placed)
		} else if err != nil {
			return err
		}
	}
	if list == nil {
		return nil
	}
	return list[:min(len(list), mostFaults)]
}

func (b *dataBlock) statement(t *tracer, s lang.Stmt) (err error) {
	defer model.Limited(s, &err)
	switch s := s.(type) {
	case *lang.Keep:
		return b.keep(t, s)
	case *lang.Assign:
		if x, replaced := b.set[s.Name.Name]; replaced && t.scope.assignable(s.Name.Name) == nil {
			t.define(s.Name.Name, array(x))
			return nil
		}
	}
	_, err = t.statement(s)
	return err
}

// describeComputed records what later statements need to know of the names that s has assigned.
func (b *dataBlock) describeComputed(s lang.Stmt, gaps []value) {
	for _, object := range b.program.info.Writes(s) {
		v := b.scope.byName[object.Name]
		if v == nil || !v.value.Array.Valid() || b.program.info.Lookup(v.name) != object {
			continue
		}
		x := v.whole()
		v.column = inheritedGaps(v, gaps)
		// Any whole number of the data can serve as a named size.
		if n, _ := x.asExtent().Array.Float(); x.Array.Rank() == 0 && isWhole(n) {
			from := x.length.Root()
			v.value.length = &model.Dim{Name: v.name, Length: int(n), From: from, Rows: from.IsRows() || b.rows[v.name]}
			if x.dim().IsColumns() {
				v.value.length.Labelling = x.length.Labelling
			}
		}
	}
}

// A loaded is the value of a declaration before it meets its type.
type loaded struct {
	value
	from  found // empty if the value is a default, or was set
	place func(i int) string
}

func (b *dataBlock) declare(t *tracer, s *lang.Declare) error {
	x, err := b.load(t, s)
	if err != nil {
		return err
	}
	if err := b.bindStatedSizes(t, s); err != nil {
		return err
	}
	if err := b.bindColumns(t, s, &x); err != nil {
		return err
	}
	// Labels are counted in the rows that are kept, unless the rows are the labels.
	if listsLabels(s) {
		err = b.bindLabels(t, s, &x)
	}
	if err == nil {
		err = b.bindSizes(t, s, &x)
	}
	if err == nil && s.Type.Name == "index" && !listsLabels(s) {
		err = b.bindLabels(t, s, &x)
	}
	if err != nil {
		return err
	}
	if c, name := b.carried, s.Name.Name; c.counts(x.axes.At(0)) &&
		(x.from.Array != nil || b.set[name].Valid() || slices.Contains(c.supplied, name)) {
		c.fill(&x, b.trained.byName[name])
	}
	v := b.define(t, s.Name.Name, x.value, x.place)
	if x.levels != nil && x.levels.Index == v.name {
		x.levels.IndexAxes = x.axes
	}
	if n, _ := x.Array.Float(); s.Type.Name == "int" && x.Array.Rank() == 0 && isWhole(n) {
		v.value.length = &model.Dim{Name: v.name, Length: int(n), Source: "from " + x.place(0), Rows: b.rows[v.name]}
		v.value.lineage = nil
	}
	if v.hasGaps() && x.from.Array == nil && len(*t.gaps) > 0 {
		v.column = inheritedGaps(v, *t.gaps)
	} else if v.hasGaps() && !b.drawn[v.name] {
		b.note("%s has no value for %d of its %d elements", v.name, countNaN(x.Array), x.Array.Size())
	}
	b.declarations = append(b.declarations, s)
	return nil
}

// define makes a variable of declared data.
func (b *dataBlock) define(t *tracer, name string, x value, place func(int) string) *variable {
	x.length, x.count, x.lineage, x.crossed = nil, nil, nil, nil
	if t.statistics != nil {
		x.lineage = &lineage{columns: []string{name}, ofOutcome: b.program.isOutcome(name), isNew: b.renewed[name]}
	}
	v := t.define(name, x)
	v.column = &column{place: place, missing: model.HasNaN(x.Array)}
	return v
}

func (b *dataBlock) load(t *tracer, s *lang.Declare) (x loaded, err error) {
	if set, ok := b.set[s.Name.Name]; ok {
		source := "--set"
		if b.renewed[s.Name.Name] && model.HasNaN(set) {
			source = "a column that the new rows lack"
		}
		return loaded{value: array(set), place: func(int) string { return source }}, nil
	}
	columns, err := b.columns(s)
	if err != nil {
		return x, err
	}
	if columns == nil {
		x.value, err = t.array(s.Default)
		if err == nil && s.Type.Name == "index" {
			err = needLevels(x.value, s.Default)
		}
		x.origin, x.place = nil, func(int) string { return "its default" }
		return x, err
	}
	first, k := columns[0], len(columns)
	places := make([]func(int) string, k)
	for j, column := range columns {
		places[j] = column.Places()
		if column.Warning != "" {
			b.note("%s", column.Warning)
		}
	}
	x = loaded{value: array(ad.Const(first.Numbers, first.Shape...)), from: first, place: places[0]}
	if k > 1 || s.From != nil && len(sizesOf(s.Type)) == 2 && len(first.Shape) == 1 {
		matrix := make([]float64, model.Product(len(first.Numbers), k))
		for i := range first.Numbers {
			for j, column := range columns {
				matrix[i*k+j] = column.Numbers[i]
			}
		}
		x.Array = ad.Const(matrix, len(first.Numbers), k)
		x.place = func(i int) string { return places[i%k](i / k) }
	}
	return x, nil
}

func (b *dataBlock) checkType(t *tracer, s *lang.Declare) (err error) {
	defer model.Limited(s, &err)
	v := b.scope.byName[s.Name.Name]
	if s.Type.Name == "index" {
		return nil
	}
	d, err := t.declared(s.Type)
	if err != nil {
		return err
	}
	v.typed.Type = d.set
	err = d.set.Check(v.value.Array)
	if fault, ok := errors.AsType[*stdlib.DomainError](err); ok {
		return lang.Errorf(s.Type, "%s is %s, but %s",
			v.element(fault.Element), model.FormatNumber(fault.Value), fault.Need).
			WithHelp("correct the data or the type, or drop such rows with keep")
	}
	return err
}
