package posterior

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl/internal/element"
)

// ReadSchema recovers the variables from the names of columns, which is all that a file has of them.
// An axis has the labels that occur on it, in the order that they appear.
// If they are 1 to n, they are positions, in whatever order they come.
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
		if len(places) > math.MaxInt/grid.Size() {
			return Var{}, false
		}
		for k, index := range indices {
			positions[k] = positions[k]*len(places) + places[index[axis]]
		}
		grid.Shape = append(grid.Shape, len(places))
		grid.Labels[axis] = labels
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

// axisLabels returns the labels that occur on an axis, or nil if they are positions, and the place of each.
func axisLabels(indices [][]string, axis int) (labels []string, places map[string]int) {
	places = map[string]int{}
	for _, index := range indices {
		if _, seen := places[index[axis]]; !seen {
			places[index[axis]] = len(labels)
			labels = append(labels, index[axis])
		}
	}
	for i := range labels {
		if _, seen := places[strconv.Itoa(i+1)]; !seen {
			return labels, places
		}
	}
	for i := range labels {
		places[strconv.Itoa(i+1)] = i
	}
	return nil, places
}
