package trace

import (
	"cmp"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// maxChoices bounds the length of an axis that a parameter or a draw can index, since every choice is computed.
const maxChoices = 10_000

// maxCarriedChoices bounds it for the state of a chain that a loop draws, past which unrolling is as good.
const maxCarriedChoices = 100

// reference evaluates a name or an indexed expression, without regard to missing values.
func (t *tracer) reference(e lang.Expr) (value, error) {
	base, indices := e, []lang.Expr(nil)
	if index, ok := e.(*lang.Index); ok {
		base, indices = index.X, index.Indices
	}
	x, read, err := indexed(t, base)
	switch {
	case err != nil:
		return x, err
	case x.ragged != nil && indices == nil:
		x.origin = nil
		return x, nil
	case x.ragged != nil:
		return x, errUnroll
	case x.Dists != nil && len(indices) == 1:
		return distributionAt(t, x, base, indices)
	case !x.Array.Valid() && indices == nil:
		return x, nil
	case !x.Array.Valid():
		return x, lang.Errorf(e, "%s is %s, which cannot be indexed", model.Quoted(base), x.describe())
	}
	part, err := t.selectionOrChoice(x, base, indices)
	if err != nil {
		return x, err
	}
	if part.ragged != nil {
		return t.raggedPart(x, part, read)
	}
	v := x
	if !part.whole {
		v = value{axes: part.axes, levels: x.levels, factor: x.factor && len(part.shape) >= 2}
		v.rows, v.order = part.rowsIn(x.rowMap()), orderFacts{rank: x.order.rank, window: part.window}
		v.weights, v.column = x.weights.in(part), cmp.Or(part.column, x.column)
		if x.newTotal.Valid() && part.chosenBy == nil {
			v.newTotal = part.of(x.newTotal)
		}
		if x.origin != nil && part.chosenBy == nil {
			v.origin = &origin{x.origin.variable, func() ad.Value { return x.origin.positionsOf(part) }}
		}
	}
	v.Array, err = choose(part, part.chosenBy, read)
	v.Array = t.region.narrow(v.Array)
	return v, err
}

// indexed evaluates what stands before any indices. A variable is read only in the part that they select.
func indexed(t *tracer, base lang.Expr) (x value, read func(selection) (ad.Value, error), err error) {
	read = func(s selection) (ad.Value, error) { return s.of(x.Array), nil }
	switch base := base.(type) {
	case *lang.Name:
		v := t.scope.find(base.Name)
		if v == nil {
			x.function = t.functionNamed(base.Name)
			if x.function == nil {
				err = lang.Errorf(base, "%s has no value yet", base.Name).
					WithHelp("define it above the statement that uses it")
			}
			return x, read, err
		}
		if !v.value.Array.Valid() && v.owner != nil || isRagged(v.value) && v.loops < t.raggedLoop {
			return x, read, errUnroll
		}
		x = v.value
		t.statistics.read(x)
		if v.given != nil && t.asksGaps {
			x.Array = asGiven(v)
			return x, read, nil
		}
		if v.owner != nil {
			x.length, x.count = nil, nil
		}
		x.origin = &origin{variable: v}
		return x, func(s selection) (ad.Value, error) { return t.read(v, s) }, nil
	case *lang.Index:
		x, err = t.reference(base)
	default:
		x, err = t.eval(base)
	}
	return x, read, err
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

func distributionAt(t *tracer, x value, base lang.Expr, indices []lang.Expr) (v value, err error) {
	list := x.Dists
	v.order.rank = x.order.rank
	part, err := t.selection(array(model.Counting(0, len(list))), base, indices)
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
	if slices.Equal(v.Shape(), x.Shape()) {
		v.axes = x.axes
	}
	return v, err
}

// selection evaluates indices that the data fixes.
func (t *tracer) selection(x value, base lang.Node, indices []lang.Expr) (selection, error) {
	s, err := t.selectionOrChoice(x, base, indices)
	if err == nil && s.ragged != nil {
		err = errUnroll
	}
	if err == nil && s.chosenBy != nil {
		err = needData(s.chosenBy[0].index, s.chosenBy[0].at, "this index")
	}
	return s, err
}

func (t *tracer) selectionOrChoice(x value, base lang.Node, indices []lang.Expr) (s selection, err error) {
	shape := x.Array.Shape()
	if len(indices) > len(shape) {
		return s, lang.Errorf(indices[len(shape)], "too many indices: %s is %s", model.Quoted(base), x.describe()).
			WithHelp("an array has one size for each index, and is declared like a: real[J] or M: real[J, K]")
	}
	if indices == nil {
		return selection{shape: shape, axes: x.axes, whole: true}, nil
	}
	subscripts, ends := make([]subscript, len(indices)), make([]int, len(indices))
	first := -1 // the first array among the indices, which the others pair with
	var values []value
	for axis, e := range indices {
		v, err := evalSubscript(t, x, base, axis, e)
		if err != nil {
			return s, err
		}
		window, err := indexOrder(x, axis, e, v)
		if err != nil {
			return s, err
		}
		v, column := pickBases(x.axes.At(axis), e, v)
		values, s.window, s.column = append(values, v), cmp.Or(s.window, window), cmp.Or(s.column, column)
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
		subscripts[axis] = subscript{positions: v.Array, stride: model.Product(shape[axis+1:]...)}
		switch {
		case v.ragged != nil && s.ragged != nil:
			return s, errUnroll
		case v.ragged != nil:
			s.ragged = &raggedIndex{*v.ragged, shape[axis], subscripts[axis].stride}
			subscripts[axis].positions = ad.Scalar(1)
		case !v.Array.IsConst():
			s.chosenBy = append(s.chosenBy, choice{e, v.Array, shape[axis], subscripts[axis].stride})
			subscripts[axis].positions = ad.Scalar(1)
		}
		s.loop = deeper(s.loop, subscripts[axis].positions.Loop())
	}
	rest := shape[len(indices):]
	s.shape, s.axes = append(s.shape, rest...), append(s.axes, x.axesUnder(nil)[1+len(indices):]...)
	if s.loop != nil && t.region.outgrownBy(s.size()) {
		return s, errUnroll
	}
	for axis := range subscripts {
		subscripts[axis].inner = model.Product(s.shape[ends[axis]:]...)
	}
	s.fill(subscripts, model.Product(rest...))
	return s, s.spreadChoices(indices, ends)
}
