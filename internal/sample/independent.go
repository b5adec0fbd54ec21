package sample

import (
	"context"
	"math"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/infer/montecarlo"
	"github.com/mcl-lang/mcl/internal/await"
	"github.com/mcl-lang/mcl/internal/generate"
	"github.com/mcl-lang/mcl/internal/model"
)

// independent runs forward, rejection or importance.
func (j Job) independent(ctx context.Context, m *model.Model) (*Result, error) {
	o := j.Options
	proposal, err := await.Result(ctx, func() (*generate.Proposal, error) {
		if j.Options.Method == "forward" {
			return generate.Forward(ctx, j.Trace)
		}
		return generate.Propose(ctx, j.Trace, m)
	})
	if err != nil {
		return nil, err
	}
	o.Names = model.Schema(m.Saved).Names()
	o.Threads, err = threadsWithin(o.MaxBytes, proposal.Bytes(), o.Threads)
	if err != nil {
		return nil, err
	}
	newProposer := func() montecarlo.Proposer { return proposal.NewProposer() }
	var drawn *montecarlo.Result
	switch o.Method {
	case "forward":
		drawn, err = montecarlo.Forward(ctx, newProposer, o)
	case "rejection":
		drawn, err = montecarlo.Rejection(ctx, newProposer, j.Bound, o)
	default:
		drawn, err = montecarlo.Importance(ctx, newProposer, o)
	}
	if drawn == nil {
		return nil, err
	}
	result := &Result{Result: drawn.Result}
	if proposal.Proper && !math.IsNaN(drawn.LogMeanWeight) {
		result.setEvidence(m, drawn.LogMeanWeight)
	}
	if !math.IsNaN(drawn.ParetoK) {
		result.ParetoK = &drawn.ParetoK
	}
	return result, err
}

// setEvidence turns the evidence of the left sides into that of the data, if their Jacobian is a known number.
func (r *Result) setEvidence(m *model.Model, ofLeftSides float64) {
	total, opaque := m.LogJacobian()
	if jacobian, fixed := total.Float(); fixed && opaque == nil {
		r.LogEvidence = new(ofLeftSides + jacobian)
		return
	}
	r.Diagnose(diagnostic.Warning(diagnostic.NoCriterion,
		"there is no evidence, since the Jacobian of a left side in the likelihood is not known"))
}
