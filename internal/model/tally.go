package model

import (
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
	loop      *ad.Loop
	value     ad.Value
	mask      ad.Value  // where the statement runs, if a condition on parameters decides that
	observed  []float64 // what stands on the left, equally many numbers for each observation
	source    value     // the left side, or what target += adds, for the rows that it belongs to
}

func (t *tracer) addSighting(s sighting) {
	if t.masks > 0 {
		s.mask = t.mask.Broadcast(s.value.Shape()...).In(t.frame.loop).Flat()
	}
	s.loop, s.value = t.frame.loop, s.value.In(t.frame.loop).Flat()
	t.sightings = append(t.sightings, s)
}

// rowPlace says where the row of observation i is in the data, if that is known.
func (s *sighting) rowPlace(i int) string {
	source := s.source
	if !source.Array.Valid() || !encloses(source.Array.Loop(), s.loop) {
		return ""
	}
	source.Array = source.Array.In(s.loop)
	return source.rowPlace(i * (source.Array.Flat().Size() / s.value.Size()))
}

// A tally joins the sightings of one variable in the order of its elements, whatever loops made them.
type tally struct {
	at        lang.Node
	variable  *variable
	positions []int32
	// value is the sum of the sightings of each observation, and count is how many there are.
	value, count ad.Value
	observed     [][]float64
	places       []func() string // of the observations' rows, if there is no variable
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

// runOrder returns the place of each number of the sightings if their loops ran one iteration at a time.
// Tracing takes iterations in another order, such as by the length of a slice.
func runOrder(sightings []sighting) []int32 {
	var paths [][]int32 // for each loop from the outermost, its first sighting and the iteration
	firstIn := map[*ad.Loop]int32{}
	for i, s := range sightings {
		own := slices.Repeat([][]int32{{int32(i)}}, s.loop.Len())
		for loop := s.loop; loop != nil; loop = loop.Parent() {
			if _, seen := firstIn[loop]; !seen {
				firstIn[loop] = int32(i)
			}
			for k, iteration := range s.loop.Owners(loop) {
				own[k] = append([]int32{firstIn[loop], iteration}, own[k]...)
			}
		}
		for k := range s.value.Size() {
			paths = append(paths, own[k/(s.value.Size()/len(own))])
		}
	}
	order, places := make([]int32, len(paths)), make([]int32, len(paths))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortStableFunc(order, func(a, b int32) int { return slices.Compare(paths[a], paths[b]) })
	for place, i := range order {
		places[i] = int32(place)
	}
	return places
}

func newTally(sightings []sighting) *tally {
	var slots []int32
	if sightings[0].variable == nil {
		slots = runOrder(sightings)
	}
	var values, counts []ad.Value
	for _, s := range sightings {
		if s.variable != nil {
			slots = append(slots, s.positions[:s.value.Size()]...)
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
	if y.variable == nil {
		y.places = make([]func() string, n)
	}
	next := slots
	for _, s := range sightings {
		for i, each := 0, len(s.observed)/max(s.value.Size(), 1); i < s.value.Size(); i, next = i+1, next[1:] {
			y.observed[next[0]] = s.observed[i*each:][:each]
			if y.variable == nil {
				y.places[next[0]] = func() string { return s.rowPlace(i) }
			}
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

// name names observation i. One that has several numbers is named as a row, or else by the first of them.
func (y *tally) name(i int) string {
	v := y.variable
	if v == nil {
		return elementName(y.title(), []int{len(y.positions)}, nil, i)
	}
	shape, at, each := v.value.Array.Shape(), int(y.positions[i]), len(y.observed[i])
	for rank := range shape {
		if each > 1 && each == product(shape[rank:]) && at%each == 0 {
			return elementName(v.name, shape[:rank], v.value.axes, at/each)
		}
	}
	return elementName(v.name, shape, v.value.axes, at)
}

// element is name, with the place of the observation in the data.
func (y *tally) element(i int) string {
	if y.variable == nil {
		return withPlace(y.name(i), y.places[i]())
	}
	return withPlace(y.name(i), y.variable.place(int(y.positions[i])))
}

// replicates returns the drawn values. An element that was drawn twice, or not at all, has none.
func (y *tally) replicates() ad.Value {
	return ad.Where(y.count.Equal(ad.Scalar(1)), y.value, ad.Scalar(math.NaN()))
}
