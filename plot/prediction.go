package plot

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/vg"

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
	Label string // the array's name by default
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
	for _, x := range over {
		switch {
		case len(columns) < 2:
			return nil, fmt.Errorf("%s needs two or more rows to be drawn over %s", p.Label, x.Name)
		case len(x.Values) != len(columns):
			return nil, fmt.Errorf("%s has %d values, but %s has %d", p.Label, len(columns), x.Name, len(x.Values))
		case p.Observed != nil && len(x.Observed) != len(p.Observed):
			return nil, fmt.Errorf("in the data, the outcome has %d values, but %s has %d",
				len(p.Observed), x.Name, len(x.Observed))
		}
	}
	return columns, nil
}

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

// Band draws the mean of a prediction and its central 90% over one predictor, with the data on top.
// The draws of rows that share a value of the predictor are pooled.
func Band(prediction Prediction, over Predictor) (*Figure, error) {
	columns, err := prediction.columns(over)
	if err != nil {
		return nil, err
	}
	var lower, mean, upper []xy
	binary := true
	columnsAt := groupBy(over.Values, columns)
	for _, x := range thin(slices.Sorted(maps.Keys(columnsAt)), 500) {
		s := newSample(pool(prediction.Draws, columnsAt[x], 1+20000/len(columnsAt[x])))
		lower = append(lower, xy{x, s.quantile(0.05)})
		mean = append(mean, xy{x, stat.Mean(s.sorted, nil)})
		upper = append(upper, xy{x, s.quantile(0.95)})
		binary = binary && zeroOrOne(s.sorted)
	}
	p := &panel{x: axis{label: over.Name}, y: axis{label: prediction.Label}}
	legend := []legendEntry{{line.style(blue, 1.5), "mean"}}
	if !binary { // whose interval says nothing that its mean does not
		slices.Reverse(upper)
		legend = append(legend, legendEntry{area.style(paleBlue, 0), "90% interval"})
		p.add(legend[1].style, append(lower, upper...))
	}
	p.add(legend[0].style, mean)
	data, text := observations(over.Observed, prediction.Observed)
	if len(data) > 0 {
		st := dots.style(black, dotSize(len(data))).withOpacity(0.6)
		p.add(st, data)
		legend = append(legend, legendEntry{st, text})
	}
	return grid([]*panel{p}, 1, 0, legend...), nil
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

// observations returns the points of the data. Zeros and ones that would hide each other give way to their mean.
func observations(x, y []float64) (points []xy, text string) {
	groups := groupBy(x, y)
	if !zeroOrOne(y) || 2*len(groups) > len(y) {
		return thin(zip(x, y), maxData), "observed"
	}
	for _, at := range slices.Sorted(maps.Keys(groups)) {
		points = append(points, xy{at, stat.Mean(newSample(groups[at]).sorted, nil)})
	}
	return thin(points, maxData), "observed share"
}

func dotSize(count int) vg.Length { return vg.Length(clamp(20/math.Sqrt(float64(count)), 0.9, 2.2)) }

// Heat draws the mean of a prediction in colour over two predictors, with the data on top in the
// same colours. Rows that do not fill a grid are drawn as dots.
func Heat(prediction Prediction, x, y Predictor) (*Figure, error) {
	columns, err := prediction.columns(x, y)
	if err != nil {
		return nil, err
	}
	means := make([]float64, len(columns))
	rows := someRows(prediction.Draws, math.MaxInt)
	for _, row := range rows {
		for i, j := range columns {
			means[i] += row[j] / float64(len(rows))
		}
	}
	span := axis{tight: true}
	span.include(newSample(means).sorted...)
	scale := &colourScale{"mean of " + prediction.Label, levelsOver(span), viridis()}
	p := &panel{x: axis{label: x.Name}, y: axis{label: y.Name}}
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
	return colourFigure(p, scale, legend), nil
}
