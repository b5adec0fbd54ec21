package model

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
)

func (t *tracer) eval(e lang.Expr) (v value, err error) {
	t.expressions++
	switch e := e.(type) {
	case *lang.Number:
		v = array(ad.Scalar(e.Value))
	case *lang.String:
		v.label = e
	case *lang.Name, *lang.Index:
		if v, err = t.reference(e); err == nil {
			v, err = t.present(v, e)
		}
	case *lang.Unary:
		v, err = t.unary(e)
	case *lang.Binary:
		v, err = t.binary(e)
	case *lang.Range:
		var s sequence
		if s, err = t.rangeOf(e, nil); s.ragged != nil {
			err = s.ragged
		}
		v = s.items
	case *lang.Call:
		if v, err = t.call(e); err != nil {
			v, err = t.evalByLength(e, err)
		}
	case *lang.List:
		var items []value
		if items, err = t.evalAll(e.Items); err == nil {
			v, err = listOf(items, e.Items)
		}
	case *lang.Comprehension:
		v, err = t.comprehension(e)
	}
	if err == nil && v.Array.Loop() != nil && t.frame.outgrownBy(v.Array.Size()) {
		err = errUnroll
	}
	return v, err
}

func (t *tracer) evalAll(list []lang.Expr) ([]value, error) {
	values := make([]value, len(list))
	for i, e := range list {
		var err error
		if values[i], err = t.eval(e); err != nil {
			return nil, err
		}
	}
	return values, nil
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
	err := lang.Errorf(e, "%s is %s, but a number or an array is needed here", quoted(e), v.describe())
	if v.label != nil {
		return err.WithHelp(`quotes are for labels, as in g == "a" or a["a"]; a parameter is named on the left of ~`)
	}
	if v.Dist != nil {
		return err.WithHelp("to give a name this distribution, write ~ in place of =; for its density, write logpdf(distribution, x)")
	}
	return err
}

// needData refuses a value that depends on parameters, where role must be known when the model is bound.
func (t *tracer) needData(x ad.Value, e lang.Node, role string) error {
	switch {
	case x.IsConst():
		return nil
	case !x.IsSettled():
		return errUnroll
	}
	return lang.Errorf(e, "%s must be fixed by the data, but %s depends on a parameter or a random draw", role, quoted(e))
}

// whole evaluates an expression that must be whole numbers, fixed by the data.
func (t *tracer) whole(e lang.Expr, role string) (value, error) {
	v, err := t.array(e)
	if err == nil {
		err = t.needWhole(v, e, role)
	}
	return v, err
}

func (t *tracer) needWhole(v value, e lang.Expr, role string) error {
	if err := t.needData(v.Array, e, role); err != nil {
		return err
	}
	numbers := v.Array.Floats()
	i := slices.IndexFunc(numbers, func(x float64) bool { return !isWhole(x) })
	switch {
	case i < 0:
		return nil
	case hasNaN(v.Array) && t.gaps != nil && len(*t.gaps) > 0:
		return t.missingError(e)
	}
	err := lang.Errorf(e, "%s is %s, but %s must be a whole number", v.subject(e, i), formatNumber(numbers[i]), role)
	if quotient, ok := e.(*lang.Binary); ok && quotient.Op == lang.Div {
		return err.WithHelp("/ does not round; write floor(%s)", quoted(e))
	}
	return err
}

// listOf stacks arrays of one shape, or collects distributions.
func listOf(items []value, sources []lang.Expr) (value, error) {
	if len(items) == 0 {
		return array(ad.Vector()), nil
	}
	var list value
	arrays := make([]ad.Value, len(items))
	for i, item := range items {
		list.order.rank = furthest(list.order.rank, item.rank())
		if items[0].Dist != nil && item.Dist != nil {
			list.Dists = append(list.Dists, item.Dist)
			continue
		}
		if items[0].Dist == nil {
			if err := needArray(item, sources[i]); err != nil {
				return value{}, err
			}
		}
		if arrays[i] = item.Array; items[0].Dist != nil || !slices.Equal(item.Array.Shape(), arrays[0].Shape()) {
			return value{}, lang.Errorf(sources[i], "the items of a list must have one shape, but the first is %s and item %d is %s",
				items[0].describe(), i+1, item.describe()).WithHelp("to join vectors end to end, write concat(a, b)")
		}
	}
	if list.Dists == nil {
		list.Array, list.axes = ad.Stack(arrays...), items[0].axesUnder(nil)
	}
	return list, nil
}
