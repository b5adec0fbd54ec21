package latent

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/vec"
)

const (
	// ridge is the least damping. Where rounding would otherwise decide a determinant, as when the steps of a walk
	// shrink to nothing, it makes the loss rise smoothly.
	ridge = 1e-14
	// A mode is sought to a decrement of exact, since the determinant moves with its root. Where rounding stops
	// that, one of rough will do.
	exact, rough = 1e-21, 1e-8

	mostFactorisations = 200
)

// A modeFinder minimises a loss over the effects, by Newton's method.
type modeFinder struct {
	// factor gives half the log determinant, and the parts of the root. newton takes those parts.
	factor, newton *ad.Machine
	parts          int
	// isNormal says that the Hessian does not depend on the effects.
	isNormal bool
}

// A point has some effects, with their loss, Newton's step, and twice what that should gain.
type point struct {
	u, step         []float64
	loss, decrement float64
	// halvings are those that the step to it needed.
	halvings int
}

func newModeFinder(in Integrand, loss ad.Value, h *Hessian) *modeFinder {
	theta, u := in.Theta, in.Effects
	damping, gradient := ad.Input(), ad.Gradient(loss, u)[0]
	root := h.Root(damping)
	given := root.given()
	whitened := given.Whiten(gradient)
	return &modeFinder{
		factor: in.machine(1, []ad.Value{theta, u, damping}, append([]ad.Value{root.HalfLogDet()}, root.parts()...)...),
		newton: in.machine(1, append([]ad.Value{theta, u}, given.parts()...),
			loss, given.Colour(whitened), whitened.Square().Sum()),
		parts:    len(root.parts()),
		isNormal: loss.IsQuadratic(u),
	}
}

// halfLogDet returns that of the last factorisation.
func (f *modeFinder) halfLogDet() float64 { return f.factor.Output(0)[0] }

// lendRoot copies the last root to the inputs of a machine, from the given one on.
func (f *modeFinder) lendRoot(m *ad.Machine, first int) {
	for i := range f.parts {
		copy(m.Input(first+i), f.factor.Output(1+i))
	}
}

func (f *modeFinder) factorise(u []float64, damping float64) (ok bool) {
	copy(f.factor.Input(1), u)
	f.factor.Input(2)[0] = damping
	f.factor.Run()
	return vec.Finite(f.halfLogDet())
}

// factoriseDamped returns the least damping that gives a factor, or 0 if none does.
func (f *modeFinder) factoriseDamped(u []float64) float64 {
	for _, damping := range []float64{ridge, 1e-6, 1e-2, 0.3, 2, 10, 1e3} {
		if f.factorise(u, damping) {
			f.lendRoot(f.newton, 2)
			return damping
		}
	}
	return 0
}

func (f *modeFinder) examine(u []float64) point {
	copy(f.newton.Input(1), u)
	f.newton.Run()
	return point{
		u: u, step: slices.Clone(f.newton.Output(1)), loss: f.newton.Output(0)[0], decrement: f.newton.Output(2)[0],
	}
}

// find returns the mode, and leaves the factor of its Hessian. It fails if there is no strict, smooth one.
func (f *modeFinder) find(theta, start []float64) (mode point, ok bool) {
	copy(f.factor.Input(0), theta)
	copy(f.newton.Input(0), theta)
	at, isAtFloor := point{u: start}, false
	for range mostFactorisations {
		damping := f.factoriseDamped(at.u)
		if damping == 0 {
			break
		}
		halvings := at.halvings
		at = f.examine(at.u)
		at.halvings = halvings
		if !vec.Finite(at.loss + at.decrement) {
			break
		}
		if at.decrement <= exact || isAtFloor {
			return at, damping == ridge && at.decrement <= rough
		}
		before := at.decrement
		at = f.descend(at)
		if f.isNormal {
			return at, damping == ridge && at.decrement <= rough
		}
		isAtFloor = at.decrement == before || before <= rough
	}
	return at, false
}

// descend takes steps with one factor for as long as they shrink quickly.
func (f *modeFinder) descend(at point) point {
	for at.decrement > exact {
		before := at.decrement
		at = f.follow(at)
		if !(at.decrement < before/30) {
			break
		}
	}
	return at
}

// follow halves a step until it gains. Near the mode the loss is too level to tell, and the decrement decides.
// Where a likelihood is saturated, step after step is far too long, so each starts a little longer than the last ended.
func (f *modeFinder) follow(at point) point {
	const mostHalvings, recovery = 60, 3
	rounding := 1e-12 * (1 + math.Abs(at.loss))
	first := max(at.halvings-recovery, 0)
	if math.Ldexp(at.decrement, -first) < 1 { // the trouble is over
		first = 0
	}
	for k := first; k < mostHalvings; k++ {
		share := math.Ldexp(1, -k)
		next := f.examine(floats.AddScaledTo(make([]float64, len(at.u)), at.u, -share, at.step))
		next.halvings = k
		if promised := share * at.decrement; promised < max(100*rounding, rough) {
			if next.decrement < at.decrement {
				return next
			}
			break
		} else if next.loss <= at.loss-promised/100 && vec.Finite(next.loss+next.decrement) {
			return next
		}
	}
	return at
}
