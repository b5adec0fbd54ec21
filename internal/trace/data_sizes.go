package trace

import (
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// bindSizes matches the shape of x with the declared sizes, and binds those that are new.
func (b *dataBlock) bindSizes(t *tracer, s *lang.Declare, x *loaded) error {
	sizes, shape := sizesOf(s.Type), slices.Clone(x.Array.Shape())
	told := len(sizes) // how many axes the value tells the length of
	switch n := x.Array.Size(); {
	case len(shape) == len(sizes):
	case len(shape) == 0 && x.from.Array == nil &&
		!slices.ContainsFunc(sizes, func(e lang.Expr) bool { return b.isUnbound(e) }):
		d, err := t.declared(s.Type) // a default or a setting fills the array
		if err == nil {
			x.Array, x.axes = x.Array.Broadcast(d.shape...), d.axes
			for axis, e := range sizes {
				x.axes[axis] = b.dimOf(e, d.shape[axis], d.axes[axis])
			}
		}
		return err
	case n == 1:
		shape = slices.Repeat([]int{1}, len(sizes))
	case n == 0 && len(shape) < len(sizes):
		told, shape = len(shape), append(shape, make([]int, len(sizes)-len(shape))...) // [] says nothing of inner sizes
	default:
		return rankError(s, x)
	}
	own := x.axes
	x.Array, x.axes = x.Array.Reshape(shape...), make(model.Axes, len(sizes))
	for axis, e := range sizes {
		if b.isUnbound(e) {
			b.defineSize(t, e.(*lang.Name).Name, shape[axis], fmt.Sprintf("%s has %d", s.Name.Name, shape[axis]))
		}
		n, named, err := t.length(e)
		if err != nil {
			return err
		}
		named = b.dimOf(e, n, named)
		x.axes[axis] = named
		if axis == 0 {
			b.noteRows(named, x)
		}
		switch {
		case axis >= told:
			shape[axis] = n
			x.Array = x.Array.Reshape(slices.Clone(shape)...)
		case named.IsLabelled() && x.from.Array != nil:
			if err := b.matchByLabel(s, x, axis); err != nil {
				return err
			}
		case b.carried.counts(named) && x.from.Array != nil && shape[axis] == b.carried.fresh:
			b.carried.makeRoom(x)
		case b.carried.counts(named) && x.from.Array != nil:
			return sizeError(s, e, x, b.carried.fresh, named)
		case b.kept[named] != nil && shape[axis] == b.kept[named].before:
			x.Array, x.place = takeAlong(x.Array, x.place, axis, b.kept[named].rows)
		case b.kept[named] != nil && x.from.Array != nil:
			return sizeError(s, e, x, b.kept[named].before, named)
		}
		if x.Array.Shape()[axis] != n {
			return sizeError(s, e, x, n, named)
		}
		if d := own.At(axis); d.HasBases() && d.Length == n {
			x.axes[axis] = named.WithBases(d.Bases)
		}
	}
	return nil
}

// dimOf returns the Dim of a size that has been evaluated. Data whose sizes are written as one number shares one.
func (b *dataBlock) dimOf(e lang.Expr, length int, evaluated *model.Dim) *model.Dim {
	if evaluated != nil {
		return evaluated
	}
	text := e.Where().Text()
	if b.literals[text] == nil || b.literals[text].Length != length {
		b.literals[text] = &model.Dim{Length: length, Rows: b.rows[text]}
	}
	return b.literals[text]
}

// noteRows makes a size without labels count the rows of x, unless it counts those of earlier data.
func (b *dataBlock) noteRows(named *model.Dim, x *loaded) {
	if named.RowPlace != nil || named.IsLabelled() || x.from.Array == nil || len(x.from.Shape) == 0 {
		return
	}
	named.RowPlace = x.from.RowPlaces()
	if b.carried.counts(named) {
		named.RowPlace = b.carried.rowPlaces(named.RowPlace)
	}
	if left := b.kept[named]; left != nil {
		named.RowPlace = keepingRows(named.RowPlace, left.rows)
	}
}

func rankError(s *lang.Declare, x *loaded) error {
	err := lang.Errorf(s.Type, "%s is declared as %s, but %s", s.Name.Name, model.Quoted(s.Type), x.holds())
	switch rank := x.Array.Rank(); {
	case rank == 1 && len(s.Type.Sizes) == 2 && x.from.Array != nil:
		return err.WithHelp(`to make a matrix of several columns, add from ["a", "b"]`)
	case rank == 1 && s.Type.Sizes == nil:
		return err.WithHelp("give it a size: %s: %s[N]", s.Name.Name, model.Quoted(s.Type))
	}
	return err.WithHelp("write one size for each axis, as in real[N] or real[N, K]")
}

func (x *loaded) holds() string {
	if x.from.Array == nil {
		return "its value is " + model.Axes{}.Describe(x.Array.Shape())
	}
	return fmt.Sprintf("in %s it is %s", x.from.table.name, model.Axes{}.Describe(x.Array.Shape()))
}

func sizeError(s *lang.Declare, e lang.Expr, x *loaded, n int, named *model.Dim) error {
	expected := ""
	if _, literal := e.(*lang.Number); !literal {
		expected = fmt.Sprintf(" with %s = %d", model.Quoted(e), n)
	}
	if named.Source != "" {
		expected += " (" + named.Source + ")"
	}
	return lang.Errorf(e, "sizes differ: %s is declared as %s%s, but %s",
		s.Name.Name, model.Quoted(s.Type), expected, x.holds())
}

func (b *dataBlock) isUnbound(e lang.Expr) bool {
	name, ok := e.(*lang.Name)
	return ok && b.scope.byName[name.Name] == nil
}

// bindStatedSizes defines those new sizes of a declaration that a setting or the data states.
func (b *dataBlock) bindStatedSizes(t *tracer, s *lang.Declare) error {
	for _, name := range sizeNames(s.Type) {
		n, source, stated := b.tables.statedSize(name)
		if x, isSet := b.set[name]; isSet {
			n, source, stated = math.NaN(), "--set", true
			if x.Rank() == 0 {
				n = x.Floats()[0]
			}
		}
		switch {
		case !stated || b.scope.byName[name] != nil:
		case !isWhole(n) || n < 0 || n > ad.MaxSize:
			return lang.Errorf(s.Type, "%s is a size, which is a whole number from 0 to %d, but %s gives it as %s",
				name, ad.MaxSize, source, model.FormatNumber(n))
		default:
			b.defineSize(t, name, int(n), source+" says so")
		}
	}
	return nil
}

func (b *dataBlock) defineSize(t *tracer, name string, n int, source string) *model.Dim {
	x := array(ad.Scalar(float64(n)))
	x.length = &model.Dim{Name: name, Length: n, Source: source, Rows: b.rows[name]}
	t.define(name, x)
	return x.length
}

// sizeNamed returns the Dim that an expression names, or nil.
func (b *dataBlock) sizeNamed(e lang.Expr) *model.Dim {
	if name, ok := e.(*lang.Name); ok && b.scope.byName[name.Name] != nil {
		return b.scope.byName[name.Name].size()
	}
	return nil
}

func (b *dataBlock) resize(size *model.Dim, length int) {
	size.Length = length
	v := b.scope.byName[size.Name]
	v.value.Array, v.value.count = ad.Scalar(float64(length)), nil
}
