package model

import (
	"errors"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// errUnroll says that the loop around cannot be traced once for all its iterations.
// That loop catches it, undoes the attempt, and goes through them one by one.
var errUnroll = stdlib.ErrVaries

// A raggedError is an errUnroll for a range whose length differs between iterations.
// Those with one length can still be traced together, as if a condition had chosen them.
type raggedError struct {
	loop    *ad.Loop
	lengths []int
}

func (*raggedError) Error() string { return errUnroll.Error() }
func (*raggedError) Unwrap() error { return errUnroll }

// Past these limits, tracing once for each length gains little on unrolling.
const (
	maxLengths          = 400
	iterationsPerLength = 2
)

// lengthsIn divides the iterations of the present loop by the length of the range that err speaks of, if any.
func (t *tracer) lengthsIn(err error) (classes []*ad.Loop) {
	var ragged *raggedError
	if !errors.As(err, &ragged) || ragged.loop != t.frame.loop {
		return nil
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(ragged.lengths)))
	if len(distinct) > min(maxLengths, ragged.loop.Len()/iterationsPerLength) {
		return nil
	}
	member := make([]int, len(ragged.lengths))
	for _, length := range distinct {
		for i, own := range ragged.lengths {
			if member[i] = 0; own == length {
				member[i] = 1
			}
		}
		classes = append(classes, ragged.loop.NestRagged(member))
	}
	return classes
}

// evalByLength tries again an expression that has failed with err, such as the sum of a ragged slice.
func (t *tracer) evalByLength(e lang.Expr, err error) (value, error) {
	classes := t.lengthsIn(err)
	if classes == nil {
		return value{}, err
	}
	parts := make([]ad.Value, len(classes))
	var facts orderFacts
	for i, class := range classes {
		if failure := t.inFrame(&frame{loop: class, branch: true}, nil, func() error {
			v, failure := t.eval(e)
			facts.rank = furthest(facts.rank, v.rank())
			if parts[i] = v.Array; failure == nil && (!v.Array.Valid() || !slices.Equal(v.Array.Shape(), parts[0].Shape())) {
				return err
			}
			return failure
		}); failure != nil {
			return value{}, failure
		}
	}
	v := array(interleave(classes, parts...))
	v.order = facts
	return v, nil
}

// runByLength traces the body of a loop, for all the present iterations at once or for those of each length.
func (t *tracer) runByLength(body []lang.Stmt) error {
	for i := range body {
		before, accesses := t.effects, len(t.accesses)
		_, err := t.statement(body[i])
		if err == nil {
			continue
		}
		classes := t.lengthsIn(err)
		if classes == nil {
			return err
		}
		t.effects, t.accesses = before, t.accesses[:accesses]
		for _, class := range classes {
			if err := t.inFrame(&frame{loop: class, branch: true}, body[i:], func() error { return t.runByLength(body[i:]) }); err != nil {
				return err
			}
		}
		break
	}
	return nil
}

// unroll calls body for each item in turn, with the loop's variable set, until it says to stop.
func (t *tracer) unroll(name *lang.Name, s sequence, body func() (stop bool, err error)) (err error) {
	if s.ragged != nil {
		return s.ragged
	}
	stop, rows := false, s.items.rowMap()
	for i := 0; i < s.items.Array.Size() && !stop && err == nil; i++ {
		err = t.within(t.scope.nested(), func() (err error) {
			item := loopItem(s.items.Array.Part(i), s.items)
			if rows != nil {
				item.rows = rows.of(selection{index: []int32{int32(i)}})
			}
			t.define(name.Name, item)
			if err = t.tick(name); err == nil {
				stop, err = body()
			}
			return err
		})
	}
	return err
}
