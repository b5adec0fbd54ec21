package mcl

import (
	"cmp"
	"context"
	"math"

	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/infer/montecarlo"
	"github.com/mcl-lang/mcl/internal/await"
	"github.com/mcl-lang/mcl/internal/model"
)

// sampleIndependent runs forward, rejection or importance.
func (p *Problem) sampleIndependent(ctx context.Context, options SampleOptions) (*Posterior, error) {
	propose := (*model.Problem).Proposal
	if options.Method == "forward" {
		propose = (*model.Problem).Forward
	}
	proposal, err := await.Result(ctx, func() (*model.Proposal, error) {
		proposal, err := propose(p.problem, ctx)
		if err == nil {
			proposal.Bytes() // compiles it
		}
		return proposal, err
	})
	if err != nil {
		return nil, err
	}
	o := options.forChains()
	o.Names = proposal.Names
	if o.Threads, err = threadsWithin(o.MaxBytes, proposal.Bytes(), o.Threads); err != nil {
		return nil, err
	}
	newProposer := func() montecarlo.Proposer { return proposal.NewProposer() }
	var result *montecarlo.Result
	switch options.Method {
	case "forward":
		result, err = montecarlo.Forward(ctx, newProposer, o)
	case "rejection":
		result, err = montecarlo.Rejection(ctx, newProposer, options.Bound, o)
	default:
		result, err = montecarlo.Importance(ctx, newProposer, o)
	}
	if result == nil {
		return nil, err
	}
	post := newPosterior(&result.Result, o.Seed)
	if proposal.Proper && !math.IsNaN(result.LogMeanWeight) {
		post.LogEvidence = &result.LogMeanWeight
	}
	if !math.IsNaN(result.ParetoK) {
		post.ParetoK = &result.ParetoK
	}
	return post, cmp.Or(err, post.verdict())
}

// targets returns the maker of each worker's target, which for sgld can also read minibatches.
func targets(space *model.Space, starts *model.Starts, o SampleOptions) (func() infer.Target, error) {
	if o.Method != "sgld" {
		return func() infer.Target { return newTarget(space, starts) }, nil
	}
	batches, err := space.Minibatches(o.Batch)
	return func() infer.Target { return batches.NewTarget(starts) }, err
}
