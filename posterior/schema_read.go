package posterior

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl/internal/element"
)

// ReadSchema recovers the variables from the names of columns, which is all that a file has of them.
// An axis has the labels that occur on it, in the order that they appear. Whole numbers are put in their own order.
func ReadSchema(names []string) *Schema {
	columns := make([]int, len(names))
	for j := range columns {
		columns[j] = j
	}
	return assemble(slices.Clone(names), readVars(names, columns))
}

// readVars reads the names of some columns.
func readVars(names []string, columns []int) (vars []Var) {
	indices := map[int][][]string{} // of the elements of each array among vars
	arrays := map[string]int{}
	for _, j := range columns {
		name, index := element.Split(names[j])
		switch {
		case isSamplerColumn(names[j]):
			continue
		case index == nil:
			vars = append(vars, Var{Name: name, Columns: []int{j}})
			continue
		}
		i, seen := arrays[name]
		if !seen {
			i = len(vars)
			arrays[name] = i
			vars = append(vars, Var{Name: name})
		}
		vars[i].Columns = append(vars[i].Columns, j)
		indices[i] = append(indices[i], index)
	}
	for i, elements := range indices {
		grid, ok := asGrid(vars[i], elements)
		if !ok {
			grid = asList(vars[i], elements)
		}
		vars[i] = grid
	}
	return vars
}

// asGrid gives an array its axes from the index of each column, if all have the same number and a place of their own.
func asGrid(v Var, indices [][]string) (grid Var, ok bool) {
	rank := len(indices[0])
	if slices.ContainsFunc(indices, func(index []string) bool { return len(index) != rank }) {
		return Var{}, false
	}
	grid = Var{Name: v.Name, Labels: make([][]string, rank)}
	positions := make([]int, len(indices))
	for axis := range rank {
		labels, places := axisLabels(indices, axis)
		if len(labels) > math.MaxInt/grid.Size() {
			return Var{}, false
		}
		for k, index := range indices {
			positions[k] = positions[k]*len(labels) + places[index[axis]]
		}
		grid.Shape = append(grid.Shape, len(labels))
		if !countsFromOne(labels) {
			grid.Labels[axis] = labels
		}
	}
	if !slices.ContainsFunc(grid.Labels, func(labels []string) bool { return labels != nil }) {
		grid.Labels = nil
	}
	columnAt := make(map[int]int, len(positions))
	for k, position := range positions {
		columnAt[position] = v.Columns[k]
	}
	slices.Sort(positions)
	grid.Present = positions
	for _, position := range positions {
		grid.Columns = append(grid.Columns, columnAt[position])
	}
	return grid, len(columnAt) == len(positions)
}

// asList gives an array one axis. An older file has such names where commas in labels stand without quotes.
func asList(v Var, indices [][]string) Var {
	labels := make([]string, len(indices))
	for k, index := range indices {
		labels[k] = strings.Join(index, ",")
	}
	v.Shape, v.Labels = []int{len(labels)}, [][]string{labels}
	return v
}

// axisLabels returns the labels that occur on an axis, and the place of each among them.
func axisLabels(indices [][]string, axis int) (labels []string, places map[string]int) {
	places = map[string]int{}
	for _, index := range indices {
		if _, seen := places[index[axis]]; !seen {
			places[index[axis]] = len(labels)
			labels = append(labels, index[axis])
		}
	}
	if slices.ContainsFunc(labels, func(label string) bool { return !isPosition(label) }) {
		return labels, places
	}
	slices.SortFunc(labels, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	for place, label := range labels {
		places[label] = place
	}
	return labels, places
}

func isPosition(label string) bool {
	return label != "" && label[0] != '0' && strings.Trim(label, "0123456789") == ""
}

func countsFromOne(labels []string) bool {
	for i, label := range labels {
		if label != strconv.Itoa(i+1) {
			return false
		}
	}
	return true
}
