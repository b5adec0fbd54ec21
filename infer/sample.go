package infer

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/mcl-lang/mcl/internal/await"
	"github.com/mcl-lang/mcl/posterior"
)

// A Result is the draws of a run, with what is known of their quality.
type Result struct {
	Draws   *posterior.Draws
	Summary posterior.Summary // nil if a large run was cancelled
	// Method is the sampler that made the draws. Reason says why, if it was chosen.
	Method, Reason string
	// Warmup is the length of warm-up for each chain. Gradients counts all chains, warm-up included.
	Warmup, Gradients int
	// One transition in Thin was kept as a draw. Divergences counts among them all.
	Thin, Divergences int
	Step, Acceptance  float64
	// Faults says why the draws cannot be trusted, if so. Warnings are less grave.
	Faults, Warnings []string
	// TimedOut is set if MaxTime ended the run.
	TimedOut bool
}

// Sample draws from the target that newTarget returns, once for each thread. If ctx
// ends first, it returns the draws so far together with the context's error. It does
// not wait for a slow step of warm-up, so a target may still be in use when it returns no result.
func Sample(ctx context.Context, newTarget func() Target, options Options) (*Result, error) {
	first, autoThin := newTarget(), options.Thin == 0
	if err := options.complete(first); err != nil {
		return nil, err
	}
	e, err := newEnsemble(ctx, first, newTarget, options)
	if err != nil {
		return nil, err
	}
	limited := ctx
	if options.MaxTime > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, options.MaxTime)
		defer cancel()
	}
	defer e.watch(limited)()
	defer e.keepJournal(options)()
	if err := options.Checkpoint.Err(); err != nil {
		return nil, err
	}

	r := &run{ctx: ctx, Options: options, autoThin: autoThin, warmup: newWarmup(e, options)}
	if err := r.preparePromptly(); err != nil {
		return nil, cmp.Or(options.Checkpoint.Err(), ctx.Err(), err)
	}
	result := r.sample()
	if err := options.Checkpoint.Err(); err != nil {
		return nil, err
	}
	result.Faults = append(result.Faults, e.frozenReport()...)
	if caveat := methodNamed(r.Method).caveat; caveat != nil && caveat(options) != "" {
		result.Warnings = append(result.Warnings, caveat(options))
	}
	result.TimedOut = ctx.Err() == nil && limited.Err() != nil
	if result.TimedOut && result.Faults != nil {
		result.Faults = append(result.Faults, fmt.Sprintf("sampling stopped at its time limit of %v", options.MaxTime))
	}
	return result, ctx.Err()
}

// preparePromptly does not wait for the linear algebra of a cancelled warm-up, which has no draws to lose.
func (r *run) preparePromptly() error {
	if r.Checkpoint != nil { // which must not be written after the call has returned
		return r.prepare()
	}
	var reporting sync.Mutex
	report := r.progress
	r.progress = func(draws int) {
		if reporting.TryLock() {
			defer reporting.Unlock()
			report(draws)
		}
	}
	_, err := await.Result(r.ctx, func() (any, error) { return nil, r.prepare() })
	if err = cmp.Or(r.ctx.Err(), err); err != nil {
		reporting.Lock()
	}
	return err
}

// stream returns the random numbers of one chain.
func stream(seed uint64, number int) *rand.Rand { return rand.New(source(seed, number)) }

// source spreads the seed by ChaCha8, so that neighbouring ones are unrelated.
func source(seed uint64, number int) *rand.PCG {
	var key [32]byte
	for i := range 8 {
		key[i], key[8+i] = byte(seed>>(8*i)), byte(uint64(number)>>(8*i))
	}
	spread := rand.NewChaCha8(key)
	return rand.NewPCG(spread.Uint64(), spread.Uint64())
}

// A run is one call of Sample.
type run struct {
	Options
	*warmup
	ctx            context.Context
	method, reason string
	// expected is the least number of draws that each chain is likely to need.
	expected int
	autoThin bool
	// tightenings counts the shortenings of the step, the last of which came at this rate of divergences.
	tightenings int
	lastRate    float64
}
