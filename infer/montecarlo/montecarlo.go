// Package montecarlo makes independent draws: directly, by rejection, or with importance
// weights. It knows nothing of the language. A chain here is one random stream, which
// proposes [infer.Lanes] points at a time, so threads never change the draws.
package montecarlo

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/internal/fault"
	"github.com/mcl-lang/mcl/posterior"
)

const (
	lanes = infer.Lanes
	// patience is the number of proposals within which one must be of use.
	patience = 1 << 20

	betterProposal = "propose from a distribution that is nearer to the posterior and has heavier tails, " +
		"or use another method"
)

// A Proposer draws points, for use by one goroutine. Element i of point l is at
// [i*infer.Lanes+l], and the slices that it returns are valid until the same method is called again.
type Proposer interface {
	Dim() int
	// Propose returns new points, each with the log ratio of the target's density to the
	// proposal's. A ratio of zero is -Inf or NaN.
	Propose(rng *rand.Rand) (points, logWeights []float64)
	// Report returns the values to save.
	Report(points []float64, rng *rand.Rand) []float64
}

// A Result is the draws of a run. Acceptance is set only by [Rejection].
type Result struct {
	infer.Result
	// LogMeanWeight estimates the log of the target's integral, with a standard error.
	// It and ParetoK are NaN where they do not apply.
	LogMeanWeight, LogMeanWeightSE, ParetoK float64
}

// A run is one call of a sampler.
type run struct {
	options   *infer.Options
	rule      infer.StoppingRule
	caller    context.Context
	limited   context.Context // ends at the time limit too
	rng       *rand.Rand
	proposers []Proposer
	chains    []chain
	columns   []string
	// weighted keeps every point with its weight. Otherwise a point is kept with probability exp(log weight -
	// logBound).
	weighted bool
	logBound float64
}

// sample sets a run up, and lets a method carry it out. If ctx ends first, it
// returns the draws so far together with the context's error.
func sample(
	ctx context.Context, newProposer func() Proposer, o infer.Options, method func(*run) (*Result, error),
) (*Result, error) {
	if err := o.Complete(); err != nil {
		return nil, err
	}
	limited, cancel := o.Limit(ctx)
	defer cancel()
	r := &run{options: &o, rule: o.StoppingRule(), caller: ctx, limited: limited, rng: o.Rand(0), columns: o.Names}
	for range min(r.options.Threads, r.options.Chains) {
		r.proposers = append(r.proposers, newProposer())
	}
	for i := range r.options.Chains {
		r.chains = append(r.chains, chain{rng: r.options.Rand(i + 1)})
	}
	if !r.scout(func(_, logWeights []float64) bool { return slices.ContainsFunc(logWeights, isPossible) }) {
		return nil, fmt.Errorf("the density is zero at each of %d points that were drawn: "+
			"check the arguments of the distributions, and that they allow the data", patience)
	}
	result, err := method(r)
	if err != nil {
		return nil, err
	}
	result.NoteTimeLimit(ctx, limited, &o)
	if r.options.Stream != nil {
		r.options.Stream(0, result.Draws)
	}
	return result, ctx.Err()
}

func (r *run) stopped() bool { return r.limited.Err() != nil }

// scout proposes until enough says so, which it reports, or patience runs out. A stopped run has had enough.
func (r *run) scout(enough func(points, logWeights []float64) bool) bool {
	for range patience / lanes {
		if r.stopped() || enough(r.proposers[0].Propose(r.rng)) {
			return true
		}
	}
	return false
}

func isPossible(logWeight float64) bool { return logWeight > math.Inf(-1) }

// reach draws until every chain has the planned length, in stretches that keep the progress moving.
func (r *run) reach(planned int) {
	for length := r.length(planned); length < planned && !r.stopped(); {
		length = min(length+max(planned/8, 1024), planned)
		fault.Parallel(len(r.proposers), func(first int) {
			for i := first; i < len(r.chains); i += len(r.proposers) {
				r.extend(&r.chains[i], r.proposers[first], length, planned)
			}
		})
		r.options.Progress(infer.Progress{Draws: r.length(length), Planned: planned})
	}
}

// length returns how many draws every chain has, up to most.
func (r *run) length(most int) int {
	for i := range r.chains {
		most = min(most, r.chains[i].reported())
	}
	return most
}

// converge draws until judge, which returns the factor by which the draws must grow, is content.
func (r *run) converge(judge func(*posterior.Draws) (shortfall float64)) *posterior.Draws {
	const leastDraws, mostGrowth = 100, 8
	chains := float64(r.options.Chains)
	j := &judgedRun{run: r, judge: judge}
	j.most = max(int(min(r.rule.MostTransitions()/chains, float64(r.options.MostDraws()))), 1)
	r.rule.Converge(j, int(min(max(1.2*r.rule.Goal.BulkESS/chains, leastDraws), float64(j.most))), mostGrowth)
	return j.draws
}

// A judgedRun is an [infer.Run].
type judgedRun struct {
	run   *run
	judge func(*posterior.Draws) (shortfall float64)
	most  int // draws of each chain
	draws *posterior.Draws
}

func (j *judgedRun) Extend(length int) (shortfall float64) {
	r := j.run
	r.reach(length)
	j.draws = &posterior.Draws{Names: r.columns}
	size := r.length(length) * len(r.columns)
	for i := range r.chains {
		j.draws.Chains = append(j.draws.Chains, r.chains[i].rows[:size])
	}
	return j.judge(j.draws)
}

func (j *judgedRun) Plan(wanted int, _ float64) int {
	if j.run.stopped() || j.draws.Len() >= j.most {
		return 0
	}
	return min(wanted, j.most)
}

func newResult(method string) *Result {
	return &Result{Result: infer.Result{Method: method, Thin: 1}, LogMeanWeight: math.NaN(), ParetoK: math.NaN()}
}

// accepted returns equally weighted draws, made under the present bound. It gives up once that is exceeded.
func (r *run) accepted(method string) *Result {
	result := newResult(method)
	result.Draws = r.converge(func(draws *posterior.Draws) float64 {
		result.Summary = posterior.Glance(r.caller, draws, r.options.Threads)
		if r.violation() != nil {
			return 0
		}
		if r.unseen(result.Summary) != nil && draws.Len()*len(draws.Chains) < patience {
			return math.Inf(1)
		}
		return r.rule.Shortfall(result.Summary...)
	})
	switch {
	case result.Draws.Len() == 0:
		result.Diagnose(diagnostic.Fault(diagnostic.NoDraws, "there are no draws"))
	case result.Summary == nil:
		result.Diagnose(posterior.Unjudged())
	default:
		// Independent draws of a rare event may all be equal, which is no sign of a stuck chain.
		result.Diagnose(r.rule.Goal.Faults(result.Summary)...)
		if names := r.unseen(result.Summary); names != nil {
			n := result.Draws.Len() * len(result.Draws.Chains)
			result.Diagnose(diagnostic.Fault(diagnostic.NoHit, fmt.Sprintf("%s is 0 in all %d draws, which shows only that "+
				"a hit has a chance below about %.1g: draw nearer to it with a proposal block, or ask for more draws",
				strings.Join(names, ", "), n, 3/float64(n)), names...))
		} else if result.Faults != nil && r.options.Draws > 0 {
			result.Diagnose(diagnostic.Fault(diagnostic.Advice, "ask for more draws, or leave their number open"))
		}
	}
	return result
}

// unseen names the events that no draw has hit.
func (r *run) unseen(summary posterior.Summary) (names []string) {
	isSeen := func(column int) bool { return !summary[column].Constant || summary[column].Mean != 0 }
	for _, columns := range r.options.Events {
		if summary != nil && !slices.ContainsFunc(columns, isSeen) {
			names = append(names, summary[columns[0]].Name)
		}
	}
	return names
}

// violation returns the highest point above the bound, if there has been one.
func (r *run) violation() (highest *peak) {
	for i := range r.chains {
		if p := &r.chains[i].highest; p.point != nil && (highest == nil || p.logWeight > highest.logWeight) {
			highest = p
		}
	}
	return highest
}

// Forward keeps every point that is possible. The proposer's weights must all be 1 or 0.
func Forward(ctx context.Context, newProposer func() Proposer, o infer.Options) (*Result, error) {
	return sample(ctx, newProposer, o, func(r *run) (*Result, error) { return r.accepted("forward"), nil })
}
