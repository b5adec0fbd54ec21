package plot

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot/vg"
)

// Lengths, in points.
const (
	tickSize   vg.Length = 8 // of the letters
	labelSize  vg.Length = 9
	titleSize  vg.Length = 11
	lineHeight vg.Length = 13
	tickLength vg.Length = 3
	margin     vg.Length = 6
)

// layOut turns the figure into shapes and labels. With anyLetter, the reader's own fonts will set the text.
func (f *Figure) layOut(anyLetter bool) (*scene, error) {
	if !(min(f.Width, f.Height) >= MinSide && max(f.Width, f.Height) <= MaxSide) {
		return nil, fmt.Errorf("a figure's width and height must be from %g to %g inches", MinSide/vg.Inch, MaxSide/vg.Inch)
	}
	s, err := newScene(f.Width, f.Height, anyLetter)
	if err != nil {
		return nil, err
	}
	room := vg.Rectangle{Min: vg.Point{X: margin, Y: margin}, Max: vg.Point{X: f.Width - margin, Y: f.Height - margin}}
	if f.Title != "" {
		s.write(label{text: f.Title, at: vg.Point{X: f.Width / 2, Y: room.Max.Y - titleSize}, size: titleSize, align: centre}, room.Size().X)
		room.Max.Y -= titleSize + margin
	}
	if !f.HideLegend {
		room.Max.Y -= s.drawLegend(f.legend, room)
	}
	cells := room
	if f.scale != nil {
		cells.Max.X -= s.scaleWidth(f.scale)
	}
	frames, err := f.frames(s, cells)
	if err != nil {
		return nil, err
	}
	for i, p := range f.panels {
		if p != nil {
			s.drawPanel(p, frames[i], !f.packed || i/f.columns == f.rows()-1, !f.packed || i%f.columns == 0)
		}
	}
	if f.scale != nil {
		s.drawScale(f.scale, frames[0].Rectangle)
	}
	return s, nil
}

// A frame is where a panel's data goes, with the room that its labels have to the left, and past the ends of the x axis.
type frame struct {
	vg.Rectangle
	left, spill vg.Length
}

func (r frame) middle() vg.Point { return r.Min.Add(r.Size().Scale(0.5)) }

// frames divides the room so that all panels are of one size, and line up.
func (f *Figure) frames(s *scene, room vg.Rectangle) ([]frame, error) {
	columns, rows := vg.Length(f.columns), vg.Length(f.rows())
	left, below, above, right := margin, tickLength+2*lineHeight, margin, margin
	for _, p := range f.panels {
		if p != nil && p.title != "" {
			above = lineHeight + 3
		}
	}
	height := room.Size().Y/rows - below - above
	if f.packed {
		height = (room.Size().Y-below)/rows - above
	}
	for i, p := range f.panels {
		if p != nil && (!f.packed || i%f.columns == 0) {
			need := min(s.widest(p.y.ticksUp(height))+tickLength+3, room.Size().X/columns*0.45)
			if p.y.label != "" {
				need += lineHeight
			}
			left = max(left, need)
		}
	}
	size := vg.Point{X: room.Size().X/columns - left - right, Y: height}
	pitch := vg.Point{X: room.Size().X / columns, Y: height + below + above}
	spill := right + margin
	if f.packed {
		spill = 1
		size.X = (room.Size().X-left)/columns - right
		pitch = size.Add(vg.Point{X: right, Y: above})
	}
	if min(size.X, size.Y) < lineHeight {
		return nil, fmt.Errorf("the figure is too small for its %d by %d panels: make it larger, or draw fewer", f.rows(), f.columns)
	}
	frames := make([]frame, len(f.panels))
	for i := range frames {
		corner := vg.Point{X: room.Min.X + left + pitch.X*vg.Length(i%f.columns), Y: room.Max.Y - above - height - pitch.Y*vg.Length(i/f.columns)}
		frames[i] = frame{vg.Rectangle{Min: corner, Max: corner.Add(size)}, left, spill}
	}
	return frames, nil
}

// ticksUp returns the ticks of an upright axis of the given length.
func (a *axis) ticksUp(length vg.Length) []tick {
	return a.ticks(func(share float64, _ []tick) bool { return vg.Length(share)*length >= min(length/7, 26)+4 })
}

func (s *scene) widest(ticks []tick) (width vg.Length) {
	for _, t := range ticks {
		width = max(width, s.measure(s.legible(t.text), tickSize))
	}
	return width
}

// drawPanel draws the marks and the axes, and labels those that it is asked to.
func (s *scene) drawPanel(p *panel, r frame, labelX, labelY bool) {
	for _, m := range p.marks {
		s.add(m.style, p.clip(m, r.Rectangle)...)
	}
	corner := []vg.Point{{X: r.Min.X, Y: r.Max.Y}, r.Min, {X: r.Max.X, Y: r.Min.Y}}
	if p.y.bare {
		corner = corner[1:]
	}
	s.add(line.in(ink, 0.6), slices.Concat([][]vg.Point{corner}, s.markX(p, r, labelX), s.markY(p, r, labelY))...)
	s.write(label{text: p.title, at: vg.Point{X: r.middle().X, Y: r.Max.Y + 4}, size: labelSize, align: centre}, r.Size().X)
}

// markX returns the ticks below a panel, and if labelled writes their numbers and the name of the axis.
func (s *scene) markX(p *panel, r frame, labelled bool) (strokes [][]vg.Point) {
	width := r.Size().X
	fits := func(share float64, ticks []tick) bool {
		return vg.Length(share)*width >= s.widest(ticks)+min(width/14, 24)+2
	}
	for _, t := range p.x.ticks(fits) {
		at := vg.Point{X: p.project(xy{x: t.value}, r.Rectangle).X, Y: r.Min.Y}
		strokes = append(strokes, []vg.Point{at, at.Sub(vg.Point{Y: tickLength})})
		if half := s.measure(t.text, tickSize) / 2; labelled {
			at.X = clamp(at.X, r.Min.X-r.spill+half, r.Max.X+r.spill-half)
			s.write(label{text: t.text, at: at.Sub(vg.Point{Y: tickLength + tickSize + 1}), size: tickSize, align: centre}, s.size.X)
		}
	}
	if labelled {
		at := vg.Point{X: r.middle().X, Y: r.Min.Y - tickLength - 2*lineHeight + 5}
		s.write(label{text: p.x.label, at: at, size: labelSize, align: centre}, width+margin)
	}
	return strokes
}

// markY is markX for the side of a panel.
func (s *scene) markY(p *panel, r frame, labelled bool) (strokes [][]vg.Point) {
	height, room := r.Size().Y, r.left-tickLength-2
	if p.y.label != "" {
		room -= lineHeight
	}
	for _, t := range thinEvenly(p.y.ticksUp(height), int(height/tickSize)) {
		at := vg.Point{X: r.Min.X, Y: p.project(xy{y: t.value}, r.Rectangle).Y}
		strokes = append(strokes, []vg.Point{at, at.Sub(vg.Point{X: tickLength})})
		if labelled {
			s.write(label{text: t.text, at: at.Sub(vg.Point{X: tickLength + 2, Y: tickSize * 0.35}), size: tickSize, align: right}, room)
		}
	}
	if labelled {
		at := vg.Point{X: r.Min.X - r.left + labelSize, Y: r.middle().Y}
		s.write(label{text: p.y.label, at: at, size: labelSize, align: centre, upright: true}, height+margin)
	}
	return strokes
}

// thinEvenly keeps every second, third... tick if there are more than most.
func thinEvenly(ticks []tick, most int) (kept []tick) {
	for i := 0; i < len(ticks); i += (len(ticks) + most - 1) / most {
		kept = append(kept, ticks[i])
	}
	return kept
}

// drawLegend sets the keys in centred lines at the top of the room, and returns their height.
func (s *scene) drawLegend(keys []key, room vg.Rectangle) (height vg.Length) {
	const sample, gap = 14, 4
	width := func(k key) vg.Length { return sample + s.measure(s.legible(k.text), tickSize) + 4*gap }
	for ; len(keys) > 0; height += lineHeight {
		count, total := 1, width(keys[0])
		for ; count < len(keys) && total+width(keys[count]) <= room.Size().X; count++ {
			total += width(keys[count])
		}
		at := vg.Point{X: room.Min.X + max(room.Size().X-total+3*gap, 0)/2, Y: room.Max.Y - height - gap}
		for _, k := range keys[:count] {
			end := at.Add(vg.Point{X: sample})
			switch k.colour.A = max(k.colour.A, 160); k.form {
			case line, dashes:
				s.add(style{k.form, k.colour, max(k.size, 1.2)}, []vg.Point{at, end})
			case area:
				half := vg.Point{Y: 3.5}
				s.add(k.style, []vg.Point{at.Sub(half), end.Sub(half), end.Add(half), at.Add(half)})
			default:
				s.add(style{k.form, k.colour, max(k.size, 2)}, []vg.Point{end.Sub(vg.Point{X: gap})})
			}
			s.write(label{text: k.text, at: end.Add(vg.Point{X: gap, Y: -tickSize * 0.35}), size: tickSize}, room.Max.X-end.X)
			at.X += width(k)
		}
		keys = keys[count:]
	}
	return height
}
