package infer

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// centring holds the k and m of a Centrable target.
type centring struct{ k, m []float64 }

// newCentring returns nil if the target has nothing to centre.
func (set *chainSet) newCentring() *centring {
	target, ok := set.workers[0].target.(Centrable)
	if !ok {
		return nil
	}
	k, m := target.Centring()
	if len(k) == 0 {
		return nil
	}
	return &centring{slices.Clone(k), slices.Clone(m)}
}

// refit fits k and m to the history, and moves it and the chains' positions to the
// new coordinates. Only the history's gradients are brought up to date.
func (c *centring) refit(set *chainSet, history, positions []batch) {
	batches, pulls := slices.Concat(history, positions), make([]Pulls, len(history))
	set.share(len(batches), func(w *worker, i int) {
		copy(w.sweeper.held(), batches[i].state)
		shown := w.target.(Centrable).Uncentre(batches[i].x, batches[i].grad)
		if i < len(history) {
			pulls[i] = Pulls{slices.Clone(shown.Value), slices.Clone(shown.Pull), slices.Clone(shown.Scale)}
		}
	})
	const chunk = 32
	set.share((len(c.k)+chunk-1)/chunk, func(_ *worker, part int) {
		points := make([]centredPoint, len(pulls)*Lanes)
		for j := part * chunk; j < min((part+1)*chunk, len(c.k)); j++ {
			for n := range points {
				of, at := &pulls[n/Lanes], j*Lanes+n%Lanes
				points[n] = newCentredPoint(of.Value[at], of.Pull[at], of.Scale[at], c.k[j])
			}
			if k, m := fitObservation(points); vec.Finite(k + m) {
				c.k[j], c.m[j] = k, m
			}
		}
	})
	c.install(set.workers)
	set.share(len(batches), func(w *worker, i int) {
		copy(w.sweeper.held(), batches[i].state)
		w.target.(Centrable).Centre(batches[i].x)
		if i < len(history) {
			w.target.Eval(history[i].x, w.logp, history[i].grad)
		}
	})
	set.chains[0].gradients += len(history) * Lanes
}

// install gives the workers' targets the centring, if there is one.
func (c *centring) install(workers []*worker) {
	for i := 0; c != nil && i < len(workers); i++ {
		workers[i].target.(Centrable).SetCentring(c.k, c.m)
	}
}

// A centredPoint is one value at one point.
type centredPoint struct {
	x, pull, scale float64
	weight         float64 // its variance, given the other parameters
}

func newCentredPoint(x, pull, scale, k float64) centredPoint {
	if scale == 0 {
		return centredPoint{x, pull, 0, 1}
	}
	return centredPoint{x, pull, math.Abs(scale), scale * scale / (1 + scale*k*scale*k)}
}

// fitObservation returns the k and m under which z is nearest to a standard normal,
// in Fisher divergence. That is the weighted mean square of pull - k² (m - x).
func fitObservation(points []centredPoint) (k, m float64) {
	var total, x, pull, scale float64
	for _, s := range points {
		total += s.weight
		x += s.weight * (s.x - points[0].x)
		pull += s.weight * s.pull
		scale += s.weight * s.scale
	}
	x, pull, scale = points[0].x+x/total, pull/total, scale/total
	var xx, xp, pp float64
	for _, s := range points {
		dx, dp := s.x-x, s.pull-pull
		xx, xp, pp = xx+s.weight*dx*dx, xp+s.weight*dx*dp, pp+s.weight*dp*dp
	}
	// At a typical scale, the best k² is a root of scale² k⁴ + 2 k² = q.
	q := (scale*scale*pp - 2*xp) / xx
	precision := q / (1 + math.Sqrt(1+scale*scale*q))
	// Where nothing is known of a value, a vague observation still keeps the effects from being singular.
	const vague = 1e-6
	if least := vague * total / xx; !(precision > least) {
		return math.Sqrt(least), x
	}
	return math.Sqrt(precision), x + pull/precision
}
