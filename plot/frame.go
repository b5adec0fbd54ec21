package plot

import (
	"slices"

	"gonum.org/v1/plot/vg"
)

// addPanel adds a panel's marks, axes and title.
func (s *scene) addPanel(p *panel, r frame) {
	for _, m := range p.marks {
		s.add(m.style, p.clip(m, r.Rectangle)...)
	}
	spine := []vg.Point{{X: r.Min.X, Y: r.Max.Y}, r.Min, {X: r.Max.X, Y: r.Min.Y}}
	if p.y.hidden {
		spine = spine[1:]
	}
	xTicks := s.labelXAxis(p, r)
	yTicks := s.labelYAxis(p, r)
	s.add(line.style(black, 0.6), slices.Concat([][]vg.Point{spine}, xTicks, yTicks)...)

	// A long title is set in smaller letters before it loses any.
	at := vg.Point{X: r.middle().X, Y: r.Max.Y + 4}
	size := clamp(0.98*r.Size().X/s.measure(s.printable(p.title), 1), 6, labelFontSize)
	s.addLabel(label{text: p.title, at: at, size: size, align: centre}, r.Size().X)
}

// labelXAxis adds the labels below a panel, if its frame has any, and returns the strokes of the ticks.
func (s *scene) labelXAxis(p *panel, r frame) (strokes [][]vg.Point) {
	width := r.Size().X
	fits := func(spacing float64, ticks []tick) bool {
		return vg.Length(spacing)*width >= s.widest(ticks)+min(width/14, 24)+2
	}
	for _, t := range p.x.ticks(fits) {
		x := r.Min.X + width*vg.Length(p.x.fraction(t.value))
		strokes = append(strokes, []vg.Point{{X: x, Y: r.Min.Y}, {X: x, Y: r.Min.Y - tickLength}})
		if r.labelX {
			half := s.measure(t.text, tickFontSize) / 2
			at := vg.Point{
				X: clamp(x, r.Min.X-r.overhang+half, r.Max.X+r.overhang-half),
				Y: r.Min.Y - tickLength - tickFontSize - 1,
			}
			s.addLabel(label{text: t.text, at: at, size: tickFontSize, align: centre}, s.size.X)
		}
	}
	if r.labelX {
		at := vg.Point{X: r.middle().X, Y: r.Min.Y - tickLength - 2*lineHeight + 5}
		s.addLabel(label{text: p.x.label, at: at, size: labelFontSize, align: centre}, width+margin)
	}
	return strokes
}

// labelYAxis is labelXAxis for the left of a panel.
func (s *scene) labelYAxis(p *panel, r frame) (strokes [][]vg.Point) {
	height := r.Size().Y
	maxWidth := r.leftMargin - tickLength - 2
	if p.y.label != "" {
		maxWidth -= lineHeight
	}
	for _, t := range everyNth(p.y.verticalTicks(height), int(height/tickFontSize)) {
		y := r.Min.Y + height*vg.Length(p.y.fraction(t.value))
		strokes = append(strokes, []vg.Point{{X: r.Min.X, Y: y}, {X: r.Min.X - tickLength, Y: y}})
		if r.labelY {
			at := vg.Point{X: r.Min.X - tickLength - 2, Y: y - baselineDrop}
			s.addLabel(label{text: t.text, at: at, size: tickFontSize, align: right}, maxWidth)
		}
	}
	if r.labelY {
		at := vg.Point{X: r.Min.X - r.leftMargin + labelFontSize, Y: r.middle().Y}
		s.addLabel(label{text: p.y.label, at: at, size: labelFontSize, align: centre, vertical: true}, height+margin)
	}
	return strokes
}

// verticalTicks returns the ticks of a y axis of the given height.
func (a *axis) verticalTicks(height vg.Length) []tick {
	return a.ticks(func(spacing float64, _ []tick) bool {
		return vg.Length(spacing)*height >= min(height/7, 26)+4
	})
}

// everyNth keeps every second, third... tick if there are more than the limit.
func everyNth(ticks []tick, limit int) (kept []tick) {
	stride := (len(ticks) + limit - 1) / limit
	for i := 0; i < len(ticks); i += stride {
		kept = append(kept, ticks[i])
	}
	return kept
}

// widest returns the width of the longest label.
func (s *scene) widest(ticks []tick) (width vg.Length) {
	for _, t := range ticks {
		width = max(width, s.measure(s.printable(t.text), tickFontSize))
	}
	return width
}
