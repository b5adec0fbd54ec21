package posterior

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// A table holds the circle of an angle mu in the constant columns mu_angle_lo__ and mu_angle_period__.
// A reader that does not know them takes them for the sampler's own.
const (
	loEnding     = "_angle_lo__"
	periodEnding = "_angle_period__"
)

// angleColumns returns the columns that a table needs for the angles of its parts.
func angleColumns(parts ...*Draws) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(anglesIn(parts...))) {
		names = append(names, name+loEnding, name+periodEnding)
	}
	return names
}

// angleCells returns d's values in such columns. They are NaN for a variable that is no angle in d.
func (d *Draws) angleCells(columns []string) (cells []float64) {
	angles := d.Angles()
	for pair := range slices.Chunk(columns, 2) {
		circle, ok := angles[strings.TrimSuffix(pair[0], loEnding)]
		if !ok {
			circle = Circle{math.NaN(), math.NaN()}
		}
		cells = append(cells, circle.Lo, circle.Period)
	}
	return cells
}

// splitAngles returns draws that were just read without such columns, and what those say.
func (d *Draws) splitAngles() (rest *Draws, angles map[string]Circle, err error) {
	angles = map[string]Circle{}
	var others []int
	for j, column := range d.Names {
		name, isPeriod := strings.CutSuffix(column, periodEnding)
		if !isPeriod {
			if !strings.HasSuffix(column, loEnding) {
				others = append(others, j)
			}
			continue
		}
		circle := Circle{d.constant(name + loEnding), d.constant(column)}
		switch {
		case math.IsNaN(circle.Lo + circle.Period): // the draws still stand without it
		case circle.Period <= 0 || math.IsInf(circle.Lo+circle.Period, 0):
			return nil, nil, fmt.Errorf("the range of the angle %q is one that mcl cannot have written", name)
		default:
			angles[name] = circle
		}
	}
	if len(others) == len(d.Names) || others == nil {
		return d, nil, nil
	}
	return d.take(others), angles, nil
}

// constant returns the one value of a column, or NaN if it has several or is not there.
func (d *Draws) constant(name string) float64 {
	values := d.Column(name)
	if len(values) == 0 || slices.Min(values) != slices.Max(values) {
		return math.NaN()
	}
	return values[0]
}
