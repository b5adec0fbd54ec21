package mcl

import (
	"context"
	"errors"

	"github.com/mcl-lang/mcl/internal/generate"
	"github.com/mcl-lang/mcl/posterior"
)

// An Answer is the value of a query about draws.
type Answer struct {
	// Posterior has the value in each draw.
	Posterior *Posterior
	// Pooled says that a reduction has gone over the draws.
	Pooled bool
	// Fixed is set if the value cannot differ between draws, as that of mean(mu) cannot.
	Fixed *Array
}

// Query is [Problem.Evaluate] as the REPL does it: in the last statement a reduction of lone numbers, such as
// mean(mu) or cor(a, b[1]), goes over the draws. The model's own functions keep the meaning that they have there.
func (p *Problem) Query(ctx context.Context, post *Posterior, statements string, seed uint64) (*Answer, error) {
	var found generate.Answer
	options := PredictOptions{Seed: seed}
	result, err := p.predict(ctx, post, options, func(ctx context.Context) (_ *generate.Predictions, err error) {
		run := func(numbers *generate.Predictions) (*posterior.Draws, error) {
			r, err := numbers.Run(ctx, post.Draws, generate.RunOptions{
				MaxBytes: options.maxBytes(ctx), Seed: seed, Threads: threadsOrAll(0),
			})
			if err != nil {
				return nil, err
			}
			return r.Draws, nil
		}
		found, err = generate.Query(ctx, p.trace, post.Names, "eval", statements, run)
		return found.Predictions, err
	})
	if err != nil {
		return nil, err
	}
	return &Answer{Posterior: result, Pooled: found.Pooled, Fixed: (*Array)(found.Fixed)}, nil
}

// ErrNoDraws matches the error of a query that asks a fit for what only draws can tell.
var ErrNoDraws = errors.New("a fit has none")

// QueryFit is [Problem.Query] at the estimates, with the standard errors of [Fit.Propagate].
func (p *Problem) QueryFit(ctx context.Context, fit *Fit, statements string, seed uint64) ([]Propagated, error) {
	refuse := func(*generate.Predictions) (*posterior.Draws, error) { return nil, ErrNoDraws }
	return fit.Propagate(func(points *Posterior) (*posterior.Draws, error) {
		prepare := func(ctx context.Context) (*generate.Predictions, error) {
			found, err := generate.Query(ctx, p.trace, points.Names, "eval", statements, refuse)
			return found.Predictions, err
		}
		result, err := p.predict(ctx, points, PredictOptions{Seed: seed}, prepare)
		if err != nil {
			return nil, err
		}
		return result.Draws, nil
	})
}
