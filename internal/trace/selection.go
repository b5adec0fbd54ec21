package trace

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// A selection is the elements that some indices pick from an array.
type selection struct {
	shape  []int
	axes   model.Axes
	whole  bool
	paired bool // it has arrays as indices, so it may pick an element twice
	loop   *ad.Loop
	index  []int32       // for each iteration of loop, the elements to take
	window *window       // set if it takes consecutive labels that lack an order
	column *pickedColumn // set if it lies in one column of a basis

	// chosenBy lists the indices that depend on parameters. The selection takes the first item of their axes.
	chosenBy []choice
	ragged   *raggedIndex
}

// A choice is an index that is not known until the model runs.
type choice struct {
	at             lang.Expr
	index          ad.Value
	length, stride int
}

func (s selection) size() int { return model.Product(s.shape...) }

// repeats reports whether some iteration picks an element twice.
func (s selection) repeats() bool {
	for i, n := 0, s.size(); s.paired && i < len(s.index); i += n {
		if len(slices.Compact(slices.Sorted(slices.Values(s.index[i:i+n])))) < n {
			return true
		}
	}
	return false
}

// pooled gives each element of x the sum of all those that go to the same place, so that s[g] += y adds every y.
func (s selection) pooled(x ad.Value) ad.Value {
	loop, n := deeper(s.loop, x.Loop()), s.size()
	index := s.indexIn(loop)
	leaders, first := make([]int32, len(index)), map[int32]int32{}
	for i, at := range index {
		if i%n == 0 {
			clear(first)
		}
		if _, seen := first[at]; !seen {
			first[at] = int32(i)
		}
		leaders[i] = first[at]
	}
	return x.In(loop).Scatter(leaders, len(leaders)).Pick(loop, leaders, s.shape...)
}

// of returns the selected elements of x.
func (s selection) of(x ad.Value) ad.Value {
	if s.whole {
		return x
	}
	loop := deeper(s.loop, x.Loop())
	return x.Pick(loop, s.indexIn(loop), s.shape...)
}

func (s selection) indexIn(loop *ad.Loop) []int32 {
	if loop == s.loop && !s.whole {
		return s.index
	}
	n := s.size()
	index := make([]int32, 0, model.Product(loop.Len(), n))
	for _, owner := range loop.Owners(s.loop) {
		for k := range n {
			if s.whole {
				index = append(index, int32(k))
			} else {
				index = append(index, s.index[int(owner)*n+k])
			}
		}
	}
	return index
}

// positionsIn returns, for each iteration of loop, where the selected elements are in the flat form of v.
func (s selection) positionsIn(v *variable, loop *ad.Loop) []int32 {
	positions := s.indexIn(loop)
	if v.region.loop != nil {
		positions = slices.Clone(positions)
		owners, n, each := loop.Owners(v.region.loop), s.size(), int32(v.value.Array.Size())
		for i := range positions {
			positions[i] += owners[i/n] * each
		}
	}
	return positions
}

// A subscript is the positions, from 1, that one index takes along its axis.
type subscript struct {
	positions ad.Value
	stride    int
	// inner is the number of selected elements that come between one position and the next.
	inner int
}

// fill computes the index table, where run elements follow each other in the axes that have no index.
func (s *selection) fill(subscripts []subscript, run int) {
	n := s.size()
	s.index = make([]int32, model.Product(s.loop.Len(), n))
	for i := 0; run > 1 && i < len(s.index); i++ {
		s.index[i] = int32(i % run)
	}
	for _, sub := range subscripts {
		own, each := sub.positions.In(s.loop).Floats(), sub.positions.Size()
		for i, iteration := 0, 0; i < len(s.index); iteration++ {
			for range n / (each * sub.inner) {
				for _, position := range own[iteration*each:][:each] {
					for range sub.inner {
						s.index[i] += int32((int(position) - 1) * sub.stride)
						i++
					}
				}
			}
		}
	}
}

// spreadChoices gives each index that is not known the shape of the result.
func (s *selection) spreadChoices(indices []lang.Expr, ends []int) error {
	combinations := 1
	for i, c := range s.chosenBy {
		combinations *= c.length
		if combinations > maxChoices {
			return lang.Errorf(c.at,
				"an index that depends on a parameter or a draw can choose among at most %d items", maxChoices)
		}
		inner, each := model.Product(s.shape[ends[slices.Index(indices, c.at)]:]...), c.index.Size()
		s.chosenBy[i].index = c.index.Take(func(k int) int { return k / inner % each }, s.shape...)
	}
	return nil
}
