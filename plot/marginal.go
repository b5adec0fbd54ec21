package plot

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/posterior"
)

// Against is what a histogram or a density is compared with. The zero value is nothing.
type Against struct {
	// Prior has draws from the prior. A variable that it lacks is drawn alone.
	Prior *posterior.Draws
	// Exact returns a density at each x, or for whole numbers their probabilities.
	Exact func(x []float64) ([]float64, error)
}

// Histogram draws the distribution of each variable as bars, on the scale of a density.
func (o Options) Histogram(d *posterior.Draws, against Against, names ...string) (*Figure, error) {
	return o.marginals(d, against, names, false)
}

// Density is like [Options.Histogram], but smooths the variables that are not discrete.
func (o Options) Density(d *posterior.Draws, against Against, names ...string) (*Figure, error) {
	return o.marginals(d, against, names, true)
}

func (o Options) marginals(d *posterior.Draws, against Against, names []string, smooth bool) (*Figure, error) {
	fill := area.style(paleBlue, 0)
	legend := []legendEntry{{fill, "posterior"}}
	panels, err := panelsOf(d, names, o.LogX, func(v series) (*panel, error) {
		s := newSample(v.values).on(v.scale)
		p := newDensityPanel(v.name, s)
		if len(s.sorted) == 0 {
			return p, nil
		}
		if smooth && !s.discrete {
			p.addUnder(fill, s.density(s.bandwidth()))
		} else {
			p.x.include(s.edges()...)
			p.add(fill, s.bars()...)
		}
		tallest := p.y.hi
		if against.Prior != nil && slices.Contains(against.Prior.Names, v.name) {
			prior := against.Prior.Column(v.name)
			if v.scale == logarithmic {
				prior = logarithms(prior)
			}
			st := p.addPrior(s, newSample(prior).on(v.scale))
			legend = withEntry(legend, legendEntry{st, "prior"})
		}
		if against.Exact != nil {
			st, err := p.addExact(s, against.Exact)
			if err != nil {
				return nil, err
			}
			legend = withEntry(legend, legendEntry{st, "exact"})
		}
		p.y.fix(0, min(p.y.hi, 3*tallest)) // a density may have a pole
		return p, nil
	})
	if err != nil {
		return nil, err
	}
	if len(legend) == 1 {
		legend = nil
	}
	return Options{LogY: o.LogY}.withLogs(grid(panels, 3, 115, legend...))
}

// addPrior draws the prior over a posterior, and returns its style.
func (p *panel) addPrior(post, prior sample) style {
	// A wide prior must not squeeze the posterior into a spike.
	extra := (post.hi - post.lo) / 2
	p.x.fix(min(p.x.lo, max(prior.lo, post.lo-extra)), max(p.x.hi, min(prior.hi, post.hi+extra)))
	st, points := dashes.style(vermilion, 1.2), prior.density(1.5*prior.bandwidth())
	if prior.discrete {
		st, points = dots.style(vermilion, 2), zip(centres(prior.edges()), prior.shares(prior.edges()))
	}
	p.add(st, points)
	return st
}

// addExact draws a density over a posterior, and returns its style.
func (p *panel) addExact(post sample, density func([]float64) ([]float64, error)) (style, error) {
	st, x := line.style(black, 1), floats.Span(make([]float64, 200), p.x.lo, p.x.hi)
	switch {
	case post.scale == logarithmic:
		density = ofLogarithm(density)
	case post.discrete:
		st, x = crosses.style(black, 2), centres(post.edges())
	case post.whole():
		for i := range x {
			x[i] = math.Trunc(x[i])
		}
	}
	y, err := density(x)
	p.add(st, zip(x, y))
	return st, err
}

// ofLogarithm turns the density of a variable into that of its common logarithm.
func ofLogarithm(density func([]float64) ([]float64, error)) func([]float64) ([]float64, error) {
	return func(logs []float64) ([]float64, error) {
		x := make([]float64, len(logs))
		for i, power := range logs {
			x[i] = math.Pow(10, power)
		}
		y, err := density(slices.Clone(x))
		for i := range min(len(x), len(y)) {
			y[i] *= x[i] * math.Ln10
		}
		return y, err
	}
}

func newDensityPanel(name string, s sample) *panel {
	p := &panel{
		x: axis{label: name, scale: s.scale, integer: s.discrete && s.whole()},
		y: axis{label: "density", tightBelow: true},
	}
	p.y.include(0)
	if s.discrete {
		p.y.label = "probability"
	}
	if s.scale == logarithmic {
		p.y.label = "density per decade"
	} else if len(s.sorted) > 0 && s.sorted[0] == s.sorted[len(s.sorted)-1] {
		p.x.label += fmt.Sprintf(" (always %.6g)", s.lo)
	}
	return p
}
