package plot

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/vg"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/internal/element"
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
func Histogram(d *posterior.Draws, against Against, names ...string) (*Figure, error) {
	return marginals(d, against, names, false)
}

// Density is like [Histogram], but smooths the variables that are not discrete.
func Density(d *posterior.Draws, against Against, names ...string) (*Figure, error) {
	return marginals(d, against, names, true)
}

func marginals(d *posterior.Draws, against Against, names []string, smooth bool) (*Figure, error) {
	fill := area.in(paleBlue, 0)
	legend := []key{{fill, "posterior"}}
	overlay := func(p *panel, k key, points []xy) {
		if p.add(k.style, points); !slices.Contains(legend, k) {
			legend = append(legend, k)
		}
	}
	panels, err := panelsOf(d, names, func(v series) (*panel, error) {
		s := newSample(v.values)
		p := newDensityPanel(v.name, s)
		if len(s.sorted) == 0 {
			return p, nil
		}
		if curve := s.density(s.bandwidth()); smooth && !s.discrete {
			p.add(fill, slices.Concat([]xy{{curve[0].x, 0}}, curve, []xy{{curve[len(curve)-1].x, 0}}))
			p.add(line.in(blue, 1.2), curve)
		} else {
			p.add(fill, s.bars()...)
		}
		tallest := p.y.hi
		if against.Prior != nil && slices.Contains(against.Prior.Names, v.name) {
			// A wide prior must not squeeze the posterior into a spike.
			prior, reach := newSample(against.Prior.Column(v.name)), (s.hi-s.lo)/2
			p.x.fix(min(p.x.lo, max(prior.lo, s.lo-reach)), max(p.x.hi, min(prior.hi, s.hi+reach)))
			if edges := prior.edges(); prior.discrete {
				overlay(p, key{dots.in(vermilion, 2), "prior"}, zip(centres(edges), prior.shares(edges)))
			} else if edges != nil {
				overlay(p, key{dashes.in(vermilion, 1.2), "prior"}, prior.density(1.5*prior.bandwidth()))
			}
		}
		if against.Exact != nil {
			x, look := floats.Span(make([]float64, 200), p.x.lo, p.x.hi), line.in(ink, 1)
			if s.discrete {
				x, look = centres(s.edges()), crosses.in(ink, 2)
			} else if s.whole() {
				for i := range x {
					x[i] = float64(int64(x[i]))
				}
			}
			y, err := against.Exact(x)
			if err != nil {
				return nil, err
			}
			overlay(p, key{look, "exact"}, zip(x, y))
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
	return grid(panels, 3, 115, legend...), nil
}

func newDensityPanel(name string, s sample) *panel {
	p := &panel{x: axis{label: name, whole: s.discrete && s.whole()}, y: axis{label: "density", floor: true}}
	if p.y.include(0); s.discrete {
		p.y.label = "probability"
	}
	return p
}

// Check is a predictive check: it draws the distribution of the observed values over those of the
// data sets that the model replicates. The draws hold the replicates, as elements of the named array.
func Check(replicated *posterior.Draws, name string, observed []float64) (*Figure, error) {
	columns, err := columnsOfArray(replicated, name)
	if err != nil {
		return nil, err
	}
	seen := newSample(observed)
	if len(seen.sorted) == 0 {
		return nil, fmt.Errorf("there are no observed values of %s to compare with", name)
	}
	var replicates []sample
	for _, row := range someRows(replicated, 200) {
		values := make([]float64, 0, len(columns))
		for k, j := range columns {
			if len(columns) != len(observed) || finite(observed[k]) { // like is compared with like
				values = append(values, row[j])
			}
		}
		replicates = append(replicates, newSample(values))
	}
	if seen.discrete && seen.whole() && replicates[0].whole() {
		return checkCounts(name, seen, replicates), nil
	}
	seen.discrete = false
	p, theirs, ours := newDensityPanel(name, seen), line.in(paleBlue, 0.6), line.in(ink, 1.6)
	// All are smoothed alike, over one range, which a few wild replicates may not stretch.
	var los, his []float64
	for _, r := range replicates {
		los, his = append(los, r.lo), append(his, r.hi)
	}
	seen.lo, seen.hi = min(seen.lo, newSample(los).quantile(0.1)), max(seen.hi, newSample(his).quantile(0.9))
	for _, r := range thin(replicates, 40) {
		r.lo, r.hi = seen.lo, seen.hi
		p.add(theirs, thin(r.density(seen.bandwidth()), 80))
	}
	p.add(ours, seen.density(seen.bandwidth()))
	return grid([]*panel{p}, 1, 0, key{ours, "observed"}, key{theirs, "replicated data sets"}), nil
}

func checkCounts(name string, seen sample, replicates []sample) *Figure {
	p, span := newDensityPanel(name, seen), seen
	for _, r := range replicates {
		span.lo, span.hi = min(span.lo, max(r.lo, seen.lo-10)), max(span.hi, min(r.hi, seen.hi+10))
	}
	edges := span.edges()
	shares := make([][]float64, len(edges)-1)
	for _, r := range replicates {
		for k, share := range r.shares(edges) {
			shares[k] = append(shares[k], share)
		}
	}
	var medians []xy
	var ranges [][]xy
	for k, x := range centres(edges) {
		s := newSample(shares[k])
		medians, ranges = append(medians, xy{x, s.quantile(0.5)}), append(ranges, []xy{{x, s.quantile(0.05)}, {x, s.quantile(0.95)}})
	}
	legend := []key{{area.in(paleGrey, 0), "observed"}, {dots.in(blue, 2.2), "replicated: median"}, {line.in(blue, 1.2), "90% interval"}}
	p.y.label = "share of the observations"
	p.add(legend[0].style, seen.bars()...)
	p.add(legend[2].style, ranges...)
	p.add(legend[1].style, medians)
	return grid([]*panel{p}, 1, 0, legend...)
}

// An interval is one row of a plot of intervals.
type interval struct {
	name                          string
	lo, innerLo, mid, innerHi, hi float64
}

// Intervals draws the median and the central 50% and 90% of each variable, one under another.
func Intervals(d *posterior.Draws, names ...string) (*Figure, error) {
	chosen, err := choose(d, names, usualRows, mostRows)
	if err != nil {
		return nil, err
	}
	var rows []interval
	for _, v := range chosen {
		s := newSample(v.values)
		rows = append(rows, interval{v.name, s.quantile(0.05), s.quantile(0.25), s.quantile(0.5), s.quantile(0.75), s.quantile(0.95)})
	}
	f := intervals(rows, "median", "90% interval")
	f.legend = slices.Insert(f.legend, 1, key{innerInterval(), "50% interval"})
	return f, nil
}

// Estimates is like [Intervals] for a fit.
func Estimates(fit *mcl.Fit, names ...string) (*Figure, error) {
	var all []string
	for _, e := range fit.Estimates {
		all = append(all, e.Name)
	}
	chosen, err := element.Select(all, names...)
	if len(names) == 0 {
		chosen = element.TopLevel(all, usualRows)
	}
	switch {
	case err != nil:
		return nil, err
	case len(chosen) == 0:
		return nil, errors.New("there are no estimates to plot")
	case len(chosen) > mostRows:
		return nil, tooMany(chosen, mostRows)
	}
	var rows []interval
	for _, name := range chosen {
		e, _ := fit.Estimate(name)
		rows = append(rows, interval{name, e.Lo, e.Value, e.Value, e.Value, e.Hi})
	}
	return intervals(rows, "estimate", "95% interval"), nil
}

func innerInterval() style { return line.in(blue, 3) }

func intervals(rows []interval, middle, outer string) *Figure {
	p := &panel{x: axis{label: "value"}, y: axis{flush: true}}
	p.y.fix(-0.7, float64(len(rows))-0.3)
	// The elements of one array go by their labels alone.
	array := element.ArrayOf(rows[0].name)
	oneArray := !slices.ContainsFunc(rows, func(r interval) bool { return !strings.HasPrefix(r.name, array+"[") })
	var wide, narrow, guides [][]xy
	var middles []xy
	for i, r := range rows {
		y := float64(len(rows) - 1 - i)
		wide, narrow = append(wide, []xy{{r.lo, y}, {r.hi, y}}), append(narrow, []xy{{r.innerLo, y}, {r.innerHi, y}})
		if middles = append(middles, xy{r.mid, y}); oneArray {
			p.x.label, r.name = array, strings.TrimSuffix(r.name[len(array)+1:], "]")
		}
		p.y.names = append(p.y.names, r.name)
	}
	slices.Reverse(p.y.names)
	legend := []key{{dots.in(ink, 2.3), middle}, {line.in(blue, 1), outer}}
	p.add(legend[1].style, wide...)
	p.add(innerInterval(), narrow...)
	p.add(legend[0].style, middles)
	lo, hi := p.x.limits()
	for _, at := range middles {
		guides = append(guides, []xy{{lo, at.y}, {hi, at.y}})
	}
	p.marks = slices.Insert(p.marks, 0, mark{line.in(faintGrey, 0.5), guides}, mark{dashes.in(grey, 0.5), [][]xy{{{0, p.y.lo}, {0, p.y.hi}}}})
	f := grid([]*panel{p}, 1, 0, legend...)
	f.variables = len(rows)
	f.Height = max(MinSide, 66+vg.Length(len(rows))*clamp(400/vg.Length(len(rows)), 10, 16))
	return f
}
