package mcl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/internal/await"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/settings"
	"github.com/mcl-lang/mcl/posterior"
)

// Sample draws from the posterior. If the draws fail their checks, it returns them
// with an error that matches [ErrUntrusted]. If ctx ends first, it returns the draws
// so far with the context's error; before warm-up is over there are none, and the result may be nil.
func (p *Problem) Sample(ctx context.Context, options SampleOptions) (*Posterior, error) {
	return guarded(ctx, p.alarm, func(ctx context.Context) (*Posterior, error) { return p.sample(ctx, options) })
}

func (p *Problem) sample(ctx context.Context, options SampleOptions) (*Posterior, error) {
	o, err := p.model.ResolveSample(options)
	if err != nil {
		return nil, err
	}
	keep, err := posterior.NewSelection(p.schema(), o.Save)
	if err := cmp.Or(p.problem.CheckSampled(), err); err != nil {
		return nil, err
	}
	seed, reason, sampler := o.Seed, "", (*Problem).sampleChains
	var idle diagnostic.List
	if o.Method == settings.Auto {
		idle = p.model.block.Idle()
	}
	// The choice among chains is left to their warm-up.
	if o.Method == settings.Auto && !o.values().NeedChains() && p.problem.DrawablePrior(ctx) {
		o.Method, reason = "forward", "the model is only a prior, which can be drawn from exactly"
	}
	if settings.IsIndependent(o.Method) {
		sampler = (*Problem).sampleIndependent
	}
	if err := o.takeShard(); err != nil {
		return nil, err
	}
	stream, streamed := o.Stream, false
	if stream != nil {
		o.Stream = func(first int, draws *posterior.Draws) {
			streamed = true
			stream(first, keep.Draws(draws))
		}
	}
	post, err := withAccurateODEs(ctx, p, harmlessAtDraws, func(p *Problem) (*Posterior, error) {
		return sampler(p, ctx, o)
	})
	if post == nil {
		return nil, err
	}
	post.Seed, post.Reason = seed, cmp.Or(reason, post.Reason)
	post.Draws, post.summary = keep.Draws(post.Draws), keep.Summary(post.summary)
	post.Diagnose(idle...)
	post.summarizeLater(o.Threads)
	origin := newOrigin(p.identity(), o.Shard, o.values().Target())
	// Draws that pass their checks at the time limit are all that was asked for.
	origin.Fragment = ctx.Err() != nil && errors.Is(err, ctx.Err()) || post.TimedOut && post.Faults != nil
	origin.Tempered = o.Temperature != 1
	post.SetOrigin(origin)
	if stream != nil && !streamed {
		stream(0, post.Draws)
	}
	return post, err
}

// spaceFor returns the coordinates that the chains move in.
func (p *Problem) spaceFor(o SampleOptions) (*model.Space, error) {
	if o.Method == "sgld" || o.Unadjusted {
		if err := p.problem.CheckGradients(); err != nil {
			return nil, err
		}
	}
	if o.Step > 0 || o.Temperature != 1 {
		return p.problem.PlainSpace(o.Temperature)
	}
	return p.problem.Space()
}

func (p *Problem) sampleChains(ctx context.Context, options SampleOptions) (*Posterior, error) {
	o := options.forChains()
	space, err := await.Result(ctx, func() (*model.Space, error) {
		space, err := p.spaceFor(options)
		if err == nil {
			err = o.CheckSize(space.Dim()) // before the work of compiling it
		}
		if err != nil {
			return nil, err
		}
		bytes, err := space.Compile()
		if err == nil {
			o.Threads, err = threadsWithin(o.MaxBytes, bytes, o.Threads)
		}
		o.Names, o.MayJump = space.Names(), p.problem.MayJump()
		return space, err
	})
	if err != nil {
		return nil, err
	}
	given, err := p.readPoint(ctx, options.Init)
	if err != nil {
		return nil, err
	}
	o.Identify = func(hash io.Writer) {
		_, _ = fmt.Fprint(hash, p.identity(), options.values().Identity(), given) // a hash cannot fail
	}
	starts, err := space.NewStarts(given)
	if err != nil {
		return nil, err
	}
	makeTarget, err := targets(space, starts, options)
	if err != nil {
		return nil, err
	}
	result, err := infer.Sample(ctx, makeTarget, o)
	if result == nil {
		return nil, err
	}
	post := newPosterior(result, o.Seed)
	post.Reason = withDiscrete(post.Reason, space)
	for i, v := range result.Summary {
		if v.Constant && post.Faults == nil && space.MustMove(i) {
			message := v.Name + " never moved: its posterior may be narrower than float64 can resolve at its size, " +
				"so try measuring it from a nearby value"
			post.Diagnose(diagnostic.Fault(diagnostic.NeverMoved, message, v.Name))
		}
	}
	return post, cmp.Or(err, post.verdict())
}

// threadsWithin returns how many of the threads fit in memory, if each needs so many bytes.
func threadsWithin(limit int64, each, threads int) (int, error) {
	bytes := int64(each) + 1
	if err := ad.CheckMemory(bytes, limit); err != nil {
		return 0, err
	}
	return int(min(int64(threads), limit/bytes)), nil
}

func newPosterior(result *infer.Result, seed uint64) *Posterior {
	return &Posterior{
		Draws: result.Draws, summary: result.Summary, Method: result.Method, Reason: result.Reason, Seed: seed, Warmup: result.Warmup,
		Thin: result.Thin, Gradients: result.Gradients, Acceptance: result.Acceptance, Verdict: result.Verdict,
		TimedOut: result.TimedOut, divergences: result.Divergences,
	}
}

// A sampler finds these abilities by type assertion, so one that was lost would only make it slower.
var (
	_ interface {
		infer.Target
		infer.Plain
		infer.Costed
		infer.Reporter
		infer.Starter
		infer.Centrable
	} = (*model.Target)(nil)
	_ infer.Discrete  = (*model.DiscreteTarget)(nil)
	_ infer.Estimator = (*model.BatchTarget)(nil)
)
