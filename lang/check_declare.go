package lang

import (
	"slices"
	"strings"
)

// elementTypes constrain each number alone, so their shape is optional.
func elementTypes() []string { return []string{"real", "positive", "int", "index", "date"} }

// jointTypes constrain a vector or a matrix as a whole.
func jointTypes() []string {
	return []string{
		"simplex", "ordered", "positive_ordered", "sum_to_zero", "unit_vector",
		"corr", "cov", "cholesky_corr", "cholesky_cov",
	}
}

func typeNames() []string { return append(elementTypes(), jointTypes()...) }

func isType(name string) bool { return slices.Contains(typeNames(), name) }

func (c *checker) declare(d *Declare) {
	c.placeDeclaration(d)
	c.typ(d.Type)
	c.expr(d.Default)
	c.expr(d.Dist)
	if earlier := c.vars[d.Name.Name]; earlier != nil && c.place != InScript {
		if err := c.redefined(d.Name, earlier.At); earlier.Kind == DataSize {
			err.WithHelp("a size is bound by its first use; remove this declaration or move it above that")
		}
		return
	}
	kind := Computed
	switch c.place {
	case InData:
		kind = DeclaredData
	case InPrior:
		kind = Parameter
	}
	v := c.bind(d.Name, kind)
	v.Declaration, v.hasPrior = d, d.Dist != nil
}

func (c *checker) placeDeclaration(d *Declare) {
	const untyped = "a computed value needs no type: write %s = and its value"
	switch {
	case c.place != InData && c.place != InPrior && !c.place.draws():
		c.fail(d, "a declaration cannot be in %s", c.place).
			WithHelp("declare data in data and parameters in prior; "+untyped, d.Name.Name)
	case c.nested > 0:
		c.fail(d, "a declaration cannot be inside a for or an if").
			WithHelp("move it above, with a size for all its elements")
	case c.place == InData && d.Dist != nil:
		c.misplacedTilde(d.Dist)
	case c.place != InData && d.From != nil:
		c.fail(d.From[0], "from can be used only in the data block")
	case c.place != InData && d.In != nil:
		c.fail(d.In, "in can be used only in the data block")
	case c.place != InData && d.Default != nil:
		c.fail(d, "only data can be declared with a default value").WithHelp(untyped, d.Name.Name)
	case c.place != InData && d.Type.Name == "index":
		c.fail(d.Type, "only data can have the type index").WithHelp("write int(1, J) for a whole number from 1 to J")
	case c.place != InData && d.Type.Name == "date":
		c.fail(d.Type, "only data can have the type date").WithHelp(`write real, with bounds like date("2024-01-31")`)
	}
}

func (c *checker) typ(t *Type) {
	for _, size := range t.Sizes {
		c.size(size)
	}
	switch {
	case !isType(t.Name):
		err := c.fail(t, "there is no type called %s", t.Name)
		if instead := foreignType(t.Name); instead != "" {
			err.WithHelp("write %s", instead)
		} else if c.lib.Has(t.Name) {
			err.WithHelp("a distribution follows a ~, not a colon")
		} else {
			err.WithHelp("the types are %s", strings.Join(typeNames(), ", ")).suggest(t.Name, typeNames())
		}
	case t.Name == "index":
		c.indexType(t)
	case t.Name == "date":
		c.dateType(t)
	case t.Name == "real" || t.Name == "int":
		if len(t.Args) != 0 && len(t.Args) != 2 {
			c.fail(t, "%s takes two bounds or none", t.Name).
				WithHelp("write %s(0, inf) for one bound, and %[1]s[N] for a size", t.Name)
		} else {
			c.inBounds = true
			c.exprs(t.Args)
			c.inBounds = false
		}
	case len(t.Args) > 0:
		c.fail(t, "%s takes no arguments", t.Name).WithHelp("a size goes in square brackets: %s[K]", t.Name)
	case len(t.Sizes) == 0 && slices.Contains(jointTypes(), t.Name):
		c.fail(t, "%s needs a size", t.Name).WithHelp("write %s[K]", t.Name)
	}
}

func (c *checker) indexType(t *Type) {
	var count *Name
	if len(t.Args) == 1 || len(t.Args) == 2 {
		count, _ = t.Args[0].(*Name)
	}
	if count == nil {
		c.fail(t, "index takes a name for the number of labels, and may take the labels").
			WithHelp(`write index(J) or index(J, ["a", "b"]); positions up to a known number are int(1, 3)`)
		return
	}
	c.size(count)
	c.exprs(t.Args[1:])
}

func (c *checker) dateType(t *Type) {
	if t.Args == nil {
		return
	}
	order, ok := t.Args[0].(*String)
	if !ok || len(t.Args) > 1 || !slices.Contains([]string{"dmy", "mdy", "ymd"}, order.Value) {
		c.fail(t, "date takes the order of day, month and year, or nothing").
			WithHelp(`write date[N], date("dmy")[N], date("mdy")[N] or date("ymd")[N]`)
	}
}

// size checks a size. In the data block, the first use of a name as a size defines it.
func (c *checker) size(e Expr) {
	if name, ok := e.(*Name); ok && c.place == InData && c.vars[name.Name] == nil {
		c.bind(name, DataSize)
	}
	c.expr(e)
}
