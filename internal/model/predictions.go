package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/lang"
)

// Predictions are named quantities, with what the user should know of them.
type Predictions struct {
	*Quantities
	Names           []string
	Notes, Warnings []string
}

// belowPrior returns a tracer that has seen the prior block, with its values as draws give them.
func (p *Problem) belowPrior(ctx context.Context, r *reading) *tracer {
	t := p.retracer(ctx)
	t.scope, t.imputations, t.training, t.statistics = r.view(p.prior, p.data, nil), p.imputations, p.training, slices.Clone(p.statistics)
	return t
}

// tracePrior cuts the model down to the given prior, and traces that.
func (p *Problem) tracePrior(t *tracer, prior *lang.Block) error {
	file := *p.file
	file.Prior, file.Likelihood, file.Predict = prior, nil, nil
	p.file, t.gaps = &file, nil
	_, err := p.trace(t, nil)
	return err
}

// Predictions prepares the predict block and the replicated observations, for draws with
// the given columns. They are for the rows in fresh, or else for the problem's own.
func (p *Problem) Predictions(ctx context.Context, columns []string, fresh []data.Source) (result *Predictions, err error) {
	defer limited(nil, &err)
	r, err := p.newReading(columns)
	if err != nil {
		return nil, err
	}
	result, o, rows, drawn := &Predictions{}, newOutline(p.file), p, &ancestry{}
	var carried []ad.Value
	if len(fresh) > 0 {
		if rows, err = p.withNewRows(ctx, o, fresh); err != nil {
			return nil, err
		}
		r, result.Notes, carried = &reading{columnOf: r.columnOf}, rows.Notes, valuesOf(rows.parameters)
		if drawn, err = rows.carryOver(ctx, p, r, result); err != nil {
			return nil, err
		}
	}
	t := rows.belowPrior(ctx, r)
	replicas, obstacle, err := rows.tracePredictions(t, o)
	if err != nil {
		return nil, err
	}
	var vector ad.Value
	vector, result.Names = joinPredictions(savedIn(t.scope), replicas)
	switch {
	case obstacle != nil && result.Names == nil:
		return nil, obstacle
	case obstacle != nil:
		result.Warnings = append(result.Warnings, fmt.Sprintf("the observations are not replicated: %s: %s", obstacle.Span, obstacle.Message))
	case result.Names == nil:
		return nil, lang.Errorf(nil, "there is nothing to predict: there are no rows to replicate, and no predict block")
	default:
		result.Notes = append(result.Notes, o.censoringNotes()...)
	}
	warnings, err := t.checkRecalled()
	if err != nil {
		return nil, err
	}
	result.Warnings = append(result.Warnings, warnings...)
	vector = ad.Substitute(ad.Settle(vector), carried, drawn.draws)[0]
	result.Quantities, err = r.compile(vector, slices.Concat(drawn.uniforms, t.uniforms))
	return result, err
}

// joinPredictions puts the values of the predict block and the replicates in one vector, and names its elements.
func joinPredictions(predicted []saved, replicas []*tally) (vector ad.Value, names []string) {
	var values []ad.Value
	for _, s := range predicted {
		values, names = append(values, s.Array), append(names, s.elementNames()...)
	}
	for _, y := range replicas {
		values = append(values, y.replicates())
		for i := range y.positions {
			names = append(names, y.name(i))
		}
	}
	return ad.Concat(values...), names
}

// tracePredictions replicates the observations, and leaves t in the scope of the predict block.
// An obstacle to replicating them does not stop that block.
func (p *Problem) tracePredictions(t *tracer, o *outline) (replicas []*tally, obstacle *lang.Error, err error) {
	prior, before, isNew := t.scope, t.effects, p.training != nil
	if o.target != nil {
		obstacle = targetError(o.target)
	} else if replicas, err = (replicatingBlock{outline: o, given: isNew}).replicate(t, p.completed); errors.As(err, new(undrawable)) {
		errors.As(err, &obstacle)
		t.effects = before
	} else if err != nil {
		return nil, nil, err
	}
	// On the training rows the predict block reads the real outcomes, as it does in sampling.
	if o.file.Predict != nil && (!isNew || obstacle != nil) {
		t.scope, t.data = prior, p.data
		if err := t.runBlock(likelihoodBlock{}, valuesOnly(o.file.Likelihood)); err != nil {
			return nil, nil, err
		}
	}
	if err := t.runBlock(drawingBlock{}, o.file.Predict); err != nil {
		return nil, nil, err
	}
	return replicas, obstacle, t.checkNeeds("no new row is dropped, so give it a value or take its row out of the file")
}

// valuesOnly returns a block without the statements that add to the density.
func valuesOnly(b *lang.Block) *lang.Block {
	return rewritten(b, func(s lang.Stmt) lang.Stmt {
		switch s.(type) {
		case *lang.Tilde, *lang.Target:
			return nil
		}
		return s
	})
}

// completed returns data with its imputed values.
func (p *Problem) completed(v *variable) ad.Value {
	for _, m := range p.imputations {
		if m.variable == v {
			return ad.Where(m.known, m.filled, ad.Scalar(math.NaN()))
		}
	}
	return v.value.Array
}

func targetError(s *lang.Target) *lang.Error {
	return lang.Errorf(s, "a likelihood that uses target += cannot be simulated, since it does not say what is drawn").
		WithHelp("write it as outcome ~ distribution; mixture, truncated and censored cover the usual cases")
}

// Observed returns the observations that are not missing, under the names that their replicates have.
func (p *Problem) Observed(ctx context.Context) (observed map[string]float64, err error) {
	defer limited(nil, &err)
	replicas, err := replicatingBlock{outline: newOutline(p.file)}.replicate(p.belowPrior(ctx, &reading{}), p.completed)
	observed = map[string]float64{}
	for _, y := range replicas {
		for i, x := range y.observed {
			if len(x) == 1 && !math.IsNaN(x[0]) {
				observed[y.name(i)] = x[0]
			}
		}
	}
	return observed, err
}
