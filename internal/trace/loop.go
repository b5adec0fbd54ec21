package trace

import (
	"cmp"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// An openLoop is a loop or a comprehension whose body is being traced.
type openLoop struct {
	name     *lang.Name
	over     sequence
	variable *variable
	item     value
	// iteration counts from 0, and is -1 while all are traced at once.
	iteration int
}

// inLoop runs a function while a loop is open.
func (t *tracer) inLoop(name *lang.Name, over sequence, run func(*openLoop) error) error {
	loop := &openLoop{name: name, over: over}
	t.loops = append(t.loops, loop)
	defer func() { t.loops = t.loops[:len(t.loops)-1] }()
	return run(loop)
}

// defineItem defines the loop's variable.
func (l *openLoop) defineItem(t *tracer, item value, iteration int) {
	item.lineage = t.statistics.itemLineage(l.over)
	l.item, l.iteration, l.variable = item, iteration, t.define(l.name.Name, item)
}

// atOnce traces a body for all iterations.
func (l *openLoop) atOnce(t *tracer, body []lang.Stmt, trace func() error) error {
	loop, item := l.over.spread(t.region.loop)
	return t.inRegion(&region{loop: loop, ragged: l.over.ragged != nil}, body, func() error {
		l.defineItem(t, item, -1)
		return trace()
	})
}

// unroll calls body for each item in turn, until it says to stop.
func (l *openLoop) unroll(t *tracer, body func() (stop bool, err error)) (err error) {
	if l.over.ragged != nil {
		return l.over.ragged
	}
	items, stop := l.over.items, false
	rows := items.rowMap()
	for i := 0; i < items.Array.Size() && !stop && err == nil; i++ {
		err = t.within(t.scope.nested(), func() (err error) {
			item := loopItem(items.Array.Part(i), items)
			item.rows = rows.Through(func(all ad.Value) ad.Value { return all.Part(i) })
			l.defineItem(t, item, i)
			if err := t.tick(l.name); err != nil {
				return err
			}
			stop, err = body()
			return err
		})
	}
	return err
}

func (t *tracer) forLoop(s *lang.For) (result *value, err error) {
	if t.statistics.recallLoop(s) {
		return nil, nil
	}
	over, err := t.sequence(s.Over)
	if err != nil {
		return nil, err
	}
	var carried []carriedVariable
	err = t.inLoop(s.Var, over, func(loop *openLoop) error {
		carried = t.statistics.enterLoop(s.Body, over)
		if over.ragged != nil {
			if done, err := loop.raggedSums(t, s); done {
				return err
			}
		}
		if over.worthTracingOnce() && !returns(s) && !t.unrollAll {
			err := loop.atOnce(t, s.Body, func() error { return runByLength(t, s.Body) })
			if !errors.Is(err, errUnroll) {
				return err
			}
		}
		t.countUnrolled(s.Var, over)
		return loop.unroll(t, func() (stop bool, err error) {
			result, err = t.run(s.Body)
			return result != nil, err
		})
	})
	if err != nil {
		return nil, err
	}
	return result, t.statistics.leaveLoop(s, s.Over, over, carried, result)
}

// maxRepeats bounds the iterations of a while.
const maxRepeats = 100_000

// whileLoop is always unrolled, so the data must decide its condition.
func (t *tracer) whileLoop(s *lang.While) (result *value, err error) {
	var over sequence
	var carried []carriedVariable
	err = t.inLoop(nil, over, func(loop *openLoop) error {
		carried = t.statistics.enterLoop(s.Body, over)
		for ; result == nil; loop.iteration++ {
			if goesOn, err := t.goesOn(s, loop.iteration); !goesOn {
				return err
			}
			if err := t.within(t.scope.nested(), func() (err error) {
				result, err = t.run(s.Body)
				return err
			}); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return result, t.statistics.leaveLoop(s, s.Cond, over, carried, result)
}

func (t *tracer) goesOn(s *lang.While, iteration int) (bool, error) {
	cond, err := t.singleCondition(s.Cond)
	if err == nil {
		err = cmp.Or(needData(cond.Array, s.Cond, "the condition of a while"), t.tick(s))
	}
	if err != nil {
		return false, err
	}
	switch holds, isShared := cond.Array.Float(); {
	case !isShared:
		return false, errUnroll
	case holds == 1 && iteration == maxRepeats:
		return false, lang.Errorf(s.Cond, "this still holds after %d iterations, which is the limit of a while", maxRepeats).
			WithHelp("make sure that the body changes what the condition reads")
	default:
		return holds == 1, nil
	}
}

func (t *tracer) comprehension(c *lang.Comprehension) (list value, err error) {
	over, err := t.sequence(c.Over)
	if err != nil {
		return list, err
	}
	err = t.inLoop(c.Var, over, func(loop *openLoop) (err error) {
		if over.ragged != nil {
			list, err = loop.raggedList(t, c)
			return err
		}
		err = errUnroll
		if over.worthTracingOnce() && !t.unrollAll {
			list, err = loop.listAtOnce(t, c)
		}
		if errors.Is(err, errUnroll) && lengthsIn(t, err) == nil {
			t.countUnrolled(c.Var, over)
			list, err = loop.listInTurn(t, c)
		}
		return err
	})
	if err == nil && list.Array.Valid() && list.ragged == nil {
		list.axes = list.axes.Filled(list.Array.Rank())
		list.axes[0] = over.dim
		if c.Cond != nil {
			list.axes[0] = model.Derive(list.Array.Shape()[0], over.dim)
		}
	}
	t.statistics.leaveList(c, over, &list)
	return list, err
}

func (l *openLoop) listInTurn(t *tracer, c *lang.Comprehension) (value, error) {
	var items []value
	err := l.unroll(t, func() (bool, error) {
		if c.Cond != nil {
			cond, err := filter(t, c.Cond)
			if err != nil {
				return false, err
			}
			switch holds, fixed := cond.Float(); {
			case !fixed:
				return false, errUnroll
			case holds == 0:
				return false, nil
			}
		}
		item, err := t.eval(c.Item)
		items = append(items, item)
		return false, err
	})
	if err != nil {
		return value{}, err
	}
	return listOf(items, slices.Repeat([]lang.Expr{c.Item}, len(items)))
}

func (l *openLoop) listAtOnce(t *tracer, c *lang.Comprehension) (list value, err error) {
	outer := t.region.loop
	collect := func() error {
		v, err := t.eval(c.Item)
		if err != nil {
			return err
		}
		if !v.Array.Valid() || t.region.outgrownBy(v.Array.Size()) {
			return errUnroll
		}
		shape := append([]int{t.region.loop.Len() / outer.Len()}, v.Array.Shape()...)
		list = array(v.Array.In(t.region.loop).Split(outer, shape...))
		list.axes, list.levels, list.order.rank = v.axesUnder(nil), v.levels, v.order.rank
		return nil
	}
	err = l.atOnce(t, nil, func() error {
		if c.Cond == nil {
			return collect()
		}
		cond, err := filter(t, c.Cond)
		if err != nil {
			return err
		}
		if err := needOneLength(outer, cond.In(t.region.loop).Floats()); err != nil {
			return err
		}
		kept, _ := branches(t.region.loop, cond)
		if kept.Len() == 0 {
			list = array(ad.Vector())
			return nil
		}
		return t.inRegion(&region{loop: kept, branch: true}, nil, collect)
	})
	return list, err
}

// needOneLength has the loop around a list traced for each of the lengths that the list's condition leaves it.
func needOneLength(outer *ad.Loop, holds []float64) error {
	var lengths []int
	for own := range slices.Chunk(holds, max(len(holds)/outer.Len(), 1)) {
		lengths = append(lengths, int(floats.Sum(own)))
	}
	if len(lengths) > 0 && slices.Min(lengths) < slices.Max(lengths) {
		return &raggedError{outer, lengths}
	}
	return nil
}

// filter evaluates the condition of a comprehension, which decides a shape.
func filter(t *tracer, e lang.Expr) (ad.Value, error) {
	cond, err := t.singleCondition(e)
	if err != nil {
		return ad.Value{}, err
	}
	return cond.Array, needData(cond.Array, e, "the condition of a list")
}
