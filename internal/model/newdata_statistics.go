package model

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
)

// A statistic is what a call, such as mean(x), made of some data.
type statistic struct {
	at     lang.Node
	value  ad.Value
	length int // how many numbers each result sums up
	used   int // on new rows, how many of the call's recorded numbers have been used by now
}

// A record is all that one call yielded on the training rows.
type record struct {
	first   ad.Value
	numbers []float64
	lengths map[int]bool
	once    bool // the call ran once, outside any loop
	steady  bool // it always yielded the same
}

// records gives new rows the statistics of the training rows.
type records struct {
	byCall map[lang.Span]*record
	rows   map[string]int // the sizes that count rows, with their new lengths
	// samePrior says that the prior block reads nothing that the new data has changed.
	samePrior bool
}

func (all *records) countsRows(named *size) bool {
	if named == nil {
		return false
	}
	_, ok := all.rows[named.name]
	return ok
}

func newRecords(statistics []statistic, rows map[string]int) *records {
	all := &records{byCall: map[lang.Span]*record{}, rows: rows}
	for _, s := range statistics {
		if all.byCall[s.at.Where()] == nil {
			all.byCall[s.at.Where()] = &record{first: s.value, lengths: map[int]bool{}, steady: s.value.Loop() == nil}
		}
		r := all.byCall[s.at.Where()]
		r.steady = r.steady && slices.Equal(s.value.Floats(), r.first.Floats())
		r.once = r.steady && r.numbers == nil
		r.numbers, r.lengths[s.length] = append(r.numbers, s.value.Floats()...), true
	}
	return all
}

// statistic returns the Statistic of a call's environment, which records on training rows and recalls on new ones.
func (t *tracer) statistic(at lang.Node, args []value) func(func() (ad.Value, error)) (ad.Value, error) {
	return func(compute func() (ad.Value, error)) (ad.Value, error) {
		i := slices.IndexFunc(args, func(v value) bool { return v.Array.Rank() > 0 })
		if i < 0 {
			return compute()
		}
		if t.training != nil {
			if r := t.training.byCall[at.Where()]; r != nil && t.training.spansRows(r, args[i], reducedAxes(at, args, i, r.first)) {
				return t.recall(at, r, args[i].Array.Loop())
			}
			return compute()
		}
		result, err := compute()
		if err == nil && result.IsConst() {
			t.statistics = append(t.statistics, statistic{at: at, value: result, length: reducedAxes(at, args, i, result).length(args[i])})
		}
		return result, err
	}
}

// An axisRange is the axes of an array from first up to end, counted from 0.
type axisRange struct{ first, end int }

func (r axisRange) length(x value) int { return product(x.Array.Shape()[r.first:r.end]) }

// reducedAxes returns the axes of args[i] that a call has summed up to get its result.
func reducedAxes(at lang.Node, args []value, i int, result ad.Value) axisRange {
	if result.Rank() == 0 {
		return axisRange{0, args[i].Array.Rank()}
	}
	if call, ok := at.(*lang.Call); ok {
		if named := slices.IndexFunc(call.Args, isNamed("axis")); named >= 0 {
			axis, _ := args[named].Array.Float()
			return axisRange{int(axis) - 1, int(axis)}
		}
	}
	return axisRange{0, 1}
}

// spansRows tells mean(x) from a sum within one row, such as sum(X[i]) or sum(X, axis=2), which a new row has of its own.
func (all *records) spansRows(r *record, x value, reduced axisRange) bool {
	keepsRows := false
	for i, length := range x.Array.Shape() {
		switch isReduced := reduced.first <= i && i < reduced.end; {
		case isReduced && all.countsRows(x.axis(i)):
			return true
		case !isReduced:
			keepsRows = keepsRows || all.countsRows(x.axis(i)) || x.axis(i) == nil && all.isRowCount(length) && !all.isRowCount(reduced.length(x))
		}
	}
	if !r.lengths[reduced.length(x)] {
		return true
	}
	// An axis that has lost its name may be that of the rows, if the new ones are as many as the old.
	axis := x.axis(0)
	return !keepsRows && reduced.first == 0 && r.once && (axis == nil || axis.labels != nil)
}

func (all *records) isRowCount(n int) bool {
	return slices.Contains(slices.Collect(maps.Values(all.rows)), n)
}

// recall returns what a call yielded at this point of the training run.
func (t *tracer) recall(at lang.Node, r *record, loop *ad.Loop) (ad.Value, error) {
	result, used := r.first, len(r.numbers)
	if !r.steady {
		from := t.recalled(at)
		if used = from + loop.Len()*r.first.Size(); used > len(r.numbers) {
			return result, unkeptError(at)
		}
		result = ad.Vector(r.numbers[from:used]...).Split(loop, r.first.Shape()...)
	}
	t.statistics = append(t.statistics, statistic{at: at, used: used})
	return result, nil
}

func (t *tracer) recalled(at lang.Node) int {
	for _, s := range slices.Backward(t.statistics) {
		if s.at == at {
			return s.used
		}
	}
	return 0
}

// checkRecalled refuses a call that ran less often than in training, whose values cannot have lined up.
func (t *tracer) checkRecalled() (warnings []string, err error) {
	seen := map[lang.Node]bool{}
	for _, s := range slices.Backward(t.statistics) {
		if t.training == nil || seen[s.at] {
			continue
		}
		if seen[s.at] = true; s.used != len(t.training.byCall[s.at.Where()].numbers) {
			return nil, unkeptError(s.at)
		}
		if call, ok := s.at.(*lang.Call); ok && call.Func.Name == "sum" {
			warnings = append(warnings, fmt.Sprintf("%s: %s keeps its value from the training rows, though sizes count the new rows: for an average, write mean", call.Span, quoted(call)))
		}
	}
	return warnings, nil
}

func unkeptError(at lang.Node) error {
	return lang.Errorf(at, "%s cannot keep its values from the training rows, since it runs a different number of times on the new ones", quoted(at)).
		WithHelp("put its result in the data, as a column")
}
