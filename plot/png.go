package plot

import (
	"io"
	"math"

	"git.sr.ht/~sbinet/gg"
	"gonum.org/v1/plot/vg"
)

func (s *scene) writePNG(w io.Writer) error {
	const printDPI, mostPixels = 300, 16e6
	dpi := min(printDPI, math.Sqrt(mostPixels/(s.size.X.Dots(1)*s.size.Y.Dots(1))))
	pixel := func(p vg.Point) (x, y float64) { return p.X.Dots(dpi), (s.size.Y - p.Y).Dots(dpi) }
	c := gg.NewContext(int(s.size.X.Dots(dpi)), int(s.size.Y.Dots(dpi)))
	c.SetColor(rgb(white))
	c.Clear()
	c.SetLineCapButt()
	c.SetLineJoinBevel()
	for _, sh := range s.shapes {
		c.SetColor(sh.colour)
		c.SetLineWidth(sh.size.Dots(dpi))
		if c.SetDash(); sh.form == dashes {
			c.SetDash(vg.Points(dashOn).Dots(dpi), vg.Points(dashOff).Dots(dpi))
		}
		for _, piece := range sh.pieces {
			c.NewSubPath()
			for _, p := range piece {
				if x, y := pixel(p); sh.form == dots {
					c.DrawRegularPolygon(16, x, y, sh.size.Dots(dpi), 0)
				} else {
					c.LineTo(x, y)
				}
			}
		}
		if sh.form == area || sh.form == dots {
			c.Fill()
		} else {
			c.Stroke()
		}
	}
	c.SetColor(rgb(ink))
	for _, l := range s.labels {
		x, y := pixel(s.start(l))
		x, y = math.Round(x), math.Round(y)
		if c.Identity(); l.upright {
			c.RotateAbout(-math.Pi/2, x, y)
		}
		c.SetFontFace(s.face(l.size).FontFace(dpi))
		c.DrawString(l.text, x, y)
	}
	return c.EncodePNG(w)
}
