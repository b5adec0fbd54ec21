package model

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A value is the result of an expression, with what is known of it beyond its numbers.
type value struct {
	stdlib.Value
	label  *lang.String // set, alone, for a quoted label
	axes   []*size      // nil, or for each axis its named size or nil
	levels *size        // set if the numbers are positions among this size's labels
	origin *origin      // set if it is a variable, or part of one
	factor bool         // it is diag(v) or a Cholesky factor, for which * is likely a slip
	rows   *rowMap      // set if its elements belong to rows of the data, though no axis need say so
	order  orderFacts
}

func array(x ad.Value) value { return value{Value: stdlib.Value{Array: x}} }

func (v value) axis(i int) *size {
	if v.axes == nil {
		return nil
	}
	return v.axes[i]
}

// shapedLike gives v the named sizes, and the rows, of the first of others that has its shape.
func (v value) shapedLike(others ...value) value {
	for _, other := range others {
		if !v.Array.Valid() || !slices.Equal(v.Array.Shape(), other.Array.Shape()) {
			continue
		}
		if v.axes == nil {
			v.axes = other.axes
		}
		v.rows = cmp.Or(v.rows, other.rows)
	}
	return v
}

// A size is a named length, such as N. One that index(J) binds has a label for each position.
type size struct {
	name   string
	length int
	source string // what fixed the length, for messages
	// rowPlace is set if it counts the rows of some data, and says where each is.
	rowPlace func(row int) string

	labels []string
	index  *variable // the first variable whose values are these labels
	listed bool      // the model gives the labels and their order
	// ordered says that the order of the labels means something: they are listed, or have one of their own.
	ordered bool
	// elsewhere counts the labels that only other groups have, if the data is one group of rows.
	elsewhere int
	// wholeColumns has the labels of each column that these were read from, if the data is one group of its rows.
	wholeColumns [][]string
}

// inSomeGroup reports whether the data is one group of rows, and any of the groups has the label.
func (s *size) inSomeGroup(label string) bool {
	return s != nil && slices.ContainsFunc(s.wholeColumns, func(labels []string) bool { return slices.Contains(labels, label) })
}

// sorted puts labels in the order of the whole columns, which one group's rows may be too few to show.
func (s *size) sorted(labels []string) (sorted []string, ordered bool) {
	all, ordered := data.SortLabels(slices.Concat(labels, slices.Concat(s.wholeColumns...)))
	if !ordered {
		return data.SortLabels(labels)
	}
	wanted := positionsOf(labels)
	return slices.DeleteFunc(all, func(label string) bool {
		_, ok := wanted[label]
		return !ok
	}), true
}

// positional reports whether the labels are 1, 2, and so on.
func (s *size) positional() bool {
	for i, label := range s.labels {
		if n, err := strconv.ParseFloat(label, 64); err != nil || n != float64(i+1) {
			return false
		}
	}
	return true
}

// confusable reports whether a number could be taken for a label as well as for a position.
func (s *size) confusable() bool {
	return s != nil && !s.positional() && !slices.ContainsFunc(s.labels, func(label string) bool {
		_, err := strconv.ParseFloat(label, 64)
		return err != nil
	})
}

// position returns where a quoted label stands, from 1.
func (s *size) position(label *lang.String) (ad.Value, error) {
	if s == nil || s.labels == nil {
		err := lang.Errorf(label, "%q is a label, but there are no labels here", label.Value)
		if _, fault := data.ParseDate(label.Value); fault == nil {
			return ad.Value{}, err.WithHelp("for the day, write date(%q)", label.Value)
		}
		return ad.Value{}, err.WithHelp("labels come from data that is declared like g: index(J)[N]")
	}
	if i := slices.Index(s.labels, label.Value); i >= 0 {
		return ad.Scalar(float64(i + 1)), nil
	}
	return ad.Value{}, suggest(lang.Errorf(label, "%s has no label %q", s.index.name, label.Value), label.Value, s.labels)
}

// An origin says which elements of a variable a value consists of.
type origin struct {
	variable *variable
	// part returns the position in the variable of each element. It is nil for the whole variable.
	part func() ad.Value
}

func (o *origin) positions() ad.Value {
	if o.part != nil {
		return o.part()
	}
	whole := o.variable.value.Array
	return counting(0, whole.Size()).Reshape(whole.Shape()...)
}

// positionsOf returns the positions of a part, at a cost that does not grow with the whole variable.
func (o *origin) positionsOf(part selection) ad.Value {
	if o.part != nil {
		return part.of(o.part())
	}
	positions := make([]float64, len(part.index))
	for i, at := range part.index {
		positions[i] = float64(at)
	}
	return ad.Vector(positions...).Split(part.loop, part.shape...)
}

// counting returns the n whole numbers from first.
func counting(first float64, n int) ad.Value {
	if n > ad.MaxSize {
		panic(ad.ErrTooLarge)
	}
	x := make([]float64, n)
	for i := range x {
		x[i] = first + float64(i)
	}
	return ad.Vector(x...)
}

func isWhole(x float64) bool { return x == math.Trunc(x) && !math.IsInf(x, 0) }

// isNaN returns 1 where x is NaN, and 0 elsewhere.
func isNaN(x ad.Value) ad.Value { return not(x.Equal(x)) }

func not(x ad.Value) ad.Value { return ad.Scalar(1).Sub(x) }

func hasNaN(x ad.Value) bool { return slices.ContainsFunc(x.Floats(), math.IsNaN) }
