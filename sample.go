package mcl

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/posterior"
)

// SampleOptions adjusts a run. A zero value takes the model's infer block, or else the default.
type SampleOptions struct {
	// Method is "auto", "nuts" or "hmc".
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
	// MaxTime ends a run that has not converged by then.
	MaxTime time.Duration
	// MaxBytes bounds the memory for the draws, and that for evaluating the model. It is 4 GiB by default.
	MaxBytes int64
	// Init gives starting values for some or all parameters.
	Init Source
	// Progress is called now and then, from one goroutine.
	Progress func(Progress)
}

// Progress says how far a run has come.
type Progress = infer.Progress

const defaultMaxBytes = 4 << 30

func (o SampleOptions) over(d SampleOptions) infer.Options {
	options := infer.Options{
		Method: cmp.Or(o.Method, d.Method), Seed: cmp.Or(o.Seed, d.Seed), Chains: cmp.Or(o.Chains, d.Chains),
		Threads: cmp.Or(o.Threads, d.Threads, runtime.GOMAXPROCS(0)), Warmup: cmp.Or(o.Warmup, d.Warmup),
		Draws: o.Draws, ESS: o.ESS, Thin: cmp.Or(o.Thin, d.Thin), TargetAccept: cmp.Or(o.TargetAccept, d.TargetAccept),
		Step: cmp.Or(o.Step, d.Step), MaxTime: cmp.Or(o.MaxTime, d.MaxTime), MaxBytes: cmp.Or(o.MaxBytes, defaultMaxBytes),
		Progress: o.Progress,
	}
	if o.Draws == 0 && o.ESS == 0 { // either one says when to stop
		options.Draws, options.ESS = d.Draws, d.ESS
	}
	return options
}

// Sample draws from the posterior. If the draws fail their checks, it returns them
// with an error that matches [ErrUntrusted]. If ctx ends first, it returns the draws
// so far with the context's error.
func (p *Problem) Sample(ctx context.Context, options SampleOptions) (*Posterior, error) {
	o, newSpace := options.over(p.model.defaults), p.problem.Space
	if o.Step > 0 {
		newSpace = p.problem.PlainSpace
	}
	space, err := newSpace()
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
	o.Names = space.Names()
	bytes := int64(space.Bytes()) + 1
	if bytes > o.MaxBytes {
		return nil, fmt.Errorf("the model is too large: evaluating it needs %d MB of memory, and the limit is %d MB", bytes>>20, o.MaxBytes>>20)
	}
	o.Threads = int(min(int64(o.Threads), o.MaxBytes/bytes))
	result, err := infer.Sample(ctx, func() infer.Target { return space.NewTarget(starts) }, o)
	if result == nil {
		return nil, err
	}
	post := &Posterior{
		Draws: result.Draws, summary: result.Summary, Method: result.Method, Seed: o.Seed, Warmup: result.Warmup,
		Thin: result.Thin, Gradients: result.Gradients, Acceptance: result.Acceptance, Faults: result.Faults, Warnings: result.Warnings,
	}
	return post, cmp.Or(err, post.verdict())
}

// A Posterior is a set of draws, with what is known of their quality.
type Posterior struct {
	*posterior.Draws
	// Method names the sampler. It and the next five fields are not known for draws that were read from a file.
	Method     string
	Seed       uint64
	Warmup     int // draws of each chain that were spent on tuning
	Thin       int // transitions for each draw
	Gradients  int // over all chains, warm-up included
	Acceptance float64
	// Faults says why the draws cannot be trusted, if so. Warnings are less grave.
	Faults, Warnings []string

	summary posterior.Summary
}

// Summary describes each saved element. It prints as a table.
func (p *Posterior) Summary() posterior.Summary { return p.summary }

func (p *Posterior) verdict() error {
	if len(p.Faults) == 0 {
		return nil
	}
	return fmt.Errorf("%w: %s", ErrUntrusted, strings.Join(p.Faults, "; "))
}

// Summarize judges saved draws, such as those that [posterior.ReadCSV] returns. Several
// sets are merged as further chains. Its errors are those of [Problem.Sample].
func Summarize(ctx context.Context, parts ...*posterior.Draws) (*Posterior, error) {
	draws, err := posterior.Merge(parts...)
	if err != nil {
		return nil, err
	}
	post := &Posterior{Draws: draws}
	if post.summary, err = posterior.Summarize(ctx, draws, runtime.GOMAXPROCS(0)); err != nil {
		return nil, err
	}
	post.Faults, post.Warnings = posterior.Judge(post.summary, posterior.Trusted(), draws.Divergences(), draws.Len()*len(draws.Chains))
	return post, post.verdict()
}
