package trace

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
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

// distinctLengths returns nil if there are too many.
func (r *raggedError) distinctLengths() []int {
	distinct := slices.Compact(slices.Sorted(slices.Values(r.lengths)))
	if len(distinct) > min(maxLengths, r.loop.Len()/iterationsPerLength) {
		return nil
	}
	return distinct
}

// lengthsIn divides the iterations of the present loop by the length of the range that err speaks of, if any.
func lengthsIn(t *tracer, err error) (classes []*ad.Loop) {
	var ragged *raggedError
	if !errors.As(err, &ragged) || ragged.loop != t.region.loop {
		return nil
	}
	member := make([]int, len(ragged.lengths))
	for _, length := range ragged.distinctLengths() {
		for i, own := range ragged.lengths {
			member[i] = 0
			if own == length {
				member[i] = 1
			}
		}
		classes = append(classes, ragged.loop.NestRagged(member))
	}
	return classes
}

// evalByLength tries again an expression that has failed with err, such as the sum of a ragged slice.
func evalByLength(t *tracer, e lang.Expr, err error) (value, error) {
	classes := lengthsIn(t, err)
	if classes == nil {
		return value{}, err
	}
	parts := make([]ad.Value, len(classes))
	var joined value
	for i, class := range classes {
		failure := t.inRegion(&region{loop: class, branch: true}, nil, func() error {
			v, failure := unlessRagged(t.compute(e))
			if failure != nil {
				return failure
			}
			parts[i] = v.Array
			if !v.Array.Valid() || !slices.Equal(v.Array.Shape(), parts[0].Shape()) {
				return err
			}
			joined.order.rank, joined.axes = furthest(joined.order.rank, v.rank()), v.axes
			return nil
		})
		if failure != nil {
			return value{}, failure
		}
	}
	joined.Array = interleave(classes, parts...)
	return joined, nil
}

// runByLength traces the body of a loop, for all the present iterations at once or for those of each length.
func runByLength(t *tracer, body []lang.Stmt) error {
	for i := range body {
		before, accesses := t.effects, len(t.log)
		_, err := t.statement(body[i])
		if err == nil {
			continue
		}
		classes := lengthsIn(t, err)
		if classes == nil {
			return err
		}
		t.effects, t.log = before, t.log[:accesses]
		for _, class := range classes {
			if err := t.inRegion(&region{loop: class, branch: true}, body[i:], func() error {
				return runByLength(t, body[i:])
			}); err != nil {
				return err
			}
		}
		break
	}
	return nil
}

func (t *tracer) countUnrolled(variable *lang.Name, over sequence) {
	if over.ragged == nil && over.worthTracingOnce() {
		t.unrolled[variable] += over.items.Array.Size()
	}
}

// unrolledNotes points out the loop that has been unrolled most, if that will be slow.
func (t *tracer) unrolledNotes() []string {
	const fewestSlow = 2000
	if len(t.unrolled) == 0 {
		return nil
	}
	worst := slices.MaxFunc(slices.Collect(maps.Keys(t.unrolled)), func(a, b *lang.Name) int {
		return cmp.Or(t.unrolled[a]-t.unrolled[b], cmp.Compare(b.Where().String(), a.Where().String()))
	})
	if t.unrolled[worst] < fewestSlow {
		return nil
	}
	return []string{fmt.Sprintf("the loop over %s (%s) is slow, since its %d iterations must be worked out one by one: %s",
		worst.Name, worst.Where(), t.unrolled[worst], fastLoops)}
}

const fastLoops = "a long loop is fast if its arrays keep their shapes, and each step reads single earlier elements"
