package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/internal/element"
	"github.com/mcl-lang/mcl/internal/memory"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/plot"
	"github.com/mcl-lang/mcl/posterior"
)

// outcome returns the one that was named, or else the largest. A name that is no outcome has no observations.
func (p *plotCommand) outcome(c *console, problem *mcl.Problem) (mcl.Outcome, error) {
	all, err := problem.Outcomes(c.ctx)
	switch {
	case err != nil:
		return mcl.Outcome{}, err
	case len(p.Names) > 0:
		if i := slices.IndexFunc(all, func(y mcl.Outcome) bool { return y.Name == p.Names[0] }); i >= 0 {
			return all[i], nil
		}
		return mcl.Outcome{Name: p.Names[0]}, nil
	case len(all) == 0:
		return mcl.Outcome{}, errors.New("the model observes nothing with ~: name the variable to draw")
	}
	return slices.MaxFunc(all, func(a, b mcl.Outcome) int { return len(a.Observations) - len(b.Observations) }), nil
}

func (p *plotCommand) predict(
	c *console, m *modelFile, problem *mcl.Problem, post *mcl.Posterior, options mcl.PredictOptions,
) (_ *posterior.Draws, err error) {
	options.Seed = p.seed(c, m)
	predicted, err := problem.Predict(c.ctx, post, options)
	if err != nil {
		return nil, err
	}
	c.warn(predicted.Warnings...)
	return predicted.Draws, nil
}

func (p *plotCommand) check(c *console, m *modelFile, r inference) (*plot.Figure, error) {
	replicated, err := m.problem.Replicate(c.ctx, r.draws(), p.seed(c, m))
	if err != nil {
		return nil, err
	}
	outcome, err := p.outcome(c, m.problem)
	if err != nil {
		return nil, err
	}
	if outcome.Observations == nil {
		_, misspelt := replicated.Schema().Select(outcome.Name)
		return nil, cmp.Or(misspelt,
			fmt.Errorf("check draws a whole outcome that has data, which %s is not", outcome.Name))
	}
	return p.options(m).Check(outcome, replicated)
}

// The names under which a plot has the model predict its variable and its predictors.
const shownName, overName = "plot_value", "plot_over_"

// prediction draws a band or a heat map.
func (p *plotCommand) prediction(c *console, m *modelFile, post *mcl.Posterior) (*plot.Figure, error) {
	over, err := p.predictors(m)
	if err != nil {
		return nil, err
	}
	curve, err := p.subject(c, m, over[0])
	prediction := curve.Prediction
	if err != nil {
		return nil, err
	}
	rows, err := p.rows(m, over)
	if err != nil {
		return nil, err
	}
	problem, err := predictingAlso(c, m, prediction, over)
	if err != nil {
		return nil, err
	}
	options := mcl.PredictOptions{New: rows, Draws: 4000, MaxBytes: memory.Limit(c.ctx) / 16}
	prediction.Draws, err = p.predict(c, m, problem, post, options)
	if _, placed := errors.AsType[*lang.Error](err); placed && rows != nil && p.New == nil {
		return p.withoutGrid(c, m, post, err)
	} else if err != nil {
		return nil, err
	}
	if err := pairRows(prediction.Draws, prediction.Array, over); err != nil {
		return nil, fmt.Errorf("%s %w", prediction.Label, err)
	}
	if p.Kind == "band" {
		curve.Prediction, curve.Over = prediction, over[0]
		return p.options(m).Bands(curve)
	}
	return p.options(m).Heat(prediction, over[0], over[1])
}

// withoutGrid is for a model that needs more of a row than a grid has. A band then gives way to the effect.
func (p *plotCommand) withoutGrid(c *console, m *modelFile, post *mcl.Posterior, cause error) (*plot.Figure, error) {
	if p.Kind == "band" {
		if figure, err := p.effect(c, m, inference{post: post}); err == nil {
			c.note("a grid has only the column of --over, so this is the mean with all else averaged over the data's rows")
			return figure, nil
		}
	}
	c.note("a grid has only the columns of --over; --new FILE can give rows with the others too")
	return nil, cause
}

// predictors returns those of --over, with their values in the data.
func (p *plotCommand) predictors(m *modelFile) (over []plot.Predictor, err error) {
	for _, x := range p.Over {
		values := m.originOf(x.Name).values(m.problem)
		if len(values) == 0 {
			return nil, fmt.Errorf("--over %s: the data block has no column of numbers with that name", x.Name)
		}
		over = append(over, plot.Predictor{Name: x.Name, Observed: values})
	}
	return over, nil
}

// subject returns what is to be drawn, with any observations of it and their errors, but as yet no draws.
func (p *plotCommand) subject(c *console, m *modelFile, over plot.Predictor) (plot.Curve, error) {
	outcome, err := p.outcome(c, m.problem)
	curve := plot.Curve{Prediction: plot.Prediction{Array: shownName, Label: outcome.Name}, Over: over}
	if err != nil {
		return curve, err
	}
	if outcome.Observations != nil {
		curve.Prediction.Array = outcome.Name
		data, _ := m.problem.Data(outcome.Name)
		curve.Prediction.Observed = data.Values
	}
	if p.Kind == "fit" {
		curve.Errors = knownErrors(c, m.problem, cmp.Or(p.Observed, outcome.Name))
	}
	for _, column := range []struct {
		flag, name string
		values     *[]float64
	}{
		{"--observed", p.Observed, &curve.Prediction.Observed},
		{"--errors", p.Errors, &curve.Errors},
		{"--x-errors", p.XErrors, &curve.OverErrors},
	} {
		if column.name == "" {
			continue
		}
		data, ok := m.problem.Data(column.name)
		if !ok {
			return curve, fmt.Errorf("%s %s: the data block has no such name", column.flag, column.name)
		}
		*column.values = data.Values
		if len(data.Shape) == 0 && column.name != p.Observed { // one error for all
			*column.values = slices.Repeat(data.Values, len(over.Observed))
		}
	}
	return curve, nil
}

// predictingAlso binds a model that predicts the subject, and the predictors too, which gives their
// values in whatever rows there are.
func predictingAlso(c *console, m *modelFile, subject plot.Prediction, over []plot.Predictor) (*mcl.Problem, error) {
	var statements strings.Builder
	for i, x := range over {
		fmt.Fprintf(&statements, "%s%d = %s\n", overName, i, m.originOf(x.Name).expression())
	}
	if subject.Array == shownName {
		statements.WriteString(shownName + " = " + subject.Label)
	}
	longer, err := m.Predicting("plot", statements.String())
	if err != nil {
		return nil, err
	}
	return longer.Bind(c.ctx, m.sources()...)
}

// pairRows gives the predictors their values in the rows of an array's elements.
func pairRows(d *posterior.Draws, array string, over []plot.Predictor) error {
	schema, row := d.Schema(), d.Row(0, 0)
	values := map[string]float64{}
	for j, name := range d.Names {
		values[name] = row[j]
	}
	if _, err := schema.Select(array); err != nil {
		return err
	}
	v, _ := schema.Var(array)
	for i := range over {
		inRow := map[int]float64{} // by the column of the array's element
		for k, column := range v.Columns {
			x, ok := values[element.Name(fmt.Sprint(overName, i), v.Index(k))]
			if !ok {
				return fmt.Errorf("does not have one value for each of %s", over[i].Name)
			}
			inRow[column] = x
		}
		for _, column := range slices.Sorted(maps.Keys(inRow)) {
			over[i].Values = append(over[i].Values, inRow[column])
		}
	}
	return nil
}
