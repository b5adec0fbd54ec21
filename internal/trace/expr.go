package trace

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

func (t *tracer) eval(e lang.Expr) (value, error) {
	if t.statistics != nil {
		return t.statistics.eval(e)
	}
	return unlessRagged(t.compute(e))
}

// compute is eval on the rows at hand, with no regard to statistics. Its result may be ragged.
func (t *tracer) compute(e lang.Expr) (v value, err error) {
	t.expressions++
	switch e := e.(type) {
	case *lang.Number:
		v = array(ad.Scalar(e.Value))
	case *lang.String:
		v.label = e
	case *lang.Name, *lang.Index:
		v, err = t.reference(e)
		if err == nil {
			v, err = present(t, v, e)
		}
	case *lang.Unary:
		v, err = t.unary(e)
	case *lang.Binary:
		v, err = t.binary(e)
	case *lang.Range:
		var s sequence
		s, err = t.rangeOf(e, nil)
		v = s.items
		if s.ragged != nil {
			v, err = s.raggedItems(t)
		}
	case *lang.Call:
		v, err = t.call(e)
		if err != nil {
			v, err = evalByLength(t, e, err)
		}
	case *lang.List:
		v, err = t.list(e)
	case *lang.Comprehension:
		v, err = t.comprehension(e)
	}
	isStray := v.ragged == nil && v.Array.IsElement()
	if err == nil && (isStray || v.Array.Loop() != nil && t.region.outgrownBy(v.Array.Size())) {
		err = errUnroll
	}
	return v, err
}

// array evaluates an expression that must be a number or an array.
func (t *tracer) array(e lang.Expr) (value, error) {
	v, err := t.eval(e)
	if err == nil {
		err = needArray(v, e)
	}
	return v, err
}

func needArray(v value, e lang.Node) error {
	if v.Array.Valid() {
		return nil
	}
	err := lang.Errorf(e, "%s is %s, but a number or an array is needed here", model.Quoted(e), v.describe())
	if v.label != nil {
		return err.WithHelp(`quotes are for labels, as in g == "a" or a["a"]; a parameter is named on the left of ~`)
	}
	if v.Dist != nil {
		return err.WithHelp("to give a name this distribution, write ~ in place of =; " +
			"for its density, write logpdf(distribution, x)")
	}
	return err
}

// needData refuses a value that depends on parameters, where role must be known when the model is bound.
func needData(x ad.Value, e lang.Node, role string) error {
	switch {
	case x.IsConst():
		return nil
	case !x.IsSettled():
		return errUnroll
	}
	return lang.Errorf(e, "%s must be fixed by the data, but %s depends on a parameter or a random draw",
		role, model.Quoted(e))
}

// extent evaluates a size or the end of a range, which must be a whole number that the data fixes.
func (t *tracer) extent(e lang.Expr, role string) (value, error) {
	v, err := t.array(e)
	if err != nil {
		return v, err
	}
	v = v.asExtent()
	return v, needWhole(v, e, role, t.gaps)
}

func needWhole(v value, e lang.Expr, role string, gaps *[]value) error {
	if err := needData(v.Array, e, role); err != nil {
		return err
	}
	numbers := v.Array.Floats()
	i := slices.IndexFunc(numbers, func(x float64) bool { return !isWhole(x) })
	switch {
	case i < 0:
		return nil
	case model.HasNaN(v.Array) && gaps != nil && len(*gaps) > 0:
		return missingError(e, gaps)
	}
	err := lang.Errorf(e, "%s is %s, but %s must be a whole number",
		v.subject(e, i), model.FormatNumber(numbers[i]), role)
	if quotient, ok := e.(*lang.Binary); ok && quotient.Op == lang.Div {
		return err.WithHelp("/ does not round; write floor(%s)", model.Quoted(e))
	}
	return err
}

func (t *tracer) list(e *lang.List) (value, error) {
	items := make([]value, len(e.Items))
	for i, item := range e.Items {
		var err error
		items[i], err = t.eval(item)
		if err != nil {
			return value{}, err
		}
	}
	return listOf(items, e.Items)
}

// listOf stacks arrays of one shape, or collects distributions.
func listOf(items []value, sources []lang.Expr) (value, error) {
	if len(items) == 0 {
		return array(ad.Vector()), nil
	}
	var list value
	arrays, first := make([]ad.Value, len(items)), items[0]
	for i, item := range items {
		list.order.rank = furthest(list.order.rank, item.rank())
		if first.Dist != nil && item.Dist != nil {
			if len(item.Dist.Shape) > len(list.Shape()) ||
				list.axes == nil && slices.Equal(item.Dist.Shape, list.Shape()) {
				list.axes = item.axes
			}
			list.Dists = append(list.Dists, item.Dist)
			continue
		}
		if first.Dist == nil {
			if err := needArray(item, sources[i]); err != nil {
				return value{}, err
			}
		}
		if first.Dist != nil || !slices.Equal(item.Array.Shape(), first.Array.Shape()) {
			return value{}, lang.Errorf(sources[i],
				"the items of a list must have one shape, but the first is %s and item %d is %s",
				first.describe(), i+1, item.describe()).WithHelp("to join vectors end to end, write concat(a, b)")
		}
		arrays[i], first.axes = item.Array, first.axes.Merged(item.axes)
	}
	if list.Dists == nil {
		list.Array, list.axes = ad.Stack(arrays...), first.axesUnder(nil)
	}
	return list, nil
}
