package plot

import (
	"fmt"
	"slices"
	"strings"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/font/sfnt"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"github.com/mcl-lang/mcl/internal/table"
)

// A scene is a figure that is ready for any format: shapes from back to front, and then labels.
// Lengths are in points from the lower left corner.
type scene struct {
	size        vg.Point
	shapes      []shape
	labels      []label
	font        *opentype.Font
	viewerFonts bool
}

// A shape is lines, dashes, areas or dots. Crosses have become lines.
type shape struct {
	style
	parts [][]vg.Point
}

// An alignment is the share of a label's width that comes before its point.
type alignment vg.Length

const (
	centre alignment = 0.5
	right  alignment = 1
)

// A label is one line of text, placed by its baseline.
type label struct {
	text     string
	at       vg.Point
	size     vg.Length
	align    alignment
	vertical bool // it reads upwards
}

func newScene(width, height vg.Length, viewerFonts bool) (*scene, error) {
	// Liberation Sans has the widths of Arial and Helvetica, so an SVG fits with any of the three.
	typeface, err := opentype.Parse(liberationsansregular.TTF)
	return &scene{size: vg.Point{X: width, Y: height}, font: typeface, viewerFonts: viewerFonts}, err
}

// add puts a shape in front of the others.
func (s *scene) add(st style, parts ...[]vg.Point) {
	if st.form == crosses {
		var strokes [][]vg.Point
		rising, falling := vg.Point{X: st.size, Y: st.size}, vg.Point{X: st.size, Y: -st.size}
		for _, p := range slices.Concat(parts...) {
			strokes = append(strokes, []vg.Point{p.Sub(rising), p.Add(rising)})
			strokes = append(strokes, []vg.Point{p.Sub(falling), p.Add(falling)})
		}
		st, parts = style{line, st.colour, st.size / 2}, strokes
	}
	parts = slices.DeleteFunc(parts, func(part []vg.Point) bool { return len(part) == 0 })
	if len(parts) > 0 {
		s.shapes = append(s.shapes, shape{st, parts})
	}
}

func (s *scene) face(size vg.Length) *font.Face {
	return &font.Face{Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Face: s.font}
}

// glyph is 0 for a letter that the font lacks.
func (s *scene) glyph(r rune) sfnt.GlyphIndex {
	index, _ := s.font.GlyphIndex(nil, r) // an error comes with 0
	return index
}

// printable escapes what cannot be shown, so that labels which differ still look different.
func (s *scene) printable(text string) string {
	var shown strings.Builder
	for _, r := range table.Printable(text) {
		if s.viewerFonts || s.glyph(r) != 0 {
			shown.WriteRune(r)
		} else {
			shown.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		}
	}
	return shown.String()
}

// measure returns the width of a text without kerning. A letter from another font is taken to be square.
func (s *scene) measure(text string, size vg.Length) (width vg.Length) {
	face := s.face(size)
	for _, r := range text {
		if s.glyph(r) == 0 {
			width += size
		} else {
			width += face.Width(string(r))
		}
	}
	return width
}

// addLabel adds a label. One that is too wide loses its middle, since names often differ only at their ends.
func (s *scene) addLabel(l label, maxWidth vg.Length) {
	full := s.printable(l.text)
	l.text = full
	for keep := min(len(full), int(maxWidth)); keep > 1 && s.measure(l.text, l.size) > maxWidth; keep-- {
		l.text = table.Shorten(full, keep)
	}
	if l.text != "" {
		s.labels = append(s.labels, l)
	}
}

// start returns where a label's first letter goes.
func (s *scene) start(l label) vg.Point {
	before := s.measure(l.text, l.size) * vg.Length(l.align)
	if l.vertical {
		return l.at.Sub(vg.Point{Y: before})
	}
	return l.at.Sub(vg.Point{X: before})
}
