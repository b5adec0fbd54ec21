package plot

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl"
)

// survival draws the Kaplan–Meier curve of the data over those of replicates that are censored as the data is.
func (c check) survival() *Figure {
	values := distinct(c.observed())
	first, last := values[0], values[len(values)-1]
	times := thin(values, 200)
	if c.Kind == mcl.Continuous { // replicates fall between the observations too
		onLeft := slices.ContainsFunc(c.Observations, func(y mcl.Observation) bool { return y.AtMost })
		if first > 0 && first < last/2 && !onLeft { // they are times, which start at 0
			first = 0
		}
		times = distinct(append(floats.Span(make([]float64, 100), first, last), times...))
	}
	p := &panel{x: axis{label: c.Name}, y: axis{label: "share above (Kaplan–Meier)"}}
	p.y.include(0, 1)
	observed, replicated := overlayLegend()
	rng := rand.New(rand.NewPCG(1, 1)) // the same data always gives the same picture
	above, below := c.censoringOn(1), c.censoringOn(-1)
	for _, values := range c.replicates(overlaid) {
		set := make([]mcl.Observation, len(values))
		for i, value := range values {
			lo, hi := below.draw(i, rng), above.draw(i, rng)
			set[i] = mcl.Observation{Value: min(max(value, lo), hi), AtMost: value <= lo, AtLeast: value >= hi}
		}
		p.add(replicated.style, steps(times, c.shareAbove(times, set)))
	}
	curve := c.shareAbove(times, c.Observations)
	p.add(observed.style, steps(times, curve))
	var marks []xy
	for _, y := range c.Observations {
		if y.AtMost || y.AtLeast {
			marks = append(marks, xy{y.Value, curve[sort.SearchFloat64s(times, y.Value)]})
		}
	}
	censored := legendEntry{crosses.style(vermilion, 1.5), "censored"}
	p.add(censored.style, thin(marks, 60))
	return grid([]*panel{p}, 1, 0, observed, replicated, censored)
}

// steps returns a line that starts at 1, and drops to each share at its time.
func steps(times, shares []float64) []xy {
	points, before := []xy{{times[0], 1}}, 1.0
	for k, share := range shares {
		if share != before || k == len(shares)-1 {
			points = append(points, xy{times[k], before}, xy{times[k], share})
		}
		before = share
	}
	return points
}

// shareAbove estimates the chance of a value above each of some rising times. With censoring on the right alone it
// is the estimate of Kaplan and Meier (1958). Values that are censored on the left are shared among the earlier
// times, until that agrees with the estimate (Turnbull 1974).
func (c check) shareAbove(times []float64, set []mcl.Observation) []float64 {
	n := len(times)
	// Each has the weight from the time before up to this one. The last place is for what lies beyond them all.
	exact, atMost, leaving := make([]float64, n+1), make([]float64, n+1), make([]float64, n+1)
	for i, y := range set {
		k := sort.SearchFloat64s(times, y.Value)
		switch {
		case math.IsNaN(y.Value):
		case y.AtLeast && c.Kind != mcl.Continuous && k > 0: // a count of at least 3 is only known to be above 2
			leaving[k-1] += c.weight(i)
		case y.AtLeast && c.Kind != mcl.Continuous:
		case y.AtLeast:
			leaving[k] += c.weight(i)
		case y.AtMost:
			atMost[k] += c.weight(i)
		default:
			exact[k] += c.weight(i)
		}
	}
	events, above := floats.AddTo(make([]float64, n+1), exact, atMost), make([]float64, n)
	for range 200 {
		atRisk, share := floats.Sum(events)+floats.Sum(leaving), 1.0
		for k := range above {
			if events[k] > 0 {
				share *= max(1-events[k]/atRisk, 0)
			}
			above[k], atRisk = share, atRisk-events[k]-leaving[k]
		}
		if floats.Sum(atMost) == 0 {
			break
		}
		perChance := 0.0
		for k := n - 1; k >= 0; k-- {
			before := 1.0
			if k > 0 {
				before = above[k-1]
			}
			if atMost[k] > 0 {
				perChance += atMost[k] / (1 - above[k])
			}
			events[k] = exact[k] + perChance*(before-above[k])
		}
	}
	return above
}

// A censoring draws where each observation would be censored on one side. For one that was, that is its value. For
// any other it lies further out, and is drawn from the Kaplan–Meier estimate of the times of censoring, within any
// limit of the model. This is the conditional bootstrap of Davison and Hinkley (1997).
//
// The left side is handled as the right side of the values' negatives.
type censoring struct {
	sign           float64
	values, limits []float64
	censored       []bool
	// times rises through the values that are marked as censored, and hazards has the cumulative hazard there.
	times, hazards []float64
}

func (c check) censoringOn(sign float64) censoring {
	s, atRisk := censoring{sign: sign}, 0.0
	for i, y := range c.Observations {
		limit, censored := y.Hi, y.AtLeast
		if sign < 0 {
			limit, censored = -y.Lo, y.AtMost
		}
		if !(limit >= sign*y.Value-1e-9*math.Abs(y.Value)) || y.Lo == y.Hi { // there is none
			limit = math.Inf(1)
		}
		s.values, s.limits = append(s.values, sign*y.Value), append(s.limits, limit)
		s.censored, atRisk = append(s.censored, censored), atRisk+c.weight(i)
	}
	sorted, order := slices.Clone(s.values), make([]int, len(s.values))
	floats.Argsort(sorted, order)
	hazard := 0.0
	for _, i := range order {
		if s.censored[i] && s.values[i] < s.limits[i]-1e-9*math.Abs(s.values[i]) {
			hazard -= math.Log(max(1-c.weight(i)/atRisk, 0))
			s.times, s.hazards = append(s.times, s.values[i]), append(s.hazards, hazard)
		}
		atRisk -= c.weight(i)
	}
	return s
}

func (s censoring) draw(i int, rng *rand.Rand) float64 {
	at := s.values[i]
	if s.censored[i] {
		return s.sign * min(at, s.limits[i])
	}
	passed := sort.SearchFloat64s(s.times, math.Nextafter(at, math.Inf(1)))
	hazard := rng.ExpFloat64()
	if passed > 0 {
		hazard += s.hazards[passed-1]
	}
	at = s.limits[i]
	if k := passed + sort.SearchFloat64s(s.hazards[passed:], hazard); k < len(s.times) {
		at = min(at, s.times[k])
	}
	return s.sign * at
}
