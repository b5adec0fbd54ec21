package plot

import (
	"io"
	"time"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/vg"
)

// writePDF writes one page, with the glyphs that it uses embedded.
//
// It calls fpdf, on which gonum/plot's vgpdf is built, because vgpdf garbles all text but ASCII (even
// the minus sign), darkens translucent colours, and stamps each file with the time.
func (s *scene) writePDF(w io.Writer) error {
	size := fpdf.SizeType{Wd: s.size.X.Points(), Ht: s.size.Y.Points()}
	page := pdfPage{fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: size}), s.size.Y}

	// The same figure gives the same bytes.
	epoch := time.Unix(0, 0).UTC()
	page.SetCreationDate(epoch)
	page.SetModificationDate(epoch)
	page.SetCatalogSort(true)

	page.AddUTF8FontFromBytes("LiberationSans", "", liberationsansregular.TTF)
	page.SetFont("LiberationSans", "", 0)
	page.SetLineJoinStyle("round")
	page.AddPage()
	for _, sh := range s.shapes {
		page.drawShape(sh)
	}
	page.setStyle(area.style(black, 0))
	for _, l := range s.labels {
		page.drawLabel(l, s.start(l))
	}
	return page.Output(w)
}

type pdfPage struct {
	*fpdf.Fpdf
	height vg.Length
}

// fromTop returns a point in fpdf's coordinates, whose origin is the upper left corner.
func (p pdfPage) fromTop(at vg.Point) (x, y float64) {
	return at.X.Points(), (p.height - at.Y).Points()
}

func (p pdfPage) setStyle(s style) {
	r, g, b := int(s.colour.R), int(s.colour.G), int(s.colour.B)
	p.SetDrawColor(r, g, b)
	p.SetFillColor(r, g, b)
	p.SetTextColor(r, g, b)
	p.SetAlpha(float64(s.colour.A)/255, "Normal")

	var pattern []float64
	for _, length := range s.dashPattern() {
		pattern = append(pattern, length.Points())
	}
	p.SetDashPattern(pattern, 0)

	if s.form == dots { // a dot is a line of no length with round caps
		p.SetLineCapStyle("round")
		p.SetLineWidth(2 * s.size.Points())
	} else {
		p.SetLineCapStyle("butt")
		p.SetLineWidth(s.size.Points())
	}
}

func (p pdfPage) drawShape(sh shape) {
	p.setStyle(sh.style)
	for _, part := range sh.parts {
		for i, at := range part {
			if i == 0 || sh.form == dots {
				p.MoveTo(p.fromTop(at))
			}
			if i > 0 || sh.form == dots {
				p.LineTo(p.fromTop(at))
			}
		}
	}
	if sh.form == area {
		p.DrawPath("F")
	} else {
		p.DrawPath("D")
	}
}

func (p pdfPage) drawLabel(l label, start vg.Point) {
	x, y := p.fromTop(start)
	p.SetFontSize(l.size.Points())
	if l.vertical {
		p.TransformBegin()
		defer p.TransformEnd()
		p.TransformRotate(90, x, y)
	}
	p.Text(x, y, l.text)
}
