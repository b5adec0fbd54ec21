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
	s.roundPoints() // for a smaller file
	c := vgsvg.New(s.size.X, s.size.Y)
	c.SetColor(rgb(white))
	c.Fill(vg.Rectangle{Max: s.size}.Path())
	s.draw(c, strokeDots)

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

// roundPoints moves every point to the nearest tenth of a unit, which is within a quarter of a pixel at 300 dpi.
func (s *scene) roundPoints() {
	round := func(l vg.Length) vg.Length { return vg.Points(math.Round(10*l.Points()) / 10) }
	for _, sh := range s.shapes {
		for _, part := range sh.parts {
			for i, p := range part {
				part[i] = vg.Point{X: round(p.X), Y: round(p.Y)}
			}
		}
	}
}
