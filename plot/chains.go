package plot

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/vg"

	"github.com/mcl-lang/mcl/posterior"
)

// maxDivergences is how many a panel marks.
const maxDivergences = 300

// divergences returns the places of the divergent draws in a series, and their legend if there are any.
func divergences(d *posterior.Draws) (places []int, legend []legendEntry) {
	for i, flag := range d.Column("divergent__") {
		if flag > 0 {
			places = append(places, i)
		}
	}
	if len(places) > 0 {
		legend = []legendEntry{{divergent(), fmt.Sprintf("divergent (%d)", len(places))}}
	}
	return thin(places, maxDivergences), legend
}

func divergent() style { return crosses.style(vermilion, 2) }

// Trace draws each variable against the number of the draw. Four chains have colours, and the rest
// are grey.
func (o Options) Trace(d *posterior.Draws, names ...string) (*Figure, error) {
	const pointsInPanel = 3200
	colours := palette()[:4]
	chainStyle := func(chain int) style {
		if chain < len(colours) {
			return line.style(colours[chain], 0.6)
		}
		return line.style(paleGrey, 0.5)
	}
	diverged, divergentLegend := divergences(d)
	panels, err := panelsOf(d, names, o.LogY, func(s series) (*panel, error) {
		p := &panel{
			title: s.name,
			x:     axis{label: "draw", tight: true, integer: true},
			y:     axis{label: "value", scale: s.scale},
		}
		chains := s.chains()
		for c, chain := range slices.Backward(chains) {
			points := make([]xy, len(chain))
			for i, value := range chain {
				points[i] = xy{float64(i + 1), value}
			}
			p.add(chainStyle(c), thin(points, clamp(pointsInPanel/len(chains), 10, 500)))
		}
		var marked []xy
		for _, i := range thin(diverged, 60) { // more would hide the lines
			marked = append(marked, xy{float64(i%s.length + 1), s.values[i]})
		}
		p.add(divergent(), marked)
		return p, nil
	})
	if err != nil {
		return nil, err
	}
	var legend []legendEntry
	for c := range min(len(d.Chains), len(colours)+1) {
		legend = append(legend, legendEntry{chainStyle(c), fmt.Sprint("chain ", c+1)})
	}
	if len(d.Chains) > len(legend) {
		legend[len(colours)].text = fmt.Sprintf("chains %d to %d", len(legend), len(d.Chains))
	}
	return Options{LogX: o.LogX}.withLogs(grid(panels, 2, 120, append(legend, divergentLegend...)...))
}

// Ranks draws for each chain a histogram of its ranks among all draws. They are level if the chains
// agree (Vehtari, Gelman, Simpson, Carpenter and Bürkner 2021). It shows up to 32 chains.
// A lone chain always agrees with itself, so its two halves are compared.
func Ranks(d *posterior.Draws, names ...string) (*Figure, error) {
	bars, level := area.style(paleBlue, 0), line.style(black, 0.4)
	shown, part := min(len(d.Chains), 32), "chain"
	if shown == 1 && d.Len() > 1 {
		shown, part = 2, "half of the chain"
	}
	panels, err := panelsOf(d, names, false, func(s series) (*panel, error) {
		if shown > len(d.Chains) {
			s.values, s.length = s.values[s.length%2:], s.length/2
		}
		counts := rankCounts(s, clamp(s.length/20, 5, 20))[:shown]
		bins := float64(len(counts[0]))
		tallest := slices.Max(slices.Concat(counts...)) * 1.1
		p := &panel{
			title: s.name,
			x:     axis{label: "rank (% of all draws)", tight: true},
			y:     axis{label: part, tight: true},
		}
		var boxes, levels [][]xy
		for c, chain := range counts {
			base := float64(shown-1-c) - 0.4
			for b, count := range chain {
				boxes = append(boxes, box(100*float64(b)/bins, base, 100*float64(b+1)/bins, base+count/tallest))
			}
			even := base + float64(s.length)/bins/tallest
			levels = append(levels, []xy{{0, even}, {100, even}})
			p.y.categories = append(p.y.categories, strconv.Itoa(shown-c))
		}
		p.y.include(-0.5, float64(shown)-0.4)
		p.add(bars, boxes...)
		p.add(level, levels...)
		return p, nil
	})
	if err != nil {
		return nil, err
	}
	legend := []legendEntry{{bars, "draws of the chain"}, {level, "expected if the chains agree"}}
	return grid(panels, 3, max(120, 50+9*vg.Length(shown)), legend...), nil
}

// rankCounts counts each chain's draws in equal bins of rank. Ties go by the draw's number, which favours no chain.
func rankCounts(s series, bins int) [][]float64 {
	order := make([]int, len(s.values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(s.values[a], s.values[b]), a%s.length-b%s.length, a-b)
	})
	counts := slices.Collect(slices.Chunk(make([]float64, len(order)/s.length*bins), bins))
	for rank, i := range order {
		counts[i/s.length][rank*bins/len(order)]++
	}
	return counts
}

// Autocorrelation draws that of each chain, and their mean. The lags go no further than half a chain.
func (o Options) Autocorrelation(d *posterior.Draws, names ...string) (*Figure, error) {
	if o.MaxLag < 0 {
		return nil, fmt.Errorf("the largest lag must be 1 or more, but it is %d", o.MaxLag)
	}
	each, mean := line.style(paleGrey, 0.5), line.style(blue, 1.4)
	panels, err := panelsOf(d, names, false, func(s series) (*panel, error) {
		maxLag := min(o.MaxLag, s.length/2)
		if o.MaxLag == 0 {
			maxLag = usualLag(d.Variable(s.column).IAT, s.length)
		}
		var lags []float64
		for lag := 0; lag < maxLag; lag += 1 + maxLag/80 {
			lags = append(lags, float64(lag))
		}
		lags = append(lags, float64(maxLag))
		p := &panel{
			title: s.name,
			x:     axis{label: "lag", tight: true, integer: true},
			y:     axis{label: "autocorrelation"},
		}
		total := make([]float64, len(lags))
		var curves [][]xy
		for _, chain := range s.chains() {
			rho := autocorrelations(chain, lags)
			if !math.IsNaN(rho[0]) {
				floats.Add(total, rho)
				curves = append(curves, zip(lags, rho))
			}
		}
		floats.Scale(1/float64(len(curves)), total)
		if curves == nil {
			p.title += " (never moves)"
		}
		p.y.include(1)
		p.add(each, thin(curves, 32)...)
		p.add(line.style(black, 0.4), []xy{{0, 0}, {slices.Max(lags), 0}})
		p.add(mean, zip(lags, total))
		return p, nil
	})
	if err != nil {
		return nil, err
	}
	return grid(panels, 3, 125, legendEntry{mean, "mean of the chains"}, legendEntry{each, "each chain"}), nil
}

// usualLag lies some way past where the autocorrelations of a chain die away.
func usualLag(autocorrelationTime float64, length int) int {
	if autocorrelationTime > 6 {
		return int(min(3*autocorrelationTime, float64(length/2)))
	}
	return min(20, length/2)
}

// autocorrelations are NaN for a chain that never moves.
func autocorrelations(chain, lags []float64) []float64 {
	x := slices.Clone(chain)
	floats.AddConst(-x[0], x)
	floats.Scale(1/floats.Norm(x, math.Inf(1)), x) // or the squares of huge or tiny values would be infinite or 0
	floats.AddConst(-stat.Mean(x, nil), x)
	squares := floats.Dot(x, x)
	rho := make([]float64, len(lags))
	for i, lag := range lags {
		rho[i] = floats.Dot(x[int(lag):], x[:len(x)-int(lag)]) / squares
	}
	return rho
}
