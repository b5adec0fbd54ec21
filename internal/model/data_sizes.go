package model

import (
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
)

// bindSizes matches the shape of x with the declared sizes, and binds those that are new.
func (b *dataBlock) bindSizes(t *tracer, s *lang.Declare, x *loaded) error {
	sizes, shape := sizesOf(s.Type), slices.Clone(x.Array.Shape())
	told := len(sizes) // how many axes the value tells the length of
	switch n := x.Array.Size(); {
	case len(shape) == len(sizes):
	case len(shape) == 0 && x.from.Array == nil && !slices.ContainsFunc(sizes, func(e lang.Expr) bool { return b.isUnbound(t, e) }):
		d, err := t.declared(s.Type) // a default or a setting fills the array
		if err == nil {
			x.Array, x.axes = x.Array.Broadcast(d.shape...), d.axes
		}
		return err
	case n == 1:
		shape = slices.Repeat([]int{1}, len(sizes))
	case n == 0 && len(shape) < len(sizes):
		told, shape = len(shape), append(shape, make([]int, len(sizes)-len(shape))...) // [] says nothing of inner sizes
	default:
		return rankError(s, x)
	}
	x.Array, x.axes = x.Array.Reshape(shape...), make([]*size, len(sizes))
	for axis, e := range sizes {
		if b.isUnbound(t, e) {
			defineSize(t, e.(*lang.Name).Name, shape[axis], fmt.Sprintf("%s has %d", s.Name.Name, shape[axis]))
		}
		n, err := t.length(e)
		if err != nil {
			return err
		}
		named := t.namedSize(e)
		x.axes[axis] = named
		if axis == 0 {
			b.noteRows(named, x)
		}
		switch {
		case axis >= told:
			shape[axis] = n
			x.Array = x.Array.Reshape(slices.Clone(shape)...)
		case named != nil && named.index != nil && x.from.Array != nil:
			if err := b.matchByLabel(s, x, axis); err != nil {
				return err
			}
		case b.kept[named] != nil && shape[axis] == b.kept[named].before:
			x.Array, x.place = takeAlong(x.Array, x.place, axis, b.kept[named].rows)
		case b.kept[named] != nil && x.from.Array != nil:
			return sizeError(s, e, x, b.kept[named].before, named)
		}
		if x.Array.Shape()[axis] != n {
			return sizeError(s, e, x, n, named)
		}
	}
	return nil
}

// noteRows makes a size without labels count the rows of x, unless it counts those of earlier data.
func (b *dataBlock) noteRows(named *size, x *loaded) {
	if named == nil || named.rowPlace != nil || named.index != nil || x.from.Array == nil || len(x.from.Shape) == 0 {
		return
	}
	named.rowPlace = x.from.RowPlaces()
	if left := b.kept[named]; left != nil {
		named.rowPlace = keepingRows(named.rowPlace, left.rows)
	}
}

func rankError(s *lang.Declare, x *loaded) error {
	err := lang.Errorf(s.Type, "%s is declared as %s, but %s", s.Name.Name, quoted(s.Type), x.holds())
	switch rank := x.Array.Rank(); {
	case rank == 1 && len(s.Type.Sizes) == 2 && x.from.Array != nil:
		return err.WithHelp(`to make a matrix of several columns, add from ["a", "b"]`)
	case rank == 1 && s.Type.Sizes == nil:
		return err.WithHelp("give it a size: %s: %s[N]", s.Name.Name, quoted(s.Type))
	}
	return err.WithHelp("write one size for each axis, as in real[N] or real[N, K]")
}

func (x *loaded) holds() string {
	if x.from.Array == nil {
		return "its value is " + describeShape(x.Array.Shape(), nil)
	}
	return fmt.Sprintf("in %s it is %s", x.from.table.name, describeShape(x.Array.Shape(), nil))
}

func sizeError(s *lang.Declare, e lang.Expr, x *loaded, n int, named *size) error {
	expected := ""
	if _, literal := e.(*lang.Number); !literal {
		expected = fmt.Sprintf(" with %s = %d", quoted(e), n)
	}
	if named != nil && named.source != "" {
		expected += " (" + named.source + ")"
	}
	return lang.Errorf(e, "sizes differ: %s is declared as %s%s, but %s", s.Name.Name, quoted(s.Type), expected, x.holds())
}

func (b *dataBlock) isUnbound(t *tracer, e lang.Expr) bool {
	name, ok := e.(*lang.Name)
	return ok && t.scope.byName[name.Name] == nil
}

// bindStatedSizes defines those new sizes of a declaration that a setting or the data states.
func (b *dataBlock) bindStatedSizes(t *tracer, s *lang.Declare) error {
	for _, name := range sizeNames(s.Type) {
		n, source, stated := b.tables.statedSize(name)
		if x, isSet := b.set[name]; isSet {
			if n, source, stated = math.NaN(), "--set", true; x.Rank() == 0 {
				n = x.Floats()[0]
			}
		}
		switch {
		case !stated || t.scope.byName[name] != nil:
		case !isWhole(n) || n < 0 || n > ad.MaxSize:
			return lang.Errorf(s.Type, "%s is a size, which is a whole number from 0 to %d, but %s gives it as %s", name, ad.MaxSize, source, formatNumber(n))
		default:
			defineSize(t, name, int(n), source+" says so")
		}
	}
	return nil
}

func defineSize(t *tracer, name string, n int, source string) {
	t.define(name, array(ad.Scalar(float64(n)))).size = &size{name: name, length: n, source: source}
}
