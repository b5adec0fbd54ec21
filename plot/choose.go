package plot

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mcl-lang/mcl/internal/element"
	"github.com/mcl-lang/mcl/posterior"
)

// The most variables that one figure can show, and how many it shows unasked.
const (
	mostPanels, usualPanels = 48, 12
	mostPairs, usualPairs   = 10, 5
	mostRows, usualRows     = 300, 40
)

var errNoDraws = errors.New("there are no draws to plot")

// columnsOfArray returns where an array's elements are in the draws.
func columnsOfArray(d *posterior.Draws, array string) (columns []int, err error) {
	for j, name := range d.Names {
		if element.ArrayOf(name) == array {
			columns = append(columns, j)
		}
	}
	switch {
	case d.Len() == 0:
		return nil, errNoDraws
	case columns == nil:
		return nil, element.Unknown(array, d.Names)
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
	names, err := element.Select(d.Names, patterns...)
	if len(patterns) == 0 {
		names = element.TopLevel(d.Names, usual)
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
