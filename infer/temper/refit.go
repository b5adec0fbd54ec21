package temper

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	// A cohort is dropped once it is known to have less than this share of the mass.
	negligibleShare = 2e-5
	// One is split if it has this share, and is less efficient than this.
	splittingShare, splittingEfficiency = 0.005, 0.4
	// A fit adds so many components at most. Past mostTiled dimensions, a few show that more would not help.
	newComponents, mostTiled, fewComponents = 56, 12, 5
	// mostCuts bounds the coordinates that are tried for a split.
	mostCuts = 12
	// aimedAcceptance is what the steps of local moves are steered for.
	aimedAcceptance = 0.55
)

// successors returns the cohorts of the next stage: each fitted to its particles, by
// a step of stochastic EM (Celeux and Diebolt 1985), and those that fit badly cut in two.
func (s *stage) successors(number int) (next []*cohort) {
	room := s.room
	byLoss := slices.Clone(s.cohorts)
	slices.SortStableFunc(byLoss, func(a, b *cohort) int {
		return cmp.Compare(b.share/b.efficiency, a.share/a.efficiency)
	})
	for _, c := range byLoss {
		if c.share < negligibleShare && c.isSettled() {
			continue
		}
		parts := [][][]float64{c.points()}
		isWanting := c.efficiency < splittingEfficiency && c.share > splittingShare/float64(s.effort)
		if isWanting && number > 1 && c.refits > 0 && c.power > 0.05 && room > 0 {
			parts, room = s.cut(c), room-1
		}
		for _, part := range parts {
			share := c.share * float64(len(part)+1) / float64(len(c.particles)+len(parts))
			next = append(next, &cohort{
				component: c.refitted(part), share: share, refits: c.refits + 1, isWanting: isWanting,
			})
		}
	}
	return next
}

func (c *cohort) points() (points [][]float64) {
	for _, p := range c.particles {
		points = append(points, p.X)
	}
	return points
}

// refitted returns the component that suits some of the cohort's points. Few points move it little.
// If none had a density it shrinks, since its centre once had.
func (c *cohort) refitted(points [][]float64) *component {
	dim, scale := len(c.centre), c.scale()
	centre, step := c.centre, c.step
	if len(points) == 0 {
		scale.ScaleSym(0.01, scale)
	} else {
		var own *mat.SymDense
		centre, own = moments(points, c.tailWeights(points))
		kept := float64(dim+1) / float64(dim+1+len(points))
		own.ScaleSym(1-kept, own)
		scale.ScaleSym(kept, scale)
		scale.AddSym(scale, own)
		step = min(max(step*math.Exp(1.5*(c.acceptance-aimedAcceptance)), 0.02), 0.8)
	}
	return cmp.Or(newComponent(centre, scale, c.freedom, step), c.component)
}

// tailWeights are those by which EM fits a t distribution: points that lie far out count for less.
func (c *component) tailWeights(points [][]float64) []float64 {
	dim, nu := len(c.centre), float64(c.freedom)
	weights, work := make([]float64, len(points)), make([]float64, dim)
	for i, x := range points {
		weights[i] = math.Sqrt((nu + float64(dim)) / (nu + c.whiten(work, x)))
	}
	return weights
}

// moments returns the mean and the covariance of some points, which have equal weights if those are nil.
func moments(points [][]float64, weights []float64) (mean []float64, covariance *mat.SymDense) {
	if weights == nil {
		weights = slices.Repeat([]float64{1}, len(points))
	}
	dim, total := len(points[0]), floats.Sum(weights)
	// Offsets from one point keep their digits where the points lie far from 0.
	shift, offset := make([]float64, dim), make([]float64, dim)
	for i, x := range points {
		floats.AddScaled(shift, weights[i]/total, floats.SubTo(offset, x, points[0]))
	}
	mean, products := floats.AddTo(shift, shift, points[0]), make([]float64, dim*dim)
	for i, x := range points {
		floats.SubTo(offset, x, mean)
		for j, own := range offset {
			floats.AddScaled(products[j*dim+j:(j+1)*dim], own*weights[i]/total, offset[j:])
		}
	}
	return mean, mat.NewSymDense(dim, products)
}

func fewestToCut(dim int) int { return 10 * (dim + 2) }

// cut divides a cohort's points in two along one coordinate, where that leaves the likeliest pair of normals.
func (s *stage) cut(c *cohort) (best [][][]float64) {
	points, dim := c.points(), len(c.centre)
	best, least := [][][]float64{points}, math.Inf(1)
	if len(points) < fewestToCut(dim) {
		return best
	}
	for _, i := range s.rng.Perm(dim)[:min(dim, mostCuts)] {
		sorted := slices.Clone(points)
		slices.SortStableFunc(sorted, func(a, b []float64) int { return cmp.Compare(a[i], b[i]) })
		for _, share := range []float64{0.3, 0.7} {
			n := int(share * float64(len(sorted)))
			if cost := c.entropy(sorted[:n]) + c.entropy(sorted[n:]); cost < least {
				best, least = [][][]float64{sorted[:n], sorted[n:]}, cost
			}
		}
	}
	return best
}

// entropy is that of a normal fitted to some points, summed over them, but for a constant.
func (c *cohort) entropy(points [][]float64) float64 {
	return -float64(len(points)) * c.refitted(points).logPeak
}
