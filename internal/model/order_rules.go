package model

import (
	"cmp"
	"slices"

	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// The functions here say how each part of the language passes on, or refuses, what depends on an order of labels.

func (t *tracer) binaryOrder(e *lang.Binary, a, b value) (facts orderFacts, err error) {
	if e.Op != lang.MatMul {
		if facts, err = elementwiseOrder(e, a, b); err != nil {
			return facts, err
		}
	}
	switch {
	case e.Op == lang.Equal || e.Op == lang.NotEqual:
		facts.counter = nil
	case isComparison(e.Op):
		facts.counter = nil
		facts.rank, err = t.comparedRank(e, a, b)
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
func (t *tracer) comparedRank(e *lang.Binary, a, b value) (*rank, error) {
	r := furthest(a.rank(), b.rank()).ofData()
	if !r.isPlace() {
		return r.computedAt(e), nil
	}
	all := counting(1+r.shift, r.labels.length)
	left, right, limit := all, b.Array, e.Y
	if a.rank().ofData() == nil {
		left, right, limit = a.Array, all, e.X
	}
	isReference := t.namedSize(limit) == r.labels
	if _, isLiteral := limit.(*lang.Number); isLiteral {
		isReference = len(slices.Compact(slices.Clone(arithmetic(e.Op, left, right).Floats()[1:]))) <= 1
	}
	if !isReference {
		return nil, orderError(e, r.labels, "asks which comes first")
	}
	return &rank{labels: r.labels, kind: splitRank, use: e}, nil
}

// callOrder returns the facts of the result of a call of the library.
func callOrder(entry *stdlib.Entry, at lang.Node, args []value, result value) (facts orderFacts, err error) {
	alike := slices.DeleteFunc(slices.Clone(args), func(arg value) bool {
		return !slices.Equal(arg.shape(), result.shape())
	})
	if facts, err = elementwiseOrder(at, alike...); err != nil {
		return facts, err
	}
	facts.rank = callRank(entry, at, args)
	switch entry.Name {
	case "concat":
		facts.window, facts.series = joinedWindow(args), nil
		for _, arg := range args {
			facts.series = cmp.Or(facts.series, arg.order.series)
		}
	case "cumsum", "cumprod", "diff":
		x := args[0]
		if along := x.axis(x.Array.Rank() - 1); along.lacksOrder() {
			facts.rank = &rank{labels: along, kind: computedRank, use: at}
		}
		if entry.Name != "diff" && x.Array.Rank() == 1 && !x.Array.IsConst() {
			facts.series = at
		}
	case "sort", "reverse":
		facts.window = nil
	}
	return facts, nil
}

func callRank(entry *stdlib.Entry, at lang.Node, args []value) *rank {
	ranks := make([]*rank, len(args))
	for i, arg := range args {
		ranks[i] = arg.rank()
	}
	r := furthest(ranks...)
	if r == nil {
		return nil
	}
	switch name := entry.Name; {
	case slices.Contains([]string{"len", "size", "missing", "zeros", "ones", "eye"}, name):
		return nil
	case (name == "min" || name == "max") && len(args) == 1:
		return nil // max(g) counts the labels
	case name == "where" && ranks[0] != nil && ranks[0].kind == splitRank:
		return furthest(ranks[1:]...)
	case name == "fill" || name == "rows" || name == "reshape":
		return ranks[0] // the others are sizes
	case slices.Contains([]string{"where", "concat", "columns", "transpose", "reverse", "sort", "min", "max"}, name):
		return r // these only move numbers about
	case (name == "logpdf" || name == "pdf") && args[0].Dist != nil && takesLabels(args[0].Dist):
		return ranks[0]
	case r.kind <= shiftedRank && (stdlib.Lookup(name) != entry || args[0].Func != nil):
		return nil // the model's own function, or Go's, may well index by it
	}
	return r.computedAt(at)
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

// takesLabels reports whether a distribution's outcomes may be mere names.
func takesLabels(d *stdlib.Dist) bool {
	return d.Support.Discrete && slices.Contains([]string{"categorical", "discrete_uniform", "mixture", "hmm"}, d.Name)
}

// checkTildeOrder judges the two sides of a ~ together.
func checkTildeOrder(at lang.Node, left, d value) error {
	if r := left.rank().ofData(); r != nil && !takesLabels(d.Dist) {
		return orderError(at, r.labels, "ranks them, as an outcome of "+d.Dist.Name)
	}
	_, err := sharedWindow(at, left, d)
	return err
}

// checkTypeOrder refuses an ordered vector with an element for each label, or for each cut between two.
func (t *tracer) checkTypeOrder(typ *lang.Type) error {
	if typ.Name != "ordered" && typ.Name != "positive_ordered" {
		return nil
	}
	for _, name := range namesIn(typ.Sizes[len(typ.Sizes)-1]) {
		if v := t.scope.find(name); v != nil && v.size.lacksOrder() {
			return orderError(typ, v.size, "ranks them")
		}
	}
	return nil
}

// rangeRank returns the rank of the numbers in a range, and refuses all labels up to that of a row.
func (t *tracer) rangeRank(r *lang.Range, from, to value) (*rank, error) {
	if end := furthest(from.rank(), to.rank()); end.isPlace() && (from.rank() == nil || to.rank() == nil) {
		return nil, orderError(r, end.labels, "runs through them")
	}
	if labels := t.namedSize(r.To); labels.lacksOrder() {
		return &rank{labels: labels, counted: true}, nil
	}
	return nil, nil
}

// checkRunningSlice refuses z[1:j], the start of a series of parameters that has an element for each label.
func (t *tracer) checkRunningSlice(x value, r *lang.Range) error {
	end, isName := r.To.(*lang.Name)
	if !isName || x.Array.Rank() != 1 || !x.axis(0).lacksOrder() || x.Array.IsConst() || namesIn(r.From) != nil {
		return nil
	}
	if v := t.scope.find(end.Name); v != nil && v.value.order.counter != nil {
		return orderError(r, x.axis(0), "runs through them")
	}
	return nil
}

// indexOrder judges the index of one axis of x, and returns the window that it selects, if any.
func indexOrder(x value, axis int, e lang.Expr, index value) (*window, error) {
	labels, r := x.axis(axis), index.rank().ofData()
	switch {
	case r.isPlace() && x.order.series != nil:
		return nil, orderError(e, r.labels, "takes them for the steps of "+quoted(x.order.series))
	case !labels.lacksOrder() || !index.Array.IsConst():
		return nil, nil
	case r != nil && r.kind == shiftedRank && r.labels == labels,
		index.order.counter != nil && index.Array.Rank() == 0 && index.order.counter.steps(labels, index.Array):
		return nil, orderError(e, labels, "steps from one to the next")
	case r != nil || index.Array.Rank() != 1 || index.Array.Loop() != nil || index.Array.Size() < 2:
		return nil, nil
	}
	numbers := index.Array.Floats()
	if !slices.Equal(numbers, counting(numbers[0], len(numbers)).Floats()) {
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
