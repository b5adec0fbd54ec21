// Package plot draws posteriors, predictions and likelihood surfaces as SVG, PNG and PDF, on any
// canvas of gonum/plot, and as text for a terminal.
//
//	figure, err := plot.Trace(post.Draws, "mu", "tau")
//	err = figure.Write(file, plot.SVG)
//
// Of gonum/plot it imports only vg and font. The rest, back ends included, loads fonts and LaTeX
// tables as a program starts, which would slow every run of one that seldom draws.
package plot

import (
	"cmp"
	"fmt"
	"image/color"
	"io"
	"math"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot/vg"
)

// A Format is a kind of picture file.
type Format string

// The formats that [Figure.Write] knows.
const (
	SVG Format = "svg"
	PNG Format = "png"
	PDF Format = "pdf"
)

// FormatOf returns the format that a file's ending stands for.
func FormatOf(file string) (Format, error) {
	switch format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(file), "."))); format {
	case SVG, PNG, PDF:
		return format, nil
	}
	return "", fmt.Errorf("%s must end in .svg, .png or .pdf", file)
}

// The limits of a figure's width and height.
const (
	MinSide = 1.5 * vg.Inch
	MaxSide = 50 * vg.Inch
)

// A Figure is a grid of panels with a legend. It comes with a size that suits its content.
type Figure struct {
	Title         string
	Width, Height vg.Length
	HideLegend    bool

	panels    []*panel // row by row; nil leaves a gap
	columns   int
	packed    bool // the panels share their axes, which only the outer ones label
	variables int  // if there is not a panel for each
	legend    []key
	scale     *colourScale
}

// A key explains one style of mark.
type key struct {
	style
	text string
}

// pageWidth is that of the text on a page, so a figure needs no scaling and its letters keep their size.
const pageWidth = 6.5 * vg.Inch

// grid arranges panels in at most so many columns, with rows of the given height.
func grid(panels []*panel, columns int, height vg.Length, legend ...key) *Figure {
	if len(panels) == 4 {
		columns = min(columns, 2)
	}
	f := &Figure{Width: pageWidth, panels: panels, columns: min(columns, len(panels)), legend: legend}
	f.Height = min(height*vg.Length(f.rows())+lineHeight+2*margin, MaxSide)
	if len(panels) == 1 {
		f.Width, f.Height = 5*vg.Inch, max(f.Height, 3.3*vg.Inch)
	}
	return f
}

func (f *Figure) rows() int { return (len(f.panels) + f.columns - 1) / f.columns }

// Variables returns how many variables a figure of draws shows.
func (f *Figure) Variables() int { return cmp.Or(f.variables, len(f.panels)) }

// Reflow rearranges the panels in so many columns, and changes the height to match. It leaves a pairs plot as it is.
func (f *Figure) Reflow(columns int) {
	if before := f.rows(); !f.packed && columns > 0 {
		f.columns = min(columns, len(f.panels))
		f.Height = min(f.Height*vg.Length(f.rows())/vg.Length(before), MaxSide)
	}
}

// Write writes the figure as a file of the given format.
func (f *Figure) Write(w io.Writer, format Format) error {
	s, err := f.layOut(format == SVG)
	switch {
	case err != nil:
		return err
	case format == SVG:
		return s.writeSVG(w)
	case format == PNG:
		return s.writePNG(w)
	case format == PDF:
		return s.writePDF(w)
	}
	return fmt.Errorf("there is no format called %q", format)
}

// Draw draws the figure on a canvas of gonum/plot, with its lower left corner at the origin.
func (f *Figure) Draw(c vg.Canvas) error {
	s, err := f.layOut(false)
	if err == nil {
		s.draw(c)
	}
	return err
}

type xy struct{ x, y float64 }

// A form is how a mark's points are drawn.
type form int

const (
	line form = iota
	dashes
	area
	dots
	crosses
)

// A style is the look of a mark. Its size is the width of a line, or the radius of a dot or cross.
type style struct {
	form
	colour color.NRGBA
	size   vg.Length
}

// A mark is some polylines, polygons or sets of points in one style, in the units of the data.
type mark struct {
	style
	pieces [][]xy
}

// A panel is a pair of axes with marks on it.
type panel struct {
	title string
	x, y  axis
	marks []mark
}

// add draws the pieces over those before, and widens the axes to hold them.
func (p *panel) add(s style, pieces ...[]xy) {
	for _, piece := range pieces {
		for _, at := range piece {
			if at.finite() {
				p.x.include(at.x)
				p.y.include(at.y)
			}
		}
	}
	p.marks = append(p.marks, mark{s, pieces})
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
func thin[T any](items []T, most int) []T {
	if len(items) <= most {
		return items
	}
	kept := make([]T, most)
	for i := range kept {
		kept[i] = items[i*(len(items)-1)/max(most-1, 1)]
	}
	return kept
}

// The hues are those of Okabe and Ito (2008), which colour-blind readers can tell apart.
const (
	blue      = 0x0072b2
	orange    = 0xe69f00
	green     = 0x009e73
	purple    = 0xcc79a7
	vermilion = 0xd55e00
	paleBlue  = 0xa6cee8
	ink       = 0x222222
	grey      = 0x777777
	paleGrey  = 0xc8c8c8
	faintGrey = 0xececec
	white     = 0xffffff
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

func (f form) in(hex uint32, size vg.Length) style { return style{f, rgb(hex), size} }

func (s style) faded(opacity float64) style {
	s.colour.A = uint8(255 * opacity)
	return s
}
