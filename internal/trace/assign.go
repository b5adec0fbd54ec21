package trace

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

func (t *tracer) assignment(s *lang.Assign) error {
	x, err := t.evalRagged(s.Value)
	if err == nil {
		err = t.checkHeld(s, x)
	}
	if err != nil {
		return err
	}
	return t.assign(s, x)
}

// assign carries out s with x as the value of its right side.
func (t *tracer) assign(s *lang.Assign, x value) error {
	v := t.scope.assignable(s.Name.Name)
	x.lineage = t.statistics.underControl(x.lineage)
	if v == nil && s.Indices == nil && s.Op == "" {
		t.define(s.Name.Name, x)
		return nil
	}
	if v == nil {
		return lang.Errorf(s.Name, "%s cannot be changed here", s.Name.Name)
	}
	if isRagged(x) || isRagged(v.value) {
		return errUnroll
	}
	if s.Op != "" {
		_, x = t.statistics.meet(s, s.Op, v.value, x)
	}
	if s.Indices == nil && s.Op == "" && v.owner == nil && v.masks == t.masks {
		x.origin = nil
		if v.loops < len(t.loops) {
			x.lineage = joined(x, v.value)
		}
		v.value, v.patches, v.column = t.weighting.named(v.name, x), nil, nil
		return nil
	}
	if !v.value.Array.Valid() || !x.Array.Valid() {
		if v.owner != nil {
			return errUnroll
		}
		return lang.Errorf(s,
			"%s is %s and the right side is %s, but only numbers and arrays can be assigned in this way",
			v.name, v.value.describe(), x.describe())
	}
	part, err := t.selection(v.value, s.Name, s.Indices)
	if err != nil {
		return err
	}
	if s.Indices == nil && !slices.Equal(part.shape, x.Array.Shape()) && (s.Op == "" || len(part.shape) == 0) {
		return v.reshape(s, x, t.masks)
	}
	if x.Array.Rank() > 0 && !slices.Equal(part.shape, x.Array.Shape()) {
		return lang.Errorf(s, "shapes differ: the left side is %s and %s is %s",
			part.axes.Describe(part.shape), model.Quoted(s.Value), x.describe())
	}
	if err := assignOrder(s, v, part, x); err != nil {
		return err
	}
	v.value.rows, v.value.length, v.value.count = nil, nil, nil
	v.value.newTotal, v.value.column = ad.Value{}, nil
	v.value.weights = t.weighting.fresh(v.name, v.value.Array)
	if part.whole && x.Array.Rank() > 0 {
		v.value.axes = v.value.axes.Merged(x.axes)
	}
	if err := t.update(s, v, part, x.Array.Broadcast(part.shape...)); err != nil {
		return err
	}
	return t.statistics.assignedPart(v, s, part, x)
}

// reshape carries out an assignment that changes the shape, under so many conditions on parameters.
func (v *variable) reshape(s *lang.Assign, x value, masks int) error {
	switch {
	case v.owner != nil:
		return errUnroll
	case v.masks < masks:
		return lang.Errorf(s, "%s is %s, and a condition on parameters cannot make it %s",
			v.name, v.value.describe(), x.describe())
	}
	r, lineage := furthest(v.value.rank(), x.rank()).computedAt(s), joined(v.value, x)
	v.value = array(arithmetic(s.Op, v.whole().Array, x.Array)).shapedLike(x)
	v.value.order.rank, v.value.lineage = r, lineage
	return nil
}

// update writes x to part of a variable, by the assignment's operator and under the open conditions.
func (t *tracer) update(s *lang.Assign, v *variable, part selection, x ad.Value) error {
	if v.owner != nil && v.adding {
		if s.Op == lang.Sub {
			x = x.Neg()
		}
		if v.masks < t.masks {
			x = ad.Where(t.mask, x, ad.Scalar(0))
		}
		return t.write(v, part, x)
	}
	if s.Op != "" && part.repeats() {
		if s.Op != lang.Add && s.Op != lang.Sub {
			return lang.Errorf(s, "the index picks an element of %s more than once, which only += and -= allow",
				v.name).
				WithHelp("write a loop over the index")
		}
		x = part.pooled(x)
	}
	if s.Op != "" || v.masks < t.masks {
		old, err := t.read(v, part)
		if err != nil {
			return err
		}
		if s.Op != "" {
			x = arithmetic(s.Op, old, x)
		}
		if v.masks < t.masks {
			x = ad.Where(t.mask, x, old)
		}
	}
	return t.write(v, part, x)
}

// read returns part of a variable that holds an array.
func (t *tracer) read(v *variable, part selection) (ad.Value, error) {
	switch {
	case v.owner != nil:
		return t.log.read(t.region, v, part)
	case v.patches != nil && !part.whole:
		loop := deeper(part.loop, v.region.loop)
		return v.patches.Read(part.positionsIn(v, loop)).Split(loop, part.shape...), nil
	}
	return part.of(v.whole().Array), nil
}

func (t *tracer) write(v *variable, part selection, x ad.Value) error {
	if v.owner == nil && part.whole {
		v.value.Array, v.patches = x, nil
		return nil
	}
	if t.region.outgrownBy(x.Size()) || v.region.outgrownBy(v.value.Array.Size()) {
		return errUnroll
	}
	positions := part.positionsIn(v, t.region.loop)
	if v.owner != nil {
		t.log = append(t.log,
			&access{variable: v, region: t.region, part: part, positions: positions, value: x, write: true})
		return nil
	}
	if v.patches == nil {
		v.patches = model.NewStore(v.flat())
	}
	v.patches.Write(positions, x.In(t.region.loop).Flat())
	return nil
}
