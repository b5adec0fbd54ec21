package plot

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// maxCategories is the widest range of whole numbers that get a bar each.
const maxCategories = 60

// A sample is values whose distribution is to be drawn.
type sample struct {
	sorted   []float64 // the finite ones
	weights  []float64 // of those, or nil if each counts once
	scale    scale
	lo, hi   float64 // the range to draw, which leaves out far outliers
	discrete bool    // they are a few whole numbers, or a constant
}

func newSample(values []float64) sample {
	s := sample{sorted: slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return !finite(x) })}
	slices.Sort(s.sorted)
	return s.withRange()
}

// newWeightedSample is newSample for values that count as often as their weights say, unless those are nil.
func newWeightedSample(values, weights []float64) sample {
	if weights == nil {
		return newSample(values)
	}
	var s sample
	for i, x := range values {
		if finite(x) && weights[i] > 0 {
			s.sorted, s.weights = append(s.sorted, x), append(s.weights, weights[i])
		}
	}
	stat.SortWeighted(s.sorted, s.weights)
	return s.withRange()
}

// on says what the values stand for. Logarithms are not counts, even if they are whole.
func (s sample) on(scale scale) sample {
	s.scale = scale
	s.discrete = s.discrete && (scale == linear || s.lo == s.hi)
	return s
}

func (s sample) withRange() sample {
	if len(s.sorted) == 0 {
		return s
	}
	s.lo, s.hi = s.sorted[0], s.sorted[len(s.sorted)-1]
	q5, q95 := s.quantile(0.05), s.quantile(0.95)
	if q95 > q5 {
		first, _ := slices.BinarySearch(s.sorted, q5-1.5*(q95-q5))
		end, _ := slices.BinarySearch(s.sorted, math.Nextafter(q95+1.5*(q95-q5), math.Inf(1)))
		s.lo, s.hi = s.sorted[first], s.sorted[end-1]
	}
	s.discrete = s.lo == s.hi || s.hi-s.lo <= maxCategories && s.whole()
	return s
}

func (s sample) whole() bool {
	return s.scale == linear && !slices.ContainsFunc(s.sorted, func(x float64) bool { return x != math.Trunc(x) })
}

// count returns the weight of the sorted values from first up to end.
func (s sample) count(first, end int) float64 {
	if s.weights == nil {
		return float64(end - first)
	}
	return floats.Sum(s.weights[first:end])
}

func (s sample) quantile(p float64) float64 {
	if len(s.sorted) == 0 {
		return math.NaN()
	}
	return stat.Quantile(p, stat.Empirical, s.sorted, s.weights)
}

// edges bound the bins of a histogram, which are as wide as Freedman and Diaconis (1981) advise.
// For whole numbers the width is whole too, or else the bars would beat against it.
func (s sample) edges() []float64 {
	if len(s.sorted) == 0 {
		return nil
	}
	if s.discrete {
		return floats.Span(make([]float64, int(s.hi-s.lo)+2), s.lo-0.5, s.hi+0.5)
	}
	width := 2 * (s.quantile(0.75) - s.quantile(0.25)) / math.Cbrt(float64(len(s.sorted)))
	bins := 50.0
	wanted := math.Ceil((s.hi - s.lo) / width)
	if wanted < bins {
		bins = max(wanted, 5)
	}
	if s.whole() {
		return floats.Span(make([]float64, int(bins)+1), s.lo-0.5, s.lo-0.5+bins*math.Ceil((s.hi-s.lo+1)/bins))
	}
	return floats.Span(make([]float64, int(bins)+1), s.lo, s.hi)
}

// shares returns the share of the values in each bin. The last bin holds its upper edge.
func (s sample) shares(edges []float64) (shares []float64) {
	total := s.count(0, len(s.sorted))
	for i := 1; i < len(edges); i++ {
		upper := edges[i]
		if i == len(edges)-1 {
			upper = math.Nextafter(upper, math.Inf(1))
		}
		first, _ := slices.BinarySearch(s.sorted, edges[i-1])
		end, _ := slices.BinarySearch(s.sorted, upper)
		shares = append(shares, s.count(first, max(first, end))/total)
	}
	return shares
}

// bars returns a histogram on the scale of a density.
func (s sample) bars() (bars [][]xy) {
	edges, gap := s.edges(), 0.0
	if s.lo == s.hi { // a wide bar would pass for a uniform distribution
		gap = 0.48
	} else if s.discrete {
		gap = 0.1
	}
	for i, share := range s.shares(edges) {
		bars = append(bars, box(edges[i]+gap, 0, edges[i+1]-gap, share/(edges[i+1]-edges[i])))
	}
	return bars
}

// bandwidth is the rule of thumb of Silverman (1986).
func (s sample) bandwidth() float64 {
	spread := stat.StdDev(s.sorted, s.weights)
	robust := (s.quantile(0.75) - s.quantile(0.25)) / 1.34
	usable := spread > 0 && finite(spread) // the squares of tiny or huge values vanish or overflow
	if robust > 0 && (!usable || robust < spread) {
		spread = robust
	}
	return 0.9 * spread * math.Pow(float64(len(s.sorted)), -0.2)
}

// density smooths a fine histogram with a normal kernel. The kernel is reflected at the ends of the
// range, so no mass leaks past a bound such as 0.
func (s sample) density(bandwidth float64) []xy {
	const bins = 160
	if !(s.hi > s.lo) {
		return nil
	}
	width := (s.hi - s.lo) / bins
	shares := s.shares(floats.Span(make([]float64, bins+1), s.lo, s.hi))
	spread := 1.0 // in bins
	if bandwidth > width {
		spread = min(bandwidth/width, bins/4)
	}
	radius := int(4 * spread)
	kernel := make([]float64, 2*radius+1)
	for k := range kernel {
		kernel[k] = math.Exp(-math.Pow(float64(k-radius)/spread, 2) / 2)
	}
	floats.Scale(1/floats.Sum(kernel), kernel)
	curve := make([]xy, bins)
	for i := range curve {
		curve[i].x = s.lo + width*(float64(i)+0.5)
		for k, weight := range kernel {
			j := i + k - radius
			reflected := min(max(j, -1-j), 2*bins-1-j)
			curve[i].y += weight * shares[reflected] / width
		}
	}
	return curve
}

// centres returns the middle of each bin.
func centres(edges []float64) (middles []float64) {
	for i := 1; i < len(edges); i++ {
		middles = append(middles, edges[i-1]/2+edges[i]/2)
	}
	return middles
}
