package infer

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// findsJump looks for a step in the density among some starts, then around the heaviest peak, and then far from it.
func (w *warmup) findsJump(starts batch) bool {
	const widening = 3
	worker, survey := w.set.workers[0], w.set.survey
	points := make([][]float64, 2*Lanes)
	for i := range points {
		points[i] = make([]float64, w.set.dim)
		if i < Lanes && survey.Peaks != nil {
			survey.Peaks[0].Draw(points[i], widening, w.rng)
		} else {
			survey.Scatter(points[i], 0, w.rng)
		}
	}
	batches := batchesOf(points)
	for _, b := range batches {
		worker.fromMap(b.x)
	}
	return worker.jumps(starts) || slices.ContainsFunc(batches, worker.jumps)
}

// jumps looks for a step in the density between each of eight points and the next. It
// halves each segment again and again, keeping the half where the slopes explain the least.
func (w *worker) jumps(starts batch) bool {
	type end struct{ x, grad, logp []float64 }
	at := func(x []float64) end {
		e := end{x, make([]float64, len(x)), make([]float64, Lanes)}
		w.target.Eval(e.x, e.logp, e.grad)
		return e
	}
	unexplained := func(a, b end, l int) float64 {
		miss := b.logp[l] - a.logp[l]
		for i := l; i < len(a.x); i += Lanes {
			miss -= (a.grad[i] + b.grad[i]) / 2 * (b.x[i] - a.x[i])
		}
		return math.Abs(miss)
	}
	next := make([]float64, len(starts.x))
	for i := range next {
		next[i] = starts.x[i-i%Lanes+(i+1)%Lanes]
	}
	a, b := at(slices.Clone(starts.x)), at(next)
	for range 36 {
		between := make([]float64, len(next))
		vec.Combine(between, 0.5, a.x, 0.5, b.x)
		middle := at(between)
		for l := range Lanes {
			moved := a
			if unexplained(a, middle, l) > unexplained(middle, b, l) {
				moved = b
			}
			moved.logp[l] = middle.logp[l]
			for i := l; i < len(between); i += Lanes {
				moved.x[i], moved.grad[i] = middle.x[i], middle.grad[i]
			}
		}
	}
	for l := range Lanes {
		if miss := unexplained(a, b, l); vec.Finite(miss) && miss > 1e-3+1e-9*math.Abs(a.logp[l]) {
			return true
		}
	}
	return false
}
