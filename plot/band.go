package plot

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
)

// A Curve is a prediction over one predictor.
type Curve struct {
	// Name tells it from others in the legend.
	Name       string
	Prediction Prediction
	Over       Predictor
	// Errors and OverErrors, if set, are drawn as bars that reach so far to each side of each observation.
	Errors, OverErrors []float64
	// Meaning, if set, follows the interval in the legend, as "of new data" may.
	Meaning string
}

// A band is a curve with its interval, from left to right.
type band struct {
	lower, middle, upper []xy
	level                mass
	middleName           string
}

// maxCurvePoints is how many points a curve is drawn through.
const maxCurvePoints = 1000

// Bands draws the mean of each curve and its central interval, with its data on top.
// The draws of rows that share a value of the predictor are pooled.
func (o Options) Bands(curves ...Curve) (*Figure, error) {
	p, legend, err := o.bandPanel(curves)
	if err != nil {
		return nil, err
	}
	return o.withLogs(grid([]*panel{p}, 1, 0, legend...))
}

func (o Options) bandPanel(curves []Curve) (p *panel, legend []legendEntry, err error) {
	colours := palette()
	if len(curves) == 0 || len(curves) > len(colours) {
		return nil, nil, fmt.Errorf("a plot shows 1 to %d curves, but there are %d", len(colours), len(curves))
	}
	first := curves[0].Prediction
	p = &panel{x: o.axisOf(curves[0].Over.Name), y: axis{label: cmp.Or(first.Label, first.Array)}}
	var lines []mark
	var keys []legendEntry
	for i, c := range curves {
		b, err := o.bandOf(c)
		if err != nil {
			return nil, nil, err
		}
		fill, ink := area.style(paleBlue, 0), uint32(black)
		fillKey, inkKey := fill, ink
		if len(curves) > 1 { // the colours tell the curves apart, and grey stands for them all in the legend
			fill, ink = area.style(colours[i], 0).withOpacity(0.25), colours[i]
			fillKey, inkKey = area.style(paleGrey, 0), grey
		}
		lines = append(lines, mark{line.style(colours[i], 1.5), [][]xy{b.middle}})
		legend = append(legend, legendEntry{lines[i].style, cmp.Or(c.Name, b.middleName)})
		if b.lower != nil {
			slices.Reverse(b.upper)
			p.add(fill, append(b.lower, b.upper...))
			keys = withEntry(keys, legendEntry{fillKey, strings.TrimSpace(b.level.interval() + " " + c.Meaning)})
		}
		if text := p.addData(c, c.Prediction.Observed, ink); text != "" {
			keys = withEntry(keys, legendEntry{dots.style(inkKey, 2).withOpacity(0.6), text})
		}
	}
	for _, m := range lines { // last, or many observations would hide them
		p.add(m.style, m.parts...)
	}
	return p, append(legend, keys...), nil
}

func (o Options) bandOf(c Curve) (b band, err error) {
	for _, bars := range [][]float64{c.Errors, c.OverErrors} {
		if bars != nil && len(bars) != len(c.Prediction.Observed) {
			return b, fmt.Errorf("there are %d errors for %d observations", len(bars), len(c.Prediction.Observed))
		}
	}
	if c.Prediction.Fitted != nil {
		return o.bandOfFit(c)
	}
	b.middleName = "mean"
	b.level, err = o.mass(drawsMass)
	if err != nil {
		return b, err
	}
	columns, err := c.Prediction.columns(c.Over)
	if err != nil {
		return b, err
	}
	binary := true
	columnsAt := groupBy(c.Over.Values, columns)
	for _, x := range thin(slices.Sorted(maps.Keys(columnsAt)), maxCurvePoints) {
		s := newSample(pool(c.Prediction.Draws, columnsAt[x], 1+20000/len(columnsAt[x])))
		lo, hi := b.level.of(s)
		b.lower, b.upper = append(b.lower, xy{x, lo}), append(b.upper, xy{x, hi})
		b.middle = append(b.middle, xy{x, stat.Mean(s.sorted, nil)})
		binary = binary && zeroOrOne(s.sorted)
	}
	if binary || slices.Equal(b.lower, b.upper) { // the interval says nothing that the mean does not
		b.lower, b.upper = nil, nil
	}
	return b, nil
}

// bandOfFit reaches the same number of standard errors to each side. Rows that share a value of the predictor
// are averaged.
func (o Options) bandOfFit(c Curve) (b band, err error) {
	b.middleName = "fit"
	b.level, err = o.mass(fitMass)
	if err := cmp.Or(err, c.Prediction.match(len(c.Prediction.Fitted), c.Over)); err != nil {
		return b, err
	}
	rowsAt, z := groupBy(c.Over.Values, c.Prediction.Fitted), b.level.z()
	for _, x := range thin(slices.Sorted(maps.Keys(rowsAt)), maxCurvePoints) {
		var value, reach float64
		for _, row := range rowsAt[x] {
			value += row.Value / float64(len(rowsAt[x]))
			reach += z * row.SE / float64(len(rowsAt[x]))
		}
		b.middle = append(b.middle, xy{x, value})
		if finite(reach) {
			b.lower, b.upper = append(b.lower, xy{x, value - reach}), append(b.upper, xy{x, value + reach})
		}
	}
	return b, nil
}

// Residuals draws a curve as [Options.Bands] does, and below it each observation less its fitted value.
// A log axis leaves the residuals linear.
func (o Options) Residuals(c Curve, fitted []float64) (*Figure, error) {
	top, legend, err := o.bandPanel([]Curve{c})
	if err != nil {
		return nil, err
	}
	observed := c.Prediction.Observed
	if len(observed) == 0 || len(fitted) != len(observed) {
		return nil, errors.New("residuals need observations, and a fitted value for each")
	}
	residuals := make([]float64, len(observed))
	for i := range residuals {
		residuals[i] = observed[i] - fitted[i]
	}
	bottom := &panel{x: top.x, y: axis{label: "residual"}}
	bottom.addData(c, residuals, black)
	reach := max(-bottom.y.lo, bottom.y.hi)
	bottom.y.include(-reach, reach)
	if err := cmp.Or(o.logAxes(top), Options{LogX: o.LogX}.logAxes(bottom)); err != nil {
		return nil, err
	}
	bottom.x = top.x
	bottom.addLevel(line.style(blue, 1), 0)
	f := grid([]*panel{top}, 1, 0, legend...)
	f.panels, f.sharedAxes, f.variables = append(f.panels, bottom), true, 1
	f.shares = append(f.shares, 0.7, 0.3)
	f.Height *= 1.25
	return f, nil
}

// addData draws a value for each observation of a curve, and returns what to call them, or "" if there are none.
// Those of zeros and ones that would hide each other give way to their mean.
func (p *panel) addData(c Curve, y []float64, colour uint32) string {
	groups := groupBy(c.Over.Observed, y)
	switch {
	case len(groups) == 0:
		return ""
	case !zeroOrOne(c.Prediction.Observed) || 2*len(groups) > len(y):
		p.addPoints(c, y, colour)
		return "observed"
	}
	var shares []xy
	for _, at := range thin(slices.Sorted(maps.Keys(groups)), maxData) {
		shares = append(shares, xy{at, stat.Mean(newSample(groups[at]).sorted, nil)})
	}
	p.add(dots.style(colour, dotSize(len(shares))).withOpacity(0.6), shares)
	return "observed share"
}

// addPoints draws a value for each observation of a curve, with its error bars.
func (p *panel) addPoints(c Curve, y []float64, colour uint32) {
	points := thin(zip(c.Over.Observed, y), maxData)
	var bars [][]xy
	for i, reach := range thin(c.Errors, maxData) {
		at := points[i]
		bars = append(bars, []xy{{at.x, at.y - reach}, {at.x, at.y + reach}})
	}
	for i, reach := range thin(c.OverErrors, maxData) {
		at := points[i]
		bars = append(bars, []xy{{at.x - reach, at.y}, {at.x + reach, at.y}})
	}
	p.add(line.style(colour, 0.6).withOpacity(0.45), bars...)
	p.add(dots.style(colour, dotSize(len(points))).withOpacity(0.6), points)
}

// groupBy lists the items under their finite keys.
func groupBy[T any](keys []float64, items []T) map[float64][]T {
	groups := map[float64][]T{}
	for i, item := range items {
		if finite(keys[i]) {
			groups[keys[i]] = append(groups[keys[i]], item)
		}
	}
	return groups
}

func zeroOrOne(values []float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return x != 0 && x != 1 && finite(x) })
}
