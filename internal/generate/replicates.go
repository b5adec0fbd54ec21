package generate

import (
	"context"

	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/trace"
	"github.com/mcl-lang/mcl/posterior"
)

// Replicates prepares the replicated observations alone, for draws with the given columns.
func Replicates(ctx context.Context, tr *trace.Trace, columns []string) (result *Predictions, err error) {
	defer model.Limited(nil, &err)
	p, err := newPredictor(tr, tr.Model, columns)
	if err != nil {
		return nil, err
	}
	p.fixed = p.reading.StandIns(computed(tr.Model), model.Values(p.reading.Lacking(tr.Model.Parameters)))
	if err := p.add(ctx, trace.Handler{Likelihood: trace.Draw}); err != nil {
		return nil, err
	}
	return p.finish(nil, &ancestry{})
}

// AtEvenDraws evaluates the predictions at so many evenly spaced draws, some more than once if there are fewer.
// Unlike [Predictions.Run] it makes no summary, which for many rows takes far longer than they do.
func (p *Predictions) AtEvenDraws(ctx context.Context, from *posterior.Draws, o RunOptions) (*posterior.Draws, error) {
	all, rows := everyNth(from, 1), make([][]float64, o.Draws)
	for i := range rows {
		rows[i] = all[i*len(all)/len(rows)]
	}
	names := p.schema.Names()
	draws := &posterior.Draws{Names: names, Chains: [][]float64{p.evaluate(ctx, rows, len(names), o)}}
	draws.SetSchema(p.schema)
	return draws, ctx.Err()
}

// Len returns how many numbers are predicted for each draw.
func (p *Predictions) Len() int { return len(p.schema.Names()) }
