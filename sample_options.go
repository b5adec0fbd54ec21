package mcl

import (
	"errors"
	"math"
	"time"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/infer"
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
	// Stream is called, from one goroutine, with each chain's draws from number first on, counted from 0. They are
	// valid until it returns. A run that retunes or thins itself starts again at 0, and the earlier draws are void.
	Stream func(first int, draws *posterior.Draws)
	// Save names the arrays or elements to keep, by default all. Convergence is judged on all, whatever is kept.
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

const defaultMaxBytes = ad.MaxBytes

// forChains returns resolved options as package infer takes them.
func (o SampleOptions) forChains() infer.Options {
	chains := infer.Options{MaxBytes: o.MaxBytes, Progress: o.Progress, Stream: o.Stream, Checkpoint: o.Checkpoint}
	settings.Store(&chains, o.values())
	// Dividing the force by the temperature, in place of heating the noise, changes the unit of time.
	unit := math.Sqrt(o.Temperature)
	if o.Method == "sgld" { // of first order in time
		unit = o.Temperature
	}
	chains.Step *= unit
	chains.Friction /= unit
	return chains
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
