package density

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
)

// Split divides a plain space, so that some of its parameters can be integrated out of the sum of some sites.
//
// The outer space has the other parameters, and the saved values that read only those. The inner one has the effects,
// in units of their priors: that keeps them finite as a variance or a covariance becomes singular. Its values still
// read the outer parameters.
func (s *Space) Split(effects []*model.Var, sites []*model.Site) (outer, inner *Space) {
	isEffect := func(p *model.Var) bool { return slices.Contains(effects, p) }
	rest := *s.Model
	rest.Parameters = slices.DeleteFunc(slices.Clone(rest.Parameters), isEffect)
	inputs := model.Values(effects)
	rest.Saved = model.Where(rest.Saved, func(v *model.Var) bool { return !v.Value.DependsOn(inputs...) })
	rest.Sites = nil
	outer = &Space{Model: &rest, Written: s.Written}
	_ = outer.build(asWritten) // what could fail has passed in the whole space
	return outer, s.innerSpace(effects, sites)
}

func (s *Space) innerSpace(effects []*model.Var, sites []*model.Site) *Space {
	inOrder := model.Where(s.Model.Parameters, func(p *model.Var) bool { return slices.Contains(effects, p) })
	inner := &Space{Model: &model.Model{Parameters: inOrder, Sites: sites}}
	_ = inner.build(nonCentred)
	return inner
}

// LogDensities returns the terms of the log density of the coordinates.
func (s *Space) LogDensities() []ad.Value { return s.Free(model.LogDensities(s.terms)...) }

// Jacobians returns the terms that turn a density of some parameters of a plain space into one of their coordinates.
func (s *Space) Jacobians(parameters []*model.Var) (terms []*model.Site) {
	for _, p := range parameters {
		terms = append(terms, s.terms[slices.Index(s.Model.Parameters, p)])
	}
	return terms
}
