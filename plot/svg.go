package plot

import (
	"io"
	"math"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// svgAttributes adds what a vg.Canvas has no way to say. No label can match, since vgsvg escapes < and ".
var svgAttributes = strings.NewReplacer(
	// Few viewers have Liberation Sans, and they would fall back on a serif font of other widths.
	`<svg `, `<svg font-family="Arial,Helvetica,'Liberation Sans',sans-serif" stroke-linejoin="round" `,
	`style="font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`, `style="`,
	// Round caps turn closed paths of no length into dots, and change no other closed path.
	`Z" `, `Z" stroke-linecap="round" `,
)

// writeSVG writes a lone svg element, which is both a valid file and a valid part of an HTML page.
func (s *scene) writeSVG(w io.Writer) error {
	c := vgsvg.New(s.size.X, s.size.Y)
	c.SetColor(rgb(white))
	c.Fill(vg.Rectangle{Max: s.size}.Path())
	c.Push()
	c.Scale(0.1, 0.1)
	s.drawShapes(inTenths{c}, strokeDots)
	c.Pop()
	s.drawLabels(c)

	var document strings.Builder
	if _, err := c.WriteTo(&document); err != nil {
		return err
	}
	_, element, _ := strings.Cut(document.String(), "-->\n")
	_, err := svgAttributes.WriteString(w, element)
	return err
}

// strokeDots draws each dot as a closed path of no length, in a quarter of the bytes of a circle.
func strokeDots(c vg.Canvas, centres []vg.Point, radius vg.Length) {
	var path vg.Path
	for _, centre := range centres {
		path.Move(centre)
		path.Close()
	}
	c.SetLineWidth(2 * radius)
	c.Stroke(path)
}

// inTenths turns points into whole tenths of a point, which keeps a file small. The error is under a
// quarter of a pixel at 300 dpi. It changes the paths that it is given.
type inTenths struct{ vg.Canvas }

func (c inTenths) Fill(path vg.Path)            { c.Canvas.Fill(pathInTenths(path)) }
func (c inTenths) Stroke(path vg.Path)          { c.Canvas.Stroke(pathInTenths(path)) }
func (c inTenths) SetLineWidth(width vg.Length) { c.Canvas.SetLineWidth(10 * width) }

func (c inTenths) SetLineDash(pattern []vg.Length, offset vg.Length) {
	var scaled []vg.Length
	for _, length := range pattern {
		scaled = append(scaled, 10*length)
	}
	c.Canvas.SetLineDash(scaled, 10*offset)
}

func pathInTenths(path vg.Path) vg.Path {
	tenths := func(l vg.Length) vg.Length { return vg.Length(math.Round(10 * l.Points())) }
	for i := range path {
		path[i].Pos = vg.Point{X: tenths(path[i].Pos.X), Y: tenths(path[i].Pos.Y)}
	}
	return path
}
