package generate

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/trace"
)

// The data is folded into the graph, which does not show that a term reads the value of another observation. So the
// likelihood is traced again with that value changed, wherever the data holds it.

// longestLag bounds the search for a column that is a lagged copy of an outcome.
const longestLag = 24

// ReadersOf returns the other observations of its outcome whose terms read the value of observation i, in order.
func (all *Observations) ReadersOf(ctx context.Context, tr *trace.Trace, i int) (readers []int) {
	o := all.list[i]
	if o.variable == nil {
		return nil
	}
	changed, at, y := map[string]ad.Value{}, int(o.positions[o.index]), newSeries(o.variable.Value.Floats())
	for _, v := range all.model.Data {
		if lag, found := y.lagIn(v.Value.Floats(), at); found && v.Levels == nil {
			changed[v.Name] = withOtherValue(v.Value, at+lag)
		}
	}
	for _, v := range []*model.Var{o.variable, o.sources[o.index].batch.site.Var} {
		changed[v.Name] = withOtherValue(v.Value, at)
	}
	run, err := tr.WithData(changed).Again(ctx, trace.Handler{Likelihood: trace.Score})
	if err != nil {
		return nil
	}
	again := &Observations{outcomes: outcomesOf(run.Sites, scoredBatch)}
	k := slices.IndexFunc(again.outcomes, func(y *outcome) bool {
		return y.title() == o.title() && len(y.positions) == len(o.positions)
	})
	if k < 0 {
		return nil
	}
	terms := atSomePoint(all.model, o.value, again.outcomes[k].value)
	if terms == nil {
		return nil
	}
	for j, other := range all.list {
		if other.outcome != o.outcome || j == i {
			continue
		}
		before, after := terms[0][other.index], terms[1][other.index]
		if math.Abs(before-after) > 1e-9*math.Abs(before) {
			readers = append(readers, j)
		}
	}
	return readers
}

// A series is the values of an outcome.
type series struct {
	values []float64
	// rising has the places of those that are present, in the order of their values.
	rising []int
	// isSorted says that they never turn, so that their order is shared by whatever counts the rows.
	isSorted bool
}

func newSeries(values []float64) series {
	y := series{values: values}
	var present []float64
	for i, x := range values {
		if !math.IsNaN(x) {
			y.rising, present = append(y.rising, i), append(present, x)
		}
	}
	slices.SortFunc(y.rising, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	y.isSorted = slices.IsSorted(present)
	slices.Reverse(present)
	y.isSorted = y.isSorted || slices.IsSorted(present)
	return y
}

// lagIn finds the shift at which x is a rising function of the series, as a copy or its log is, and has element at.
func (y series) lagIn(x []float64, at int) (lag int, found bool) {
	const fewest = 12 // so many fall in the same order by no chance
	for lag := -longestLag; lag <= longestLag; lag++ {
		if 0 <= at+lag && at+lag < len(x) && y.agreements(x, lag) >= max(fewest, len(y.rising)/2) {
			return lag, true
		}
	}
	return 0, false
}

// agreements counts the elements that x has at a shift, or returns 0 unless those are in the order of the series.
func (y series) agreements(x []float64, lag int) (count int) {
	last := -1
	for _, i := range y.rising {
		if i+lag < 0 || i+lag >= len(x) || math.IsNaN(x[i+lag]) {
			continue
		}
		if y.isSorted && x[i+lag] != y.values[i] ||
			last >= 0 && cmp.Compare(x[last+lag], x[i+lag]) != cmp.Compare(y.values[last], y.values[i]) {
			return 0
		}
		last, count = i, count+1
	}
	return count
}

// withOtherValue replaces one element by another of the array's values, which is likely to be as valid.
func withOtherValue(x ad.Value, at int) ad.Value {
	values := slices.Clone(x.Floats())
	if k := slices.IndexFunc(values, func(other float64) bool { return math.Abs(other-values[at]) > 0 }); k >= 0 {
		values[at] = values[k]
	}
	return ad.Const(values, x.Shape()...)
}

// atSomePoint evaluates values with each parameter at an unremarkable point of its set.
// It returns nil if they read anything else.
func atSomePoint(m *model.Model, values ...ad.Value) (numbers [][]float64) {
	var point []ad.Value
	for _, p := range m.Parameters {
		lo, _ := p.Type.Limits()
		x := lo.Max(ad.Scalar(1)).Broadcast(p.Shape()...)
		if !p.Type.Discrete {
			free := model.Counting(1, p.Type.FreeSize(p.Shape())).Log().Scale(0.01).Shift(0.3)
			x, _ = p.Type.Constrain(free, p.Shape())
		}
		point = append(point, x.Reshape(p.Shape()...))
	}
	for _, x := range ad.Substitute(values, model.Values(m.Parameters), point) {
		if !x.IsConst() {
			return nil
		}
		numbers = append(numbers, x.Floats())
	}
	return numbers
}
