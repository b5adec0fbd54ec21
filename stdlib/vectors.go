package stdlib

import (
	"cmp"
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

func vectorEntries() []Entry {
	x := Param{Name: "x", kind: vectors}
	entry := func(name, example, help string, rule AxisRule, define func(*call) (ad.Value, error)) Entry {
		traits := Traits{Axes: rule, Moves: rule == Reorders}
		return arrayEntry(name, example, help+" A matrix is taken row by row.", define, x).with(traits)
	}
	return []Entry{
		arrayEntry("dot", "dot([1, 2], [3, 4])", "The inner product of two vectors.",
			defineDot, Param{Name: "a", kind: vector}, Param{Name: "b", kind: vector}).
			with(Traits{Axes: Reduces, Role: InnerProduct, OverRagged: raggedDot}),
		arrayEntry("norm", "norm([3, 4])", "The Euclidean length of a vector.",
			ofOne(euclideanLength), Param{Name: "x", kind: vector}).with(Traits{Axes: Reduces}),
		entry("cumsum", "cumsum([1, 2, 3])", "The running sums.", Accumulates, ofOne(runningSum)),
		entry("cumprod", "cumprod([1, 2, 3])", "The running products.", Accumulates, ofOne(runningProduct)),
		entry("diff", "diff([1, 4, 9])", "Each element but the first, less the one before it.",
			Differences, ofOne(differences)),
		entry("softmax", "softmax([1, 2, 3])", "exp(x) / sum(exp(x)), without overflow or underflow.",
			Normalises, defineSoftmax),
		entry("log_softmax", "log_softmax([1, 2, 3])", "x - logsumexp(x).", Normalises, defineLogSoftmax),
		entry("sort", "sort([3, 1, 2])", "The elements from least to greatest.", Reorders, ofOne(sortLast)),
		entry("argsort", "argsort([30, 10, 20])",
			"The positions, from 1, of the elements from least to greatest. Equal ones keep their order.",
			Reorders, ofOne(sortingOrder)).with(Traits{Jumps: true}),
		entry("reverse", "reverse([1, 2, 3])", "The elements from last to first.", Reorders, ofOne(reversed)).
			with(Traits{Role: Reversal}),
		arrayEntry("concat", "concat(0, [1, 2], [3])",
			"Joins numbers and vectors into one vector, or matrices one below the other.",
			defineConcat, Param{Name: "x", Variadic: true}).with(Traits{Axes: Joins, Moves: true}),
		convolveEntry(),
		interpEntry(),
		arrayEntry("len", "len([[1, 2], [3, 4], [5, 6]])", "The length of the first axis.",
			func(c *call) (ad.Value, error) { return c.lengthOf(0), nil },
			x).with(Traits{layout: noAxes, Reads: Lengths}),
	}
}

func differences(x ad.Value) ad.Value {
	n := lastLength(x)
	return restOf(x, min(n, 1)).Sub(firstOf(x, max(n-1, 0)))
}

func reversed(x ad.Value) ad.Value {
	n := lastLength(x)
	return x.Take(func(i int) int { return i/n*n + n - 1 - i%n }, x.Shape()...)
}

func defineLogSoftmax(c *call) (ad.Value, error) {
	x := c.array("x")
	if c.Statistic == nil {
		return logSoftmax(x), nil
	}
	total, err := c.statistic(x.Rank()-1, func() (ad.Value, error) { return logSumExp(x), nil })
	if err != nil {
		return x, err
	}
	return x.Sub(spreadLast(total, lastLength(x))), nil
}

func defineSoftmax(c *call) (ad.Value, error) {
	logs, err := defineLogSoftmax(c)
	return logs.Exp(), err
}

// agree checks that two arguments have first axes of one length.
func (c *call) agree(first, second string) error {
	a, b := c.get(first), c.get(second)
	if a.Array.Shape()[0] != b.Array.Shape()[0] {
		return clash(a.position, b.position)
	}
	return nil
}

func defineDot(c *call) (ad.Value, error) {
	if err := c.agree("a", "b"); err != nil {
		return ad.Value{}, err
	}
	return c.array("a").MatMul(c.array("b")), nil
}

func euclideanLength(x ad.Value) ad.Value {
	scale := squarable(x.Abs().Sum())
	return x.Mul(scale).Square().Sum().Sqrt().Div(scale)
}

func runningProduct(x ad.Value) ad.Value { return running(x, ad.Value.Mul) }

// running returns the results of an associative operation on each beginning of the last axis. It doubles the reach of
// every one in each round (Hillis and Steele 1986).
func running(x ad.Value, op func(a, b ad.Value) ad.Value) ad.Value {
	for reach, n := 1, lastLength(x); reach < n; reach *= 2 {
		x = joinLast(firstOf(x, reach), op(restOf(x, reach), firstOf(x, n-reach)))
	}
	return x
}

func defineConcat(c *call) (ad.Value, error) {
	parts := c.all("x")
	arrays, length := make([]ad.Value, len(parts)), 0
	for i, part := range parts {
		arrays[i] = part.Array
		if part.Array.Rank() == 0 {
			arrays[i] = part.Array.Reshape(1)
		}
		if !slices.Equal(arrays[i].Shape()[1:], arrays[0].Shape()[1:]) {
			return ad.Value{}, &ShapeError{parts[0].position, part.position}
		}
		length += arrays[i].Shape()[0]
	}
	return ad.Concat(arrays...).Reshape(slices.Concat([]int{length}, arrays[0].Shape()[1:])...), nil
}

// sortLast sorts along the last axis, with NaN first.
func sortLast(x ad.Value) ad.Value {
	n := lastLength(x)
	if n < 2 {
		return x
	}
	if x.IsConst() {
		data := slices.Clone(x.Floats())
		for row := range slices.Chunk(data, n) {
			slices.Sort(row)
		}
		return ad.Vector(data...).Split(x.Loop(), x.Shape()...)
	}
	flat := x.Flat()
	return sorter(n).Apply(flat.Shape(), flat.Detach(), flat).Split(x.Loop(), x.Shape()...)
}

// sortingOrder returns the positions, from 1, that sortLast takes its elements from.
func sortingOrder(x ad.Value) ad.Value {
	n, keys := lastLength(x), x.Flat().Detach()
	positions := tabulate(keys.Size(), func(i int) float64 { return float64(i%n + 1) })
	return sorter(n).Apply(keys.Shape(), keys, positions).Split(x.Loop(), x.Shape()...)
}

// sorter orders each run of n numbers in its second argument by the keys in its
// first. Its gradient moves them back, and the gradient of that forth again.
func sorter(n int) *ad.Foreign {
	var moves [2]ad.Foreign
	for back := range moves {
		moves[back].Eval = func(dst []float64, args [][]float64) {
			keys, values, order := args[0], args[1], make([]int, n)
			for start := 0; start < len(dst); start += n {
				for i := range order {
					order[i] = start + i
				}
				slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(keys[i], keys[j]), i-j) })
				for i, at := range order {
					ends := [2]int{start + i, at}
					dst[ends[back]] = values[ends[1-back]]
				}
			}
		}
		moves[back].Pull = func(i int, x []ad.Value, _, bar ad.Value) ad.Value {
			if i == 0 {
				return num(0).Broadcast(bar.Size())
			}
			return moves[1-back].Apply(bar.Shape(), x[0], bar)
		}
	}
	return &moves[0]
}
