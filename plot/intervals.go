package plot

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/posterior"
)

// An interval is one row of a plot of intervals.
type interval struct {
	column                        int
	lo, innerLo, mid, innerHi, hi float64
}

// Intervals draws the median, the central 50% and the central interval of each variable, one under another.
func (o Options) Intervals(d *posterior.Draws, names ...string) (*Figure, error) {
	outer, massErr := o.mass(drawsMass)
	chosen, err := choose(d, names, rowCapacity())
	if err := cmp.Or(massErr, err); err != nil {
		return nil, err
	}
	var rows []interval
	for _, v := range chosen {
		s := newSample(v.values)
		r := interval{column: v.column, mid: s.quantile(0.5)}
		r.lo, r.hi = outer.of(s)
		r.innerLo, r.innerHi = r.mid, r.mid
		if innerMass < outer {
			r.innerLo, r.innerHi = innerMass.of(s)
		}
		rows = append(rows, r)
	}
	f, err := o.intervals(d.Schema(), rows, "median", outer)
	if err == nil && innerMass < outer {
		f.legend = slices.Insert(f.legend, 1, legendEntry{innerInterval(), innerMass.interval()})
	}
	return f, err
}

// Estimates is like [Options.Intervals] for a fit. The intervals are the fit's own, so their mass is too.
func (o Options) Estimates(fit *mcl.Fit, names ...string) (*Figure, error) {
	schema := fit.Schema()
	chosen, err := rowCapacity().pick(schema, names)
	if err != nil {
		return nil, err
	}
	if len(chosen) == 0 {
		return nil, errors.New("there are no estimates to plot")
	}
	var rows []interval
	for _, column := range chosen {
		e := fit.Estimates[column]
		rows = append(rows, interval{column, e.Lo, e.Value, e.Value, e.Value, e.Hi})
	}
	return o.intervals(schema, rows, "estimate", mass(fit.Level))
}

// Levels draws an interval for each element of a prediction, as for the effect of a predictor that has labels.
func (o Options) Levels(p Prediction) (f *Figure, err error) {
	schema := p.Draws.Schema()
	if p.Fitted == nil {
		f, err = o.Intervals(p.Draws, p.Array)
	} else {
		f, err = o.propagated(schema, p)
	}
	if err == nil {
		f.panels[0].x.label = cmp.Or(p.Label, p.Array)
	}
	return f, err
}

func (o Options) propagated(schema *posterior.Schema, p Prediction) (*Figure, error) {
	level, levelErr := o.mass(fitMass)
	chosen, err := rowCapacity().pick(schema, []string{p.Array})
	if err := cmp.Or(levelErr, err); err != nil {
		return nil, err
	}
	var rows []interval
	for _, column := range chosen {
		x, reach := p.Fitted[column].Value, level.z()*p.Fitted[column].SE
		rows = append(rows, interval{column, x - reach, x, x, x, x + reach})
	}
	return o.intervals(schema, rows, "estimate", level)
}

func rowCapacity() capacity { return capacity{40, 300} }

func innerInterval() style { return line.style(blue, 3) }

func (o Options) intervals(schema *posterior.Schema, rows []interval, middle string, outer mass) (*Figure, error) {
	p := &panel{x: axis{label: "value"}, y: axis{tight: true}}
	p.y.fix(-0.7, float64(len(rows))-0.3)
	var wide, narrow, guides [][]xy
	var middles []xy
	var columns []int
	for i, r := range rows {
		y := float64(len(rows) - 1 - i)
		wide = append(wide, []xy{{r.lo, y}, {r.hi, y}})
		narrow = append(narrow, []xy{{r.innerLo, y}, {r.innerHi, y}})
		middles = append(middles, xy{r.mid, y})
		columns = append(columns, r.column)
	}
	p.y.categories = schema.NamesOf(columns)
	if array, labels := labelsInOneArray(schema, columns); labels != nil {
		p.x.label, p.y.categories = array, shortLabels(labels)
	}
	slices.Reverse(p.y.categories)
	legend := []legendEntry{{dots.style(black, 2.3), middle}, {line.style(blue, 1), outer.interval()}}
	p.add(legend[1].style, wide...)
	p.add(innerInterval(), narrow...)
	p.add(legend[0].style, middles)
	if err := o.logAxes(p); err != nil {
		return nil, err
	}
	lo, hi := p.x.limits()
	for _, at := range middles {
		guides = append(guides, []xy{{lo, at.y}, {hi, at.y}})
	}
	// The guides and the line at 0 go behind the rest, and do not widen the axis.
	zero := [][]xy{{{0, p.y.lo}, {0, p.y.hi}}} // on a log axis, it is at 1
	p.marks = slices.Insert(p.marks, 0, mark{line.style(faintGrey, 0.5), guides}, mark{dashes.style(grey, 0.5), zero})
	f := grid([]*panel{p}, 1, 0, legend...)
	f.variables = len(rows)
	f.Height = max(MinSide, 66+vg.Length(len(rows))*clamp(400/vg.Length(len(rows)), 10, 16))
	return f, nil
}

// labelsInOneArray returns the array that the columns are elements of and their labels, or nil if there is none.
func labelsInOneArray(schema *posterior.Schema, columns []int) (array string, labels []string) {
	v := schema.VarOf(columns[0])
	for _, column := range columns {
		k := slices.Index(v.Columns, column)
		if k < 0 || len(v.Shape) == 0 {
			return "", nil
		}
		labels = append(labels, strings.Join(v.Index(k), ","))
	}
	return v.Name, labels
}

// shortLabels takes from long labels the words that they all start or end with, so that what tells them apart has room.
func shortLabels(labels []string) []string {
	const short = 16
	words := make([][]string, len(labels))
	for i, label := range labels {
		words[i] = strings.Split(label, " ")
	}
	if len(labels) == 1 || !slices.ContainsFunc(labels, func(label string) bool { return len(label) > short }) {
		return labels
	}
	head := sharedWords(words)
	for i := range words {
		words[i] = words[i][head:]
		slices.Reverse(words[i])
	}
	tail := sharedWords(words)
	for i := range words {
		slices.Reverse(words[i][tail:])
		labels[i] = strings.Join(words[i][tail:], " ")
		if head > 0 {
			labels[i] = "…" + labels[i]
		}
		if tail > 0 {
			labels[i] += "…"
		}
	}
	return labels
}

// sharedWords counts the words that all lists start with, short of any list's last.
func sharedWords(lists [][]string) (n int) {
	for !slices.ContainsFunc(lists, func(list []string) bool { return n >= len(list)-1 || list[n] != lists[0][n] }) {
		n++
	}
	return n
}
