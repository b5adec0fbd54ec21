package density

import (
	"cmp"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/infer/search"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/stdlib"
)

const (
	// mostSplit is the size up to which the elements of an array can differ in kind, as the b[1] and b[2] of a curve
	// do.
	mostSplit = 12
	// mostProofWork bounds the nodes that all proofs of concavity visit.
	mostProofWork = 1 << 21
)

// kindsOf says how the sum of some sites can vary with each continuous parameter. A list
// has an entry for each element, or one for them all.
func kindsOf(m *model.Model, sites []*model.Site) map[*model.Var][]search.Kind {
	// Of the factors of a product only one can be concave, and the longer spares the search more.
	parameters := m.Continuous()
	slices.SortStableFunc(parameters, func(a, b *model.Var) int { return cmp.Compare(b.Size(), a.Size()) })
	terms := model.LogDensities(sites)
	proof := &concaveSet{Concavity: ad.NewConcavity(terms...)}
	kinds := map[*model.Var][]search.Kind{}
	links := m.Links(sites)
	convex := model.Where(parameters, func(p *model.Var) bool { return hasConvexSet(links, p) })
	// Thousands of parameters could not each have a proof, so all that are no scales are first tried together.
	together := model.Where(convex, func(p *model.Var) bool { return !onlyScales(p, links.Readers[p]) })
	if len(parameters) > mostCandidates && proof.admits(model.Values(together)...) {
		for _, p := range together {
			kinds[p] = []search.Kind{search.Concave}
		}
	}
	var mixed []*model.Var
	for _, p := range parameters {
		switch {
		case kinds[p] != nil:
		case hasConvexSet(links, p) && proof.admits(p.Value):
			kinds[p] = []search.Kind{search.Concave}
		case onlyScales(p, links.Readers[p]):
			kinds[p] = []search.Kind{search.Scale}
		default:
			kinds[p] = []search.Kind{search.Shape}
			if p.Type.Form == stdlib.Elements && hasConvexSet(links, p) && p.Size() > 1 && p.Size() <= mostSplit {
				mixed = append(mixed, p)
			}
		}
	}
	if mixed == nil {
		return kinds
	}
	elements, arrays := map[*model.Var][]ad.Value{}, make([]ad.Value, len(mixed))
	for i, p := range mixed {
		for range p.Size() {
			elements[p] = append(elements[p], ad.Input())
		}
		arrays[i] = ad.Concat(elements[p]...).Reshape(p.Shape()...)
	}
	proof.Concavity = ad.NewConcavity(ad.Substitute(terms, model.Values(mixed), arrays)...)
	for _, p := range mixed {
		kinds[p] = make([]search.Kind, p.Size())
		for i, element := range elements[p] {
			if proof.admits(element) {
				kinds[p][i] = search.Concave
			}
		}
	}
	return kinds
}

// A concaveSet gathers inputs in which a sum is jointly concave.
type concaveSet struct {
	*ad.Concavity
	members []ad.Value
	work    int
}

func (c *concaveSet) admits(inputs ...ad.Value) bool {
	c.work += c.Size()
	more := append(slices.Clip(c.members), inputs...)
	if c.work > mostProofWork || !c.In(more...) {
		return false
	}
	c.members = more
	return true
}

// hasConvexSet reports whether concavity in a parameter leaves one peak in its coordinates.
func hasConvexSet(links model.Links, p *model.Var) bool {
	return !links.IsBound[p] && p.Type.Form != stdlib.UnitVector
}

// onlyScales reports whether a parameter does nothing but set the spread of some distributions.
func onlyScales(p *model.Var, readers []*model.Site) bool {
	if !p.IsBounded() {
		return false
	}
	scales := false
	for _, site := range readers {
		if site.Parameter() == p {
			continue
		}
		// The covariance of observations is that of a Gaussian process, whose lengths are shapes.
		form := site.Standard()
		if form == nil || form.Triangular && site.InLikelihood() {
			return false
		}
		parts := ad.Settle(form.Scale, form.Loc, site.Value)
		if !parts[0].DependsOn(p.Value) || ad.AnyDependsOn(parts[1:], p.Value) {
			return false
		}
		scales = true
	}
	return scales
}
