package temper

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/internal/lanes"
)

// A Region is a normal approximation to a part of the mass. It may be rough, but should not be far too narrow.
type Region struct {
	Centre     []float64
	Covariance *mat.SymDense
}

// A Result is a fitted mixture.
type Result struct {
	*Mixture
	// Efficiency is the effective share of its draws, if they are weighted towards the density.
	Efficiency float64
	// Typical has points that are roughly draws from the density. Hardest has those at which the
	// mixture falls furthest short of it, the worst first, and each from a component of its own.
	Typical, Hardest [][]float64
	// Beyond is nil, unless the fit was still finding more mass when it ended. It is then a point on that way.
	Beyond []float64
	Stages int

	cohorts []*cohort
	effort  int
}

const (
	// A fit ends when it is this efficient, or after so many stages without a gain, or so many in all.
	goodEfficiency          = 0.6
	idleStages, mostStages  = 4, 40
	leastStages, leastGain  = 3, 1.15
	leastParticles, typical = 600, 256
	// evenShare of the weight is spread over all components alike, so that none is forgotten.
	evenShare = 0.1
	firstStep = 0.5
)

// Fit returns nil if no region has any density.
func Fit(pool *lanes.Pool, regions []Region, rng *rand.Rand) *Result {
	var cohorts []*cohort
	for _, r := range regions {
		if c := newComponent(r.Centre, r.Covariance, usualFreedom(len(r.Centre)), firstStep); c != nil {
			cohorts = append(cohorts, &cohort{component: c, share: 1 / float64(len(regions))})
		}
	}
	return follow(pool, cohorts, 1, rng)
}

// Refine goes on from a fit with more particles, which find what holds less mass.
func (r *Result) Refine(pool *lanes.Pool, rng *rand.Rand) *Result {
	return follow(pool, r.cohorts, 3*r.effort, rng)
}

// follow makes stages until they gain nothing. The effort multiplies the particles.
func follow(pool *lanes.Pool, cohorts []*cohort, effort int, rng *rand.Rand) *Result {
	best, lastGain, most := 0.0, 0, len(cohorts)+newComponents*effort
	if len(cohorts) > 0 && len(cohorts[0].centre) > mostTiled {
		most = len(cohorts) + fewComponents
	}
	var edge frontier
	for number := 1; len(cohorts) > 0; number++ {
		s := newStage(cohorts, effort, pool, rng)
		if !s.draw() {
			return nil
		}
		s.move()
		efficiency := s.efficiency()
		s.room = most - len(cohorts)
		scouts := s.scout()
		edge.advance(cohorts, scouts)
		isExploring := !s.isSettled() || s.room > 0 && (edge.isOpen() || s.hasPoorCohort())
		if efficiency > leastGain*best || isExploring {
			best, lastGain = max(best, efficiency), number
		}
		isGood := efficiency > goodEfficiency && number >= leastStages && !isExploring
		if isGood || number-lastGain >= idleStages || number == mostStages {
			r := s.result(efficiency, number)
			r.Beyond = edge.beyond()
			return r
		}
		cohorts = s.successors(number)
		if s.room > 0 || edge.beyond() != nil {
			cohorts = append(cohorts, scouts...)
		}
	}
	return nil
}

// proposal returns the mixture that suits the cohorts' shares.
func proposal(cohorts []*cohort) *Mixture {
	components, weights := make([]*component, len(cohorts)), make([]float64, len(cohorts))
	for k, c := range cohorts {
		components[k], weights[k] = c.component, (1-evenShare)*c.share+evenShare/float64(len(cohorts))
	}
	return newMixture(components, weights)
}

func (s *stage) result(efficiency float64, stages int) *Result {
	living := slices.DeleteFunc(slices.Clone(s.cohorts), func(c *cohort) bool { return c.share == 0 })
	r := &Result{Efficiency: efficiency, Stages: stages, cohorts: living, effort: s.effort}
	var shares []float64
	var hardest []particle
	for _, c := range living {
		shares, hardest = append(shares, c.share), append(hardest, slices.MaxFunc(c.particles, byWeight))
	}
	for range typical {
		own := living[pick(shares, s.rng)].particles
		r.Typical = append(r.Typical, own[s.rng.IntN(len(own))].X)
	}
	slices.SortStableFunc(hardest, func(a, b particle) int { return byWeight(b, a) })
	for _, p := range hardest {
		r.Hardest = append(r.Hardest, p.X)
	}
	r.Mixture = defended(proposal(living), r.Typical)
	return r
}

func byWeight(a, b particle) int { return cmp.Compare(a.logWeight, b.logWeight) }

// defended adds a Cauchy component that is wider than all the points together, which
// bounds the weights in tails that the others miss (Hesterberg 1995).
func defended(m *Mixture, points [][]float64) *Mixture {
	const weight, widening = 0.04, 3
	centre, scale := moments(points, nil)
	scale.AddSym(scale, m.components[floats.MaxIdx(m.weights)].scale())
	scale.ScaleSym(math.Pow(widening, 2/math.Sqrt(float64(m.dim())))/2, scale)
	wide := newComponent(centre, scale, 1, firstStep/widening)
	if wide == nil {
		return m
	}
	return newMixture(append(slices.Clone(m.components), wide), append(slices.Clone(m.weights), weight))
}
