package plot

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl"
)

// Overlay is what is drawn on top of a scan. Either table may be nil.
type Overlay struct {
	Path  *mcl.Table // the iterates of [mcl.Fit]
	Curve *mcl.Table // the points of [mcl.Surface]
}

// Contour draws the table of [mcl.Scan] as contours of the log density below its maximum, or as
// a curve if one parameter was scanned. Without names it finds those whose values form the grid.
func (o Options) Contour(scan *mcl.Table, overlay Overlay, names ...string) (*Figure, error) {
	level, err := o.mass(fitMass)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		names = scanned(scan)
	}
	if len(names) == 0 || len(names) > 2 {
		return nil, errors.New("a scan is drawn over one or two parameters that form a grid")
	}
	values, err := columnsOf(scan, "scan", append(slices.Clone(names), ".log_density")...)
	if err != nil {
		return nil, err
	}
	heights := values[len(names)]
	density := newSample(heights)
	if len(density.sorted) == 0 {
		return nil, errors.New("the log density is finite nowhere on the grid")
	}
	top := density.sorted[len(density.sorted)-1]
	best := slices.Index(heights, top)
	for i := range heights {
		heights[i] -= top
	}
	if len(names) == 1 {
		if overlay != (Overlay{}) {
			return nil, errors.New("a path or a curve needs a scan over two parameters")
		}
		return o.withLogs(profile(names[0], zip(values[0], heights), level))
	}
	f, ok := newField(values[0], values[1], heights)
	if !ok {
		return nil, fmt.Errorf("the values of %q and %q do not form a grid", names[0], names[1])
	}
	scale := &colourScale{"log density below its maximum", contourLevels(top - density.sorted[0]), blues()}
	p := &panel{x: axis{label: names[0], tight: true}, y: axis{label: names[1], tight: true}}
	p.x.fix(f.x[0], f.x[len(f.x)-1])
	p.y.fix(f.y[0], f.y[len(f.y)-1])
	p.addFilledContours(f, scale, line.style(blue, 0.4))
	legend, err := p.overlay(overlay, names)
	if err != nil {
		return nil, err
	}
	if o.Level != 0 { // the usual region is bounded by the contour at 3
		_, border := f.above(math.Log1p(-float64(level))) // half a quantile of chi-square with two degrees of freedom
		legend = append(legend, legendEntry{line.style(orange, 1.3), level.String() + " region"})
		p.add(line.style(orange, 1.3), border...)
	}
	legend = append(legend, legendEntry{crosses.style(black, 2.5), "best grid point"})
	p.add(crosses.style(black, 2.5), []xy{{values[0][best], values[1][best]}})
	return o.withLogs(colourFigure(p, scale, legend))
}

// profile draws the scan of one parameter.
func profile(name string, curve []xy, level mass) *Figure {
	drop := level.z() * level.z() / 2 // half a quantile of chi-square with one degree of freedom
	p := &panel{x: axis{label: name, tight: true}, y: axis{label: "log density, less its maximum"}}
	p.add(line.style(blue, 1.5), thin(curve, 1000))
	limit := legendEntry{dashes.style(vermilion, 1), level.String() + " profile interval"}
	p.add(limit.style, []xy{{p.x.lo, -drop}, {p.x.hi, -drop}})
	return grid([]*panel{p}, 1, 0, limit)
}

// contourLevels returns levels at 1, 3, 10, 30... below 0, down to the given depth. The 3 bounds a 95% region.
func contourLevels(depth float64) []tick {
	levels := []tick{{0, "0"}}
	magnitude := int(math.Floor(math.Log10(max(depth, 1e-9))))
	for power := min(0, magnitude-1); ; power++ {
		for _, multiple := range []float64{1, 3} {
			if -levels[0].value > depth {
				return levels
			}
			drop := multiple * math.Pow10(power)
			level := tick{-drop, formatTick(drop, power, drop)}
			if len(levels) == 12 { // the last band holds all the rest
				level = tick{math.Inf(-1), "∞"}
			}
			levels = slices.Insert(levels, 0, level)
		}
	}
}

// overlay adds a level surface and the paths of an optimiser, and returns their legend.
func (p *panel) overlay(o Overlay, names []string) (legend []legendEntry, err error) {
	if o.Curve != nil {
		values, err := columnsOf(o.Curve, "curve", names...)
		if err != nil {
			return nil, err
		}
		points := thin(zip(values[0], values[1]), maxData)
		st := dots.style(black, 0.7)
		if len(o.Curve.Columns) == 2 && len(points) > 0 { // only then are the points in order
			points = append(points, points[0])
			st = line.style(black, 1.3)
		}
		p.add(st, points)
		legend = append(legend, legendEntry{st, "level surface"})
	}
	if o.Path != nil {
		values, err := columnsOf(o.Path, "path", names[0], names[1], ".start")
		if err != nil {
			return nil, err
		}
		var paths [][]xy
		for i, at := range zip(values[0], values[1]) {
			if i == 0 || values[2][i] != values[2][i-1] {
				paths = append(paths, nil)
			}
			paths[len(paths)-1] = append(paths[len(paths)-1], at)
		}
		legend = append(legend, legendEntry{line.style(vermilion, 1), "optimiser's path"})
		legend = append(legend, legendEntry{dots.style(vermilion, 3), "start"})
		for _, path := range paths {
			// The first steps are the long ones, so only the later ones are thinned.
			early := min(len(path), 300)
			p.add(line.style(vermilion, 1), slices.Concat(path[:early], thin(path[early:], 300)))
			p.add(dots.style(vermilion, 1.4), path[:early])
			p.add(dots.style(vermilion, 3), path[:1])
		}
	}
	return legend, nil
}

// columnsOf returns copies of the named columns. What is the table's name in errors.
func columnsOf(t *mcl.Table, what string, names ...string) ([][]float64, error) {
	values := make([][]float64, len(names))
	for k, name := range names {
		j := slices.Index(t.Columns, name)
		if j < 0 {
			return nil, fmt.Errorf("the %s has no column %q", what, name)
		}
		for i, row := range t.Rows {
			if len(row) != len(t.Columns) {
				return nil, fmt.Errorf("row %d of the %s has %d values for %d columns",
					i+1, what, len(row), len(t.Columns))
			}
			values[k] = append(values[k], row[j])
		}
	}
	return values, nil
}

// scanned finds the axes of a scan among its parameters. One that was profiled out may follow an
// axis in a straight line, but only to within the optimiser's tolerance, so the most even wins.
func scanned(scan *mcl.Table) (names []string) {
	type candidate struct {
		name   string
		count  int
		uneven float64
	}
	var candidates []candidate
	for _, name := range scan.Columns {
		values, err := columnsOf(scan, "scan", name)
		if err != nil || name == ".log_density" {
			continue
		}
		x := distinct(values[0])
		c := candidate{name, len(x), 0}
		for i := range x {
			c.uneven = max(c.uneven, math.Abs((x[i]-x[0])/(x[len(x)-1]-x[0])-float64(i)/float64(len(x)-1)))
		}
		if c.uneven < 1e-6 {
			candidates = append(candidates, c)
		}
	}
	least := math.Inf(1)
	for i, a := range candidates {
		for _, b := range candidates[i+1:] {
			if a.count*b.count == len(scan.Rows) && a.uneven+b.uneven < least {
				names, least = []string{a.name, b.name}, a.uneven+b.uneven
			}
		}
	}
	for _, a := range candidates {
		if a.count == len(scan.Rows) && len(names) < 2 && a.uneven < least {
			names, least = []string{a.name}, a.uneven
		}
	}
	return names
}
