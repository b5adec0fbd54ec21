package generate

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// A batch is a number for each observation of one site: a replicate of it, or its log density.
type batch struct {
	site *model.Site
	// variable and positions say which elements were observed. They are nil if the site does not tell.
	variable  *model.Var
	positions []int32
	value     ad.Value // a vector
	// observed has equally many numbers for each observation, and the rest one.
	observed, weights []float64
	measures          []measure
}

// drawnBatch returns the replicates of a site.
func drawnBatch(s *model.Site) batch {
	b := batch{site: s, variable: s.Var, value: s.Draw.Flat(), observed: s.Value.In(s.Loop()).Floats()}
	if s.Var != nil {
		b.positions = s.Elements()
	}
	return b
}

// scoredBatch returns the log densities of a site, as ones of the declared data if that is possible.
func scoredBatch(s *model.Site) batch {
	b := batch{site: s, value: s.LogDensity.Flat(), weights: s.Weights()}
	if s.Kind == model.Potential || b.value.Size() == 0 {
		return b
	}
	jacobian, _ := s.LogJacobian() // without one, only models with the same left side can be compared
	variable, observed := s.Observed()
	b.variable, b.value, b.observed = variable, s.LogDensity.Add(jacobian).Flat(), observed.Floats()
	// A multivariate observation goes by its first element.
	each := len(b.observed) / b.value.Size()
	for own := range slices.Chunk(measuresOf(s), each) {
		b.measures = append(b.measures, own[0])
	}
	if variable != nil {
		for elements := range slices.Chunk(s.Elements(), each) {
			b.positions = append(b.positions, elements[0])
		}
	}
	return b
}

// rowPlace says where the row of observation i is in the data, if that is known.
func (b batch) rowPlace(i int) string {
	of := b.site.LogDensity
	if b.site.Kind != model.Potential {
		of = b.site.Value.In(b.site.Loop())
	}
	return b.site.Rows.PlaceOf(of, i*(of.Flat().Size()/b.value.Size()))
}

// An outcome joins the batches of one variable in the order of its elements, whatever loops made them.
type outcome struct {
	site      *model.Site // the first
	variable  *model.Var
	positions []int32
	// value is the sum of what the batches have for each observation, and count is how many have anything.
	value, count ad.Value
	// sources has, for each observation, a batch that it is in and its place there.
	sources []source
}

type source struct {
	batch *batch
	index int
}

// outcomesOf makes a batch of each site, and joins those of one variable or, if they have none, of one statement.
func outcomesOf(sites []*model.Site, batchOf func(*model.Site) batch) (all []*outcome) {
	type key struct {
		variable *model.Var
		at       lang.Span
	}
	groups, order := map[key][]batch{}, []key(nil)
	for _, s := range sites {
		b := batchOf(s)
		k := key{variable: b.variable}
		if b.variable == nil {
			k.at = s.At
		}
		if groups[k] == nil {
			order = append(order, k)
		}
		groups[k] = append(groups[k], b)
	}
	for _, k := range order {
		all = append(all, newOutcome(groups[k]))
	}
	return all
}

// runOrder returns the place of each number of the batches if their loops ran one iteration at a time.
// Tracing takes iterations in another order, such as by the length of a slice.
func runOrder(batches []batch) []int32 {
	var paths [][]int32 // for each loop from the outermost, its first batch and the iteration
	firstIn := map[*ad.Loop]int32{}
	for i, b := range batches {
		inner := b.site.Loop()
		own := slices.Repeat([][]int32{{int32(i)}}, inner.Len())
		for loop := inner; loop != nil; loop = loop.Parent() {
			if _, seen := firstIn[loop]; !seen {
				firstIn[loop] = int32(i)
			}
			for k, iteration := range inner.Owners(loop) {
				own[k] = append([]int32{firstIn[loop], iteration}, own[k]...)
			}
		}
		for k := range b.value.Size() {
			paths = append(paths, own[k/(b.value.Size()/len(own))])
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

func newOutcome(batches []batch) *outcome {
	y := &outcome{site: batches[0].site, variable: batches[0].variable}
	var slots []int32
	var values, counts []ad.Value
	var sources []source
	for i, b := range batches {
		value, count := b.value, ad.Scalar(1).Broadcast(b.value.Size())
		if s := b.site; s.Mask.Valid() && s.Draw.Valid() {
			count = s.Mask.Broadcast(s.Draw.Shape()...).In(s.Loop()).Flat()
			value = ad.Where(count, value, ad.Scalar(0))
		}
		slots, values, counts = append(slots, b.positions...), append(values, value), append(counts, count)
		for k := range b.value.Size() {
			sources = append(sources, source{&batches[i], k})
		}
	}
	if y.variable == nil {
		slots = runOrder(batches)
	}
	y.positions = slices.Compact(slices.Sorted(slices.Values(slots)))
	n := len(y.positions)
	picks := make([]int32, n)
	y.sources = make([]source, n)
	for i, position := range slots {
		slot, _ := slices.BinarySearch(y.positions, position)
		slots[i], picks[slot], y.sources[slot] = int32(slot), int32(i), sources[i]
	}
	join := func(parts []ad.Value) ad.Value {
		all := ad.Concat(ad.Settle(parts...)...)
		if n == len(slots) {
			return all.Pick(nil, picks, n)
		}
		return all.Scatter(slots, n)
	}
	y.value, y.count = join(values), join(counts)
	return y
}

// observed returns the numbers of observation i. A potential has none.
func (y *outcome) observed(i int) []float64 {
	b, k := y.sources[i].batch, y.sources[i].index
	each := len(b.observed) / b.value.Size()
	return b.observed[k*each:][:each]
}

// title is what the observations are called: the variable, or else the left side as it is written.
func (y *outcome) title() string {
	switch {
	case y.variable != nil:
		return y.variable.Name
	case y.site.Kind == model.Potential:
		return model.Quoted(y.site.At)
	}
	return model.Quoted(y.site.Left)
}

// name names observation i. One that has several numbers is named as a row, or else by the first of them.
func (y *outcome) name(i int) string {
	v := y.variable
	if v == nil {
		return model.ElementName(y.title(), []int{len(y.positions)}, nil, i)
	}
	shape, at, each := v.Shape(), int(y.positions[i]), len(y.observed(i))
	for rank := range shape {
		if each > 1 && each == model.Product(shape[rank:]...) && at%each == 0 {
			return model.ElementName(v.Name, shape[:rank], v.Axes, at/each)
		}
	}
	return v.ElementName(at)
}

// element is name, with the place of the observation in the data.
func (y *outcome) element(i int) string {
	if y.variable == nil {
		return model.WithPlace(y.name(i), y.sources[i].batch.rowPlace(y.sources[i].index))
	}
	return model.WithPlace(y.name(i), y.variable.PlaceOf(int(y.positions[i])))
}

// replicates returns the drawn values as a variable. An element that was drawn twice, or not at all, has none.
func (y *outcome) replicates() *model.Var {
	drawn := ad.Where(y.count.Equal(ad.Scalar(1)), y.value, ad.Scalar(math.NaN()))
	return &model.Var{Name: y.title(), Role: model.Predicted, Value: drawn, Fills: y.variable, Positions: y.positions}
}
