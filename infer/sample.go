package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/mcl-lang/mcl/posterior"
)

// Defaults and limits of sampling.
const (
	DefaultChains = 16
	DefaultESS    = 1000
	MaxChains     = 4096
	maxDepth      = 10
	defaultMemory = 4 << 30
)

// Options adjusts a run. Zero values are the defaults.
type Options struct {
	// Names names what a Reporter saves, or else the coordinates.
	Names []string
	// Method is "auto", "nuts" or "hmc".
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
	// Step fixes the step size and turns all tuning off.
	Step float64
	// MaxTime and MaxBytes, the memory for draws, end a run that has not converged by then.
	MaxTime  time.Duration
	MaxBytes int64
	// Progress is called now and then, from one goroutine.
	Progress func(Progress)
}

// Progress says how far a run has come, in draws for each chain.
type Progress struct {
	Warmup bool
	// Planned is the present estimate of the draws needed, or 0 during warm-up.
	Draws, Planned int
}

// A Result is the draws of a run, with what is known of their quality.
type Result struct {
	Draws   *posterior.Draws
	Summary posterior.Summary
	// Method is the sampler that made the draws.
	Method string
	// Warmup is the length of warm-up for each chain. Gradients counts all chains, warm-up included.
	Warmup, Gradients int
	// One transition in Thin was kept as a draw. Divergences counts among them all.
	Thin, Divergences int
	Step, Acceptance  float64
	// Faults says why the draws cannot be trusted, if so. Warnings are less grave.
	Faults, Warnings []string
}

func (o *Options) complete(dim int) error {
	o.Method, o.Chains, o.Thin = cmp.Or(o.Method, "auto"), cmp.Or(o.Chains, DefaultChains), cmp.Or(o.Thin, 1)
	o.Threads, o.MaxBytes = cmp.Or(o.Threads, runtime.GOMAXPROCS(0)), cmp.Or(o.MaxBytes, defaultMemory)
	if o.Progress == nil {
		o.Progress = func(Progress) {}
	}
	if o.Names == nil {
		for i := range dim {
			o.Names = append(o.Names, fmt.Sprintf("x[%d]", i+1))
		}
	}
	switch {
	case o.Method != "auto" && o.Method != "nuts" && o.Method != "hmc":
		return fmt.Errorf("there is no sampler called %q: there are auto, nuts and hmc", o.Method)
	case o.Chains < 0 || o.Chains > MaxChains:
		return fmt.Errorf("the number of chains must be from 1 to %d", MaxChains)
	case o.Threads < 0 || o.Warmup < 0 || o.Draws < 0 || o.Thin < 0 || o.MaxTime < 0 || o.MaxBytes < 0 || !(o.ESS >= 0 && o.Step >= 0) || !finite(o.ESS+o.Step):
		return errors.New("counts, times, the ESS and the step must be finite and not negative")
	case !(o.TargetAccept >= 0 && o.TargetAccept < 1):
		return errors.New("the target acceptance must be between 0 and 1")
	case o.Draws > o.mostDraws():
		return fmt.Errorf("%d draws of %d values in %d chains exceed the memory limit of %d MB", o.Draws, len(o.Names), o.Chains, o.MaxBytes>>20)
	case dim == 0:
		return errors.New("there are no parameters to sample")
	}
	return nil
}

// mostDraws returns how many draws of each chain fit in memory.
func (o *Options) mostDraws() int {
	return int(o.MaxBytes / 8 / int64(o.Chains) / int64(len(o.Names)+len(statistics)))
}

// Sample draws from the target that newTarget returns, once for each thread. If ctx
// ends first, it returns the draws so far together with the context's error.
func Sample(ctx context.Context, newTarget func() Target, options Options) (*Result, error) {
	first, autoThin := newTarget(), options.Thin == 0
	if err := options.complete(first.Dim()); err != nil {
		return nil, err
	}
	e := &ensemble{dim: first.Dim(), workers: []*worker{newWorker(first)}}
	for len(e.workers) < min(options.Threads, (options.Chains+Lanes-1)/Lanes) {
		e.workers = append(e.workers, newWorker(newTarget()))
	}
	for i := range options.Chains {
		c := &chain{dim: e.dim, rng: stream(options.Seed, i+1), kernel: &nuts{}}
		c.at, c.dynamics = c.newPoint(), dynamics{step: cmp.Or(options.Step, tune("step0", 0.3)), maxDepth: maxDepth}
		e.chains = append(e.chains, c)
	}
	limited := ctx
	if options.MaxTime > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, options.MaxTime)
		defer cancel()
	}
	defer e.watch(limited)()

	r := &run{Options: options, autoThin: autoThin, warmup: &warmup{
		ensemble: e, rng: stream(options.Seed, 0), target: cmp.Or(options.TargetAccept, tune("accept", 0.8)), stragglers: stragglers{map[int]int{}, map[int]bool{}},
		limit: cmp.Or(options.Warmup, maxWarmup), fixed: options.Warmup > 0,
		progress: func(draws int) { options.Progress(Progress{Warmup: true, Draws: draws}) },
	}}
	if err := r.prepare(); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	result := r.sample()
	if ctx.Err() == nil && limited.Err() != nil && result.Faults != nil {
		result.Faults = append(result.Faults, fmt.Sprintf("sampling stopped at its time limit of %v", options.MaxTime))
	}
	return result, ctx.Err()
}

// stream returns the random numbers of one chain. ChaCha8 spreads the seed, so that neighbouring ones are unrelated.
func stream(seed uint64, number int) *rand.Rand {
	var key [32]byte
	for i := range 8 {
		key[i], key[8+i] = byte(seed>>(8*i)), byte(uint64(number)>>(8*i))
	}
	spread := rand.NewChaCha8(key)
	return rand.New(rand.NewPCG(spread.Uint64(), spread.Uint64()))
}

// A run is one call of Sample.
type run struct {
	Options
	*warmup
	method string
	// expected is the least number of draws that each chain is likely to need.
	expected          int
	autoThin, leftHMC bool
	// tightenings counts the shortenings of the step, the last of which came at this rate of divergences.
	tightenings int
	lastRate    float64
}

// prepare starts the chains and warms them up.
func (r *run) prepare() error {
	r.centring = r.newCentring()
	starts, err := r.findStarts()
	if err != nil {
		return err
	}
	r.method = "nuts"
	if r.Step > 0 {
		r.place(unitMetric(r.dim), starts)
		r.round(cmp.Or(r.Warmup, 1000), 0)
		return nil
	}
	r.place(firstMetric(starts, r.dim), starts)
	r.travel()
	if r.refine(int(tune("first", 6))); r.history != nil {
		r.chooseKernel()
	}
	return nil
}
