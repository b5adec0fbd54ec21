package mcl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/guard"
	"github.com/mcl-lang/mcl/internal/memory"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/sample"
	"github.com/mcl-lang/mcl/internal/settings"
	"github.com/mcl-lang/mcl/posterior"
)

// SampleOptions adjusts a run. A zero value takes the model's infer block, or else the default.
// An option that the method does not use is an error.
type SampleOptions struct {
	// Method is one of [Samplers]. By default it is chosen from the model.
	Method string
	// Seed decides the draws, whatever Threads is.
	Seed    uint64
	Chains  int // 16 by default
	Threads int // all cores by default
	// Warmup and Draws fix those numbers for each chain. By default warm-up ends when the
	// chains have mixed, and sampling when every saved value has an R-hat of at most 1.01,
	// a tail ESS of 400, and a bulk ESS of ESS.
	Warmup, Draws int
	ESS           float64 // 1000 by default
	// Level is the mass of the intervals in the summary, 0.9 by default. Above 0.95 it raises the default of ESS.
	Level        float64
	Thin         int // keep one transition in Thin; by default a run that mixes slowly thins itself
	TargetAccept float64
	// Step fixes the step size and turns all tuning off.
	Step float64
	// Temperature raises the density to the power 1/Temperature.
	Temperature float64
	// Evidence asks for the log marginal likelihood, which needs proper priors.
	Evidence bool
	// Friction is that of baoab and eqn, and Unadjusted leaves out their Metropolis test.
	Friction   float64
	Unadjusted bool
	// Momenta saves those of baoab, as the columns momentum_1__ and so on. It needs a Step.
	Momenta bool
	// Regularize is the η in eqn's preconditioner √(I + ηC), which is renewed after UpdateEvery transitions.
	Regularize  float64
	UpdateEvery int
	// Bound is the largest ratio of the posterior's density to the proposal's, for rejection.
	Bound float64
	// Batch is the number of rows in a minibatch of sgld.
	Batch int
	// MaxTime ends a run that has not converged by then.
	MaxTime time.Duration
	// MaxBytes bounds the memory for the draws, and that for evaluating the model, in place of [WithMaxBytes].
	MaxBytes int64
	// Init gives starting values for some or all parameters. It may be an earlier [Fit] or [Posterior], whose tuning
	// is then tried first.
	Init Source
	// Progress is called now and then, from one goroutine.
	Progress func(Progress)
	// Stream is called, from one goroutine, with each chain's draws from number first on, counted from 0. They are
	// valid until it returns. A run that retunes or thins itself starts again at 0, and the earlier draws are void.
	Stream func(first int, draws *posterior.Draws)
	// Save names the arrays or elements to keep, by default all. Convergence is judged on all, whatever is kept: for
	// long arrays that are left out, by running moments.
	Save []string
	// Shard runs one of several equal parts of the chains, on random streams of its own. It needs Draws.
	Shard Shard
	// Checkpoint saves Markov chains as they go, and takes up what it holds of an earlier run.
	Checkpoint *Checkpoint
	// Override names settings, as the infer block does, whose fields count even if they are zero or false.
	// With "seed" the seed is 0, and with "draws" the run goes on until it has converged, whatever the block says.
	Override []string
}

// Progress says how far a run has come: whether it is in Warmup, the Draws of each chain
// so far, and after warm-up the number that is Planned.
type Progress = infer.Progress

// A Checkpoint lets a run that was killed go on to the very draws that it would have made.
// It serves one call of [Problem.Sample] or [Model.SampleBy].
type Checkpoint = infer.Checkpoint

// ErrOtherRun matches the error for a checkpoint of another model, other data or other options.
var ErrOtherRun = infer.ErrOtherRun

// OpenCheckpoint goes on from what the store holds, if anything. An [os.File] will do as a store.
// Nothing is written until the time every has passed, which is 5 s if it is 0.
func OpenCheckpoint(store infer.Store, every time.Duration) (*Checkpoint, error) {
	if store == nil {
		return nil, errors.New("a checkpoint needs a store")
	}
	return infer.OpenCheckpoint(store, every)
}

// A Shard is part K of a job that is split into N, counted from 1. The zero value is the whole job.
type Shard struct{ K, N int }

func (s Shard) String() string { return posterior.Part(s).String() }

// Range returns which of so many items are the shard's: from first up to end, counted from 0.
func (s Shard) Range(items int) (first, end int) { return posterior.Part(s).Range(items) }

func (s Shard) check() error { return posterior.Part(s).Check() }

// Sample draws from the posterior. If the draws fail their checks, it returns them
// with an error that matches [ErrUntrusted]. If ctx ends first, it returns the draws
// so far with the context's error; before warm-up is over there are none, and the result may be nil.
func (p *Problem) Sample(ctx context.Context, options SampleOptions) (*Posterior, error) {
	return guard.Run(ctx, p.scope, func(ctx context.Context) (*Posterior, error) { return p.sample(ctx, options) })
}

func (p *Problem) sample(ctx context.Context, options SampleOptions) (*Posterior, error) {
	o, err := p.model.ResolveSample(options)
	if err != nil {
		return nil, err
	}
	keep, err := posterior.NewSelection(model.Schema(p.trace.Model.Saved), o.Save)
	if err := cmp.Or(density.CheckSampled(p.trace.Model), err); err != nil {
		return nil, err
	}
	seed := o.Seed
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
	if err := p.auditBeforeSampling(ctx, o.Init); err != nil {
		return nil, err
	}
	job := p.job(ctx, o)
	job.Saved = keep
	result, err := job.Run(ctx)
	if result == nil {
		return nil, err
	}
	if err := p.auditAmong(ctx, result.Draws); err != nil {
		return nil, err
	}
	post := newPosterior(result, keep, o.Threads)
	post.Seed = seed
	post.setLevel(o.Level, o.Threads)
	if o.Method == settings.Auto {
		post.Diagnose(p.model.block.Idle()...)
	}
	origin := newOrigin(p.identity(), o.Shard, o.values().Target())
	// Draws that pass their checks at the time limit are all that was asked for.
	origin.Fragment = ctx.Err() != nil && errors.Is(err, ctx.Err()) || post.TimedOut && post.Faults != nil
	origin.Tempered = o.Temperature != 1
	post.SetOrigin(origin)
	if stream != nil && !streamed {
		stream(0, post.Draws)
	}
	return post, cmp.Or(err, post.verdict())
}

// job describes a run with resolved options.
func (p *Problem) job(ctx context.Context, o SampleOptions) sample.Job {
	values := o.values()
	job := sample.Job{
		Trace: p.trace, Space: p.space,
		Options: infer.Options{
			MaxBytes: cmp.Or(o.MaxBytes, memory.Limit(ctx)),
			Progress: o.Progress, Stream: o.Stream, Checkpoint: o.Checkpoint,
		},
		Temperature: o.Temperature, Bound: o.Bound, Batch: o.Batch, NeedsChains: values.NeedChains(),
		Init:     func() (model.Point, error) { return p.readPoint(ctx, collect(o.Init)) },
		Identity: func() string { return fmt.Sprint(p.identity(), values.Identity()) },
	}
	settings.Store(&job.Options, values)
	if earlier, ok := o.Init.(*Posterior); ok && earlier != nil {
		job.Options.Earlier = earlier.tuning
	}
	return job
}

// takeShard narrows the options to their shard of the chains.
func (o *SampleOptions) takeShard() error {
	chains := o.Chains
	switch {
	case o.Shard.N == 0:
	case o.Draws == 0:
		return errors.New("a shard needs a fixed number of draws, so that all shards are equally long")
	case chains%o.Shard.N != 0:
		return fmt.Errorf("%d chains cannot be split into %d equal shards: ask for a multiple of %[2]d",
			chains, o.Shard.N)
	case o.Shard.N > 1:
		o.Chains, o.Seed = chains/o.Shard.N, posterior.SeedFor(o.Seed, "shard "+o.Shard.String())
	}
	return nil
}
