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
	var parts [][]vg.Point
	for _, part := range m.parts {
		points := make([]vg.Point, 0, len(part))
		for _, at := range part {
			switch {
			case at.finite():
				points = append(points, p.project(at, r))
			case isLine:
				parts = append(parts, points)
				points = nil
			}
		}
		parts = append(parts, points)
	}

	// The tolerance keeps points that lie on the edge but for rounding.
	tolerance := vg.Point{X: 1e-3, Y: 1e-3}
	window := draw.Canvas{Rectangle: vg.Rectangle{Min: r.Min.Sub(tolerance), Max: r.Max.Add(tolerance)}}
	if isLine {
		return window.ClipLinesXY(parts...)
	}
	for i, part := range parts {
		if m.form == area {
			parts[i] = window.ClipPolygonXY(part)
		} else {
			parts[i] = slices.DeleteFunc(part, func(at vg.Point) bool { return !window.Contains(at) })
		}
	}
	return parts
}
