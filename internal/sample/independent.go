package sample

import (
	"context"
	"fmt"
	"math"

	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/infer/montecarlo"
	"github.com/mcl-lang/mcl/internal/await"
	"github.com/mcl-lang/mcl/internal/generate"
	"github.com/mcl-lang/mcl/internal/memory"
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
	if o.Evidence && !proposal.Proper {
		return nil, fmt.Errorf(
			"%s gives no evidence unless the prior is known to integrate to 1: use the default method",
			o.Method)
	}
	o.Names, o.Events = model.Schema(m.Saved).Names(), eventsOf(m)
	o.Threads, err = memory.Workers(o.Threads, proposal.Bytes(), o.MaxBytes)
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
	describeAngles(ctx, &drawn.Result, j.findAngles(ctx, m))
	result := &Result{Result: drawn.Result}
	if proposal.Proper && !math.IsNaN(drawn.LogMeanWeight) {
		result.Evidence = &infer.Evidence{Log: drawn.LogMeanWeight, SE: drawn.LogMeanWeightSE}
	}
	if !math.IsNaN(drawn.ParetoK) {
		result.ParetoK = &drawn.ParetoK
	}
	return result, err
}

// eventsOf returns the columns of each computed variable that rests on a comparison.
func eventsOf(m *model.Model) (events [][]int) {
	schema := model.Schema(m.Saved)
	for _, v := range m.Saved {
		if layout, _ := schema.Var(v.Name); v.Role != model.Parameter && v.Size() > 0 && v.Value.Compares() {
			events = append(events, layout.Columns)
		}
	}
	return events
}
