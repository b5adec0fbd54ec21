package plot

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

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

func mapFigure(p *panel, scale *colourScale, legend []key) *Figure {
	return &Figure{Width: 5 * vg.Inch, Height: 4.1 * vg.Inch, panels: []*panel{p}, columns: 1, legend: legend, scale: scale}
}

// levelsOver returns round levels that enclose a range.
func levelsOver(span axis) (levels []tick) {
	lo, hi := span.limits()
	for step, power := range roundSteps((hi - lo) / 100) {
		first := math.Floor(lo / step)
		if bands := math.Ceil(hi/step) - first; bands <= 16 {
			for i := range max(int(bands), 1) + 1 {
				value := (first + float64(i)) * step
				levels = append(levels, tick{value, formatTick(value, power, max(-lo, hi))})
			}
			break
		}
	}
	levels[0].value = min(levels[0].value, lo) // in case of rounding
	return levels
}
