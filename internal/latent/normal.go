package latent

import (
	"math"

	"github.com/mcl-lang/mcl/ad"
)

// A Normal is a density that is exactly normal in its effects, taken apart as graphs of its other inputs.
type Normal struct {
	// LogIntegral is that over the effects.
	LogIntegral ad.Value
	// Shortfall is 0, unless some effects are so nearly collinear that rounding decides the integral. It is then about
	// the most by which that is too low, for effects in units of their priors.
	Shortfall ad.Value

	mean ad.Value
	root Root
}

// NewNormal takes a log density that is quadratic in the input u. It panics with [ad.ErrTooLarge] if too many effects
// interact.
func NewNormal(logDensity, u ad.Value) Normal {
	loss, origin := logDensity.Neg(), []ad.Value{ad.Scalar(0).Broadcast(u.Size())}
	h := NewHessian(loss, u)
	root := h.ridgedRoot(ridge)
	slope := ad.Substitute(ad.Gradient(loss, u), []ad.Value{u}, origin)[0]
	// The loss is level at the mean, so its derivative need not follow that.
	mean := root.Colour(root.Whiten(slope)).Neg().Detach()
	atMean := ad.Substitute([]ad.Value{logDensity}, []ad.Value{u}, []ad.Value{mean})[0]
	const mostRounding = 1e-3
	pivots := root.pivots()
	isRounded := pivots.Square().Scale(mostRounding).Less(h.diagonal().Scale(ridge))
	return Normal{
		LogIntegral: atMean.Sub(root.HalfLogDet()).Shift(float64(u.Size()) * math.Log(2*math.Pi) / 2),
		Shortfall:   ad.Where(isRounded, pivots.Log().Max(ad.Scalar(1)), ad.Scalar(0)).Sum(),
		mean:        mean, root: root,
	}
}

// Draw returns the effects that some standard normals stand for.
func (n Normal) Draw(z ad.Value) ad.Value { return n.mean.Add(n.root.Colour(z)) }
