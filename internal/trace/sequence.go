package trace

import (
	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// shortLoop is the number of iterations up to which a loop is always unrolled.
const shortLoop = 8

// A sequence is what a loop runs over, or a range that is an index.
type sequence struct {
	items value // a vector, unless the length differs between the iterations around the loop
	dim   *model.Dim
	// ends are those of a range.
	ends [2]value
	// ragged is set for a range whose length does differ.
	ragged *raggedError
}

func (t *tracer) sequence(e lang.Expr) (sequence, error) {
	if r, ok := e.(*lang.Range); ok {
		return t.rangeOf(r, nil)
	}
	v, err := t.array(e)
	if err == nil && v.Array.Rank() != 1 {
		err = lang.Errorf(e, "a loop runs over a vector, but %s is %s", model.Quoted(e), v.describe()).
			WithHelp("to count, write 1:n")
	}
	return sequence{items: v, dim: v.axes.At(0)}, err
}

// rangeOf evaluates from:to. As an index, it may lack its ends, and whole is the length of its axis.
func (t *tracer) rangeOf(r *lang.Range, whole *value) (sequence, error) {
	s := sequence{ends: [2]value{array(ad.Scalar(1))}}
	if whole != nil {
		s.ends[1] = *whole
	}
	for i, e := range []lang.Expr{r.From, r.To} {
		if e == nil {
			continue
		}
		end, err := t.extent(e, "the end of a range")
		if err != nil {
			return s, err
		}
		if end.Array.Rank() > 0 {
			return s, lang.Errorf(e, "the end of a range must be a number, but %s is %s",
				model.Quoted(e), end.describe())
		}
		s.ends[i] = end
	}
	from, to := s.ends[0], s.ends[1]
	counted, err := rangeRank(r, from, to)
	if err != nil {
		return s, err
	}
	lengths := to.Array.Sub(from.Array).Shift(1).Max(ad.Scalar(0)).Min(ad.Scalar(ad.MaxSize + 1))
	n, fixed := lengths.Float()
	s.items.lineage = joined(from, to)
	s.dim = s.rangeDim(int(n), whole)
	if fixed {
		s.items.Array, s.items.axes = model.Counting(0, int(n)).Add(from.Array), model.Axes{s.dim}
		s.items.order.rank = counted
		return s, nil
	}
	s.ragged = &raggedError{loop: t.region.loop}
	for _, n := range lengths.In(t.region.loop).Floats() {
		s.ragged.lengths = append(s.ragged.lengths, int(n))
	}
	return s, nil
}

// rangeDim returns what a range of some length counts. One whose ends belong to a row, as in 1:i, is part of that row.
func (s sequence) rangeDim(length int, whole *value) *model.Dim {
	if s.items.owes().perRow() {
		return nil
	}
	own := model.Derive(length, s.ends[0].length, s.ends[1].length)
	if first, _ := s.ends[0].Array.Float(); first == 1 && s.ends[1].dim() != nil {
		own = s.ends[1].dim()
	}
	switch {
	case whole == nil || whole.length == nil || own.IsRows() && own.Root() != whole.length.Root():
		return own
	case length == whole.length.Length:
		return whole.length
	case isNamed(own) && !whole.length.IsLabelled() && !whole.length.Rows:
		return own
	}
	return model.Derive(length, whole.length)
}

// worthTracingOnce reports whether the loop is long enough to become vector operations.
func (s sequence) worthTracingOnce() bool { return s.ragged != nil || s.items.Array.Size() > shortLoop }

// spread returns the loop over s inside outer, and the item of each iteration.
func (s sequence) spread(outer *ad.Loop) (*ad.Loop, value) {
	if s.ragged == nil {
		loop := outer.Nest(s.items.Array.Size())
		deal := func(all ad.Value) ad.Value { return all.In(outer).Split(loop) }
		item := loopItem(deal(s.items.Array), s.items)
		item.rows = s.items.rowMap().Through(deal)
		return loop, item
	}
	loop := outer.NestRagged(s.ragged.lengths)
	steps := make([]float64, 0, loop.Len())
	for _, n := range s.ragged.lengths {
		steps = append(steps, model.Counting(0, n).Floats()...)
	}
	return loop, loopItem(ad.Vector(steps...).Split(loop).Add(s.ends[0].Array), value{})
}
