package plot

import (
	"math"

	"gonum.org/v1/plot/vg"
)

func (s *scene) draw(c vg.Canvas) {
	c.Push()
	defer c.Pop()
	for _, sh := range s.shapes {
		var path vg.Path
		for _, piece := range sh.pieces {
			for i, p := range piece {
				switch {
				case sh.form == dots:
					path.Move(p.Add(vg.Point{X: sh.size}))
					path.Arc(p, sh.size, 0, 2*math.Pi)
				case i == 0:
					path.Move(p)
				default:
					path.Line(p)
				}
			}
		}
		c.SetColor(sh.colour)
		c.SetLineWidth(sh.size)
		if c.SetLineDash(nil, 0); sh.form == dashes {
			c.SetLineDash([]vg.Length{dashOn, dashOff}, 0)
		}
		if sh.form == area || sh.form == dots {
			c.Fill(path)
		} else {
			c.Stroke(path)
		}
	}
	c.SetColor(rgb(ink))
	for _, l := range s.labels {
		c.Push()
		if c.Translate(s.start(l)); l.upright {
			c.Rotate(math.Pi / 2)
		}
		c.FillString(*s.face(l.size), vg.Point{}, l.text)
		c.Pop()
	}
}
