package infer

import (
	"slices"

	"github.com/mcl-lang/mcl/posterior"
)

// heldColumns lists the names whose draws are held.
func (o *Options) heldColumns() (columns []int) {
	for column := range o.Names {
		if _, isUnheld := slices.BinarySearch(o.Unheld, column); !isUnheld {
			columns = append(columns, column)
		}
	}
	return columns
}

func (o *Options) namesOf(columns []int) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = o.Names[column]
	}
	return names
}

// newMoments returns those of the unheld values, or nil if there are none. The chains' positions are their pilot.
func (set *chainSet) newMoments(o *Options) *posterior.Moments {
	if len(o.Unheld) == 0 {
		return nil
	}
	const mostPacks = 2
	w, rng := set.workers[0], stream(o.Seed, MaxChains+1)
	var reports [][]float64
	for first := 0; first < min(len(set.chains), mostPacks*Lanes); first += Lanes {
		pack := set.chains[first:min(first+Lanes, len(set.chains))]
		w.sweeper.holdChains(pack)
		w.loadPoints(len(pack), func(l int) []float64 { return pack[l].at.y })
		reports = append(reports, slices.Clone(w.report(rng)))
	}
	pilot := make([]float64, min(len(set.chains), mostPacks*Lanes))
	return posterior.NewMoments(o.namesOf(o.Unheld), len(set.chains), func(value int) []float64 {
		for pack, values := range reports {
			copy(pilot[pack*Lanes:], values[o.Unheld[value]*Lanes:][:Lanes])
		}
		return pilot
	})
}
