package infer

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/mcl-lang/mcl/infer/search"
	"github.com/mcl-lang/mcl/internal/fault"
	"github.com/mcl-lang/mcl/internal/lanes"
	"github.com/mcl-lang/mcl/internal/vec"
)

// A chainSet is all the chains of a run, with the workers that run them.
type chainSet struct {
	dim     int
	chains  []*chain
	workers []*worker
	threads int // for all the workers together
	crew    fault.Crew
	metric  *metric
	survey  *search.Map
	stop    atomic.Bool
	// alone keeps the work on one thread, while it comes in pieces too small to wake another for.
	alone bool
	// gradientFree says that the chains' gradients are not kept up to date.
	gradientFree bool
	// turns is set if the chains move group by group.
	turns *turns
	// journal is set if the run keeps a checkpoint.
	journal *journal
}

func newChainSet(ctx context.Context, first Target, newTarget func() Target, options *Options) (*chainSet, error) {
	set := &chainSet{dim: first.Dim(), workers: []*worker{newWorker(first)}, threads: options.Threads}
	for len(set.workers) < min(options.Threads, (options.Chains+Lanes-1)/Lanes) {
		set.workers = append(set.workers, newWorker(newTarget()))
	}
	for i := range options.Chains {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		c := &chain{dim: set.dim, source: source(options.Seed, i+1), kernel: &nuts{}}
		c.rng = rand.New(c.source)
		c.at, c.dynamics = c.newPoint(), dynamics{step: cmp.Or(options.Step, firstStep), maxDepth: maxDepth}
		set.chains = append(set.chains, c)
	}
	return set, nil
}

// watch makes the chains stop when ctx ends, until the returned function is called.
func (set *chainSet) watch(ctx context.Context) func() bool {
	set.stop.Store(ctx.Err() != nil)
	return context.AfterFunc(ctx, func() { set.stop.Store(true) })
}

// share calls f for the numbers below n, spread over the workers.
func (set *chainSet) share(n int, f func(w *worker, i int)) {
	workers := min(len(set.workers), n)
	if set.alone {
		workers = 1
	}
	for _, w := range set.workers[:workers] {
		lanes.Lend(w.target, set.threads/workers)
	}
	set.crew.Each(workers, n, func(worker, i int) { f(set.workers[worker], i) })
}

// eachPack calls f for every eight chains, with the number of the first.
func (set *chainSet) eachPack(f func(w *worker, pack []*chain, first int)) {
	set.share((len(set.chains)+Lanes-1)/Lanes, func(w *worker, i int) {
		f(w, set.chains[i*Lanes:min((i+1)*Lanes, len(set.chains))], i*Lanes)
	})
}

func (set *chainSet) drive(j job) {
	if set.turns != nil {
		set.turns.drive(set, j)
	} else {
		set.driveAll(j)
	}
}

func (set *chainSet) driveAll(j job) {
	set.eachPack(func(w *worker, pack []*chain, first int) {
		if w.sweeper != nil {
			w.driveSweeping(pack, first, j, set)
		} else {
			w.drive(pack, first, j, &set.stop)
		}
	})
}

// abandon drops the transitions that are under way, before a change of tuning.
func (set *chainSet) abandon() {
	for _, c := range set.chains {
		if c.pending != nil {
			c.release(c.pending)
			c.pending = nil
		}
	}
}

// positions returns where each pack is, in the target's coordinates.
func (set *chainSet) positions() []batch {
	batches := make([]batch, (len(set.chains)+Lanes-1)/Lanes)
	for i := range batches {
		pack := set.chains[i*Lanes : min((i+1)*Lanes, len(set.chains))]
		set.workers[0].sweeper.holdChains(pack)
		batches[i] = set.workers[0].unwhiten(len(pack), func(l int) (y, g []float64) {
			return pack[l].at.y, pack[l].at.g
		})
	}
	return batches
}

// unwhiten returns up to eight points as a batch, with any sites that the target holds.
func (w *worker) unwhiten(n int, at func(l int) (y, g []float64)) batch {
	w.loadPoints(n, func(l int) []float64 { y, _ := at(l); return y })
	load(w.gradY, n, func(l int) []float64 { _, g := at(l); return g })
	w.run(w.gradToX)
	b := batch{vec.Aligned(len(w.x)), vec.Aligned(len(w.x)), slices.Clone(w.sweeper.held())}
	copy(b.x, w.x)
	copy(b.grad, w.gradX)
	return b
}

// place changes the metric, and puts the packs at the given positions.
func (set *chainSet) place(m *metric, positions []batch) {
	set.abandon()
	set.metric = m
	bind := m.binder()
	for _, w := range set.workers {
		w.whitening = bind(w.x, w.y, w.gradX, w.gradY)
		w.warps = m.warps
	}
	set.eachPack(func(w *worker, pack []*chain, first int) {
		copy(w.x, positions[first/Lanes].x)
		w.run(w.toY)
		for _, warp := range m.warps {
			for l, v := range w.y[warp.coordinate*Lanes:][:Lanes] {
				w.y[warp.coordinate*Lanes+l] = warp.unbend(v)
			}
		}
		w.store(w.y, len(pack), func(l int) []float64 { return pack[l].at.y })
		w.reevaluate(pack)
	})
}

// reevaluate brings the chains' densities and gradients up to date.
func (set *chainSet) reevaluate() {
	set.eachPack(func(w *worker, pack []*chain, _ int) { w.reevaluate(pack) })
}

func (w *worker) reevaluate(pack []*chain) {
	var points []*point
	for _, c := range pack {
		points = append(points, c.at)
		c.gradients++
	}
	w.evaluate(points)
}

func (set *chainSet) gradients() (total int) {
	for _, c := range set.chains {
		total += c.gradients
	}
	return total
}

func (set *chainSet) setStep(step float64) {
	set.abandon()
	for _, c := range set.chains {
		c.step = step
	}
}

func (set *chainSet) setKernel(newKernel func() kernel) {
	set.abandon()
	for _, c := range set.chains {
		c.kernel = newKernel()
	}
}

// setSplit chooses the integrator, and keeps each step within what that can take.
func (set *chainSet) setSplit(split bool) {
	for _, c := range set.chains {
		c.split = split
		c.step = min(c.step, c.longestStep())
	}
}

func (set *chainSet) setMaxDepth(depth int) {
	for _, c := range set.chains {
		c.maxDepth = min(depth, maxDepth)
	}
}

func (set *chainSet) logps() []float64 {
	logps := make([]float64, len(set.chains))
	for i, c := range set.chains {
		logps[i] = c.at.logp
	}
	return logps
}

// drawsFor returns how many draws of each chain give at least so many points.
func (set *chainSet) drawsFor(points int) int {
	return (points + len(set.chains) - 1) / len(set.chains)
}

// pairDraws is that of the targets that are a [Pairing]. The lanes of a report are neighbouring draws of one chain.
func (set *chainSet) pairDraws() {
	for _, w := range set.workers {
		if target, ok := w.target.(Pairing); ok {
			target.PairDraws()
		}
	}
}

// hasSweeps reports whether the target is a [Discrete].
func (set *chainSet) hasSweeps() bool { return set.workers[0].sweeper != nil }

// stepCost returns the rough time of one step of one chain, in nanoseconds.
func (set *chainSet) stepCost() float64 {
	gradient := 1000.0
	if target, ok := set.workers[0].target.(Costed); ok {
		gradient = target.Cost()
	}
	return gradient + 60 + 4*float64(set.dim)
}
