package mcl

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/mcl-lang/mcl/internal/compare"
	"github.com/mcl-lang/mcl/internal/guard"
	"github.com/mcl-lang/mcl/internal/sample"
)

func (c *Comparison) weighEvidence(ctx context.Context, candidates []Candidate, o CompareOptions) error {
	for _, candidate := range candidates {
		if err := candidate.checkEvidence(ctx, o.Sample); err != nil {
			return err
		}
	}
	plan, err := guard.Cancellable(ctx, candidates[0].Problem.scope, func(ctx context.Context) (*compare.Plan, error) {
		return compare.Match(ctx, convert(candidates, Candidate.trace))
	})
	if err != nil {
		return err
	}
	c.Diagnose(plan.Warnings...)
	logs, errs := make([]float64, len(candidates)), make([]float64, len(candidates))
	for i, candidate := range candidates {
		post := candidate.Posterior
		if post == nil {
			post, err = candidate.Problem.sampleEvidence(ctx, o.Sample)
			if err != nil && !errors.Is(err, ErrUntrusted) {
				return err
			}
		}
		logs[i], errs[i] = math.NaN(), math.NaN()
		if post.hasEvidence() {
			logs[i], errs[i] = *post.LogEvidence, *post.LogEvidenceSE
		}
		c.Diagnose(post.Diagnostics.OfPart(candidate.name(), candidate.name())...)
	}
	for i, odds := range compare.RankEvidence(logs, errs, c.Diagnostics.Trusted()) {
		c.Models = append(c.Models, Score{
			Name: candidates[i].name(), LogEvidence: logs[i], LogEvidenceSE: errs[i], by: ByEvidence,
			LogBayesFactor: odds.LogBayesFactor, LogBayesFactorSE: odds.SE, Probability: odds.Probability,
		})
	}
	return nil
}

// checkEvidence refuses a candidate that can have none.
func (c Candidate) checkEvidence(ctx context.Context, options SampleOptions) error {
	if post := c.Posterior; post != nil {
		// A run that has failed its checks lacks it even if it was asked for. That is a fault, and no misuse.
		if !post.hasEvidence() && post.Diagnostics.Trusted() {
			return fmt.Errorf("the posterior of %s has no evidence, which a file of draws does not record: "+
				"sample it with Evidence set, or leave it out", c.name())
		}
		return nil
	}
	o, err := c.Problem.model.ResolveSample(options)
	if err != nil {
		return err
	}
	_, err = guard.Cancellable(ctx, c.Problem.scope, func(ctx context.Context) (struct{}, error) {
		return struct{}{}, c.Problem.job(ctx, o).CheckEvidence()
	})
	return err
}

func (p *Problem) sampleEvidence(ctx context.Context, options SampleOptions) (*Posterior, error) {
	if len(p.trace.Model.Parameters) > 0 {
		return p.Sample(ctx, options)
	}
	// A point hypothesis has nothing to draw, and its evidence is its likelihood.
	at, err := p.LogDensity(ctx, Data{})
	if err != nil {
		return nil, err
	}
	if math.IsNaN(at.LogLikelihood) || math.IsInf(at.LogLikelihood, 0) {
		return nil, fmt.Errorf("%s has no parameters, and the log density of its observations is %g",
			p.trace.Model.Name, at.LogLikelihood)
	}
	result := sample.Exact(p.trace.Model, at.LogLikelihood)
	post := &Posterior{Verdict: result.Verdict}
	post.setEvidence(result.Evidence)
	return post, post.verdict()
}
