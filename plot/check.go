package plot

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/vg"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/posterior"
)

// A check is an outcome, with the data sets that a model has replicated for it.
type check struct {
	mcl.Outcome
	level mass
	// draws has a row for each data set, in which columns has the place of each observation.
	draws   [][]float64
	columns []int
}

// Check sets an outcome from [mcl.Problem.Outcomes] against its replicates, from [mcl.Problem.Replicate] or
// [mcl.Problem.Predict]. It draws Kaplan–Meier curves if the outcome is censored, a calibration curve if it is
// binary, bars if it is otherwise discrete, and densities if it is continuous.
func (o Options) Check(outcome mcl.Outcome, replicated *posterior.Draws) (*Figure, error) {
	c, err := o.newCheck(outcome, replicated)
	if err != nil {
		return nil, err
	}
	var f *Figure
	switch {
	case c.Censored:
		f = c.survival()
	case c.Kind == mcl.Binary:
		f = c.calibration()
	case c.Kind == mcl.Discrete && !o.LogX:
		f = c.bars()
	case !o.LogX:
		f = c.densities(linear)
	case isPositive(c.observed()):
		f = c.densities(logarithmic)
	default:
		return nil, notPositiveError(c.Name)
	}
	return o.withLogs(f)
}

// Check is [Options.Check] for bare values, whose replicates are the elements of the named array.
// Having no model to ask, it takes them for discrete if they and the first replicate are whole numbers.
func Check(replicated *posterior.Draws, name string, observed []float64) (*Figure, error) {
	columns, err := columnsOfArray(replicated, name)
	if err != nil {
		return nil, err
	}
	c := check{Outcome: mcl.Outcome{Name: name}, level: drawsMass, draws: someRows(replicated, 200)}
	for i, value := range observed {
		if finite(value) {
			c.Observations = append(c.Observations, mcl.Observation{Value: value})
		}
		if finite(value) && len(columns) == len(observed) { // like is compared with like
			c.columns = append(c.columns, columns[i])
		}
	}
	if c.columns == nil {
		c.columns = columns
	}
	switch {
	case c.Observations == nil:
		return nil, nothingObservedError(name)
	case newSample(append(pool(replicated, columns, 1), observed...)).whole():
		return c.bars(), nil
	}
	return c.densities(linear), nil
}

func nothingObservedError(name string) error {
	return fmt.Errorf("there are no observed values of %s to compare with", name)
}

// newCheck keeps the observations that have a value and a weight.
func (o Options) newCheck(outcome mcl.Outcome, replicated *posterior.Draws) (c check, err error) {
	c.level, err = o.mass(drawsMass)
	switch {
	case err != nil:
		return c, err
	case replicated == nil || replicated.Len() == 0:
		return c, errNoDraws
	case outcome.Weights != nil && len(outcome.Weights) != len(outcome.Observations):
		return c, fmt.Errorf("there are %d weights for %d observations",
			len(outcome.Weights), len(outcome.Observations))
	}
	columnOf := make(map[string]int, len(replicated.Names))
	for j, name := range replicated.Names {
		columnOf[name] = j
	}
	c.Outcome, c.draws = outcome, someRows(replicated, 1000)
	c.Observations, c.Weights = nil, nil
	for i, y := range outcome.Observations {
		column, ok := columnOf[y.Name]
		if !ok {
			return c, fmt.Errorf("there are no replicates of %s", y.Name)
		}
		if !finite(y.Value) || outcome.Weights != nil && !(outcome.Weights[i] > 0 && finite(outcome.Weights[i])) {
			continue
		}
		c.Observations, c.columns = append(c.Observations, y), append(c.columns, column)
		if outcome.Weights != nil {
			c.Weights = append(c.Weights, outcome.Weights[i])
		}
	}
	if c.Observations == nil {
		return c, nothingObservedError(c.Name)
	}
	return c, nil
}

func (c check) weight(i int) float64 {
	if c.Weights == nil {
		return 1
	}
	return c.Weights[i]
}

func (c check) observed() []float64 {
	values := make([]float64, len(c.Observations))
	for i, y := range c.Observations {
		values[i] = y.Value
	}
	return values
}

// replicates returns at most so many data sets.
func (c check) replicates(limit int) (sets [][]float64) {
	for _, row := range thin(c.draws, limit) {
		values := make([]float64, len(c.columns))
		for i, j := range c.columns {
			values[i] = row[j]
		}
		sets = append(sets, values)
	}
	return sets
}

// samples returns the data and at most so many replicates, and a range to draw them all over,
// which a few wild replicates may not stretch.
func (c check) samples(limit int, on scale) (data sample, replicates []sample, span Range) {
	sampleOf := func(values []float64) sample {
		if on == logarithmic {
			values = logarithms(values)
		}
		return newWeightedSample(values, c.Weights).on(on)
	}
	data = sampleOf(c.observed())
	lows, highs := []float64{data.lo}, []float64{data.hi}
	for _, values := range c.replicates(limit) {
		if r := sampleOf(values); len(r.sorted) > 0 {
			replicates = append(replicates, r)
			lows, highs = append(lows, r.lo), append(highs, r.hi)
		}
	}
	return data, replicates, Range{
		min(data.lo, newSample(lows).quantile(0.1)), max(data.hi, newSample(highs).quantile(0.9)),
	}
}

// overlaid is how many replicates are drawn as lines.
const overlaid = 40

func overlayLegend() (observed, replicated legendEntry) {
	return legendEntry{line.style(black, 1.6), "observed"},
		legendEntry{line.style(paleBlue, 0.6), "replicated data sets"}
}

// densities smooths the data and the replicates alike.
func (c check) densities(on scale) *Figure {
	data, replicates, span := c.samples(overlaid, on)
	data.discrete = false
	p := newDensityPanel(c.Name, data)
	observed, replicated := overlayLegend()
	bandwidth := data.bandwidth()
	for _, r := range replicates {
		r.lo, r.hi = span.Lo, span.Hi
		p.add(replicated.style, thin(r.density(bandwidth), 80))
	}
	data.lo, data.hi = span.Lo, span.Hi
	p.add(observed.style, data.density(bandwidth))
	return grid([]*panel{p}, 1, 0, observed, replicated)
}

// bars compares the share of each value, or of each run of them if they are many, with its shares in the replicates.
func (c check) bars() *Figure {
	data, replicates, span := c.samples(200, linear)
	p := &panel{x: axis{label: c.Name, integer: true}, y: axis{label: "share of the observations", tightBelow: true}}
	const wideBars = 25
	first, width := span.Lo, 1.0
	if span.Hi-span.Lo >= maxCategories {
		width = math.Ceil((span.Hi - span.Lo + 1) / wideBars)
	}
	bins := int(clamp(math.Ceil((span.Hi-span.Lo+1)/width), 1, maxCategories))
	switch {
	case c.Labels != nil && len(c.Labels) <= maxCategories:
		first, width, bins = 1, 1, len(c.Labels)
		p.x.categories = shortLabels(slices.Clone(c.Labels))
	case !data.whole(): // counts that the model has scaled
		width, bins = cmp.Or(span.Hi-span.Lo, 1)/(maxCategories-1), maxCategories
		first, p.x.integer = span.Lo+0.5-width/2, false
	case width > 1:
		p.x.label += fmt.Sprintf(" (%.6g values in a bar)", width)
	}
	edges := floats.Span(make([]float64, bins+1), first-0.5, first-0.5+width*float64(bins))
	shares := make([][]float64, bins)
	for _, r := range replicates {
		for k, share := range r.shares(edges) {
			shares[k] = append(shares[k], share)
		}
	}
	var boxes [][]xy
	for k, share := range data.shares(edges) {
		boxes = append(boxes, box(edges[k]+width/10, 0, edges[k+1]-width/10, share))
	}
	observed := legendEntry{area.style(paleGrey, 0), "observed"}
	p.add(observed.style, boxes...)
	medians, interval := p.addRanges(centres(edges), shares, c.level)
	median := legendEntry{dots.style(blue, dotSize(4*bins)), "replicated: median"}
	p.add(median.style, medians)
	f := grid([]*panel{p}, 1, 0, observed, median, interval)
	if p.x.categories != nil {
		f.turn()
	}
	return f
}

// addRanges draws the central interval of some values at each x, and returns their medians and its legend.
func (p *panel) addRanges(x []float64, values [][]float64, level mass) (medians []xy, interval legendEntry) {
	var ranges [][]xy
	for k, at := range x {
		s := newSample(values[k])
		lo, hi := level.of(s)
		medians, ranges = append(medians, xy{at, s.quantile(0.5)}), append(ranges, []xy{{at, lo}, {at, hi}})
	}
	interval = legendEntry{line.style(blue, 1.2), level.interval()}
	p.add(interval.style, ranges...)
	return medians, interval
}

// turn lays the bars of a figure on their sides, from the top down, so that long labels have room.
func (f *Figure) turn() {
	p := f.panels[0]
	count := float64(len(p.x.categories))
	for _, m := range p.marks {
		for _, part := range m.parts {
			for i, at := range part {
				part[i] = xy{at.y, count - at.x}
			}
		}
	}
	p.x, p.y = p.y, axis{label: p.x.label, categories: p.x.categories, tight: true}
	slices.Reverse(p.y.categories)
	p.y.fix(-0.6, count-0.4)
	f.Height = max(f.Height*0.8, 66+11*vg.Length(count))
}
