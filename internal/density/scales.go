package density

import (
	"maps"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/infer/search"
	"github.com/mcl-lang/mcl/internal/model"
)

// dataScales are the numbers that a model's data suggest for its parameters, whatever the priors say.
type dataScales struct {
	// values are like the data, as a location may be.
	values []float64
	// sizes are like their distances or the inverses of those, as a width or a rate may be. They rise.
	sizes []float64
}

// The number of points that stand for the values, and for the sizes.
const valuePoints, sizePoints = 32, 32

func scalesOf(m *model.Model) dataScales {
	var scales dataScales
	halfDecades := map[int]bool{}
	addSizes := func(lo, hi float64) {
		for k := int(math.Floor(2 * math.Log10(lo))); k <= int(math.Ceil(2*math.Log10(hi))); k++ {
			halfDecades[k], halfDecades[-k] = true, true
		}
	}
	addSizes(0.1, 10)
	for _, v := range m.Data {
		x := sampleOf(v.Value.Floats())
		if v.Levels != nil || len(x) == 0 {
			continue
		}
		size, span := max(-x[0], x[len(x)-1]), x[len(x)-1]-x[0]
		if size < 1e-100 || size > 1e100 {
			continue
		}
		addSizes(size, size)
		if span > 0 {
			addSizes(min(span/float64(2*len(x)), x[1]-x[0]+span/1e4), 2*span)
			scales.values = append(scales.values, search.NewCover(x).Quantiles(valuePoints/2)...)
		}
	}
	for _, k := range slices.Sorted(maps.Keys(halfDecades)) {
		scales.sizes = append(scales.sizes, math.Pow(10, float64(k)/2))
	}
	return scales
}

// sampleOf returns the distinct finite numbers among some of x, in order.
func sampleOf(x []float64) []float64 {
	sample := slices.DeleteFunc(thinned(x, 256), model.NotFinite)
	slices.Sort(sample)
	return slices.Compact(sample)
}

// thinned returns up to n of the numbers, evenly spaced, with the first and the last among them.
func thinned(x []float64, n int) []float64 {
	if len(x) <= n {
		return slices.Clone(x)
	}
	kept := make([]float64, n)
	for i := range kept {
		kept[i] = x[i*(len(x)-1)/(n-1)]
	}
	return kept
}

func (d dataScales) largest() float64 { return d.sizes[len(d.sizes)-1] }

// points returns values between two bounds: the prior's draws if there are any, which must be in order, and those
// that the data suggest. Few of them lie outside the prior, which is seldom that wrong.
func (d dataScales) points(lo, hi float64, draws []float64) []float64 {
	var sized []float64
	for _, size := range d.sizes {
		sized = append(sized, size, -size)
		if lo != 0 {
			sized = append(sized, lo+size)
		}
	}
	points := slices.Clone(draws)
	add := func(suggested []float64, most int) {
		var inside, outside []float64
		for _, x := range slices.Sorted(slices.Values(suggested)) {
			switch {
			case !(lo < x && x < hi):
			case len(draws) == 0 || isWithin(x, draws, lo, hi):
				inside = append(inside, x)
			default:
				outside = append(outside, x)
			}
		}
		points = slices.Concat(points, thinned(inside, most), thinned(outside, 3))
	}
	add(d.values, valuePoints)
	add(sized, sizePoints)
	return points
}

// isWithin reports whether x lies among the draws, or in a gap between them and a bound that is small beside their
// span.
func isWithin(x float64, draws []float64, lo, hi float64) bool {
	first, last := draws[0], draws[len(draws)-1]
	near := (last - first) / 100
	return (first <= x || first-lo < near) && (x <= last || hi-last < near)
}
