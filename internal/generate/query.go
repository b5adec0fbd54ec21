package generate

import (
	"context"
	"fmt"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/trace"
	"github.com/mcl-lang/mcl/posterior"
)

// An Answer is the value of a query, ready to be computed for each draw.
type Answer struct {
	*Predictions
	// Pooled says that a reduction has gone over the draws, and Fixed is the value if none of them can change it.
	Pooled bool
	Fixed  *model.Array
}

// A Runner computes predictions for all the draws that a query is about.
type Runner func(*Predictions) (*posterior.Draws, error)

// Query is [Evaluate], but a reduction of lone numbers in the last statement goes over the draws.
func Query(
	ctx context.Context, tr *trace.Trace, columns []string, name, text string, run Runner,
) (answer Answer, err error) {
	defer model.Limited(nil, &err)
	p, err := newScriptPredictor(tr, columns, name, text)
	if err != nil {
		return answer, err
	}
	pool := func(numbers, uniforms []ad.Value) ([][]float64, error) {
		answer.Pooled = true
		return p.drawsOf(numbers, uniforms, run)
	}
	if err := p.add(ctx, trace.Handler{Likelihood: trace.Score, Predict: true, Pool: pool}, nil); err != nil {
		return answer, err
	}
	if value := p.vars[0].Value; value.IsConst() {
		answer.Fixed = new(model.ArrayOf(value))
	}
	answer.Predictions, err = p.compile()
	return answer, err
}

// drawsOf computes numbers together, so that they share their random draws.
func (p *predictor) drawsOf(numbers, uniforms []ad.Value, run Runner) (columns [][]float64, _ error) {
	part := &predictor{reading: p.reading, uniforms: uniforms}
	for i, x := range numbers {
		part.vars = append(part.vars, &model.Var{Name: fmt.Sprint("number", i), Role: model.Predicted, Value: x})
	}
	predictions, err := part.compile()
	if err != nil {
		return nil, err
	}
	draws, err := run(predictions)
	if err != nil {
		return nil, err
	}
	for _, v := range part.vars {
		columns = append(columns, draws.Column(v.Name))
	}
	return columns, nil
}
