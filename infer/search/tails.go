package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/internal/lanes"
	"github.com/mcl-lang/mcl/internal/vec"
)

// mostTails bounds those that are followed.
const mostTails = 4096

// Endless follows each tail far out from a point, and lists the axes along which the mass within each further power of
// ten does not fall. A tail can be a line in one set of coordinates, and a curve in another.
func Endless(ctx context.Context, p *Problem, from []float64) []int {
	return endlessTails(lanes.NewPool(ctx, p.NewDensity, p.Threads), p.Axes, from)
}

// improper lists the axes in which the mass has no end, alone or else together.
func (sr *searcher) improper(heaviest Peak) []int {
	if axes := endlessTails(sr.pool, sr.surface.Axes, sr.summits[0].x); axes != nil {
		return axes
	}
	return sr.endlessRidge(heaviest)
}

func endlessTails(pool *lanes.Pool, all []Axis, start []float64) (axes []int) {
	type tail struct {
		axis      int
		direction float64
	}
	var tails []tail
	from := make([]float64, vec.Padded(len(start)))
	copy(from, start)
	for i, axis := range all {
		for _, direction := range axis.Tails {
			tails = append(tails, tail{i, direction})
		}
		if axis.Tails != nil && axis.Logarithmic { // the climb may have run away already
			from[i] = min(max(from[i], axis.Cover.At(0)), axis.Cover.At(1))
		}
	}
	tails = tails[:min(len(tails), mostTails)]
	endless := make([]bool, len(tails))
	pool.Each(len(tails), func(k int, at lanes.At) {
		i, x := tails[k].axis, slices.Clone(from)
		logMassAt := func(distance float64) float64 {
			x[i] = from[i] + tails[k].direction*distance
			return at.One(x, nil) + math.Log(distance)
		}
		near, far := 30.0, 60.0
		if axis := all[i]; !axis.Logarithmic {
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

// endlessRidge lists the coefficients that can go on together for ever, as when predictors are collinear, or
// part the outcomes. A concave density that does not fall along one ray has no finite mass.
func (sr *searcher) endlessRidge(peak Peak) (axes []int) {
	var free []int
	for i, axis := range sr.surface.Axes {
		if axis.Kind == Concave && axis.Tails != nil && !axis.Logarithmic {
			free = append(free, i)
		}
	}
	if len(free) < 2 || peak.Root == nil {
		return nil
	}
	lead := slices.MaxFunc(free, func(i, j int) int {
		return cmp.Compare(peak.SD(i)/peak.Spreads[i], peak.SD(j)/peak.Spreads[j])
	})
	top, ends := sr.summits[0].candidate, make([][]float64, 2)
	sr.pool.Each(len(ends), func(side int, at lanes.At) {
		way := sr.surface.vector()
		for _, row := range peak.Root {
			for _, i := range free {
				way[i] += row[i] * row[lead]
			}
		}
		floats.Scale(float64(2*side-1)*peak.Spreads[lead]/way[lead], way)
		ends[side] = sr.surface.climber(top.clone(), at).followRidge(way, lead)
	})
	for _, i := range free {
		hasGoneFar := func(end []float64) bool {
			return end != nil && math.Abs(end[i]-top.x[i]) > ridgeLength/1e4*top.scale[i]
		}
		if slices.ContainsFunc(ends, hasGoneFar) {
			axes = append(axes, i)
		}
	}
	return axes
}

// ridgeLength is as many scales as rounding allows a ridge to be followed for.
const ridgeLength = 1e11

// followRidge goes ever further along a way, holds the lead and solves for the other concave coordinates, which
// corrects the way. It returns where it ends, or nil if the height has fallen.
func (c *climber) followRidge(way []float64, lead int) []float64 {
	const growth, fall = 10, 3
	top := c.clone()
	c.scale[lead] = 0
	for math.Abs(way[lead]) < ridgeLength*top.scale[lead] {
		vec.Combine(c.x, 1, top.x, growth, way)
		if !c.enter(1, nil, 0) {
			return nil
		}
		c.lbfgs(2*len(c.surface.Axes)+10, Concave)
		if c.height < top.height-fall {
			return nil
		}
		before := way[lead]
		if floats.SubTo(way, c.x, top.x); !(math.Abs(way[lead]) > math.Abs(before)) { // the step was lost in rounding
			return nil
		}
	}
	return c.x
}
