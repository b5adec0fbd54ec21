package mcl

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/infer"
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

const defaultMaxBytes = ad.MaxBytes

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

func (o SampleOptions) check() error {
	switch {
	case !slices.Contains(Samplers(), o.Method):
		return fmt.Errorf("there is no sampler called %q: there are %s", o.Method, strings.Join(Samplers(), ", "))
	case !(o.Temperature > 0 && o.Temperature < math.Inf(1)):
		return errors.New("the temperature must be above 0, and finite")
	}
	return o.Shard.check()
}

// targetSettings spells out the options that change which distribution is drawn from.
func (o SampleOptions) targetSettings() string {
	if o.Temperature == 1 {
		return ""
	}
	return fmt.Sprint("temperature ", o.Temperature)
}

// forChains returns the options as package infer takes them.
func (o SampleOptions) forChains() infer.Options {
	// Dividing the force by the temperature, in place of heating the noise, changes the unit of time.
	unit := math.Sqrt(o.Temperature)
	if o.Method == "sgld" { // of first order in time
		unit = o.Temperature
	}
	return infer.Options{
		Method: o.Method, Seed: o.Seed, Chains: o.Chains, Threads: o.Threads, Warmup: o.Warmup, Draws: o.Draws, ESS: o.ESS,
		Thin: o.Thin, TargetAccept: o.TargetAccept, Step: o.Step * unit, Friction: o.Friction / unit, Unadjusted: o.Unadjusted,
		Regularize: o.Regularize, UpdateEvery: o.UpdateEvery, MaxTime: o.MaxTime, MaxBytes: o.MaxBytes, Progress: o.Progress,
		Stream: o.Stream, Checkpoint: o.Checkpoint,
	}
}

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
