package plot

import (
	"math"
	"slices"
)

type xy struct{ x, y float64 }

// A mark is some polylines, polygons or sets of points in one style, in the units of the data.
type mark struct {
	style
	parts [][]xy
}

// A panel is a pair of axes with marks on it.
type panel struct {
	title string
	x, y  axis
	marks []mark
}

// add draws the parts over those before, and widens the axes to hold them.
func (p *panel) add(s style, parts ...[]xy) {
	for _, part := range parts {
		for _, at := range part {
			if at.finite() {
				p.x.include(at.x)
				p.y.include(at.y)
			}
		}
	}
	p.marks = append(p.marks, mark{s, parts})
}

// addLevel draws a line across the whole panel, once its other marks have set the range.
func (p *panel) addLevel(s style, y float64) {
	lo, hi := p.x.limits()
	p.marks = append(p.marks, mark{s, [][]xy{{{lo, y}, {hi, y}}}})
}

// addUnder fills the area from 0 up to a curve, and draws the curve.
func (p *panel) addUnder(fill style, curve []xy) {
	p.add(fill, slices.Concat([]xy{{curve[0].x, 0}}, curve, []xy{{curve[len(curve)-1].x, 0}}))
	p.add(line.style(blue, 1.2), curve)
}

// finite also refuses numbers so near to overflow that their differences would not be finite.
func finite(x float64) bool { return math.Abs(x) <= 1e300 }

func (p xy) finite() bool { return finite(p.x) && finite(p.y) }

func box(x0, y0, x1, y1 float64) []xy { return []xy{{x0, y0}, {x1, y0}, {x1, y1}, {x0, y1}} }

func zip(x, y []float64) []xy {
	points := make([]xy, min(len(x), len(y)))
	for i := range points {
		points[i] = xy{x[i], y[i]}
	}
	return points
}

// thin returns at most so many evenly spaced items.
func thin[T any](items []T, limit int) []T {
	if len(items) <= limit {
		return items
	}
	kept := make([]T, limit)
	for i := range kept {
		kept[i] = items[i*(len(items)-1)/max(limit-1, 1)]
	}
	return kept
}
