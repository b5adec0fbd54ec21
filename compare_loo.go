package mcl

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/generate"
	"github.com/mcl-lang/mcl/internal/guard"
	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/posterior"
)

// A looScorer is the scorer of [ByLOO].
type looScorer struct {
	options  SampleOptions
	maxBytes int64
}

// Any draws of the posterior will do.
func (looScorer) check(context.Context, Candidate) error { return nil }

func (l looScorer) sample(ctx context.Context, p *Problem) (*Posterior, error) {
	return p.Sample(ctx, l.options)
}

func (l looScorer) score(
	ctx context.Context, c Candidate, order *generate.Observations,
) (Score, diagnostic.List, error) {
	found, err := c.Problem.accept(c.Posterior, posterior.ForScoring)
	if err != nil {
		return Score{}, nil, err
	}
	observations, err := c.observations(ctx, c.Posterior.Names, order)
	if err != nil {
		return Score{}, nil, err
	}
	loo, err := guard.Cancellable(ctx, c.Problem.scope, func(ctx context.Context) (*generate.LOO, error) {
		return observations.LeaveOneOut(ctx, c.Posterior.Draws, l.maxBytes, threadsOrAll(l.options.Threads))
	})
	if err != nil {
		return Score{}, nil, err
	}
	elpd := floats.Sum(loo.Pointwise)
	score := Score{
		ELPD: elpd, SE: errorOfSum(loo.Pointwise), PLOO: loo.LeftIn - elpd,
		MaxParetoK: floats.Max(loo.ParetoK), Pointwise: loo.Pointwise, ParetoK: loo.ParetoK, observations: observations,
	}
	return score, slices.Concat(found, observations.Caveats, score.faults()), nil
}

func (looScorer) rank(c *Comparison) {
	best := slices.MaxFunc(c.Models, byELPD)
	for i := range c.Models {
		s := &c.Models[i]
		s.Diff = s.ELPD - best.ELPD
		if s.observations != best.observations {
			s.SEDiff = errorOfSum(floats.SubTo(make([]float64, len(s.Pointwise)), s.Pointwise, best.Pointwise))
		}
	}
	if len(best.Pointwise) == 1 {
		c.Diagnose(diagnostic.Warning(diagnostic.OneObservation,
			"there is only one observation, so there are no standard errors: "+
				"a row of a multivariate distribution, or one target +=, counts once"))
	}
}

func byELPD(a, b Score) int { return cmp.Compare(a.ELPD, b.ELPD) }

func errorOfSum(x []float64) float64 { return math.Sqrt(float64(len(x)) * stat.Variance(x, nil)) }

// faults names the observations whose weights cannot be trusted, the worst first.
func (s Score) faults() diagnostic.List {
	var high []int
	for i, k := range s.ParetoK {
		if k > posterior.TolerableParetoK {
			high = append(high, i)
		}
	}
	if high == nil {
		return nil
	}
	slices.SortStableFunc(high, func(a, b int) int { return cmp.Compare(s.ParetoK[b], s.ParetoK[a]) })
	names, described := make([]string, len(high)), make([]string, len(high))
	for j, i := range high {
		names[j] = s.observations.Name(i)
		described[j] = fmt.Sprintf("%s at %s", s.observations.Describe(i), table.Figure(s.ParetoK[i], 3))
	}
	message := fmt.Sprintf("Pareto k is above %g for %d of %d observations: %s. "+
		"Leaving one of these out moves the posterior too far, so elpd is likely too high: "+
		"check those rows, or try heavier tails or more draws",
		posterior.TolerableParetoK, len(high), len(s.ParetoK), table.Listed(described))
	return diagnostic.List{diagnostic.Fault(diagnostic.ParetoK, message, names...)}
}
