package infer

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/vec"
)

// centring holds the k and m of a Centrable target.
type centring struct {
	coordinates []int
	k, m        []float64
}

// newCentring returns nil if the target has nothing to centre.
func (set *chainSet) newCentring() *centring {
	target, ok := set.workers[0].target.(Centrable)
	if !ok || len(target.Centred()) == 0 {
		return nil
	}
	n := len(target.Centred())
	return &centring{target.Centred(), make([]float64, n), make([]float64, n)}
}

// A priorBatch is a batch with the prior of each centred coordinate.
type priorBatch struct {
	batch
	loc, scale, score []float64
}

// refit fits k and m to the history, and moves it and the chains' positions to the
// new coordinates. Only the history's gradients are brought up to date.
func (c *centring) refit(set *chainSet, history, positions []batch) {
	batches := slices.Concat(history, positions)
	all := make([]priorBatch, len(batches))
	set.share(len(all), func(w *worker, i int) {
		copy(w.sweeper.held(), batches[i].state)
		loc, scale, score := w.target.(Centrable).PriorForms(batches[i].x)
		all[i] = priorBatch{batches[i], slices.Clone(loc), slices.Clone(scale), slices.Clone(score)}
	})
	const chunk = 32
	set.share((len(c.coordinates)+chunk-1)/chunk, func(_ *worker, part int) {
		points := make([]centredPoint, len(all)*Lanes)
		for j := part * chunk; j < min((part+1)*chunk, len(c.coordinates)); j++ {
			c.refitOne(j, all, points, len(history)*Lanes)
		}
	})
	c.install(set.workers)
	set.share(len(history), func(w *worker, i int) {
		copy(w.sweeper.held(), history[i].state)
		w.target.Eval(history[i].x, w.logp, history[i].grad)
	})
	set.chains[0].gradients += len(history) * Lanes
}

// install gives the workers' targets the centring, if there is one.
func (c *centring) install(workers []*worker) {
	for i := 0; c != nil && i < len(workers); i++ {
		workers[i].target.(Centrable).SetCentring(c.k, c.m)
	}
}

// apply moves points to the present coordinates, from those in which every k is 0.
func (c *centring) apply(w *worker, batches []batch) {
	if c == nil {
		return
	}
	target, zeros := w.target.(Centrable), make([]float64, len(c.k))
	target.SetCentring(zeros, zeros)
	defer target.SetCentring(c.k, c.m)
	for _, b := range batches {
		loc, scale, _ := target.PriorForms(b.x)
		for own := range loc {
			z := &b.x[c.coordinates[own/Lanes]*Lanes+own%Lanes]
			shift, rho := c.affine(own/Lanes, loc[own], scale[own])
			*z = (*z - shift) / rho
		}
	}
}

// affine returns the terms of u = shift + ρ z.
func (c *centring) affine(j int, loc, scale float64) (shift, rho float64) {
	t := c.k[j] * scale
	rho = 1 / math.Sqrt(1+t*t)
	return rho * rho * t * c.k[j] * (c.m[j] - loc), rho
}

// A centredPoint is one centred coordinate at one point.
type centredPoint struct {
	u, x, scale float64
	pull        float64 // the derivative by x of all but its prior
	weight      float64 // (ρ scale)²
}

// refitOne fits coordinate j to the first known points, and moves all of them.
func (c *centring) refitOne(j int, all []priorBatch, points []centredPoint, known int) {
	i := c.coordinates[j]
	for n := range points {
		b, own, at := &all[n/Lanes], j*Lanes+n%Lanes, i*Lanes+n%Lanes
		shift, rho := c.affine(j, b.loc[own], b.scale[own])
		u, scale := shift+rho*b.x[at], b.scale[own]
		points[n] = centredPoint{
			u, b.loc[own] + scale*u, scale, (b.grad[at]/rho - b.score[own]) / scale, rho * rho * scale * scale,
		}
	}
	c.k[j], c.m[j] = fitObservation(points[:known])
	for n, s := range points {
		b := &all[n/Lanes]
		shift, rho := c.affine(j, b.loc[j*Lanes+n%Lanes], s.scale)
		b.x[i*Lanes+n%Lanes] = (s.u - shift) / rho
	}
}

// fitObservation returns the k and m under which z is nearest to a standard normal,
// in Fisher divergence. That is the mean square of ρ scale (pull - k² (m - x)).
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
	m = x + pull/precision
	if !vec.Finite(m) || !vec.Finite(precision) || precision <= 0 {
		return 0, 0
	}
	return math.Sqrt(precision), m
}
