package density

import (
	"context"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/infer/search"
	"github.com/mcl-lang/mcl/posterior"
)

const (
	// mostThawed bounds the discrete elements of a model whose constant ones are tried at other values.
	mostThawed = 200
	// A value is missed if its mass is this share of that of the value which the chains have kept.
	missedShare = 0.05
)

// Frozen lists the discrete elements that never moved, though a neighbouring value has a real share of the mass once
// the continuous parameters are free to follow. A Gibbs step holds those, and so may never get there.
func (sv *Survey) Frozen(ctx context.Context, draws *posterior.Draws, summary posterior.Summary) (names []string) {
	s := sv.searched
	if len(s.state.lo) > mostThawed || s.dim == 0 || len(summary) == 0 {
		return nil
	}
	var columns []int
	for _, p := range s.Model.Discrete() {
		for i := range p.Size() {
			columns = append(columns, slices.Index(draws.Names, p.ElementName(i)))
		}
	}
	if len(columns) == 0 || slices.Contains(columns, -1) { // what is not saved cannot be judged
		return nil
	}
	// Two draws must agree, since the other elements of one may be unusual.
	rows := [][]float64{draws.Row(0, draws.Len()-1), draws.Row(len(draws.Chains)-1, draws.Len()/2)}
	states, masses := make([][]float64, len(rows)), make([]float64, len(rows))
	for element, column := range columns {
		if !summary[column].Constant {
			continue
		}
		for k := 0; k < len(rows) && states[k] == nil; k++ {
			for _, column := range columns {
				states[k] = append(states[k], rows[k][column])
			}
			masses[k] = sv.logMassAt(ctx, states[k])
		}
		isMissed := func(step float64) bool {
			for k := range states {
				state := slices.Clone(states[k])
				state[element] += step
				if state[element] < s.state.lo[element] || state[element] > s.state.hi[element] ||
					!(sv.logMassAt(ctx, state) > masses[k]+math.Log(missedShare)) {
					return false
				}
			}
			return true
		}
		if step := s.state.step[element]; isMissed(step) || isMissed(-step) {
			names = append(names, draws.Names[column])
		}
	}
	return names
}

// logMassAt returns Laplace's approximation for one discrete state.
func (sv *Survey) logMassAt(ctx context.Context, state []float64) float64 {
	return search.RoughLogMass(ctx, sv.searched.problemAt(state, sv.options))
}
