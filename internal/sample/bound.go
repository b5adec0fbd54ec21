package sample

import (
	"context"
	"errors"
	"math"

	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/infer/montecarlo"
	"github.com/mcl-lang/mcl/internal/generate"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/trace"
)

// LogBound returns the log of the bound that a short run of rejection finds.
func LogBound(ctx context.Context, tr *trace.Trace, seed uint64) (float64, error) {
	proposal, err := generate.Propose(ctx, tr, tr.Model)
	if err != nil {
		return 0, err
	}
	o := infer.Options{Chains: 4, Draws: 250, Threads: 1, Seed: seed, Names: model.Schema(tr.Model.Saved).Names()}
	run, err := montecarlo.Rejection(ctx, func() montecarlo.Proposer { return proposal.NewProposer() }, 0, o)
	if err != nil {
		return 0, err
	}
	if math.IsNaN(run.LogMeanWeight) {
		return 0, errors.New("the ratio of the density to the proposal's has no bound: give one, to see where it fails")
	}
	return run.LogMeanWeight - math.Log(run.Acceptance), nil // the mean weight is the bound times the acceptance
}
