package generate

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/trace"
	"github.com/mcl-lang/mcl/lang"
)

// A Sweep gives a predictor each of some values in all rows. What the model then expects is averaged over the rows, or
// over those of each group (the predictive margins of Graubard and Korn 1999).
type Sweep struct {
	Over trace.RowColumn
	At   []float64
	// By has no Name if there are no groups.
	By trace.RowColumn
	// Of names the only array that is wanted.
	Of string
}

// Effect prepares an average of each outcome, and of each array of the predict block that has rows.
// Its axes are the groups, if there are any, the predictor, and those that the array has beside its rows.
func Effect(ctx context.Context, tr *trace.Trace, columns []string, sweep Sweep) (result *Predictions, err error) {
	defer model.Limited(nil, &err)
	var all *predictor
	var arrays []*model.Var
	var averages [][]ad.Value // of each array, at each value
	groups := newGrouping(sweep.By, len(sweep.Over.Values))
	err = tr.Vary(ctx, sweep.Over, sweep.At, func(r *trace.Renewal) error {
		if all == nil {
			if all, err = newPredictor(tr, r.Trained, columns); err != nil {
				return err
			}
		}
		p := &predictor{trace: r.Trace, reading: all.reading, runsBlock: tr.HasPredict()}
		p.outcomes, all.outcomes = Means, Means
		if err := p.addRenewed(ctx, r); err != nil {
			return err
		}
		if arrays, err = sweep.choose(p); err != nil {
			return err
		}
		all.Warnings, all.uniforms = p.Warnings, append(all.uniforms, p.uniforms...)
		averages = append(averages, make([][]ad.Value, len(arrays)-len(averages))...)
		for i, v := range arrays {
			averages[i] = append(averages[i], groups.average(v, rowWeights(tr.Model, v.Name, len(groups.of))))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, v := range arrays {
		all.vars = append(all.vars, sweep.stack(wholeOf(v), groups, averages[i]))
	}
	return all.compile()
}

// choose returns the arrays that are to be averaged.
func (s Sweep) choose(p *predictor) ([]*model.Var, error) {
	arrays := model.Where(p.vars, func(v *model.Var) bool {
		whole := wholeOf(v)
		return whole.Axes.At(0).IsRows() && whole.Shape()[0] == len(s.Over.Values) && v.Size() > 0 &&
			!whole.Axes[1:].HasRows() && v.Name != s.Over.Name
	})
	chosen := model.Where(arrays, func(v *model.Var) bool { return s.Of == "" || v.Name == s.Of })
	switch {
	case len(chosen) > 0:
		return chosen, nil
	case p.obstacle != nil:
		return nil, p.obstacle
	case s.Of != "":
		err := lang.Errorf(nil, "%s is neither an outcome nor an array of the predict block with a value for each row", s.Of)
		return nil, model.Suggest(err, s.Of, model.Names(arrays))
	}
	return nil, lang.Errorf(nil, "there is nothing to average: no outcome, and no array of the predict block, has rows")
}

// wholeOf returns the variable that v is, or fills a part of.
func wholeOf(v *model.Var) *model.Var {
	if v.Fills != nil {
		return v.Fills
	}
	return v
}

// stack makes one array of the averages at all values.
func (s Sweep) stack(of *model.Var, groups grouping, averages []ad.Value) *model.Var {
	inner := of.Shape()[1:]
	each, n := model.Product(inner...), len(s.At)
	byGroup := func(i int) int { return (i/each%n*groups.count+i/each/n)*each + i%each }
	shape := slices.Concat([]int{n}, inner)
	axes := slices.Concat(model.Axes{axisOf(s.Over, s.At)}, of.Axes.Filled(len(shape))[1:])
	if s.By.Name != "" {
		shape, axes = slices.Insert(shape, 0, groups.count), slices.Insert(axes, 0, axisOf(s.By, groups.values))
	}
	return &model.Var{Name: of.Name, Role: model.Predicted, Value: ad.Concat(averages...).Take(byGroup, shape...), Axes: axes}
}

// axisOf labels some values of a column, as in age=12.
func axisOf(c trace.RowColumn, values []float64) *model.Dim {
	labels := make([]string, len(values))
	for i, x := range values {
		text, isDate := data.FormatDate(x)
		switch {
		case c.Labels != nil:
			text = c.Labels[int(x)-1]
		case !c.IsDate || !isDate:
			text = fmt.Sprintf("%.10g", x)
		}
		labels[i] = c.Name + "=" + text
	}
	return &model.Dim{Length: len(labels), Labelling: &model.Labelling{Labels: labels}}
}

// A grouping has the group of each row, which is -1 where the column is missing.
type grouping struct {
	values []float64
	count  int
	of     []int
}

func newGrouping(by trace.RowColumn, rows int) grouping {
	g := grouping{values: by.Distinct(), count: 1, of: make([]int, rows)}
	for row, x := range by.Values {
		g.count = len(g.values)
		if g.of[row], _ = slices.BinarySearch(g.values, x); math.IsNaN(x) {
			g.of[row] = -1
		}
	}
	return g
}

// average returns that of each group, for each element in a row of v.
func (g grouping) average(v *model.Var, weights []float64) ad.Value {
	each := wholeOf(v).Size() / len(g.of)
	slots, shares, totals := make([]int32, v.Size()), make([]float64, v.Size()), make([]float64, g.count*each)
	for i := range slots {
		at := i
		if v.Fills != nil {
			at = int(v.Positions[i])
		}
		if group := g.of[at/each]; group >= 0 {
			slots[i], shares[i] = int32(group*each+at%each), weights[at/each]
			totals[slots[i]] += shares[i]
		}
	}
	weighted := ad.Vector(shares...).MulZ(v.Value.Flat())
	if len(totals) == 1 {
		return weighted.Sum().Scale(1 / totals[0])
	}
	return weighted.Scatter(slots, len(totals)).Div(ad.Vector(totals...))
}

// rowWeights returns how many times each row counts in an outcome. Any other array takes those of the first outcome.
func rowWeights(m *model.Model, name string, rows int) []float64 {
	weights := slices.Repeat([]float64{1}, rows)
	sites := model.Where(observing(m.Likelihood()), func(s *model.Site) bool {
		return s.Var != nil && s.Var.Axes.At(0).IsRows() && s.Var.Shape()[0] == rows
	})
	if len(sites) > 0 && !slices.ContainsFunc(sites, func(s *model.Site) bool { return s.Var.Name == name }) {
		name = sites[0].Var.Name
	}
	for _, s := range model.Where(sites, func(s *model.Site) bool { return s.Var.Name == name }) {
		own, positions := s.Weights(), s.Elements()
		for i, at := range positions {
			weights[int(at)/(s.Var.Size()/rows)] = own[i*len(own)/len(positions)]
		}
	}
	return weights
}
