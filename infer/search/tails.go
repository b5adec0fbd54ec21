package search

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/lanes"
)

// mostTails bounds those that are followed.
const mostTails = 4096

// improper follows each tail far out from the best summit, and lists the axes along which the
// mass within each further power of ten does not fall.
func (sr *searcher) improper() (axes []int) {
	type tail struct {
		axis      int
		direction float64
	}
	var tails []tail
	from := slices.Clone(sr.summits[0].x)
	for i, axis := range sr.surface.Axes {
		for _, direction := range axis.Tails {
			tails = append(tails, tail{i, direction})
		}
		if axis.Tails != nil && axis.Logarithmic { // the climb may have run away already
			from[i] = min(max(from[i], axis.Cover.At(0)), axis.Cover.At(1))
		}
	}
	tails = tails[:min(len(tails), mostTails)]
	endless := make([]bool, len(tails))
	sr.pool.Each(len(tails), func(k int, at lanes.At) {
		i, x := tails[k].axis, slices.Clone(from)
		logMassAt := func(distance float64) float64 {
			x[i] = from[i] + tails[k].direction*distance
			return at(x, nil) + math.Log(distance)
		}
		near, far := 30.0, 60.0
		if axis := sr.surface.Axes[i]; !axis.Logarithmic {
			near = 1e4 * max(axis.Cover.span(), math.Abs(from[i]))
			far = 1e4 * near
		}
		outer := logMassAt(far)
		endless[k] = !math.IsInf(outer, -1) && outer > logMassAt(near)-1e-3
	})
	for k, t := range tails {
		if endless[k] {
			axes = append(axes, t.axis)
		}
	}
	return slices.Compact(axes)
}
