package search

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

const (
	// Four parts of a model reach all their orders in three exchanges. More parts have more orders than a map can list.
	mostGenerations = 4
	// A generation exchanges the shapes of so many summits at most, in up to so many ways.
	mostParents, mostExchanges = 32, 384
	// A parent has a mass within this log ratio of the best summit's.
	parentShare = 7
	// Two values are worth exchanging if either then moves by this many of its scales.
	leastExchange = 4
)

// An exchange is a summit with the values of two shapes swapped.
type exchange struct {
	*candidate
	// upper is the axis that now has the greater value.
	upper, lower int
}

// followExchanges finds the summits at which parts of a model, such as two waves, have taken each other's places.
// They have about the same mass, but chance alone seldom finds them all. It returns the axes in which they are too
// many.
func (sr *searcher) followExchanges() (doubts []int) {
	if len(sr.summits) == 1 { // with basins that wide, a twin would have shown
		return nil
	}
	parents := sr.summits
	for range mostGenerations {
		field := sr.exchangesOf(parents)
		if len(field) == 0 {
			return nil
		}
		parents = sr.record(sr.settle(field))
	}
	if len(sr.exchangesOf(parents)) == 0 {
		return nil
	}
	return slices.Concat(sr.surface.moves[Shape]...)
}

// exchangesOf returns those of each pair of shapes, for the summits that count.
func (sr *searcher) exchangesOf(parents []*summit) (field []exchange) {
	var shapes []int
	for _, move := range sr.surface.moves[Shape] {
		if len(move) == 1 && sr.surface.Axes[move[0]].Chart != nil {
			shapes = append(shapes, move[0])
		}
	}
	for _, parent := range parents[:min(len(parents), mostParents)] {
		if parent.mass < sr.summits[0].mass-parentShare {
			continue
		}
		for k, i := range shapes {
			for _, j := range shapes[:k] {
				if e, ok := sr.surface.exchanged(parent.candidate, i, j); ok && len(field) < mostExchanges {
					field = append(field, e)
				}
			}
		}
	}
	return field
}

// exchanged swaps the values of two axes, if each is plausible for the other and that makes a difference.
func (s *surface) exchanged(parent *candidate, i, j int) (_ exchange, ok bool) {
	e, differs := exchange{parent.clone(), i, j}, false
	for _, pair := range [][2]int{{i, j}, {j, i}} {
		to, from := pair[0], pair[1]
		convert := func(x float64) float64 { return s.Axes[to].Chart.Coordinate(s.Axes[from].Chart.Value(x)) }
		e.x[to] = convert(parent.x[from])
		if !s.Axes[to].Cover.reaches(e.x[to]) {
			return e, false
		}
		differs = differs || math.Abs(e.x[to]-parent.x[to]) > leastExchange*parent.scale[to]
		if scale := math.Abs(convert(parent.x[from]+parent.scale[from]) - e.x[to]); scale > 0 && vec.Finite(scale) {
			e.scale[to] = scale
		}
	}
	if s.isUndone(e) {
		e.upper, e.lower = j, i
	}
	return e, differs
}

// isUndone reports whether the two values are back in their first order.
func (s *surface) isUndone(e exchange) bool {
	return s.Axes[e.upper].Chart.Value(e.x[e.upper]) < s.Axes[e.lower].Chart.Value(e.x[e.lower])
}

// settle lets all else adapt to the exchanges, and returns the ends of the better ones that have lasted.
func (sr *searcher) settle(exchanges []exchange) []*candidate {
	field, origins := make([]*candidate, len(exchanges)), map[*candidate]exchange{}
	for i, e := range exchanges {
		field[i], origins[e.candidate] = e.candidate, e
	}
	lasting := func(field []*candidate) []*candidate {
		return slices.DeleteFunc(sr.retire(field), func(c *candidate) bool { return sr.surface.isUndone(origins[c]) })
	}
	size := len(field)
	field = sr.stage(field, size, func(_ int, c *climber) {
		if c.enter(1, nil, 0) {
			c.solve()
		}
	})
	field = sr.stage(lasting(field), size, func(_ int, c *climber) { c.climb(1, 4) })
	field = sr.stage(lasting(field), size/2, func(_ int, c *climber) { c.climb(1, 15) })
	return lasting(sr.finish(sr.retireLinked(lasting(field)), size/4))
}
