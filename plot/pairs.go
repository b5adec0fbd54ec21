package plot

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/mcl-lang/mcl/posterior"
)

// Pairs draws each variable against each other one, with divergent draws marked, under their histograms.
func Pairs(d *posterior.Draws, names ...string) (*Figure, error) {
	chosen, err := choose(d, names, capacity{5, 10})
	if err != nil {
		return nil, err
	}
	n := len(chosen)
	if n < 2 {
		return nil, fmt.Errorf("a plot of pairs needs a second variable beside %q", chosen[0].name)
	}
	diverged, legend := divergences(d)
	axes, samples := make([]axis, n), make([]sample, n)
	for i, s := range chosen {
		samples[i] = newSample(s.values)
		axes[i] = axis{label: s.name, integer: samples[i].discrete}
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
		panels[i*n+i] = &panel{x: axes[i], y: axis{label: s.name, hidden: true, tightBelow: true}}
		panels[i*n+i].add(area.style(paleBlue, 0), samples[i].bars()...)
		for j, other := range chosen[:i] {
			points := zip(other.values, s.values)
			p := &panel{x: axes[j], y: axes[i]}
			// Layers of faint dots add up where the draws are dense.
			for layer := range slices.Chunk(thin(points, min(2000, 24000/(n*n))), 200) {
				p.add(dots.style(blue, 1).withOpacity(0.3), layer)
			}
			var marked []xy
			for _, at := range diverged {
				marked = append(marked, points[at])
			}
			p.add(divergent(), marked)
			panels[i*n+j] = p
		}
	}
	side := max(min(pageWidth, 60+130*vg.Length(n)), 75*vg.Length(n))
	return &Figure{
		Width: side, Height: side,
		panels: panels, columns: n, sharedAxes: true, variables: n, legend: legend,
	}, nil
}
