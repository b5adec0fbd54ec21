package plot

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// project returns where a point of the data goes, if the panel is drawn in r.
func (p *panel) project(at xy, r vg.Rectangle) vg.Point {
	// Clipping would lose its precision on a point that is farther off, such as the pole of a density.
	const far = 1e7
	x, y := clamp(p.x.fraction(at.x), -far, far), clamp(p.y.fraction(at.y), -far, far)
	return r.Min.Add(vg.Point{X: r.Size().X * vg.Length(x), Y: r.Size().Y * vg.Length(y)})
}

// clip returns the parts of a mark that lie in r. A point that is not finite breaks a line, and is
// left out of anything else.
func (p *panel) clip(m mark, r vg.Rectangle) [][]vg.Point {
	isLine := m.form == line || m.form == dashes
	var pieces [][]vg.Point
	for _, piece := range m.pieces {
		points := make([]vg.Point, 0, len(piece))
		for _, at := range piece {
			switch {
			case at.finite():
				points = append(points, p.project(at, r))
			case isLine:
				pieces = append(pieces, points)
				points = nil
			}
		}
		pieces = append(pieces, points)
	}

	// The tolerance keeps points that lie on the edge but for rounding.
	tolerance := vg.Point{X: 1e-3, Y: 1e-3}
	window := draw.Canvas{Rectangle: vg.Rectangle{Min: r.Min.Sub(tolerance), Max: r.Max.Add(tolerance)}}
	if isLine {
		return window.ClipLinesXY(pieces...)
	}
	for i, piece := range pieces {
		if m.form == area {
			pieces[i] = window.ClipPolygonXY(piece)
		} else {
			pieces[i] = slices.DeleteFunc(piece, func(at vg.Point) bool { return !window.Contains(at) })
		}
	}
	return pieces
}
