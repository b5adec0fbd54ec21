package mcl

import (
	"context"
	"math"

	"github.com/mcl-lang/mcl/internal/fit"
	"github.com/mcl-lang/mcl/internal/generate"
	"github.com/mcl-lang/mcl/posterior"
)

// Sensitivity says how much the priors matter to each saved element, by power scaling. The priors of effects, such as
// those of groups or of the steps of a series, count as part of the model and are not scaled.
func (p *Problem) Sensitivity(ctx context.Context, post *Posterior) ([]posterior.Sensitivity, error) {
	every := PredictOptions{MaxBytes: math.MaxInt64}
	logs, err := p.predict(ctx, post, every, func(ctx context.Context) (*generate.Predictions, error) {
		priors, err := fit.TopPriors(p.trace.Model)
		if err != nil {
			return nil, err
		}
		return generate.LogDensities(ctx, p.trace, post.Names, priors)
	})
	if err != nil {
		return nil, err
	}
	prior, likelihood := logs.Column(generate.LogPrior), logs.Column(generate.LogLikelihood)
	return posterior.PowerScale(post.Draws, prior, likelihood, threadsOrAll(0)), nil
}
