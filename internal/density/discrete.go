package density

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
)

// A support holds the values lo, lo+step, ..., hi of each element of a discrete
// parameter. The density may be zero at some of them, but is so at all others.
type support struct {
	lo, hi []float64
	step   float64
}

// supportOf narrows the type of a discrete parameter by the priors that it is given later.
func supportOf(m *model.Model, param *model.Var) support {
	whole := model.AllPositions(param.Shape())
	s := support{
		slices.Clone(model.BoundAt(param.Type.Lo, -1, whole)), slices.Clone(model.BoundAt(param.Type.Hi, 1, whole)),
		param.Type.Spacing(),
	}
	for _, t := range m.Priors(param) {
		if param.Prior != nil || t.Dist == nil || t.Mask.Valid() {
			continue
		}
		positions := t.Positions().In(t.Loop())
		lo, hi := model.BoundAt(t.Dist.Support.Lo, -1, positions), model.BoundAt(t.Dist.Support.Hi, 1, positions)
		for i, at := range model.Indices(positions) {
			s.lo[at], s.hi[at] = max(s.lo[at], lo[i]), min(s.hi[at], hi[i])
		}
	}
	for i := range s.lo {
		s.lo[i], s.hi[i] = math.Ceil(s.lo[i]), math.Floor(s.hi[i])
	}
	return s
}

// most returns the greatest number of values that an element has.
func (s support) most() (count float64) {
	for i := range s.lo {
		count = max(count, (s.hi[i]-s.lo[i])/s.step+1)
	}
	return count
}

// value returns value k, from 0, of each element, even where that is past its last.
func (s support) value(k ad.Value) ad.Value { return compact(s.lo).Add(k.Scale(s.step)) }

// compact returns a constant vector, in the form that simplifies best.
func compact(numbers []float64) ad.Value {
	if x, same := ad.Vector(numbers...).Float(); same {
		return ad.Scalar(x).Broadcast(len(numbers))
	}
	return ad.Vector(numbers...)
}

// withBounds returns a copy of a model, with terms for the moving bounds of its discrete parameters.
func withBounds(written *model.Model) *model.Model {
	m := *written
	m.Sites = slices.Clone(written.Sites)
	for _, p := range written.Discrete() {
		m.Sites = append(m.Sites, boundTerms(p)...)
	}
	return &m
}

// boundTerms enforces the moving bounds of a discrete parameter, which no transform can.
func boundTerms(p *model.Var) (terms []*model.Site) {
	if lo := p.Type.Lo; lo.Valid() && !lo.IsConst() {
		terms = append(terms, model.NewPotential(p.At, model.ZeroUnless(lo.LessEqual(p.Value), ad.Scalar(0))))
	}
	if hi := p.Type.Hi; hi.Valid() && !hi.IsConst() {
		terms = append(terms, model.NewPotential(p.At, model.ZeroUnless(p.Value.LessEqual(hi), ad.Scalar(0))))
	}
	return terms
}
