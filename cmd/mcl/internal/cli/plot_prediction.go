package cli

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/internal/element"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/plot"
	"github.com/mcl-lang/mcl/posterior"
)

// outcome returns the observations, and the name that was given or else that of their largest array.
func (p *plotCommand) outcome(
	c *console, problem *mcl.Problem,
) (observed map[string]float64, name string, err error) {
	observed, err = problem.Observed(c.ctx)
	if err != nil {
		return nil, "", err
	}
	if len(p.Names) > 0 {
		return observed, p.Names[0], nil
	}
	vars := observedSchema(observed).Vars()
	if len(vars) == 0 {
		return nil, "", errors.New("the model observes nothing: name the variable to draw")
	}
	return observed, slices.MaxFunc(vars, func(a, b posterior.Var) int { return a.Len() - b.Len() }).Name, nil
}

func observedSchema(observed map[string]float64) *posterior.Schema {
	return posterior.ReadSchema(slices.Sorted(maps.Keys(observed)))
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

// valuesOf looks up each name. A name that is absent gives NaN.
func valuesOf(values map[string]float64, names []string) (list []float64) {
	for _, name := range names {
		value, ok := values[name]
		if !ok {
			value = math.NaN()
		}
		list = append(list, value)
	}
	return list
}

func (p *plotCommand) check(c *console, m *modelFile, post *mcl.Posterior) (*plot.Figure, error) {
	observed, name, err := p.outcome(c, m.problem)
	if err != nil {
		return nil, err
	}
	replicated, err := p.predict(c, m, m.problem, post, mcl.PredictOptions{Draws: 200})
	if err != nil {
		return nil, err
	}
	schema := replicated.Schema()
	columns, err := schema.Select(name)
	if err != nil {
		return nil, err
	}
	return plot.Check(replicated, name, valuesOf(observed, schema.NamesOf(columns)))
}

// The names under which a plot has the model predict its variable and its predictors.
const shownName, overName = "plot_value", "plot_over_"

// prediction draws a band or a heat map.
func (p *plotCommand) prediction(c *console, m *modelFile, post *mcl.Posterior) (*plot.Figure, error) {
	over, err := p.predictors(m)
	if err != nil {
		return nil, err
	}
	prediction, err := p.subject(c, m.problem, len(over[0].Observed))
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
	options := mcl.PredictOptions{New: rows, Draws: 4000, MaxBytes: 1 << 28}
	prediction.Draws, err = p.predict(c, m, problem, post, options)
	if err != nil {
		if _, placed := errors.AsType[*lang.Error](err); placed && rows != nil && p.New == nil {
			c.note("a grid has only the columns of --over; --new FILE can give rows with the others too")
		}
		return nil, err
	}
	if err := pairRows(prediction.Draws, prediction.Array, over); err != nil {
		return nil, fmt.Errorf("%s %w", prediction.Label, err)
	}
	if p.Kind == "band" {
		return plot.Band(prediction, over[0])
	}
	return plot.Heat(prediction, over[0], over[1])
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

// subject returns what is to be drawn, with any observations of it in so many rows, but as yet no draws.
func (p *plotCommand) subject(c *console, problem *mcl.Problem, rows int) (plot.Prediction, error) {
	observed, name, err := p.outcome(c, problem)
	subject := plot.Prediction{Array: shownName, Label: name}
	if err != nil {
		return subject, err
	}
	if _, isObserved := observedSchema(observed).Var(name); isObserved {
		elements := make([]string, rows)
		for i := range elements {
			elements[i] = fmt.Sprintf("%s[%d]", name, i+1)
		}
		subject.Array, subject.Observed = name, valuesOf(observed, elements)
	}
	if p.Observed != "" {
		data, ok := problem.Data(p.Observed)
		if !ok {
			return subject, fmt.Errorf("--observed %s: the data block has no such name", p.Observed)
		}
		subject.Observed = data.Values
	}
	return subject, nil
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
