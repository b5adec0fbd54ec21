package model

import (
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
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
	named, err := rowsOf(t, s, cond)
	if err != nil {
		return err
	}
	var rows []int
	for i, holds := range cond.Array.Floats() {
		if math.IsNaN(holds) {
			return undecided(t, s, i, named.length)
		}
		if holds == 1 {
			rows = append(rows, i)
		}
	}
	if rows == nil {
		return lang.Errorf(s.Cond, "this keeps none of the %d rows", named.length)
	}
	b.notes = append(b.notes, fmt.Sprintf("keep %s dropped %d of %d rows", quoted(s.Cond), named.length-len(rows), named.length))
	if named.labels != nil {
		return lang.Errorf(s.Cond, "keep drops rows, but this has one value for each label of %s", named.index.name).
			WithHelp("index it by [%s] to drop the rows of those groups", named.index.name)
	}
	b.drop(t, named, rows)
	for _, v := range t.scope.variables {
		if v.size != nil && v.size.labels != nil && !v.size.listed {
			b.dropUnusedLabels(t, v.size)
		}
	}
	return nil
}

// rowsOf returns the size that a condition has a value for each of.
func rowsOf(t *tracer, s *lang.Keep, cond value) (*size, error) {
	if cond.Array.Rank() == 1 {
		if cond.axis(0) != nil {
			return cond.axis(0), nil
		}
		for _, v := range t.scope.variables {
			if v.column != nil && v.value.Array.Rank() > 0 && v.value.axis(0) != nil && v.value.axis(0).length == cond.Array.Size() {
				return v.value.axis(0), nil
			}
		}
	}
	return nil, lang.Errorf(s.Cond, "keep needs a 0 or 1 for each row of data with a named size, such as N, but this is %s", cond.describe())
}

// undecided reports a row on which a condition has met a missing value.
func undecided(t *tracer, s *lang.Keep, row, rows int) error {
	for _, gap := range *t.gaps {
		if numbers := gap.Array.Floats(); len(numbers) == rows && math.IsNaN(numbers[row]) {
			return lang.Errorf(s.Cond, "%s is missing, so this cannot say whether to keep the row", gap.subject(s.Cond, row)).
				WithHelp("to drop such rows, write keep not missing(%s) and ...", gap.origin.variable.name)
		}
	}
	return t.missingError(s.Cond)
}

// drop leaves only the given rows in every array of a size.
func (b *dataBlock) drop(t *tracer, named *size, rows []int) {
	for _, v := range t.scope.variables {
		for axis, n := range v.whole().Array.Shape() {
			// A computed array may have lost the name of its size.
			if v.value.axis(axis) != named && (v.value.axis(axis) != nil || axis > 0 || n != named.length || named.labels != nil) {
				continue
			}
			if v.column == nil {
				v.value.Array, _ = takeAlong(v.value.Array, nil, axis, rows)
				continue
			}
			x, place := takeAlong(v.value.Array, v.column.place, axis, rows)
			v.value.Array, v.column = x, &column{place: place, missing: v.column.missing && hasNaN(x)}
		}
	}
	left := &kept{before: named.length, rows: slices.Clone(rows)}
	if earlier := b.kept[named]; earlier != nil {
		left.before = earlier.before
		for i, row := range rows {
			left.rows[i] = earlier.rows[row]
		}
	}
	b.kept[named] = left
	resize(t, named, len(rows))
}

func (b *dataBlock) dropUnusedLabels(t *tracer, named *size) {
	used := make([]bool, named.length)
	for _, v := range t.scope.variables {
		if v.value.levels == named {
			for _, position := range v.value.Array.Floats() {
				if !math.IsNaN(position) {
					used[int(position)-1] = true
				}
			}
		}
	}
	var rows []int
	var labels []string
	for i, label := range named.labels {
		if used[i] {
			rows, labels = append(rows, i), append(labels, label)
		}
	}
	if len(rows) < named.length {
		b.drop(t, named, rows)
		relabel(t, named, labels)
	}
}

// takeAlong selects items along one axis of a constant, and keeps track of where its elements came from.
func takeAlong(x ad.Value, place func(int) string, axis int, items []int) (ad.Value, func(int) string) {
	shape := slices.Clone(x.Shape())
	inner, length := product(shape[axis+1:]), shape[axis]
	shape[axis] = len(items)
	from := func(i int) int { return (i/inner/len(items)*length+items[i/inner%len(items)])*inner + i%inner }
	if place == nil {
		return x.Take(from, shape...), nil
	}
	return x.Take(from, shape...), func(i int) string { return place(from(i)) }
}
