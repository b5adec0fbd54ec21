package trace

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
)

// An accessLog holds the reads and writes of the variables that open regions own.
type accessLog []*access

// An access is a logged read or write.
type access struct {
	variable  *variable
	region    *region
	part      selection
	positions []int32 // in the variable's flat form, iteration after iteration
	value     ad.Value
	write     bool

	sources []model.Source // of a read, found by the replay
	number  int32          // of a write, in the replay's store
}

// read returns part of a logged variable, as it is in the region here.
func (log *accessLog) read(here *region, v *variable, part selection) (ad.Value, error) {
	// A function can read a name of the data block that the loop seemed only to add to.
	if v.adding || here.outgrownBy(part.size()) || v.region.outgrownBy(v.value.Array.Size()) {
		return ad.Value{}, errUnroll
	}
	positions := part.positionsIn(v, here.loop)
	last := log.lastWrite(v)
	if last != nil && last.region == here && last.part.whole {
		return part.of(last.value), nil
	}
	if last != nil && last.region == here && !part.paired && slices.Equal(last.positions, positions) {
		return last.value.Reshape(part.shape...), nil
	}
	// Without a loop in between, no later write can come first.
	repeats := false
	for f := here; f != v.owner.parent; f = f.parent {
		repeats = repeats || !f.branch
	}
	if last == nil && !repeats {
		return part.of(v.value.Array), nil
	}
	unknown := ad.Unknown(here.loop, part.shape...)
	*log = append(*log, &access{variable: v, region: here, positions: positions, value: unknown})
	return unknown, nil
}

func (log accessLog) lastWrite(v *variable) *access {
	for _, a := range slices.Backward(log) {
		if a.variable == v && a.write {
			return a
		}
	}
	return nil
}

// close solves for the reads of the variables that f owns, and gives them their final values.
func (log accessLog) close(f *region, logged []*variable, indices []carriedIndex) error {
	var unknowns, definitions, finals []ad.Value
	var changed []*variable
	for _, v := range logged {
		own := model.Where(log, func(a *access) bool { return a.variable == v })
		if len(own) == 0 {
			continue
		}
		changed = append(changed, v)
		if v.adding {
			finals = append(finals, accumulate(v, own))
			continue
		}
		s := model.NewStore(v.flat())
		for _, a := range own {
			if a.write {
				a.number = s.Add(a.value.In(a.region.loop).Flat())
			}
		}
		for i := range f.parent.loop.Len() {
			replay(s, f.parent, i, own)
		}
		for _, a := range own {
			if !a.write {
				unknowns, definitions = append(unknowns, a.value), append(definitions, s.Assemble(a.sources))
			}
		}
		finals = append(finals, s.Whole())
	}
	if !ad.Solve(unknowns, definitions) || slices.ContainsFunc(indices, carriedIndex.needsChecks) {
		return errUnroll
	}
	for i, final := range ad.Settle(finals...) {
		changed[i].setFlat(final)
	}
	return nil
}

// replay goes through the accesses made in one iteration of f, in the order that a plain loop would make them.
func replay(s *model.Store, f *region, iteration int, accesses []*access) {
	for len(accesses) > 0 {
		a := accesses[0]
		if a.region == f {
			size := len(a.positions) / f.loop.Len()
			if from, to := iteration*size, (iteration+1)*size; a.write {
				s.Set(a.number, a.positions, from, to)
			} else {
				for _, at := range a.positions[from:to] {
					a.sources = append(a.sources, s.Latest(at))
				}
			}
			accesses = accesses[1:]
			continue
		}
		child, n := f.childAround(a.region), 1
		for n < len(accesses) && f.childAround(accesses[n].region) == child {
			n++
		}
		for i, end := child.loop.Within(iteration); i < end; i++ {
			replay(s, child, i, accesses[:n])
		}
		accesses = accesses[n:]
	}
}

// childAround returns the region directly in f that holds inner, or nil if inner is f.
func (f *region) childAround(inner *region) *region {
	for inner != nil && inner.parent != f {
		inner = inner.parent
	}
	return inner
}

// accumulate returns a variable plus all that a loop has added to it.
func accumulate(v *variable, writes []*access) ad.Value {
	total := v.flat()
	for _, a := range writes {
		added := a.value.In(a.region.loop)
		if each := len(a.positions) / max(total.Size(), 1); isSegments(a.positions, each, total.Size()) {
			total = total.Add(added.Flat().Reshape(total.Size(), each).SumLast())
		} else {
			total = total.Add(added.Scatter(a.positions, total.Size()))
		}
	}
	return total
}

// isSegments reports whether positions counts up through n values, giving each the same number of times.
func isSegments(positions []int32, each, n int) bool {
	if each*n != len(positions) {
		return false
	}
	for i, at := range positions {
		if int(at) != i/each {
			return false
		}
	}
	return true
}
