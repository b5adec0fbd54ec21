package model

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/stdlib"
)

// priorSites lists those outside the likelihood that add something to the density.
func (m *Model) priorSites() []*Site {
	return Where(m.Sites, func(s *Site) bool { return !s.InLikelihood() && !s.IsFlat() })
}

// ImproperParameter returns one that has endless values and that the prior says nothing of, or nil.
func (m *Model) ImproperParameter() *Var {
	potentials := LogDensities(Where(m.priorSites(), func(s *Site) bool { return s.Parameter() == nil }))
	for _, p := range m.Parameters {
		priors := m.Priors(p)
		isFlat := len(priors) == 0 || slices.ContainsFunc(priors, (*Site).IsFlat)
		if isFlat && !ad.AnyDependsOn(potentials, p.Value) && !p.isCompact() && !p.IsImputed() && p.Size() > 0 {
			return p
		}
	}
	return nil
}

// isCompact reports whether its set has a finite volume.
func (v *Var) isCompact() bool {
	switch v.Type.Form {
	case stdlib.Simplex, stdlib.UnitVector, stdlib.Corr, stdlib.CholeskyCorr:
		return true
	}
	return IsFiniteBound(v.Type.Lo) && IsFiniteBound(v.Type.Hi)
}

// UnnormalisedPrior returns the part of the prior whose integral may not be 1, as a model, or nil if there is none.
// isAncestral says that each parameter can be drawn from its ~, given those before it.
func (m *Model) UnnormalisedPrior(isAncestral bool) *Model {
	sites := m.priorSites()
	isAncestral = isAncestral && !slices.ContainsFunc(sites, func(s *Site) bool { return s.Parameter() == nil })
	candidates := Where(m.Parameters, func(p *Var) bool { return !p.IsImputed() })
	kept := Where(candidates, func(p *Var) bool { return !isAncestral || !m.hasNormalisedPrior(p) })
	if len(kept) == 0 {
		return nil
	}
	prior := *m
	for grown := true; grown; {
		prior.Sites = Where(sites, func(s *Site) bool { return s.Parameter() == nil || slices.Contains(kept, s.Var) })
		read := LogDensities(prior.Sites)
		for _, p := range kept {
			read = append(read, p.MovingBounds()...)
		}
		more := Where(candidates, func(p *Var) bool {
			return slices.Contains(kept, p) || ad.AnyDependsOn(read, p.Value)
		})
		kept, grown = more, len(more) > len(kept)
	}
	prior.Parameters, prior.Saved, prior.Uniforms, prior.Phases = kept, kept, nil, nil
	prior.Steps = Where(m.Steps, func(step ad.Value) bool { return step.ReadsOnly(Values(kept)...) })
	return &prior
}

// hasNormalisedPrior reports whether its distributions lie within its type. Bounds renormalise a ~, but a
// vector type does not, and nothing does so for target +=.
func (m *Model) hasNormalisedPrior(p *Var) bool {
	return !slices.ContainsFunc(m.Priors(p), func(s *Site) bool {
		return s.Dist == nil || s.Dist.Support.Form != p.Type.Form || s.Inverse != nil ||
			s.Kind != Tilde && p.IsBounded()
	})
}
