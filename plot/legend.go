package plot

import (
	"slices"

	"gonum.org/v1/plot/vg"
)

// A legendEntry explains one style of mark.
type legendEntry struct {
	style
	text string
}

// withEntry adds an entry to a legend that lacks it.
func withEntry(legend []legendEntry, entry legendEntry) []legendEntry {
	if slices.Contains(legend, entry) {
		return legend
	}
	return append(legend, entry)
}

const (
	swatchWidth vg.Length = 14
	swatchGap   vg.Length = 4  // between a swatch and its text
	entryGap    vg.Length = 12 // between two entries
)

// addLegend sets the entries in centred rows at the top of the bounds, and returns their height.
func (s *scene) addLegend(entries []legendEntry, bounds vg.Rectangle) (height vg.Length) {
	width := func(e legendEntry) vg.Length {
		return swatchWidth + swatchGap + s.measure(s.printable(e.text), tickFontSize) + entryGap
	}
	for len(entries) > 0 {
		count, total := 1, width(entries[0])
		for count < len(entries) && total+width(entries[count]) <= bounds.Size().X {
			total += width(entries[count])
			count++
		}
		at := vg.Point{X: bounds.Min.X + max(bounds.Size().X-total+entryGap, 0)/2, Y: bounds.Max.Y - height - 4}
		for _, e := range entries[:count] {
			s.addSwatch(e.style, at)
			start := at.Add(vg.Point{X: swatchWidth + swatchGap, Y: -baselineDrop})
			s.addLabel(label{text: e.text, at: start, size: tickFontSize}, bounds.Max.X-at.X-swatchWidth)
			at.X += width(e)
		}
		entries = entries[count:]
		height += lineHeight
	}
	return height
}

// addSwatch adds an example of a style, made bold enough to be seen alone.
func (s *scene) addSwatch(st style, left vg.Point) {
	right := left.Add(vg.Point{X: swatchWidth})
	st.colour.A = max(st.colour.A, 160)
	switch st.form {
	case line, dashes:
		st.size = max(st.size, 1.2)
		s.add(st, []vg.Point{left, right})
	case area:
		half := vg.Point{Y: 3.5}
		s.add(st, corners(left.Sub(half), right.Add(half)))
	default:
		st.size = max(st.size, 2)
		s.add(st, []vg.Point{right.Sub(vg.Point{X: swatchGap})})
	}
}

const colourBarThickness = 10

// colourBarWidth returns the width of a colour bar with its labels.
func (s *scene) colourBarWidth(c *colourScale) vg.Length {
	return margin + colourBarThickness + tickLength + s.widest(c.levels) + lineHeight
}

// addColourBar adds the legend of a colour scale, to the right of a panel.
func (s *scene) addColourBar(c *colourScale, beside vg.Rectangle) {
	left := beside.Max.X + 2*margin
	top := vg.Point{X: left + colourBarThickness, Y: beside.Max.Y}
	step := beside.Size().Y / vg.Length(c.bands())
	labelEvery := int(tickFontSize/step) + 1
	for i, level := range c.levels {
		y := beside.Min.Y + step*vg.Length(i)
		if i < c.bands() { // each band reaches the top, under the later ones, so there are no seams
			s.add(style{form: area, colour: c.colour(i)}, corners(vg.Point{X: left, Y: y}, top))
		}
		if i%labelEvery == 0 {
			at := vg.Point{X: top.X + tickLength, Y: y - baselineDrop}
			s.addLabel(label{text: level.text, at: at, size: tickFontSize}, s.size.X)
		}
	}
	at := vg.Point{X: s.size.X - margin - 2, Y: beside.Min.Y + beside.Size().Y/2}
	s.addLabel(label{text: c.label, at: at, size: labelFontSize, align: centre, vertical: true}, beside.Size().Y)
}

// corners returns the rectangle between two points as a polygon.
func corners(a, b vg.Point) []vg.Point {
	return []vg.Point{a, {X: b.X, Y: a.Y}, b, {X: a.X, Y: b.Y}}
}
