package plot

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mcl-lang/mcl/posterior"
)

// A capacity is how many variables a kind of figure shows unasked, and at most.
type capacity struct{ usual, max int }

// pick returns the columns that the names stand for, or without any the usual number of top-level ones.
func (c capacity) pick(schema *posterior.Schema, names []string) ([]int, error) {
	if len(names) == 0 {
		return schema.TopLevel(c.usual), nil
	}
	chosen, err := schema.Select(names...)
	if len(chosen) > c.max {
		return nil, fmt.Errorf(
			"%d variables are too many for this plot, which shows up to %d: name single elements, such as %q",
			len(chosen), c.max, schema.Names()[chosen[len(chosen)-1]])
	}
	return chosen, err
}

var errNoDraws = errors.New("there are no draws to plot")

// columnsOfArray returns where an array's elements are in the draws.
func columnsOfArray(d *posterior.Draws, array string) (columns []int, err error) {
	if d == nil || d.Len() == 0 {
		return nil, errNoDraws
	}
	return d.Schema().Select(array)
}

// A series is the draws of one element, chain after chain.
type series struct {
	name   string
	column int
	values []float64
	scale  scale // if it is logarithmic, the values are logarithms
	length int   // of a chain
}

func (s series) chains() [][]float64 { return slices.Collect(slices.Chunk(s.values, s.length)) }

// choose returns the series that the names stand for.
func choose(d *posterior.Draws, names []string, limits capacity) ([]series, error) {
	columns, err := limits.pick(d.Schema(), names)
	if err != nil {
		return nil, err
	}
	if d.Len() == 0 || len(columns) == 0 {
		return nil, errNoDraws
	}
	chosen := make([]series, len(columns))
	for i, column := range columns {
		name := d.Names[column]
		chosen[i] = series{name: name, column: column, values: d.Column(name), length: d.Len()}
	}
	return chosen, nil
}

// panelsOf draws a panel for each chosen variable, or with logs for its logarithm.
func panelsOf(d *posterior.Draws, names []string, logs bool, draw func(series) (*panel, error)) ([]*panel, error) {
	chosen, err := choose(d, names, capacity{12, 48})
	if err == nil && logs {
		err = takeLogs(chosen)
	}
	if err != nil {
		return nil, err
	}
	panels := make([]*panel, len(chosen))
	for i, s := range chosen {
		panels[i], err = draw(s)
		if err != nil {
			return nil, err
		}
	}
	return panels, nil
}
