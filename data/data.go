// Package data reads tables, JSON and Go values as named arrays of numbers.
//
// A caller lists the names that it may use, and a Source keeps only those.
// A fault in one column is held back until that column is asked for, so a
// file's unused columns can hold anything.
package data

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Limits on input, each refused as soon as it is passed.
const (
	maxRank   = 32       // nesting of an array
	maxValues = 1 << 27  // elements of one array
	maxNames  = 1 << 20  // columns or keys
	maxToken  = 64 << 20 // bytes in one table row or JSON string
)

// Want names a column or key that a model may use. One name may be wanted
// both as numbers and as labels.
type Want struct {
	Name   string
	Labels bool // read the values as text labels
}

// Source is somewhere that data comes from.
type Source interface {
	// Name is what messages call the source.
	Name() string
	// Read reads the source once and keeps what is wanted. It fails only for
	// faults of the whole source; see [Set.Get] for those of one column.
	Read(ctx context.Context, wants []Want) (*Set, error)
}

// Set is what was read from one source.
type Set struct {
	names   []string
	results map[Want]result
}

type result struct {
	array *Array
	err   error
}

// Names lists every column or key of the source, wanted or not.
func (s *Set) Names() []string { return slices.Clone(s.names) }

// Get returns the array for one of the wants given to Read, or nil and no
// error if the source lacks it. Repeated calls return the same Array.
func (s *Set) Get(w Want) (*Array, error) {
	r := s.results[w]
	return r.array, r.err
}

// Array is a rectangular array of numbers or labels.
type Array struct {
	Name    string    // as the source spells it
	Shape   []int     // empty for a lone number; a table column is [rows]
	Numbers []float64 // row-major, NaN where missing; for labels, indices into Labels
	Labels  []string  // distinct and sorted, numerically if all are numbers
	Exact   bool      // the name matched exactly, not just but for case and outer spaces
	Warning string    // for the user, if two labels look like one that was typed two ways
	// AllLabels are those of the whole column, if the array holds the rows of one [Group].
	AllLabels []string

	source string
	lines  *lineIndex // nil unless the source is a table
}

// Place says where flat element i came from, as in
// `plain.csv, line 7, column "dose"` or `d.json, "X"[3,2]`.
func (a *Array) Place(i int) string {
	if a.lines != nil {
		return fmt.Sprintf("%s, line %d, column %q", a.source, a.lines.of(i), a.Name)
	}
	index := make([]int, len(a.Shape))
	for axis, size := range slices.Backward(a.Shape) {
		size = max(size, 1)
		index[axis], i = i%size, i/size
	}
	return a.placeAt(index)
}

// Places returns Place as a function that does not keep the values in memory.
func (a *Array) Places() func(i int) string {
	return (&Array{Name: a.Name, Shape: a.Shape, source: a.source, lines: a.lines}).Place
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
