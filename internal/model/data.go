package model

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// dataBlock binds declarations to the data.
type dataBlock struct {
	tables       tables
	set          map[string]ad.Value // values that replace the data's
	declarations []*lang.Declare
	kept         map[*size]*kept
	labelColumns map[*size][]labelColumn // the columns that each set of labels was read from
	madeFrom     map[string][]*size      // the sizes that each computed name owes something to
	subscripts   []string                // the labels that the model indexes by, as in a["x"]
	notes        []string
}

func (b *dataBlock) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(b.notes, text) {
		b.notes = append(b.notes, text)
	}
}

func (*dataBlock) noise(*tracer) stdlib.Noise { return nil }

func (*dataBlock) tilde(_ *tracer, s *lang.Tilde) error {
	return lang.Errorf(s, "~ cannot stand in the data block")
}

// run traces the block. Types are checked at its end, when keep has dropped what it will.
func (b *dataBlock) run(t *tracer, body []lang.Stmt) error {
	t.block, b.kept, b.labelColumns, b.madeFrom = b, map[*size]*kept{}, map[*size][]labelColumn{}, map[string][]*size{}
	if err := b.findAll(body); err != nil {
		return err
	}
	for _, table := range b.tables {
		b.notes = append(b.notes, table.Notes...)
	}
	for _, s := range labelsFirst(body) {
		t.gaps = new([]value)
		if err := b.statement(t, s); err != nil {
			return err
		}
		b.describeComputed(t, s)
	}
	var faults []error
	for _, s := range b.declarations {
		faults = append(faults, b.checkType(t, s))
	}
	return together(faults)
}

// together returns the first few of the errors that are not nil, as one.
func together(faults []error) error {
	const most = 10
	var list lang.Errors
	for _, err := range faults {
		if placed := new(lang.Error); errors.As(err, &placed) {
			list = append(list, placed)
		} else if err != nil {
			return err
		}
	}
	if list == nil {
		return nil
	}
	return list[:min(len(list), most)]
}

func (b *dataBlock) statement(t *tracer, s lang.Stmt) (err error) {
	defer limited(s, &err)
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
func (b *dataBlock) describeComputed(t *tracer, s lang.Stmt) {
	sizes := b.sizesIn(t, s)
	for _, name := range definedBy(s) {
		v := t.scope.byName[name]
		if v == nil || !v.value.Array.Valid() {
			continue
		}
		x := v.whole().Array
		if _, declared := s.(*lang.Declare); !declared {
			b.madeFrom[name], v.column, v.size = slices.Concat(b.madeFrom[name], sizes), inheritedGaps(v, *t.gaps), nil
		}
		// Any whole number of the data can serve as a named size.
		if n, _ := x.Float(); v.size == nil && x.Rank() == 0 && isWhole(n) {
			v.size = &size{name: name, length: int(n)}
		}
	}
}

// definedBy returns the names that a statement declares or assigns to.
func definedBy(s lang.Stmt) (names []string) {
	lang.Walk(s, func(n lang.Node) bool {
		switch n := n.(type) {
		case *lang.Declare:
			names = append(names, n.Name.Name)
		case *lang.Assign:
			names = append(names, n.Name.Name)
		}
		return true
	})
	return slices.Compact(slices.Sorted(slices.Values(names)))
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
	v := &variable{name: s.Name.Name, frame: t.frame}
	// Labels are counted in the rows that are kept, unless the rows are the labels.
	if listsLabels(s) {
		err = b.bindLabels(t, s, v, &x)
	}
	if err == nil {
		err = b.bindSizes(t, s, &x)
	}
	if err == nil && s.Type.Name == "index" && !listsLabels(s) {
		err = b.bindLabels(t, s, v, &x)
	}
	if err != nil {
		return err
	}
	v.value, v.column = x.value, &column{place: x.place, missing: hasNaN(x.Array)}
	t.scope.add(v)
	if n, _ := x.Array.Float(); s.Type.Name == "int" && x.Array.Rank() == 0 && isWhole(n) && !v.column.missing {
		v.size = &size{name: v.name, length: int(n), source: "from " + x.place(0)}
	}
	if v.column.missing {
		b.note("%s has no value for %d of its %d elements", v.name, countNaN(x.Array), x.Array.Size())
	}
	b.declarations = append(b.declarations, s)
	return nil
}

func (b *dataBlock) load(t *tracer, s *lang.Declare) (x loaded, err error) {
	if set, ok := b.set[s.Name.Name]; ok {
		return loaded{value: array(set), place: func(int) string { return "--set" }}, nil
	}
	columns, err := b.columns(s)
	if err != nil {
		return x, err
	}
	if columns == nil {
		x.value, err = t.array(s.Default)
		x.origin, x.place = nil, func(int) string { return "its default" }
		return x, err
	}
	first, k := columns[0], len(columns)
	places := make([]func(int) string, k)
	for j, column := range columns {
		if places[j] = column.Places(); column.Warning != "" {
			b.note("%s", column.Warning)
		}
	}
	x = loaded{value: array(ad.Const(first.Numbers, first.Shape...)), from: first, place: places[0]}
	if k > 1 || s.From != nil && len(sizesOf(s.Type)) == 2 && len(first.Shape) == 1 {
		matrix := make([]float64, product([]int{len(first.Numbers), k}))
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
	defer limited(s, &err)
	v := t.scope.byName[s.Name.Name]
	if s.Type.Name == "index" {
		return nil
	}
	d, err := t.declared(s.Type)
	if err != nil {
		return err
	}
	v.set = d.set
	err = d.set.Check(v.value.Array)
	if fault := new(stdlib.DomainError); errors.As(err, &fault) {
		return lang.Errorf(s.Type, "%s is %s, but %s", v.element(fault.Element), formatNumber(fault.Value), fault.Need).
			WithHelp("correct the data or the type, or drop such rows with keep")
	}
	return err
}
