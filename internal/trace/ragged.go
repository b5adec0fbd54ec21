package trace

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A range with too many lengths to be traced once for each is a ragged value, as in x[1:i]. Its Array is one element.
// Indexing, elementwise work and names pass it on, and a reduction ends it. Whatever else meets it unrolls the loop.

// evalRagged is eval for those that can take a ragged value.
func (t *tracer) evalRagged(e lang.Expr) (value, error) {
	if t.statistics != nil {
		return t.eval(e)
	}
	return t.compute(e)
}

// unlessRagged passes on the result of an evaluation.
func unlessRagged(v value, err error) (value, error) {
	if err == nil && v.ragged != nil {
		err = errUnroll
	}
	return v, err
}

func isRagged(v value) bool { return v.ragged != nil }

// raggedItems returns those of a range whose length varies.
func (s sequence) raggedItems(t *tracer) (value, error) {
	if t.statistics != nil || t.raggedLoop > 0 || s.ragged.distinctLengths() != nil {
		return value{}, s.ragged
	}
	r, ok := s.ragged.loop.Ranges(s.ends[0].Array, s.ragged.lengths)
	if !ok {
		return value{}, s.ragged
	}
	return s.items.asRagged(r), nil
}

func (v value) asRagged(r ad.Ragged) value {
	v.Array, v.ragged, v.origin = r.Element, &r, nil
	return v
}

// A raggedIndex is the one index of a selection that is ragged. The selection takes the first item of its axis.
type raggedIndex struct {
	positions      ad.Ragged
	length, stride int
}

// raggedPart returns what a selection with a ragged index takes from x.
func (t *tracer) raggedPart(x value, part selection, read func(selection) (ad.Value, error)) (value, error) {
	isPlain := x.origin == nil || x.origin.variable.owner == nil && !x.origin.variable.hasGaps()
	if !isPlain || x.levels != nil || len(part.shape) > 0 || part.chosenBy != nil {
		return x, errUnroll
	}
	whole, err := read(selection{shape: x.Array.Shape(), whole: true})
	if err != nil {
		return x, err
	}
	index := part.ragged
	if index.positions.Len().Loop() != t.region.loop {
		return x, errUnroll
	}
	axis := ad.Axis{Firsts: part.indexIn(t.region.loop), Stride: index.stride, Length: index.length}
	r, ok := index.positions.Index(whole, axis)
	if !ok {
		return x, errUnroll
	}
	return value{order: orderFacts{rank: x.order.rank}}.asRagged(r), nil
}

// elementwise does some work on operands that may be ragged.
func (t *tracer) elementwise(operands []value, work func() (value, error)) (value, error) {
	var parts []ad.Ragged
	for _, operand := range operands {
		if operand.ragged != nil {
			parts = append(parts, *operand.ragged)
		}
	}
	if parts == nil {
		return work()
	}
	isArray := func(v value) bool { return len(v.Shape()) > 0 }
	steps, phases := len(t.steps), len(t.phases)
	v, err := work()
	if err != nil || isArray(v) || slices.ContainsFunc(operands, isArray) {
		return v, errUnroll
	}
	element := v.Array
	if !element.Valid() { // a distribution, which only needs the lengths
		element = parts[0].Element
	}
	r, ok := ad.Zip(element, parts...)
	// Steps and phases of parameters must be known for each element.
	if !ok || (len(t.steps) > steps || len(t.phases) > phases) && !r.IsConst() {
		return v, errUnroll
	}
	t.steps, t.phases, v.ragged = t.steps[:steps], t.phases[:phases], &r
	return v, nil
}

// ofRagged applies an entry to arguments of which some are ragged.
func (c invocation) ofRagged(t *tracer, entry *stdlib.Entry) (value, error) {
	var args []ad.Ragged
	var v value
	for i, arg := range c.args {
		if arg.ragged != nil && arg.Array.Valid() && c.written[i].Name == nil {
			args, v.order.rank = append(args, *arg.ragged), furthest(v.order.rank, arg.rank())
		}
	}
	switch areVectors := len(args) == len(c.args) && t.raggedLoop == 0; {
	case areVectors && len(args) == 1 && entry.Role == stdlib.Reversal:
		return v.asRagged(args[0].Reversed()), nil
	case areVectors && entry.OverRagged != nil && entry.Takes(len(args)):
		var ok bool
		if v.Array, ok = entry.OverRagged(args...); ok {
			return v, nil
		}
	}
	return t.elementwise(c.args, func() (value, error) {
		v, rule, err := c.ofEntry(t, entry)
		if rule != stdlib.Elementwise || entry.Random {
			return v, errUnroll
		}
		return v, err
	})
}
