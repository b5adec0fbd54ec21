package model

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/data"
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
	named, err := b.rowsOf(t, s, cond)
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
	if rows == nil && named.length > 0 {
		return lang.Errorf(s.Cond, "this keeps none of the %d rows", named.length)
	}
	b.note("keep %s dropped %d of %d rows", quoted(s.Cond), named.length-len(rows), named.length)
	if named.labels != nil {
		return lang.Errorf(s.Cond, "keep drops rows, but this has one value for each label of %s", named.index.name).
			WithHelp("index it by [%s] to drop the rows of those groups", named.index.name)
	}
	for _, d := range b.declarations {
		if args := d.Type.Args; d.Type.Name == "int" && len(args) == 2 && quoted(args[0]) == "1" && t.namedSize(args[1]) == named && len(rows) < named.length {
			return lang.Errorf(s.Cond, "%s holds positions from 1 to %s, which would point to other rows once these are dropped", d.Name.Name, named.name).
				WithHelp("give the rows labels, and declare %s as an index", d.Name.Name)
		}
	}
	b.drop(t, named, rows)
	for _, v := range t.scope.variables {
		if v.size != nil && v.size.labels != nil && !v.size.listed {
			b.dropUnusedLabels(t, v.size)
		}
	}
	return nil
}

// namesIn returns the names that are read in a node.
func namesIn(n lang.Node) (names []string) {
	lang.Walk(n, func(n lang.Node) bool {
		if name, ok := n.(*lang.Name); ok {
			names = append(names, name.Name)
		}
		return true
	})
	return names
}

// sizesIn returns the named sizes of all that a node reads, directly or through computed names and
// functions. An array such as columns(a, b) has lost the name of its size, and this finds it again.
func (b *dataBlock) sizesIn(t *tracer, n lang.Node) (sizes []*size) {
	names, called := namesIn(n), map[*lang.Func]bool{nil: true}
	var follow func(lang.Node) bool
	follow = func(n lang.Node) bool {
		if call, ok := n.(*lang.Call); ok && !called[t.funcs[call.Func.Name]] {
			f := t.funcs[call.Func.Name]
			called[f], names = true, append(names, namesIn(f)...)
			lang.Walk(f, follow)
		}
		return true
	}
	lang.Walk(n, follow)
	for _, name := range names {
		if v := t.scope.byName[name]; v != nil {
			for _, named := range slices.Concat(v.value.axes, b.madeFrom[name], []*size{v.size}) {
				// Most computed numbers are the size of nothing.
				if named != nil && (named.source != "" || slices.Contains(v.value.axes, named)) && !slices.Contains(sizes, named) {
					sizes = append(sizes, named)
				}
			}
		}
	}
	return sizes
}

// rowsOf returns the size that a condition has a value for each of.
func (b *dataBlock) rowsOf(t *tracer, s *lang.Keep, cond value) (*size, error) {
	if cond.Array.Rank() == 1 {
		for _, named := range append([]*size{cond.axis(0)}, b.sizesIn(t, s)...) {
			if named != nil && named.length == cond.Array.Size() {
				return named, nil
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
	named.rowPlace = keepingRows(named.rowPlace, rows)
	for _, v := range t.scope.variables {
		for axis, n := range v.whole().Array.Shape() {
			nameLost := v.value.axis(axis) == nil && n == named.length && slices.Contains(b.madeFrom[v.name], named)
			if v.value.axis(axis) != named && (!nameLost || axis > 0) {
				continue
			}
			if v.column == nil {
				v.value.Array, _ = takeAlong(v.value.Array, nil, axis, rows)
			} else {
				x, place := takeAlong(v.value.Array, v.column.place, axis, rows)
				v.value.Array, v.column = x, &column{place: place, missing: v.column.missing && hasNaN(x)}
			}
			hadRows := v.value.rows != nil
			v.value.rows = nil
			if hadRows && named.rowPlace != nil {
				v.value.rows = rowsAlong(named, v.value.Array.Shape(), axis)
			}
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
	var labels []string
	for i, label := range named.labels {
		if used[i] || slices.Contains(b.subscripts, label) && named.inSomeGroup(label) {
			labels = append(labels, label)
		}
	}
	if len(labels) == named.length {
		return
	}
	if !named.ordered {
		labels, named.ordered = data.SortLabels(labels) // those that spoil the order may be gone
	}
	rows, positions := make([]int, len(labels)), positionsOf(named.labels)
	for i, label := range labels {
		rows[i] = positions[label]
	}
	b.drop(t, named, rows)
	relabel(t, named, labels)
}

// takeAlong selects items along one axis of a constant, and keeps track of where
// its elements came from. The item -1 is one of missing values, from nowhere.
func takeAlong(x ad.Value, place func(int) string, axis int, items []int) (ad.Value, func(int) string) {
	shape, numbers := slices.Clone(x.Shape()), x.Floats()
	inner, length := product(shape[axis+1:]), shape[axis]
	shape[axis] = len(items)
	taken, gap := make([]float64, 0, product(shape)), slices.Repeat([]float64{math.NaN()}, inner)
	for outer := range product(shape[:axis]) {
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
