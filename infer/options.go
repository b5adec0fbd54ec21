package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mcl-lang/mcl/internal/memory"
	"github.com/mcl-lang/mcl/internal/vec"
	"github.com/mcl-lang/mcl/posterior"
)

// Defaults and limits of sampling.
const (
	DefaultChains = 16
	DefaultESS    = 1000
	MaxChains     = 4096
	defaultMemory = memory.Default
)

// Options adjusts a run. Zero values are the defaults.
type Options struct {
	// Names names what a Reporter saves, or else the coordinates.
	Names []string
	// Unheld lists, in order, the names whose draws Markov chains do not hold. Those are judged by running moments.
	Unheld []int
	// Angles has the circles of those that are angles, by the names of their variables.
	Angles map[string]posterior.Circle
	// Method is one of [Methods]. By default it is chosen during warm-up.
	Method string
	Seed   uint64
	Chains int
	// Threads never changes the draws.
	Threads int
	// Warmup and Draws fix those numbers for each chain. By default warm-up ends
	// when the chains have mixed, and sampling when every saved value has converged with a bulk ESS of ESS.
	Warmup, Draws int
	ESS           float64
	// Thin keeps one transition in so many. By default a run that mixes slowly thins itself.
	Thin         int
	TargetAccept float64
	// Earlier, if set, is tried before any tuning is done afresh.
	Earlier *Tuning
	// Step fixes the step size and turns all tuning off.
	Step float64
	// Friction is that of baoab and eqn, and Unadjusted leaves out their Metropolis test.
	Friction   float64
	Unadjusted bool
	// Momenta saves that of each coordinate with each draw. It needs a Step.
	Momenta bool
	// Regularize weighs the walkers' covariance in eqn, whose groups make UpdateEvery transitions in their turn.
	Regularize  float64
	UpdateEvery int
	// Evidence asks for the integral of the density too. The method must be exact, and the target have no sites.
	Evidence bool
	// Events has the columns of each saved variable that is 0 until a draw hits something. Independent draws go on until
	// one has.
	Events [][]int
	// MayJump asks for a test of whether the density is continuous, before a method is chosen.
	MayJump bool
	// MaxTime and MaxBytes, the memory for draws, end a run that has not converged by then.
	MaxTime  time.Duration
	MaxBytes int64
	// Began, if set, is when MaxTime started to run.
	Began time.Time
	// Progress is called now and then, from one goroutine.
	Progress func(Progress)
	// Stream is called, from one goroutine, with each chain's draws from number first on, counted from 0. They are
	// valid until it returns. A run that retunes or thins itself starts again at 0, and the earlier draws are void.
	Stream func(first int, draws *posterior.Draws)
	// Checkpoint saves the run as it goes. Identify writes what tells the target from others,
	// so that none resumes another's run.
	Checkpoint *Checkpoint
	Identify   func(io.Writer)

	autoThin bool // Thin was left open
	momenta  int  // how many are saved
}

// Progress says how far a run has come, in draws for each chain.
type Progress struct {
	Warmup bool
	// Planned is the present estimate of the draws needed, or 0 during warm-up.
	Draws, Planned int
}

// completeFor is Complete for chains on a target.
func (o *Options) completeFor(target Target) error {
	dim := target.Dim()
	if o.Names == nil {
		for i := range dim {
			o.Names = append(o.Names, fmt.Sprintf("x[%d]", i+1))
		}
	}
	o.Method = cmp.Or(o.Method, autoMethod)
	if !slices.Contains(Methods(), o.Method) {
		return fmt.Errorf("there is no sampler called %q: there are %s", o.Method, strings.Join(Methods(), ", "))
	}
	if o.Momenta && o.Step == 0 {
		return errors.New("momenta can be saved only at a fixed step: a tuned run draws them afresh for each trajectory")
	} else if o.Momenta {
		o.momenta = dim
	}
	if err := o.Complete(); err != nil {
		return err
	}
	if _, discrete := target.(Discrete); dim == 0 && !discrete {
		return errors.New("there are no parameters to sample")
	}
	discrete, isDiscrete := target.(Discrete)
	if o.Evidence && (isDiscrete && len(discrete.State()) > 0 || !methodNamed(o.Method).weighs) {
		return fmt.Errorf("the evidence needs a target without sites, and one of %s",
			strings.Join(WeighingMethods(), ", "))
	}
	return o.CheckSize(dim)
}

// Complete checks options that have their Names, and fills in the defaults of all but the method.
func (o *Options) Complete() error {
	o.autoThin = o.Thin == 0
	o.Chains, o.Thin = cmp.Or(o.Chains, DefaultChains), cmp.Or(o.Thin, 1)
	o.Threads, o.MaxBytes = cmp.Or(o.Threads, runtime.GOMAXPROCS(0)), cmp.Or(o.MaxBytes, defaultMemory)
	if o.Progress == nil {
		o.Progress = func(Progress) {}
	}
	switch {
	case o.Chains < 0 || o.Chains > MaxChains:
		return fmt.Errorf("the number of chains must be from 1 to %d", MaxChains)
	case min(o.Threads, o.Warmup, o.Draws, o.Thin, o.UpdateEvery) < 0 || o.MaxTime < 0 || o.MaxBytes < 0,
		!(min(o.ESS, o.Step, o.Friction, o.Regularize) >= 0) || !vec.Finite(o.ESS+o.Step+o.Friction+o.Regularize):
		return errors.New("counts, times and amounts must be finite and not negative")
	case !(o.TargetAccept >= 0 && o.TargetAccept < 1):
		return errors.New("the target acceptance must be between 0 and 1")
	case o.Draws > o.MostDraws():
		return fmt.Errorf("%d draws of %d values in %d chains exceed the memory limit of %d MB; %w",
			o.Draws, len(o.Names)-len(o.Unheld), o.Chains, o.MaxBytes>>20, memory.ErrLimit)
	}
	return nil
}

// Limit returns a context that also ends at MaxTime.
func (o *Options) Limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if o.MaxTime > 0 {
		return context.WithDeadline(ctx, cmp.Or(o.Began, time.Now()).Add(o.MaxTime))
	}
	return context.WithCancel(ctx)
}

// CheckSize refuses chains of so many coordinates that they would not fit in memory.
func (o *Options) CheckSize(dim int) error {
	chains, limit := cmp.Or(o.Chains, DefaultChains), cmp.Or(o.MaxBytes, defaultMemory)
	bytes := int64(dim) * int64(max(chains, Lanes)) * chainBytes
	return memory.Check(fmt.Sprintf("%d chains of %d parameters", chains, dim), bytes, limit)
}

// chainBytes is about what a chain needs for each coordinate, in its points, its metric and its warm-up.
const chainBytes = 30 * 8

// MostDraws returns how many draws of each chain fit in memory.
func (o *Options) MostDraws() int {
	room := max(o.MaxBytes/int64(o.Chains)-int64(len(o.Unheld))*posterior.MomentBytes, 0)
	return int(room / 8 / int64(len(o.Names)-len(o.Unheld)+len(statistics)+o.momenta))
}
