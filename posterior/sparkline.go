package posterior

import (
	"math"
	"slices"
)

// bins is the width of a histogram in the table.
const bins = 10

// sparkline draws a histogram of v as one line of block characters.
func (d *Draws) sparkline(v Variable) string {
	const enough = 2000 // draws for so coarse a picture
	column, length := slices.Index(d.Names, v.Name), d.Len()
	if column < 0 || length == 0 || v.Constant {
		return undefined
	}
	stride := 1 + len(d.Chains)*length/enough
	values := make([]float64, 0, enough+len(d.Chains))
	least, greatest := math.Inf(1), math.Inf(-1)
	for _, chain := range d.Chains {
		for i := 0; i < length; i += stride {
			x := v.Turn.Wrap(chain[i*len(d.Names)+column])
			values, least, greatest = append(values, x), min(least, x), max(greatest, x)
		}
	}
	// A little past the outer quantiles, so that a heavy tail does not squeeze the rest into one bin.
	lo, hi := least, greatest
	if few := v.Categories != nil && hi-lo < bins; !few && v.Q95 > v.Q5 {
		lo, hi = max(lo, v.Q5-(v.Q50-v.Q5)/2), min(hi, v.Q95+(v.Q95-v.Q50)/2)
	}
	width := (hi - lo) / bins
	if v.Categories != nil { // each bin must hold equally many whole numbers
		lo = math.Floor(lo) - 0.5
		width = math.Ceil((hi - lo) / bins)
	}
	if !(width > 0) || math.IsInf(width, 0) {
		return undefined
	}
	var counts [bins]int
	used := 0
	for _, x := range values {
		if lo <= x && x <= hi {
			bin := min(int((x-lo)/width), bins-1)
			counts[bin]++
			used = max(used, bin+1)
		}
	}
	if v.Categories == nil {
		used = bins
	}
	blocks, tallest := []rune("▁▂▃▄▅▆▇█"), max(slices.Max(counts[:]), 1)
	bars := make([]rune, used)
	for bin := range bars {
		bars[bin] = blocks[(7*counts[bin]+tallest/2)/tallest]
	}
	return string(bars)
}
