package trace

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// condition evaluates an expression that must be 0 or 1 in every element.
func (t *tracer) condition(e lang.Expr) (value, error) {
	v, err := t.array(e)
	if err != nil {
		return v, err
	}
	numbers := v.Array.Floats()
	if i := slices.IndexFunc(numbers, func(x float64) bool {
		return x != 0 && x != 1 && (x == x || t.gaps == nil)
	}); i >= 0 {
		return v, lang.Errorf(e, "%s is %s, but a condition must be 0 or 1",
			v.subject(e, i), model.FormatNumber(numbers[i])).
			WithHelp("compare it with a value, as in %s == 1", model.Quoted(e))
	}
	return v, nil
}

func (t *tracer) singleCondition(e lang.Expr) (value, error) {
	v, err := t.condition(e)
	switch {
	case err != nil:
	case v.Array.Rank() > 0:
		err = lang.Errorf(e, "a condition must be one number, but %s is %s", model.Quoted(e), v.describe()).
			WithHelp("to choose element by element, write where(condition, a, b)")
	case model.HasNaN(v.Array):
		err = missingError(e, t.gaps)
	}
	return v, err
}

// A branchEnd is what one branch has left behind.
type branchEnd struct {
	scope  *scope
	result *value
}

// branch traces an if. Data that is the same in all iterations picks one branch;
// data that differs splits the iterations; parameters run both under a mask.
func (t *tracer) branch(s *lang.If) (*value, error) {
	decider, err := t.singleCondition(s.Cond)
	if err != nil {
		return nil, err
	}
	if t.statistics != nil {
		defer t.statistics.enterBranch(decider)()
	}
	cond := decider.Array
	bodies := [2][]lang.Stmt{s.Then, s.Else}
	if holds, fixed := cond.Float(); fixed {
		return t.run(bodies[1-int(holds)])
	}
	var ends [2]branchEnd
	trace := func(side int) func() error {
		return func() (err error) {
			ends[side].scope = t.scope
			ends[side].result, err = t.run(bodies[side])
			return err
		}
	}
	merge := func(a, b ad.Value) ad.Value { return ad.Where(cond, a, b) }
	if cond.IsConst() {
		var loops [2]*ad.Loop
		loops[0], loops[1] = branches(t.region.loop, cond)
		merge = func(a, b ad.Value) ad.Value { return interleave(loops[:], a, b) }
		for side := 0; side < 2 && err == nil; side++ {
			err = t.inRegion(&region{loop: loops[side], branch: true}, bodies[side], trace(side))
		}
	} else {
		claims := len(t.sites)
		err = t.masked(cond, t.repeating, trace(0))
		if err == nil {
			repeating := t.repeating ||
				slices.ContainsFunc(t.sites[claims:], func(s *site) bool { return s.Kind != model.Potential })
			err = t.masked(model.Not(cond), repeating, trace(1))
		}
	}
	if err != nil && !cond.IsSettled() {
		return nil, errUnroll // the condition may turn out to be data that avoids the fault
	}
	if err != nil {
		return nil, err
	}
	return joinBranches(t, s, ends, merge)
}

func (t *tracer) masked(cond ad.Value, repeating bool, trace func() error) error {
	mask, wasRepeating := t.mask, t.repeating
	if t.masks > 0 {
		cond = cond.MulZ(mask)
	}
	t.mask, t.masks, t.repeating = cond, t.masks+1, repeating
	defer func() { t.mask, t.masks, t.repeating = mask, t.masks-1, wasRepeating }()
	return t.within(t.scope.nested(), trace)
}

// branches splits the iterations of a loop into those where cond holds and the others.
func branches(loop *ad.Loop, cond ad.Value) (yes, no *ad.Loop) {
	holds, fails := make([]int, loop.Len()), make([]int, loop.Len())
	for i, c := range cond.In(loop).Floats() {
		holds[i], fails[i] = int(c), 1-int(c)
	}
	return loop.NestRagged(holds), loop.NestRagged(fails)
}

// interleave returns, in the loop that some branches divide among them, the part that belongs to each.
func interleave(loops []*ad.Loop, parts ...ad.Value) ad.Value {
	outer, shape := loops[0].Parent(), parts[0].Shape()
	size := model.Product(shape...)
	index, flat, at := make([]int32, outer.Len()*size), make([]ad.Value, len(parts)), int32(0)
	for i, loop := range loops {
		flat[i] = parts[i].In(loop).Flat()
		for _, owner := range loop.Owners(outer) {
			for k := range size {
				index[int(owner)*size+k], at = at, at+1
			}
		}
	}
	return ad.Settle(ad.Concat(flat...).Pick(outer, index, shape...))[0]
}

// joinBranches merges what both branches have returned, or else the names that both have assigned.
func joinBranches(t *tracer, s *lang.If, ends [2]branchEnd, merge func(a, b ad.Value) ad.Value) (*value, error) {
	mergeValues := func(name string, a, b value) (value, error) {
		if a.Array.Valid() && b.Array.Valid() && slices.Equal(a.Array.Shape(), b.Array.Shape()) {
			v := array(merge(a.Array, b.Array)).shapedLike(a, b)
			v.order.rank, v.lineage = furthest(a.rank(), b.rank()), joined(a, b)
			return v, nil
		}
		if t.region.loop != nil {
			return value{}, errUnroll
		}
		return value{}, lang.Errorf(s.Cond,
			"%s is %s in one branch and %s in the other, but a condition on parameters can choose only between "+
				"arrays of one shape",
			name, a.describe(), b.describe())
	}
	switch a, b := ends[0].result, ends[1].result; {
	case a != nil && b != nil:
		v, err := mergeValues("the result", *a, *b)
		return &v, err
	case (a != nil || b != nil) && t.region.loop != nil:
		return nil, errUnroll
	case a != nil || b != nil:
		return nil, lang.Errorf(s.Cond, "a condition on parameters cannot end a loop early")
	}
	for _, first := range ends[0].scope.variables {
		if second := ends[1].scope.byName[first.name]; second != nil {
			v, err := mergeValues(first.name, first.whole(), second.whole())
			if err != nil {
				return nil, err
			}
			t.define(first.name, v)
		}
	}
	return nil, nil
}
