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

// placer returns the function that finds a point of the data in the frame, or beyond it.
func (p *panel) placer(r vg.Rectangle) func(xy) vg.Point {
	x0, x1 := p.x.limits()
	y0, y1 := p.y.limits()
	return func(at xy) vg.Point {
		return r.Min.Add(vg.Point{X: r.Size().X * vg.Length((at.x-x0)/(x1-x0)), Y: r.Size().Y * vg.Length((at.y-y0)/(y1-y0))})
	}
}

// drawPanel draws the marks and the axes, and labels those that it is asked to.
func (s *scene) drawPanel(p *panel, r frame, labelX, labelY bool) {
	place, size := p.placer(r.Rectangle), r.Size()
	middle := r.Min.Add(size.Scale(0.5))
	for _, m := range p.marks {
		var pieces [][]vg.Point
		for _, piece := range m.pieces {
			points := make([]vg.Point, 0, len(piece))
			for _, at := range piece {
				points = append(points, place(at))
			}
			pieces = append(pieces, clip(points, r.Rectangle, m.form)...)
		}
		s.add(m.style, pieces...)
	}
	rules := [][]vg.Point{{r.Min, {X: r.Max.X, Y: r.Min.Y}}}
	if !p.y.bare {
		rules[0] = slices.Insert(rules[0], 0, vg.Point{X: r.Min.X, Y: r.Max.Y})
	}
	for _, t := range p.x.ticks(func(share float64, ticks []tick) bool {
		return vg.Length(share)*size.X >= s.widest(ticks)+min(size.X/14, 24)+2
	}) {
		at := vg.Point{X: place(xy{x: t.value}).X, Y: r.Min.Y}
		rules = append(rules, []vg.Point{at, at.Sub(vg.Point{Y: tickLength})})
		if half := s.measure(t.text, tickSize) / 2; labelX {
			at.X = clamp(at.X, r.Min.X-r.spill+half, r.Max.X+r.spill-half)
			s.write(label{text: t.text, at: at.Sub(vg.Point{Y: tickLength + tickSize + 1}), size: tickSize, align: centre}, s.size.X)
		}
	}
	ticks, room := p.y.ticksUp(size.Y), r.left-tickLength-2
	if p.y.label != "" {
		room -= lineHeight
	}
	for _, t := range thinEvenly(ticks, int(size.Y/tickSize)) {
		at := vg.Point{X: r.Min.X, Y: place(xy{y: t.value}).Y}
		rules = append(rules, []vg.Point{at, at.Sub(vg.Point{X: tickLength})})
		if labelY {
			s.write(label{text: t.text, at: at.Sub(vg.Point{X: tickLength + 2, Y: tickSize * 0.35}), size: tickSize, align: right}, room)
		}
	}
	s.add(line.in(ink, 0.6), rules...)
	s.write(label{text: p.title, at: vg.Point{X: middle.X, Y: r.Max.Y + 4}, size: labelSize, align: centre}, size.X)
	if labelX {
		s.write(label{text: p.x.label, at: vg.Point{X: middle.X, Y: r.Min.Y - tickLength - 2*lineHeight + 5}, size: labelSize, align: centre}, size.X+margin)
	}
	if labelY {
		s.write(label{text: p.y.label, at: vg.Point{X: r.Min.X - r.left + labelSize, Y: middle.Y}, size: labelSize, align: centre, upright: true}, size.Y+margin)
	}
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

// clip returns the parts of a piece that lie in r. Areas are squeezed into it, which is right for
// bars and bands, and a point that is not finite breaks a line.
func clip(points []vg.Point, r vg.Rectangle, f form) (pieces [][]vg.Point) {
	squeeze := func(p vg.Point) vg.Point {
		return vg.Point{X: clamp(p.X, r.Min.X, r.Max.X), Y: clamp(p.Y, r.Min.Y, r.Max.Y)}
	}
	unplaced := func(p vg.Point) bool { return !xy{float64(p.X), float64(p.Y)}.finite() }
	switch f {
	case area:
		points = slices.DeleteFunc(points, unplaced)
		for i, p := range points {
			points[i] = squeeze(p)
		}
		return [][]vg.Point{points}
	case dots, crosses:
		return [][]vg.Point{slices.DeleteFunc(points, func(p vg.Point) bool { d := p.Sub(squeeze(p)); return !(d.Dot(d) < 0.01) })}
	}
	joined := false
	for i := 1; i < len(points); i++ {
		// Liang and Barsky (1984): each side of r cuts the range of t in from + t step.
		from, step := points[i-1], points[i].Sub(points[i-1])
		enter, leave := vg.Length(0), vg.Length(1)
		for _, side := range [][2]vg.Length{{-step.X, from.X - r.Min.X}, {step.X, r.Max.X - from.X}, {-step.Y, from.Y - r.Min.Y}, {step.Y, r.Max.Y - from.Y}} {
			if t := (side[1] + 1e-6) / side[0]; side[0] < 0 {
				enter = max(enter, t)
			} else if side[0] > 0 {
				leave = min(leave, t)
			} else if side[1] < -1e-6 {
				leave = -1
			}
		}
		if unplaced(from) || unplaced(step) || enter > leave {
			joined = false
			continue
		}
		if !joined {
			pieces = append(pieces, []vg.Point{squeeze(from.Add(step.Scale(enter)))})
		}
		pieces[len(pieces)-1], joined = append(pieces[len(pieces)-1], squeeze(from.Add(step.Scale(leave)))), leave == 1
	}
	return pieces
}
