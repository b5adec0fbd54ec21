package infer

import (
	"errors"
	"math"
	"slices"
)

// Chains try random points near the origin first, and then draws from the prior.
const (
	randomStarts = 10
	startTries   = 100
)

// FindStart returns a point at which a chain could start.
func FindStart(target Target, seed uint64) ([]float64, error) {
	e := &ensemble{dim: target.Dim(), workers: []*worker{newWorker(target)}, chains: []*chain{{rng: stream(seed, 1)}}}
	starts, err := e.findStarts()
	if err != nil {
		return nil, err
	}
	x := make([]float64, e.dim)
	getLane(x, starts[0].x, 0)
	return x, nil
}

// findStarts returns for each pack points at which the density and its gradient are finite.
func (e *ensemble) findStarts() ([]batch, error) {
	starts := make([]batch, (len(e.chains)+Lanes-1)/Lanes)
	valid := make([]bool, len(e.chains))
	e.eachPack(func(w *worker, pack []*chain, first int) {
		starts[first/Lanes] = w.findStarts(pack, valid[first:first+len(pack)], e)
	})
	x, grad := make([]float64, e.dim), make([]float64, e.dim)
	found := slices.Index(valid, true)
	defer e.workers[0].sweeper.holdChains(e.chains) // for whoever evaluates the first starts
	if found < 0 {
		e.workers[0].sweeper.holdChains(e.chains)
		if starter, ok := e.workers[0].target.(Starter); ok {
			getLane(x, starts[0].x, 0)
			return nil, starter.Explain(x)
		}
		return nil, errors.New("found no point to start from: the log density or its gradient is not finite at any that was tried")
	}
	// Where valid points are rare, the chains that found none share one.
	getLane(x, starts[found/Lanes].x, found%Lanes)
	getLane(grad, starts[found/Lanes].grad, found%Lanes)
	for i := range len(starts) * Lanes {
		if i >= len(valid) || !valid[i] {
			setLane(starts[i/Lanes].x, i%Lanes, x)
			setLane(starts[i/Lanes].grad, i%Lanes, grad)
		}
		if i < len(valid) && !valid[i] {
			copy(e.chains[i].state, e.chains[found].state)
		}
	}
	return starts, nil
}

func (w *worker) findStarts(pack []*chain, valid []bool, e *ensemble) batch {
	b := batch{x: make([]float64, len(w.x)), grad: make([]float64, len(w.x))}
	x := make([]float64, w.dim)
	starter, _ := w.target.(Starter)
	for try := 0; try < startTries && slices.Contains(valid, false) && (try == 0 || !e.stop.Load()); try++ {
		for l, c := range pack {
			if valid[l] {
				continue
			}
			for i := range x {
				x[i] = 4*c.rng.Float64() - 2
			}
			if w.sweeper.scatter(c, try); starter != nil {
				starter.Start(x, try >= randomStarts && try%2 == 0, c.rng)
			}
			setLane(b.x, l, x)
			c.gradients++
		}
		w.sweeper.enter(pack, b.x, valid, try, &e.stop)
		w.target.Eval(b.x, w.logp, b.grad)
		for l := range pack {
			getLane(x, b.grad, l)
			valid[l] = finite(w.logp[l]) && (e.gradientFree || !slices.ContainsFunc(x, func(g float64) bool { return !finite(g) }))
		}
	}
	return b
}

// firstMetric takes its scales from the gradients at the starts: for a normal, a unit
// from the mean, the gradient is the precision.
func firstMetric(starts []batch, dim int) *metric {
	m := unitMetric(dim)
	for i := range dim {
		var sizes []float64
		for _, b := range starts {
			for _, g := range b.grad[i*Lanes:][:Lanes] {
				sizes = append(sizes, math.Abs(g))
			}
		}
		slices.Sort(sizes)
		if median := sizes[len(sizes)/2]; median > 1e-100 {
			m.scale[i] = 1 / math.Sqrt(median)
		}
	}
	return m
}
