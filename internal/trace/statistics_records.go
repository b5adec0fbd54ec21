package trace

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// records holds the statistics of the training rows.
type records struct {
	// loops says which loops the statistic at each place depends on.
	loops map[place]loopSet
	byRun map[run]*record
	// candidates are what the predict block may compute again.
	candidates []candidate
	// scaled has the words of each expression in which a count meets a row.
	scaled map[string]bool
	// sizes has the length of each named size.
	sizes map[string]int
	// levels has the combinations of labels that each crossing has found.
	levels map[run][]string
	// columns has the constants with rows that the prior and the likelihood compute.
	columns map[place]ad.Value
	// hasPairs says that the posterior rests on something that is computed for each pair of rows.
	hasPairs bool
}

// A place is where a statistic is made: a node, within some calls. The part tells apart those of one node.
type place struct {
	node        lang.Node
	calls, part string
}

// withinEntry is the part for what an entry of the library sums up on the way to its result.
const withinEntry = "within"

// A run is a place, in some iterations of the loops that its statistic depends on.
type run struct {
	place
	iterations string
}

type record struct {
	at    place
	kind  recordKind
	value value
	// labels has those that each axis had then, and levels those of the value. A later keep may drop some.
	labels [][]string
	levels []string
}

type recordKind int

const (
	wholeStatistic recordKind = iota
	trainingCount             // the length of a size
	absentOutcome             // an outcome at a constant index, in case the new rows lack it
)

type candidate struct {
	at    place
	value value
}

func newRecords() *records {
	return &records{
		loops: map[place]loopSet{}, byRun: map[run]*record{}, scaled: map[string]bool{}, levels: map[run][]string{},
		columns: map[place]ad.Value{},
	}
}

func (r *records) clone() *records {
	return &records{
		maps.Clone(r.loops), maps.Clone(r.byRun), slices.Clip(r.candidates), maps.Clone(r.scaled), r.sizes,
		maps.Clone(r.levels), maps.Clone(r.columns), r.hasPairs,
	}
}

func (s *statistics) placeOf(node lang.Node, part string) place { return place{node, s.calls, part} }

func (p place) describe() string {
	if _, isExpr := p.node.(lang.Expr); isExpr {
		return model.Quoted(p.node)
	}
	return p.part
}

// runOf needs the loops to be unrolled.
func (s *statistics) runOf(at place, loops loopSet) (run, error) {
	r := run{place: at}
	for depth, loop := range s.t.loops {
		switch d := loop.over.dim; {
		case loops&loopAt(depth) == 0:
		case loop.iteration < 0:
			return r, errUnroll
		case d.IsLabelled():
			r.iterations += strconv.Quote(d.Labels[loop.iteration])
		default:
			r.iterations += fmt.Sprint(" ", loop.iteration)
		}
	}
	return r, nil
}

// find returns the record for the present run of a place, if this is the replay and there is one.
func (s *statistics) find(at place) (*record, error) {
	loops, recorded := s.records.loops[at]
	if !s.replaying || !recorded {
		return nil, nil
	}
	r, err := s.runOf(at, loops)
	return s.records.byRun[r], err
}

// record keeps a value, and returns it as the replay will get it. A place that runs again keeps its first record.
func (s *statistics) record(at place, v value, kind recordKind) (value, error) {
	loops := v.owes().loops
	if earlier, seen := s.records.loops[at]; seen && earlier != loops {
		return v, lang.Errorf(at.node, "%s sums up the rows, but not in the same way in each iteration", at.describe()).
			WithHelp("compute it outside the loop")
	}
	r, err := s.runOf(at, loops)
	if err == nil {
		v.Array, err = outsideLoops(v.Array)
	}
	if err != nil {
		return v, err
	}
	if _, seen := s.records.byRun[r]; seen {
		return v, nil
	}
	kept := &record{at: at, kind: kind, value: v, labels: v.axes.Labels()}
	kept.value.origin, kept.value.rows = nil, nil
	if v.levels != nil {
		kept.levels = v.levels.Labels
	}
	s.records.loops[at], s.records.byRun[r] = loops, kept
	if kind == wholeStatistic && s.t.place != lang.InPredict {
		for _, part := range append(partsOf(at, v), v) {
			s.records.candidates = append(s.records.candidates, candidate{at, part})
		}
	}
	return v, nil
}

// outsideLoops takes one copy of a value that is the same in all iterations.
func outsideLoops(x ad.Value) (ad.Value, error) {
	if !x.IsSettled() || x.Loop().Len() == 0 {
		return x, errUnroll
	}
	if x.Loop() == nil {
		return x, nil
	}
	return x.Flat().Part(0, x.Shape()...), nil
}

// recallWhole returns a statistic if its record has all of it, so that nothing need be computed on the new rows.
func (s *statistics) recallWhole(r *record) (v value, ok bool) {
	if r == nil || r.kind != wholeStatistic || slices.ContainsFunc(r.value.axes, s.isGrown) {
		return v, false
	}
	v, err := s.recallOver(r, value{})
	return v, err == nil
}

// recallOver returns a statistic on the present labels. Those that are new keep what their own rows have made.
func (s *statistics) recallOver(r *record, own value) (v value, err error) {
	v = r.value
	v.axes, v.levels = slices.Clone(v.axes), s.presentDim(v.levels)
	old := r.value.Array.Shape()
	shape, sources := slices.Clone(old), make([][]int, len(old))
	for axis, d := range v.axes {
		v.axes[axis] = s.presentDim(d)
		if s.isGrown(d) {
			shape[axis], v.axes[axis] = own.Array.Shape()[axis], own.axes.At(axis)
		} else if isNamed(d) {
			shape[axis] = v.axes[axis].Length
		}
		if r.labels != nil && r.labels[axis] != nil {
			sources[axis] = positionsAmong(v.axes[axis].Labels, r.labels[axis])
		} else if shape[axis] != old[axis] && !s.isGrown(d) {
			return v, lang.Errorf(r.at.node, "%s keeps its training value, but the new data has changed its size %s",
				r.at.describe(), d.Name)
		}
	}
	if v.levels != nil && !slices.Equal(r.levels, v.levels.Labels[:min(len(r.levels), v.levels.Length)]) {
		return v, lang.Errorf(r.at.node, "%s cannot keep its training value, since keep has dropped labels",
			r.at.describe()).
			WithHelp("compute it below the keep")
	}
	if !slices.Equal(shape, old) {
		v.Array, err = overlay(r.value.Array, own.Array, shape, sources)
	}
	if _, isIndex := r.at.node.(*lang.Index); isIndex || s.t.place == lang.InPredict {
		s.note(r.at, "keeps its value from the training rows")
	}
	return v, err
}

// presentDim returns the Dim of this trace that has the name of one from training.
func (s *statistics) presentDim(d *model.Dim) *model.Dim {
	if isNamed(d) {
		if v := s.t.data.find(d.Name); v != nil && v.size() != nil {
			return v.size()
		}
	}
	return d
}

// positionsAmong returns where each label stands among the others, or -1.
func positionsAmong(labels, others []string) []int {
	known, positions := model.PositionsOf(others), make([]int, len(labels))
	for i, label := range labels {
		at, ok := known[label]
		if !ok {
			at = -1
		}
		positions[i] = at
	}
	return positions
}

// overlay returns an array of the given shape with the elements of old, and elsewhere those of own.
// Along each axis, sources has the position in old of each item, or is nil if the first items are those of old.
func overlay(old, own ad.Value, shape []int, sources [][]int) (ad.Value, error) {
	both := old.Flat()
	if own.Valid() {
		own, err := outsideLoops(own)
		if err != nil {
			return own, err
		}
		both = ad.Concat(old, own)
	}
	return both.Take(func(i int) int {
		at, stride, rest := 0, 1, i
		for axis, length := range slices.Backward(old.Shape()) {
			item := rest % shape[axis]
			if sources[axis] != nil {
				item = sources[axis][item]
			}
			if item < 0 || item >= length {
				return old.Size() + i
			}
			at, stride, rest = at+item*stride, stride*length, rest/shape[axis]
		}
		return at
	}, shape...), nil
}

// hasEqual reports whether the blocks above predict have computed a statistic too, or each of its parts.
func (r *records) hasEqual(at place, v value) bool {
	lacks := func(v value) bool {
		return !slices.ContainsFunc(r.candidates, func(c candidate) bool { return c.equals(at, v) })
	}
	if !v.Array.IsSettled() {
		return false
	}
	parts := partsOf(at, v)
	return !lacks(v) || parts != nil && !slices.ContainsFunc(parts, lacks)
}

// partsOf splits the few statistics that an entry takes at once, as standardize does the mean and the sd.
func partsOf(at place, v value) (parts []value) {
	const most = 4
	shape := v.Array.Shape()
	if at.part != withinEntry || len(shape) == 0 || shape[len(shape)-1] > most || v.axes.At(len(shape)-1) != nil {
		return nil
	}
	for k := range shape[len(shape)-1] {
		part := array(v.Array.Last(k))
		part.lineage = v.lineage
		parts = append(parts, part)
	}
	return parts
}

// ofObserved is for a statistic of outcomes whose gaps the predict block has filled. If another block spells it
// alike, it returns the value there, which is of those that were observed.
func (r *records) ofObserved(at place, v value) (x ad.Value, ok bool) {
	for _, c := range r.candidates {
		alike := c.at.calls+at.calls == "" && c.at.part == at.part && sameWords(c.at.node, at.node)
		if alike && !v.Array.IsConst() && c.value.Array.IsConst() && c.value.owes().loops|v.owes().loops == 0 {
			x, ok = c.value.Array, true // the last, since parts come before their whole
		}
	}
	return x, ok
}

// equals asks for more than equal values where that may well be chance: the least element can be
// the first, and two counts are often the same.
func (c candidate) equals(at place, v value) bool {
	theirs, ours := c.value.owes(), v.owes()
	if !slices.Equal(theirs.columns, ours.columns) || !slices.Equal(c.value.Array.Shape(), v.Array.Shape()) {
		return false
	}
	if !v.Array.IsConst() || !c.value.Array.IsConst() {
		return v.Array.Same(c.value.Array)
	}
	numbers := v.Array.Floats()[:min(v.Array.Size(), len(v.Array.Floats()))]
	switch {
	case !slices.EqualFunc(numbers, c.value.Array.Floats(), isSameSum):
		return false
	case theirs.picked || ours.picked:
		return sameWords(c.at.node, at.node)
	case theirs.summed == nil || ours.summed == nil || slices.Equal(theirs.summed, ours.summed):
		return true
	}
	return slices.ContainsFunc(numbers, hasManyDigits)
}

// isSameSum allows for adding in another order.
func isSameSum(a, b float64) bool {
	return a == b || math.Abs(a-b) <= 1e-11*math.Abs(a) || math.IsNaN(a) && math.IsNaN(b)
}

func hasManyDigits(x float64) bool {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 6, 64), 64) // what FormatFloat writes can be read
	return !isSameSum(x, short)
}

func fingerprints(arrays []ad.Value) (sums []string) {
	for _, x := range arrays {
		f := newFingerprint()
		f.array("", nil, x.Floats(), nil)
		sums = union(sums, []string{fmt.Sprint(f.Sum32())})
	}
	return sums
}
