package plot

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// The marks on a logarithmic axis have common logarithms for coordinates, so that only its ticks know of it.
// A plot of a distribution takes logarithms first, since its bins must be even on the page. Others take them last.

// belowAll stands for the logarithm of what is not positive. Lines and areas that go there run off the panel.
const belowAll = -1e200

func logarithm(x float64) float64 {
	if x <= 0 {
		return belowAll
	}
	return math.Log10(x)
}

// logarithms returns those of some values, in which one that is not positive is not finite.
func logarithms(values []float64) []float64 {
	logs := make([]float64, len(values))
	for i, x := range values {
		logs[i] = math.Log10(x)
	}
	return logs
}

func isPositive(values []float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return x <= 0 })
}

// takeLogs takes the logarithms of each series that is positive.
func takeLogs(all []series) error {
	for i, s := range all {
		if isPositive(s.values) {
			all[i].values, all[i].scale = logarithms(s.values), logarithmic
		}
	}
	if !slices.ContainsFunc(all, func(s series) bool { return s.scale == logarithmic }) {
		return notPositiveError(all[0].name)
	}
	return nil
}

func notPositiveError(name string) error {
	return fmt.Errorf("%s has values of 0 or less, which a log axis cannot show", name)
}

// withLogs makes the axes of a finished figure logarithmic, as the options ask.
func (o Options) withLogs(f *Figure) (*Figure, error) {
	for _, p := range f.panels {
		if err := o.logAxes(p); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (o Options) logAxes(p *panel) error {
	var errX, errY error
	if o.LogX {
		errX = p.logAxis(&p.x, func(at *xy) *float64 { return &at.x })
	}
	if o.LogY {
		errY = p.logAxis(&p.y, func(at *xy) *float64 { return &at.y })
	}
	return cmp.Or(errX, errY)
}

// logAxis takes logarithms along one axis. Its label counts any dots that are lost by that.
func (p *panel) logAxis(a *axis, coordinate func(*xy) *float64) error {
	switch {
	case a.scale == logarithmic:
		return nil
	case a.scale == calendar || a.categories != nil:
		return errors.New("an axis of dates or names cannot be logarithmic")
	}
	logs, lost := axis{label: a.label, tight: a.tight, scale: logarithmic}, 0
	for i, m := range p.marks {
		p.marks[i].parts = make([][]xy, len(m.parts)) // marks may share their points
		for j, part := range m.parts {
			part = slices.Clone(part)
			for k := range part {
				x := coordinate(&part[k])
				if *x > 0 && *x >= a.lo && *x <= a.hi {
					logs.include(logarithm(*x))
				} else if *x <= 0 && m.form == dots {
					lost++
				}
				*x = logarithm(*x)
			}
			p.marks[i].parts[j] = part
		}
	}
	if !logs.hasRange {
		return notPositiveError(a.label)
	}
	if a.tightBelow { // a density, whose far tails would squeeze the rest
		logs.lo = max(logs.lo, logs.hi-4)
	}
	if lost > 0 {
		logs.label += fmt.Sprintf(" (%d not above 0)", lost)
	}
	*a = logs
	return nil
}
