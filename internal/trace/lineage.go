package trace

import (
	"math/bits"
	"slices"
)

// A lineage is what a value owes to the data, beyond what its axes show. It is immutable.
type lineage struct {
	// loops are the open loops whose iteration it depends on, and rowLoops those of them that pick one row for it.
	loops, rowLoops loopSet
	// columns names the declared data that it is computed from.
	// summed has a fingerprint of each array that was summed up on the way.
	columns, summed []string
	statistic       statisticKind
	// picked says that a statistic in it is an element of the rows, such as the greatest or the first.
	picked bool
	// filtered says that it comes from a list of those rows which meet a condition.
	filtered bool
	// ofOutcome says that it is computed, element by element, from outcomes or from an effect for each row.
	ofOutcome bool
	// isNew says that new rows may give it another value.
	isNew bool
	// symbolic says that it reads an argument which ode or grad makes up for its function.
	symbolic bool
}

// A statisticKind says which rows the statistics in a value are of.
type statisticKind int

const (
	noStatistic statisticKind = iota
	ofTraining
	ofNewRows
)

// A loopSet has a bit for each open loop, by its depth. Those that are deeper than it has bits share the last.
type loopSet uint64

func loopAt(depth int) loopSet { return 1 << min(depth, 63) }

func (s loopSet) innermost() loopSet {
	if s == 0 {
		return 0
	}
	return loopAt(bits.Len64(uint64(s)) - 1)
}

// owes returns the lineage of a value, which is empty unless the trace is for new rows.
func (v value) owes() lineage {
	if v.lineage == nil {
		return lineage{}
	}
	return *v.lineage
}

// perRow reports whether the value belongs to one row, as x[i] does.
func (l lineage) perRow() bool { return l.rowLoops != 0 }

func (l lineage) with(other lineage) lineage {
	return lineage{
		loops:     l.loops | other.loops,
		rowLoops:  l.rowLoops | other.rowLoops,
		columns:   union(l.columns, other.columns),
		summed:    union(l.summed, other.summed),
		statistic: max(l.statistic, other.statistic),
		picked:    l.picked || other.picked,
		filtered:  l.filtered || other.filtered,
		ofOutcome: l.ofOutcome || other.ofOutcome,
		isNew:     l.isNew || other.isNew,
		symbolic:  l.symbolic || other.symbolic,
	}
}

// joined returns the lineage of what is made from some values. It is nil if theirs are.
func joined(values ...value) (all *lineage) {
	for _, v := range values {
		if all == nil {
			all = v.lineage
		} else {
			all = new(all.with(v.owes()))
		}
	}
	return all
}

// after returns the lineage once a loop has ended.
func (l lineage) after(loop loopSet) lineage {
	l.loops, l.rowLoops = l.loops&^loop, l.rowLoops&^loop
	return l
}

// union joins two sorted lists.
func union(a, b []string) []string {
	switch {
	case len(a) == 0:
		return b
	case len(b) == 0 || slices.Equal(a, b):
		return a
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
