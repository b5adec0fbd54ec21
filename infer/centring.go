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
func (e *ensemble) newCentring() *centring {
	target, ok := e.workers[0].target.(Centrable)
	if !ok || len(target.Centred()) == 0 {
		return nil
	}
	n := len(target.Centred())
	return &centring{target.Centred(), make([]float64, n), make([]float64, n)}
}

// A framed is a batch with the prior of each centred coordinate.
type framed struct {
	batch
	loc, scale, score []float64
}

// refit fits k and m to the history, and moves it and the chains' positions to the
// new coordinates. Only the history's gradients are brought up to date.
func (c *centring) refit(e *ensemble, history, positions []batch) {
	batches := slices.Concat(history, positions)
	all := make([]framed, len(batches))
	e.share(len(all), func(w *worker, i int) {
		copy(w.sweeper.held(), batches[i].state)
		loc, scale, score := w.target.(Centrable).Frames(batches[i].x)
		all[i] = framed{batches[i], slices.Clone(loc), slices.Clone(scale), slices.Clone(score)}
	})
	const chunk = 32
	e.share((len(c.coordinates)+chunk-1)/chunk, func(_ *worker, part int) {
		u := make([]float64, len(all)*Lanes)
		x, pull := make([]float64, len(history)*Lanes), make([]float64, len(history)*Lanes)
		for j := part * chunk; j < min((part+1)*chunk, len(c.coordinates)); j++ {
			c.refitOne(j, all, u, x, pull)
		}
	})
	for _, w := range e.workers {
		w.target.(Centrable).SetCentring(c.k, c.m)
	}
	e.share(len(history), func(w *worker, i int) {
		copy(w.sweeper.held(), history[i].state)
		w.target.Eval(history[i].x, w.logp, history[i].grad)
	})
	e.chains[0].gradients += len(history) * Lanes
}

// affine returns the terms of u = shift + ρ z.
func (c *centring) affine(j int, loc, scale float64) (shift, rho float64) {
	t := c.k[j] * scale
	rho = 1 / math.Sqrt(1+t*t)
	return rho * rho * t * c.k[j] * (c.m[j] - loc), rho
}

// refitOne finds the k and m under which z is nearest to a standard normal, in Fisher divergence. That
// is the mean square of ρ scale (pull - k² (m - x)), where the pull on x is that of all but its prior.
func (c *centring) refitOne(j int, all []framed, u, x, pull []float64) {
	i, s := c.coordinates[j], 0.0
	for n := range u {
		f, own, at := &all[n/Lanes], j*Lanes+n%Lanes, i*Lanes+n%Lanes
		shift, rho := c.affine(j, f.loc[own], f.scale[own])
		if u[n] = shift + rho*f.x[at]; n < len(x) {
			x[n], pull[n] = f.loc[own]+f.scale[own]*u[n], (f.grad[at]/rho-f.score[own])/f.scale[own]
			s += f.scale[own] / float64(len(x))
		}
	}
	meanX, sdX := centre(x)
	meanPull, sdPull := centre(pull)
	// At a typical scale s, the best k² is a root of s² k⁴ + 2 k² = q.
	q := (s*s*sdPull*sdPull - 2*vec.Dot(x, pull)/float64(len(x))) / (sdX * sdX)
	precision := q / (1 + math.Sqrt(1+s*s*q))
	if m := meanX + meanPull/precision; finite(m) && finite(precision) && precision > 0 {
		c.k[j], c.m[j] = math.Sqrt(precision), m
	} else {
		c.k[j], c.m[j] = 0, 0
	}
	for n := range u {
		f, own := &all[n/Lanes], j*Lanes+n%Lanes
		shift, rho := c.affine(j, f.loc[own], f.scale[own])
		f.x[i*Lanes+n%Lanes] = (u[n] - shift) / rho
	}
}
