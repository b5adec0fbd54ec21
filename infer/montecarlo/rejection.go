package montecarlo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/infer/optimize"
)

const (
	// margin is the logarithm of the factor by which a bound that was searched for is raised.
	margin = 0.005
	// The search climbs from the highest of some proposals, and again from each of a few violations.
	scouted, climbs, repairs = 4096, 4, 4
)

// A Climber is a proposer whose weights can be maximised.
type Climber interface {
	// Slope returns the log weight as a function of unconstrained coordinates, which fills
	// in its gradient, and the coordinates of one point.
	Slope(point []float64) (logWeight func(x, grad []float64) float64, start []float64)
}

// Rejection keeps each proposal with probability weight/bound (von Neumann 1951).
// If the bound is 0, it is searched for.
func Rejection(ctx context.Context, newProposer func() Proposer, bound float64, o infer.Options) (*Result, error) {
	if !(bound >= 0 && bound < math.Inf(1)) {
		return nil, errors.New("the bound must be above 0, and finite")
	}
	return sample(ctx, newProposer, o, func(r *run) (*Result, error) { return r.rejection(bound) })
}

func (r *run) rejection(given float64) (*Result, error) {
	const rounding = 1e-9 // a bound that is exact must not fail by it
	r.logBound = math.Log(given) + rounding
	if given == 0 {
		for _, p := range r.highestProposals() {
			r.raiseBound(p)
		}
	}
	for repair := 0; ; repair++ {
		if err := r.checkAcceptance(); err != nil {
			return nil, err
		}
		result := r.accepted("rejection")
		violation := r.violation()
		if violation != nil && given == 0 && repair < repairs && !r.stopped() {
			r.raiseBound(*violation)
			for i, c := range r.chains {
				r.chains[i] = chain{rng: c.rng, rows: c.rows[:0]}
			}
			continue
		}
		var kept, proposed float64
		for _, c := range r.chains {
			kept, proposed = kept+float64(c.kept), proposed+float64(c.proposed)
		}
		result.Acceptance = kept / max(proposed, 1)
		if violation == nil {
			result.LogMeanWeight = r.logBound + math.Log(result.Acceptance)
			result.LogMeanWeightSE = math.Sqrt((1 - result.Acceptance) / kept)
			return result, nil
		}
		advice := "there may be no envelope: propose from a distribution with heavier tails, or use importance"
		if given > 0 {
			advice = "raise the bound, or leave it to be found"
		}
		message := fmt.Sprintf("the ratio of the densities reached %s, above the bound of %s, so the draws are wrong",
			formatRatio(violation.logWeight), formatRatio(r.logBound))
		result.Verdict = diagnostic.NewVerdict(
			diagnostic.Fault(diagnostic.BoundExceeded, message), diagnostic.Fault(diagnostic.Advice, advice))
		return result, nil
	}
}

func formatRatio(logRatio float64) string {
	if math.Abs(logRatio) > 700 {
		return fmt.Sprintf("exp(%.6g)", logRatio)
	}
	return fmt.Sprintf("%.4g", math.Exp(logRatio))
}

// highestProposals returns the few best of a sample of proposals that holds a possible one.
func (r *run) highestProposals() (best []peak) {
	seen := 0
	r.scout(func(points, logWeights []float64) bool {
		for l, logWeight := range logWeights {
			if isPossible(logWeight) && (len(best) < climbs || logWeight > best[climbs-1].logWeight) {
				best = append(best, peak{lane(points, l, nil), logWeight})
				slices.SortStableFunc(best, func(a, b peak) int { return cmp.Compare(b.logWeight, a.logWeight) })
				best = best[:min(len(best), climbs)]
			}
		}
		seen += lanes
		return seen >= scouted && best != nil
	})
	return best
}

// raiseBound makes the bound cover the summit above a point.
func (r *run) raiseBound(from peak) {
	top := from.logWeight
	if climber, ok := r.proposers[0].(Climber); ok {
		if f, start := climber.Slope(from.point); len(start) > 0 {
			top = max(top, summit(r.limited, f, start))
		}
	}
	r.logBound = max(r.logBound, top+margin)
}

// checkAcceptance refuses a bound under which next to nothing would be kept.
func (r *run) checkAcceptance() error {
	expected, seen, gap := 0.0, 0.0, math.Inf(1)
	// In d dimensions, the gap from the best of n proposals to a round summit shrinks as n^(-2/d).
	// This allows for a far steeper one.
	hopeless := func() bool {
		return seen >= scouted && gap < math.Inf(1) && gap*math.Pow(seen/patience, 8/float64(r.proposers[0].Dim())) > 20
	}
	if r.logBound < math.Inf(1) && r.scout(func(_, logWeights []float64) bool {
		for _, logWeight := range logWeights {
			seen++
			if isPossible(logWeight) {
				expected, gap = expected+math.Exp(logWeight-r.logBound), min(gap, r.logBound-logWeight)
			}
		}
		return expected >= 1 || hopeless()
	}) && !hopeless() {
		return nil
	}
	return fmt.Errorf("there is no envelope of any use: under a bound of %s on the ratio of the densities, "+
		"next to no proposal would be kept; %s",
		formatRatio(r.logBound), betterProposal)
}

// summit returns the highest finite value that L-BFGS meets as it climbs f. A ratio that has
// no summit stalls the search, so where that ends is of no interest.
func summit(ctx context.Context, f func(x, grad []float64) float64, start []float64) float64 {
	top := math.Inf(-1)
	loss := func(x, grad []float64) float64 {
		height := f(x, grad)
		if math.IsNaN(height) || math.IsInf(height, 0) {
			return math.Inf(1)
		}
		top = max(top, height)
		floats.Scale(-1, grad)
		return -height
	}
	optimize.Descend(ctx, loss, start)
	return top
}
