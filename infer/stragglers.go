package infer

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// patience is for how many rounds in a row a chain may stay behind.
const patience = 3

// splitByMass tells the chains that were in regions of negligible mass, density times volume, in the last round
// from the others.
func (w *warmup) splitByMass() (behind, sound []int) {
	logps := w.last.meanLogps()
	best, gap := slices.Index(logps, slices.Max(logps)), 6+4*w.spread()
	for i, logp := range logps {
		if low := logps[best] - logp; low > gap && low+w.last.logVolume(best)-w.last.logVolume(i) > gap {
			behind = append(behind, i)
		} else {
			sound = append(sound, i)
		}
	}
	return behind, sound
}

// regroup moves the chains that have long been behind to where others are, so that they do not hold up the rest.
func (w *warmup) regroup(behind, sound []int) {
	w.set.abandon()
	for _, i := range sound {
		w.roundsBehind[i] = 0
	}
	for k, i := range behind {
		w.roundsBehind[i]++
		if w.roundsBehind[i] >= patience {
			w.restart(i, sound[k%len(sound)])
		}
	}
}

// rescue moves any chain that a change of coordinates has rounded off the support.
func (w *warmup) rescue() {
	valid := func(c *chain) bool {
		return vec.Finite(c.at.logp) && (w.set.gradientFree || !slices.ContainsFunc(c.at.g, math.IsNaN))
	}
	if donor := slices.IndexFunc(w.set.chains, valid); donor >= 0 {
		for i, c := range w.set.chains {
			if !valid(c) {
				w.restart(i, donor)
			}
		}
	}
}

func (w *warmup) restart(chain, donor int) {
	c, from := w.set.chains[chain], w.set.chains[donor]
	copy(c.at.y, from.at.y)
	copy(c.at.g, from.at.g)
	copy(c.state, from.state)
	c.at.logp, c.step, w.roundsBehind[chain] = from.at.logp, from.step, 0
}
