package plot

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot/vg"
)

// Lengths, in points.
const (
	tickFontSize  vg.Length = 8
	labelFontSize vg.Length = 9
	titleFontSize vg.Length = 11
	lineHeight    vg.Length = 13
	tickLength    vg.Length = 3
	margin        vg.Length = 6

	// baselineDrop is how far below a height the baseline of a tick's label goes, to be centred on it.
	baselineDrop = 0.35 * tickFontSize
)

// layOut turns the figure into shapes and labels. With viewerFonts, the program that shows it will set the text.
func (f *Figure) layOut(viewerFonts bool) (*scene, error) {
	if !(min(f.Width, f.Height) >= MinSide && max(f.Width, f.Height) <= MaxSide) {
		return nil, fmt.Errorf("a figure's width and height must be from %g to %g inches",
			MinSide/vg.Inch, MaxSide/vg.Inch)
	}
	f, err := f.adjusted()
	if err != nil {
		return nil, err
	}
	s, err := newScene(f.Width, f.Height, viewerFonts)
	if err != nil {
		return nil, err
	}
	free := vg.Rectangle{
		Min: vg.Point{X: margin, Y: margin},
		Max: vg.Point{X: f.Width - margin, Y: f.Height - margin},
	}
	if f.Title != "" {
		at := vg.Point{X: f.Width / 2, Y: free.Max.Y - titleFontSize}
		s.addLabel(label{text: f.Title, at: at, size: titleFontSize, align: centre}, free.Size().X)
		free.Max.Y -= titleFontSize + margin
	}
	if !f.HideLegend {
		free.Max.Y -= s.addLegend(f.legend, free)
	}
	if f.scale != nil {
		free.Max.X -= s.colourBarWidth(f.scale)
	}
	frames, err := f.frames(s, free)
	if err != nil {
		return nil, err
	}
	for i, p := range f.panels {
		if p != nil {
			s.addPanel(p, frames[i])
		}
	}
	if f.scale != nil {
		s.addColourBar(f.scale, frames[0].Rectangle)
	}
	return s, nil
}

// A frame is where a panel's data goes, and how its axes are labelled.
type frame struct {
	vg.Rectangle
	labelX, labelY bool
	leftMargin     vg.Length // for the labels of the y axis
	overhang       vg.Length // how far a tick's label may pass an end of the x axis
}

func (r frame) middle() vg.Point { return r.Min.Add(r.Size().Scale(0.5)) }

// frames divides the bounds so that the panels line up.
func (f *Figure) frames(s *scene, bounds vg.Rectangle) ([]frame, error) {
	const right, below = margin, tickLength + 2*lineHeight
	above := margin
	if slices.ContainsFunc(f.panels, func(p *panel) bool { return p != nil && p.title != "" }) {
		above = lineHeight + 3
	}

	// The pitch is the distance from one panel to the next. Shared axes need room for labels only once.
	columns := vg.Length(f.columns)
	total, gap := bounds.Size().Y, below+above
	if f.sharedAxes {
		total, gap = total-below-(above-margin), margin // only the top row has no gap above it for a title
	}
	tops, heights := []vg.Length{bounds.Max.Y - above}, make([]vg.Length, f.rows())
	for row := range heights {
		heights[row] = total*f.share(row) - gap
		tops = append(tops, tops[row]-heights[row]-gap)
	}
	pitch := bounds.Size().X / columns
	left := f.leftMargin(s, heights, 0.45*pitch)
	width := pitch - left - right
	overhang := right + margin
	if f.sharedAxes {
		pitch = (bounds.Size().X - left) / columns
		width = pitch - right
		overhang = 1
	}
	if min(width, slices.Min(heights)) < lineHeight {
		return nil, fmt.Errorf("the figure is too small for its %d by %d panels: make it larger, or draw fewer",
			f.rows(), f.columns)
	}

	frames := make([]frame, len(f.panels))
	for i := range frames {
		row, column := i/f.columns, i%f.columns
		corner := vg.Point{
			X: bounds.Min.X + left + pitch*vg.Length(column),
			Y: tops[row] - heights[row],
		}
		frames[i] = frame{
			Rectangle:  vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: width, Y: heights[row]})},
			labelX:     !f.sharedAxes || row == f.rows()-1,
			labelY:     !f.sharedAxes || column == 0,
			leftMargin: left,
			overhang:   overhang,
		}
	}
	return frames, nil
}

// leftMargin returns the width that the labels of the y axes need, in rows of the given heights.
func (f *Figure) leftMargin(s *scene, heights []vg.Length, maxTickWidth vg.Length) vg.Length {
	left := margin
	for i, p := range f.panels {
		if p == nil || f.sharedAxes && i%f.columns != 0 {
			continue
		}
		need := min(s.widest(p.y.verticalTicks(heights[i/f.columns]))+tickLength+3, maxTickWidth)
		if p.y.label != "" {
			need += lineHeight
		}
		left = max(left, need)
	}
	return left
}
