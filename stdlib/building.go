package stdlib

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

func buildingEntries() []Entry {
	x, n, sizes := Param{Name: "x"}, Param{Name: "n", kind: natural}, Param{Name: "n", Variadic: true, kind: natural}
	copies := func(of string) Traits { return Traits{layout: sizedAxes(of), Moves: true} }
	return []Entry{
		arrayEntry("zeros", "zeros(2, 3)", "An array of 0s, with the given length along each axis.",
			func(c *call) (ad.Value, error) { return c.copiesOf(num(0)), nil }, sizes).with(copies("")),
		arrayEntry("ones", "ones(3)", "An array of 1s, with the given length along each axis.",
			func(c *call) (ad.Value, error) { return c.copiesOf(num(1)), nil }, sizes).with(copies("")),
		arrayEntry("fill", "fill(0.5, 2, 3)", "An array of copies of the number x.",
			func(c *call) (ad.Value, error) { return c.copiesOf(c.array("x")), nil },
			Param{Name: "x", kind: scalar}, sizes).with(copies("x")),
		arrayEntry("rows", "rows([1, 2, 3], 2)", "A matrix that has v as each of its n rows.",
			func(c *call) (ad.Value, error) { return c.copiesOf(c.array("v")), nil },
			Param{Name: "v", kind: vector}, n).with(copies("v")),
		arrayEntry("columns", "columns(1, [10, 20], [3, 4])",
			"A matrix of vectors and matrices side by side. A number fills a whole column.",
			defineColumns, Param{Name: "x", Variadic: true}).
			with(Traits{layout: func(c *call) []Axis { return c.joinedAxes(1, 2) }, Moves: true}),
		arrayEntry("eye", "eye(3)", "The n by n identity matrix.",
			func(c *call) (ad.Value, error) { return diagonalMatrix(c.copiesOf(num(1))), nil }, n).
			with(Traits{layout: func(c *call) []Axis { return squareOf(c.get("n").keptAxis(AsSize)) }}),
		arrayEntry("diag", "diag([1, 2])",
			"The matrix that has a vector on its diagonal, or the diagonal of a square matrix.",
			defineDiag, x).with(Traits{layout: diagonalAxes, Factor: true}),
		arrayEntry("outer", "outer([1, 2], [1, 10, 100])", "The matrix whose element [i, j] is a[i] * b[j].",
			ofTwo(outerProduct), Param{Name: "a", kind: vector}, Param{Name: "b", kind: vector}).
			with(Traits{layout: func(c *call) []Axis { return append(c.get("a").keptAxes(), c.get("b").keptAxis(0)) }}),
		arrayEntry("linspace", "linspace(0, 1, 5)", "n evenly spaced numbers from a to b, both included.",
			defineLinspace, Param{Name: "a", kind: scalar}, Param{Name: "b", kind: scalar}, n).
			with(Traits{Role: Spacing, layout: sizedAxes("")}),
		arrayEntry("reshape", "reshape(1:6, 2, 3)", "The elements of x in another shape, read and written row by row.",
			defineReshape, x, sizes).with(copies("")),
		arrayEntry("size", "size(zeros(2, 3), 2)", "The length of an axis, where 1 is the first.",
			defineSize, x, Param{Name: "axis", kind: natural}).with(Traits{layout: noAxes, Reads: Lengths}),
		arrayEntry("standardize", "standardize([1, 2, 6])",
			"(x - mean(x)) / sd(x). A matrix is taken column by column.",
			defineStandardize, Param{Name: "x", kind: vectors}).with(Traits{Axes: Normalises}),
	}
}

// sizes returns the arguments in the slot n.
func (c *call) sizes() (shape []int) {
	for _, n := range c.all("n") {
		shape = append(shape, n.int())
	}
	return shape
}

func (c *call) copiesOf(x ad.Value) ad.Value { return x.Broadcast(append(c.sizes(), x.Shape()...)...) }

func defineColumns(c *call) (ad.Value, error) {
	parts := c.all("x")
	first := parts[max(0, slices.IndexFunc(parts, func(g given) bool { return g.Array.Rank() > 0 }))]
	if first.Array.Rank() == 0 {
		return ad.Value{}, errorf(Whole, "columns needs a vector or a matrix among its arguments")
	}
	rows := first.Array.Shape()[0]
	blocks := make([]ad.Value, len(parts))
	for i, part := range parts {
		switch x := part.Array; {
		case x.Rank() > 2:
			return ad.Value{}, errorf(part.position, "columns takes only numbers, vectors and matrices")
		case x.Rank() == 0:
			blocks[i] = x.Broadcast(rows, 1)
		case x.Shape()[0] != rows:
			return ad.Value{}, &ShapeError{first.position, part.position}
		default:
			blocks[i] = x.Reshape(rows, sizeOf(x.Shape()[1:]...))
		}
	}
	return sideBySide(blocks, rows), nil
}

// sideBySide joins matrices of so many rows.
func sideBySide(blocks []ad.Value, rows int) ad.Value {
	width, isData := 0, true
	for _, block := range blocks {
		width, isData = width+lastLength(block), isData && isPlainData(block)
	}
	if !isData {
		for i, block := range blocks {
			blocks[i] = block.Transpose()
		}
		return ad.Concat(blocks...).Reshape(width, rows).Transpose()
	}
	table, column := make([]float64, sizeOf(rows, width)), 0
	for _, block := range blocks {
		data, k := block.Floats(), lastLength(block)
		for i := range rows {
			copy(table[i*width+column:], data[i*k:(i+1)*k])
		}
		column += k
	}
	return ad.Const(table, rows, width)
}

// isPlainData reports whether x is one constant array. Such arrays can be long, and are worth a loop that needs no
// index table.
func isPlainData(x ad.Value) bool { return x.IsConst() && x.Loop() == nil }

func diagonalMatrix(v ad.Value) ad.Value {
	n := v.Size()
	return ad.Concat(v, num(0)).Take(func(i int) int {
		if i/n == i%n {
			return i / n
		}
		return n
	}, n, n)
}

func defineDiag(c *call) (ad.Value, error) {
	switch x := c.array("x"); {
	case x.Rank() == 1:
		return diagonalMatrix(x), nil
	case x.Rank() == 2 && x.Shape()[0] == x.Shape()[1]:
		return diagonalOf(x), nil
	}
	return ad.Value{}, c.unfit("x", "be a vector or a square matrix")
}

func defineLinspace(c *call) (ad.Value, error) {
	a, b, n := c.array("a"), c.array("b"), c.get("n").int()
	if n < 2 {
		return a.Broadcast(n), nil
	}
	steps := tabulate(n-1, func(i int) float64 { return float64(i) })
	return ad.Concat(a.Add(b.Sub(a).Mul(steps).Div(num(float64(n-1)))), b), nil
}

func defineReshape(c *call) (ad.Value, error) {
	x, shape := c.array("x"), c.sizes()
	if size := sizeOf(shape...); size != x.Size() {
		return ad.Value{}, c.unfit("x", "have %d elements to fill this shape, but has %d", size, x.Size())
	}
	return x.Reshape(shape...), nil
}

// lengthOf returns the length of an axis of x, and notes that the result measures it.
func (c *call) lengthOf(axis int) ad.Value {
	c.measured = &Source{c.get("x").position, axis}
	return num(float64(c.array("x").Shape()[axis]))
}

func defineSize(c *call) (ad.Value, error) {
	axis, err := c.axis()
	if err != nil {
		return ad.Value{}, err
	}
	return c.lengthOf(axis), nil
}

func defineStandardize(c *call) (ad.Value, error) {
	x := c.array("x")
	meanAndSD := reduction{2, []int{2}, func(x ad.Value) ad.Value {
		return ad.StackLast(meanLast(x), deviationLast(x))
	}}
	moments, err := c.statistic(0, func() (ad.Value, error) { return meanAndSD.along(c, x, 0) })
	if err != nil {
		return ad.Value{}, err
	}
	// The mean of equal numbers can be off by a rounding, which leaves an sd of that size.
	mean, sd := moments.Last(0), moments.Last(1)
	if fails(mean.Abs().Scale(1e-14).Less(sd).Max(num(1).Sub(sd.Equal(sd)))) {
		return ad.Value{}, c.unfit("x", "vary, but has an sd of 0")
	}
	if !isPlainData(x) || !isPlainData(moments) {
		return x.Sub(mean.Broadcast(x.Shape()...)).Div(sd.Broadcast(x.Shape()...)), nil
	}
	z, means, sds := slices.Clone(x.Floats()), mean.Floats(), sd.Floats()
	for row := range slices.Chunk(z, max(len(means), 1)) {
		for j := range row {
			row[j] = (row[j] - means[j]) / sds[j]
		}
	}
	return ad.Const(z, x.Shape()...), nil
}
