package montecarlo

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/posterior"
)

// Columns that follow the saved values: of the proposals, and of resampled draws, so that a file can be judged again.
const (
	weightColumn = "log_weight__"
	paretoColumn = "pareto_k__"
)

// Importance weighs every proposal. The summary comes from the weights, and the draws are resampled by them.
func Importance(ctx context.Context, newProposer func() Proposer, o infer.Options) (*Result, error) {
	return sample(ctx, newProposer, o, func(r *run) (*Result, error) { return r.importance(), nil })
}

func (r *run) importance() *Result {
	r.weighted, r.columns = true, append(slices.Clone(r.options.Names), weightColumn)
	var weights posterior.Weights
	draws := r.converge(func(draws *posterior.Draws) float64 {
		logWeights := draws.Column(weightColumn)
		if !slices.ContainsFunc(logWeights, isPossible) || slices.Contains(logWeights, math.Inf(1)) {
			weights = posterior.Weights{}
			return math.Inf(1)
		}
		weights = posterior.NewWeights(logWeights)
		factor := r.rule.Goal.BulkESS / weights.ESS
		if weights.ParetoK > posterior.TolerableParetoK { // weights may yet turn out to be bounded
			factor = max(factor, 3)
		}
		return factor
	})
	result := newResult("importance")
	if weights.Shares == nil {
		result.Draws = &posterior.Draws{Names: r.options.Names, Chains: make([][]float64, r.options.Chains)}
		result.Diagnose(diagnostic.Fault(diagnostic.NoDraws,
			"there are no draws: no weight is above zero, or one is infinite"))
		return result
	}
	result.Draws, result.Summary = r.resample(draws, weights), weights.Summarize(draws)
	// Tails are judged on the resampled draws, as they are when those are read from a file.
	for i, v := range posterior.Glance(r.caller, result.Draws, r.options.Threads) {
		result.Summary[i].Tail = v.Tail
	}
	result.LogMeanWeight, result.ParetoK = weights.LogMean, weights.ParetoK
	result.LogMeanWeightSE = math.Sqrt(max(1/weights.ESS-1/float64(len(weights.Shares)), 0))
	result.Diagnose(tailFaults(weights.ParetoK)...)
	if weights.ESS < r.rule.Goal.BulkESS {
		message := fmt.Sprintf("the weights of %d proposals are worth %.0f draws, fewer than %g",
			len(weights.Shares), math.Floor(weights.ESS), r.rule.Goal.BulkESS)
		result.Diagnose(diagnostic.Fault(diagnostic.WeightsESS, message))
	}
	if result.Faults != nil && !r.stopped() {
		result.Diagnose(diagnostic.Fault(diagnostic.Advice, betterProposal))
	}
	defined := func(v posterior.Variable) bool { return !math.IsNaN(v.Q50) }
	result.Diagnose(r.rule.Goal.Faults(slices.DeleteFunc(slices.Clone(result.Summary), defined))...)
	return result
}

// resample returns equally weighted draws. In place of its weight, each row has what it is worth, and the weights'
// Pareto k.
func (r *run) resample(draws *posterior.Draws, weights posterior.Weights) *posterior.Draws {
	length := r.options.Draws
	if length == 0 || r.stopped() { // more rows than the weights are worth would only repeat each other
		length = min(max(int(weights.ESS)/r.options.Chains+1, 100), draws.Len())
	}
	resampled := &posterior.Draws{Names: append(slices.Clone(r.options.Names), posterior.WorthColumn, paretoColumn)}
	for _, weighted := range weights.Resample(draws, length, r.rng).Chains {
		rows := make([]float64, 0, length*len(resampled.Names))
		for row := range slices.Chunk(weighted, len(r.columns)) {
			rows = append(rows, row[:len(r.options.Names)]...)
			rows = append(rows, weights.ESS/float64(length*r.options.Chains), weights.ParetoK)
		}
		resampled.Chains = append(resampled.Chains, rows)
	}
	return resampled
}

// Rejudge returns the highest Pareto k that saved draws record, with its fault if it is too high.
// Both are nil unless the draws came from [Importance].
func Rejudge(draws *posterior.Draws) (paretoK *float64, faults diagnostic.List) {
	recorded := draws.Column(paretoColumn)
	if len(recorded) == 0 {
		return nil, nil
	}
	k := slices.Max(recorded)
	return &k, tailFaults(k)
}

func tailFaults(paretoK float64) diagnostic.List {
	if paretoK > posterior.TolerableParetoK {
		message := fmt.Sprintf("a few weights dominate: Pareto k is %.2f, above %g",
			paretoK, posterior.TolerableParetoK)
		return diagnostic.List{diagnostic.Fault(diagnostic.ParetoK, message)}
	}
	return nil
}
