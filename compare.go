package mcl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/generate"
	"github.com/mcl-lang/mcl/internal/guard"
	"github.com/mcl-lang/mcl/posterior"
)

// A Candidate is a model to compare, with its data.
type Candidate struct {
	// Name is what the result calls it. By default it is the name that the model was compiled under.
	Name    string
	Problem *Problem
	// Posterior has its draws, and for [ByEvidence] its LogEvidence. If it is nil, the problem is sampled.
	Posterior *Posterior
}

// A Criterion is what a comparison ranks models by.
type Criterion string

const (
	// ByLOO scores each observation given the others, by PSIS-LOO.
	ByLOO Criterion = "loo"
	// ByEvidence scores all the observations given the prior, which must be proper.
	ByEvidence Criterion = "evidence"
)

// CompareOptions adjusts a comparison.
type CompareOptions struct {
	// Score is what the models are ranked by: [ByLOO], which is the default, or [ByEvidence].
	Score Criterion
	// Sample is for the candidates that have no draws. Its Threads applies to the comparison too, and Score decides
	// its Evidence.
	Sample SampleOptions
	// MaxBytes bounds the memory for the largest weights, 256 MiB by default.
	// Past it, the observations are scored in blocks.
	MaxBytes int64
}

// A Comparison ranks models. It prints as a table.
type Comparison struct {
	// Score says which fields of the Models are filled in.
	Score Criterion
	// Models is in the order of the candidates.
	Models []Score
	// Verdict has the Diagnostics, and their messages: Faults says why the ranking cannot be trusted, if so, and
	// Warnings are less grave.
	diagnostic.Verdict
}

// A Score says how well a model predicts observations that it has not seen. [ByLOO] fills in the fields from ELPD to
// ParetoK, and [ByEvidence] those from LogEvidence on.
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

	// LogEvidence is the log marginal likelihood, and LogEvidenceSE its Monte Carlo error. Both are NaN if the run
	// found none.
	LogEvidence, LogEvidenceSE float64
	// LogBayesFactor is LogEvidence less that of the best model, and Probability is the model's posterior probability
	// under equal prior odds. They are NaN for all models if the comparison has a fault.
	LogBayesFactor, LogBayesFactorSE, Probability float64

	observations *generate.Observations
}

// Observation names observation i of Pointwise and ParetoK.
func (s Score) Observation(i int) string { return s.observations.Name(i) }

// A scorer is the part of a comparison that depends on its criterion.
type scorer interface {
	// check refuses a candidate before any is sampled.
	check(ctx context.Context, c Candidate) error
	// sample runs a candidate that has no draws. Its errors are those of [Problem.Sample].
	sample(ctx context.Context, p *Problem) (*Posterior, error)
	// score scores a candidate that has its draws. The order is that of the observations, or nil for a lone candidate.
	score(ctx context.Context, c Candidate, order *generate.Observations) (Score, diagnostic.List, error)
	// rank sets the scores against each other.
	rank(*Comparison)
}

func (o CompareOptions) scorer() (scorer, error) {
	switch {
	case o.Score == ByEvidence:
		return evidenceScorer{o.Sample}, nil
	case o.Score != ByLOO && o.Score != "":
		return nil, fmt.Errorf("there is no score called %q: use %q or %q", o.Score, ByLOO, ByEvidence)
	case o.Sample.Evidence:
		return nil, errors.New("leave-one-out does not use the evidence: to rank by that, set Score to ByEvidence")
	}
	return looScorer{o.Sample, cmp.Or(o.MaxBytes, 256<<20)}, nil
}

// Compare scores the candidates, and refuses them if their observations differ. If a Pareto k is too high, an evidence
// is unsure or draws have failed their checks, the result comes with an error that matches [ErrUntrusted].
func Compare(ctx context.Context, candidates []Candidate, options CompareOptions) (*Comparison, error) {
	if len(candidates) == 0 || slices.ContainsFunc(candidates, func(c Candidate) bool { return c.Problem == nil }) {
		return nil, errors.New("there must be a candidate to compare, and each needs a problem")
	}
	if options.Score == ByEvidence {
		options.Sample.Evidence = true
	}
	// An infer block that asks for the evidence would only cost leave-one-out time.
	options.Sample.Override = append(slices.Clip(options.Sample.Override), "evidence")
	scorer, err := options.scorer()
	if err != nil {
		return nil, err
	}
	for _, c := range candidates { // before any is sampled
		if c.Posterior != nil {
			if _, err := c.Problem.accept(c.Posterior, posterior.ForScoring); err != nil {
				return nil, err
			}
		}
		if err := scorer.check(ctx, c); err != nil {
			return nil, err
		}
	}
	result := &Comparison{Score: cmp.Or(options.Score, ByLOO)}
	order, err := result.matchObservations(ctx, candidates)
	if err != nil {
		return nil, err
	}
	for _, c := range candidates {
		if c.Posterior == nil {
			c.Posterior, err = scorer.sample(ctx, c.Problem)
			if err != nil && !errors.Is(err, ErrUntrusted) {
				return nil, err
			}
		}
		score, found, err := scorer.score(ctx, c, order)
		if err != nil {
			return nil, err
		}
		score.Name = c.name()
		result.Models = append(result.Models, score)
		result.Diagnose(slices.Concat(c.Posterior.Diagnostics, found).OfPart(score.Name, score.Name)...)
	}
	scorer.rank(result)
	return result, untrusted(result.Faults)
}

func (c Candidate) name() string { return cmp.Or(c.Name, c.Problem.trace.Model.Name) }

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
