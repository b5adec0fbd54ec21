package generate

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/trace"
)

// undrawnOutcomes has an input for the value of each outcome before its ~.
// Of those, only the elements that have no ~ may be read.
type undrawnOutcomes map[*model.Var]ad.Value

func (u undrawnOutcomes) input(v *model.Var) ad.Value {
	u[v] = ad.Input(v.Shape()...)
	return u[v]
}

// evaluate returns the draws of each outcome, and refuses any that has read an element before its ~.
func (u undrawnOutcomes) evaluate(outcomes []*outcome) ([][]float64, error) {
	outputs := make([]ad.Value, len(outcomes))
	for i, y := range outcomes {
		outputs[i] = y.replicates().Value
	}
	// run gives the number early to any read that comes before its ~.
	run := func(early float64) [][]float64 {
		var inputs []ad.Value
		var numbers [][]float64
		for v, input := range u {
			given := slices.Clone(v.Value.Floats())
			if i := slices.IndexFunc(outcomes, func(y *outcome) bool { return y.variable == v }); i >= 0 {
				for _, at := range outcomes[i].positions {
					given[at] = early
				}
			}
			inputs, numbers = append(inputs, input), append(numbers, given)
		}
		return ad.Eval(inputs, numbers, outputs...)
	}
	draws := run(math.NaN())
	if !ad.Concat(outputs...).DependsOn(slices.Collect(maps.Values(u))...) {
		return draws, nil
	}
	// Where a drawn value decides a branch, the graph reads elements that no run of it does. Only the results can tell.
	for _, early := range []float64{0, 1, -1e9, 1e9} {
		for i, other := range run(early) {
			if !floats.Same(other, draws[i]) {
				return nil, trace.EarlyReadError(outcomes[i].site.At, "an outcome")
			}
		}
	}
	return draws, nil
}
