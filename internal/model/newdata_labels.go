package model

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/lang"
)

// labelled returns the training data's size of that name if it has labels.
func (n *newRows) labelled(name string) *size {
	if v := n.training.data.byName[name]; v != nil && v.size != nil && v.size.index != nil {
		return v.size
	}
	return nil
}

// addLabels defines each size that has labels, with those that are new after those of training.
func (n *newRows) addLabels(declarations []*lang.Declare) {
	seen := map[string][]string{}
	for _, d := range declarations {
		if columns := n.found[d]; columns != nil {
			seen[countOf(d)] = append(seen[countOf(d)], columns[0].Labels...)
		}
	}
	for _, d := range declarations {
		count := countOf(d)
		if count == "" || n.t.scope.byName[count] != nil {
			continue
		}
		old := n.labelled(count)
		known := positionsOf(old.labels)
		all, ordered := old.labels, old.ordered
		isOld := func(label string) bool {
			_, ok := known[label]
			return ok
		}
		if !old.listed && slices.ContainsFunc(seen[count], func(label string) bool { return !isOld(label) }) {
			all, ordered = data.SortLabels(slices.Concat(old.labels, seen[count]))
		}
		labels := slices.Concat(old.labels, slices.DeleteFunc(slices.Clone(all), isOld))
		defineSize(n.t, count, len(labels), old.source)
		// Listing the labels keeps the old ones in their places, so the order holds only if the new ones follow them.
		named := n.t.scope.byName[count].size
		named.labels, named.index, named.listed = labels, old.index, true
		named.ordered = ordered && slices.Equal(labels, all)
	}
}

func (n *newRows) hasNewLabels(old *size) bool {
	return old != nil && old.index != nil && n.t.scope.byName[old.name].size.length > old.length
}

// relabelled returns a value of the training data with the labels of the new.
func (n *newRows) relabelled(x value) value {
	renamed := func(named *size) *size {
		if named != nil && named.index != nil {
			return n.t.scope.byName[named.name].size
		}
		return named
	}
	x.levels, x.axes = renamed(x.levels), slices.Clone(x.axes)
	for i, axis := range x.axes {
		x.axes[i] = renamed(axis)
	}
	return x
}

// extend defines a variable as it was in training. If it has an item for each label, those of
// the labels in the new data come from there, and any that neither has are missing.
func (n *newRows) extend(s *lang.Declare, old *variable) error {
	x := n.relabelled(old.value)
	if n.labelled(firstSize(s)) != nil {
		shape := slices.Concat([]int{x.axes[0].length}, x.Array.Shape()[1:])
		numbers := slices.Repeat([]float64{math.NaN()}, product(shape))
		copy(numbers, x.Array.Floats())
		if err := n.overlay(numbers, s, x); err != nil {
			return err
		}
		x.Array = ad.Const(numbers, shape...)
	}
	v := n.t.define(old.name, x)
	v.set, v.column = old.set, &column{missing: hasNaN(x.Array), place: func(int) string { return "in neither the old data nor the new" }}
	return nil
}

// overlay copies into numbers, which has an item for each label, the rows that the new data has for them.
func (n *newRows) overlay(numbers []float64, s *lang.Declare, x value) error {
	columns, named := n.found[s], x.axes[0]
	if columns == nil {
		return nil
	}
	var labels *data.Array
	rows := columns[0].rows()
	for _, d := range bodyOf(n.file.Data) {
		if countOf(d) == named.name && labels == nil {
			if own, _ := columns[0].table.Get(data.Want{Name: columnsOf(d.(*lang.Declare))[0].Value, Labels: true}); own != nil && len(own.Numbers) == rows {
				labels = own
			}
		}
	}
	each := product(x.Array.Shape()[1:])
	if labels == nil || len(columns)*len(columns[0].Numbers) != rows*each {
		return lang.Errorf(s.Name, "%s has one value for each label of %s, but nothing in %s says which is whose", s.Name.Name, named.index.name, columns[0].table.name).
			WithHelp("give it a column of those labels, or leave it out to keep its values from training")
	}
	positions := positionsOf(named.labels)
	var levels map[string]int
	if x.levels != nil {
		levels = positionsOf(x.levels.labels)
	}
	for i := range rows * each {
		column, at, code := columns[0], i, labels.Numbers[i/each]
		if len(columns) > 1 {
			column, at = columns[i%each], i/each
		}
		number := column.Numbers[at]
		if math.IsNaN(code) || math.IsNaN(number) {
			continue
		}
		item, known := positions[labels.Labels[int(code)]]
		if levels != nil && known {
			var level int
			level, known = levels[column.Labels[int(number)]]
			number = float64(level + 1)
		}
		if !known {
			return lang.Errorf(s.Type, "the row of %s has a label that the model does not list", column.Place(at))
		}
		numbers[item*each+i%each] = number
	}
	return nil
}
