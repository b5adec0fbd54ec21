package model

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
)

// A support holds the values lo, lo+step, ..., hi of each element of a discrete
// parameter. The density may be zero at some of them, but is so at all others.
type support struct {
	lo, hi []float64
	step   float64
}

// supportOf narrows the type of a discrete parameter by the priors that it is given later.
func (p *Problem) supportOf(param *parameter) support {
	whole := counting(0, param.value.Size()).Reshape(param.shape...)
	s := support{slices.Clone(boundAt(param.set.Lo, -1, whole)), slices.Clone(boundAt(param.set.Hi, 1, whole)), param.set.Spacing()}
	for _, t := range p.terms {
		if t.of != param || param.dist != nil || t.dist == nil || t.masked {
			continue
		}
		positions := t.left.origin.positions().In(t.value.Loop())
		lo, hi := boundAt(t.dist.Support.Lo, -1, positions), boundAt(t.dist.Support.Hi, 1, positions)
		for i, at := range indices(positions) {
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

func (p *Problem) discreteParameters() []*parameter {
	return slices.DeleteFunc(slices.Clone(p.parameters), func(param *parameter) bool { return !param.set.Discrete })
}

func valuesOf(parameters []*parameter) []ad.Value {
	values := make([]ad.Value, len(parameters))
	for i, param := range parameters {
		values[i] = param.value
	}
	return values
}

// movingBounds returns the bounds of a parameter that depend on others.
func (p *parameter) movingBounds() []ad.Value {
	return slices.DeleteFunc([]ad.Value{p.set.Lo, p.set.Hi}, func(b ad.Value) bool { return !b.Valid() || b.IsConst() })
}

// boundTerms enforces the moving bounds of a discrete parameter, which no transform can.
func (p *parameter) boundTerms() (terms []*term) {
	if lo := p.set.Lo; lo.Valid() && !lo.IsConst() {
		terms = append(terms, &term{at: p.at, value: zeroUnless(lo.LessEqual(p.value), ad.Scalar(0))})
	}
	if hi := p.set.Hi; hi.Valid() && !hi.IsConst() {
		terms = append(terms, &term{at: p.at, value: zeroUnless(p.value.LessEqual(hi), ad.Scalar(0))})
	}
	return terms
}

// zeroUnless makes a density zero where a condition fails.
func zeroUnless(holds, logDensity ad.Value) ad.Value {
	return ad.Where(holds, logDensity, ad.Scalar(math.Inf(-1)))
}

// checkIndexRange refuses a discrete parameter, as the index of an axis of some length, if it
// can pass either end. Its prior would otherwise be cut short without a word.
func (t *tracer) checkIndexRange(v value, e lang.Expr, length int) error {
	if v.origin == nil || v.origin.variable.parameter == nil || t.masks > 0 {
		return nil
	}
	p := v.origin.variable.parameter
	whole := counting(0, p.value.Size()).Reshape(p.shape...)
	for sign, bound := range []ad.Value{p.set.Lo, p.set.Hi} {
		limits := boundAt(bound, 2*sign-1, whole)
		for _, at := range indices(v.origin.positions()) {
			if x := limits[at]; !math.IsInf(x, 0) && (x <= 0 || x >= float64(length+1)) {
				return lang.Errorf(e, "%s can be %s, but this index must be from 1 to %d", quoted(e), formatNumber(x), length).
					WithHelp("for a parameter that is 0 or 1, index by %s + 1; to leave some values out, put the indexing under an if", quoted(e))
			}
		}
	}
	return nil
}

// checkNormalised refuses an Ising model whose normalising term is out of reach. If
// constants do not matter, one that the data fixes can do without.
func (p *Problem) checkNormalised(constantsMatter bool) error {
	for _, t := range p.terms {
		if t.dist == nil || t.dist.Spins == nil || t.dist.Spins.Unnormalised == nil {
			continue
		}
		if constantsMatter || t.masked || !t.dist.Spins.Fixed {
			return lang.Errorf(t.at, "%v", t.dist.Spins.Unnormalised).
				WithHelp("at any size, mcl sample can draw spins if h and J are data, and mcl fit --method mpf can estimate h and J from observed spins")
		}
	}
	return nil
}
