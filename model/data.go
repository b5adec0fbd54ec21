package model

import (
	"errors"
	"fmt"
	"math"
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
	labelColumns map[*size]string // the column that each set of labels was read from
	notes        []string
}

func (*dataBlock) noise(*tracer) stdlib.Noise { return nil }

func (*dataBlock) tilde(_ *tracer, s *lang.Tilde) error {
	return lang.Errorf(s, "~ cannot stand in the data block")
}

// run traces the block. Types are checked at its end, when keep has dropped what it will.
func (b *dataBlock) run(t *tracer, body []lang.Stmt) error {
	t.block = b
	for _, s := range body {
		t.gaps = new([]value)
		if err := b.statement(t, s); err != nil {
			return err
		}
		b.inheritGaps(t)
	}
	for _, s := range b.declarations {
		if err := b.checkType(t, s); err != nil {
			return err
		}
	}
	for _, v := range t.scope.variables {
		// Any whole number of the data can serve as a named size.
		if x := v.whole().Array; v.size == nil && x.Valid() && x.Rank() == 0 && isWhole(x.Floats()[0]) {
			v.size = &size{name: v.name, length: int(x.Floats()[0])}
		}
	}
	return nil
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

// inheritGaps marks what has just been computed from missing values as missing too.
func (b *dataBlock) inheritGaps(t *tracer) {
	for _, v := range t.scope.variables {
		if len(*t.gaps) == 0 || v.column != nil || !v.value.Array.Valid() || !hasNaN(v.whole().Array) {
			continue
		}
		gaps, size := *t.gaps, v.value.Array.Size()
		v.column = &column{missing: true, place: func(i int) string {
			gap := gaps[0]
			at := slices.IndexFunc(gap.Array.Floats(), math.IsNaN)
			for _, other := range gaps {
				if numbers := other.Array.Floats(); len(numbers) == size && math.IsNaN(numbers[i]) {
					gap, at = other, i
				}
			}
			return "computed from " + gap.subject(nil, at)
		}}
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
	v := &variable{name: s.Name.Name, frame: t.frame}
	if s.Type.Name == "index" {
		if err := b.bindLabels(t, s, v, &x); err != nil {
			return err
		}
	}
	if err := b.bindSizes(t, s, &x); err != nil {
		return err
	}
	v.value, v.column = x.value, &column{place: x.place, missing: hasNaN(x.Array)}
	t.scope.add(v)
	if n, fixed := x.Array.Float(); fixed && x.Array.Rank() == 0 && isWhole(n) {
		v.size = &size{name: v.name, length: int(n), source: "the data says so"}
	}
	b.declarations = append(b.declarations, s)
	return nil
}

func (b *dataBlock) load(t *tracer, s *lang.Declare) (x loaded, err error) {
	if set, ok := b.set[s.Name.Name]; ok {
		return loaded{value: array(set)}, nil
	}
	var columns []found
	for _, name := range columnsOf(s) {
		f, err := b.tables.find(s, name)
		switch {
		case err != nil:
			return x, err
		case f.Array == nil && s.Default != nil && columns == nil:
			x.value, err = t.array(s.Default)
			x.origin = nil
			return x, err
		case f.Array == nil:
			return x, b.tables.absent(s, name)
		case len(s.From) > 1 && (len(f.Shape) != 1 || columns != nil && f.Shape[0] != columns[0].Shape[0] || f.Labels != nil):
			return x, lang.Errorf(name, "the columns of a matrix must be equally long lists of numbers, but %s is not", name.Value)
		case f.Warning != "":
			b.notes = append(b.notes, f.Warning)
		}
		columns = append(columns, f)
	}
	first, k := columns[0], len(columns)
	x = loaded{value: array(ad.Const(first.Numbers, first.Shape...)), from: first, place: first.Place}
	if k > 1 || s.From != nil && len(sizesOf(s.Type)) == 2 && len(first.Shape) == 1 {
		matrix := make([]float64, product([]int{len(first.Numbers), k}))
		for i := range matrix {
			matrix[i] = columns[i%k].Numbers[i/k]
		}
		x.Array = ad.Const(matrix, len(first.Numbers), k)
		x.place = func(i int) string { return columns[i%k].Place(i / k) }
	}
	return x, nil
}

// bindSizes matches the shape of x with the declared sizes, and binds those that are new.
func (b *dataBlock) bindSizes(t *tracer, s *lang.Declare, x *loaded) error {
	sizes, shape := sizesOf(s.Type), x.Array.Shape()
	if len(shape) != len(sizes) {
		switch n := x.Array.Size(); {
		case len(shape) == 0 && x.from.Array == nil && !slices.ContainsFunc(sizes, func(e lang.Expr) bool { return b.isUnbound(t, e) }):
			d, err := t.declared(s.Type) // a default or a setting fills the array
			x.Array, x.axes = x.Array.Broadcast(d.shape...), d.axes
			return err
		case n == 1:
			shape = slices.Repeat([]int{1}, len(sizes))
		case n == 0 && len(shape) < len(sizes):
			shape = slices.Concat(shape, slices.Repeat([]int{-1}, len(sizes)-len(shape))) // [] says nothing of inner sizes
		default:
			return lang.Errorf(s.Type, "%s is declared as %s, but %s", s.Name.Name, quoted(s.Type), x.holds()).
				WithHelp("write its sizes in brackets, as in %s: real[N]", s.Name.Name)
		}
	}
	shape, x.axes = slices.Clone(shape), make([]*size, len(sizes))
	for axis, e := range sizes {
		if b.isUnbound(t, e) {
			if _, err := b.bindSize(t, e.(*lang.Name), max(shape[axis], 0), fmt.Sprintf("%s has %d", s.Name.Name, shape[axis])); err != nil {
				return err
			}
		}
		n, err := t.length(e)
		if err != nil {
			return err
		}
		if x.axes[axis] = t.namedSize(e); shape[axis] < 0 {
			shape[axis] = n
		}
		if named := x.axes[axis]; axis == 0 && named != nil && named.labels != nil && x.from.Array != nil {
			x.Array = x.Array.Reshape(append(shape[:1:1], x.Array.Shape()[min(1, x.Array.Rank()):]...)...)
			if err := b.matchByLabel(s, x, named); err != nil {
				return err
			}
			shape[0] = x.Array.Shape()[0]
		} else if named != nil && b.kept[named] != nil && shape[axis] == b.kept[named].before {
			x.Array = x.Array.Reshape(shape...)
			x.Array, x.place = takeAlong(x.Array, x.place, axis, b.kept[named].rows)
			shape[axis] = n
		}
		if shape[axis] != n {
			return sizeError(s, e, x, n)
		}
	}
	x.Array = x.Array.Reshape(shape...)
	return nil
}

func (x *loaded) holds() string {
	if x.from.Array == nil {
		return "its value is " + describeShape(x.Array.Shape(), nil)
	}
	return fmt.Sprintf("in %s it is %s", x.from.table.name, describeShape(x.Array.Shape(), nil))
}

func sizeError(s *lang.Declare, e lang.Expr, x *loaded, n int) error {
	expected := ""
	if _, literal := e.(*lang.Number); !literal {
		expected = fmt.Sprintf(" with %s = %d", quoted(e), n)
	}
	if i := slices.IndexFunc(x.axes, func(named *size) bool { return named != nil && named.name == quoted(e) && named.source != "" }); i >= 0 {
		expected += " (" + x.axes[i].source + ")"
	}
	return lang.Errorf(e, "sizes differ: %s is declared as %s%s, but %s", s.Name.Name, quoted(s.Type), expected, x.holds())
}

func (b *dataBlock) isUnbound(t *tracer, e lang.Expr) bool {
	name, ok := e.(*lang.Name)
	return ok && t.scope.byName[name.Name] == nil
}

// bindSize defines a size by its first use, unless a setting or the data states it.
func (b *dataBlock) bindSize(t *tracer, name *lang.Name, n int, source string) (*size, error) {
	stated, table, ok := b.tables.statedSize(name.Name)
	if x, isSet := b.set[name.Name]; isSet {
		if stated, ok = x.Float(); !ok || x.Rank() > 0 {
			stated, ok = math.NaN(), true
		}
		table = "--set"
	}
	if ok && (!isWhole(stated) || stated < 0 || stated > ad.MaxSize) {
		return nil, lang.Errorf(name, "%s is a size, but %s gives it as %s", name.Name, table, formatNumber(stated))
	}
	if ok {
		n, source = int(stated), table+" says so"
	}
	v := t.define(name.Name, array(ad.Scalar(float64(n))))
	v.size = &size{name: name.Name, length: n, source: source}
	return v.size, nil
}

func (b *dataBlock) checkType(t *tracer, s *lang.Declare) error {
	v := t.scope.byName[s.Name.Name]
	if v.column.missing {
		missing := int(isNaN(v.value.Array).Sum().Floats()[0])
		b.notes = append(b.notes, fmt.Sprintf("%d of the %d values of %s are missing", missing, v.value.Array.Size(), v.name))
	}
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
		return lang.Errorf(s.Type, "%s is %s, but %s", v.element(fault.Element), formatNumber(fault.Value), fault.Need)
	}
	return err
}
