package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/lanes"
	"github.com/mcl-lang/mcl/internal/vec"
)

// A summit is where some candidates have ended.
type summit struct {
	*candidate
	mass float64 // local
	// arrivals counts the candidates that have reached it, and discoveries the fresh ones among them.
	arrivals, discoveries int
	hasTriedOvertones     bool
}

func (s *summit) receive(c *candidate) {
	s.arrivals++
	if c.isFresh {
		s.discoveries++
	}
}

// distance returns that from a summit to a point, in units of the summit's scales.
func (s *surface) distance(from *candidate, x []float64) (squares float64) {
	for i, d := range s.difference(x, from.x)[:len(s.Axes)] {
		squares += d * d / (from.scale[i] * from.scale[i])
	}
	return math.Sqrt(squares)
}

// oneHill reports whether the surface could be concave between two ends (after Ursem 1999).
// That needs neither to have converged.
func (s *surface) oneHill(a, b *candidate, density lanes.At) bool {
	if !s.areAlike(a.scale, b.scale) {
		return false
	}
	at, way, x, grad := s.height(density), s.difference(b.x, a.x), s.vector(), s.vector()
	for _, share := range []float64{0.43, 0.81, 0.12} {
		vec.Combine(x, 1, a.x, share, way)
		if at.One(x, grad) < a.height+share*(b.height-a.height)-s.slack() {
			return false
		}
	}
	return true
}

// neighbours returns which of the others an end may share a hill with: the highest, and the two nearest.
func (s *surface) neighbours(end *candidate, others []*candidate) []int {
	order, distances := make([]int, len(others)), make([]float64, len(others))
	highest := 0
	for i, other := range others {
		order[i], distances[i] = i, s.distance(other, end.x)
		if other.height > others[highest].height {
			highest = i
		}
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(distances[i], distances[j]) })
	order = order[:min(len(order), 2)]
	if len(others) > 0 && !slices.Contains(order, highest) {
		order = append(order, highest)
	}
	return order
}

// record adds ends, the highest first, to the summits. It returns those that are new, or higher than they were.
func (sr *searcher) record(ends []*candidate) (news []*summit) {
	owners := slices.Clone(sr.summits)
	var all []*candidate
	for _, known := range sr.summits {
		all = append(all, known.candidate)
	}
	first := len(all)
	all = append(all, ends...)
	twins := make([]int, len(ends))
	sr.pool.Each(len(ends), func(k int, at lanes.At) {
		near := sr.surface.neighbours(ends[k], all[:first+k])
		twins[k] = -1
		if i := slices.IndexFunc(near, func(i int) bool { return sr.surface.oneHill(all[i], ends[k], at) }); i >= 0 {
			twins[k] = near[i]
		}
	})
	for k, end := range ends {
		owner := &summit{candidate: end, mass: sr.surface.localMass(end)}
		if twins[k] < 0 {
			sr.summits, news = append(sr.summits, owner), append(news, owner)
		} else {
			owner = owners[twins[k]]
		}
		if end.height > owner.height+sr.surface.realGain() {
			news = append(news, owner)
		}
		if end.height > owner.height {
			owner.candidate, owner.mass = end, sr.surface.localMass(end)
		}
		owner.receive(end)
		owners = append(owners, owner)
	}
	slices.SortStableFunc(sr.summits, func(a, b *summit) int { return cmp.Compare(b.mass, a.mass) })
	return news
}

// retire drops the candidates that have come close to a known summit.
func (sr *searcher) retire(candidates []*candidate) []*candidate {
	const close, mostCompared = 2, 64
	return slices.DeleteFunc(candidates, func(c *candidate) bool {
		for _, known := range sr.summits[:min(len(sr.summits), mostCompared)] {
			gap := known.height - c.height
			if gap > -0.1 && gap < close && sr.surface.distance(known.candidate, c.x) < close &&
				sr.surface.distance(c, known.x) < close && sr.surface.areAlike(c.scale, known.scale) {
				known.receive(c)
				return true
			}
		}
		return false
	})
}

// retireLinked drops the candidates that are nearly at the top of a known hill, so that others get their turn.
func (sr *searcher) retireLinked(candidates []*candidate) []*candidate {
	const close = 3
	known := make([]*candidate, len(sr.summits))
	for i, s := range sr.summits {
		known[i] = s.candidate
	}
	hills := make([]int, len(candidates))
	sr.pool.Each(len(candidates), func(k int, at lanes.At) {
		c, near := candidates[k], sr.surface.neighbours(candidates[k], known)
		hills[k] = -1
		for _, i := range near {
			if gap := known[i].height - c.height; gap > 0 && gap < close && sr.surface.oneHill(known[i], c, at) {
				hills[k] = i
				return
			}
		}
	})
	var others []*candidate
	for k, hill := range hills {
		if hill < 0 {
			others = append(others, candidates[k])
		} else {
			sr.summits[hill].receive(candidates[k])
		}
	}
	return others
}
