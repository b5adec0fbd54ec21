package trace

import (
	"cmp"
	"slices"

	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// The functions here say how each part of the language passes on, or refuses, what depends on an order of labels.

func binaryOrder(e *lang.Binary, a, b value) (facts orderFacts, err error) {
	if e.Op != lang.MatMul {
		facts, err = elementwiseOrder(e, a, b)
		if err != nil {
			return facts, err
		}
	}
	switch {
	case e.Op == lang.Equal || e.Op == lang.NotEqual:
		facts.counter = nil
	case isComparison(e.Op):
		facts.counter = nil
		facts.rank, err = comparedRank(e, a, b)
	case e.Op == lang.And || e.Op == lang.Or:
		facts.rank = furthest(a.rank(), b.rank())
	default:
		facts.rank = arithmeticRank(e, a, b)
	}
	return facts, err
}

func arithmeticRank(e *lang.Binary, a, b value) *rank {
	r, other, otherSide := furthest(a.rank(), b.rank()), b, e.Y
	if r == nil {
		return nil
	}
	if a.rank() == nil {
		other, otherSide = a, e.X
	}
	number, isLiteral := otherSide.(*lang.Number)
	switch {
	case r.kind <= shiftedRank && isLiteral && (e.Op == lang.Add || e.Op == lang.Sub && otherSide == e.Y):
		moved := *r
		moved.kind, moved.use = shiftedRank, e
		if e.Op == lang.Add {
			moved.shift += number.Value
		} else {
			moved.shift -= number.Value
		}
		return &moved
	case r.counted && e.Op == lang.Mul && other.Array.IsSettled() && !other.Array.IsConst():
		return &rank{labels: r.labels, kind: computedRank, use: e}
	}
	return r.computedAt(e)
}

// comparedRank refuses < and its kin, unless they single out a reference label, as in g > 1 or g < J.
func comparedRank(e *lang.Binary, a, b value) (*rank, error) {
	r := furthest(a.rank(), b.rank()).ofData()
	if !r.isPlace() {
		return r.computedAt(e), nil
	}
	all := model.Counting(1+r.shift, r.labels.Length)
	left, right, limit, isReference := all, b.Array, e.Y, b.length == r.labels
	if a.rank().ofData() == nil {
		left, right, limit, isReference = a.Array, all, e.X, a.length == r.labels
	}
	if _, isLiteral := limit.(*lang.Number); isLiteral {
		isReference = len(slices.Compact(slices.Clone(arithmetic(e.Op, left, right).Floats()[1:]))) <= 1
	}
	if !isReference {
		return nil, orderError(e, r.labels, "asks which comes first")
	}
	return &rank{labels: r.labels, kind: splitRank, use: e}, nil
}

// callOrder returns the facts of the result of a call of the library.
func callOrder(entry *stdlib.Entry, rule stdlib.AxisRule, c invocation, result value) (facts orderFacts, err error) {
	alike := model.Where(c.args, func(arg value) bool { return slices.Equal(arg.Shape(), result.Shape()) })
	facts, err = elementwiseOrder(c.at, alike...)
	if err != nil {
		return facts, err
	}
	facts.rank = callRank(entry, rule, c)
	switch rule {
	case stdlib.Joins:
		facts.window, facts.series = joinedWindow(c.args), nil
		for _, arg := range c.args {
			facts.series = cmp.Or(facts.series, arg.order.series)
		}
	case stdlib.Accumulates, stdlib.Differences:
		x := c.args[0]
		if along := x.axes.At(x.Array.Rank() - 1); lacksOrder(along) {
			facts.rank = &rank{labels: along, kind: computedRank, use: c.at}
		}
		if rule == stdlib.Accumulates && x.Array.Rank() == 1 && !x.Array.IsConst() {
			facts.series = c.at
		}
	case stdlib.Reorders:
		facts.window = nil
	}
	return facts, nil
}

func callRank(entry *stdlib.Entry, rule stdlib.AxisRule, c invocation) *rank {
	if !slices.ContainsFunc(c.args, func(arg value) bool { return arg.rank() != nil }) ||
		entry.Reads != stdlib.Numbers {
		return nil
	}
	ranks := make([]*rank, len(c.args))
	for i, slot := range slotsOf(entry, c.written) {
		if !slot.IsSize() {
			ranks[i] = c.args[i].rank()
		}
	}
	r, first := furthest(ranks...), c.args[0]
	switch {
	case r == nil, entry.Moves && rule == stdlib.Reduces: // max(g) counts the labels
		return nil
	case entry.Role == stdlib.Choice && ranks[0] != nil && ranks[0].kind == splitRank:
		return furthest(ranks[1:]...)
	case entry.Moves:
		return r
	case (entry.Role == stdlib.Density || entry.Role == stdlib.LogDensity) && first.Dist != nil && first.Dist.Nominal:
		return ranks[0]
	case r.kind <= shiftedRank && (entry.Foreign || first.function != nil):
		return nil // the model's own function, or Go's, may well index by it
	}
	return r.computedAt(c.at)
}

// joinedWindow returns the window of vectors that are put end to end.
func joinedWindow(parts []value) (joined *window) {
	before := 0
	for _, part := range parts {
		own := part.window()
		if part.Array.Rank() > 1 || own != nil && joined != nil {
			return nil
		}
		if own != nil {
			joined = &window{own.labels, own.shift - before}
		}
		before += part.Array.Size()
	}
	return joined
}

// checkTildeOrder judges the two sides of a ~ together.
func checkTildeOrder(at lang.Node, left, d value) error {
	if r := left.rank().ofData(); r != nil && !d.Dist.Nominal {
		return orderError(at, r.labels, "ranks them, as an outcome of "+d.Dist.Name)
	}
	_, err := sharedWindow(at, left, d)
	return err
}

// rangeRank returns the rank of the numbers in a range, and refuses all labels up to that of a row.
func rangeRank(r *lang.Range, from, to value) (*rank, error) {
	if end := furthest(from.rank(), to.rank()); end.isPlace() && (from.rank() == nil || to.rank() == nil) {
		return nil, orderError(r, end.labels, "runs through them")
	}
	if labels := to.length; r.To != nil && lacksOrder(labels) {
		return &rank{labels: labels, counted: true}, nil
	}
	return nil, nil
}

// checkRunningSlice refuses z[1:j], the start of a series of parameters that has an element for each label.
func checkRunningSlice(x value, r *lang.Range, end value) error {
	_, isName := r.To.(*lang.Name)
	_, isLiteral := r.From.(*lang.Number)
	isSeries := x.Array.Rank() == 1 && lacksOrder(x.axes.At(0)) && !x.Array.IsConst()
	if isSeries && isName && (isLiteral || r.From == nil) && end.order.counter != nil {
		return orderError(r, x.axes[0], "runs through them")
	}
	return nil
}

// indexOrder judges the index of one axis of x, and returns the window that it selects, if any.
func indexOrder(x value, axis int, e lang.Expr, index value) (*window, error) {
	labels, r := x.axes.At(axis), index.rank().ofData()
	switch {
	case r.isPlace() && x.order.series != nil:
		return nil, orderError(e, r.labels, "takes them for the steps of "+model.Quoted(x.order.series))
	case !lacksOrder(labels) || !index.Array.IsConst():
		return nil, nil
	case r != nil && r.kind == shiftedRank && r.labels == labels,
		index.order.counter != nil && index.Array.Rank() == 0 && index.order.counter.steps(labels, index.Array):
		return nil, orderError(e, labels, "steps from one to the next")
	case r != nil || index.Array.Rank() != 1 || index.Array.Loop() != nil || index.Array.Size() < 2:
		return nil, nil
	}
	numbers := index.Array.Floats()
	if !slices.Equal(numbers, model.Counting(numbers[0], len(numbers)).Floats()) {
		return nil, nil
	}
	return &window{labels, int(numbers[0]) - 1}, nil
}

// assignOrder gives a variable the facts of what is assigned to a part of it.
func assignOrder(s *lang.Assign, v *variable, part selection, x value) error {
	r := furthest(v.value.rank(), x.rank())
	if s.Op != "" {
		r = r.computedAt(s)
	}
	v.value.order = orderFacts{rank: r, series: cmp.Or(v.value.order.series, x.order.series)}
	_, err := sharedWindow(s, value{order: orderFacts{window: part.window}}, value{order: x.order})
	return err
}
