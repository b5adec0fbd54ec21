package temper

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/internal/lanes"
	"github.com/mcl-lang/mcl/internal/vec"
)

// A stage is one step along the tempered path. Each component has particles of its own, and a temperature
// of its own, so a region that is described badly at first is not lost to one that is described well.
type stage struct {
	cohorts []*cohort
	mixture *Mixture
	effort  int
	// room is how many more cohorts there may be.
	room int
	// logMass is that of the density, as the draws put it.
	logMass float64
	pool    *lanes.Pool
	rng     *rand.Rand
}

// A cohort is a component with its particles. They stand for the density times the component's share of the mixture.
type cohort struct {
	*component
	particles []particle
	// share is its part of the mass, and logMeanWeight that of its draws.
	share, logMeanWeight float64
	// efficiency is the effective share of its draws.
	efficiency float64
	// power is that to which their weights were raised: 1 at the end of the path.
	power      float64
	acceptance float64
	refits     int
	// isWanting says that its parent fitted badly, so that it may have to be cut.
	isWanting bool
	// isScout says that it has just been founded, beyond the others.
	isScout bool
	// neglected is the part of the mass, among its draws, at which the other components fall far short.
	neglected float64
}

// A particle's weight is the ratio of the density to the mixture's.
type particle struct {
	Point
	logWeight, acceptance float64
	// othersShare is that of the other components in the mixture, where it was drawn.
	othersShare float64
}

const (
	// keptShare of the particles stay effective when their weights are tempered.
	keptShare = 0.3
	// streamGap spreads the seeds of neighbouring jobs.
	streamGap = 0x9e3779b97f4a7c15
)

func newStage(cohorts []*cohort, effort int, pool *lanes.Pool, rng *rand.Rand) *stage {
	s := &stage{cohorts: cohorts, mixture: proposal(cohorts), effort: effort, pool: pool, rng: rng}
	dim := s.mixture.dim()
	for k, c := range cohorts {
		least := 20 + 5*dim
		if c.isWanting {
			least = 3 * fewestToCut(dim) / 2
		}
		c.particles = make([]particle, max(int(s.mixture.weights[k]*float64(effort*(leastParticles+30*dim))), least))
	}
	return s
}

// each calls f for every particle, in runs that share a walker and a stream of random numbers.
func (s *stage) each(f func(home int, p *particle, w *Walker, at lanes.At)) {
	const runLength = 8
	type run struct {
		home      int
		particles []particle
	}
	var runs []run
	for k, c := range s.cohorts {
		for particles := range slices.Chunk(c.particles, runLength) {
			runs = append(runs, run{k, particles})
		}
	}
	seed := s.rng.Uint64()
	s.pool.Each(len(runs), func(i int, at lanes.At) {
		s.mixture.borrow(func(w *Walker) {
			w.rng = rand.New(rand.NewPCG(seed, uint64(i)*streamGap))
			for n := range runs[i].particles {
				f(runs[i].home, &runs[i].particles[n], w, at)
			}
		})
	})
}

// draw takes new particles from the components, weighs the cohorts, and resamples each by its tempered weights.
// It reports whether any particle has a density.
func (s *stage) draw() bool {
	s.each(func(home int, p *particle, w *Walker, at lanes.At) {
		p.Point = newPoint(s.mixture.dim())
		s.cohorts[home].draw(p.X, w.work, w.rng)
		p.LogP = at.One(p.X, p.Grad)
		p.logWeight = p.LogP - w.gauge.apportion(w.shares, p.X)
		p.othersShare = 1 - w.shares[home]
		if !vec.Finite(p.logWeight) {
			p.logWeight = math.Inf(-1)
		}
	})
	if s.pool.Stopped() {
		return false
	}
	shares := make([]float64, len(s.cohorts))
	for k, c := range s.cohorts {
		weights, logSum := c.weights(1)
		c.logMeanWeight, c.efficiency = logSum-math.Log(float64(len(weights))), effectiveShare(weights)
		shares[k] = math.Log(s.mixture.weights[k]) + c.logMeanWeight
	}
	s.logMass = normalise(shares)
	for k, c := range s.cohorts {
		c.share = shares[k]
		if c.isScout {
			c.neglected = c.share * c.shareNeglected(s.logMass)
		}
		c.resample(s.rng)
	}
	return vec.Finite(s.logMass)
}

// weights returns those of the particles, raised to a power and normalised, and the log of their sum.
func (c *cohort) weights(power float64) (weights []float64, logSum float64) {
	for _, p := range c.particles {
		weights = append(weights, power*p.logWeight)
	}
	return weights, normalise(weights)
}

// effectiveShare is Kish's effective sample size, as a share of all.
func effectiveShare(weights []float64) float64 {
	squares := floats.Dot(weights, weights)
	if squares == 0 {
		return 0
	}
	return 1 / squares / float64(len(weights))
}

// resample takes the greatest power that leaves enough particles effective, and resamples systematically.
func (c *cohort) resample(rng *rand.Rand) {
	if c.efficiency == 0 {
		c.particles, c.power = nil, 0
		return
	}
	const least = 1e-30
	weights, _ := c.weights(least)
	goal := keptShare * effectiveShare(weights) // some may lie outside the support
	c.power = 1
	if c.efficiency < goal {
		lo, hi := least, 1.0
		for hi > 1.05*lo {
			middle := math.Sqrt(lo * hi)
			if weights, _ = c.weights(middle); effectiveShare(weights) < goal {
				hi = middle
			} else {
				lo = middle
			}
		}
		c.power = lo
	}
	weights, _ = c.weights(c.power)
	chosen, due := make([]particle, 0, len(weights)), rng.Float64()
	for i, weight := range weights {
		for due += weight * float64(len(weights)); due >= 1; due-- {
			chosen = append(chosen, c.particles[i])
		}
	}
	c.particles = chosen
}

// move gives each particle a trajectory in its own component, which finds places that the mixture does not reach.
func (s *stage) move() {
	s.each(func(home int, p *particle, w *Walker, at lanes.At) {
		w.place(p.Point, w.rng)
		w.roam(home, at)
		*p = w.particle()
	})
	for _, c := range s.cohorts {
		if len(c.particles) == 0 {
			continue
		}
		c.acceptance = 0
		for _, p := range c.particles {
			c.acceptance += p.acceptance / float64(len(c.particles))
		}
		// The mean weight at draws from the density shows a neglected tail sooner than the mixture's own draws do.
		weights, logSum := c.weights(1)
		c.efficiency = min(c.efficiency, math.Exp(c.logMeanWeight-logSum)*float64(len(weights)))
	}
}

// roam makes a trajectory in a component.
func (w *Walker) roam(home int, at lanes.At) {
	w.setOut(home)
	for more := true; more; more = w.Advance() {
		w.Trial.LogP = at.One(w.Trial.X, w.Trial.Grad)
	}
}

func (w *Walker) particle() particle {
	p := particle{Point: newPoint(len(w.work)), logWeight: w.At.LogP - w.logQ, acceptance: w.localAcceptance}
	p.set(w.At)
	return p
}

// efficiency returns the mean of the cohorts', by their shares.
func (s *stage) efficiency() (mean float64) {
	for _, c := range s.cohorts {
		mean += c.share * c.efficiency
	}
	return mean
}

// hasPoorCohort reports whether one that counts fits so badly that cutting it is worth another stage.
func (s *stage) hasPoorCohort() bool {
	const share, efficiency = 0.007, 0.08
	return s.mixture.dim() <= mostTiled && slices.ContainsFunc(s.cohorts, func(c *cohort) bool {
		return c.share > share/float64(s.effort) && c.efficiency < efficiency
	})
}

func (s *stage) isSettled() bool {
	return !slices.ContainsFunc(s.cohorts, func(c *cohort) bool { return !c.isSettled() })
}

// isSettled reports whether the cohort is far enough along its path for its share to be believed.
func (c *cohort) isSettled() bool {
	const nearEnd, mostRefits = 0.25, 12
	return c.power > nearEnd || c.refits >= mostRefits
}
