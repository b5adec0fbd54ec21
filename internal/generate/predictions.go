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
	// outcomes says what it has for those, and drawnAnew names the ones that are drawn for new rows.
	outcomes  Rendering
	drawnAnew []string
}

// A Request says what to predict.
type Request struct {
	// New has the rows. Without it they are those of the data.
	New      []data.Source
	Outcomes Rendering
	// OnlyOutcomes leaves out the predict block.
	OnlyOutcomes bool
}

// A Rendering says what a prediction has for each outcome.
type Rendering int

// The renderings.
const (
	Draws Rendering = iota
	Means
	// Locations are those of shifted and scaled distributions, on the scale of the data, and the means of others.
	Locations
	Nothing
)

// A predictor gathers the parts of a prediction.
type predictor struct {
	Predictions
	trace     *trace.Trace
	reading   *model.Reading
	runsBlock bool // the predict block
	fixed     map[string]ad.Value
	vars      []*model.Var
	uniforms  []ad.Value
	// obstacle says why the observations cannot be replicated.
	obstacle *lang.Error
}

// Predict prepares the predict block and the outcomes, for draws with the given columns.
func Predict(ctx context.Context, tr *trace.Trace, columns []string, r Request) (result *Predictions, err error) {
	defer model.Limited(nil, &err)
	trained := tr.Model
	var renewal *trace.Renewal
	if len(r.New) > 0 {
		if renewal, err = tr.Renew(ctx, r.New); err != nil {
			return nil, err
		}
		tr, trained = renewal.Trace, renewal.Trained
	}
	p, err := newPredictor(tr, trained, columns)
	if err != nil {
		return nil, err
	}
	p.outcomes, p.runsBlock = r.Outcomes, tr.HasPredict() && !r.OnlyOutcomes
	if renewal != nil {
		err = p.addRenewed(ctx, renewal)
	} else {
		err = p.addOwn(ctx)
	}
	if err != nil {
		return nil, err
	}
	return p.finish()
}

// addOwn predicts the rows of the data. There the predict block reads the real outcomes, as it does in sampling.
func (p *predictor) addOwn(ctx context.Context) (err error) {
	m := p.trace.Model
	p.fixed = p.reading.StandIns(computed(m), model.Values(p.reading.Lacking(m.Parameters)))
	if p.outcomes != Nothing {
		err = p.add(ctx, trace.Handler{Likelihood: trace.Draw, KeepGiven: p.outcomes != Draws}, nil)
	}
	if err == nil && p.runsBlock {
		err = p.add(ctx, trace.Handler{Likelihood: trace.Score, Predict: true}, nil)
	}
	return err
}

// addRenewed predicts other rows. There the predict block reads the outcomes that are drawn.
func (p *predictor) addRenewed(ctx context.Context, r *trace.Renewal) error {
	drawn, err := p.carryOver(ctx, r)
	if err != nil {
		return err
	}
	err = p.add(ctx, trace.Handler{Likelihood: trace.Draw, KeepGiven: true, Predict: p.runsBlock}, r)
	if err == nil && p.obstacle != nil && p.runsBlock {
		err = p.add(ctx, trace.Handler{Likelihood: trace.Ignore, Predict: true}, r)
	}
	p.putIn(r, drawn)
	return err
}

// carryOver finds values for the parameters on other rows.
func (p *predictor) carryOver(ctx context.Context, r *trace.Renewal) (*ancestry, error) {
	c, m := &carrier{Renewal: r}, r.Model
	drawn, err := c.carryOver(ctx)
	if err != nil {
		return nil, err
	}
	p.Notes, p.Warnings = slices.Concat(m.Notes, c.notes), r.Warnings
	lacking := p.reading.Lacking(r.Trained.Parameters)
	for _, old := range slices.Clone(lacking) {
		if own := model.Find(m.Parameters, old.Name); own != nil {
			lacking = append(lacking, own)
		}
	}
	unchanged := model.Where(m.Saved, func(v *model.Var) bool { return r.Unchanged[v.Name] })
	p.fixed = p.reading.StandIns(unchanged, model.Values(lacking))
	return drawn, nil
}

// putIn has the predictions read those values, in place of the parameters.
func (p *predictor) putIn(r *trace.Renewal, drawn *ancestry) {
	values := ad.Substitute(ad.Settle(model.Values(p.vars)...), model.Values(r.Model.Parameters), drawn.draws)
	for i, v := range p.vars {
		p.vars[i] = v.With(values[i])
	}
	p.uniforms = slices.Concat(drawn.uniforms, p.uniforms)
}

// Evaluate prepares text that goes on where the predict block ends, and yields the value of its last statement.
func Evaluate(
	ctx context.Context, tr *trace.Trace, columns []string, name, text string,
) (result *Predictions, err error) {
	defer model.Limited(nil, &err)
	p, err := newScriptPredictor(tr, columns, name, text)
	if err != nil {
		return nil, err
	}
	if err := p.add(ctx, trace.Handler{Likelihood: trace.Score, Predict: true}, nil); err != nil {
		return nil, err
	}
	return p.compile()
}

func newScriptPredictor(tr *trace.Trace, columns []string, name, text string) (*predictor, error) {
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
	return p, nil
}

// computed returns what the prior block saves beside the parameters.
func computed(m *model.Model) []*model.Var {
	return model.Where(m.Saved, func(v *model.Var) bool { return v.Role == model.Computed })
}

func newPredictor(tr *trace.Trace, trained *model.Model, columns []string) (*predictor, error) {
	reading, err := model.NewReading(trained, columns)
	return &predictor{trace: tr, reading: reading}, err
}

// add traces the model again, on the rows of a renewal if there is one. What its predict block saves comes before any
// outcomes. An obstacle to drawing the likelihood is only noted.
func (p *predictor) add(ctx context.Context, h trace.Handler, r *trace.Renewal) error {
	h.Fixed = p.fixed
	run, err := p.trace.Again(ctx, h)
	var outcomes []*model.Var
	if err == nil && h.Likelihood == trace.Draw {
		outcomes, err = p.render(run.Sites)
	}
	if undrawable, ok := errors.AsType[trace.Undrawable](err); ok {
		p.obstacle = undrawable.Err
		return nil
	}
	if placed, ok := errors.AsType[*lang.Error](err); ok && placed.Help == "" && r != nil && r.Fresh > 0 {
		return placed.WithHelp("for a forecast, %s", trace.RecurrenceHelp)
	}
	if err != nil {
		return err
	}
	p.vars, p.uniforms = slices.Concat(run.Predicted, p.vars), append(p.uniforms, run.Uniforms...)
	for _, y := range outcomes {
		p.vars = append(p.vars, withoutCarried(y, r))
		if r != nil && p.outcomes == Draws {
			p.drawnAnew = append(p.drawnAnew, y.Name)
		}
	}
	if i := slices.IndexFunc(run.Sites, (*model.Site).IsOverRows); i >= 0 && r != nil && r.Carried == 0 {
		message := fmt.Sprintf("%s draws the new rows as a series of their own, which learns nothing from the states "+
			"of the training rows", run.Sites[i].Dist.Name)
		p.Warnings = append(p.Warnings, diagnostic.Warning(diagnostic.RowEffects, message))
	}
	for _, note := range run.Notes {
		if !slices.Contains(p.Notes, note) {
			p.Notes = append(p.Notes, note)
		}
	}
	return nil
}

func (p *predictor) render(drawn []*model.Site) (vars []*model.Var, err error) {
	switch p.outcomes {
	case Means, Locations:
		return expectations(drawn, p.outcomes)
	case Draws:
		for _, y := range outcomesOf(drawn, drawnBatch) {
			vars = append(vars, y.replicates())
		}
	}
	return vars, nil
}

// withoutCarried leaves of an outcome the new rows, where those follow the training rows.
func withoutCarried(y *model.Var, r *trace.Renewal) *model.Var {
	if r == nil || r.Fresh == 0 || y.Fills != nil && !y.Fills.Axes.At(0).IsRows() || y.Size() < r.Fresh {
		return y
	}
	if y.Fills == nil { // its items are in the order in which they were drawn
		n := r.Fresh * max(1, y.Size()/(r.Carried+r.Fresh))
		return y.With(y.Value.Part(y.Size()-n, n))
	}
	shape := slices.Concat([]int{r.Fresh}, y.Fills.Shape()[1:])
	carried := int32(y.Fills.Size() - model.Product(shape...))
	first, _ := slices.BinarySearch(y.Positions, carried)
	rest := y.With(y.Value.Select(model.Indices(model.Counting(float64(first), y.Size()-first))))
	rest.Fills, rest.Positions = y.Fills.With(ad.Scalar(0).Broadcast(shape...)), nil
	for _, at := range y.Positions[first:] {
		rest.Positions = append(rest.Positions, at-carried)
	}
	return rest
}

// finish refuses a prediction of nothing, and is otherwise compile.
func (p *predictor) finish() (*Predictions, error) {
	empty := !slices.ContainsFunc(p.vars, func(v *model.Var) bool { return v.Size() > 0 })
	switch {
	case p.outcomes == Nothing && empty:
		return nil, lang.Errorf(nil, "without the outcomes there is nothing to predict: no predict block saves anything")
	case p.outcomes == Nothing:
	case p.obstacle != nil && empty:
		return nil, p.obstacle
	case p.obstacle != nil:
		message := fmt.Sprintf("the observations are not replicated: %s: %s", p.obstacle.Span, p.obstacle.Message)
		p.Warnings = append(p.Warnings, diagnostic.Warning(diagnostic.NoReplicates, message))
	case empty:
		return nil, lang.Errorf(nil,
			"there is nothing to predict: there are no rows to replicate, and no predict block")
	}
	return p.compile()
}

func (p *predictor) compile() (_ *Predictions, err error) {
	vector := ad.Settle(ad.Concat(model.Values(p.vars)...))[0]
	p.schema = model.Schema(p.vars)
	p.quantities, err = p.reading.Compile(vector, model.Where(p.uniforms, ad.ReadBy(vector)))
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
