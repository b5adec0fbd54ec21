package numeric

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

const (
	// An integral's error is held to this share of the integral of the absolute value, or to the looser one where
	// float64 cannot come nearer to a singularity.
	tolerance, looseTolerance = 1e-11, 1e-6
	mostPanels                = 2000
	// So many panels must all be 0 before the integral is taken to be.
	fewestEmpty = 64
)

// An Integrator is adaptive quadrature, with its memory. It serves one goroutine.
type Integrator struct {
	// Integrand replaces each x by its value there.
	Integrand func(x []float64)
	// Landmarks are places where the integrand may jump, bend or have a narrow peak. Panels end there.
	Landmarks []float64

	edges  []float64
	panels []panel
	y      [nodes]float64
	open   []int
	sums   []runningSum
}

// A runningSum is that of the panels between the start and one of them.
type runningSum struct{ value, size, err float64 }

// From replaces each limit by the integral from start to there, or by NaN if that cannot be found.
// All limits on one side of the start share one set of panels, if that is accurate enough.
func (in *Integrator) From(start float64, limits []float64) {
	in.open = in.open[:0]
	for i, limit := range limits {
		if limit > start {
			in.open = append(in.open, i)
		}
	}
	above := len(in.open)
	for i, limit := range limits {
		switch {
		case limit < start:
			in.open = append(in.open, i)
		case limit == start:
			limits[i] = 0
		case !(limit > start):
			limits[i] = math.NaN()
		}
	}
	in.outwards(start, limits, in.open[:above], 1)
	in.outwards(start, limits, in.open[above:], -1)
}

// outwards settles the open limits, which all lie in one direction. Each round settles at least the farthest.
func (in *Integrator) outwards(start float64, limits []float64, open []int, direction float64) {
	for len(open) > 0 {
		far := start
		for _, i := range open {
			if direction*limits[i] > direction*far {
				far = limits[i]
			}
		}
		isFound := in.cover(min(start, far), max(start, far))
		if !isFound && len(open) > 2 { // one by one, many limits past a singularity would each take a round
			slices.SortFunc(open, func(i, j int) int { return cmp.Compare(direction*limits[i], direction*limits[j]) })
			open = in.failBeyond(start, limits, open)
			continue
		}
		in.accumulate(direction)
		left := open[:0]
		for _, i := range open {
			switch sum := in.upTo(limits[i], direction); {
			case limits[i] == far && !isFound:
				limits[i] = math.NaN()
			case limits[i] == far, isFound && sum.err <= 100*tolerance*sum.size:
				limits[i] = direction * sum.value
			default:
				left = append(left, i)
			}
		}
		open = left
	}
}

// failBeyond finds by bisection the first of some sorted limits that cannot be reached, as the last cannot.
// It gives those from there on NaN, and returns the others.
func (in *Integrator) failBeyond(start float64, limits []float64, open []int) []int {
	first := sort.Search(len(open)-1, func(k int) bool {
		return !in.cover(min(start, limits[open[k]]), max(start, limits[open[k]]))
	})
	for _, i := range open[first:] {
		limits[i] = math.NaN()
	}
	return open[:first]
}

// cover finds panels from lo to hi, by splitting the worst. It reports whether they are accurate.
func (in *Integrator) cover(lo, hi float64) (ok bool) {
	in.panels = in.panels[:0]
	if !in.begin(lo, hi) {
		return false
	}
	for next, round := 0, len(in.panels); len(in.panels) < mostPanels; {
		worst, size, open, stuck := in.survey()
		switch {
		case size == 0 && len(in.panels) < fewestEmpty && open == 0 && in.panels[next].canSplit():
			// A narrow peak may lie between the nodes, so all panels take their turns.
			worst, next = next, next+1
			if next == round {
				next, round = 0, len(in.panels)+1
			}
		case open <= tolerance*size:
			return stuck <= looseTolerance*size
		}
		a, b := in.panels[worst].split(in.edges)
		in.panels = append(in.panels, b)
		in.panels[worst] = a
		if !in.panels[worst].fit(in.Integrand, &in.y) || !in.panels[len(in.panels)-1].fit(in.Integrand, &in.y) {
			return false
		}
	}
	return false
}

func (in *Integrator) begin(lo, hi float64) (ok bool) {
	in.edges = append(in.edges[:0], lo, hi)
	in.edges = append(in.edges, in.Landmarks...)
	in.edges = slices.DeleteFunc(in.edges, func(x float64) bool { return !(lo <= x && x <= hi) || math.IsInf(x, 0) })
	if len(in.edges) == 0 {
		in.edges = append(in.edges, 0)
	}
	slices.Sort(in.edges)
	in.edges = slices.Compact(in.edges)
	for i, edge := range in.edges[1:] {
		in.panels = append(in.panels, evenPanel(in.edges[i], edge, 0))
	}
	tail := func(origin, direction float64) {
		width := direction * max(1, math.Abs(origin))
		in.panels = append(in.panels, evenPanel(origin, origin+width, 0), unboundedPanel(origin, width))
	}
	if math.IsInf(lo, -1) {
		tail(in.edges[0], -1)
	}
	if math.IsInf(hi, 1) {
		tail(in.edges[len(in.edges)-1], 1)
	}
	for i := range in.panels {
		if !in.panels[i].fit(in.Integrand, &in.y) {
			return false
		}
	}
	return true
}

// survey returns the worst panel that can be split, the size of the integral, and the errors of the panels that can
// and that cannot be.
func (in *Integrator) survey() (worst int, size, open, stuck float64) {
	most := -1.0
	for i := range in.panels {
		p := &in.panels[i]
		size += p.size
		if !p.canSplit() {
			stuck += p.err
			continue
		}
		open += p.err
		if p.err > most {
			worst, most = i, p.err
		}
	}
	return worst, size, open, stuck
}

// accumulate puts the panels in order from the start, and adds them up.
func (in *Integrator) accumulate(direction float64) {
	slices.SortFunc(in.panels, func(a, b panel) int { return cmp.Compare(direction*a.lo, direction*b.lo) })
	in.sums = append(in.sums[:0], runningSum{})
	for i := range in.panels {
		p, sum := &in.panels[i], in.sums[i]
		in.sums = append(in.sums, runningSum{sum.value + p.value, sum.size + p.size, sum.err + p.err})
	}
}

// upTo returns the sum from the start to x.
func (in *Integrator) upTo(x, direction float64) runningSum {
	isPast := func(i int) bool {
		return direction > 0 && x >= in.panels[i].hi || direction < 0 && x <= in.panels[i].lo
	}
	i := 0
	for end := len(in.panels); i < end; {
		if middle := (i + end) / 2; isPast(middle) {
			i = middle + 1
		} else {
			end = middle
		}
	}
	sum := in.sums[i]
	if i == len(in.panels) {
		return sum
	}
	p := &in.panels[i]
	part := p.below(x)
	if direction < 0 {
		part = p.value - part
	}
	return runningSum{sum.value + part, sum.size + math.Abs(part), sum.err + p.err + 1e-15*p.size}
}
