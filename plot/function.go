package plot

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl"
)

// Grid returns so many values from lo to hi that are evenly spaced on the horizontal axis.
func (o Options) Grid(lo, hi float64, count int) ([]float64, error) {
	switch {
	case !(lo < hi && finite(lo) && finite(hi)) || count < 2:
		return nil, fmt.Errorf("a grid must rise through 2 or more values, but has %d from %g to %g", count, lo, hi)
	case !o.LogX:
		return floats.Span(make([]float64, count), lo, hi), nil
	case lo <= 0:
		return nil, notPositiveError(fmt.Sprintf("the range from %g to %g", lo, hi))
	}
	return floats.LogSpan(make([]float64, count), lo, hi), nil
}

// A Function has a value for each of a predictor's, such as those of [Options.Grid].
type Function struct {
	Name   string
	Values []float64
}

// Functions draws each function as a line, which has gaps where its values are not finite.
func (o Options) Functions(over Predictor, functions ...Function) (*Figure, error) {
	colours := palette()
	if len(functions) == 0 || len(functions) > len(colours) {
		return nil, fmt.Errorf("a plot shows 1 to %d functions, but there are %d", len(colours), len(functions))
	}
	p := &panel{x: o.axisOf(over.Name), y: axis{label: "value"}}
	p.x.tight = true
	p.x.include(newSample(over.Values).sorted...)
	var legend []legendEntry
	for i, f := range functions {
		if len(f.Values) != len(over.Values) {
			return nil, fmt.Errorf("%s has %d values, but %s has %d",
				f.Name, len(f.Values), over.Name, len(over.Values))
		}
		if !slices.ContainsFunc(f.Values, finite) {
			return nil, fmt.Errorf("%s is a finite number nowhere in this range of %s", f.Name, over.Name)
		}
		legend = append(legend, legendEntry{line.style(colours[i], 1.5), f.Name})
		p.add(legend[i].style, splitAtPoles(zip(over.Values, f.Values))...)
	}
	if len(functions) == 1 {
		p.y.label, legend = functions[0].Name, nil
	}
	return o.withLogs(grid([]*panel{p}, 1, 0, legend...))
}

// splitAtPoles breaks a line where it leaps across 0 against its direction on both sides, as that of tan does.
func splitAtPoles(points []xy) (parts [][]xy) {
	start := 0
	for i := 2; i+1 < len(points); i++ {
		a, b, c, d := points[i-2].y, points[i-1].y, points[i].y, points[i+1].y
		if b*c < 0 && a/b > 0 && a/b < 0.75 && d/c > 0 && d/c < 0.75 {
			parts, start = append(parts, points[start:i]), i
		}
	}
	return append(parts, points[start:])
}

// Envelope draws the density of rejection sampling under the bound times the proposal's.
// Wherever it is above that, the draws are wrong, and it is marked.
func (o Options) Envelope(e *mcl.Envelope) (*Figure, error) {
	if e == nil || len(e.X) == 0 || len(e.LogDensity) != len(e.X) || len(e.LogProposal) != len(e.X) {
		return nil, errors.New("an envelope needs both densities at each of its points")
	}
	p := &panel{x: axis{label: e.Name, integer: e.Discrete}, y: axis{label: "density", tightBelow: true}}
	p.y.include(0)
	// With a likelihood, the density may be too small for a float64.
	unit, bound := 0.0, fmt.Sprintf("%.4g", math.Exp(e.LogBound))
	if math.Abs(e.LogBound) > 20 {
		unit, bound = e.LogBound, fmt.Sprintf("exp(%.6g)", e.LogBound)
		p.y.label = "density / bound"
	}
	var density, envelope, excess []xy
	for i, x := range e.X {
		below, above := xy{x, math.Exp(e.LogDensity[i] - unit)}, xy{x, math.Exp(e.LogProposal[i] + e.LogBound - unit)}
		density, envelope = append(density, below), append(envelope, above)
		if below.y > above.y*(1+1e-9) {
			excess = append(excess, below)
		}
	}
	kept := legendEntry{area.style(paleBlue, 0), "density: kept"}
	cover := legendEntry{line.style(orange, 1.5), bound + " × proposal"}
	if e.Discrete {
		cover.style = dots.style(orange, 2.2)
		for _, at := range density {
			p.add(kept.style, box(at.x-0.4, 0, at.x+0.4, at.y))
		}
	} else {
		p.addUnder(kept.style, density)
	}
	p.add(cover.style, envelope)
	legend := []legendEntry{kept, cover}
	if excess != nil {
		legend = append(legend, legendEntry{dots.style(vermilion, 1.5), "above the envelope"})
		p.add(legend[2].style, excess)
	}
	return o.withLogs(grid([]*panel{p}, 1, 0, legend...))
}
