package mcl

import (
	"context"
	"errors"
	"math"

	"github.com/mcl-lang/mcl/internal/generate"
	"github.com/mcl-lang/mcl/internal/guard"
	"github.com/mcl-lang/mcl/internal/sample"
)

// An Envelope is what rejection sampling compares, for a model with one parameter. A proposal is kept with
// probability exp(LogDensity - LogBound - LogProposal).
type Envelope struct {
	Name     string
	Discrete bool
	// X rises over the range of the proposals. The density there is the prior's times the likelihood.
	X, LogDensity, LogProposal []float64
	LogBound                   float64
}

// Envelope returns that of the proposal block, or else of the prior. A bound of 0 takes that of the model's
// infer block, or else the one that the sampler finds.
func (p *Problem) Envelope(ctx context.Context, bound float64, seed uint64) (*Envelope, error) {
	if !(bound >= 0 && bound < math.Inf(1)) {
		return nil, errors.New("the bound must be above 0, and finite")
	}
	if bound == 0 {
		bound = p.model.Defaults().Bound
	}
	return guard.Cancellable(ctx, p.scope, func(ctx context.Context) (*Envelope, error) {
		e, err := generate.NewEnvelope(ctx, p.trace, seed)
		logBound := math.Log(bound)
		if err == nil && bound == 0 {
			logBound, err = sample.LogBound(ctx, p.trace, seed)
		}
		if err != nil {
			return nil, err
		}
		return &Envelope{e.Name, e.Discrete, e.X, e.LogDensity, e.LogProposal, logBound}, nil
	})
}
