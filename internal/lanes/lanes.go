// Package lanes lets many small jobs share the lanes of a vectorised density. Each job is plain sequential code
// that asks for one point at a time. Eight of them run as coroutines, and their points are evaluated together.
package lanes

import (
	"context"
	"iter"
	"math"
	"sync/atomic"

	"github.com/mcl-lang/mcl/internal/fault"
	"github.com/mcl-lang/mcl/internal/vec"
)

// A Density evaluates a log density and its gradient at [vec.Lanes] points, for one goroutine.
// Coordinate i of point l is x[i*Lanes+l], and so for grad.
type Density interface {
	Dim() int
	Eval(x, logp, grad []float64)
}

// A Threaded density can use several threads for one evaluation.
type Threaded interface {
	SetThreads(threads int)
}

// Lend gives a density so many threads, if it has a use for them.
func Lend(d Density, threads int) {
	if threaded, ok := d.(Threaded); ok {
		threaded.SetThreads(max(threads, 1))
	}
}

// An At returns the log density at x, and fills in grad unless that is nil. Where the density is not a
// finite number, and once the context has ended, it returns -Inf.
type At func(x, grad []float64) float64

// A Pool runs jobs on several threads. What they compute does not depend on how many.
type Pool struct {
	ctx         context.Context
	newDensity  func() Density
	workers     []*worker
	evaluations atomic.Int64
}

// NewPool returns a pool that calls newDensity once for each thread that it comes to need.
func NewPool(ctx context.Context, newDensity func() Density, threads int) *Pool {
	return &Pool{ctx: ctx, newDensity: newDensity, workers: make([]*worker, max(threads, 1))}
}

// Evaluations counts the points that jobs have asked for.
func (p *Pool) Evaluations() int { return int(p.evaluations.Load()) }

// Stopped reports whether the context has ended.
func (p *Pool) Stopped() bool { return p.ctx.Err() != nil }

// Each runs all the jobs that are numbered below n, even if the context has ended.
func (p *Pool) Each(n int, job func(i int, at At)) {
	if n == 0 {
		return
	}
	workers := p.workers[:min(len(p.workers), (n+vec.Lanes-1)/vec.Lanes)]
	for i, w := range workers {
		if w == nil {
			workers[i] = newWorker(p.newDensity())
		}
		Lend(workers[i].density, len(p.workers)/len(workers))
	}
	var taken atomic.Int64
	runJobs := func(at At) {
		for i := int(taken.Add(1)) - 1; i < n; i = int(taken.Add(1)) - 1 {
			job(i, at)
		}
	}
	fault.Parallel(len(workers), func(i int) { p.evaluations.Add(workers[i].serve(p.ctx, runJobs)) })
}

type worker struct {
	density       Density
	x, logp, grad []float64
	unused        []float64 // takes the gradients that nobody wants
}

func newWorker(d Density) *worker {
	size := d.Dim() * vec.Lanes
	return &worker{d, vec.Aligned(size), vec.Aligned(vec.Lanes), vec.Aligned(size), make([]float64, d.Dim())}
}

// A request is a point that a job waits for.
type request struct{ x, grad []float64 }

// serve runs a coroutine in each lane until all have ended, and counts their requests.
func (w *worker) serve(ctx context.Context, run func(At)) (requests int64) {
	var next [vec.Lanes]func() (request, bool)
	for l := range next {
		var stop func()
		next[l], stop = iter.Pull(func(yield func(request) bool) {
			run(func(x, grad []float64) float64 {
				if !yield(request{x, grad}) || !vec.Finite(w.logp[l]) {
					return math.Inf(-1)
				}
				return w.logp[l]
			})
		})
		defer stop()
	}
	for ctx.Err() == nil {
		var points, gradients [vec.Lanes][]float64
		var busy []float64
		for l := range next {
			gradients[l] = w.unused
			if r, waiting := next[l](); waiting {
				points[l], busy = r.x[:len(w.unused)], r.x[:len(w.unused)]
				if r.grad != nil {
					gradients[l] = r.grad[:len(w.unused)]
				}
				requests++
			}
		}
		if busy == nil {
			break
		}
		for l := range points {
			if points[l] == nil { // its last point may have been slow to evaluate
				points[l] = busy
			}
		}
		vec.Interleave(w.x, &points)
		w.density.Eval(w.x, w.logp, w.grad)
		vec.Deinterleave(&gradients, w.grad)
	}
	run(func(_, _ []float64) float64 { return math.Inf(-1) }) // any jobs that the context has left
	return requests
}
