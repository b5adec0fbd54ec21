package latent

import "github.com/mcl-lang/mcl/ad"

// A Transport writes effects as m(θ) + R(θ) z, with the mean and the root of a normal that is near their density given
// θ (Osmundsen, Kleppe and Liesenfeld 2021). So z is nearly a standard normal, whatever θ is. Both are functions of θ
// alone, so the change of variables is exact however rough the normal is.
type Transport struct {
	// slope is the gradient of the normal's loss by the input u, and diagonal is that of its Hessian.
	u, slope, diagonal ad.Value
	root               Root
	// The effects are base + scale R (z - centre).
	base, scale, centre ad.Value
}

// NewTransport takes the log density of that normal, which is quadratic in the input u. It panics with
// [ad.ErrTooLarge] if too many effects interact.
func NewTransport(logDensity, u ad.Value) Transport {
	const damping = 10 * ridge
	hessian := NewHessian(logDensity.Neg(), u)
	t := Transport{
		u: u, slope: ad.Gradient(logDensity.Neg(), u)[0], diagonal: hessian.diagonal(),
		root: hessian.ridgedRoot(damping), base: ad.Scalar(0).Broadcast(u.Size()), scale: ad.Scalar(1),
	}
	t.centre = t.root.Whiten(t.slopeAt(t.base))
	return t
}

func (t Transport) slopeAt(u ad.Value) ad.Value {
	standIn := []ad.Value{ad.Input(u.Size())} // since u may read the input that it replaces
	return ad.Substitute(ad.Substitute([]ad.Value{t.slope}, []ad.Value{t.u}, standIn), standIn, []ad.Value{u})[0]
}

// Frozen returns one whose factor is that at a typical θ, so that a gradient needs only solves (as Monnahan,
// Kristensen, Thorson and Carpenter 2026 do). The rest still follows θ: the spread of each effect by its own curvature,
// and the mean by one step of Newton's method.
func (t Transport) Frozen(theta, typical []ad.Value) Transport {
	held := ad.Substitute(append(t.root.parts(), t.slope, t.diagonal, t.centre), theta, typical)
	f := Transport{u: t.u, root: t.root.madeOf(held)}
	rest := held[len(held)-3:]
	f.slope, f.diagonal = rest[0], rest[1]
	f.base, f.scale = f.root.Colour(rest[2].Neg()), f.diagonal.Div(t.diagonal).Sqrt()
	f.centre = f.root.Whiten(f.scale.Mul(t.slopeAt(f.base)))
	return f
}

// Effects returns those that z stands for, and terms that add up to the log Jacobian.
func (t Transport) Effects(z ad.Value) (u, logJacobian ad.Value) {
	return t.base.Add(t.scale.Mul(t.root.Colour(z.Sub(t.centre)))), t.scale.Log().Sum().Sub(t.root.HalfLogDet())
}

// Standardised returns the z of the input u.
func (t Transport) Standardised() ad.Value {
	// R⁻¹ is Rᵀ times the Hessian, which makes a difference of slopes.
	moved := t.base.Add(t.u.Sub(t.base).Div(t.scale))
	return t.root.Whiten(t.slopeAt(moved).Sub(t.slopeAt(t.base))).Add(t.centre)
}
