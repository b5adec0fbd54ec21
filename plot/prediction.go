package plot

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/mcl-lang/mcl/posterior"
)

// mostData is how many observations a panel shows.
const mostData = 3000

// A Predictor is one column of the rows that were predicted for, and the same column of the data.
type Predictor struct {
	Name     string
	Values   []float64
	Observed []float64
}

// A Prediction is an array with an element for each of some rows.
type Prediction struct {
	Name string
	Rows posterior.Summary
	// Observed is the outcome in the data. If it is nil, no data is drawn.
	Observed []float64
}

func (p Prediction) check(over ...Predictor) error {
	for _, x := range over {
		switch {
		case len(p.Rows) < 2:
			return fmt.Errorf("%s needs two or more rows to be drawn over %s", p.Name, x.Name)
		case len(x.Values) != len(p.Rows):
			return fmt.Errorf("%s has %d values, but %s has %d", p.Name, len(p.Rows), x.Name, len(x.Values))
		case p.Observed != nil && len(x.Observed) != len(p.Observed):
			return fmt.Errorf("in the data, the outcome has %d values, but %s has %d", len(p.Observed), x.Name, len(x.Observed))
		}
	}
	return nil
}

// Band draws the mean of a prediction and its central 90% over one predictor, with the data on top.
// Rows that share a value of the predictor are averaged.
func Band(prediction Prediction, over Predictor) (*Figure, error) {
	if err := prediction.check(over); err != nil {
		return nil, err
	}
	rows := map[float64]posterior.Summary{}
	for i, x := range over.Values {
		if finite(x) {
			rows[x] = append(rows[x], prediction.Rows[i])
		}
	}
	var lower, mean, upper []xy
	for _, x := range thin(slices.DeleteFunc(distinct(over.Values), func(x float64) bool { return !finite(x) }), 500) {
		var lo, mid, hi float64
		for _, v := range rows[x] {
			n := float64(len(rows[x]))
			lo, mid, hi = lo+v.Q5/n, mid+v.Mean/n, hi+v.Q95/n
		}
		lower, mean, upper = append(lower, xy{x, lo}), append(mean, xy{x, mid}), append(upper, xy{x, hi})
	}
	p := &panel{x: axis{label: over.Name}, y: axis{label: prediction.Name}}
	legend := []key{{line.in(blue, 1.5), "mean"}}
	// The interval of an outcome that is 0 or 1 says nothing that its mean does not.
	if slices.ContainsFunc(prediction.Rows, func(v posterior.Variable) bool { return v.Q5 != 0 && v.Q5 != 1 || v.Q95 != 0 && v.Q95 != 1 }) {
		slices.Reverse(upper)
		legend = append(legend, key{area.in(paleBlue, 0), "90% interval"})
		p.add(legend[1].style, append(lower, upper...))
	}
	p.add(legend[0].style, mean)
	if data := thin(zip(over.Observed, prediction.Observed), mostData); len(data) > 0 {
		look := dots.in(ink, dotSize(len(data))).faded(0.6)
		p.add(look, data)
		legend = append(legend, key{look, "observed"})
	}
	return grid([]*panel{p}, 1, 0, legend...), nil
}

func dotSize(count int) vg.Length { return vg.Length(clamp(20/math.Sqrt(float64(count)), 0.9, 2.2)) }

// Heat draws the mean of a prediction in colour over two predictors, with the data on top in the
// same colours. Rows that do not fill a grid are drawn as dots.
func Heat(prediction Prediction, x, y Predictor) (*Figure, error) {
	if err := prediction.check(x, y); err != nil {
		return nil, err
	}
	means, span := make([]float64, len(prediction.Rows)), axis{flush: true}
	for i, v := range prediction.Rows {
		if means[i] = v.Mean; finite(v.Mean) {
			span.include(v.Mean)
		}
	}
	scale := &colourScale{"mean of " + prediction.Name, levelsOver(span), viridis()}
	p := &panel{x: axis{label: x.Name}, y: axis{label: y.Name}}
	scatter := func(points []xy, values []float64, size vg.Length) {
		byBand := make([][]xy, scale.bands())
		for i, value := range thin(values, mostData) {
			if band := scale.band(value); finite(value) {
				byBand[band] = append(byBand[band], points[i])
			}
		}
		for band, points := range byBand {
			p.add(style{dots, scale.colour(band), size}, points)
		}
	}
	if f, ok := newField(x.Values, y.Values, means); ok {
		p.paint(f, scale, line.in(white, 0.3).faded(0.4))
	} else {
		scatter(thin(zip(x.Values, y.Values), mostData), means, 3*dotSize(len(means)))
	}
	var legend []key
	if prediction.Observed != nil {
		data := thin(zip(x.Observed, y.Observed), mostData)
		size := dotSize(len(data)) + 0.3
		p.add(dots.in(white, size+0.7), data)
		scatter(data, prediction.Observed, size)
		legend = []key{{dots.in(grey, 2), "observed, in the colour of its value"}}
	}
	return mapFigure(p, scale, legend), nil
}

func mapFigure(p *panel, scale *colourScale, legend []key) *Figure {
	return &Figure{Width: 5 * vg.Inch, Height: 4.1 * vg.Inch, panels: []*panel{p}, columns: 1, legend: legend, scale: scale}
}

// levelsOver returns round levels that enclose a range.
func levelsOver(span axis) []tick {
	lo, hi := span.limits()
	for power := int(math.Floor(math.Log10(hi-lo))) - 2; ; power++ {
		for _, multiple := range []float64{1, 2, 5} {
			step := multiple * math.Pow10(power)
			if first, count := math.Floor(lo/step), math.Ceil(hi/step)-math.Floor(lo/step); count <= 16 {
				levels := make([]tick, cmp.Or(int(count), 1)+1)
				for i := range levels {
					value := (first + float64(i)) * step
					levels[i] = tick{value, formatTick(value, power, max(-lo, hi))}
				}
				levels[0].value = min(levels[0].value, lo) // in case of rounding
				return levels
			}
		}
	}
}
