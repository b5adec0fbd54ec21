package infer

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A worker runs packs of chains on a target of its own.
type worker struct {
	target Target
	dim    int
	whitening
	// The buffers hold a point in each lane. Those of y are padded to whole blocks.
	x, gradX, y, gradY, logp []float64
	unused                   []float64 // takes the results of lanes without a chain
}

func newWorker(target Target) *worker {
	d := target.Dim()
	n := vec.Padded(d)
	return &worker{
		target: target, dim: d, logp: vec.Aligned(Lanes), unused: vec.Aligned(n),
		x: vec.Aligned(d * Lanes), gradX: vec.Aligned(d * Lanes), y: vec.Aligned(n * Lanes), gradY: vec.Aligned(n * Lanes),
	}
}

func (w *worker) run(calls []vec.Call) { vec.Run(calls, 0, w.dim) }

// load puts up to eight vectors into the lanes of a buffer. Other lanes repeat the first,
// since an arbitrary point could be slow to evaluate.
func load(buffer []float64, n int, row func(l int) []float64) {
	var rows [Lanes][]float64
	for l := range rows {
		if l < n {
			rows[l] = row(l)
		} else {
			rows[l] = rows[0]
		}
	}
	vec.Interleave(buffer, &rows)
}

func (w *worker) store(buffer []float64, n int, row func(l int) []float64) {
	var rows [Lanes][]float64
	for l := range rows {
		if rows[l] = w.unused; l < n {
			rows[l] = row(l)
		}
	}
	vec.Deinterleave(&rows, buffer)
}

// evaluate fills in the log densities and gradients of up to eight points.
func (w *worker) evaluate(points []*point) {
	load(w.y, len(points), func(l int) []float64 { return points[l].y })
	w.run(w.toX)
	w.target.Eval(w.x, w.logp, w.gradX)
	w.run(w.gradToY)
	w.store(w.gradY, len(points), func(l int) []float64 { return points[l].g })
	for l, p := range points {
		p.logp = w.logp[l]
	}
}

// A job says how long a pack runs, and what becomes of its draws. It knows chains by their number.
type job interface {
	// drew is called after each transition.
	drew(w *worker, chain int)
	// wants reports whether the pack must go on for this chain's sake, and allows
	// whether the chain may go on while others must.
	wants(chain int) bool
	allows(chain int) bool
}

// drive advances a pack, whose first chain has the given number, until the job wants no more.
func (w *worker) drive(pack []*chain, first int, j job, stop *atomic.Bool) {
	var points [Lanes]*point
	var lanes [Lanes]int
	for !stop.Load() {
		n, wanted := 0, false
		for l, c := range pack {
			if c.pending == nil && j.allows(first+l) {
				c.start()
			}
			if c.pending != nil {
				points[n], lanes[n], n = c.pending, l, n+1
				wanted = wanted || j.wants(first+l)
			}
		}
		if !wanted {
			return
		}
		w.evaluate(points[:n])
		for _, l := range lanes[:n] {
			c := pack[l]
			c.gradients++
			if c.pending = c.kernel.advance(c, c.pending); c.pending == nil {
				j.drew(w, first+l)
			}
		}
	}
}

// An ensemble is all the chains of a run, with the workers that run them.
type ensemble struct {
	dim     int
	chains  []*chain
	workers []*worker
	metric  *metric
	stop    atomic.Bool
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
	done.Add(n)
	work := func(w *worker) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			f(w, i)
			done.Done()
		}
	}
	// A goroutine that wakes too late finds nothing left, and is not waited for.
	for _, w := range e.workers[1:min(len(e.workers), max(n, 1))] {
		go work(w)
	}
	work(e.workers[0])
	done.Wait()
}

// eachPack calls f for every eight chains, with the number of the first.
func (e *ensemble) eachPack(f func(w *worker, pack []*chain, first int)) {
	e.share((len(e.chains)+Lanes-1)/Lanes, func(w *worker, i int) {
		f(w, e.chains[i*Lanes:min((i+1)*Lanes, len(e.chains))], i*Lanes)
	})
}

func (e *ensemble) drive(j job) {
	e.eachPack(func(w *worker, pack []*chain, first int) { w.drive(pack, first, j, &e.stop) })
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
		batches[i] = e.workers[0].unwhiten(len(pack), func(l int) (y, g []float64) { return pack[l].at.y, pack[l].at.g })
	}
	return batches
}

// unwhiten returns up to eight points as a batch.
func (w *worker) unwhiten(n int, at func(l int) (y, g []float64)) batch {
	load(w.y, n, func(l int) []float64 { y, _ := at(l); return y })
	load(w.gradY, n, func(l int) []float64 { _, g := at(l); return g })
	w.run(w.toX)
	w.run(w.gradToX)
	b := batch{vec.Aligned(len(w.x)), vec.Aligned(len(w.x))}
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
	}
	e.eachPack(func(w *worker, pack []*chain, first int) {
		copy(w.x, positions[first/Lanes].x)
		w.run(w.toY)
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
