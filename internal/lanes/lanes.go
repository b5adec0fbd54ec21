// Package lanes lets many small jobs share the lanes of a vectorised density. Each job is plain sequential code
// that asks for a point or a few at a time. Several run as coroutines, and their points are evaluated together.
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

// A Request is a point to evaluate. Its Grad is filled in unless it is nil. Its LogP becomes -Inf where the density is
// not a finite number, and once the context has ended.
type Request struct {
	X, Grad []float64
	LogP    float64
}

// An At answers the requests of one job.
type At struct {
	// All answers some together, which takes no longer than one while there are lanes to spare.
	All func(requests []Request)
	one *[1]Request
}

// NewAt returns one that answers by a function.
func NewAt(all func(requests []Request)) At { return At{all, new([1]Request)} }

// One returns the log density at x, as for a [Request].
func (at At) One(x, grad []float64) float64 {
	at.one[0] = Request{X: x, Grad: grad}
	at.All(at.one[:])
	return at.one[0].LogP
}

// A Pool runs jobs on several threads. What they compute does not depend on how many.
type Pool struct {
	// Together is how many points a job mostly asks for at once, and so how many lanes it gets. It is 1 by default.
	Together int

	ctx         context.Context
	newDensity  func() Density
	workers     []*worker
	crew        fault.Crew
	evaluations atomic.Int64
}

// NewPool returns a pool that calls newDensity once for each thread that it comes to need.
func NewPool(ctx context.Context, newDensity func() Density, threads int) *Pool {
	return &Pool{Together: 1, ctx: ctx, newDensity: newDensity, workers: make([]*worker, max(threads, 1))}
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
	jobsEach := max(vec.Lanes/p.Together, 1)
	workers := p.workers[:min(len(p.workers), (n+jobsEach-1)/jobsEach)]
	for i, w := range workers {
		if w == nil {
			workers[i] = newWorker(p.newDensity())
		}
	}
	// A worker that has run out of jobs leaves its threads to the others.
	var taken, idle atomic.Int64
	threadsEach := func() int { return len(p.workers) / (len(workers) - int(idle.Load())) }
	runJobs := func(at At) {
		for i := int(taken.Add(1)) - 1; i < n; i = int(taken.Add(1)) - 1 {
			job(i, at)
		}
	}
	p.crew.Each(len(workers), len(workers), func(_, i int) {
		p.evaluations.Add(workers[i].serve(p.ctx, jobsEach, runJobs, threadsEach))
		idle.Add(1)
	})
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

// A coroutine runs one job after another.
type coroutine struct {
	resume func() ([]Request, bool)
	// waiting has those of its requests that have not been answered.
	waiting []Request
}

// serve runs so many coroutines until all have ended, and counts their requests.
func (w *worker) serve(ctx context.Context, coroutines int, run func(At), threads func() int) (answered int64) {
	all := make([]coroutine, coroutines)
	for i := range all {
		var stop func()
		all[i].resume, stop = iter.Pull(func(yield func([]Request) bool) {
			run(NewAt(func(requests []Request) {
				if len(requests) > 0 && !yield(requests) {
					refuse(requests)
				}
			}))
		})
		defer stop()
	}
	taken := make([]*Request, 0, vec.Lanes)
	for ctx.Err() == nil {
		taken = take(taken[:0], all)
		if len(taken) == 0 {
			break
		}
		Lend(w.density, threads())
		w.answer(taken)
		answered += int64(len(taken))
	}
	run(NewAt(refuse)) // any jobs that the context has left
	return answered
}

func refuse(requests []Request) {
	for i := range requests {
		requests[i].LogP = math.Inf(-1)
	}
}

// take fills the lanes with requests. A coroutine goes on once all of its own have been answered.
func take(lanes []*Request, all []coroutine) []*Request {
	for i := range all {
		c := &all[i]
		if len(c.waiting) == 0 {
			c.waiting, _ = c.resume()
		}
		for len(c.waiting) > 0 && len(lanes) < vec.Lanes {
			lanes, c.waiting = append(lanes, &c.waiting[0]), c.waiting[1:]
		}
	}
	return lanes
}

func (w *worker) answer(requests []*Request) {
	var points, gradients [vec.Lanes][]float64
	for l := range points {
		// A spare lane repeats another, since its own last point may have been slow to evaluate.
		r := requests[min(l, len(requests)-1)]
		points[l], gradients[l] = r.X[:len(w.unused)], w.unused
		if l < len(requests) && r.Grad != nil {
			gradients[l] = r.Grad[:len(w.unused)]
		}
	}
	vec.Interleave(w.x, &points)
	w.density.Eval(w.x, w.logp, w.grad)
	vec.Deinterleave(&gradients, w.grad)
	for l, r := range requests {
		r.LogP = w.logp[l]
		if !vec.Finite(r.LogP) {
			r.LogP = math.Inf(-1)
		}
	}
}
