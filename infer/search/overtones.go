package search

import "github.com/mcl-lang/mcl/internal/vec"

// A pulse that repeats is fitted in part by any simple multiple or fraction of its frequency.
var overtoneRatios = []float64{2, 1.0 / 2, 3, 1.0 / 3, 4, 1.0 / 4, 5, 1.0 / 5, 3.0 / 2, 2.0 / 3}

const (
	// offsetsPerOvertone is how many offsets of the phase are tried at each frequency.
	offsetsPerOvertone = 96
	// overtonesRaced is how many of all those candidates climb.
	overtonesRaced = 48
)

// tryOvertones races those of the best summit, and reports false if it has none, or has had its turn.
func (sr *searcher) tryOvertones() bool {
	best := sr.summits[0]
	if best.hasTriedOvertones {
		return false
	}
	best.hasTriedOvertones = true
	field := sr.spreader.overtones(best.candidate)
	if len(field) == 0 {
		return false
	}
	field = sr.stage(field, len(field), func(_ int, c *climber) { c.enter(1, nil, 0) })
	sr.race(field[:min(len(field), overtonesRaced)], 1, nil)
	return true
}

// overtones returns copies of a parent that differ in one frequency, by a simple ratio, and in one offset.
func (sp *spreader) overtones(parent *candidate) (field []*candidate) {
	var offsets []int
	for i, axis := range sp.surface.Axes {
		if axis.IsOffset {
			offsets = append(offsets, i)
		}
	}
	for i, axis := range sp.surface.Axes {
		if axis.Overtone == nil {
			continue
		}
		for _, ratio := range overtoneRatios {
			tuned := parent.clone()
			if tuned.x[i] = axis.Overtone(parent.x[i], ratio); !vec.Finite(tuned.x[i]) {
				continue
			}
			field = append(field, tuned)
			for k := 0; k < offsetsPerOvertone && offsets != nil; k++ {
				shifted := tuned.clone()
				sp.cover(shifted, offsets[k%len(offsets)])
				field = append(field, shifted)
			}
		}
	}
	return field
}
