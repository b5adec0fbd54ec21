package mcl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/internal/await"
	"github.com/mcl-lang/mcl/model"
	"github.com/mcl-lang/mcl/posterior"
)

// SampleOptions adjusts a run. A zero value takes the model's infer block, or else the default.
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
	Thin          int     // keep one transition in Thin; by default a run that mixes slowly thins itself
	TargetAccept  float64
	// Step fixes the step size and turns all tuning off.
	Step float64
	// Temperature raises the density to the power 1/Temperature.
	Temperature float64
	// Friction is that of baoab and eqn, and Unadjusted leaves out their Metropolis test.
	Friction   float64
	Unadjusted bool
	// Regularize is the η in eqn's preconditioner √(I + ηC), which is renewed after UpdateEvery transitions.
	Regularize  float64
	UpdateEvery int
	// Bound is the largest ratio of the posterior's density to the proposal's, for rejection.
	Bound float64
	// Batch is the number of rows in a minibatch of sgld.
	Batch int
	// MaxTime ends a run that has not converged by then.
	MaxTime time.Duration
	// MaxBytes bounds the memory for the draws, and that for evaluating the model. It is 4 GiB by default.
	MaxBytes int64
	// Init gives starting values for some or all parameters.
	Init Source
	// Progress is called now and then, from one goroutine.
	Progress func(Progress)
	// Stream is called, from one goroutine, with each chain's draws from number first on, counted from 0. They are valid
	// until it returns. A run that retunes or thins itself starts again at 0, and the earlier draws are then void.
	Stream func(first int, draws *posterior.Draws)
	// Save names the arrays or elements to keep, by default all. Convergence is judged on all, whatever is kept.
	Save []string
	// Shard runs one of several equal parts of the chains, on random streams of its own. It needs Draws.
	Shard Shard
	// Checkpoint saves Markov chains as they go, and takes up what it holds of an earlier run.
	Checkpoint *Checkpoint
}

// Progress says how far a run has come: whether it is in Warmup, the Draws of each chain
// so far, and after warm-up the number that is Planned.
type Progress = infer.Progress

const defaultMaxBytes = 4 << 30

// over fills the gaps in o from the options of an infer block.
func (o SampleOptions) over(d SampleOptions) SampleOptions {
	if o.Draws == 0 && o.ESS == 0 { // either one says when to stop
		o.Draws, o.ESS = d.Draws, d.ESS
	}
	o.Method, o.Seed, o.Chains = cmp.Or(o.Method, d.Method, "auto"), cmp.Or(o.Seed, d.Seed), cmp.Or(o.Chains, d.Chains)
	o.Threads, o.MaxBytes = cmp.Or(o.Threads, d.Threads, runtime.GOMAXPROCS(0)), cmp.Or(o.MaxBytes, defaultMaxBytes)
	o.Warmup, o.Thin, o.MaxTime = cmp.Or(o.Warmup, d.Warmup), cmp.Or(o.Thin, d.Thin), cmp.Or(o.MaxTime, d.MaxTime)
	o.TargetAccept, o.Step = cmp.Or(o.TargetAccept, d.TargetAccept), cmp.Or(o.Step, d.Step)
	o.Temperature, o.Friction = cmp.Or(o.Temperature, d.Temperature, 1), cmp.Or(o.Friction, d.Friction)
	o.Unadjusted, o.Regularize = o.Unadjusted || d.Unadjusted, cmp.Or(o.Regularize, d.Regularize)
	o.UpdateEvery, o.Bound, o.Batch = cmp.Or(o.UpdateEvery, d.UpdateEvery), cmp.Or(o.Bound, d.Bound), cmp.Or(o.Batch, d.Batch)
	return o
}

// forChains returns the options as package infer takes them.
func (o SampleOptions) forChains() infer.Options {
	// Dividing the force by the temperature, in place of heating the noise, changes the unit of time.
	time := math.Sqrt(o.Temperature)
	if o.Method == "sgld" { // of first order in time
		time = o.Temperature
	}
	return infer.Options{
		Method: o.Method, Seed: o.Seed, Chains: o.Chains, Threads: o.Threads, Warmup: o.Warmup, Draws: o.Draws, ESS: o.ESS,
		Thin: o.Thin, TargetAccept: o.TargetAccept, Step: o.Step * time, Friction: o.Friction / time, Unadjusted: o.Unadjusted,
		Regularize: o.Regularize, UpdateEvery: o.UpdateEvery, MaxTime: o.MaxTime, MaxBytes: o.MaxBytes, Progress: o.Progress,
		Stream: o.Stream, Checkpoint: o.Checkpoint,
	}
}

type sampler func(p *Problem, ctx context.Context, o SampleOptions) (*Posterior, error)

// samplers holds the methods that are no Markov chains of package infer.
var samplers = map[string]sampler{
	"forward": (*Problem).sampleIndependent, "rejection": (*Problem).sampleIndependent, "importance": (*Problem).sampleIndependent,
}

// Samplers lists the names that [SampleOptions] accepts as its method.
func Samplers() []string { return append(infer.Methods(), slices.Sorted(maps.Keys(samplers))...) }

// chooseMethod returns the method that suits the model's structure, and why. It leaves the choice among chains to their warm-up.
func (p *Problem) chooseMethod(ctx context.Context, o SampleOptions) (method, reason string) {
	if p.suitsForward(ctx, o) {
		return "forward", "the model is only a prior, which can be drawn from exactly"
	}
	return o.Method, ""
}

// Sample draws from the posterior. If the draws fail their checks, it returns them
// with an error that matches [ErrUntrusted]. If ctx ends first, it returns the draws
// so far with the context's error; before warm-up is over there are none, and the result may be nil.
func (p *Problem) Sample(ctx context.Context, options SampleOptions) (*Posterior, error) {
	return guarded(ctx, p.alarm, func(ctx context.Context) (*Posterior, error) { return p.sample(ctx, options) })
}

func (p *Problem) sample(ctx context.Context, options SampleOptions) (*Posterior, error) {
	if err := p.problem.CheckShown(); err != nil {
		return nil, err
	}
	o, reason := options.over(p.model.defaults), ""
	switch {
	case !slices.Contains(Samplers(), o.Method):
		return nil, fmt.Errorf("there is no sampler called %q: there are %s", o.Method, strings.Join(Samplers(), ", "))
	case !(o.Temperature > 0 && o.Temperature < math.Inf(1)):
		return nil, errors.New("the temperature must be above 0, and finite")
	case o.Method == "auto":
		o.Method, reason = p.chooseMethod(ctx, o)
	}
	sample := samplers[o.Method]
	if sample == nil {
		sample = (*Problem).sampleChains
	}
	post, err := p.samplePart(o, func(o SampleOptions) (*Posterior, error) { return sample(p, ctx, o) })
	if post != nil {
		post.Reason, post.shapes = cmp.Or(reason, post.Reason), p.problem.Shapes()
		post.summarizeLater(o.Threads)
	}
	return post, err
}

func (p *Problem) sampleChains(ctx context.Context, options SampleOptions) (*Posterior, error) {
	if options.Method == "sgld" || options.Unadjusted {
		if err := p.problem.CheckGradients(); err != nil {
			return nil, err
		}
	}
	o, newSpace := options.forChains(), p.problem.Space
	if o.Step > 0 || options.Temperature != 1 {
		newSpace = func() (*model.Space, error) { return p.problem.PlainSpace(options.Temperature) }
	}
	space, err := await.Result(ctx, func() (*model.Space, error) {
		space, err := newSpace()
		if err == nil {
			space.Bytes() // compiles it
			o.Names, o.MayJump, o.Identify = space.Names(), p.problem.MayJump(), p.problem.Identify
		}
		return space, err
	})
	if err != nil {
		return nil, err
	}
	given, err := p.readPoint(ctx, options.Init)
	if err != nil {
		return nil, err
	}
	starts, err := space.NewStarts(given)
	if err != nil {
		return nil, err
	}
	if o.Threads, err = threadsWithin(o.MaxBytes, space.Bytes(), o.Threads); err != nil {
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
			post.Faults = []string{v.Name + " never moved: its posterior may be narrower than float64 can resolve at its size, so try measuring it from a nearby value"}
		}
	}
	return post, cmp.Or(err, post.verdict())
}

// threadsWithin returns how many of the threads fit in memory, if each needs so many bytes.
func threadsWithin(limit int64, each, threads int) (int, error) {
	bytes := int64(each) + 1
	if bytes > limit {
		return 0, fmt.Errorf("the model is too large: evaluating it needs %d MB of memory, and the limit is %d MB", bytes>>20, limit>>20)
	}
	return int(min(int64(threads), limit/bytes)), nil
}

func newPosterior(result *infer.Result, seed uint64) *Posterior {
	return &Posterior{
		Draws: result.Draws, summary: result.Summary, Method: result.Method, Reason: result.Reason, Seed: seed, Warmup: result.Warmup,
		Thin: result.Thin, Gradients: result.Gradients, Acceptance: result.Acceptance, Faults: result.Faults, Warnings: result.Warnings,
	}
}
