package montecarlo

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/posterior"
)

const weightColumn = "log_weight__"

// Importance weighs every proposal. The summary comes from the weights, and the draws are resampled by them.
func Importance(ctx context.Context, newProposer func() Proposer, o infer.Options) (*Result, error) {
	return sample(ctx, newProposer, o, (*run).importance)
}

func (r *run) importance() (*Result, error) {
	if err := r.checkPossible(); err != nil {
		return nil, err
	}
	r.weighted, r.columns = true, append(slices.Clone(r.Names), weightColumn)
	var weights posterior.Weights
	draws := r.converge(func(draws *posterior.Draws) float64 {
		logWeights := draws.Column(weightColumn)
		if !slices.ContainsFunc(logWeights, isPossible) || slices.Contains(logWeights, math.Inf(1)) {
			weights = posterior.Weights{}
			return math.Inf(1)
		}
		weights = posterior.NewWeights(logWeights)
		factor := r.Goal.BulkESS / weights.ESS
		if weights.ParetoK > posterior.TolerableParetoK { // weights may yet turn out to be bounded
			factor = max(factor, 3)
		}
		return factor
	})
	result := r.newResult("importance")
	if weights.Shares == nil {
		result.Draws = &posterior.Draws{Names: r.Names, Chains: make([][]float64, r.Chains)}
		result.Faults = []string{"there are no draws: no weight is above zero, or one is infinite"}
		return result, nil
	}
	// More rows than the weights are worth would only repeat each other.
	length := r.Draws
	if length == 0 || r.stopped() {
		length = min(max(int(weights.ESS)/r.Chains+1, 100), draws.Len())
	}
	result.Draws, result.Summary = weights.Resample(draws, length, r.rng), weights.Summarize(draws)
	result.LogMeanWeight, result.ParetoK = weights.LogMean, weights.ParetoK

	if weights.ParetoK > posterior.TolerableParetoK {
		result.Faults = append(result.Faults, fmt.Sprintf("a few weights dominate: Pareto k is %.2f, above %g", weights.ParetoK, posterior.TolerableParetoK))
	}
	if weights.ESS < r.Goal.BulkESS {
		result.Faults = append(result.Faults, fmt.Sprintf("the weights of %d proposals are worth %.0f draws, fewer than %g", len(weights.Shares), math.Floor(weights.ESS), r.Goal.BulkESS))
	}
	if result.Faults != nil && !r.stopped() {
		result.Faults = append(result.Faults, "propose from a distribution that is nearer to the posterior and has heavier tails, or use another method")
	}
	undefined := slices.DeleteFunc(slices.Clone(result.Summary), func(v posterior.Variable) bool { return !math.IsNaN(v.Q50) })
	result.Faults = append(result.Faults, r.Goal.Faults(undefined)...)
	// After resampling the weights are spent, and their column says what each row is worth.
	result.Draws.Names = append(slices.Clone(r.Names), posterior.WorthColumn)
	for _, rows := range result.Draws.Chains {
		for row := range slices.Chunk(rows, len(r.columns)) {
			row[len(r.Names)] = weights.ESS / float64(length*len(result.Draws.Chains))
		}
	}
	return result, nil
}
