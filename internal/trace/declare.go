package trace

import (
	"fmt"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A declared is a type with its bounds and sizes evaluated.
type declared struct {
	set   stdlib.Constraint
	shape []int
	axes  model.Axes
}

// length evaluates one size of a declaration.
func (t *tracer) length(e lang.Expr) (int, *model.Dim, error) {
	v, err := t.extent(e, "a size")
	if err != nil {
		return 0, nil, err
	}
	n, fixed := v.Array.Float()
	if !fixed || v.Array.Rank() > 0 || n < 0 {
		return 0, nil, lang.Errorf(e, "a size must be one number, 0 or more, but %s is not", model.Quoted(e))
	}
	return int(min(n, ad.MaxSize+1)), v.dim(), nil
}

// sizesOf returns the size of each axis of a type. A matrix form gives its last size twice.
func sizesOf(typ *lang.Type) []lang.Expr {
	if set, _ := stdlib.Type(typ.Name); set.Axes() == 2 {
		return append(slices.Clone(typ.Sizes), typ.Sizes[len(typ.Sizes)-1])
	}
	return typ.Sizes
}

func (t *tracer) declared(typ *lang.Type) (d declared, err error) {
	d.set, _ = stdlib.Type(typ.Name)
	for _, e := range sizesOf(typ) {
		n, dim, err := t.length(e)
		if err != nil {
			return d, err
		}
		d.shape, d.axes = append(d.shape, n), append(d.axes, dim)
	}
	n := model.Product(d.shape...) // refuses a huge array before anything is allocated
	switch last := len(d.shape) - 1; {
	case t.place == lang.InPrior && n > maxSaved:
		return d, tooManySaved(typ, n)
	case d.set.Form.IsOrdered() && lacksOrder(d.axes[last].Root()):
		return d, orderError(typ, d.axes[last].Root(), "ranks them")
	case d.set.Axes() > 0 && d.shape[last] == 0:
		return d, lang.Errorf(typ, "a %s needs at least one element", typ.Name)
	case typ.Name == "index" || len(typ.Args) != 2:
		return d, nil
	}
	return d, d.evalBounds(t, typ)
}

func (d *declared) evalBounds(t *tracer, typ *lang.Type) error {
	for i, bound := range []*ad.Value{&d.set.Lo, &d.set.Hi} {
		v, err := t.array(typ.Args[i])
		if err != nil {
			return err
		}
		if v.Array.Rank() > 0 && !slices.Equal(v.Array.Shape(), d.shape) {
			return lang.Errorf(typ.Args[i], "shapes differ: the bound %s is %s and the declaration is %s",
				model.Quoted(typ.Args[i]), v.describe(), d.axes.Describe(d.shape))
		}
		if d.set.Discrete { // as in int(1, N), which holds positions
			v = v.asExtent()
		}
		*bound = v.Array
	}
	if slices.Contains(d.set.Lo.LessEqual(d.set.Hi).Floats(), 0) {
		return lang.Errorf(typ, "the lower bound must not be above the upper bound")
	}
	return nil
}

// distribution evaluates the right side of a ~.
func (t *tracer) distribution(e lang.Expr) (value, error) {
	v, err := t.eval(e)
	if err != nil {
		return v, err
	}
	if v.Dist == nil {
		return v, lang.Errorf(e, "the right side of ~ must be a distribution, but %s is %s",
			model.Quoted(e), v.describe()).
			WithHelp("to define a value, write = in place of ~; a regression is written y ~ normal(a + b * x, sigma)")
	}
	if v.Dist.Weights.Valid() && t.place != lang.InLikelihood && t.place != lang.InPredict {
		return v, lang.Errorf(e, "only observations can be weighted")
	}
	return v, refuseRank(v)
}

// needFit refuses an outcome whose shape does not go with its distribution.
func needFit(left lang.Node, shape []int, axes model.Axes, e lang.Expr, d value) error {
	if d.Dist.Fits(shape) {
		return nil
	}
	outcome := d.axes.Describe(d.Dist.Shape)
	switch _, isKnown := d.Dist.OwnShape(); {
	case d.Dist.LeastLength > 0:
		outcome = fmt.Sprintf("vectors of at least %d", d.Dist.LeastLength)
	case isKnown:
	case !d.Dist.Sequential:
		outcome = "square matrices"
	case len(d.Dist.Shape) > d.Dist.Event:
		outcome = fmt.Sprintf("%d series, one for each set of its arguments", d.Dist.Shape[0])
	default:
		outcome = "a series"
	}
	err := lang.Errorf(e, "shapes differ: %s is %s, but %s gives %s",
		model.Quoted(left), axes.Describe(shape), model.Quoted(e), outcome)
	if d.Dist.ShapeHelp != "" {
		return err.WithHelp("%s", d.Dist.ShapeHelp)
	}
	if len(d.axes) == 1 && d.axes[0].Indexes(shape) {
		return err.WithHelp("to give each row its own group's value, index by [%s]", d.axes[0].Index)
	}
	if len(shape) == 2 && d.Dist.Event == 0 && slices.Equal(d.Dist.Shape, shape[1:]) {
		return err.WithHelp("to repeat a vector v in every row, write rows(v, %d)", shape[0])
	}
	return err
}

// checkSides judges the two sides of a ~ together.
func checkSides(leftAt lang.Node, left value, distAt lang.Expr, d value) error {
	if err := needFit(leftAt, left.Array.Shape(), left.axes, distAt, d); err != nil {
		return err
	}
	return checkTildeOrder(leftAt, left, d)
}

// undeclared returns the type that a name takes from its distribution alone.
func undeclared(name *lang.Name, d value) (declared, error) {
	shape, isKnown := d.Dist.OwnShape()
	if !isKnown {
		return declared{}, lang.Errorf(name, "%s does not say how large %s is", d.Dist.Name, name.Name).
			WithHelp("give it a type, as in %s: %s[K] ~ ...", name.Name, d.Dist.Support.Form)
	}
	return declared{set: stdlib.Constraint{Discrete: d.Dist.Support.Discrete}, shape: shape, axes: d.axes}, nil
}

// setAt returns the set that the elements at some positions lie in, given that of their whole array.
func setAt(set stdlib.Constraint, positions ad.Value) stdlib.Constraint {
	for _, bound := range []*ad.Value{&set.Lo, &set.Hi} {
		if bound.Rank() > 0 {
			*bound = pick(*bound, positions)
		}
	}
	return set
}

// pick returns the elements of x at some positions.
func pick(x, positions ad.Value) ad.Value {
	return x.Pick(positions.Loop(), model.Indices(positions), positions.Shape()...)
}

// spansForm reports whether a part of a parameter consists of whole vectors or matrices of its form.
func spansForm(p *model.Var, part []int) bool {
	tied := p.Type.Axes()
	return len(part) >= tied && slices.Equal(part[len(part)-tied:], p.Shape()[len(p.Shape())-tied:])
}
