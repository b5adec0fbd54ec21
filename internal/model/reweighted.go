package model

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// Reweighted returns the model in which each term of some sites counts so many times. A term of weight 0 is left
// out as a missing outcome is, even where it is not finite.
func (m *Model) Reweighted(weights map[*Site][]float64) *Model {
	other := *m
	other.Sites = slices.Clone(m.Sites)
	for i, s := range m.Sites {
		own := weights[s]
		if !slices.ContainsFunc(own, func(w float64) bool { return w != 1 }) {
			continue
		}
		weight := ad.Vector(own...).Split(s.Loop(), s.LogDensity.Shape()...)
		counted := s.LogDensity
		if slices.ContainsFunc(own, func(w float64) bool { return w != 0 && w != 1 }) {
			counted = counted.Mul(weight)
		}
		other.Sites[i] = s.With(ad.Where(weight, counted, ad.Scalar(0).Broadcast(counted.Shape()...)))
	}
	return &other
}

// SavingParameters returns the model that saves all its parameters, hidden ones too, and nothing else.
func (m *Model) SavingParameters() *Model {
	other := *m
	other.Saved, other.Uniforms = m.Parameters, nil
	return &other
}
