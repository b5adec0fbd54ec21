package trace

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// findLabels gives each size that has labels those of training, and after them those that are new.
func (n *renewal) findLabels() {
	seen := maps.Clone(n.computed)
	for _, d := range n.program.declarations {
		if columns := n.found[d]; columns != nil {
			seen[countOf(d)] = slices.Concat(seen[countOf(d)], columns[0].Labels)
		}
	}
	n.labels = map[string]*model.Labelling{}
	for _, d := range n.program.declarations {
		count := countOf(d)
		if count == "" || n.labels[count] != nil {
			continue
		}
		old := n.trainingSize(count)
		all, ordered := old.Labels, old.Ordered
		if !old.Listed && unseenLabels(seen[count], old) != nil {
			all, ordered = data.SortLabels(slices.Concat(old.Labels, seen[count]))
			n.grown[count] = true
		}
		// Listing the labels keeps the old ones in their places, so the order holds only if the new ones follow them.
		labels := slices.Concat(old.Labels, unseenLabels(all, old))
		n.labels[count] = &model.Labelling{
			Labels: labels, Index: old.Index, Listed: true, Ordered: ordered && slices.Equal(labels, all),
			New: len(labels) - len(old.Labels),
		}
	}
}

// unseenLabels returns those that a size lacks, or nil.
func unseenLabels(labels []string, size *model.Dim) (unseen []string) {
	known := model.PositionsOf(size.Labels)
	for _, label := range labels {
		if _, ok := known[label]; !ok {
			unseen = append(unseen, label)
		}
	}
	return unseen
}

// A newLabelsError ends a trace of new rows, in which a declaration has computed labels that its size lacks.
type newLabelsError struct {
	size   string
	labels []string
}

func (e *newLabelsError) Error() string {
	return fmt.Sprintf("%s lacks the labels %q", e.size, e.labels)
}

// isCombined reports whether the model makes other labels from those of d. Those then answer for any that are new.
func (n *renewal) isCombined(d *lang.Declare, used map[*lang.Object]bool) bool {
	info := n.program.info
	return slices.ContainsFunc(n.program.declarations, func(other *lang.Declare) bool {
		return countOf(other) != "" && countOf(other) != countOf(d) && used[info.Defs[other.Name]] &&
			n.isRecomputed(other) && slices.Contains(info.Reads(other.Default), info.Defs[d.Name])
	})
}

// checkNewLabels refuses a label that the model has no way to tell from others: no parameter has an element for
// it to draw, and no data has one for it to read.
func (n *renewal) checkNewLabels(m *model.Model) error {
	used := n.program.posteriorPart().objects
	for _, d := range n.program.declarations {
		count, object := countOf(d), n.program.info.Defs[d.Name]
		if !n.grown[count] || !used[object] || n.found[d] == nil && !n.isRecomputed(d) || n.isCombined(d, used) {
			continue
		}
		size, known := n.scope.byName[count].size(), n.trainingSize(count).Labels
		described := model.Where(m.Data, func(v *model.Var) bool {
			other := n.program.info.Lookup(v.Name)
			return used[other] && other.Kind == lang.DeclaredData && other != object && !n.program.isOutcome(v.Name) &&
				v.Levels != size
		})
		if hasAxis(m.Parameters, size) || hasAxis(described, size) || listsLabels(d) {
			continue
		}
		v := n.scope.byName[d.Name.Name]
		for i, position := range v.value.Array.Floats() {
			if position > float64(len(known)) {
				label := size.Labels[int(position)-1]
				return model.Suggest(lang.Errorf(d.Name,
					"%q (%s) is a new label of %s, and the model has no effect to draw for it",
					label, v.place(i), v.name), label, known)
			}
		}
	}
	return nil
}

// relabelled returns a value of the training data with the labels of the new.
func (n *renewal) relabelled(x value) value {
	renamed := func(d *model.Dim) *model.Dim {
		if d.IsLabelled() && !d.IsColumns() {
			return n.scope.byName[d.Name].size()
		}
		if d.IsRows() { // they are not renewed
			return &model.Dim{Name: d.Name, Length: d.Length}
		}
		return d
	}
	x.levels, x.axes = renamed(x.levels), slices.Clone(x.axes)
	for i, axis := range x.axes {
		x.axes[i] = renamed(axis)
	}
	return x
}

// extend defines a variable as it was in training. If it has an item for each label, those of
// the labels in the new data come from there, and any that neither has are missing.
func (n *renewal) extend(t *tracer, s *lang.Declare, old *variable) error {
	x := n.relabelled(old.value)
	if n.labels[firstSize(s)] != nil {
		shape := slices.Concat([]int{x.axes[0].Length}, x.Array.Shape()[1:])
		numbers := slices.Repeat([]float64{math.NaN()}, model.Product(shape...))
		copy(numbers, x.Array.Floats())
		if err := n.readByLabel(numbers, s, x); err != nil {
			return err
		}
		x.Array = ad.Const(numbers, shape...)
	}
	n.define(t, old.name, x, func(int) string { return "in neither the old data nor the new" })
	return nil
}

// labelsBeside returns the column of a size's labels that stands beside an array of the new data, or nil.
func (n *renewal) labelsBeside(array found, size string) *data.Array {
	for _, d := range n.program.declarations {
		if countOf(d) != size {
			continue
		}
		labels, _ := array.table.Get(data.Want{Name: columnsOf(d)[0].Value, Labels: true})
		if labels != nil && len(labels.Numbers) == array.rows() {
			return labels
		}
	}
	return nil
}

// readByLabel copies into numbers, which has an item for each label, the rows that the new data has for them.
func (n *renewal) readByLabel(numbers []float64, s *lang.Declare, x value) error {
	columns, size := n.found[s], x.axes[0]
	if columns == nil {
		return nil
	}
	labels, rows, each := n.labelsBeside(columns[0], size.Name), columns[0].rows(),
		model.Product(x.Array.Shape()[1:]...)
	if labels == nil || len(columns)*len(columns[0].Numbers) != rows*each {
		return lang.Errorf(s.Name, "%s has one value for each label of %s, but nothing in %s says which is whose",
			s.Name.Name, size.Index, columns[0].table.name).
			WithHelp("give it a column of those labels, or leave it out to keep its values from training")
	}
	positions := model.PositionsOf(size.Labels)
	var levels map[string]int
	if x.levels != nil {
		levels = model.PositionsOf(x.levels.Labels)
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
