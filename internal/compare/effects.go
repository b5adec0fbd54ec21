package compare

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/stdlib"
)

const (
	// mostEffects bounds those that are integrated out for one fold.
	mostEffects = 6
	// mostSharers bounds the folds that may read an effect. One that more read hardly moves without one of them.
	mostSharers = 8
)

// effects is a model's density as a product of factors, with the elements of its arrays that each reads.
type effects struct {
	// point stands for a draw: the unconstrained elements of the arrays, and then the other parameters. It is the
	// only input of the factors, and atDraw gives it in terms of the parameters.
	point, atDraw ad.Value
	// factors starts with the log density of each observation.
	factors ad.Value
	// reads has the elements that each factor reads, and readers the factors that read each element.
	reads, readers [][]int32
}

// newEffects returns nil if the model has no array whose elements could be integrated out one at a time.
func newEffects(s *subject, terms ad.Value) *effects {
	m := s.trace.Model
	if terms.DependsOn(model.Values(m.Discrete())...) { // drawn labels would follow their observations unnoticed
		return nil
	}
	rest := model.LogDensities(s.Weighted(make([]float64, s.Len())).Sites)
	isBound := m.Links(nil).IsBound
	arrays := model.Where(m.Continuous(), func(p *model.Var) bool {
		return p.Size() > 1 && p.Type.Form == stdlib.Elements && len(p.MovingBounds()) == 0 && !isBound[p] &&
			terms.DependsOn(p.Value) && !slices.ContainsFunc(m.Priors(p), mayHavePeaks) && isSparse(p, terms, rest)
	})
	if len(arrays) == 0 {
		return nil
	}
	var free, constrained, atDraw []ad.Value
	for _, p := range arrays {
		u := ad.Input(p.Size())
		x, logJacobian := p.Type.Constrain(u, p.Shape())
		free, constrained = append(free, u), append(constrained, x.Reshape(p.Shape()...))
		rest, atDraw = append(rest, logJacobian), append(atDraw, p.Type.Unconstrain(p.Value))
	}
	values := ad.Substitute(append(rest, terms), model.Values(arrays), constrained)
	e := &effects{readers: make([][]int32, ad.Concat(free...).Size())}
	e.split(values[len(rest)], values[:len(rest)], free)

	inputs := free
	for _, p := range m.Parameters {
		if !slices.Contains(arrays, p) {
			inputs, atDraw = append(inputs, p.Value), append(atDraw, p.Value)
		}
	}
	e.atDraw = ad.Concat(atDraw...)
	e.point = ad.Input(e.atDraw.Size())
	parts, offset := make([]ad.Value, len(inputs)), 0
	for k, x := range inputs {
		parts[k] = e.point.Part(offset, x.Shape()...)
		offset += x.Size()
	}
	e.factors = ad.Substitute([]ad.Value{e.factors}, inputs, parts)[0]
	return e
}

// mayHavePeaks reports whether a prior is a mixture, of which a grid round one mode would miss the rest.
func mayHavePeaks(s *model.Site) bool { return s.Mask.Valid() || s.Dist != nil && s.Dist.Latent }

// isSparse reports whether every factor reads few elements of p.
func isSparse(p *model.Var, terms ad.Value, rest []ad.Value) bool {
	var e effects
	e.readers = make([][]int32, p.Size())
	return e.split(terms, rest, []ad.Value{p.Value})
}

// split finds the factors: the terms, and those summands of the rest that read the inputs.
// It reports whether each reads few of their elements. If not, no element has any readers.
func (e *effects) split(terms ad.Value, rest, inputs []ad.Value) (sparse bool) {
	d := ad.NewDependence(append(slices.Clip(rest), terms), inputs)
	factors, sets := []ad.Value{terms}, make([]ad.ElementSet, terms.Size())
	for i := range sets {
		sets[i] = d.Reads(terms, i)
	}
	for _, x := range rest {
		for _, summand := range d.Summands(x) {
			if slices.ContainsFunc(summand.Reads, func(set ad.ElementSet) bool { return set != ad.Nothing }) {
				factors, sets = append(factors, summand.Value), append(sets, summand.Reads...)
			}
		}
	}
	e.factors, e.reads = ad.Concat(factors...), make([][]int32, len(sets))
	if slices.Contains(sets, ad.Everything) {
		return false
	}
	for factor, set := range sets {
		e.reads[factor] = d.Members(set)
		for _, element := range e.reads[factor] {
			e.readers[element] = append(e.readers[element], int32(factor))
		}
	}
	return true
}

// A unit is a fold with the effects that are integrated out for it.
type unit struct {
	fold     int
	elements []int32
	// factors lists all that read those, and the fold's own.
	factors []int
}

// units gives each fold the elements that it reads and that the fewest other folds do, if they are few.
// Any choice would be exact, and this one takes the effects that leaving the fold out moves most.
func (e *effects) units(folds [][]int) (units []unit) {
	sharers, read := make([]int, len(e.readers)), make([][]int32, len(folds))
	for k, fold := range folds {
		for _, i := range fold {
			read[k] = append(read[k], e.reads[i]...)
		}
		slices.Sort(read[k])
		read[k] = slices.Compact(read[k])
		for _, element := range read[k] {
			sharers[element]++
		}
	}
	for k, fold := range folds {
		fewest := mostSharers
		for _, element := range read[k] {
			fewest = min(fewest, sharers[element])
		}
		u := unit{k, model.Where(read[k], func(element int32) bool { return sharers[element] == fewest }), nil}
		if len(u.elements) == 0 || len(u.elements) > mostEffects {
			continue
		}
		u.factors = slices.Clone(fold)
		for _, element := range u.elements {
			for _, factor := range e.readers[element] {
				u.factors = append(u.factors, int(factor))
			}
		}
		slices.Sort(u.factors)
		u.factors = slices.Compact(u.factors)
		units = append(units, u)
	}
	return units
}

// colour divides units into sets that can be integrated side by side: alike in size, and with no factor in common.
func colour(units []unit) (sets [][]unit) {
	var taken []map[int]bool
	for _, u := range units {
		k := 0
		for k < len(sets) && (len(sets[k][0].elements) != len(u.elements) ||
			slices.ContainsFunc(u.factors, func(factor int) bool { return taken[k][factor] })) {
			k++
		}
		if k == len(sets) {
			sets, taken = append(sets, nil), append(taken, map[int]bool{})
		}
		sets[k] = append(sets[k], u)
		for _, factor := range u.factors {
			taken[k][factor] = true
		}
	}
	return sets
}

// sumsOver returns the sum of each unit's factors, in terms of the point and an input u for the units' elements.
// That has the first element of every unit, then the second, and so on. It leaves out the skipped factors.
func (e *effects) sumsOver(units []unit, u ad.Value, skipped map[int]bool) ad.Value {
	from, lists := model.Indices(model.Counting(0, e.point.Size())), make([][]int, len(units))
	for k, own := range units {
		for j, element := range own.elements {
			from[element] = int32(e.point.Size() + j*len(units) + k)
		}
		lists[k] = model.Where(own.factors, func(factor int) bool { return !skipped[factor] })
	}
	// A replacement may not read what it replaces, so a stand-in takes the place of the point in between.
	standIn := ad.Input(e.point.Size())
	total := ad.Substitute([]ad.Value{sums(e.factors, lists)}, []ad.Value{e.point}, []ad.Value{standIn})
	return ad.Substitute(total, []ad.Value{standIn}, []ad.Value{ad.Concat(e.point, u).Pick(nil, from, len(from))})[0]
}
