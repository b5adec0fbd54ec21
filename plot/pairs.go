package plot

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/posterior"
)

// Pairs draws each variable against each other one, as corner does (Foreman-Mackey 2016): the regions that hold
// most of the draws, and the rest as dots, with divergent ones marked. Above are histograms, with the median and
// the central interval. Either log axis makes both logarithmic.
func (o Options) Pairs(d *posterior.Draws, names ...string) (*Figure, error) {
	outer, massErr := o.mass(drawsMass)
	chosen, err := choose(d, names, capacity{5, 10})
	if err == nil && (o.LogX || o.LogY) {
		err = takeLogs(chosen)
	}
	if err := cmp.Or(massErr, err); err != nil {
		return nil, err
	}
	n := len(chosen)
	if n < 2 {
		return nil, fmt.Errorf("a plot of pairs needs a second variable beside %q", chosen[0].name)
	}
	regions := []region{{outer, area.style(paleBlue, 0)}}
	if innerMass < outer {
		regions = append(regions, region{innerMass, area.style(skyBlue, 0)})
	}
	diverged, divergentLegend := divergences(d)
	axes, samples := make([]axis, n), make([]sample, n)
	for i, s := range chosen {
		samples[i] = newSample(s.values).on(s.scale)
		axes[i] = axis{label: s.name, scale: s.scale, integer: samples[i].discrete}
		axes[i].include(samples[i].edges()...)
		for _, at := range diverged {
			if finite(s.values[at]) {
				axes[i].include(s.values[at])
			}
		}
		axes[i].fixed = true
	}
	panels := make([]*panel, n*n)
	for i, s := range chosen {
		panels[i*n+i] = marginPanel(axes[i], samples[i], outer)
		for j, other := range chosen[:i] {
			points := zip(other.values, s.values)
			p := &panel{x: axes[j], y: axes[i]}
			// Layers of faint dots add up where the draws are dense.
			for layer := range slices.Chunk(thin(points, min(2000, 24000/(n*n))), 200) {
				p.add(dots.style(blue, 0.8).withOpacity(0.3), layer)
			}
			if !samples[i].discrete && !samples[j].discrete {
				p.addRegions(points, regions)
			}
			var marked []xy
			for _, at := range diverged {
				marked = append(marked, points[at])
			}
			p.add(divergent(), marked)
			panels[i*n+j] = p
		}
	}
	legend := []legendEntry{{quantileLine(), "median and " + outer.interval()}}
	for _, r := range slices.Backward(regions) {
		legend = append(legend, legendEntry{r.fill, r.mass.String() + " of the draws"})
	}
	side := max(min(pageWidth, 60+130*vg.Length(n)), 75*vg.Length(n))
	return &Figure{
		Width: side, Height: side + lineHeight,
		panels: panels, columns: n, sharedAxes: true, variables: n, legend: append(legend, divergentLegend...),
	}, nil
}

func quantileLine() style { return dashes.style(black, 0.6) }

// marginPanel draws a histogram with its median and its interval, and gives those as its title.
func marginPanel(x axis, s sample, level mass) *panel {
	p := &panel{x: x, y: axis{label: x.label, hidden: true, tightBelow: true}}
	p.add(area.style(paleBlue, 0), s.bars()...)
	lo, hi := level.of(s)
	median := s.quantile(0.5)
	for _, at := range []float64{lo, median, hi} {
		p.add(quantileLine(), []xy{{at, 0}, {at, p.y.hi}})
	}
	if s.scale == logarithmic {
		lo, median, hi = math.Pow(10, lo), math.Pow(10, median), math.Pow(10, hi)
	}
	p.title = withErrors(median, hi-median, median-lo)
	return p
}

// withErrors writes a value and how far its interval reaches up and down, to two digits of the shorter reach.
func withErrors(value, up, down float64) string {
	least := min(up, down)
	if least == 0 {
		least = max(up, down)
	}
	if !(least > 1e-300 && finite(up+down)) {
		return strconv.FormatFloat(value, 'g', 6, 64)
	}
	power := int(math.Floor(math.Log10(least))) - 1
	exponent, size := 0, max(math.Abs(value), up, down)
	if power >= 4 || size < 1e-3 {
		exponent = int(math.Floor(math.Log10(size)))
	}
	digits, unit := max(exponent-power, 0), math.Pow10(exponent)
	write := func(x float64) string { return table.ToPlaces(x/unit, digits) }
	text := write(value) + " +" + write(up) + " -" + write(down)
	if exponent != 0 {
		text = fmt.Sprintf("(%s)e%d", text, exponent)
	}
	return strings.ReplaceAll(text, "-", "−")
}
