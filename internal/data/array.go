package data

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Array is a rectangular array of numbers or labels.
type Array struct {
	Name    string    // as the source spells it
	Shape   []int     // empty for a lone number; a table column is [rows]
	Numbers []float64 // row-major, NaN where missing; for labels, indices into Labels
	Labels  []string  // distinct, and sorted by [SortLabels]
	Ordered bool      // the labels have an order of their own
	Exact   bool      // the name matched exactly, not just but for case, width and outer spaces
	Listed  bool      // it is a list in JSON or a Go value, and so is empty only on purpose
	Warning string    // for the user, if two labels look like one that was typed two ways
	// AllLabels are those of the whole column, if the array holds the rows of one [Group].
	AllLabels []string

	source string
	lines  *lineIndex // nil unless the source is a table
	rows   []int      // otherwise, if the array holds the rows of a group, which of the source's they are
	// column is the number of its first column, and width how many it has, if it is read by position.
	column, width int
	inSheet       bool // its lines are the rows of a sheet
}

// Place says where flat element i came from, as in
// `plain.csv, line 7, column "dose"` or `d.json, "X"[3,2]`.
func (a *Array) Place(i int) string {
	switch {
	case a.width > 0:
		return fmt.Sprintf("%s, column %d", a.rowPlace(i/a.width), a.column+i%a.width)
	case a.lines != nil:
		return fmt.Sprintf("%s, column %q", a.rowPlace(i), a.Name)
	}
	index := make([]int, len(a.Shape))
	for axis, size := range slices.Backward(a.Shape) {
		size = max(size, 1)
		index[axis], i = i%size, i/size
	}
	if a.rows != nil {
		index[0] = a.rows[index[0]]
	}
	return a.placeAt(index)
}

func (a *Array) rowPlace(row int) string {
	if a.lines != nil {
		return linePlace(a.source, a.lines.of(row), a.inSheet)
	}
	if a.rows != nil {
		row = a.rows[row]
	}
	return fmt.Sprintf("%s, row %d", a.source, row+1)
}

// Places returns Place as a function that does not keep the values in memory.
func (a *Array) Places() func(i int) string { return a.withoutValues().Place }

// RowPlaces is like Places for the items of the first axis: `plain.csv, line 7` or `d.json, row 3`.
func (a *Array) RowPlaces() func(row int) string { return a.withoutValues().rowPlace }

func (a *Array) withoutValues() *Array {
	b := *a
	b.Numbers, b.Labels, b.AllLabels = nil, nil, nil
	return &b
}

// placeAt names the part of a nested array at an index that counts from 0.
func (a *Array) placeAt(index []int) string {
	place := fmt.Sprintf("%s, %q", a.source, a.Name)
	if len(index) == 0 {
		return place
	}
	parts := make([]string, len(index))
	for axis, i := range index {
		parts[axis] = strconv.Itoa(i + 1)
	}
	return place + "[" + strings.Join(parts, ",") + "]"
}

// lineIndex maps a table's rows to lines of its file. It stores only the rows
// that do not directly follow the one before.
type lineIndex struct{ rows, lines []int }

func (x *lineIndex) add(row, line int) {
	if last := len(x.rows) - 1; last < 0 || line-x.lines[last] != row-x.rows[last] {
		x.rows, x.lines = append(x.rows, row), append(x.lines, line)
	}
}

func (x *lineIndex) of(row int) int {
	after, _ := slices.BinarySearch(x.rows, row+1)
	if after == 0 {
		return 0
	}
	return x.lines[after-1] + row - x.rows[after-1]
}
