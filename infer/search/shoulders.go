package search

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/internal/lanes"
)

const (
	mostPassed, mostShoulders = 512, 32
	// mostWeighed bounds the places that get a Hessian.
	mostWeighed = 96
	// A shoulder has a local mass within this log ratio of the best summit's.
	shoulderShare = 7
	// It lies this many standard deviations beyond the typical set of each peak.
	shoulderDistance = 2
)

// pass keeps copies of the candidates that are high or wide enough to be on a shoulder.
func (sr *searcher) pass(field []*candidate) {
	if len(field) == 0 || len(sr.surface.Axes) > MostDense {
		return
	}
	top := field[0].height
	if sr.summits != nil {
		top = max(top, sr.summits[0].height)
	}
	// Each shape can make up for some height by its width.
	floor := top - shoulderShare - 15*float64(min(len(sr.surface.moves[Shape]), 3))
	massFloor := sr.surface.localMass(field[0]) - shoulderShare
	if sr.summits != nil {
		massFloor = sr.summits[0].mass - shoulderShare
	}
	isLow := func(c *candidate) bool { return c.height < floor && sr.surface.localMass(c) < massFloor }
	sr.passed = slices.DeleteFunc(sr.passed, isLow)
	for _, c := range field {
		if len(sr.passed) < mostPassed && !isLow(c) {
			sr.passed = append(sr.passed, c.clone())
		}
	}
}

// shoulders returns the places that candidates have passed, which hold mass that the peaks tell nothing of.
// A tail that is concave does not count, since a chain finds that by itself.
func (sr *searcher) shoulders(peaks []Peak) (shoulders []Peak) {
	s, best := sr.surface, sr.summits[0].candidate
	reach := math.Sqrt(float64(len(s.Axes))) + shoulderDistance
	isNear := func(peaks []Peak, x, spreads []float64, reach float64) bool {
		return slices.ContainsFunc(peaks, func(p Peak) bool {
			return s.deviation(p, x) < reach && s.areAlike(p.Spreads, spreads)
		})
	}
	suspects := slices.DeleteFunc(sr.passed, func(c *candidate) bool { return isNear(peaks, c.x, s.spreads(c), reach) })
	sr.pool.Each(len(suspects), func(i int, at lanes.At) {
		c := s.climber(suspects[i], at)
		c.measure()
		c.trim()
	})
	suspects = s.distinct(suspects, s.localMass(best)-shoulderShare)
	found := make([]Peak, len(suspects))
	sr.pool.Each(len(suspects), func(i int, at lanes.At) {
		if !s.oneHill(best, suspects[i], at) {
			found[i] = s.climber(suspects[i], at).approximate(0)
		}
	})
	slices.SortStableFunc(found, func(a, b Peak) int { return cmp.Compare(b.LogMass, a.LogMass) })
	for _, p := range found {
		// The spreads of a candidate may date from far away, so only its Hessian shows that it is on the peak after all.
		counts := p.Root != nil && p.LogMass > peaks[0].LogMass-shoulderShare &&
			(s.effects != nil || !isNear(peaks[:1], p.X, p.spreadsAlongAxes(), reach))
		if counts && len(shoulders) < mostShoulders && !isNear(shoulders, p.X, p.Spreads, 1) {
			shoulders = append(shoulders, p)
		}
	}
	return shoulders
}

// distinct returns the suspects to weigh, no two of which have the same shapes. After those whose local mass reaches
// the floor come the widest of the rest: where two coefficients can stand in for each other, there is far more mass
// than shows along the axes.
func (s *surface) distinct(suspects []*candidate, floor float64) (chosen []*candidate) {
	shapes := slices.Concat(s.moves[Shape]...)
	logWidth := func(c *candidate) (sum float64) {
		for _, i := range shapes {
			sum += math.Log(c.scale[i])
		}
		return sum
	}
	masses, widths := map[*candidate]float64{}, map[*candidate]float64{}
	for _, c := range suspects {
		masses[c], widths[c] = max(s.localMass(c), floor), logWidth(c)
	}
	slices.SortStableFunc(suspects, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(masses[b], masses[a]), cmp.Compare(widths[b], widths[a]))
	})
	for _, c := range suspects {
		isLike := func(other *candidate) bool {
			return !slices.ContainsFunc(shapes, func(i int) bool {
				return math.Abs(c.x[i]-other.x[i]) > min(c.scale[i], other.scale[i])/2
			})
		}
		mayCount := masses[c] > floor || len(s.moves[Concave]) > 1
		if mayCount && len(chosen) < mostWeighed && !slices.ContainsFunc(chosen, isLike) {
			chosen = append(chosen, c)
		}
	}
	return chosen
}

// spreadsAlongAxes returns the standard deviation of each coordinate given the others, for a peak that has a Root.
func (p Peak) spreadsAlongAxes() []float64 {
	spreads := make([]float64, len(p.X))
	for i := range spreads {
		spreads[i] = 1 / mat.Norm(p.whitening.ColView(i), 2)
	}
	return spreads
}
