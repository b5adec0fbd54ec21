package temper

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/internal/lanes"
)

const (
	// So many of the heaviest particles go on for so many trajectories.
	explorers, exploration = 16, 12
	// One that reaches this multiple of the mean weight founds a cohort, up to so many in a stage.
	scoutWeight, scoutsPerStage = 12, 2
	// The way is open while the scouts of the last few stages have found this share of the mass.
	recentStages, openShare = 3, 0.001
)

// scout looks beyond the places where the mixture falls shortest, for the far end of a thin ridge. It returns new
// cohorts for what it finds, whose next stage shows whether any mass is there (after Raftery and Bao 2010).
func (s *stage) scout() (scouts []*cohort) {
	type explorer struct {
		particle
		home *component
	}
	if s.mixture.dim() > mostTiled {
		return nil
	}
	var all []explorer
	for _, c := range s.cohorts {
		for _, p := range c.particles {
			all = append(all, explorer{p, c.component})
		}
	}
	heaviestFirst := func(a, b explorer) int { return cmp.Compare(b.logWeight, a.logWeight) }
	slices.SortStableFunc(all, heaviestFirst)
	all, seed := all[:min(len(all), explorers*s.effort)], s.rng.Uint64()
	s.pool.Each(len(all), func(i int, at lanes.At) {
		w := s.mixture.NewWalker()
		w.place(all[i].Point, rand.New(rand.NewPCG(seed, uint64(i)*streamGap)))
		for range exploration {
			home := pick(w.shares, w.rng)
			if w.roam(home, at); w.At.LogP-w.logQ > all[i].logWeight {
				all[i] = explorer{w.particle(), s.mixture.components[home]}
			}
		}
	})
	slices.SortStableFunc(all, heaviestFirst)
	work := make([]float64, s.mixture.dim())
	for _, e := range all {
		isKnown := slices.ContainsFunc(scouts, func(c *cohort) bool {
			return c.whiten(work, e.X) < 4*float64(len(work))
		})
		if e.logWeight > s.logMass+math.Log(scoutWeight) && !isKnown && len(scouts) < scoutsPerStage {
			moved := *e.home
			moved.centre = e.X
			scouts = append(scouts, &cohort{component: &moved, isWanting: true, isScout: true})
		}
	}
	return scouts
}

// shareNeglected returns the part of a scout's mass that would have called for one. The rest is only overlap.
func (c *cohort) shareNeglected(logMass float64) (share float64) {
	weights, _ := c.weights(1)
	for i, p := range c.particles {
		if p.logWeight > logMass+math.Log(scoutWeight*max(p.othersShare, 0)) {
			share += weights[i]
		}
	}
	return share
}

// A frontier follows what the scouts have found.
type frontier struct {
	// found has the neglected share that they met, in each stage that had any.
	found []float64
	// ahead is where the heaviest of the next stage's starts, if there are any.
	ahead []float64
}

// advance takes the cohorts of a stage, and the scouts that it has sent out.
func (f *frontier) advance(cohorts, scouts []*cohort) {
	share, hadScouts := 0.0, false
	for _, c := range cohorts {
		if c.isScout {
			share, hadScouts = share+c.neglected, true
		}
	}
	if hadScouts {
		f.found = append(f.found, share)
	}
	f.ahead = nil
	if scouts != nil {
		f.ahead = scouts[0].centre
	}
}

func (f *frontier) recent() float64 { return floats.Sum(f.found[max(len(f.found)-recentStages, 0):]) }

// isOpen reports whether the next scouts are worth waiting for.
func (f *frontier) isOpen() bool {
	return f.ahead != nil && (len(f.found) < recentStages-1 || f.recent() > openShare)
}

// beyond returns where the scouts are heading, if they keep finding a share that matters.
func (f *frontier) beyond() []float64 {
	if len(f.found) < recentStages || f.recent() < 3*openShare {
		return nil
	}
	return f.ahead
}
