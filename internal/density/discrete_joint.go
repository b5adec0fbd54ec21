package density

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
)

// mostJointStates bounds the combinations of tied discrete values that are summed over.
const mostJointStates = 64

// withoutTied returns the model with all its discrete parameters summed out together, if they have few combinations.
// Each may switch a continuous parameter, and a Gibbs step could then never change it.
func withoutTied(tied *model.Model) *model.Model {
	discrete := tied.Discrete()
	from, states := model.Values(discrete), 1.0
	for _, p := range discrete {
		s := supportOf(tied, p)
		for i := range s.lo {
			states *= max((s.hi[i]-s.lo[i])/s.step+1, 1)
		}
	}
	isBound := slices.ContainsFunc(tied.Parameters, func(p *model.Var) bool {
		return !p.Type.Discrete && ad.AnyDependsOn(p.MovingBounds(), from...)
	})
	if len(discrete) == 0 || len(tied.Continuous()) == 0 || states > mostJointStates || isBound {
		return tied
	}
	reads := func(site *model.Site) bool { return site.LogDensity.DependsOn(from...) }
	readers := model.Where(tied.Sites, reads)
	logs := make([]ad.Value, int(states))
	for k := range logs {
		values := combination(tied, ad.Scalar(float64(k)))
		logs[k] = ad.Total(ad.Substitute(model.LogDensities(readers), from, values)...)
	}
	uniform := ad.Input(1)
	logDensity, drawn := sumOfVector(ad.Concat(logs...), uniform)
	m := *tied
	m.Sites = append(slices.DeleteFunc(slices.Clone(tied.Sites), reads),
		potentialIn(slices.ContainsFunc(readers, (*model.Site).InLikelihood), discrete[0].At, logDensity))
	m.Parameters, m.Uniforms = tied.Continuous(), append(slices.Clone(tied.Uniforms), uniform)
	return m.Transformed(func(values []ad.Value) []ad.Value {
		return ad.Substitute(values, from, combination(tied, drawn.Reshape()))
	})
}

// combination returns the values of the discrete parameters that have a number, in which each element is a digit.
func combination(m *model.Model, number ad.Value) (values []ad.Value) {
	for _, p := range m.Discrete() {
		s := supportOf(m, p)
		digits := make([]ad.Value, len(s.lo))
		for i := range digits {
			base := max((s.hi[i]-s.lo[i])/s.step+1, 1)
			rest := number.Shift(0.5).Scale(1 / base).Floor()
			digits[i], number = number.Sub(rest.Scale(base)), rest
		}
		values = append(values, s.value(ad.Concat(digits...)).Reshape(p.Shape()...))
	}
	return values
}
