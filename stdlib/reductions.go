package stdlib

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// A reduction sums up the last axis of an array.
type reduction struct {
	least int   // the fewest values that it is defined for
	shape []int // of its result for one vector
	of    func(x ad.Value) ad.Value
}

var axisParam = Param{Name: "axis", Optional: true, NameOnly: true, kind: natural}

func reductionEntries() []Entry {
	x := Param{Name: "x"}
	entry := func(name, example, help string, least int, of func(ad.Value) ad.Value) Entry {
		return arrayEntry(name, example, help, reduction{least: least, of: of}.define, x, axisParam)
	}
	extreme := func(name, example, word string, op func(a, b ad.Value) ad.Value) Entry {
		over := reduction{least: 1, of: func(x ad.Value) ad.Value { return foldLast(x, math.NaN(), op) }}
		help := "The " + word + " element of x. With two arguments, the " + word + " of each pair of elements."
		return arrayEntry(name, example, help, func(c *call) (ad.Value, error) {
			switch {
			case !c.has("y"):
				return over.define(c)
			case c.has("axis"):
				return ad.Value{}, errorf(c.get("axis").position,
					"%s takes a second argument or an axis, but not both", name)
			}
			c.rule = Elementwise
			return ofTwo(op)(c)
		}, Param{Name: "x", kind: elementwise}, Param{Name: "y", Optional: true, kind: elementwise}, axisParam).
			with(Traits{Role: Quantile, Moves: true, OverRagged: raggedFold(math.NaN(), op)})
	}
	return []Entry{
		entry("sum", "sum([[1, 2], [3, 4]], axis=1)", "The sum of the elements, which is 0 if there are none.",
			0, ad.Value.SumLast).with(Traits{Role: Summation, OverRagged: raggedSum}),
		entry("prod", "prod(1:5)", "The product of the elements, which is 1 if there are none.", 0,
			func(x ad.Value) ad.Value { return foldLast(x, 1, ad.Value.Mul) }).overRagged(raggedFold(1, ad.Value.Mul)),
		entry("mean", "mean([1, 2, 6])", "The arithmetic mean.", 1, meanLast).overRagged(raggedMean),
		entry("var", "var([1, 2, 6])", "The sample variance, which divides by n - 1.", 2, varianceLast),
		entry("sd", "sd([1, 2, 6])", "The sample standard deviation, which divides by n - 1.", 2, deviationLast),
		extreme("min", "min([3, 1, 2])", "least", ad.Value.Min),
		extreme("max", "max([-1, 2], 0)", "greatest", ad.Value.Max),
		entry("argmax", "argmax([3, 7, 7])", "The position of the first of the greatest elements, counted from 1.",
			1, positionOfMax).jumping(),
		entry("logsumexp", "logsumexp([1000, 1001, 1002])", "log(sum(exp(x))), without overflow or underflow.",
			0, logSumExp).overRagged(raggedLogSumExp),
		entry("median", "median([5, 1, 2, 9])", "The middle value, or the mean of the two in the middle.",
			1, quantilesAt([]float64{0.5}).of).with(Traits{Role: Quantile}),
		arrayEntry("quantile", "quantile([1, 2, 3, 4], [0.25, 0.75])",
			"For a distribution, the least value whose cdf reaches p. For an array, the sample quantile, "+
				"interpolated as R and NumPy do by default; the shape of p comes last in the result.",
			defineQuantile, Param{Name: "x", Or: []Param{{Name: "d", kind: distribution}}, kind: anything},
			Param{Name: "p"}, axisParam).with(Traits{Role: Quantile}),
		correlationEntry(),
	}
}

func positionOfMax(x ad.Value) ad.Value {
	n, high := lastLength(x), maxLast(x)
	positions := tabulate(n, func(i int) float64 { return float64(i + 1) }).Broadcast(x.Shape()...)
	first := foldLast(ad.Where(x.Equal(spreadLast(high, n)), positions, num(math.Inf(1))), 0, ad.Value.Min)
	return orNaN(high.Equal(high), first)
}

func meanLast(x ad.Value) ad.Value { return x.SumLast().Div(num(float64(lastLength(x)))) }

func varianceLast(x ad.Value) ad.Value {
	n := lastLength(x)
	if x.Rank() == 1 && isPlainData(x) {
		mean, squares := meanLast(x).Floats()[0], 0.0
		for _, value := range x.Floats() {
			squares += (value - mean) * (value - mean)
		}
		return num(squares / float64(n-1))
	}
	return x.Sub(spreadLast(meanLast(x), n)).Square().SumLast().Div(num(float64(n - 1)))
}

// deviationLast scales numbers whose squares would overflow or underflow.
func deviationLast(x ad.Value) ad.Value {
	sd := varianceLast(x).Sqrt()
	isExtreme := func(sd float64) bool { return sd < 0x1p-400 || sd > 0x1p400 }
	if x.IsConst() && !slices.ContainsFunc(sd.Floats(), isExtreme) {
		return sd
	}
	scale := squarable(maxLast(x.Abs()))
	return varianceLast(x.Mul(spreadLast(scale, lastLength(x)))).Sqrt().Div(scale)
}

// define reduces the argument x, whole or along the axis that the call names.
func (r reduction) define(c *call) (ad.Value, error) {
	x := c.array("x")
	if !c.has("axis") {
		return r.along(c, x.Reshape(x.Size()), 0)
	}
	axis, err := c.axis()
	if err != nil {
		return ad.Value{}, err
	}
	return r.along(c, x, axis)
}

// axis returns the axis of x that the call names, counted from 0.
func (c *call) axis() (int, error) {
	switch axis, rank := c.get("axis").int(), c.array("x").Rank(); {
	case rank == 0:
		return 0, c.unfit("x", "be an array, since a number has no axes")
	case axis < 1 || axis > rank:
		return 0, c.unfit("axis", "be from 1 to %d, the number of axes that x has", rank)
	default:
		return axis - 1, nil
	}
}

func (r reduction) along(c *call, x ad.Value, axis int) (ad.Value, error) {
	return r.ofRows(c, axisToEnd(x, axis))
}

// statistic returns something that sums up an axis of the argument x, by way of Env.Statistic.
func (c *call) statistic(axis int, compute func() (ad.Value, error)) (ad.Value, error) {
	if c.Statistic == nil {
		return compute()
	}
	return c.Statistic(Source{c.get("x").position, axis}, compute)
}

// axisToEnd makes one axis the last, and keeps the order of the others.
func axisToEnd(x ad.Value, axis int) ad.Value {
	before, n, after := x.Shape()[:axis], x.Shape()[axis], x.Shape()[axis+1:]
	if len(after) == 0 {
		return x
	}
	return x.Reshape(sizeOf(before...), n, sizeOf(after...)).Transpose().Reshape(slices.Concat(before, after,
		[]int{n})...)
}

func (r reduction) ofRows(c *call, x ad.Value) (ad.Value, error) {
	n, data := lastLength(x), x.Floats()
	if n < r.least {
		return ad.Value{}, c.unfit("x", "have %d or more values, but has %d", r.least, n)
	}
	skip := c.SkipMissing && slices.ContainsFunc(data, math.IsNaN)
	// Long rows of data go one at a time too, which spares index tables and compensates the sums.
	const longRow = 256
	if !skip && (x.Rank() == 1 || n < longRow || len(data) == 0) {
		return r.of(x), nil
	}
	var results []float64
	for row := range slices.Chunk(data, n) {
		if skip {
			row = slices.DeleteFunc(slices.Clone(row), math.IsNaN)
		}
		switch {
		case len(row) >= r.least:
			results = append(results, r.of(ad.Vector(row...)).Floats()...)
		case len(data) == n:
			return ad.Value{}, c.unfit("x", "have %d or more values that are not missing, but has %d",
				r.least, len(row))
		default:
			results = append(results, num(math.NaN()).Broadcast(r.shape...).Floats()...)
		}
	}
	return ad.Vector(results...).Split(x.Loop(), withLast(x, r.shape...)...), nil
}

func defineQuantile(c *call) (ad.Value, error) {
	x, p := c.get("x"), c.get("p")
	if c.has("d") {
		x = c.get("d")
	}
	switch {
	case x.Dist != nil && c.has("axis"):
		return ad.Value{}, errorf(c.get("axis").position, "the quantile of a distribution has no axis")
	case x.Dist != nil:
		c.rule = Elementwise
		return x.Dist.quantileOf(p.Array, p.position)
	case !x.Array.Valid():
		return ad.Value{}, c.unfit("x", "be an array or a distribution")
	}
	levels, err := c.data("p")
	if err != nil {
		return ad.Value{}, err
	}
	if i := slices.IndexFunc(levels, func(p float64) bool { return !(p >= 0 && p <= 1) }); i >= 0 {
		return ad.Value{}, &DomainError{p.position, i, levels[i], "the p of quantile must be from 0 to 1"}
	}
	return quantilesAt(levels, p.Array.Shape()...).define(c)
}

// quantilesAt is definition 7 of Hyndman and Fan (1996).
func quantilesAt(levels []float64, shape ...int) reduction {
	return reduction{1, shape, func(x ad.Value) ad.Value {
		sorted, n, k := sortLast(x), lastLength(x), len(levels)
		result := withLast(x, shape...)
		rank := func(i int) float64 { return levels[i%k] * float64(n-1) }
		take := func(whole func(float64) float64) ad.Value {
			return sorted.Take(func(i int) int { return i/k*n + int(whole(rank(i))) }, result...)
		}
		below, above := take(math.Floor), take(math.Ceil)
		weight := tabulate(k, func(i int) float64 { return rank(i) - math.Floor(rank(i)) }).Reshape(shape...).Broadcast(
			result...)
		between := num(1).Sub(weight).MulZ(below).Add(weight.MulZ(above))
		first := take(func(float64) float64 { return 0 }) // NaN if any is
		return orNaN(first.Equal(first), ad.Where(below.Equal(above), below, between))
	}}
}
