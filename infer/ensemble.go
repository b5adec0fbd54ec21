package infer

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mcl-lang/mcl/internal/fault"
	"github.com/mcl-lang/mcl/internal/vec"
)

// An ensemble is all the chains of a run, with the workers that run them.
type ensemble struct {
	dim     int
	chains  []*chain
	workers []*worker
	metric  *metric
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

func newEnsemble(ctx context.Context, first Target, newTarget func() Target, options Options) (*ensemble, error) {
	e := &ensemble{dim: first.Dim(), workers: []*worker{newWorker(first)}}
	for len(e.workers) < min(options.Threads, (options.Chains+Lanes-1)/Lanes) {
		e.workers = append(e.workers, newWorker(newTarget()))
	}
	for i := range options.Chains {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		c := &chain{dim: e.dim, source: source(options.Seed, i+1), kernel: &nuts{}}
		c.rng = rand.New(c.source)
		c.at, c.dynamics = c.newPoint(), dynamics{step: cmp.Or(options.Step, 0.3), maxDepth: maxDepth}
		e.chains = append(e.chains, c)
	}
	return e, nil
}

// watch makes the ensemble stop when ctx ends, until the returned function is called.
func (e *ensemble) watch(ctx context.Context) func() bool {
	e.stop.Store(ctx.Err() != nil)
	return context.AfterFunc(ctx, func() { e.stop.Store(true) })
}

// share calls f for the numbers below n, spread over the workers.
func (e *ensemble) share(n int, f func(w *worker, i int)) {
	var next atomic.Int64
	var done sync.WaitGroup
	var relay fault.Relay
	done.Add(n)
	work := func(w *worker) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			relay.Do(func() { f(w, i) })
			done.Done()
		}
	}
	// A goroutine that wakes too late finds nothing left, and is not waited for.
	for i := 1; i < min(len(e.workers), n) && !e.alone; i++ {
		go work(e.workers[i])
	}
	work(e.workers[0])
	done.Wait()
	relay.Raise()
}

// eachPack calls f for every eight chains, with the number of the first.
func (e *ensemble) eachPack(f func(w *worker, pack []*chain, first int)) {
	e.share((len(e.chains)+Lanes-1)/Lanes, func(w *worker, i int) {
		f(w, e.chains[i*Lanes:min((i+1)*Lanes, len(e.chains))], i*Lanes)
	})
}

func (e *ensemble) drive(j job) {
	if e.turns != nil {
		e.turns.drive(e, j)
	} else {
		e.driveAll(j)
	}
}

func (e *ensemble) driveAll(j job) {
	e.eachPack(func(w *worker, pack []*chain, first int) {
		if w.sweeper != nil {
			w.driveSweeping(pack, first, j, e)
		} else {
			w.drive(pack, first, j, &e.stop)
		}
	})
}

// abandon drops the transitions that are under way, before a change of tuning.
func (e *ensemble) abandon() {
	for _, c := range e.chains {
		if c.pending != nil {
			c.release(c.pending)
			c.pending = nil
		}
	}
}

// positions returns where each pack is, in the target's coordinates.
func (e *ensemble) positions() []batch {
	batches := make([]batch, (len(e.chains)+Lanes-1)/Lanes)
	for i := range batches {
		pack := e.chains[i*Lanes : min((i+1)*Lanes, len(e.chains))]
		e.workers[0].sweeper.holdChains(pack)
		batches[i] = e.workers[0].unwhiten(len(pack), func(l int) (y, g []float64) { return pack[l].at.y, pack[l].at.g })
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
func (e *ensemble) place(m *metric, positions []batch) {
	e.abandon()
	e.metric = m
	bind := m.binder()
	for _, w := range e.workers {
		w.whitening = bind(w.x, w.y, w.gradX, w.gradY)
		w.warps = m.warps
	}
	e.eachPack(func(w *worker, pack []*chain, first int) {
		copy(w.x, positions[first/Lanes].x)
		w.run(w.toY)
		for _, warp := range m.warps {
			for l, v := range w.y[warp.coordinate*Lanes:][:Lanes] {
				w.y[warp.coordinate*Lanes+l] = warp.unbend(v)
			}
		}
		w.store(w.y, len(pack), func(l int) []float64 { return pack[l].at.y })
		var points []*point
		for _, c := range pack {
			points = append(points, c.at)
			c.gradients++
		}
		w.evaluate(points)
	})
}

func (e *ensemble) gradients() (total int) {
	for _, c := range e.chains {
		total += c.gradients
	}
	return total
}

func (e *ensemble) setStep(step float64) {
	e.abandon()
	for _, c := range e.chains {
		c.step = step
	}
}

func (e *ensemble) setKernel(newKernel func() kernel) {
	e.abandon()
	for _, c := range e.chains {
		c.kernel = newKernel()
	}
}
