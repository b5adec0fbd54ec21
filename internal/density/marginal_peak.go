package density

import (
	"context"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/infer/optimize"
	"github.com/mcl-lang/mcl/infer/search"
	"github.com/mcl-lang/mcl/internal/latent"
	"github.com/mcl-lang/mcl/internal/model"
)

// moveToMarginalPeaks takes each peak to one of Laplace's approximation over the effects of a frozen centring.
// Their joint peak may be far from the mass, and a factor that was frozen there would hold the chains back.
func (sv *Survey) moveToMarginalPeaks(ctx context.Context) {
	s, plain := sv.Space, sv.searched.Space
	if s.centred == nil || s.centred.frozen == nil || sv.found.Peaks == nil || sv.found.Improper != nil ||
		plain.dim <= search.MostDense || len(plain.charts) > 0 || len(sv.held) > 0 {
		return
	}
	effects := model.Where(s.Model.Parameters, func(p *model.Var) bool {
		return slices.Contains(s.centred.frozen, p) || s.standardised[p] != nil && p.Size() > 1
	})
	model.WithinLimits(func() {
		if l := plain.newLaplace(effects, sv.options.Threads); l != nil {
			for _, peak := range sv.found.Peaks {
				l.climb(ctx, peak.X)
			}
		}
	})
}

// A laplace is a plain space with some effects integrated out by Laplace's approximation.
type laplace struct {
	whole, outer, inner *Space
	marginal            *latent.Marginal
}

// newLaplace returns nil unless few coordinates are left, and the effects are sure to have one peak given those.
func (s *Space) newLaplace(effects []*model.Var, threads int) *laplace {
	outer, inner := s.Split(effects, s.Model.Sites)
	terms := append(outer.Free(inner.LogDensities()...), outer.LogDensities()...)
	if outer.dim == 0 || outer.dim > mostLeft || !ad.NewConcavity(ad.Concat(terms...)).In(inner.Coordinates()) {
		return nil
	}
	integrand := latent.Integrand{
		Terms: terms, Theta: outer.Coordinates(), Effects: inner.Coordinates(), Threads: threads,
	}
	return &laplace{s, outer, inner, latent.NewMarginal(integrand)}
}

// climb moves a point of the whole space to a peak, if it finds one.
func (l *laplace) climb(ctx context.Context, x []float64) {
	var theta []float64
	for _, p := range l.outer.Model.Parameters {
		first, end := l.whole.Range(slices.Index(l.whole.Model.Parameters, p))
		theta = append(theta, x[first:end]...)
	}
	if ctx.Err() != nil || model.NotFinite(l.marginal.Loss(theta)) {
		return
	}
	const tolerance = 0.01
	theta = optimize.Near(ctx, optimize.Problem{Objective: optimize.NewDifferenced(l.marginal, nil)}, theta, tolerance)
	mode := l.marginal.Mode(theta)
	if mode == nil {
		return
	}
	values := ad.Substitute(l.outer.Free(l.inner.Free(model.Values(l.whole.Model.Parameters)...)...),
		[]ad.Value{l.outer.Coordinates(), l.inner.Coordinates()}, []ad.Value{ad.Vector(theta...), ad.Vector(mode...)})
	l.whole.overlay(givenValues{values: values}, nil)(x)
}
