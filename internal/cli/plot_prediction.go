package cli

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/internal/element"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/plot"
	"github.com/mcl-lang/mcl/posterior"
)

// predictionFlags say which rows a plot predicts for.
type predictionFlags struct {
	Over     []predictor `group:"For band and heat" sep:"none" placeholder:"NAME[=LO:HI:COUNT]" help:"A predictor from the data block, and perhaps a grid of its values."`
	New      []string    `group:"For band and heat" sep:"none" placeholder:"FILE" help:"Predict for these rows."`
	Observed string      `group:"For band and heat" placeholder:"NAME" help:"The data to draw on top (default: the variable itself, if it is observed)."`
}

// A predictor is NAME or NAME=LO:HI:COUNT.
type predictor axis

func (p *predictor) UnmarshalText(text []byte) error {
	const most = 200
	if !strings.Contains(string(text), "=") {
		*p = predictor{Name: string(text)}
		return nil
	}
	err := (*axis)(p).UnmarshalText(text)
	if err == nil && (p.Count < 2 || p.Count > most || !(p.Lo < p.Hi) || math.IsInf(p.Hi-p.Lo, 0)) {
		return fmt.Errorf("expected LO below HI, and a COUNT from 2 to %d, but got %q", most, text)
	}
	return err
}

// outcome returns the observations, and the name that was given or else that of their largest array.
func (p *plotCommand) outcome(c *console, problem *mcl.Problem) (observed map[string]float64, name string, err error) {
	if observed, err = problem.Observed(c.ctx); err != nil {
		return nil, "", err
	}
	if len(p.Names) > 0 {
		return observed, p.Names[0], nil
	}
	sizes := map[string]int{}
	for name := range observed {
		sizes[element.ArrayOf(name)]++
	}
	if len(sizes) == 0 {
		return nil, "", errors.New("the model observes nothing: name the variable to draw")
	}
	return observed, slices.MaxFunc(slices.Sorted(maps.Keys(sizes)), func(a, b string) int { return sizes[a] - sizes[b] }), nil
}

func (p *plotCommand) predict(c *console, m *modelFile, problem *mcl.Problem, post *mcl.Posterior, options mcl.PredictOptions) (*mcl.Posterior, error) {
	if err := p.settleSeed(c, m); err != nil {
		return nil, err
	}
	options.Seed = *p.Seed
	predicted, err := problem.Predict(c.ctx, post, options)
	if err == nil {
		c.warn(predicted.Warnings...)
	}
	return predicted, err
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

func (p *plotCommand) check(c *console, m *modelFile, problem *mcl.Problem, post *mcl.Posterior) (*plot.Figure, error) {
	observed, name, err := p.outcome(c, problem)
	if err != nil {
		return nil, err
	}
	replicated, err := p.predict(c, m, problem, post, mcl.PredictOptions{Draws: 200})
	if err != nil {
		return nil, err
	}
	elements, err := element.Select(replicated.Names, name)
	if err != nil {
		return nil, err
	}
	return plot.Check(replicated.Draws, name, valuesOf(observed, elements))
}

// The names under which a plot has the model predict its variable and its predictors.
const shownName, overName = "plot_value", "plot_over_"

func (p *plotCommand) prediction(c *console, m *modelFile, problem *mcl.Problem, post *mcl.Posterior) (*plot.Figure, error) {
	observed, name, err := p.outcome(c, problem)
	if err != nil {
		return nil, err
	}
	// The predictors are predicted too, which gives their values in whatever rows there are.
	statements, over := "", make([]plot.Predictor, len(p.Over))
	for i, x := range p.Over {
		data, ok := problem.Data(x.Name)
		if !ok || len(data.Shape) != 1 || data.Labels != nil || len(data.Values) == 0 {
			return nil, fmt.Errorf("--over %s: the data block has no column of numbers with that name", x.Name)
		}
		statements, over[i] = statements+fmt.Sprintf("%s%d = %s\n", overName, i, x.Name), plot.Predictor{Name: x.Name, Observed: data.Values}
	}
	prediction := plot.Prediction{Array: name, Label: name}
	if slices.ContainsFunc(slices.Collect(maps.Keys(observed)), func(seen string) bool { return element.ArrayOf(seen) == name }) {
		rows := make([]string, len(over[0].Observed))
		for i := range rows {
			rows[i] = fmt.Sprintf("%s[%d]", name, i+1)
		}
		prediction.Observed = valuesOf(observed, rows)
	} else {
		statements, prediction.Array = statements+shownName+" = "+name, shownName
	}
	if p.Observed != "" {
		data, ok := problem.Data(p.Observed)
		if !ok {
			return nil, fmt.Errorf("--observed %s: the data block has no such name", p.Observed)
		}
		prediction.Observed = data.Values
	}
	rows, err := p.rows(m, over)
	if err != nil {
		return nil, err
	}
	longer, err := m.Predicting("plot", statements)
	if err == nil {
		problem, err = longer.Bind(c.ctx, m.sources()...)
	}
	if err == nil {
		post, err = p.predict(c, m, problem, post, mcl.PredictOptions{New: rows, Draws: 4000, MaxBytes: 1 << 28})
		if _, placed := errors.AsType[*lang.Error](err); placed && rows != nil && p.New == nil {
			c.say(plain, "note:", "a grid has only the columns of --over; --new FILE can give rows with the others too")
		}
	}
	if err != nil {
		return nil, err
	}
	prediction.Draws = post.Draws
	if err = pairRows(post.Draws, prediction.Array, over); err != nil {
		return nil, fmt.Errorf("%s %w", name, err)
	}
	if p.Kind == "band" {
		return plot.Band(prediction, over[0])
	}
	return plot.Heat(prediction, over[0], over[1])
}

// pairRows gives the predictors their values in the rows of an array's elements.
func pairRows(d *posterior.Draws, array string, over []plot.Predictor) error {
	values := map[string]float64{}
	for j, value := range d.Row(0, 0) {
		values[d.Names[j]] = value
	}
	elements, err := element.Select(d.Names, array)
	for i := range over {
		for _, element := range elements {
			x, ok := values[fmt.Sprint(overName, i, strings.TrimPrefix(element, array))]
			if !ok {
				return fmt.Errorf("does not have one value for each of %s", over[i].Name)
			}
			over[i].Values = append(over[i].Values, x)
		}
	}
	return err
}

// rows returns the files of --new, or a grid, or nil for the rows of the data.
func (p *plotCommand) rows(m *modelFile, over []plot.Predictor) (sources []mcl.Source, err error) {
	gridded := slices.ContainsFunc(p.Over, func(x predictor) bool { return x.Count > 0 })
	if gridded && p.New != nil {
		return nil, usagef("--new and a grid in --over both say which rows to predict for: give one")
	}
	for _, name := range p.New {
		sources = append(sources, fileSource(name))
	}
	if p.New != nil || !gridded && p.Kind == "band" {
		return sources, nil
	}
	total, stride, grid := 1, 1, mcl.Data{}
	for i := range p.Over {
		if x := &p.Over[i]; x.Count == 0 {
			x.Lo, x.Hi, x.Count = floats.Min(over[i].Observed), floats.Max(over[i].Observed), 30
		}
		total *= p.Over[i].Count
	}
	for _, x := range p.Over {
		steps, values := floats.Span(make([]float64, x.Count), x.Lo, x.Hi), make([]float64, total)
		for row := range values {
			values[row] = steps[row/stride%x.Count]
		}
		column := m.columnOf(x.Name)
		if column == "" {
			return nil, fmt.Errorf("--over %s: a grid needs a name that the data block reads, not one that it computes", x.Name)
		}
		grid[column], stride = values, stride*x.Count
	}
	return []mcl.Source{grid}, nil
}

// columnOf returns the column that a name of the data block is read from, if any.
func (m *modelFile) columnOf(name string) string {
	file, err := lang.Parse(m.name, m.source)
	if err != nil || file.Data == nil {
		return ""
	}
	for _, s := range file.Data.Body {
		if d, ok := s.(*lang.Declare); ok && d.Name.Name == name {
			if len(d.From) > 0 {
				return d.From[0].Value
			}
			return name
		}
	}
	return ""
}
