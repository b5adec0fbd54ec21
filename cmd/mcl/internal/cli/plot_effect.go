package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/internal/element"
	"github.com/mcl-lang/mcl/plot"
	"github.com/mcl-lang/mcl/posterior"
)

// sweep returns that of the predictor. Without a range it takes all labels, or all values if they are few.
func (p predictor) sweep(problem *mcl.Problem, by string, usual int, logarithmic bool) (mcl.Sweep, mcl.Column, error) {
	column, err := problem.Column(p.Name)
	sweep := mcl.Sweep{Over: p.Name, By: by, At: column.Distinct()}
	switch {
	case err != nil:
		err = fmt.Errorf("--over: %w", err)
	case column.Labels != nil && p.hasRange:
		err = usagef("--over: %s has labels, so it takes no range", p.Name)
	case column.Labels == nil && (p.hasRange || len(sweep.At) > usual):
		sweep.At, err = p.steps(column.Values, usual, logarithmic)
	}
	return sweep, column, err
}

// effect draws the subject, averaged over the rows, against a predictor: as curves, or as intervals for labels.
func (p *plotCommand) effect(c *console, m *modelFile, r inference) (*plot.Figure, error) {
	sweep, column, err := p.Over[0].sweep(m.problem, p.By, 30, p.LogX)
	if err != nil {
		return nil, err
	}
	subject, err := p.subject(c, m, plot.Predictor{Name: sweep.Over, Values: sweep.At, Observed: column.Values})
	if err != nil {
		return nil, err
	}
	all := &subject.Prediction
	problem := m.problem
	if sweep.Of = all.Array; sweep.Of == shownName {
		if problem, err = predictingAlso(c, m, *all, nil); err != nil {
			return nil, err
		}
	}
	options := mcl.PredictOptions{Seed: p.seed(c, m)}
	if r.fit == nil { // a fit needs each of its points
		options.Draws = min(max(400_000_000/(len(sweep.At)*len(column.Values)), 400), 4000)
	}
	all.Draws, all.Fitted, err = r.predict(func(post *mcl.Posterior) (*posterior.Draws, error) {
		averages, err := problem.Effect(c.ctx, post, sweep, options)
		if err != nil {
			return nil, err
		}
		return averages.Draws, nil
	})
	if err != nil {
		return nil, err
	}
	if p.Observed == "" { // the data has the other predictors as they are
		all.Observed, subject.Over.Observed = nil, nil
	}
	if column.Labels != nil {
		return p.options(m).Levels(*all)
	}
	return p.options(m).Bands(curvesOf(subject, p.By != "")...)
}

// curvesOf takes the averages of an effect apart: one curve for each group, and each item that a row has.
func curvesOf(subject plot.Curve, isGrouped bool) (curves []plot.Curve) {
	all, along := subject.Prediction, 0
	if isGrouped {
		along = 1
	}
	v, _ := all.Draws.Schema().Var(all.Array)
	var names []string
	columns := map[string][]int{}
	for k, column := range v.Columns {
		name := strings.Join(slices.Delete(slices.Clone(v.Index(k)), along, along+1), ", ")
		if columns[name] == nil {
			names = append(names, name)
		}
		columns[name] = append(columns[name], column)
	}
	for _, name := range names {
		curve := subject
		curve.Name, curve.Meaning = name, "of the average"
		curve.Prediction.Draws, curve.Prediction.Fitted = columnsOf(all.Draws, columns[name], all.Array), nil
		for _, column := range columns[name] {
			if all.Fitted != nil {
				curve.Prediction.Fitted = append(curve.Prediction.Fitted, all.Fitted[column])
			}
		}
		if curves != nil {
			curve.Prediction.Observed = nil
		}
		curves = append(curves, curve)
	}
	return curves
}

// columnsOf returns some columns of the draws as a vector of the given name.
func columnsOf(d *posterior.Draws, columns []int, name string) *posterior.Draws {
	part := &posterior.Draws{Chains: make([][]float64, len(d.Chains))}
	for i := range columns {
		part.Names = append(part.Names, element.Name(name, []string{fmt.Sprint(i + 1)}))
	}
	for chain := range d.Chains {
		for i := range d.Len() {
			for _, column := range columns {
				part.Chains[chain] = append(part.Chains[chain], d.Row(chain, i)[column])
			}
		}
	}
	return part
}
