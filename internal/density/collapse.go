package density

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/infer/search"
	"github.com/mcl-lang/mcl/internal/latent"
	"github.com/mcl-lang/mcl/internal/memory"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/stdlib"
)

// A collapse says which parameters a space has integrated out, since they are exactly normal given the rest. Its saved
// values draw those afresh each time. With them go their funnels, and the thin bent ridges that a curve's coefficients
// make with its shapes (Liu 1994).
type collapse struct {
	parameters []*model.Var
	// kinds are those of the others, as they were in the whole density.
	kinds map[*model.Var][]search.Kind
	// shortfall is that of the integral, in terms of the others.
	shortfall ad.Value
	// noise is the position among the model's uniforms of those that draw them.
	noise int
}

const (
	// mostLeft bounds the coordinates that a collapse may leave, since each gradient then costs several.
	mostLeft = 40
	// mostCandidates bounds the parameters that are tried one by one.
	mostCandidates = 64
	// A gradient may cost so many times as much, or else take so many nanoseconds.
	mostCostRatio, smallCost = 12, 3e4
)

// newCollapsed returns the space without its normal parameters, or nil if that is not worth it.
func (s *Space) newCollapsed() (collapsed *Space) {
	if s.form != partlyCentred || s.collapse != nil || len(s.state.lo) > 0 || !s.Model.HasLikelihood() {
		return nil
	}
	c := &collapse{parameters: normalParameters(s.Model)}
	left := s.dim
	for _, p := range c.parameters {
		left -= p.Type.FreeSize(p.Shape())
	}
	if left == s.dim || left == 0 || left > mostLeft {
		return nil
	}
	c.kinds = kindsOf(s.Model, s.Model.Sites)
	if !s.isBent(c) {
		return nil
	}
	if !model.WithinLimits(func() {
		collapsed = &Space{Model: s.without(c), Written: s.Written, collapse: c}
		_ = collapsed.build(partlyCentred) // what could fail has passed in the whole space
		if collapsed.cost() > max(mostCostRatio*s.cost(), smallCost) || collapsed.density().Bytes() > memory.Default/16 {
			collapsed = nil
		}
	}) {
		return nil
	}
	return collapsed
}

// isBent reports whether the normal parameters move with a shape or have a funnel. Otherwise a metric serves as well.
func (s *Space) isBent(c *collapse) bool {
	return slices.ContainsFunc(s.Model.Parameters, func(p *model.Var) bool {
		if slices.Contains(c.parameters, p) {
			return p.Size() > 1 && len(s.Model.Parents(p, s.Model.DensityOf(p))) > 0
		}
		inputs := append(model.Values(c.parameters), p.Value)
		return slices.Contains(c.kinds[p], search.Shape) && !model.Joined(s.Model.Likelihood()).IsQuadratic(inputs...)
	})
}

// normalParameters returns as many as the density is jointly normal in, the longest first. They have proper priors,
// so that their integral is always finite. None is read by the prior of one that is left, which could then not be
// centred.
func normalParameters(m *model.Model) (chosen []*model.Var) {
	links := m.Links(nil)
	candidates := model.Where(m.Parameters, func(p *model.Var) bool {
		return p.IsLinear() && p.Size() > 0 && hasConvexSet(links, p) && (p.IsImputed() || m.HasDensityFor(p))
	})
	slices.SortStableFunc(candidates, func(a, b *model.Var) int { return b.Size() - a.Size() })
	total := model.Joined(m.Sites)
	if total.IsQuadratic(model.Values(candidates)...) {
		chosen = candidates
	} else {
		for _, p := range candidates[:min(len(candidates), mostCandidates)] {
			if more := append(slices.Clip(chosen), p); total.IsQuadratic(model.Values(more)...) {
				chosen = more
			}
		}
	}
	for count := -1; count != len(chosen); {
		count = len(chosen)
		priors := model.Joined(model.Where(m.Sites, func(t *model.Site) bool {
			return slices.Contains(m.Parameters, t.Parameter()) && !slices.Contains(chosen, t.Parameter())
		}))
		isRead := ad.ReadBy(priors)
		chosen = model.Where(chosen, func(p *model.Var) bool { return !isRead(p.Value) })
	}
	return chosen
}

// without returns the model that a collapse leaves, and gives that its shortfall.
func (s *Space) without(c *collapse) *model.Model {
	inputs := model.Values(c.parameters)
	reads := func(t *model.Site) bool {
		return slices.Contains(c.parameters, t.Parameter()) || t.LogDensity.DependsOn(inputs...)
	}
	inner := s.innerSpace(c.parameters, model.Where(s.Model.Sites, reads))
	normal := latent.NewNormal(ad.Total(inner.LogDensities()...), inner.Coordinates())
	c.shortfall = normal.Shortfall

	m, uniforms := *s.Model, ad.Input(inner.dim)
	m.Parameters = model.Where(m.Parameters, func(p *model.Var) bool { return !slices.Contains(c.parameters, p) })
	m.Sites = append(slices.DeleteFunc(slices.Clone(m.Sites), reads),
		potentialIn(true, c.parameters[0].At, normal.LogIntegral))
	m.Uniforms, c.noise = append(slices.Clone(m.Uniforms), uniforms), len(m.Uniforms)
	saved := ad.Substitute(inner.Free(model.Values(m.Saved)...), []ad.Value{inner.Coordinates()},
		[]ad.Value{normal.Draw(stdlib.StandardNormal(uniforms))})
	m.Saved = slices.Clone(m.Saved)
	for i, v := range m.Saved {
		m.Saved[i] = v.With(saved[i])
	}
	return &m
}

// Integrated returns the parameters that are integrated out.
func (s *Space) Integrated() []*model.Var {
	if s.collapse == nil {
		return nil
	}
	return s.collapse.parameters
}

// roundedRegions counts the regions of a collapsed survey that may hold some mass, and those of them in which rounding
// decides the integral. That makes a region look light, so it also looks along each shape from the heaviest peak.
func (sv *Survey) roundedRegions() (regions, rounded int) {
	const probes, leastShare = 32, 0.001
	if sv.found.Peaks == nil {
		return 0, 0
	}
	t, best := sv.searched, sv.found.Peaks[0]
	machine := ad.Compile(1, t.inputs, t.Free(t.collapse.shortfall)).NewUnboundedMachine()
	shortfall := func(x []float64) float64 {
		copy(machine.Input(0), x)
		machine.Run()
		return machine.Output(0)[0]
	}
	for _, region := range slices.Concat(sv.found.Peaks, sv.found.Shoulders) {
		if by := shortfall(region.X); region.LogMass+by > best.LogMass+math.Log(leastShare) {
			regions++
			rounded += int(min(by, 1))
		}
	}
	for i, axis := range sv.found.Axes {
		if axis.Kind != search.Shape {
			continue
		}
		edges := axis.Cover.Quantiles(probes)
		for k := range probes {
			x := slices.Clone(best.X)
			x[i] = (edges[k] + edges[k+1]) / 2
			if by := shortfall(x); by > 0 {
				heights, _ := t.evaluate([][]float64{x, best.X})
				if heights[0]+by+math.Log((edges[k+1]-edges[k])/best.SD(i)) > heights[1]+math.Log(leastShare) {
					return regions + 1, rounded + 1
				}
			}
		}
	}
	return regions, rounded
}
