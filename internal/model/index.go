package model

import (
	"cmp"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// maxChoices bounds the length of an axis that a parameter or a draw can index, since every choice is computed.
const maxChoices = 10_000

// reference evaluates a name or an indexed expression, without regard to missing values.
func (t *tracer) reference(e lang.Expr) (value, error) {
	base, indices := e, []lang.Expr(nil)
	if index, ok := e.(*lang.Index); ok {
		base, indices = index.X, index.Indices
	}
	var x value
	var read func(selection) (ad.Value, error)
	switch base := base.(type) {
	case *lang.Name:
		v := t.scope.find(base.Name)
		if v == nil {
			return t.functionValue(base)
		}
		if !v.value.Array.Valid() && v.owner != nil {
			return value{}, errUnroll
		}
		x, read = v.value, func(s selection) (ad.Value, error) { return t.read(v, s) }
		x.origin = &origin{variable: v}
	default:
		evaluate := t.eval
		if _, chained := base.(*lang.Index); chained {
			evaluate = t.reference
		}
		var err error
		if x, err = evaluate(base); err != nil {
			return x, err
		}
		read = func(s selection) (ad.Value, error) { return s.of(x.Array), nil }
	}
	switch {
	case x.Dists != nil && len(indices) == 1:
		v, err := t.distributionAt(x.Dists, base, indices)
		v.order.rank = x.order.rank
		return v, err
	case !x.Array.Valid() && indices == nil:
		return x, nil
	case !x.Array.Valid():
		return x, lang.Errorf(e, "%s is %s, which cannot be indexed", quoted(base), x.describe())
	}
	part, err := t.selectionOrChoice(x, base, indices)
	if err != nil {
		return x, err
	}
	v := value{axes: part.axes, levels: x.levels, factor: x.factor && len(part.shape) >= 2}
	v.rows, v.order = x.rows, x.order
	if !part.whole {
		v.rows, v.order = x.rowMap().of(part), orderFacts{rank: x.order.rank, window: part.window}
	}
	v.Array, err = choose(part, part.chosenBy, read)
	if v.Array = t.frame.narrow(v.Array); x.origin != nil && part.chosenBy == nil {
		if v.origin = x.origin; !part.whole {
			v.origin = &origin{x.origin.variable, func() ad.Value { return x.origin.positionsOf(part) }}
		}
	}
	return v, err
}

// choose reads a selection at every value of the indices that are not known, and picks among the results.
func choose(part selection, choices []choice, read func(selection) (ad.Value, error)) (ad.Value, error) {
	if len(choices) == 0 {
		return read(part)
	}
	c, result := choices[0], ad.Scalar(math.NaN()).Broadcast(part.shape...)
	for k := range c.length {
		item, err := choose(part, choices[1:], read)
		if err != nil {
			return item, err
		}
		result = ad.Where(c.index.Equal(ad.Scalar(float64(k+1))), item, result)
		part.index = slices.Clone(part.index)
		for i := range part.index {
			part.index[i] += int32(c.stride)
		}
	}
	return result, nil
}

func (t *tracer) distributionAt(list []*stdlib.Dist, base lang.Expr, indices []lang.Expr) (v value, err error) {
	part, err := t.selection(array(counting(0, len(list))), base, indices)
	switch {
	case err != nil:
	case part.loop != nil:
		err = errUnroll
	case len(part.shape) == 0:
		v.Dist = list[part.index[0]]
	default:
		for _, i := range part.indexIn(nil) {
			v.Dists = append(v.Dists, list[i])
		}
		if v.Dists == nil {
			err = lang.Errorf(indices[0], "this selects no distribution")
		}
	}
	return v, err
}

// selection evaluates indices that the data fixes.
func (t *tracer) selection(x value, base lang.Node, indices []lang.Expr) (selection, error) {
	s, err := t.selectionOrChoice(x, base, indices)
	if err == nil && s.chosenBy != nil {
		err = t.needData(s.chosenBy[0].index, s.chosenBy[0].at, "this index")
	}
	return s, err
}

func (t *tracer) selectionOrChoice(x value, base lang.Node, indices []lang.Expr) (s selection, err error) {
	shape := x.Array.Shape()
	if len(indices) > len(shape) {
		return s, lang.Errorf(indices[len(shape)], "too many indices: %s is %s", quoted(base), x.describe()).
			WithHelp("an array has one size for each index, and is declared like a: real[J] or M: real[J, K]")
	}
	if indices == nil {
		return selection{shape: shape, axes: x.axes, whole: true}, nil
	}
	subscripts, ends := make([]subscript, len(indices)), make([]int, len(indices))
	first := -1 // the first array among the indices, which the others pair with
	var values []value
	for axis, e := range indices {
		v, err := t.subscript(x, base, axis, e)
		if err != nil {
			return s, err
		}
		window, err := indexOrder(x, axis, e, v)
		if err != nil {
			return s, err
		}
		values, s.window = append(values, v), cmp.Or(s.window, window)
		_, isRange := e.(*lang.Range)
		if pairs := !isRange && v.Array.Rank() > 0; pairs && first >= 0 {
			if !slices.Equal(v.Array.Shape(), values[first].Array.Shape()) {
				return s, shapeError(e, values[first], indices[first], v, e)
			}
			ends[axis] = ends[first]
		} else {
			if pairs {
				first, s.paired = axis, true
			}
			s.shape, s.axes = append(s.shape, v.Array.Shape()...), append(s.axes, v.axesUnder(nil)[1:]...)
			ends[axis] = len(s.shape)
		}
		subscripts[axis] = subscript{positions: v.Array, stride: product(shape[axis+1:])}
		if !v.Array.IsConst() {
			s.chosenBy = append(s.chosenBy, choice{e, v.Array, shape[axis], subscripts[axis].stride})
			subscripts[axis].positions = ad.Scalar(1)
		}
		s.loop = deeper(s.loop, subscripts[axis].positions.Loop())
	}
	rest := shape[len(indices):]
	s.shape, s.axes = append(s.shape, rest...), append(s.axes, x.axesUnder(nil)[1+len(indices):]...)
	if s.loop != nil && t.frame.outgrownBy(s.size()) {
		return s, errUnroll
	}
	for axis := range subscripts {
		subscripts[axis].inner = product(s.shape[ends[axis]:])
	}
	s.fill(subscripts, product(rest))
	return s, s.spreadChoices(indices, ends)
}

// subscript evaluates the index of one axis of x.
func (t *tracer) subscript(x value, base lang.Node, axis int, e lang.Expr) (v value, err error) {
	length, named := x.Array.Shape()[axis], x.axis(axis)
	if isTest(e) {
		return v, lang.Errorf(e, "a condition cannot serve as an index").
			WithHelp("to select elements, write [x[i] for i in 1:N if ...]; to drop rows, write keep in the data block")
	}
	if r, ok := e.(*lang.Range); ok {
		if err := t.checkRunningSlice(x, r); err != nil {
			return v, err
		}
		var s sequence
		if s, err = t.rangeOf(r, &length); s.ragged != nil {
			err = s.ragged
		}
		if v = s.items; err == nil && v.Array.Size() == length {
			v.axes = []*size{named}
		}
	} else if v, err = t.eval(e); err == nil {
		if v, err = amongLabels(v, e, named); err == nil {
			err = needArray(v, e)
		}
	}
	switch {
	case err != nil:
		return v, err
	case !v.Array.IsSettled():
		return v, errUnroll
	case !v.Array.IsConst():
		return v, cmp.Or(t.needDiscrete(v, e), t.checkIndexRange(v, e, length))
	case v.levels != nil && named != nil && named.labels != nil && v.levels != named && !slices.Equal(v.levels.labels, named.labels):
		return v, lang.Errorf(e, "%s has one value for each label of %s, but %s holds labels of %s", quoted(base), named.index.name, quoted(e), v.levels.index.name)
	}
	if err := t.needWhole(v, e, "an index"); err != nil {
		return v, err
	}
	numbers := v.Array.Floats()
	if i := slices.IndexFunc(numbers, func(k float64) bool { return k < 1 || k > float64(length) }); i >= 0 {
		what := "the index is"
		if subject := v.subject(e, i); subject != formatNumber(numbers[i]) {
			what = "the index " + subject + " is"
		}
		err := lang.Errorf(e, "%s %s, but it must be from 1 to %d: %s is %s", what, formatNumber(numbers[i]), length, quoted(base), x.describe())
		if v.origin != nil && v.origin.variable.column != nil && v.levels == nil {
			return v, err.WithHelp("if its values are codes and not positions, declare %s: index(J)[N]", v.origin.variable.name)
		}
		if numbers[i] < 1 {
			return v, err.WithHelp("indices start at 1, and the last element of x is x[len(x)]")
		}
		return v, err
	}
	return v, nil
}

// isTest reports whether e is written as a condition, so that it can only be 0 or 1.
func isTest(e lang.Expr) bool {
	switch e := e.(type) {
	case *lang.Unary:
		return e.Op == lang.Not
	case *lang.Binary:
		return isComparison(e.Op) || e.Op == lang.And || e.Op == lang.Or
	}
	return false
}

// needDiscrete refuses, as an index, a continuous parameter or a missing value.
func (t *tracer) needDiscrete(v value, e lang.Expr) error {
	if v.origin != nil && v.origin.variable.parameter != nil && !v.origin.variable.parameter.set.Discrete {
		return lang.Errorf(e, "an index must be a whole number, but %s is a continuous parameter", quoted(e))
	}
	return nil
}
