package mcl

import (
	"cmp"
	"context"
	"errors"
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

// A Candidate is a model to compare, with its data.
type Candidate struct {
	// Name is what the result calls it. By default it is the name that the model was compiled under.
	Name    string
	Problem *Problem
	// Posterior has its draws. If it is nil, the problem is sampled.
	Posterior *Posterior
}

// CompareOptions adjusts a comparison.
type CompareOptions struct {
	// Sample is for the candidates that have no draws. Its Threads applies to the comparison too.
	Sample SampleOptions
	// MaxBytes bounds the memory for the largest weights, 256 MiB by default.
	// Past it, the observations are scored in blocks.
	MaxBytes int64
}

// A Comparison ranks models by leave-one-out cross-validation. It prints as a table.
type Comparison struct {
	// Models is in the order of the candidates.
	Models []Score
	// Verdict has the Diagnostics, and their messages: Faults says why the ranking cannot be trusted, if so, and
	// Warnings are less grave.
	diagnostic.Verdict
}

// A Score says how well a model predicts observations that it has not seen.
type Score struct {
	Name string
	// ELPD is the expected log predictive density, summed over the observations, and SE is its standard error, or NaN
	// if there is one observation.
	ELPD, SE float64
	// PLOO is the effective number of parameters.
	PLOO float64
	// Diff is ELPD less that of the best model, and SEDiff is the standard error of that difference.
	Diff, SEDiff float64
	MaxParetoK   float64
	// Pointwise and ParetoK have a number for each observation, in an order that all the models share.
	Pointwise, ParetoK []float64

	observations *generate.Observations
}

// Observation names observation i of Pointwise and ParetoK.
func (s Score) Observation(i int) string { return s.observations.Name(i) }

// Compare scores the candidates by PSIS-LOO, and refuses them if their observations differ. If a Pareto k
// is too high or draws have failed their checks, the result comes with an error that matches [ErrUntrusted].
func Compare(ctx context.Context, candidates []Candidate, options CompareOptions) (*Comparison, error) {
	if len(candidates) == 0 || slices.ContainsFunc(candidates, func(c Candidate) bool { return c.Problem == nil }) {
		return nil, errors.New("there must be a candidate to compare, and each needs a problem")
	}
	for _, c := range candidates { // before any is sampled
		if c.Posterior == nil {
			continue
		}
		if _, err := c.Problem.accept(c.Posterior, posterior.ForScoring); err != nil {
			return nil, err
		}
	}
	result := &Comparison{}
	order, err := result.matchObservations(ctx, candidates)
	if err != nil {
		return nil, err
	}
	for _, c := range candidates {
		if err := result.add(ctx, c, order, options); err != nil {
			return nil, err
		}
	}
	best := slices.MaxFunc(result.Models, byELPD)
	for i := range result.Models {
		s := &result.Models[i]
		s.Diff = s.ELPD - best.ELPD
		if s.observations != best.observations {
			s.SEDiff = errorOfSum(floats.SubTo(make([]float64, len(s.Pointwise)), s.Pointwise, best.Pointwise))
		}
	}
	if len(best.Pointwise) == 1 {
		result.Diagnose(diagnostic.Warning(diagnostic.OneObservation,
			"there is only one observation, so there are no standard errors: "+
				"a row of a multivariate distribution, or one target +=, counts once"))
	}
	return result, untrusted(result.Faults)
}

// matchObservations refuses the candidates, if it must, before any is sampled.
// It returns the observations of the first, if there are others.
func (c *Comparison) matchObservations(
	ctx context.Context, candidates []Candidate,
) (first *generate.Observations, err error) {
	if len(candidates) == 1 {
		return nil, nil
	}
	for _, candidate := range candidates {
		all, err := candidate.observations(ctx, nil, first)
		if err != nil {
			return nil, err
		}
		first = cmp.Or(first, all)
		if all.HasPotentials() && !c.Diagnostics.Has(diagnostic.UnmatchedTerms) {
			c.Diagnose(diagnostic.Warning(diagnostic.UnmatchedTerms, "target += does not say what it observes: "+
				"its terms are matched by their order, and must include the same constants"))
		}
	}
	return first, nil
}

// observations returns them ready for draws with the given columns, and in the order of another model's unless that is
// nil.
func (c Candidate) observations(
	ctx context.Context, columns []string, order *generate.Observations,
) (*generate.Observations, error) {
	return guard.Cancellable(ctx, c.Problem.scope, func(ctx context.Context) (*generate.Observations, error) {
		all, err := generate.Observe(ctx, c.Problem.trace, columns)
		if err == nil && order != nil {
			err = all.Align(order)
		}
		return all, err
	})
}

// add scores a candidate, which it samples first if need be.
func (c *Comparison) add(
	ctx context.Context, candidate Candidate, order *generate.Observations, options CompareOptions,
) (err error) {
	problem, post := candidate.Problem, candidate.Posterior
	if post == nil {
		post, err = problem.Sample(ctx, options.Sample)
		if err != nil && !errors.Is(err, ErrUntrusted) {
			return err
		}
	}
	found, err := problem.accept(post, posterior.ForScoring)
	if err != nil {
		return err
	}
	observations, err := candidate.observations(ctx, post.Names, order)
	if err != nil {
		return err
	}
	loo, err := guard.Cancellable(ctx, problem.scope, func(ctx context.Context) (*generate.LOO, error) {
		return observations.LeaveOneOut(ctx, post.Draws, cmp.Or(options.MaxBytes, 256<<20),
			threadsOrAll(options.Sample.Threads))
	})
	if err != nil {
		return err
	}
	elpd := floats.Sum(loo.Pointwise)
	score := Score{
		Name: cmp.Or(candidate.Name, problem.trace.Model.Name),
		ELPD: elpd, SE: errorOfSum(loo.Pointwise), PLOO: loo.LeftIn - elpd,
		MaxParetoK: floats.Max(loo.ParetoK), Pointwise: loo.Pointwise, ParetoK: loo.ParetoK, observations: observations,
	}
	c.Models = append(c.Models, score)
	found = slices.Concat(post.Diagnostics, found, observations.Caveats, score.faults())
	c.Diagnose(found.OfPart(score.Name, score.Name)...)
	return nil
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
