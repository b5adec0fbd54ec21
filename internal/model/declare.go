package model

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A declared is a type with its bounds and sizes evaluated.
type declared struct {
	set   stdlib.Constraint
	shape []int
	axes  []*size
}

// namedSize returns the size that an expression names, if it is one.
func (t *tracer) namedSize(e lang.Expr) *size {
	if name, ok := e.(*lang.Name); ok {
		if v := t.scope.find(name.Name); v != nil {
			return v.size
		}
	}
	return nil
}

// length evaluates one size of a declaration.
func (t *tracer) length(e lang.Expr) (int, error) {
	v, err := t.whole(e, "a size")
	if err != nil {
		return 0, err
	}
	n, fixed := v.Array.Float()
	if !fixed || v.Array.Rank() > 0 || n < 0 {
		return 0, lang.Errorf(e, "a size must be one number, 0 or more, but %s is not", quoted(e))
	}
	return int(min(n, ad.MaxSize+1)), nil
}

// sizesOf returns the size of each axis of a type. A matrix form gives its last size twice.
func sizesOf(typ *lang.Type) []lang.Expr {
	if set, _ := stdlib.Type(typ.Name); set.Axes() == 2 {
		return append(slices.Clone(typ.Sizes), typ.Sizes[len(typ.Sizes)-1])
	}
	return typ.Sizes
}

func (t *tracer) declared(typ *lang.Type) (d declared, err error) {
	if err := t.checkTypeOrder(typ); err != nil {
		return d, err
	}
	for _, e := range sizesOf(typ) {
		n, err := t.length(e)
		if err != nil {
			return d, err
		}
		d.shape, d.axes = append(d.shape, n), append(d.axes, t.namedSize(e))
	}
	n := product(d.shape) // refuses a huge array before anything is allocated
	if _, isParameter := t.block.(priorBlock); isParameter && n > maxSaved {
		return d, tooManySaved(typ, n)
	}
	if d.set, _ = stdlib.Type(typ.Name); d.set.Axes() > 0 && d.shape[len(d.shape)-1] == 0 {
		return d, lang.Errorf(typ, "a %s needs at least one element", typ.Name)
	}
	if typ.Name == "index" || len(typ.Args) != 2 {
		return d, nil
	}
	for i, bound := range []*ad.Value{&d.set.Lo, &d.set.Hi} {
		v, err := t.array(typ.Args[i])
		if err != nil {
			return d, err
		}
		if v.Array.Rank() > 0 && !slices.Equal(v.Array.Shape(), d.shape) {
			return d, lang.Errorf(typ.Args[i], "shapes differ: the bound %s is %s and the declaration is %s", quoted(typ.Args[i]), v.describe(), describeShape(d.shape, d.axes))
		}
		*bound = v.Array
	}
	if slices.Contains(d.set.Lo.LessEqual(d.set.Hi).Floats(), 0) {
		return d, lang.Errorf(typ, "the lower bound must not be above the upper bound")
	}
	return d, nil
}

// distribution evaluates the right side of a ~.
func (t *tracer) distribution(e lang.Expr) (value, error) {
	v, err := t.eval(e)
	if err == nil && v.Dist == nil {
		err = lang.Errorf(e, "the right side of ~ must be a distribution, but %s is %s", quoted(e), v.describe()).
			WithHelp("to define a value, write = in place of ~; a regression is written y ~ normal(a + b * x, sigma)")
	}
	if err == nil {
		err = refuseRank(v)
	}
	return v, err
}

// needFit refuses an outcome whose shape does not go with its distribution.
func needFit(left lang.Node, shape []int, axes []*size, e lang.Expr, d value) error {
	if d.Dist.Fits(shape) {
		return nil
	}
	outcome := describeShape(d.Dist.Shape, d.axes)
	if slices.Contains(d.Dist.Shape, -1) {
		outcome = "square matrices"
	}
	err := lang.Errorf(e, "shapes differ: %s is %s, but %s gives %s", quoted(left), describeShape(shape, axes), quoted(e), outcome)
	if len(d.axes) == 1 && d.axes[0] != nil && d.axes[0].index != nil && slices.Equal(d.axes[0].index.value.Array.Shape(), shape) {
		return err.WithHelp("to give each row its own group's value, index by [%s]", d.axes[0].index.name)
	}
	if len(shape) == 2 && d.Dist.Event == 0 && slices.Equal(d.Dist.Shape, shape[1:]) {
		return err.WithHelp("to repeat a vector v in every row, write rows(v, %d)", shape[0])
	}
	return err
}

// undeclared returns the type that a name takes from its distribution alone.
func undeclared(name *lang.Name, d value) (declared, error) {
	if slices.Contains(d.Dist.Shape, -1) {
		return declared{}, lang.Errorf(name, "%s does not say how large %s is", d.Dist.Name, name.Name).
			WithHelp("give it a type, as in %s: %s[K] ~ ...", name.Name, d.Dist.Support.Form)
	}
	return declared{set: stdlib.Constraint{Discrete: d.Dist.Support.Discrete}, shape: d.Dist.Shape, axes: d.axes}, nil
}

// A claim is the elements of a variable that one ~ statement speaks of.
type claim struct {
	at        *lang.Tilde
	variable  *variable
	positions ad.Value // not valid for the whole variable, once
	dist      *stdlib.Dist
}

func (t *tracer) claim(s *lang.Tilde, left value, dist *stdlib.Dist) {
	if t.repeating {
		return
	}
	c := claim{at: s, variable: left.origin.variable, dist: dist}
	if left.origin.part != nil || t.frame.loop != nil {
		c.positions = left.origin.positions().In(t.frame.loop)
	}
	t.claims = append(t.claims, c)
}

// coverage returns which elements of each variable have a ~, and refuses a second one.
func coverage(claims []claim) (map[*variable][]bool, error) {
	covered := map[*variable][]bool{}
	for _, c := range claims {
		v := c.variable
		if covered[v] == nil {
			covered[v] = make([]bool, v.value.Array.Size())
		}
		seen, positions := covered[v], []float64(nil)
		n := len(seen)
		if c.positions.Valid() {
			positions = c.positions.Floats()
			n = len(positions)
		}
		for i := range n {
			if positions != nil {
				i = int(positions[i])
			}
			if seen[i] || v.parameter != nil && v.parameter.dist != nil {
				return nil, lang.Errorf(c.at.Left, "%s already has a ~, and a second one would count it twice", v.element(i)).
					WithHelp("in a loop, index it by the loop's variable; to add a further term on purpose, write target += logpdf(distribution, x)")
			}
			seen[i] = true
		}
	}
	return covered, nil
}
