package infer

import (
	"errors"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// A chain starts from the best of a few random points, since the worst can lie absurdly low.
const (
	candidates = 4
	startTries = 100
	absurd     = -1e15 // a log density that is worth more tries
)

// FindStart returns a point at which a chain could start.
func FindStart(target Target, seed uint64) ([]float64, error) {
	set := &chainSet{dim: target.Dim(), workers: []*worker{newWorker(target)}, chains: []*chain{{rng: stream(seed, 1)}}}
	starts, err := set.findStarts()
	if err != nil {
		return nil, err
	}
	x := make([]float64, set.dim)
	getLane(x, starts[0].x, 0)
	return x, nil
}

// findStarts returns for each pack points at which the density and its gradient are finite.
func (set *chainSet) findStarts() ([]batch, error) {
	starts := make([]batch, (len(set.chains)+Lanes-1)/Lanes)
	valid := make([]bool, len(set.chains))
	set.eachPack(func(w *worker, pack []*chain, first int) {
		starts[first/Lanes] = w.findStarts(pack, valid[first:first+len(pack)], set)
	})
	x, grad := make([]float64, set.dim), make([]float64, set.dim)
	found := slices.Index(valid, true)
	defer set.workers[0].sweeper.holdChains(set.chains) // for whoever evaluates the first starts
	if found < 0 {
		set.workers[0].sweeper.holdChains(set.chains)
		if starter, ok := set.workers[0].target.(Starter); ok {
			getLane(x, starts[0].x, 0)
			return nil, starter.Explain(x)
		}
		return nil, errors.New(
			"found no point to start from: the log density or its gradient is not finite at any that was tried")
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
			copy(set.chains[i].state, set.chains[found].state)
		}
	}
	return starts, nil
}

func (w *worker) findStarts(pack []*chain, valid []bool, set *chainSet) batch {
	best := batch{x: make([]float64, len(w.x)), grad: make([]float64, len(w.x))}
	var bestLogp [Lanes]float64
	x, grad := make([]float64, w.dim), make([]float64, w.dim)
	starter, _ := w.target.(Starter)
	least := candidates
	if w.sweeper != nil {
		least = 1 // sites are drawn in place
	}
	looking := slices.Repeat([]bool{true}, len(pack))
	for try := 0; try < startTries && slices.Contains(looking, true) && (try == 0 || !set.stop.Load()); try++ {
		for l, c := range pack {
			if !looking[l] {
				continue
			}
			for i := range x {
				x[i] = radius(try) * (2*c.rng.Float64() - 1)
			}
			w.sweeper.scatter(c, try)
			if starter != nil {
				starter.Start(x, try, c.rng)
			}
			setLane(w.x, l, x)
			c.gradients++
		}
		w.sweeper.enter(pack, w.x, valid, try, &set.stop)
		w.target.Eval(w.x, w.logp, w.gradX)
		for l := range pack {
			getLane(x, w.x, l)
			getLane(grad, w.gradX, l)
			badGradient := slices.ContainsFunc(grad, func(g float64) bool { return !vec.Finite(g) })
			usable := vec.Finite(w.logp[l]) && (set.gradientFree || !badGradient)
			if !valid[l] || looking[l] && usable && w.logp[l] > bestLogp[l] {
				setLane(best.x, l, x)
				setLane(best.grad, l, grad)
				valid[l], bestLogp[l] = usable, w.logp[l]
			}
			looking[l] = try+1 < least || !valid[l] || bestLogp[l] < absurd && try < 5*(least-1)
		}
	}
	return best
}

// radius bounds the coordinates of a random point. Once the first tries have failed, some close in on the origin,
// where a predictor in large units or an explosive series does no harm, and some reach out for a support that is far
// away.
func radius(try int) float64 {
	switch round := try / 4; try % 4 {
	case 0:
		return 2 * math.Pow(0.03, float64(round%7))
	case 2:
		return 2 + float64(round)
	}
	return 2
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
