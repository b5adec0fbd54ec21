package plot

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/vg"
)

// calibration groups the observations of a binary outcome by how often the replicates have the greater of its two
// values, and sets the share that has it in the data against that.
func (c check) calibration() *Figure {
	// The groups are formed by some data sets and judged by others, or chance would make the extreme ones look right.
	var grouping, judging [][]float64
	for i, row := range c.draws {
		if i%2 == 0 {
			grouping = append(grouping, row)
		}
		if i%2 == 1 || len(c.draws) == 1 {
			judging = append(judging, row)
		}
	}
	groups := c.groupByChance(grouping)
	expected, observed := make([]float64, len(groups)), make([]float64, len(groups))
	replicated := make([][]float64, len(groups))
	for g, members := range groups {
		observed[g] = c.shareOfEvents(members, func(i int) float64 { return c.Observations[i].Value })
		for _, row := range judging {
			share := c.shareOfEvents(members, func(i int) float64 { return row[c.columns[i]] })
			replicated[g] = append(replicated[g], share)
		}
		expected[g] = floats.Sum(replicated[g]) / float64(len(judging))
	}

	p := &panel{x: axis{label: "predicted probability" + c.eventName()}, y: axis{label: "observed share"}}
	_, interval := p.addRanges(expected, replicated, c.level)
	interval.text = "replicated: " + interval.text
	points := zip(expected, observed)
	slices.SortFunc(points, func(a, b xy) int { return cmp.Compare(a.x, b.x) })
	data, ideal := legendEntry{dots.style(black, 2.5), "observed"}, legendEntry{dashes.style(grey, 0.7), "calibrated"}
	p.add(line.style(black, 0.8), points)
	p.add(data.style, points)
	// The axes have one range, which for a rare event is far less than 0 to 1.
	lo, hi := min(p.x.lo, p.y.lo), max(p.x.hi, p.y.hi)
	p.add(ideal.style, []xy{{lo, lo}, {hi, hi}})
	f := grid([]*panel{p}, 1, 0, data, interval, ideal)
	f.Width, f.Height = 4.2*vg.Inch, 4.2*vg.Inch
	return f
}

// isEvent reports whether a value of observation i is the greater of its two.
func (c check) isEvent(i int, value float64) bool {
	y := c.Observations[i]
	if y.Lo < y.Hi {
		return value > (y.Lo+y.Hi)/2
	}
	return value > 0.5
}

// eventName completes "probability".
func (c check) eventName() string {
	value := c.Observations[0].Hi
	if !(value > c.Observations[0].Lo) {
		value = 1
	}
	if position := int(value); position >= 1 && position <= len(c.Labels) {
		return " that " + c.Name + " is " + c.Labels[position-1]
	}
	return fmt.Sprintf(" that %s is %.6g", c.Name, value)
}

// groupByChance splits the observations into up to ten groups of about equal weight, by their chance of an event.
func (c check) groupByChance(draws [][]float64) (groups [][]int) {
	events, order := make([]float64, len(c.columns)), make([]int, len(c.columns))
	for _, row := range draws {
		for i, j := range c.columns {
			if c.isEvent(i, row[j]) {
				events[i]++
			}
		}
	}
	floats.Argsort(events, order)
	total := 0.0
	for i := range order {
		total += c.weight(i)
	}
	each := total / clamp(math.Round(math.Sqrt(total)/1.5), 1, 10)
	start, sum := 0, 0.0
	for k, i := range order {
		sum += c.weight(i)
		// Ties stay together, since the order of the rows may follow the outcome.
		if k == len(order)-1 || sum >= each && total-sum >= each/2 && events[k+1] > events[k] {
			groups = append(groups, order[start:k+1])
			start, total, sum = k+1, total-sum, 0
		}
	}
	return groups
}

func (c check) shareOfEvents(members []int, value func(i int) float64) float64 {
	var events, total float64
	for _, i := range members {
		total += c.weight(i)
		if c.isEvent(i, value(i)) {
			events += c.weight(i)
		}
	}
	return events / total
}
