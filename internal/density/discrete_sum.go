package density

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// Summing over K values makes K copies of the terms. Copies fold and simplify, where a batch over the
// values could not: each may come down to a few sufficient statistics.
const (
	// alwaysSummed is the K up to which a sum costs no more than a Gibbs step.
	alwaysSummed = 16
	// mostSumWork bounds the operations in all copies, for a larger K.
	mostSumWork = 1 << 25
)

// A sum is a discrete parameter whose elements are independent, given the continuous parameters.
type sum struct {
	parameter *model.Var
	support
	first int // the number of its first element, among those of all discrete parameters
	// parts add up to the terms that read it. Element i of part k reads element owners[k][i].
	parts      []ad.Value
	owners     [][]int32
	likelihood bool
}

// marginal returns the model without the discrete parameters that can be summed out.
// Its saved values draw those from their conditional distributions, as predictions.
func marginal(written *model.Model) *model.Model {
	discrete := written.Discrete()
	if len(discrete) == 0 {
		return written
	}
	m := *withBounds(written)
	m.Uniforms = slices.Clone(written.Uniforms)
	d := ad.NewDependence(model.LogDensities(m.Sites), model.Values(discrete))
	summands := make([][]ad.Summand, len(m.Sites))
	for i, site := range m.Sites {
		summands[i] = d.Summands(site.LogDensity)
	}
	sums := chooseSums(written, d, slices.Concat(summands...))
	var from, anyValue, draws []ad.Value
	for _, s := range sums {
		from, anyValue = append(from, s.parameter.Value), append(anyValue, compact(s.lo))
	}
	for i, site := range m.Sites {
		if site.LogDensity.DependsOn(from...) {
			m.Sites[i] = potentialIn(site.InLikelihood(), site.At, dealOut(summands[i], d, sums, site.InLikelihood()))
		}
	}
	for _, s := range sums {
		uniform := ad.Input(len(s.lo))
		logDensity, draw := s.build(uniform)
		m.Sites = append(m.Sites, potentialIn(s.likelihood, s.parameter.At, logDensity))
		m.Parameters = model.Where(m.Parameters, func(p *model.Var) bool { return p != s.parameter })
		m.Uniforms, draws = append(m.Uniforms, uniform), append(draws, draw)
	}
	return m.Transformed(func(values []ad.Value) []ad.Value {
		// A graph may still mention a summed parameter that none of its elements read.
		logDensities := ad.Substitute(values[:len(m.Sites)], from, anyValue)
		return append(logDensities, ad.Substitute(values[len(m.Sites):], from, ad.Substitute(draws, from, anyValue))...)
	})
}

func potentialIn(likelihood bool, at lang.Span, logDensity ad.Value) *model.Site {
	s := model.NewPotential(at, logDensity)
	if likelihood {
		s.Block = lang.InLikelihood
	}
	return s
}

// chooseSums returns the parameters with few enough values, whose elements never meet other discrete ones in a summand.
func chooseSums(m *model.Model, d *ad.Dependence, summands []ad.Summand) (sums []*sum) {
	discrete := m.Discrete()
	entangled, alone := map[int32]bool{}, make([][]ad.Value, len(discrete))
	ends := make([]int, len(discrete))
	for i, param := range discrete {
		ends[i] = param.Size() + ends[max(i-1, 0)]
	}
	seen := map[ad.ElementSet]bool{}
	for _, s := range summands {
		readers := map[int]bool{}
		for _, set := range s.Reads {
			if element, ok := d.Only(set); ok {
				owner, _ := slices.BinarySearch(ends, element+1)
				readers[owner] = true
			} else if !seen[set] {
				seen[set] = true
				for _, element := range d.Members(set) {
					entangled[element] = true
				}
			}
		}
		for owner := range readers {
			alone[owner] = append(alone[owner], s.Value)
		}
	}
	var bounds []ad.Value
	for _, param := range m.Parameters {
		bounds = append(bounds, param.MovingBounds()...)
	}
	for i, param := range discrete {
		s := &sum{parameter: param, support: supportOf(m, param), first: ends[i] - param.Size()}
		free := !ad.Concat(bounds...).DependsOn(param.Value)
		for element := s.first; element < ends[i]; element++ {
			free = free && !entangled[int32(element)]
		}
		if k := s.most(); free && (k <= alwaysSummed || k*float64(d.Work(s.copied(alone[i])...)+1<<12) <= mostSumWork) {
			sums = append(sums, s)
		}
	}
	return sums
}

// dealOut gives each sum the elements of the summands that read it, and returns the others.
func dealOut(summands []ad.Summand, d *ad.Dependence, sums []*sum, likelihood bool) ad.Value {
	var rest []ad.Value
	for _, summand := range summands {
		// The last list is for the elements that read none of the sums.
		elements, owners := make([][]int32, len(sums)+1), make([][]int32, len(sums))
		for i, set := range summand.Reads {
			element, ok := d.Only(set)
			k := slices.IndexFunc(sums, func(s *sum) bool {
				return ok && s.first <= element && element < s.first+len(s.lo)
			})
			if k < 0 {
				k = len(sums)
			} else {
				owners[k] = append(owners[k], int32(element-sums[k].first))
			}
			elements[k] = append(elements[k], int32(i))
		}
		part := func(k int) ad.Value { return summand.Pick(nil, elements[k], len(elements[k])) }
		for k, s := range sums {
			if owners[k] != nil {
				s.parts, s.owners, s.likelihood = append(s.parts, part(k)), append(s.owners, owners[k]),
					s.likelihood || likelihood
			}
		}
		rest = append(rest, part(len(sums)))
	}
	return ad.Concat(rest...)
}

// at returns some terms where each element takes its value k, or else its last.
func (s *sum) at(k int, terms ...ad.Value) []ad.Value {
	x := s.value(ad.Scalar(float64(k))).Min(compact(s.hi))
	return ad.Substitute(terms, []ad.Value{s.parameter.Value}, []ad.Value{x})
}

// logDensityAt returns, for each element, the log density of its terms when it takes its value k.
func (s *sum) logDensityAt(k int) ad.Value {
	x, hi := s.value(ad.Scalar(float64(k))), compact(s.hi)
	total := ad.Scalar(0).Broadcast(len(s.lo))
	for i, part := range s.at(k, s.parts...) {
		total = total.Add(part.Scatter(s.owners[i], len(s.lo)))
	}
	// As elsewhere, NaN is a density of zero. It must not spoil the other values.
	return model.ZeroUnless(x.LessEqual(hi), model.ZeroUnless(total.Equal(total), total))
}

// build returns the log of the sum for each element, and a draw from its conditional distribution.
func (s *sum) build(uniform ad.Value) (logDensity, draw ad.Value) {
	if len(s.lo) == 1 {
		logDensity, drawn := sumOfVector(s.logDensities(), uniform)
		return logDensity, s.value(drawn)
	}
	logs := make([]ad.Value, max(int(s.most()), 1))
	for k := range logs {
		logs[k] = s.logDensityAt(k)
	}
	logDensity, drawn := sumOver(logs, uniform)
	return logDensity, s.value(drawn)
}

// sumOver returns, for each element, the log of the sum of some terms, and the number of one that is drawn by its
// share.
func sumOver(logs []ad.Value, uniform ad.Value) (logSum, drawn ad.Value) {
	high := ad.Scalar(-math.MaxFloat64)
	for _, log := range logs {
		high = high.Max(log)
	}
	high = high.Detach()
	running, total := make([]ad.Value, len(logs)), ad.Scalar(0)
	for k := range logs {
		total = total.Add(logs[k].Sub(high).Exp())
		running[k] = total
	}
	level, passed := uniform.Mul(total), ad.Scalar(0).Broadcast(uniform.Size())
	for _, below := range running[:len(logs)-1] {
		passed = passed.Add(below.Less(level))
	}
	return high.Add(total.Log()), passed
}
