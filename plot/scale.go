package plot

import (
	"cmp"
	"image/color"
	"math"
	"slices"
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

func blues() []uint32 { return []uint32{0xf7fbff, 0xc6dbef, 0x6baed6, 0x3182bd} }

func (c *colourScale) bands() int { return len(c.levels) - 1 }

func (c *colourScale) band(value float64) int {
	above, _ := slices.BinarySearchFunc(c.levels, value, func(t tick, v float64) int {
		return cmp.Compare(t.value, v)
	})
	return clamp(above-1, 0, c.bands()-1)
}

func (c *colourScale) colour(band int) color.NRGBA {
	at := (float64(band) + 0.5) / float64(c.bands()) * float64(len(c.ramp)-1)
	from, to := rgb(c.ramp[int(at)]), rgb(c.ramp[int(at)+1])
	t := at - math.Floor(at)
	mix := func(a, b uint8) uint8 { return uint8(float64(a)*(1-t) + float64(b)*t) }
	return color.NRGBA{R: mix(from.R, to.R), G: mix(from.G, to.G), B: mix(from.B, to.B), A: 255}
}

// levelsOver returns round levels that enclose a range in up to 16 bands.
func levelsOver(span axis) (levels []tick) {
	lo, hi := span.limits()
	for step, power := range roundSteps((hi - lo) / 100) {
		first := math.Floor(lo / step)
		bands := math.Ceil(hi/step) - first
		if bands > 16 {
			continue
		}
		for i := range max(int(bands), 1) + 1 {
			value := (first + float64(i)) * step
			levels = append(levels, tick{value, formatTick(value, power, max(-lo, hi))})
		}
		break
	}
	levels[0].value = min(levels[0].value, lo) // in case of rounding
	return levels
}
