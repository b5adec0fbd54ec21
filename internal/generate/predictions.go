// Package generate runs a typed model forwards, or scores it one observation at a time: simulations, predictions,
// independent proposals and the pointwise terms of cross-validation.
package generate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/trace"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/posterior"
)

// Predictions are quantities to compute from each draw, with what the user should know of them.
type Predictions struct {
	quantities *model.Quantities
	schema     *posterior.Schema
	Notes      []string
	Warnings   diagnostic.List
}

// A predictor gathers the parts of a prediction.
type predictor struct {
	Predictions
	trace    *trace.Trace
	reading  *model.Reading
	fixed    map[string]ad.Value
	vars     []*model.Var
	uniforms []ad.Value
	// obstacle says why the observations cannot be replicated.
	obstacle *lang.Error
}

// Predict prepares the predict block and the replicated observations, for draws with the given columns.
func Predict(ctx context.Context, tr *trace.Trace, columns []string) (result *Predictions, err error) {
	defer model.Limited(nil, &err)
	p, err := newPredictor(tr, tr.Model, columns)
	if err != nil {
		return nil, err
	}
	p.fixed = p.reading.StandIns(computed(tr.Model), model.Values(p.reading.Lacking(tr.Model.Parameters)))
	// The predict block reads the real outcomes, as it does in sampling.
	if err := p.add(ctx, trace.Handler{Likelihood: trace.Draw}); err != nil {
		return nil, err
	}
	if tr.HasPredict() {
		if err := p.add(ctx, trace.Handler{Likelihood: trace.Score, Predict: true}); err != nil {
			return nil, err
		}
	}
	return p.finish(nil, &ancestry{})
}

// PredictNew is [Predict] for new rows. There the predict block reads the outcomes that are drawn.
func PredictNew(
	ctx context.Context, tr *trace.Trace, columns []string, rows []data.Source,
) (result *Predictions, err error) {
	defer model.Limited(nil, &err)
	renewal, err := tr.Renew(ctx, rows)
	if err != nil {
		return nil, err
	}
	p, err := newPredictor(renewal.Trace, renewal.Trained, columns)
	if err != nil {
		return nil, err
	}
	c, m := &carrier{Renewal: renewal}, renewal.Model
	drawn, err := c.carryOver()
	if err != nil {
		return nil, err
	}
	p.Notes, p.Warnings = slices.Concat(m.Notes, c.notes), c.warnings
	lacking := p.reading.Lacking(renewal.Trained.Parameters)
	for _, old := range slices.Clone(lacking) {
		if own := model.Find(m.Parameters, old.Name); own != nil {
			lacking = append(lacking, own)
		}
	}
	unchanged := model.Where(m.Saved, func(v *model.Var) bool { return renewal.Unchanged[v.Name] })
	p.fixed = p.reading.StandIns(unchanged, model.Values(lacking))
	err = p.add(ctx, trace.Handler{Likelihood: trace.Draw, KeepGiven: true, Predict: true})
	if err == nil && p.obstacle != nil && tr.HasPredict() {
		err = p.add(ctx, trace.Handler{Likelihood: trace.Ignore, Predict: true})
	}
	if err != nil {
		return nil, err
	}
	return p.finish(model.Values(m.Parameters), drawn)
}

// Evaluate prepares text that goes on where the predict block ends, and yields the value of its last statement.
func Evaluate(
	ctx context.Context, tr *trace.Trace, columns []string, name, text string,
) (result *Predictions, err error) {
	defer model.Limited(nil, &err)
	longer, err := tr.WithScript(name, text)
	if err != nil {
		return nil, err
	}
	m := tr.Model
	p, err := newPredictor(longer, m, columns)
	if err != nil {
		return nil, err
	}
	p.fixed = p.reading.StandIns(m.Saved, append(model.Values(p.reading.Lacking(m.Parameters)), m.Uniforms...))
	if err := p.add(ctx, trace.Handler{Likelihood: trace.Score, Predict: true}); err != nil {
		return nil, err
	}
	return p.compile(nil, &ancestry{})
}

// computed returns what the prior block saves beside the parameters.
func computed(m *model.Model) []*model.Var {
	return model.Where(m.Saved, func(v *model.Var) bool { return v.Role == model.Computed })
}

func newPredictor(tr *trace.Trace, trained *model.Model, columns []string) (*predictor, error) {
	reading, err := model.NewReading(trained, columns)
	return &predictor{trace: tr, reading: reading}, err
}

// add traces the model again. What its predict block saves comes before any replicates.
// An obstacle to drawing the likelihood is only noted.
func (p *predictor) add(ctx context.Context, h trace.Handler) error {
	h.Fixed = p.fixed
	run, err := p.trace.Again(ctx, h)
	if undrawable, ok := errors.AsType[trace.Undrawable](err); ok {
		p.obstacle = undrawable.Err
		return nil
	}
	if err != nil {
		return err
	}
	p.vars, p.uniforms = slices.Concat(run.Predicted, p.vars), append(p.uniforms, run.Uniforms...)
	if h.Likelihood == trace.Draw {
		for _, y := range outcomesOf(run.Sites, drawnBatch) {
			p.vars = append(p.vars, y.replicates())
		}
	}
	for _, note := range run.Notes {
		if !slices.Contains(p.Notes, note) {
			p.Notes = append(p.Notes, note)
		}
	}
	return nil
}

// finish refuses a prediction of nothing, and is otherwise compile.
func (p *predictor) finish(carried []ad.Value, drawn *ancestry) (*Predictions, error) {
	empty := !slices.ContainsFunc(p.vars, func(v *model.Var) bool { return v.Size() > 0 })
	switch {
	case p.obstacle != nil && empty:
		return nil, p.obstacle
	case p.obstacle != nil:
		message := fmt.Sprintf("the observations are not replicated: %s: %s", p.obstacle.Span, p.obstacle.Message)
		p.Warnings = append(p.Warnings, diagnostic.Warning(diagnostic.NoReplicates, message))
	case empty:
		return nil, lang.Errorf(nil,
			"there is nothing to predict: there are no rows to replicate, and no predict block")
	}
	return p.compile(carried, drawn)
}

// compile puts the drawn values in place of the parameters that are carried over.
func (p *predictor) compile(carried []ad.Value, drawn *ancestry) (_ *Predictions, err error) {
	vector := ad.Substitute(ad.Settle(ad.Concat(model.Values(p.vars)...)), carried, drawn.draws)[0]
	p.schema = model.Schema(p.vars)
	p.quantities, err = p.reading.Compile(vector, slices.Concat(drawn.uniforms, p.uniforms))
	return &p.Predictions, err
}

// Observed returns the observations that are not missing, under the names that their replicates have.
func Observed(ctx context.Context, tr *trace.Trace) (observed map[string]float64, err error) {
	defer model.Limited(nil, &err)
	run, err := tr.Again(ctx, trace.Handler{Likelihood: trace.Draw})
	if err != nil {
		return nil, err
	}
	observed = map[string]float64{}
	for _, y := range outcomesOf(run.Sites, drawnBatch) {
		for i, name := range y.replicates().ElementNames() {
			if x := y.observed(i)[0]; !math.IsNaN(x) {
				observed[name] = x
			}
		}
	}
	return observed, nil
}
