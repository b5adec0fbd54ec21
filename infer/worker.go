package infer

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A worker runs packs of chains on a target of its own.
type worker struct {
	target  Target
	plain   Plain    // set while gradients are not needed, if the target can leave them out
	sweeper *sweeper // set for a Discrete target
	dim     int
	whitening
	// cooling is how far the density is taken towards a standard normal, for the evidence.
	cooling float64
	// estimator is set once minibatches are in use, and rngs choose them.
	estimator Estimator
	rngs      [Lanes]*rand.Rand
	// The buffers hold a point in each lane. Those of y are padded to whole blocks.
	x, gradX, y, gradY, logp []float64
	unused                   []float64 // takes the results of lanes without a chain
}

func newWorker(target Target) *worker {
	d := target.Dim()
	n := vec.Padded(d)
	return &worker{
		target: target, sweeper: newSweeper(target), dim: d, logp: vec.Aligned(Lanes), unused: vec.Aligned(n),
		x: vec.Aligned(d * Lanes), gradX: vec.Aligned(d * Lanes), y: vec.Aligned(n * Lanes),
		gradY: vec.Aligned(n * Lanes),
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
		rows[l] = w.unused
		if l < n {
			rows[l] = row(l)
		}
	}
	vec.Deinterleave(&rows, buffer)
}

// loadPoints takes up to eight whitened points to the target's coordinates, in x.
func (w *worker) loadPoints(n int, y func(l int) []float64) {
	load(w.y, n, y)
	w.bendAll()
	w.run(w.toX)
}

// report returns the values to save at the points that were last loaded.
func (w *worker) report(rng *rand.Rand) []float64 {
	if reporter, ok := w.target.(Reporter); ok {
		return reporter.Report(w.x, rng)
	}
	return w.x
}

// evaluate fills in the log densities and gradients of up to eight points.
func (w *worker) evaluate(points []*point) {
	w.loadPoints(len(points), func(l int) []float64 { return points[l].y })
	w.sweeper.hold(len(points), func(l int) []float64 { return points[l].owner.state })
	if w.plain != nil {
		w.plain.LogDensity(w.x, w.logp)
		w.pullAll()
	} else {
		if w.estimator != nil {
			w.estimate(points)
		} else {
			w.target.Eval(w.x, w.logp, w.gradX)
		}
		w.run(w.gradToY)
		w.pullAll()
		w.store(w.gradY, len(points), func(l int) []float64 { return points[l].g })
	}
	for l, p := range points {
		p.logp = w.logp[l]
		if w.cooling > 0 {
			p.temperTowardsNormal(1-w.cooling, w.dim)
		}
		if !vec.Finite(p.logp) {
			p.owner.outside = slices.Grow(p.owner.outside[:0], w.dim)[:w.dim]
			getLane(p.owner.outside, w.x, l)
		}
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

// A single is the job of giving the marked chains one transition each.
type single []bool

func (j single) wants(chain int) bool      { return j[chain] }
func (j single) allows(chain int) bool     { return j[chain] }
func (j single) drew(_ *worker, chain int) { j[chain] = false }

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
			c.pending = c.kernel.advance(c, c.pending)
			if c.pending == nil {
				j.drew(w, first+l)
			}
		}
	}
}
