package infer

import (
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/vec"
)

// With many chains, some will start on a slope that leads to a mode of no account. They
// must not hold up the rest, yet a chain that has found a real second mode must stay.
// So a chain is restarted only when it has climbed as far as it can, and the mass
// around it, density times volume, is still negligible.
type straggler struct {
	climbs  int  // the rounds in a row in which it has been behind, a peak counting for several
	trapped bool // it seems to be on a lower peak, and not just slow
	freed   bool // it has been restarted from such a peak
}

// patience is how many climbs a chain may need.
const patience = 4

// splitByMass tells the chains that were in regions of negligible mass in the last round from the others.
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

// catchUp sends the chains that are behind uphill, and restarts those that this has not helped.
// If the others have arrived in the typical set, a chain that keeps falling back is on a lower peak.
func (w *warmup) catchUp(behind, sound []int, arrived bool) {
	w.set.abandon()
	logps, levels := w.set.logps(), make([]float64, len(sound))
	for k, i := range sound {
		levels[k], w.stragglers[i] = logps[i], straggler{freed: w.stragglers[i].freed}
	}
	var climbers []int
	for k, i := range behind {
		if w.stragglers[i].climbs >= patience {
			w.restart(i, sound[k%len(sound)])
		} else {
			climbers = append(climbers, i)
		}
	}
	level := median(levels) - w.spread()
	for k, peaked := range w.set.climbTo(climbers, level) {
		c, s := w.set.chains[climbers[k]], &w.stragglers[climbers[k]]
		s.climbs++
		switch {
		case peaked && !w.set.hasSweeps(): // with other sites there may be a way further up
			s.climbs, s.trapped = patience, true
		case c.at.logp >= level:
			s.trapped, c.step = arrived && s.climbs == patience, max(c.step, w.set.chains[sound[0]].step/2)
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
	c.at.logp, c.step = from.at.logp, from.step
	w.stragglers[chain] = straggler{freed: w.stragglers[chain].freed || w.stragglers[chain].trapped}
}

// restartReport tells the user of the lower peaks that chains were taken from.
func (w *warmup) restartReport() diagnostic.List {
	freed := slices.DeleteFunc(slices.Clone(w.stragglers), func(s straggler) bool { return !s.freed })
	if len(freed) == 0 {
		return nil
	}
	message := fmt.Sprintf("%d of %d chains were stuck on lower peaks that seemed to hold almost no probability, "+
		"and were restarted from the others during warm-up", len(freed), len(w.set.chains))
	return diagnostic.List{diagnostic.Warning(diagnostic.Restarted, message)}
}
