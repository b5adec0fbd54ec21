package plot

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/posterior"
)

// maxData is how many observations a panel shows.
const maxData = 3000

// A Predictor is one column of the rows that were predicted for, and the same column of the data.
type Predictor struct {
	Name     string
	Values   []float64
	Observed []float64
}

// A Prediction is the draws of an array that has an element for each of some rows.
type Prediction struct {
	Draws *posterior.Draws
	Array string
	// Fitted has a value for each row in place of draws, for the curve of a fit.
	Fitted []mcl.Propagated
	Label  string // the array's name by default
	// Observed is the outcome in the data. If it is nil, no data is drawn.
	Observed []float64
}

// columns returns where the rows are in the draws, if the predictors match them.
func (p *Prediction) columns(over ...Predictor) ([]int, error) {
	p.Label = cmp.Or(p.Label, p.Array)
	columns, err := columnsOfArray(p.Draws, p.Array)
	if err != nil {
		return nil, err
	}
	return columns, p.match(len(columns), over...)
}

// match refuses predictors that do not go with so many rows, and with the data.
func (p *Prediction) match(rows int, over ...Predictor) error {
	for _, x := range over {
		switch {
		case rows < 2:
			return fmt.Errorf("%s needs two or more rows to be drawn over %s", p.Label, x.Name)
		case len(x.Values) != rows:
			return fmt.Errorf("%s has %d values, but %s has %d", p.Label, rows, x.Name, len(x.Values))
		case p.Observed != nil && len(x.Observed) != len(p.Observed):
			return fmt.Errorf("in the data, the outcome has %d values, but %s has %d",
				len(p.Observed), x.Name, len(x.Observed))
		}
	}
	return nil
}

// axisOf returns the axis of a predictor.
func (o Options) axisOf(name string) axis {
	if slices.Contains(o.Dates, name) {
		return axis{label: name, scale: calendar}
	}
	return axis{label: name}
}

func dotSize(count int) vg.Length { return vg.Length(clamp(20/math.Sqrt(float64(count)), 0.9, 2.2)) }

// pool returns the values of some columns, in at most so many evenly spaced draws.
func pool(d *posterior.Draws, columns []int, draws int) (values []float64) {
	for _, row := range someRows(d, draws) {
		for _, j := range columns {
			values = append(values, row[j])
		}
	}
	return values
}

// someRows returns at most so many evenly spaced draws.
func someRows(d *posterior.Draws, limit int) [][]float64 {
	length := d.Len()
	total := length * len(d.Chains)
	rows := make([][]float64, min(total, limit))
	for i := range rows {
		at := i * total / len(rows)
		rows[i] = d.Row(at/length, at%length)
	}
	return rows
}

// Heat draws the mean of a prediction in colour over two predictors, with the data on top in the
// same colours. Rows that do not fill a grid are drawn as dots.
func (o Options) Heat(prediction Prediction, x, y Predictor) (*Figure, error) {
	if _, err := prediction.columns(x, y); err != nil {
		return nil, err
	}
	means := prediction.Means()
	span := axis{tight: true}
	span.include(newSample(means).sorted...)
	scale := &colourScale{"mean of " + prediction.Label, levelsOver(span), viridis()}
	p := &panel{x: o.axisOf(x.Name), y: o.axisOf(y.Name)}
	scatter := func(points []xy, values []float64, size vg.Length) {
		byBand := make([][]xy, scale.bands())
		for i, value := range thin(values, maxData) {
			if finite(value) {
				band := scale.band(value)
				byBand[band] = append(byBand[band], points[i])
			}
		}
		for band, points := range byBand {
			p.add(style{dots, scale.colour(band), size}, points)
		}
	}
	f, isGrid := newField(x.Values, y.Values, means)
	if isGrid {
		p.addFilledContours(f, scale, line.style(white, 0.3).withOpacity(0.4))
	} else {
		scatter(thin(zip(x.Values, y.Values), maxData), means, 3*dotSize(len(means)))
	}
	var legend []legendEntry
	if prediction.Observed != nil {
		data := thin(zip(x.Observed, y.Observed), maxData)
		size := dotSize(len(data)) + 0.3
		p.add(dots.style(white, size+0.7), data)
		scatter(data, prediction.Observed, size)
		legend = []legendEntry{{dots.style(grey, 2), "observed, in the colour of its value"}}
	}
	return o.withLogs(colourFigure(p, scale, legend))
}

// Means returns the mean of each element's draws, or its fitted value. It is nil if the draws have no such array.
func (p Prediction) Means() (means []float64) {
	for _, row := range p.Fitted {
		means = append(means, row.Value)
	}
	columns, err := columnsOfArray(p.Draws, p.Array)
	if p.Fitted != nil || err != nil {
		return means
	}
	means = make([]float64, len(columns))
	rows := someRows(p.Draws, math.MaxInt)
	for _, row := range rows {
		for i, j := range columns {
			means[i] += row[j] / float64(len(rows))
		}
	}
	return means
}
