package mcl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/compare"
	"github.com/mcl-lang/mcl/internal/guard"
	"github.com/mcl-lang/mcl/internal/memory"
	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/internal/trace"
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
	// ByLOO scores each observation, or each group of rows, given the others.
	ByLOO Criterion = "loo"
	// ByFuture scores each row given those before it, but for the first fifth of the rows.
	ByFuture Criterion = "future"
	// ByEvidence scores all the observations given the prior, which must be proper.
	ByEvidence Criterion = "evidence"
)

// CompareOptions adjusts a comparison.
type CompareOptions struct {
	// Score is what the models are ranked by: [ByLOO], which is the default, [ByFuture] or [ByEvidence].
	Score Criterion
	// LeaveOut names a column, for [ByLOO] to leave out each of its groups of rows. It is taken from the first model
	// that declares it, or else from Data.
	LeaveOut string
	Data     []Source
	// Outcome names the only one that is scored.
	Outcome string
	// Sample is for the candidates that have no draws, and Score decides its Evidence. Refits take its Seed, Threads,
	// Init, ESS and TargetAccept. MaxTime bounds all the sampling and mending of each candidate.
	Sample SampleOptions
	// NoRefits keeps [ByLOO] cheap. Where only a refit could mend a high Pareto k, that stays, and is a fault.
	NoRefits bool
	// Refitting, if set, is called now and then with how many scores refits have given, out of all that need them.
	Refitting func(done, total int)
	// MaxBytes bounds the memory for log likelihoods, by default to a sixteenth of the context's limit, or 256 MiB.
	// Past it, they are scored in blocks.
	MaxBytes int64
}

// A Comparison ranks models. It prints as a table.
type Comparison struct {
	// Score says which fields of the Models are filled in.
	Score Criterion
	// LeaveOut and Outcome are those of the options.
	LeaveOut, Outcome string
	// Models is in the order of the candidates.
	Models []Score
	// Notes says which rows were scored, and what was mended.
	Notes []string
	// Verdict has the Diagnostics, and their messages: Faults says why the ranking cannot be trusted, if so, and
	// Warnings are less grave.
	diagnostic.Verdict
}

// A Score says how well a model predicts observations that it has not seen. [ByLOO] and [ByFuture] fill in the fields
// from ELPD to Refits, and [ByEvidence] those from LogEvidence on.
type Score struct {
	Name string

	// ELPD is the expected log predictive density, summed over the observations, and SE is its standard error, or NaN
	// if there is one observation. MCSE is its Monte Carlo error.
	ELPD, SE, MCSE float64
	// PLOO is the effective number of parameters. It is NaN under [ByFuture].
	PLOO float64
	// Diff is ELPD less that of the best model, and SEDiff is the standard error of that difference.
	Diff, SEDiff float64
	MaxParetoK   float64
	// Pointwise, ParetoK and Methods have an item for each observation, group or row, in an order that all the models
	// share. A method is "psis", "quadrature" or "refit", and the last has a Pareto k of NaN.
	Pointwise, ParetoK []float64
	Methods            []string
	// Refits counts the further runs of the sampler.
	Refits int

	// LogEvidence is the log marginal likelihood, and LogEvidenceSE its Monte Carlo error. Both are NaN if the run
	// found none.
	LogEvidence, LogEvidenceSE float64
	// LogBayesFactor is LogEvidence less that of the best model, and Probability is the model's posterior probability
	// under equal prior odds. They are NaN for all models if the comparison has a fault.
	LogBayesFactor, LogBayesFactorSE, Probability float64

	names []string
	by    Criterion
}

// Observation names item i of Pointwise.
func (s Score) Observation(i int) string { return s.names[i] }

// WriteCSV writes a row for each model and each item of its Pointwise.
func (c *Comparison) WriteCSV(w io.Writer) error {
	var n int
	if len(c.Models) > 0 {
		n = len(c.Models[0].Pointwise)
	}
	header := []string{"model", "observation", "elpd", "pareto_k", "method"}
	return table.WriteCSV(w, header, n*len(c.Models), func(row int) []string {
		s, i := c.Models[row/n], row%n
		numbers := table.Exactly(s.Pointwise[i], s.ParetoK[i])
		return []string{s.Name, s.Observation(i), numbers[0], numbers[1], s.Methods[i]}
	})
}

// Compare scores the candidates, and refuses them if they cannot be ranked. Where a Pareto k is too high it integrates
// out effects, or samples again. If that fails, an evidence is unsure or draws have failed their checks, the result
// comes with an error that matches [ErrUntrusted].
func Compare(ctx context.Context, candidates []Candidate, options CompareOptions) (*Comparison, error) {
	if len(candidates) == 0 || slices.ContainsFunc(candidates, func(c Candidate) bool { return c.Problem == nil }) {
		return nil, errors.New("there must be a candidate to compare, and each needs a problem")
	}
	if err := options.check(); err != nil {
		return nil, err
	}
	options.Sample.Evidence = options.Score == ByEvidence
	// An infer block that asks for the evidence would only cost cross-validation time.
	options.Sample.Override = append(slices.Clip(options.Sample.Override), "evidence")
	for _, c := range candidates { // before any is sampled
		if c.Posterior != nil {
			if _, err := c.Problem.accept(c.Posterior, posterior.ForScoring); err != nil {
				return nil, err
			}
		}
	}
	result := &Comparison{Score: cmp.Or(options.Score, ByLOO), LeaveOut: options.LeaveOut, Outcome: options.Outcome}
	rank := result.crossValidate
	if options.Score == ByEvidence {
		rank = result.weighEvidence
	}
	if err := rank(ctx, candidates, options); err != nil {
		return nil, err
	}
	return result, untrusted(result.Faults)
}

func (o CompareOptions) check() error {
	switch {
	case !slices.Contains([]Criterion{"", ByLOO, ByFuture, ByEvidence}, o.Score):
		return fmt.Errorf("there is no score called %q: use %q, %q or %q", o.Score, ByLOO, ByFuture, ByEvidence)
	case o.Score != ByEvidence && o.Sample.Evidence:
		return errors.New("cross-validation does not use the evidence: to rank by that, set Score to ByEvidence")
	case o.Score == ByEvidence && o.Outcome != "":
		return errors.New("the evidence is that of all outcomes together: leave out Outcome")
	case cmp.Or(o.Score, ByLOO) != ByLOO && (o.LeaveOut != "" || o.NoRefits):
		return errors.New("only ByLOO has a use for LeaveOut and NoRefits")
	case o.MaxBytes < 0 || o.Sample.Threads < 0 || o.Sample.MaxTime < 0:
		return errors.New("counts, times and amounts must not be negative")
	}
	return nil
}

func (c *Comparison) crossValidate(ctx context.Context, candidates []Candidate, o CompareOptions) error {
	from, end := lease(o.Data...)
	defer end()
	design := compare.Design{Future: o.Score == ByFuture, LeaveOut: o.LeaveOut, Data: from.data, Outcome: o.Outcome}
	plan, err := guard.Cancellable(ctx, candidates[0].Problem.scope, func(ctx context.Context) (*compare.Plan, error) {
		return compare.NewPlan(ctx, convert(candidates, Candidate.trace), design)
	})
	if err != nil {
		return err
	}
	c.Notes = plan.Notes
	c.Diagnose(plan.Warnings...)
	results := make([]*compare.Result, len(candidates))
	for i, candidate := range candidates {
		if results[i], err = candidate.crossValidate(ctx, plan, i, o); err != nil {
			return err
		}
		name := candidate.name()
		c.Diagnose(results[i].Diagnostics.OfPart(name, name)...)
		for _, note := range results[i].Notes {
			c.Notes = append(c.Notes, name+": "+note)
		}
	}
	for i, t := range compare.Rank(results) {
		s := Score{
			Name: candidates[i].name(), ELPD: t.ELPD, SE: t.SE, MCSE: t.MCSE, PLOO: t.PLOO,
			Diff: t.Diff, SEDiff: t.SEDiff, MaxParetoK: t.MaxParetoK, Refits: results[i].Refits, names: plan.Folds,
			by: c.Score,
		}
		for k, e := range results[i].Folds {
			s.Pointwise, s.ParetoK = append(s.Pointwise, e.LeftOut*results[i].Copies[k]), append(s.ParetoK, e.ParetoK)
			s.Methods = append(s.Methods, string(e.Method))
		}
		c.Models = append(c.Models, s)
	}
	return nil
}

// crossValidate scores the candidate as model i of a plan. The diagnostics start with those of its draws.
func (c Candidate) crossValidate(
	ctx context.Context, plan *compare.Plan, i int, o CompareOptions,
) (*compare.Result, error) {
	p, began := c.Problem, time.Now()
	resolved, err := p.model.ResolveSample(o.Sample)
	if err != nil {
		return nil, err
	}
	if c.Posterior == nil {
		c.Posterior, err = p.Sample(ctx, o.Sample)
		if err != nil && !errors.Is(err, ErrUntrusted) {
			return nil, err
		}
	}
	found, err := p.accept(c.Posterior, posterior.ForScoring)
	if err != nil {
		return nil, err
	}
	found = slices.Concat(c.Posterior.Diagnostics, found)
	return guard.Cancellable(ctx, p.scope, func(ctx context.Context) (*compare.Result, error) {
		return plan.Score(ctx, i, c.Posterior.Draws, compare.Options{
			Job: p.job(ctx, resolved), Began: began, Found: found,
			NoRefits: o.NoRefits, Progress: o.Refitting, MaxBytes: cmp.Or(o.MaxBytes, memory.Limit(ctx)/16),
		})
	})
}

func (c Candidate) name() string        { return cmp.Or(c.Name, c.Problem.trace.Model.Name) }
func (c Candidate) trace() *trace.Trace { return c.Problem.trace }

func byELPD(a, b Score) int { return cmp.Compare(a.ELPD, b.ELPD) }
