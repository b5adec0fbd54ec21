package plot

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/posterior"
)

// The most variables that one figure can show, and how many it shows unasked.
const (
	mostPanels, usualPanels = 48, 12
	mostPairs, usualPairs   = 10, 5
	mostRows, usualRows     = 300, 40
)

var errNoDraws = errors.New("there are no draws to plot")

// ArrayOf returns the name of the array that an element belongs to: theta for theta[2]. A scalar is its own array.
func ArrayOf(element string) string {
	name, _, _ := strings.Cut(element, "[")
	return name
}

// Select returns the elements that the patterns stand for. A pattern is an element or a whole array.
func Select(elements []string, patterns ...string) (chosen []string, err error) {
	taken := map[string]bool{}
	for _, pattern := range patterns {
		found := false
		for _, name := range elements {
			if name == pattern || ArrayOf(name) == pattern {
				if found = true; !taken[name] {
					chosen, taken[name] = append(chosen, name), true
				}
			}
		}
		if !found {
			return nil, unknown(pattern, elements)
		}
	}
	return chosen, nil
}

func unknown(name string, elements []string) error {
	var arrays []string
	for _, element := range elements {
		arrays = append(arrays, ArrayOf(element))
	}
	arrays = slices.Compact(arrays)
	if near := lang.Nearest(name, slices.Concat(arrays, elements)); near != "" {
		return fmt.Errorf("there is no variable called %q: did you mean %q?", name, near)
	}
	return fmt.Errorf("there is no variable called %q: there are %q", name, arrays[:min(len(arrays), 20)])
}

// TopLevel returns at most so many elements, in their order. It takes scalars first, and then
// the shortest arrays. It leaves out the sampler's own columns.
func TopLevel(elements []string, most int) []string {
	elements = slices.DeleteFunc(slices.Clone(elements), func(name string) bool { return strings.HasSuffix(name, "__") })
	sizes := map[string]int{}
	for _, name := range elements {
		sizes[ArrayOf(name)]++
	}
	bySize := slices.Clone(elements)
	slices.SortStableFunc(bySize, func(a, b string) int { return sizes[ArrayOf(a)] - sizes[ArrayOf(b)] })
	if len(bySize) > most {
		// A few elements of a long array say little, so they only stand in for lack of anything else.
		cut := ArrayOf(bySize[most])
		if first := slices.IndexFunc(bySize, func(name string) bool { return ArrayOf(name) == cut }); first >= 2 {
			most = first
		}
		bySize = bySize[:most]
	}
	return slices.DeleteFunc(elements, func(name string) bool { return !slices.Contains(bySize, name) })
}

// columnsOfArray returns where an array's elements are in the draws.
func columnsOfArray(d *posterior.Draws, array string) (columns []int, err error) {
	for j, element := range d.Names {
		if ArrayOf(element) == array {
			columns = append(columns, j)
		}
	}
	switch {
	case d.Len() == 0:
		return nil, errNoDraws
	case columns == nil:
		return nil, unknown(array, d.Names)
	}
	return columns, nil
}

// A series is the draws of one element, chain after chain.
type series struct {
	name   string
	values []float64
	length int // of a chain
}

func (s series) chains() [][]float64 { return slices.Collect(slices.Chunk(s.values, s.length)) }

// choose returns the series that the patterns stand for, or without any the usual number of top-level ones.
func choose(d *posterior.Draws, patterns []string, usual, most int) ([]series, error) {
	names, err := Select(d.Names, patterns...)
	if len(patterns) == 0 {
		names = TopLevel(d.Names, usual)
	}
	switch {
	case err != nil:
		return nil, err
	case d.Len() == 0 || len(names) == 0:
		return nil, errNoDraws
	case len(names) > most:
		return nil, tooMany(names, most)
	}
	chosen := make([]series, len(names))
	for i, name := range names {
		chosen[i] = series{name, d.Column(name), d.Len()}
	}
	return chosen, nil
}

// panelsOf draws a panel for each chosen variable.
func panelsOf(d *posterior.Draws, patterns []string, draw func(series) (*panel, error)) ([]*panel, error) {
	chosen, err := choose(d, patterns, usualPanels, mostPanels)
	panels := make([]*panel, len(chosen))
	for i := 0; i < len(chosen) && err == nil; i++ {
		panels[i], err = draw(chosen[i])
	}
	return panels, err
}

func tooMany(names []string, most int) error {
	return fmt.Errorf("%d variables are too many for this plot, which shows up to %d: name single elements, such as %q", len(names), most, names[len(names)-1])
}
