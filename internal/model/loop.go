package model

import (
	"errors"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
)

// shortLoop is the number of iterations up to which a loop is always unrolled.
const shortLoop = 8

// A sequence is what a loop runs over.
type sequence struct {
	items value // a vector, unless the length differs between the iterations around the loop
	// For a range whose length does differ, first is its start.
	first  ad.Value
	ragged *raggedError
}

func (t *tracer) sequence(e lang.Expr) (sequence, error) {
	if r, ok := e.(*lang.Range); ok {
		return t.rangeOf(r, nil)
	}
	v, err := t.array(e)
	if err == nil && v.Array.Rank() != 1 {
		err = lang.Errorf(e, "a loop runs over a vector, but %s is %s", quoted(e), v.describe()).WithHelp("to count, write 1:n")
	}
	return sequence{items: v}, err
}

// rangeOf evaluates from:to. As an index into an axis, whose length is given, it may lack its ends.
func (t *tracer) rangeOf(r *lang.Range, axis *int) (sequence, error) {
	ends := [2]ad.Value{ad.Scalar(1)}
	if axis != nil {
		ends[1] = ad.Scalar(float64(*axis))
	}
	var given [2]value
	for i, e := range []lang.Expr{r.From, r.To} {
		if e != nil {
			v, err := t.whole(e, "the end of a range")
			if err != nil {
				return sequence{}, err
			}
			given[i], ends[i] = v, v.Array
			if v.Array.Rank() > 0 {
				return sequence{}, lang.Errorf(e, "the end of a range must be a number, but %s is %s", quoted(e), v.describe())
			}
		}
	}
	counted, err := t.rangeRank(r, given[0], given[1])
	if err != nil {
		return sequence{}, err
	}
	lengths := ends[1].Sub(ends[0]).Shift(1).Max(ad.Scalar(0)).Min(ad.Scalar(ad.MaxSize + 1))
	if n, fixed := lengths.Float(); fixed {
		items := array(counting(0, int(n)).Add(ends[0]))
		items.order.rank = counted
		if first, _ := ends[0].Float(); first == 1 && r.To != nil {
			items.axes = []*size{t.namedSize(r.To)}
		}
		return sequence{items: items}, nil
	}
	s := sequence{first: ends[0], ragged: &raggedError{loop: t.frame.loop}}
	for _, n := range lengths.In(t.frame.loop).Floats() {
		s.ragged.lengths = append(s.ragged.lengths, int(n))
	}
	return s, nil
}

// worthTracingOnce reports whether the loop is long enough to become vector operations.
func (s sequence) worthTracingOnce() bool {
	return s.ragged != nil || s.items.Array.Size() > shortLoop
}

// spread returns the loop over s inside outer, and the item of each iteration.
func (s sequence) spread(outer *ad.Loop) (*ad.Loop, value) {
	if s.ragged == nil {
		loop := outer.Nest(s.items.Array.Size())
		item := loopItem(s.items.Array.In(outer).Split(loop), s.items)
		if m := s.items.rowMap(); m != nil {
			item.rows = &rowMap{m.place, func() ad.Value { return m.rows().In(outer).Split(loop) }}
		}
		return loop, item
	}
	loop := outer.NestRagged(s.ragged.lengths)
	steps := make([]float64, 0, loop.Len())
	for _, n := range s.ragged.lengths {
		steps = append(steps, counting(0, n).Floats()...)
	}
	return loop, loopItem(ad.Vector(steps...).Split(loop).Add(s.first), value{})
}

func (t *tracer) forLoop(s *lang.For) (result *value, err error) {
	over, err := t.sequence(s.Over)
	if err != nil {
		return nil, err
	}
	if over.worthTracingOnce() && !returns(s) && !t.unrollAll {
		loop, item := over.spread(t.frame.loop)
		err := t.inFrame(&frame{loop: loop, ragged: over.ragged != nil}, s.Body, func() error {
			t.define(s.Var.Name, item)
			return t.runByLength(s.Body)
		})
		if !errors.Is(err, errUnroll) {
			return nil, err
		}
	}
	err = t.unroll(s.Var, over, func() (stop bool, err error) {
		result, err = t.run(s.Body)
		return result != nil, err
	})
	return result, err
}

func (t *tracer) comprehension(c *lang.Comprehension) (value, error) {
	over, err := t.sequence(c.Over)
	if err != nil {
		return value{}, err
	}
	if over.ragged == nil && over.worthTracingOnce() && !t.unrollAll {
		if v, err := t.comprehendOnce(c, over); !errors.Is(err, errUnroll) {
			return v, err
		}
	}
	var items []value
	err = t.unroll(c.Var, over, func() (bool, error) {
		if c.Cond != nil {
			cond, err := t.filter(c.Cond)
			if holds, fixed := cond.Float(); err != nil || holds == 0 && fixed {
				return false, err
			} else if !fixed {
				return false, errUnroll
			}
		}
		item, err := t.eval(c.Item)
		items = append(items, item)
		return false, err
	})
	if err != nil {
		return value{}, err
	}
	list, err := listOf(items, slices.Repeat([]lang.Expr{c.Item}, len(items)))
	if c.Cond == nil && list.axes != nil {
		list.axes[0] = over.items.axis(0)
	}
	return list, err
}

// filter evaluates the condition of a comprehension, which decides a shape.
func (t *tracer) filter(e lang.Expr) (ad.Value, error) {
	cond, err := t.singleCondition(e)
	if err == nil {
		err = t.needData(cond, e, "the condition of a list")
	}
	if err != nil {
		return ad.Scalar(0), err
	}
	return cond, nil
}

func (t *tracer) comprehendOnce(c *lang.Comprehension, over sequence) (list value, err error) {
	outer, first := t.frame.loop, over.items.axis(0)
	loop, item := over.spread(outer)
	collect := func() error {
		v, err := t.eval(c.Item)
		if err != nil {
			return err
		}
		if !v.Array.Valid() || t.frame.outgrownBy(v.Array.Size()) {
			return errUnroll
		}
		shape := append([]int{t.frame.loop.Len() / outer.Len()}, v.Array.Shape()...)
		list = array(v.Array.In(t.frame.loop).Split(outer, shape...))
		list.axes, list.levels, list.order.rank = v.axesUnder(first), v.levels, v.order.rank
		return nil
	}
	err = t.inFrame(&frame{loop: loop}, nil, func() error {
		t.define(c.Var.Name, item)
		if c.Cond == nil {
			return collect()
		}
		cond, err := t.filter(c.Cond)
		if err != nil {
			return err
		}
		kept, _ := branches(loop, cond)
		if first = nil; outer != nil {
			return errUnroll
		}
		if kept.Len() == 0 {
			list = array(ad.Vector())
			return nil
		}
		return t.inFrame(&frame{loop: kept, branch: true}, nil, collect)
	})
	return list, err
}

// axesUnder returns the named sizes of a list of values like v.
func (v value) axesUnder(first *size) []*size {
	axes := make([]*size, 1+v.Array.Rank())
	copy(axes[1:], v.axes)
	axes[0] = first
	return axes
}
