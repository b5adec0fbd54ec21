package trace

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

func (t *tracer) unary(e *lang.Unary) (value, error) {
	if e.Op == lang.Not {
		x, err := t.condition(e.X)
		if err != nil {
			return x, err
		}
		v := array(model.Not(x.Array)).shapedLike(x)
		v.order = x.order
		return v, nil
	}
	x, err := t.evalRagged(e.X)
	if err == nil {
		err = needArray(x, e.X)
	}
	if err != nil {
		return x, err
	}
	return t.elementwise([]value{x}, func() (value, error) {
		v := array(x.Array.Neg()).shapedLike(x)
		v.order, v.weights = x.order, x.weights
		v.order.rank = x.rank().computedAt(e)
		return v.fromSizes(func(x ...ad.Value) ad.Value { return x[0].Neg() }, x), nil
	})
}

func (t *tracer) binary(e *lang.Binary) (value, error) {
	a, b, err := evalOperands(t, e)
	if err != nil {
		return value{}, err
	}
	a, b = t.statistics.meet(e, e.Op, a, b)
	v, err := t.elementwise([]value{a, b}, func() (value, error) { return operate(t, e, a, b) })
	if err != nil {
		return v, err
	}
	// A sum that is divided by its count is a statistic, and no longer a size.
	scalesStatistic := (e.Op == lang.Mul || e.Op == lang.Div) && a.owes().with(b.owes()).statistic != noStatistic
	if e.Op != lang.MatMul && !isTest(e) && !scalesStatistic {
		v = v.fromSizes(func(x ...ad.Value) ad.Value { return arithmetic(e.Op, x[0], x[1]) }, a, b)
	}
	v.weights, err = t.weighting.operate(e, a, b, v)
	if err != nil {
		return v, err
	}
	v.order, err = binaryOrder(e, a, b)
	return v, err
}

func operate(t *tracer, e *lang.Binary, a, b value) (value, error) {
	switch {
	case e.Op == lang.MatMul:
		return matrixProduct(e, a, b)
	case a.Array.Rank() > 0 && b.Array.Rank() > 0 && !slices.Equal(a.Array.Shape(), b.Array.Shape()):
		return value{}, shapeError(e, a, e.X, b, e.Y)
	case e.Op == lang.Mul && a.Array.Rank() == 2 && b.Array.Rank() == 2 && (a.factor || b.factor):
		return value{}, lang.Errorf(e,
			"* multiplies element by element, which is rarely meant for a diagonal matrix or a Cholesky factor").
			WithHelp("for the matrix product, write %s @ %s", model.Quoted(e.X), model.Quoted(e.Y))
	}
	x := arithmetic(e.Op, a.Array, b.Array)
	if isComparison(e.Op) || e.Op == lang.Mod {
		t.noteStep(x)
	}
	if e.Op == lang.Mod {
		t.notePhase(a.Array, b.Array)
	}
	if t.gaps != nil && (model.HasNaN(a.Array) || model.HasNaN(b.Array)) && e.Op != lang.And {
		// What is compared with a missing value is missing too.
		x = ad.Where(model.IsNaN(a.Array).Max(model.IsNaN(b.Array)), ad.Scalar(math.NaN()), x)
	}
	return array(x).shapedLike(a, b), nil
}

func evalOperands(t *tracer, e *lang.Binary) (a, b value, err error) {
	if e.Op == lang.And || e.Op == lang.Or {
		return conditions(t, e)
	}
	a, err = t.evalRagged(e.X)
	if err != nil {
		return a, b, err
	}
	b, err = t.evalRagged(e.Y)
	if err != nil {
		return a, b, err
	}
	if isComparison(e.Op) {
		a, err = amongLabels(a, e.X, b.levels)
		if err == nil {
			b, err = amongLabels(b, e.Y, a.levels)
		}
		if err == nil && a.levels != nil && b.levels != nil && !slices.Equal(a.levels.Labels, b.levels.Labels) {
			err = lang.Errorf(e, "%s and %s have different labels, so their positions cannot be compared",
				model.Quoted(e.X), model.Quoted(e.Y)).
				WithHelp("declare both with one size, as index(%s)", a.levels.Name)
		}
	}
	if err == nil && e.Op == lang.Mul && (a.Dist != nil || b.Dist != nil) {
		err = lang.Errorf(e, "a distribution cannot be multiplied").
			WithHelp("to weigh several, write mixture([w1, w2], [d1, d2]); to scale one, change its arguments")
	}
	if err == nil {
		err = needArray(a, e.X)
	}
	if err == nil {
		err = needArray(b, e.Y)
	}
	return a, b, err
}

func isComparison(op lang.Op) bool {
	return slices.Contains([]lang.Op{
		lang.Equal, lang.NotEqual, lang.Less, lang.LessEqual, lang.Greater, lang.GreaterEqual,
	}, op)
}

// conditions evaluates both sides of and or or. A fault on the right does not
// count if the left decides, as in t > 1 and y[t - 1] > 0.
func conditions(t *tracer, e *lang.Binary) (a, b value, err error) {
	a, err = t.condition(e.X)
	if err != nil {
		return a, b, err
	}
	b, err = t.condition(e.Y)
	if err != nil && a.Array.Rank() == 0 && a.Array.IsConst() && t.ctx.Err() == nil {
		if holds, fixed := a.Array.Float(); !fixed && a.Array.Loop() != nil {
			b, err = rightSide(t, e, a.Array)
		} else if fixed && (holds == 1) == (e.Op == lang.Or) {
			return a, a, nil
		}
	}
	return a, b, err
}

// rightSide evaluates the right side of and or or only in the iterations that the left leaves open, and is 0 in the
// others.
func rightSide(t *tracer, e *lang.Binary, left ad.Value) (b value, err error) {
	if model.HasNaN(left) {
		return b, errUnroll
	}
	if e.Op == lang.Or {
		left = model.Not(left)
	}
	open, decided := branches(t.region.loop, left)
	err = t.inRegion(&region{loop: open, branch: true}, nil, func() (err error) {
		b, err = t.condition(e.Y)
		return err
	})
	if err != nil {
		return b, err
	}
	return array(interleave([]*ad.Loop{open, decided}, b.Array, ad.Scalar(0).Broadcast(b.Array.Shape()...))), nil
}

// arithmetic applies an elementwise operator to shapes that fit.
func arithmetic(op lang.Op, a, b ad.Value) ad.Value {
	switch op {
	case lang.Add:
		return a.Add(b)
	case lang.Sub:
		return a.Sub(b)
	case lang.Mul:
		return a.Mul(b)
	case lang.Div:
		return a.Div(b)
	case lang.Mod:
		return stdlib.Mod(a, b)
	case lang.Pow:
		return stdlib.Pow(a, b)
	case lang.Equal:
		return a.Equal(b)
	case lang.NotEqual:
		return model.Not(a.Equal(b))
	case lang.Less:
		return a.Less(b)
	case lang.LessEqual:
		return a.LessEqual(b)
	case lang.Greater:
		return b.Less(a)
	case lang.GreaterEqual:
		return b.LessEqual(a)
	case lang.And:
		return a.MulZ(b)
	}
	return a.Max(b)
}

func matrixProduct(e *lang.Binary, a, b value) (value, error) {
	x, y := a.Array, b.Array
	if x.Rank() < 1 || x.Rank() > 2 || y.Rank() < 1 || y.Rank() > 2 {
		return value{}, lang.Errorf(e, "@ multiplies matrices and vectors, but %s is %s and %s is %s",
			model.Quoted(e.X), a.describe(), model.Quoted(e.Y), b.describe()).
			WithHelp("to multiply by a number, write *")
	}
	if x.Shape()[x.Rank()-1] != y.Shape()[0] {
		return value{}, lang.Errorf(e, "shapes do not fit a matrix product: %s is %s and %s is %s",
			model.Quoted(e.X), a.describe(), model.Quoted(e.Y), b.describe()).
			WithHelp("the last size on the left must equal the first on the right")
	}
	product := array(x.MatMul(y))
	if x.Rank() == 2 {
		product.axes = append(product.axes, a.axes.At(0))
	}
	if y.Rank() == 2 {
		product.axes = append(product.axes, b.axes.At(1))
	}
	return product, nil
}

// shapeError reports two values that had to have one shape.
func shapeError(at lang.Node, a value, ea lang.Node, b value, eb lang.Node) error {
	err := lang.Errorf(at, "shapes differ: %s is %s and %s is %s",
		model.Quoted(ea), a.describe(), model.Quoted(eb), b.describe())
	for range 2 {
		x, y := a.Array, b.Array
		if x.Rank() == 1 && y.Rank() == 1 && a.axes.At(0).Indexes(y.Shape()) {
			return err.WithHelp("to give each row its own group's value, write %s[%s]",
				model.Quoted(ea), a.axes[0].Index)
		}
		if x.Rank() == 2 && y.Rank() == 1 && x.Shape()[1] == y.Size() {
			return err.WithHelp(
				"for the matrix product, write %s @ %s; to repeat the vector in every row, write rows(%[2]s, %d)",
				model.Quoted(ea), model.Quoted(eb), x.Shape()[0])
		}
		a, b, ea, eb = b, a, eb, ea
	}
	return err
}
