package plot

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// draw draws the scene on any canvas of gonum/plot.
func (s *scene) draw(c vg.Canvas) {
	s.drawShapes(c, fillDots)
	s.drawLabels(c)
}

// drawShapes is told how to draw dots, since the best way depends on the format.
func (s *scene) drawShapes(c vg.Canvas, drawDots func(c vg.Canvas, centres []vg.Point, radius vg.Length)) {
	for _, sh := range s.shapes {
		c.SetColor(sh.colour)
		c.SetLineDash(sh.dashPattern(), 0)
		switch sh.form {
		case dots:
			drawDots(c, slices.Concat(sh.parts...), sh.size)
		case area:
			c.Fill(pathOf(sh.parts))
		default:
			c.SetLineWidth(sh.size)
			c.Stroke(pathOf(sh.parts))
		}
	}
}

func (s *scene) drawLabels(c vg.Canvas) {
	c.SetColor(rgb(black))
	for _, l := range s.labels {
		start := s.start(l)
		if !l.vertical {
			c.FillString(*s.face(l.size), start, l.text)
			continue
		}
		c.Push()
		c.Translate(start)
		c.Rotate(math.Pi / 2)
		c.FillString(*s.face(l.size), vg.Point{}, l.text)
		c.Pop()
	}
}

// pathOf makes one path of many polylines or polygons. Polygons that are filled together have no seams between them.
func pathOf(parts [][]vg.Point) vg.Path {
	var path vg.Path
	for _, part := range parts {
		path = slices.Grow(path, len(part))
		path.Move(part[0])
		for _, p := range part[1:] {
			path.Line(p)
		}
	}
	return path
}

// fillDots draws dots as circles, which any canvas can.
func fillDots(c vg.Canvas, centres []vg.Point, radius vg.Length) {
	var path vg.Path
	for _, centre := range centres {
		path.Move(centre.Add(vg.Point{X: radius}))
		path.Arc(centre, radius, 0, 2*math.Pi)
	}
	c.Fill(path)
}
