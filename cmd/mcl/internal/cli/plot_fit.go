package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/plot"
	"github.com/mcl-lang/mcl/posterior"
)

// fittedFlags are for a curve through data.
type fittedFlags struct {
	Errors  string `group:"For predictions and functions" placeholder:"NAME" help:"The data's error bars (default for fit: the standard deviations that the data gives a normal outcome)."`
	XErrors string `group:"For predictions and functions" name:"x-errors" placeholder:"NAME" help:"The predictor's error bars."`
	Maximum bool   `group:"For predictions and functions" help:"Use the estimate of mcl fit, even if the model has priors."`
}

// An inference is a model's draws, or else its fit.
type inference struct {
	post *mcl.Posterior
	fit  *mcl.Fit
}

// infer fits or samples the model as run would, unless the flags decide. It also returns the verdict.
func (p *plotCommand) infer(c *console, m *modelFile) (r inference, verdict, err error) {
	if !p.Maximum && !p.callsForFit(m) {
		r.post, verdict, err = p.draws(c, m)
		if err == nil && p.DrawsFrom != "" {
			found, _ := m.problem.CheckDraws(r.post.Draws) // predicting refuses what this does
			c.warn(append(found, r.post.Diagnostics.Faults().AsWarnings("the draws have failed their checks: ")...).
				Messages()...)
		}
		return r, verdict, err
	}
	fit, outcome := p.fit(c, m)
	if fit == nil || outcome != nil && !errors.Is(outcome, mcl.ErrUntrusted) {
		return r, nil, outcome
	}
	return inference{fit: fit}, c.verdict(fit.Verdict, outcome), nil
}

// draws returns those to replicate the data at.
func (r inference) draws() *mcl.Posterior {
	if r.fit != nil {
		return r.fit.Repeated(1)
	}
	return r.post
}

// A predicting returns what is predicted at some draws.
type predicting func(*mcl.Posterior) (*posterior.Draws, error)

// predict also returns, for a fit, the value of each prediction with its standard error.
func (r inference) predict(predict predicting) (draws *posterior.Draws, fitted []mcl.Propagated, err error) {
	if r.fit == nil {
		draws, err = predict(r.post)
		return draws, nil, err
	}
	fitted, err = r.fit.Propagate(func(points *mcl.Posterior) (_ *posterior.Draws, err error) {
		draws, err = predict(points)
		return draws, err
	})
	return draws, fitted, err
}

// curve predicts an array that has an element for each of some values of a predictor, or for some of them.
// It also returns each element's row.
func (r inference) curve(subject plot.Curve, x []float64, predict predicting) (_ plot.Curve, rows []int, err error) {
	draws, fitted, err := r.predict(predict)
	if err != nil {
		return subject, nil, err
	}
	prediction := &subject.Prediction
	v, ok := draws.Schema().Var(prediction.Array)
	if !ok || !slices.Equal(v.Shape, []int{len(x)}) {
		return subject, nil, fmt.Errorf("%s does not have one value for each of %s",
			prediction.Label, subject.Over.Name)
	}
	prediction.Draws, subject.Over.Values = draws, nil
	for k, column := range v.Columns {
		rows = append(rows, v.Place(k)[0])
		subject.Over.Values = append(subject.Over.Values, x[rows[k]])
		if fitted != nil {
			prediction.Fitted = append(prediction.Fitted, fitted[column])
		}
	}
	return subject, rows, nil
}

// fitted draws the data, the curve through it, and the residuals.
func (p *plotCommand) fitted(c *console, m *modelFile, r inference) (*plot.Figure, error) {
	over, err := p.predictors(m)
	if err != nil {
		return nil, err
	}
	subject, err := p.subject(c, m, over[0])
	if err != nil {
		return nil, err
	}
	if subject.Prediction.Observed == nil {
		return nil, fmt.Errorf("%s is not observed: name the data to draw with --observed", subject.Prediction.Label)
	}
	curve, rows, err := p.curveIn(c, m, r, subject, over[0].Observed, nil)
	if err != nil {
		return nil, err
	}
	fitted := slices.Repeat([]float64{math.NaN()}, len(over[0].Observed))
	for k, value := range curve.Prediction.Means() {
		fitted[rows[k]] = value
	}
	smooth, err := p.curveOnGrid(c, m, r, subject)
	switch {
	case err == nil:
		curve = smooth
	case p.Over[0].hasRange || c.ctx.Err() != nil:
		return nil, err
	default:
		c.note("the curve joins the data's own rows, since " + over[0].Name + " alone does not give it")
	}
	curve.Prediction.Label = cmp.Or(p.Observed, curve.Prediction.Label)
	return p.options(m).Residuals(curve, fitted)
}

// curveOnGrid fails if the curve needs more than the predictor. New rows must have every column,
// so the errors, and columns that the model never reads, are given one of their values.
func (p *plotCommand) curveOnGrid(
	c *console, m *modelFile, r inference, subject plot.Curve,
) (plot.Curve, error) {
	grid, steps, err := p.grid(m, []plot.Predictor{subject.Over}, 400)
	if err != nil {
		return subject, err
	}
	info, err := m.info()
	if err != nil {
		return subject, err
	}
	used := slices.Collect(maps.Values(info.Uses))
	for _, o := range info.Objects {
		if o.Kind != lang.DeclaredData || o.Name == subject.Over.Name {
			continue
		}
		values := origin{array: o.Name}.values(m.problem)
		isNamed := o.Name == p.Errors || o.Name == p.XErrors || o.Name == p.Observed
		i := slices.IndexFunc(values, func(x float64) bool { return !math.IsNaN(x) })
		isError := slices.EqualFunc(values, subject.Errors, isErrorOrMissing)
		if i >= 0 && (isNamed || isError || !slices.Contains(used, o)) {
			grid[columnOf(o)] = slices.Repeat(values[i:i+1], len(steps[0]))
		}
	}
	curve, _, err := p.curveIn(c, m, r, subject, steps[0], []mcl.Source{grid})
	return curve, err
}

func isErrorOrMissing(value, known float64) bool { return value == known || math.IsNaN(known) }

// curveIn predicts the subject in new rows, or in the data's if those are nil. An outcome is drawn as its location.
func (p *plotCommand) curveIn(
	c *console, m *modelFile, r inference, subject plot.Curve, x []float64, rows []mcl.Source,
) (plot.Curve, []int, error) {
	options := mcl.PredictOptions{New: rows}
	subject.Meaning = "of the curve"
	if subject.Prediction.Array != shownName {
		return r.curve(subject, x, func(post *mcl.Posterior) (*posterior.Draws, error) {
			if r.fit != nil { // it needs each of its points
				options.Draws = post.Len()
			}
			return m.problem.Locations(c.ctx, post, options)
		})
	}
	problem, err := predictingAlso(c, m, subject.Prediction, nil)
	if err != nil {
		return subject, nil, err
	}
	options.Seed, options.NoReplicates = p.seed(c, m), true
	if r.fit == nil {
		options.Draws = max(4_000_000/len(x), 100)
	}
	return r.curve(subject, x, func(post *mcl.Posterior) (*posterior.Draws, error) {
		predicted, err := problem.Predict(c.ctx, post, options)
		if err != nil {
			return nil, err
		}
		return predicted.Draws, nil
	})
}

// knownErrors returns the standard deviation in each row of an outcome, if the data gives them all.
func knownErrors(c *console, problem *mcl.Problem, name string) []float64 {
	outcomes, _ := problem.Outcomes(c.ctx) // without them, there are none
	i := slices.IndexFunc(outcomes, func(y mcl.Outcome) bool { return y.Name == name })
	data, ok := problem.Data(name)
	if i < 0 || !ok {
		return nil
	}
	rest, known := outcomes[i].Observations, data.Values
	for row, value := range data.Values {
		if math.IsNaN(value) {
			continue
		}
		if len(rest) == 0 || math.IsNaN(rest[0].Error) {
			return nil
		}
		known[row], rest = rest[0].Error, rest[1:]
	}
	return known
}
