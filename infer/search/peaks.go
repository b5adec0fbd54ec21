package search

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/internal/lanes"
	"github.com/mcl-lang/mcl/internal/vec"
)

// A Map says where the mass of a density lies.
type Map struct {
	*Problem
	// Peaks has those that may hold a share of the mass, the heaviest first. There is none if no point had a density.
	Peaks []Peak
	// Shoulders are places with a share of the mass but no peak of their own, as on a bent ridge or a plateau.
	Shoulders []Peak
	// HasCliff says that the density drops steeply within the bulk of the heaviest peak's approximation.
	HasCliff bool
	// Doubts lists the axes along which the search may have missed a peak.
	Doubts []int
	// Improper lists the axes along which the density does not fall, so that its mass is infinite.
	Improper    []int
	Evaluations int
}

// A Peak is a normal approximation to a part of the mass.
type Peak struct {
	X []float64
	// Root has a row for each direction, such that the sum of their outer products is the covariance.
	// Past MostDense coordinates it is nil, and Spreads has a standard deviation for each.
	Root    [][]float64
	Spreads []float64
	LogMass float64

	whitening *mat.Dense // the inverse of Root
}

const (
	// mostPeaks bounds those that a map lists.
	mostPeaks       = 96
	mostNewtonSteps = 12
)

// Find searches for the mass.
func Find(ctx context.Context, p *Problem) *Map {
	sr := newSearcher(ctx, p)
	sr.run()
	if sr.summits == nil {
		return &Map{Problem: p}
	}
	m := &Map{Problem: p, Doubts: sr.doubts()}
	if m.Doubts == nil {
		m.Doubts = sr.followExchanges()
	}
	m.Peaks = sr.weigh()
	m.Shoulders, m.Improper = sr.shoulders(m.Peaks), sr.improper(m.Peaks[0])
	m.HasCliff = sr.hasCliff(m.Peaks[0])
	m.Evaluations = sr.pool.Evaluations()
	return m
}

// hasCliff looks a standard deviation to each side of a peak, where a normal has dropped by a half.
func (sr *searcher) hasCliff(p Peak) bool {
	const steep = 8
	if sr.surface.effects != nil || !sr.surface.has(Shape) {
		return false
	}
	heights := make([]float64, 2*len(p.Root)+1)
	sr.pool.Each(len(heights), func(k int, at lanes.At) {
		x := slices.Clone(p.X)
		if k > 0 {
			floats.AddScaled(x, float64(2*(k%2)-1), p.Root[(k-1)/2])
		}
		heights[k] = at.One(x, nil)
	})
	return slices.ContainsFunc(heights, func(height float64) bool {
		return vec.Finite(height) && height < heights[0]-steep
	})
}

// RoughLogMass returns that of the heaviest peak that a first round finds.
func RoughLogMass(ctx context.Context, p *Problem) float64 {
	sr := newSearcher(ctx, p)
	if sr.begin(); sr.summits == nil {
		return math.Inf(-1)
	}
	return sr.weigh()[0].LogMass
}

// weigh returns the peaks that count, and leaves the summit of the heaviest first.
func (sr *searcher) weigh() []Peak {
	// The approximations grow rougher with the dimension, and a local mass knows nothing of correlations.
	margin := negligible + 0.1*float64(len(sr.surface.Axes))
	summits := slices.DeleteFunc(slices.Clone(sr.summits[:min(len(sr.summits), 2*mostPeaks)]), func(s *summit) bool {
		return s.mass < sr.summits[0].mass-3*margin
	})
	peaks, isRising := make([]Peak, len(summits)), make([]bool, len(summits))
	sr.pool.Each(len(summits), func(i int, at lanes.At) {
		c, before := sr.surface.climber(summits[i].candidate, at), summits[i].clone()
		isRising[i] = len(summits) > 1 && !c.polish()
		c.trim()
		peaks[i] = c.approximate(mostNewtonSteps)
		if peaks[i].LogMass < summits[i].mass-1 { // it may have left a wide plateau for a higher step
			if stayed := sr.surface.climber(before, at).approximate(0); stayed.LogMass > peaks[i].LogMass+1 {
				peaks[i], summits[i].candidate = stayed, before
			}
		}
	})
	highest := slices.MaxFunc(summits, func(a, b *summit) int { return cmp.Compare(a.height, b.height) })
	for i, s := range summits {
		if isRising[i] && s != highest { // its curvature says nothing of any mass
			peaks[i].LogMass = min(peaks[i].LogMass, sr.surface.localMass(s.candidate))
		}
	}
	order := make([]int, len(peaks))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(peaks[j].LogMass, peaks[i].LogMass) })
	var kept []Peak
	for _, i := range order {
		// No valley that a chain would notice lies between two peaks that are this close.
		const close = 3
		isKnown := slices.ContainsFunc(kept, func(p Peak) bool {
			return sr.surface.deviation(p, summits[i].x) < close && sr.surface.deviation(peaks[i], p.X) < close &&
				sr.surface.areAlike(p.Spreads, peaks[i].Spreads)
		})
		if !isKnown && peaks[i].LogMass > peaks[order[0]].LogMass-margin && len(kept) < mostPeaks {
			kept = append(kept, peaks[i])
		}
	}
	best := slices.Index(sr.summits, summits[order[0]])
	sr.summits[0], sr.summits[best] = sr.summits[best], sr.summits[0]
	return kept
}

// approximate returns Laplace's approximation, after up to so many of Newton's steps.
func (c *climber) approximate(steps int) Peak {
	s := c.surface
	dim := len(s.Axes)
	p := Peak{X: c.x[:dim], Spreads: s.spreads(c.candidate), LogMass: s.localMass(c.candidate)}
	for ; dim <= MostDense; steps-- {
		root, whitening, logVolume := c.root(steps == 0)
		if root == nil {
			break
		}
		p.Root, p.whitening, p.LogMass = root, whitening, s.logDensity(c.candidate)+logVolume
		clear(c.direction)
		for _, row := range root {
			floats.AddScaled(c.direction[:dim], floats.Dot(row, c.grad[:dim]), row)
		}
		before := c.height
		if steps > 0 && vec.Dot(c.direction, c.grad) > tolerance {
			c.follow(line{first: 1, reach: growth, easing: 0.3})
		}
		if c.height < before+tolerance {
			break
		}
	}
	return p
}

// root returns that of the inverse Hessian, which it takes from differences of the gradient, with its own inverse
// and the log volume of the normal approximation. A direction that does not bend is as wide as the covers allow,
// or on a slope as wide as a change of 1 in height.
func (c *climber) root(onSlope bool) (root [][]float64, whitening *mat.Dense, logVolume float64) {
	s := c.surface
	dim := len(s.Axes)
	hessian, sides := mat.NewSymDense(dim, nil), c.toEachSide()
	for i := range dim {
		ahead, behind := sides[2*i], sides[2*i+1]
		for j := range dim {
			entry := (behind.Grad[j] - ahead.Grad[j]) / (ahead.X[i] - behind.X[i]) * c.scale[i] * c.scale[j]
			if !vec.Finite(entry + ahead.LogP + behind.LogP) {
				return nil, nil, 0
			}
			hessian.SetSym(i, j, hessian.At(i, j)+entry/2)
		}
		hessian.SetSym(i, i, 2*hessian.At(i, i))
		if math.Abs(hessian.At(i, i)) < 0.25 && c.fallsWithin(i, 2*trimReach*c.scale[i]) { // as trim has found
			hessian.SetSym(i, i, 1)
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(hessian, true) {
		return nil, nil, 0
	}
	whitening = mat.NewDense(dim, dim, nil)
	for k, curvature := range eigen.RawValues() {
		row, least := mat.Col(nil, k, eigen.RawQ()), 1e-14
		floats.DivTo(whitening.RawRowView(k), row, c.scale[:dim])
		for i := range row {
			row[i] *= c.scale[i]
			least += math.Pow(row[i]/(10*s.Axes[i].Cover.span()), 2)
		}
		if slope := floats.Dot(row, c.grad[:dim]); onSlope || curvature < slope*slope/100 {
			least += slope * slope
		}
		spread := 1 / math.Sqrt(math.Abs(curvature)+least)
		floats.Scale(spread, row)
		floats.Scale(1/spread, whitening.RawRowView(k))
		root, logVolume = append(root, row), logVolume+math.Log(spread*c.scale[k])+logRootTwoPi
	}
	return root, whitening, logVolume
}

// toEachSide evaluates a short way ahead along each axis, and then as far behind.
func (c *climber) toEachSide() (sides []lanes.Request) {
	for i := range c.surface.Axes {
		step := max(1e-3*c.scale[i], 1e-13*math.Abs(c.x[i]))
		for _, offset := range []float64{step, -step} {
			x := slices.Clone(c.x)
			x[i] += offset
			sides = append(sides, lanes.Request{X: x, Grad: c.surface.vector()})
		}
	}
	c.at.All(sides)
	return sides
}

// deviation returns how many standard deviations a point lies from a peak.
func (s *surface) deviation(p Peak, x []float64) float64 {
	way := s.difference(x, p.X)[:len(p.X)]
	if p.Root == nil {
		return floats.Norm(floats.DivTo(way, way, p.Spreads), 2)
	}
	squares := 0.0
	for k := range way {
		along := floats.Dot(p.whitening.RawRowView(k), way)
		squares += along * along
	}
	return math.Sqrt(squares)
}

// Draw fills x with a draw from the peak, with its spread multiplied by a factor.
func (p Peak) Draw(x []float64, factor float64, rng *rand.Rand) {
	copy(x, p.X)
	for _, row := range p.Root {
		floats.AddScaled(x, factor*rng.NormFloat64(), row)
	}
	for i := 0; i < len(x) && p.Root == nil; i++ {
		x[i] += factor * rng.NormFloat64() * p.Spreads[i]
	}
}

// Axes returns Root, or else its like from the spreads.
func (p Peak) Axes() [][]float64 {
	axes := p.Root
	for i := 0; i < len(p.X) && p.Root == nil; i++ {
		axes = append(axes, make([]float64, len(p.X)))
		axes[i][i] = p.Spreads[i]
	}
	return axes
}

// SD returns the standard deviation of a coordinate.
func (p Peak) SD(i int) (sd float64) {
	if p.Root == nil {
		return p.Spreads[i]
	}
	for _, row := range p.Root {
		sd = math.Hypot(sd, row[i])
	}
	return sd
}
