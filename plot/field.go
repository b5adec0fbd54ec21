package plot

import (
	"cmp"
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
)

// A field is a height at each point of a grid.
type field struct {
	x, y    []float64 // rising
	heights []float64 // with x changing fastest
}

func distinct(values []float64) []float64 {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// newField arranges points, in any order, as a grid. It reports false if they do not fill one.
func newField(x, y, height []float64) (f field, ok bool) {
	f.x, f.y = distinct(x), distinct(y)
	if len(f.x) < 2 || len(f.y) < 2 || len(f.x)*len(f.y) != len(height) {
		return f, false
	}
	f.heights = make([]float64, len(height))
	filled := make([]bool, len(height))
	for k, h := range height {
		i, _ := slices.BinarySearch(f.x, x[k])
		j, _ := slices.BinarySearch(f.y, y[k])
		f.heights[j*len(f.x)+i], filled[j*len(f.x)+i] = h, true
	}
	return f, !slices.Contains(filled, false)
}

// above returns polygons that cover where the field is at least the level, and the segments of their
// border with the rest. It is marching squares: the field is linear along each edge of a cell.
// A cell with a corner that is not finite is left out.
func (f field) above(level float64) (polygons, border [][]xy) {
	for j := range len(f.y) - 1 {
		inRun := false // whole cells side by side make one rectangle
		for i := range len(f.x) - 1 {
			corners, k := box(f.x[i], f.y[j], f.x[i+1], f.y[j+1]), j*len(f.x)+i
			h := []float64{f.heights[k], f.heights[k+1], f.heights[k+1+len(f.x)], f.heights[k+len(f.x)]}
			least, greatest := slices.Min(h), slices.Max(h)
			switch usable := finite(least) && finite(greatest); {
			case !usable || greatest < level:
				inRun = false
			case least < level:
				polygon, cuts := cutCell(corners, h, level)
				polygons, border, inRun = append(polygons, polygon), append(border, cuts...), false
			case inRun:
				run := polygons[len(polygons)-1]
				run[1].x, run[2].x = f.x[i+1], f.x[i+1]
			default:
				polygons, inRun = append(polygons, corners), true
			}
		}
	}
	return polygons, border
}

// cutCell returns the part of a cell that is at least the level, and the sides of it that cross the cell.
func cutCell(corners []xy, heights []float64, level float64) (polygon []xy, cuts [][]xy) {
	var exits []int
	for a, from := range corners {
		b := (a + 1) % len(corners)
		if heights[a] >= level {
			polygon = append(polygon, from)
		}
		if (heights[a] >= level) != (heights[b] >= level) {
			if heights[a] >= level {
				exits = append(exits, len(polygon))
			}
			t := (level - heights[a]) / (heights[b] - heights[a])
			polygon = append(polygon, xy{from.x + t*(corners[b].x-from.x), from.y + t*(corners[b].y-from.y)})
		}
	}
	for _, at := range exits {
		cuts = append(cuts, []xy{polygon[at], polygon[(at+1)%len(polygon)]})
	}
	return polygon, cuts
}

// paint fills the panel with the field in the bands of a scale.
func (p *panel) paint(f field, scale *colourScale, outline style) {
	var borders [][]xy
	for i, level := range scale.levels[:len(scale.levels)-1] {
		polygons, border := f.above(level.value)
		p.add(style{form: area, colour: scale.colour(i)}, polygons...)
		borders = append(borders, border...)
	}
	p.add(outline, borders...)
}

// A colourScale gives a colour to each band between rising levels.
type colourScale struct {
	label  string
	levels []tick
	ramp   []uint32
}

// viridis rises evenly in lightness (van der Walt and Smith 2015), so it reads in grey and to the colour-blind.
func viridis() []uint32 {
	return []uint32{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725}
}

func (c *colourScale) bands() int { return len(c.levels) - 1 }

func (c *colourScale) band(value float64) int {
	above, _ := slices.BinarySearchFunc(c.levels, value, func(t tick, v float64) int { return cmp.Compare(t.value, v) })
	return clamp(above-1, 0, c.bands()-1)
}

func (c *colourScale) colour(band int) color.NRGBA {
	at := (float64(band) + 0.5) / float64(c.bands()) * float64(len(c.ramp)-1)
	from, to, t := rgb(c.ramp[int(at)]), rgb(c.ramp[int(at)+1]), at-float64(int(at))
	mix := func(a, b uint8) uint8 { return uint8(float64(a)*(1-t) + float64(b)*t) }
	return color.NRGBA{R: mix(from.R, to.R), G: mix(from.G, to.G), B: mix(from.B, to.B), A: 255}
}

const barWidth = 10

func (s *scene) scaleWidth(c *colourScale) vg.Length {
	return margin + barWidth + tickLength + s.widest(c.levels) + lineHeight
}

// drawScale draws the scale as a bar to the right of a frame.
func (s *scene) drawScale(c *colourScale, beside vg.Rectangle) {
	x, step := beside.Max.X+2*margin, beside.Size().Y/vg.Length(c.bands())
	every := int(tickSize/step) + 1
	for i, level := range c.levels {
		y := beside.Min.Y + step*vg.Length(i)
		if i < c.bands() {
			s.add(style{form: area, colour: c.colour(i)}, []vg.Point{{X: x, Y: y}, {X: x + barWidth, Y: y}, {X: x + barWidth, Y: beside.Max.Y}, {X: x, Y: beside.Max.Y}})
		}
		if i%every == 0 {
			s.write(label{text: level.text, at: vg.Point{X: x + barWidth + tickLength, Y: y - tickSize*0.35}, size: tickSize}, s.size.X)
		}
	}
	s.write(label{text: c.label, at: vg.Point{X: s.size.X - margin - 2, Y: beside.Min.Y + beside.Size().Y/2}, size: labelSize, align: centre, upright: true}, beside.Size().Y)
}
