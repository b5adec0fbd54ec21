package blackbox

import (
	"math"
	"slices"
)

const (
	// exact is a relative error that is worth no more calls.
	exact = 1e-8
	// straight is a ratio of the second difference to the first. The error of a slope is about its square.
	straight = 1e-3
	// A ladder ends where the error has grown to so many times the least.
	hopeless = 30
	// longestStep is relative to the coordinate, or to 1 if that is more.
	longestStep = 0x1p-5
	mostRungs   = 24
)

// Partials returns a function that gives the derivative at x by each of some coordinates in turn, as precisely as the
// noise in f allows. It keeps the steps that it has found, and is not safe for concurrent use.
func (f Function) Partials(x []float64) func(coordinates ...int) []float64 {
	p := site{f, x, f(x)}
	type key struct{ coordinate, order int }
	found := map[key]estimate{}
	return func(coordinates ...int) []float64 {
		if !p.isDefined() || slices.ContainsFunc(coordinates, func(j int) bool { return !isFinite(x[j]) }) {
			return p.undefined()
		}
		// A mixed derivative has the steps that suit the pure ones of its order.
		order := len(coordinates)
		var stencils []stencil
		for _, j := range slices.Sorted(slices.Values(coordinates)) {
			if _, ok := found[key{j, order}]; !ok {
				found[key{j, order}] = p.best(j, order)
			}
			stencils = append(stencils, found[key{j, order}].stencil)
		}
		if stencils[0] == stencils[order-1] {
			return found[key{coordinates[0], order}].value
		}
		return p.mixed(stencils)
	}
}

// Slope returns the derivative by one coordinate of a function that has next to no noise, such as a formula.
// One difference is then enough, wherever the function is straight over it.
func (f Function) Slope(x []float64, coordinate int) []float64 {
	p := site{f, x, f(x)}
	if !p.isDefined() || !isFinite(x[coordinate]) {
		return p.undefined()
	}
	if t := p.roughTrial(coordinate); t.bend <= straight*t.rise {
		return t.slope
	}
	return p.best(coordinate, 1).value
}

// mixed shortens steps that leave the domain together, though each stays inside it alone.
func (p site) mixed(stencils []stencil) (value []float64) {
	for range mostRungs / 2 {
		value = p.f.extrapolated(p.x, stencils)
		if isFinite(p.size(value)) {
			break
		}
		for i, s := range stencils {
			stencils[i] = s.times(0.25)
		}
	}
	return value
}

// An estimate is a derivative from one stencil. Its error is infinite if that is not known.
type estimate struct {
	stencil
	value []float64
	error float64
}

// best climbs a ladder of steps. Noise spoils the short ones and truncation the long ones, and as in Ridders (1982)
// the disagreement between neighbours tells where both are least.
func (p site) best(coordinate, order int) estimate {
	rough := p.roughTrial(coordinate)
	l := ladder{p, order, map[stencil][]float64{}}
	scale := math.Abs(p.x[coordinate])
	longest, shortest := longestStep*max(scale, 1), shortestStep*scale
	if rough.rise+rough.bend == 0 {
		if far := p.try(stencil{coordinate: coordinate, step: powerBelow(longest)}); far.rise+far.bend == 0 {
			return estimate{stencil: rough.stencil, value: rough.slope} // the function is flat here
		}
	}
	best := l.estimate(rough.stencil)
	isDone := func() bool { return best.error <= exact*p.size(best.value) }
	for _, factor := range []float64{2, 0.5} {
		s := rough.stencil
		for range mostRungs {
			s = s.times(factor)
			if isDone() || s.step > longest || s.step < shortest {
				break
			}
			e := l.estimate(s)
			if e.error < best.error {
				best = e
				continue
			}
			// Shorter steps only help against truncation, which shows at once.
			if e.error > hopeless*best.error || factor < 1 && isFinite(best.error) {
				break
			}
		}
		if best.step > 4*rough.step {
			break
		}
	}
	if order == 1 && !isFinite(best.error) {
		best.value = rough.slope
	}
	return best
}

// A ladder keeps the pure derivatives of one order at a site, by their stencil.
type ladder struct {
	site
	order int
	rungs map[stencil][]float64
}

func (l ladder) rung(s stencil) []float64 {
	if l.rungs[s] == nil {
		l.rungs[s] = l.f.difference(l.x, slices.Repeat([]stencil{s}, l.order))
	}
	return l.rungs[s]
}

func (l ladder) extrapolated(s stencil) []float64 { return extrapolate(l.rung(s), l.rung(s.times(2))) }

// estimate holds a step against both its neighbours, since one may agree with it by chance.
func (l ladder) estimate(s stencil) (e estimate) {
	for _, s.side = range l.sides(s, 4*float64(l.order)) {
		e = estimate{stencil: s, value: l.extrapolated(s)}
		rounding := 0x1p-52 * l.size(l.y) / math.Pow(s.step, float64(l.order))
		above, below := l.extrapolated(s.times(2)), l.extrapolated(s.times(0.5))
		e.error = max(l.distance(e.value, above), l.distance(e.value, below)) + rounding
		if isFinite(e.error) {
			return e
		}
	}
	e.error = math.Inf(1)
	return e
}
