// Package plot draws posteriors, predictions and likelihood surfaces as SVG, PNG and PDF, on any
// canvas of gonum/plot, and as text for a terminal.
//
//	figure, err := plot.Trace(post.Draws, "mu", "tau")
//	err = figure.Write(file, plot.SVG)
//
// A name given to a plot is an array or one element. Without names, a plot takes the scalars and then
// the shortest arrays.
//
// The methods of [Options] draw the same with other intervals or log axes, and draw the further kinds.
//
// Each kind of plot makes a [Figure]: panels of marks, in the units of the data. Writing it first lays
// it out as a scene of shapes and labels, in points, which gonum/plot or fpdf then turns into a file.
package plot

import (
	"cmp"
	"fmt"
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
	format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(file), ".")))
	switch format {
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
	// XLabel and YLabel, if set, replace the labels of the axes. YRange does the range of the vertical one.
	// None of them applies to pairs, whose axes are its variables.
	XLabel, YLabel string
	YRange         *Range

	panels     []*panel // row by row; nil leaves a gap
	columns    int
	sharedAxes bool        // the panels share their axes, which only the outer ones label
	shares     []vg.Length // of the height, for each row, unless they are equal
	variables  int         // if there is not a panel for each
	legend     []legendEntry
	scale      *colourScale
}

// A Range is the ends of an axis.
type Range struct{ Lo, Hi float64 }

// pageWidth is that of the text on a page, so a figure needs no scaling and its letters keep their size.
const pageWidth = 6.5 * vg.Inch

// grid arranges panels in at most so many columns, with rows of the given height.
func grid(panels []*panel, columns int, height vg.Length, legend ...legendEntry) *Figure {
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

// colourFigure is one panel with a colour bar.
func colourFigure(p *panel, scale *colourScale, legend []legendEntry) *Figure {
	f := grid([]*panel{p}, 1, 0, legend...)
	f.Height = 4.1 * vg.Inch
	f.scale = scale
	return f
}

func (f *Figure) rows() int { return (len(f.panels) + f.columns - 1) / f.columns }

// share returns the part of the height that a row gets.
func (f *Figure) share(row int) vg.Length {
	if f.shares != nil {
		return f.shares[row]
	}
	return 1 / vg.Length(f.rows())
}

// adjusted returns a copy whose panels have the labels and the range that the user has set.
func (f *Figure) adjusted() (*Figure, error) {
	if f.sharedAxes && f.columns > 1 {
		return f, nil
	}
	other := *f
	other.panels = make([]*panel, len(f.panels))
	for i := range f.panels {
		p := *f.panels[i]
		other.panels[i] = &p
		p.x.label = cmp.Or(f.XLabel, p.x.label)
		if f.sharedAxes && i > 0 { // residuals have a scale of their own
			continue
		}
		p.y.label = cmp.Or(f.YLabel, p.y.label)
		if f.YRange == nil {
			continue
		}
		lo, hi := f.YRange.Lo, f.YRange.Hi
		if p.y.scale == logarithmic {
			lo, hi = math.Log10(lo), math.Log10(hi)
		}
		if !(finite(lo) && finite(hi) && lo < hi) {
			return nil, fmt.Errorf("the range from %g to %g must rise, and on a log axis be above 0",
				f.YRange.Lo, f.YRange.Hi)
		}
		p.y.fix(lo, hi)
		p.y.tight = true
	}
	return &other, nil
}

// Variables returns how many variables a figure of draws shows.
func (f *Figure) Variables() int { return cmp.Or(f.variables, len(f.panels)) }

// Reflow rearranges the panels in so many columns, and changes the height to match. Panels that share axes stay.
func (f *Figure) Reflow(columns int) {
	if f.sharedAxes || columns <= 0 {
		return
	}
	before := f.rows()
	f.columns = min(columns, len(f.panels))
	f.Height = min(f.Height*vg.Length(f.rows())/vg.Length(before), MaxSide)
}

// Write writes the figure as a file of the given format.
func (f *Figure) Write(w io.Writer, format Format) error {
	s, err := f.layOut(format == SVG)
	if err != nil {
		return err
	}
	switch format {
	case SVG:
		return s.writeSVG(w)
	case PNG:
		return s.writePNG(w)
	case PDF:
		return s.writePDF(w)
	}
	return fmt.Errorf("there is no format called %q", format)
}

// Draw draws the figure on a canvas of gonum/plot, with its lower left corner at the origin.
func (f *Figure) Draw(c vg.Canvas) error {
	s, err := f.layOut(false)
	if err != nil {
		return err
	}
	c.Push()
	defer c.Pop()
	s.draw(c)
	return nil
}
