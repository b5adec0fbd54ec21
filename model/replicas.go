package model

import (
	"cmp"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
)

// A sighting is a number for each observation of one statement: a replicate of it, or its log density.
type sighting struct {
	at lang.Node
	// variable and positions say which elements were observed. They are nil if the statement does not tell.
	variable  *variable
	positions []int32
	value     ad.Value
	mask      ad.Value  // where the statement runs, if a condition on parameters decides that
	observed  []float64 // what stands on the left, equally many numbers for each observation
}

func (t *tracer) addSighting(s sighting) {
	if t.masks > 0 {
		s.mask = t.mask.Broadcast(s.value.Shape()...).In(t.frame.loop).Flat()
	}
	s.value = s.value.In(t.frame.loop).Flat()
	t.sightings = append(t.sightings, s)
}

// A tally joins the sightings of one variable in the order of its elements, whatever loops made them.
type tally struct {
	at        lang.Node
	variable  *variable
	positions []int32
	// value is the sum of the sightings of each observation, and count is how many there are.
	value, count ad.Value
	observed     [][]float64
}

func tallies(sightings []sighting) (all []*tally) {
	type key struct {
		variable *variable
		at       lang.Node
	}
	groups, order := map[key][]sighting{}, []key(nil)
	for _, s := range sightings {
		k := key{variable: s.variable}
		if s.variable == nil {
			k.at = s.at
		}
		if groups[k] == nil {
			order = append(order, k)
		}
		groups[k] = append(groups[k], s)
	}
	for _, k := range order {
		all = append(all, newTally(groups[k]))
	}
	return all
}

func newTally(sightings []sighting) *tally {
	var slots []int32
	var values, counts []ad.Value
	for _, s := range sightings {
		for i := range s.value.Size() {
			if s.variable == nil {
				slots = append(slots, int32(len(slots)))
			} else {
				slots = append(slots, s.positions[i])
			}
		}
		value, count := s.value, ad.Scalar(1).Broadcast(s.value.Size())
		if s.mask.Valid() {
			value, count = ad.Where(s.mask, value, ad.Scalar(0)), s.mask
		}
		values, counts = append(values, value), append(counts, count)
	}
	y := &tally{at: sightings[0].at, variable: sightings[0].variable, positions: slices.Compact(slices.Sorted(slices.Values(slots)))}
	n := len(y.positions)
	source := make([]int32, n)
	for i, position := range slots {
		slot, _ := slices.BinarySearch(y.positions, position)
		slots[i], source[slot] = int32(slot), int32(i)
	}
	y.observed = make([][]float64, n)
	next := slots
	for _, s := range sightings {
		for i, each := 0, len(s.observed)/max(s.value.Size(), 1); i < s.value.Size(); i, next = i+1, next[1:] {
			y.observed[next[0]] = s.observed[i*each:][:each]
		}
	}
	join := func(parts []ad.Value) ad.Value {
		all := ad.Concat(ad.Settle(parts...)...)
		if n == len(slots) {
			return all.Pick(nil, source, n)
		}
		return all.Scatter(slots, n)
	}
	y.value, y.count = join(values), join(counts)
	return y
}

// title is what the observations are called: the variable, or else the left side as it is written.
func (y *tally) title() string {
	if y.variable != nil {
		return y.variable.name
	}
	if s, ok := y.at.(*lang.Tilde); ok {
		return quoted(s.Left)
	}
	return quoted(y.at)
}

// name names observation i.
func (y *tally) name(i int) string {
	if v := y.variable; v != nil {
		return elementName(v.name, v.value.Array.Shape(), v.value.axes, int(y.positions[i]))
	}
	return elementName(y.title(), []int{len(y.positions)}, nil, i)
}

// replicates returns the drawn values. An element that was drawn twice, or not at all, has none.
func (y *tally) replicates() ad.Value {
	return ad.Where(y.count.Equal(ad.Scalar(1)), y.value, ad.Scalar(math.NaN()))
}

// undrawable marks the error of a distribution that has a density but no draws.
type undrawable struct{ error }

func (u undrawable) Unwrap() error { return u.error }

// replicatingBlock runs a likelihood forwards: a ~ draws its outcome, which later statements read.
type replicatingBlock struct {
	drawingBlock
	*outline
	data *scope
	// written has the original of each ~ whose left side has been cut down to its subject.
	written map[*lang.Tilde]*lang.Tilde
	// given makes later statements read the data's own value of an outcome, where it has one.
	given bool
}

// replicate traces the likelihood below the present scope. Until its ~, an outcome has the value that before gives it.
func (b replicatingBlock) replicate(t *tracer, before func(*variable) ad.Value) ([]*tally, error) {
	b.data, b.written = t.data, map[*lang.Tilde]*lang.Tilde{}
	likelihood := rewritten(b.file.Likelihood, func(s lang.Stmt) lang.Stmt {
		if tilde, ok := s.(*lang.Tilde); ok {
			_, reference := b.subject(tilde.Left)
			cut := &lang.Tilde{Span: tilde.Span, Left: cmp.Or[lang.Expr](reference, &lang.Number{}), Dist: tilde.Dist}
			b.written[cut] = tilde
			return cut
		}
		return s
	})
	t.block, t.scope, t.data = b, &scope{parent: t.scope, sealed: true}, &scope{parent: t.data, sealed: true}
	for _, name := range b.observed {
		original := b.data.find(name)
		x := original.whole()
		x.Array = before(original)
		t.data.add(t.define(name, x)) // functions read the drawn values too
	}
	if _, err := t.run(likelihood.Body); err != nil {
		return nil, err
	}
	return tallies(t.sightings), nil
}

func (b replicatingBlock) tilde(t *tracer, s *lang.Tilde) error {
	written := b.written[s]
	from, err := t.distribution(s.Dist)
	if err != nil {
		return err
	}
	draw := func(shape []int, axes []*size) (ad.Value, error) {
		if err := needFit(written.Left, shape, axes, s.Dist, from); err != nil {
			return ad.Value{}, err
		}
		x, err := from.Dist.Draw(b.noise(t), shape)
		if err != nil {
			return x, undrawable{t.locate(err, s, nil, nil)}
		}
		return x, nil
	}
	name, indices := assignedBy(s)
	if name == nil {
		left, err := t.withGaps(written.Left)
		if err = cmp.Or(err, needArray(left, written.Left)); err != nil {
			return err
		}
		x, err := draw(left.Array.Shape(), left.axes)
		if err == nil {
			t.addSighting(sighting{at: written, value: x, observed: left.Array.In(t.frame.loop).Floats()})
		}
		return err
	}
	original := b.data.find(name.Name)
	part, err := t.selection(original.value, name, indices)
	if err != nil {
		return err
	}
	x, err := draw(part.shape, part.axes)
	if err == nil {
		x, err = b.solve(t, written.Left, x)
	}
	if err != nil {
		return err
	}
	observed := part.of(original.value.Array).In(t.frame.loop)
	t.addSighting(sighting{at: written, variable: original, positions: part.indexIn(t.frame.loop), value: x, observed: observed.Floats()})
	if b.given {
		x = ad.Where(isNaN(observed), x, observed)
	}
	return t.update(&lang.Assign{}, t.scope.assignable(name.Name), part, x)
}
