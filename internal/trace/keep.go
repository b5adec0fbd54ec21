package trace

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// kept is what is left of a size, for the arrays that are declared after a keep.
type kept struct {
	before int
	rows   []int
}

func (b *dataBlock) keep(t *tracer, s *lang.Keep) error {
	cond, err := t.condition(s.Cond)
	if err != nil {
		return err
	}
	if err := refuseRank(cond); err != nil {
		return err
	}
	named, err := rowsOf(s, cond)
	if err != nil {
		return err
	}
	var rows []int
	for i, holds := range cond.Array.Floats() {
		if math.IsNaN(holds) {
			return undecided(t, s, i, named.Length)
		}
		if holds == 1 {
			rows = append(rows, i)
		}
	}
	if rows == nil && named.Length > 0 {
		return lang.Errorf(s.Cond, "this keeps none of the %d rows", named.Length)
	}
	b.note("keep %s dropped %d of %d rows", model.Quoted(s.Cond), named.Length-len(rows), named.Length)
	if named.IsLabelled() {
		return lang.Errorf(s.Cond, "keep drops rows, but this has one value for each label of %s", named.Index).
			WithHelp("index it by [%s] to drop the rows of those groups", named.Index)
	}
	for _, d := range b.declarations {
		if args := d.Type.Args; d.Type.Name == "int" && len(args) == 2 && model.Quoted(args[0]) == "1" &&
			b.sizeNamed(args[1]) == named && len(rows) < named.Length {
			return lang.Errorf(s.Cond,
				"%s holds positions from 1 to %s, which would point to other rows once these are dropped",
				d.Name.Name, named.Name).
				WithHelp("give the rows labels, and declare %s as an index", d.Name.Name)
		}
	}
	b.drop(named, rows)
	for _, v := range b.scope.variables {
		if size := v.size(); size.IsLabelled() && !size.Listed {
			b.dropUnusedLabels(size)
		}
	}
	return b.checkKeptDesigns(t, s, named)
}

// rowsOf returns the size that a condition has a value for each of.
func rowsOf(s *lang.Keep, cond value) (*model.Dim, error) {
	if size := cond.axes.At(0).Root(); cond.Array.Rank() == 1 && isNamed(size) && size.Length == cond.Array.Size() {
		return size, nil
	}
	return nil, lang.Errorf(s.Cond,
		"keep needs a 0 or 1 for each row of data with a named size, such as N, but this is %s",
		cond.describe())
}

// undecided reports a row on which a condition has met a missing value.
func undecided(t *tracer, s *lang.Keep, row, rows int) error {
	for _, gap := range *t.gaps {
		if numbers := gap.Array.Floats(); len(numbers) == rows && math.IsNaN(numbers[row]) {
			return lang.Errorf(s.Cond, "%s is missing, so this cannot say whether to keep the row",
				gap.subject(s.Cond, row)).
				WithHelp("to drop such rows, write keep not missing(%s) and ...", gap.origin.variable.name)
		}
	}
	return missingError(s.Cond, t.gaps)
}

// drop leaves only the given rows in every array of a size.
func (b *dataBlock) drop(named *model.Dim, rows []int) {
	named.RowPlace = keepingRows(named.RowPlace, rows)
	for _, v := range b.scope.variables {
		for axis, n := range v.whole().Array.Shape() {
			// An axis that follows from the rows, and is as long, lines up with them, as that of a lagged column does.
			if d := v.value.axes.At(axis); d.Root() != named || n != named.Length || d != named && axis > 0 {
				continue
			}
			v.value.axes = slices.Clone(v.value.axes)
			v.value.axes[axis] = named
			if v.column == nil {
				v.value.Array, _ = takeAlong(v.value.Array, nil, axis, rows)
			} else {
				x, place := takeAlong(v.value.Array, v.column.place, axis, rows)
				v.value.Array, v.column = x, &column{place: place, missing: v.column.missing && model.HasNaN(x)}
			}
			v.value.rows = nil
		}
	}
	left := &kept{before: named.Length, rows: slices.Clone(rows)}
	if earlier := b.kept[named]; earlier != nil {
		left.before = earlier.before
		for i, row := range rows {
			left.rows[i] = earlier.rows[row]
		}
	}
	b.kept[named] = left
	b.resize(named, len(rows))
}

func (b *dataBlock) dropUnusedLabels(named *model.Dim) {
	used := make([]bool, named.Length)
	for _, v := range b.scope.variables {
		if v.value.levels == named {
			for _, position := range v.value.Array.Floats() {
				if !math.IsNaN(position) {
					used[int(position)-1] = true
				}
			}
		}
	}
	var labels []string
	for i, label := range named.Labels {
		if used[i] || slices.Contains(b.subscripts, label) && inSomeGroup(named, label) {
			labels = append(labels, label)
		}
	}
	if len(labels) == named.Length {
		return
	}
	if !named.Ordered {
		labels, named.Ordered = data.SortLabels(labels) // those that spoil the order may be gone
	}
	rows, positions := make([]int, len(labels)), model.PositionsOf(named.Labels)
	for i, label := range labels {
		rows[i] = positions[label]
	}
	b.drop(named, rows)
	b.relabel(named, labels)
}

// takeAlong selects items along one axis of a constant, and keeps track of where
// its elements came from. The item -1 is one of missing values, from nowhere.
func takeAlong(x ad.Value, place func(int) string, axis int, items []int) (ad.Value, func(int) string) {
	shape, numbers := slices.Clone(x.Shape()), x.Floats()
	inner, length := model.Product(shape[axis+1:]...), shape[axis]
	shape[axis] = len(items)
	taken, gap := make([]float64, 0, model.Product(shape...)), slices.Repeat([]float64{math.NaN()}, inner)
	for outer := range model.Product(shape[:axis]...) {
		for _, item := range items {
			if item < 0 {
				taken = append(taken, gap...)
			} else {
				taken = append(taken, numbers[(outer*length+item)*inner:][:inner]...)
			}
		}
	}
	return ad.Const(taken, shape...), func(i int) string {
		item := items[i/inner%len(items)]
		if item < 0 {
			return ""
		}
		return place((i/inner/len(items)*length+item)*inner + i%inner)
	}
}
