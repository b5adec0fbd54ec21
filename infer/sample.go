package infer

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/await"
	"github.com/mcl-lang/mcl/posterior"
)

// Sample draws from the target that newTarget returns, once for each thread. If ctx
// ends first, it returns the draws so far together with the context's error. It does
// not wait for a slow step of warm-up, so a target may still be in use when it returns no result.
func Sample(ctx context.Context, newTarget func() Target, options Options) (*Result, error) {
	o, first := &options, newTarget()
	if err := o.completeFor(first); err != nil {
		return nil, err
	}
	set, err := newChainSet(ctx, first, newTarget, o)
	if err != nil {
		return nil, err
	}
	limited, cancel := o.Limit(ctx)
	defer cancel()
	defer set.watch(limited)()
	defer set.keepJournal(o)()
	if err := o.Checkpoint.Err(); err != nil {
		return nil, err
	}

	w := newWarmup(limited, set, o)
	t, err := warmUp(w)
	switch {
	case o.Checkpoint.Err() != nil || ctx.Err() != nil:
		return nil, cmp.Or(o.Checkpoint.Err(), ctx.Err())
	case limited.Err() != nil:
		return o.OutOfTime(fmt.Sprintf("in warm-up, after %d draws of each chain", w.reported.Load())), nil
	case err != nil:
		return nil, err
	}
	result := draw(ctx, w, t)
	if err := o.Checkpoint.Err(); err != nil {
		return nil, err
	}
	if caveat := methodNamed(o.Method).caveat; caveat != nil && caveat(o) != "" {
		result.Diagnose(diagnostic.Warning(diagnostic.Approximate, caveat(o)))
	}
	result.NoteTimeLimit(ctx, limited, o)
	return result, ctx.Err()
}

// NoteTimeLimit records whether a run was ended by its time limit, given the caller's context and that from
// [Options.Limit].
func (r *Result) NoteTimeLimit(caller, limited context.Context, o *Options) {
	r.TimedOut = caller.Err() == nil && limited.Err() != nil
	if r.TimedOut && r.Faults != nil {
		r.Diagnose(o.timeFault(fmt.Sprintf("after %d draws of each chain", r.Draws.Len())))
	}
}

// OutOfTime returns the result of a run that reached its time limit, at some stage before its first draw.
func (o *Options) OutOfTime(stage string) *Result {
	draws := &posterior.Draws{
		Names: o.columns(), Chains: make([][]float64, cmp.Or(o.Chains, DefaultChains)),
	}
	r := &Result{Draws: draws, Method: o.Method, Thin: 1, TimedOut: true}
	r.Diagnose(posterior.Judge(nil, posterior.Trusted(), 0, 0)...)
	r.Diagnose(o.timeFault(stage))
	return r
}

func (o *Options) timeFault(stage string) diagnostic.Diagnostic {
	message := fmt.Sprintf("sampling stopped at its time limit of %v, %s", o.MaxTime, stage)
	return diagnostic.Fault(diagnostic.TimeLimit, message)
}

// warmUp leaves the chains ready to draw. It does not wait for the linear algebra of a warm-up that has been stopped,
// which has no draws to lose, unless that might write to a checkpoint after the call has returned.
func warmUp(w *warmup) (tuning, error) {
	run := func() (tuning, error) {
		t, err := w.run()
		if err != nil || w.set.dim == 0 {
			return t, err
		}
		w.set.adopt(t, w.options)
		if t.textbook {
			w.burnIn()
		}
		return t, nil
	}
	if w.options.Checkpoint != nil {
		return run()
	}
	var reporting sync.Mutex
	report := w.progress
	w.progress = func(draws int) {
		if reporting.TryLock() {
			defer reporting.Unlock()
			report(draws)
		}
	}
	t, err := await.Result(w.ctx, run)
	err = cmp.Or(w.ctx.Err(), err)
	if err != nil {
		reporting.Lock()
	}
	return t, err
}

// draw makes attempts until one needs no change of tuning. The draws of the others are dropped.
func draw(ctx context.Context, w *warmup, t tuning) *Result {
	set, o := w.set, w.options
	remedies := &remedies{warmup: w}
	rule := o.StoppingRule()
	if set.survey.Improper != nil {
		rule.Draws = cmp.Or(rule.Draws, improperDraws)
	}
	if rule.Goal.BulkESS >= pairedESS*float64(o.Chains) {
		set.pairDraws()
	}
	for {
		a := &attempt{
			ctx: ctx, set: set, options: o, rule: rule, tuning: t, remedies: remedies,
			recording: set.newRecording(o, t.thin), streamer: streamer{receive: o.Stream},
		}
		a.converge()
		var again bool
		if t, again = remedies.after(a); !again {
			result := a.result()
			result.Warmup, result.Tuning = w.draws, w.lesson
			if o.Evidence && result.Diagnostics.Trusted() {
				result.addEvidence(w, a)
			}
			return result
		}
		set.adopt(t, o)
	}
}

// Rand returns the random numbers of one chain, counted from 1, or with 0 those of the run.
func (o *Options) Rand(chain int) *rand.Rand { return stream(o.Seed, chain) }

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
