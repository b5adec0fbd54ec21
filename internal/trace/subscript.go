package trace

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// evalSubscript evaluates the index of one axis of x.
func evalSubscript(t *tracer, x value, base lang.Node, axis int, e lang.Expr) (v value, err error) {
	length, d := x.Array.Shape()[axis], x.axes.At(axis)
	if isTest(e) {
		return v, lang.Errorf(e, "a condition cannot serve as an index").
			WithHelp("to select elements, write [x[i] for i in 1:N if ...]; to drop rows, write keep in the data block")
	}
	if r, ok := e.(*lang.Range); ok {
		v, err = evalSlice(t, x, axis, r)
	} else {
		v, err = evalPositions(t, e, d)
	}
	switch {
	case err != nil:
		return v, err
	case v.ragged != nil && !d.IsLabelled():
		return v, nil
	case v.ragged != nil, !v.Array.IsSettled() && (length > maxCarriedChoices || t.block.noise(t) == nil):
		return v, errUnroll
	case !v.Array.IsSettled():
		t.carriedIndices = append(t.carriedIndices, carriedIndex{v.Array, length})
		return v, nil
	case !v.Array.IsConst():
		return v, checkChoice(v, e, length, t.masks > 0)
	case v.levels != nil && d.IsLabelled() && v.levels != d && !slices.Equal(v.levels.Labels, d.Labels):
		return v, lang.Errorf(e, "%s has one value for each label of %s, but %s holds labels of %s",
			model.Quoted(base), d.Index, model.Quoted(e), v.levels.Index)
	}
	if err := needWhole(v, e, "an index", t.gaps); err != nil {
		return v, err
	}
	return v, checkRange(v, e, length, x, base)
}

// A carriedIndex reads an earlier iteration of a loop that draws, and has been taken for a random choice.
type carriedIndex struct {
	positions ad.Value
	length    int
}

// needsChecks reports whether it has turned out to be data, or can leave its axis. Unrolling then finds any error.
func (c carriedIndex) needsChecks() bool {
	positions := ad.Settle(c.positions)[0]
	isOutside := func(k float64) bool { return !(k >= 1 && k <= float64(c.length) && isWhole(k)) }
	return positions.IsSettled() && (positions.IsConst() || slices.ContainsFunc(positions.WithInputsAt(0.5), isOutside))
}

func evalSlice(t *tracer, x value, axis int, r *lang.Range) (value, error) {
	whole := array(ad.Scalar(float64(x.Array.Shape()[axis])))
	whole.length = x.axes.At(axis).Plain()
	s, err := t.rangeOf(r, &whole)
	if err == nil {
		err = checkRunningSlice(x, r, s.ends[1])
	}
	if err == nil && s.ragged != nil {
		return s.raggedItems(t)
	}
	if err == nil && whole.length.IsRows() {
		s.items, err = t.statistics.sliceRows(r, s)
	}
	return s.items, err
}

// evalPositions evaluates an index that is no range, into an axis of the given Dim.
func evalPositions(t *tracer, e lang.Expr, d *model.Dim) (value, error) {
	v, err := t.evalRagged(e)
	if err != nil {
		return v, err
	}
	if !d.IsLabelled() { // in a[J], J is a label that new ones must not replace
		v = v.asExtent()
	}
	if d.IsRows() {
		v, err = t.statistics.indexRows(e, v)
		if err != nil {
			return v, err
		}
	}
	v, err = amongLabels(v, e, d)
	if err != nil {
		return v, err
	}
	return v, needArray(v, e)
}

// checkRange refuses an index of x that lies outside an axis of some length.
func checkRange(v value, e lang.Expr, length int, x value, base lang.Node) error {
	numbers := v.Array.Floats()
	i := slices.IndexFunc(numbers, func(k float64) bool { return k < 1 || k > float64(length) })
	if i < 0 {
		return nil
	}
	what, number := "the index is", model.FormatNumber(numbers[i])
	if subject := v.subject(e, i); subject != number {
		what = "the index " + subject + " is"
	}
	err := lang.Errorf(e, "%s %s, but it must be from 1 to %d: %s is %s",
		what, number, length, model.Quoted(base), x.describe())
	if v.origin != nil && v.origin.variable.column != nil && v.levels == nil {
		return err.WithHelp("if its values are codes and not positions, declare %s: index(J)[N]",
			v.origin.variable.name)
	}
	if numbers[i] < 1 {
		return err.WithHelp("indices start at 1, and the last element of x is x[len(x)]")
	}
	return err
}

// checkChoice refuses, as the index of an axis of some length, a continuous parameter, and a discrete one that can
// pass either end unless a condition guards it. Its prior would otherwise be cut short without a word.
func checkChoice(v value, e lang.Expr, length int, guarded bool) error {
	p := v.parameter()
	switch {
	case p != nil && !p.Type.Discrete:
		return lang.Errorf(e, "an index must be a whole number, but %s is a continuous parameter", model.Quoted(e))
	case p == nil || guarded:
		return nil
	}
	for sign, bound := range []ad.Value{p.Type.Lo, p.Type.Hi} {
		limits := model.BoundAt(bound, 2*sign-1, model.AllPositions(p.Shape()))
		for _, at := range model.Indices(v.origin.positions()) {
			if x := limits[at]; !math.IsInf(x, 0) && (x <= 0 || x >= float64(length+1)) {
				return lang.Errorf(e, "%s can be %s, but this index must be from 1 to %d",
					model.Quoted(e), model.FormatNumber(x), length).
					WithHelp("for a parameter that is 0 or 1, index by %s + 1; "+
						"to leave some values out, put the indexing under an if",
						model.Quoted(e))
			}
		}
	}
	return nil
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
