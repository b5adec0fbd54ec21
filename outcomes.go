package mcl

import (
	"cmp"
	"context"
	"errors"

	"github.com/mcl-lang/mcl/internal/generate"
	"github.com/mcl-lang/mcl/internal/guard"
	"github.com/mcl-lang/mcl/posterior"
)

// An OutcomeKind says what the distribution of an outcome gives.
type OutcomeKind int

// The kinds.
const (
	Continuous OutcomeKind = iota
	Discrete               // counts or categories
	Binary                 // one of two values
)

// An Outcome is what the likelihood observes of one variable, with what the model says of it.
type Outcome struct {
	Name string
	Kind OutcomeKind
	// Censored says that its distribution is, whether or not any observation is.
	Censored bool
	// Labels is set if the values are positions in it, from 1.
	Labels []string
	// Observations leaves out those that are missing.
	Observations []Observation
	// Weights says how many times each observation counts. If it is nil, each counts once.
	Weights []float64
}

// An Observation is one number of an outcome, under the name that its replicates have, and on their scale.
type Observation struct {
	Name  string
	Value float64
	// Error is the standard deviation of a normal outcome if the data fixes it, and otherwise NaN.
	Error float64
	// Lo and Hi are the two values of a binary outcome, or else the limits of censoring. They are NaN for none.
	Lo, Hi float64
	// AtMost and AtLeast say that it is censored: the true value lies on that side of Value.
	AtMost, AtLeast bool
}

// Outcomes returns what the likelihood observes, in the order of the model. A term of target += observes nothing.
func (p *Problem) Outcomes(ctx context.Context) ([]Outcome, error) {
	all, err := guard.Cancellable(ctx, p.scope, func(context.Context) ([]generate.Outcome, error) {
		return generate.Outcomes(p.trace.Model)
	})
	return convert(all, outcomeOf), err
}

func outcomeOf(y generate.Outcome) Outcome {
	o := Outcome{
		Name: y.Name, Censored: y.Censored, Labels: y.Labels, Weights: y.Weights,
		Observations: convert(y.Items, func(item generate.Item) Observation { return Observation(item) }),
	}
	if y.Binary {
		o.Kind = Binary
	} else if y.Discrete {
		o.Kind = Discrete
	}
	return o
}

// Replicate draws data sets to check the model by, at evenly spaced draws: 1000, or as few as 40 if they are large.
// It is quicker than [Problem.Predict], since it runs no predict block and makes no summary.
func (p *Problem) Replicate(ctx context.Context, post *Posterior, seed uint64) (*posterior.Draws, error) {
	options := PredictOptions{Seed: seed}
	return p.atEvenDraws(ctx, post, options, func(ctx context.Context) (*generate.Predictions, error) {
		return generate.Predict(ctx, p.trace, post.Names, generate.Request{OnlyOutcomes: true})
	})
}

// Locations returns the curves that the outcomes scatter about: for each element, the location of its distribution,
// such as the mean of a normal. It is on the data's scale, so for a lognormal it is the median. For a distribution
// that is no shifted and scaled one, such as Poisson's, it is the mean.
//
// Of the options it reads New, Threads and Draws, which by default is as for [Problem.Replicate].
func (p *Problem) Locations(ctx context.Context, post *Posterior, options PredictOptions) (*posterior.Draws, error) {
	request, end, err := options.request()
	defer end()
	if err != nil {
		return nil, err
	}
	request.Outcomes, request.OnlyOutcomes = generate.Locations, true
	return p.atEvenDraws(ctx, post, options, func(ctx context.Context) (*generate.Predictions, error) {
		predictions, err := generate.Predict(ctx, p.trace, post.Names, request)
		if err == nil && len(request.New) > 0 && predictions.IsRandom() {
			return nil, errors.New("the locations in new rows are random, since those have effects of their own")
		}
		return predictions, err
	})
}

// atEvenDraws is like predict, for a picture.
func (p *Problem) atEvenDraws(
	ctx context.Context, post *Posterior, o PredictOptions,
	prepare func(context.Context) (*generate.Predictions, error),
) (*posterior.Draws, error) {
	const fewest, most, numbers = 40, 1000, 4_000_000
	return guard.Cancellable(ctx, p.scope, func(ctx context.Context) (*posterior.Draws, error) {
		if _, err := p.accept(post, posterior.ForPredicting); err != nil {
			return nil, err
		}
		predictions, err := prepare(ctx)
		if err != nil {
			return nil, err
		}
		draws := cmp.Or(max(o.Draws, 0), min(max(numbers/(predictions.Len()+1), fewest), most))
		options := generate.RunOptions{Draws: draws, Seed: o.Seed, Threads: threadsOrAll(o.Threads)}
		return predictions.AtEvenDraws(ctx, post.Draws, options)
	})
}
