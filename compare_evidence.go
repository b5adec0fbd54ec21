package mcl

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/generate"
	"github.com/mcl-lang/mcl/internal/guard"
	"github.com/mcl-lang/mcl/internal/sample"
)

// An evidenceScorer is the scorer of [ByEvidence].
type evidenceScorer struct{ options SampleOptions }

func (e evidenceScorer) check(ctx context.Context, c Candidate) error {
	if post := c.Posterior; post != nil {
		// A run that has failed its checks lacks it even if it was asked for. That is a fault, and no misuse.
		if !post.hasEvidence() && post.Diagnostics.Trusted() {
			return fmt.Errorf("the posterior of %s has no evidence, which a file of draws does not record: "+
				"sample it with Evidence set, or leave it out", c.name())
		}
		return nil
	}
	o, err := c.Problem.model.ResolveSample(e.options)
	if err != nil {
		return err
	}
	_, err = guard.Cancellable(ctx, c.Problem.scope, func(ctx context.Context) (struct{}, error) {
		return struct{}{}, c.Problem.job(ctx, o).CheckEvidence()
	})
	return err
}

func (e evidenceScorer) sample(ctx context.Context, p *Problem) (*Posterior, error) {
	if len(p.trace.Model.Parameters) > 0 {
		return p.Sample(ctx, e.options)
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

func (evidenceScorer) score(_ context.Context, c Candidate, _ *generate.Observations) (Score, diagnostic.List, error) {
	if post := c.Posterior; post.hasEvidence() {
		return Score{LogEvidence: *post.LogEvidence, LogEvidenceSE: *post.LogEvidenceSE}, nil, nil
	}
	return Score{LogEvidence: math.NaN(), LogEvidenceSE: math.NaN()}, nil, nil
}

func (evidenceScorer) rank(c *Comparison) {
	if !c.Diagnostics.Trusted() { // every share depends on the doubtful one, which may even be the best
		for i := range c.Models {
			s := &c.Models[i]
			s.LogBayesFactor, s.LogBayesFactorSE, s.Probability = math.NaN(), math.NaN(), math.NaN()
		}
		return
	}
	best := slices.MaxFunc(c.Models, func(a, b Score) int { return cmp.Compare(a.LogEvidence, b.LogEvidence) })
	first := slices.IndexFunc(c.Models, func(s Score) bool { return s.LogEvidence == best.LogEvidence })
	total := 0.0
	for _, s := range c.Models {
		total += math.Exp(s.LogEvidence - best.LogEvidence)
	}
	for i := range c.Models {
		s := &c.Models[i]
		s.LogBayesFactor = s.LogEvidence - best.LogEvidence
		s.Probability = math.Exp(s.LogBayesFactor) / total
		if i != first {
			s.LogBayesFactorSE = math.Hypot(s.LogEvidenceSE, best.LogEvidenceSE)
		}
	}
}
