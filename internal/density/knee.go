package density

import (
	"maps"
	"math"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/stdlib"
)

// A knee is the chart of a positive array whose prior piles up at 0, as gamma(0.2, 1) does. It is a log below
// some size, and a straight line above. The log alone would bend each ridge among its elements into an L.
type knee struct{ size float64 }

// kneeOf returns that of p, if it should have one.
func kneeOf(m *model.Model, p *model.Var) (_ knee, ok bool) {
	priors := m.Priors(p)
	if p.Size() < 2 || !isPositive(p) || len(priors) != 1 || priors[0].Dist == nil || priors[0].Opaque ||
		priors[0].Inverse != nil {
		return knee{}, false
	}
	q, ok := priors[0].Dist.Quantiles(0.001, 0.01, 0.99, 0.9999)
	const steepest, heaviest, sizesInPrior = 0.05, 4, 30
	if !ok || !(q[0] > 0 && q[0] < steepest*q[1] && q[3] < heaviest*q[2]) {
		return knee{}, false
	}
	return knee{q[2] / sizesInPrior}, true
}

func isPositive(p *model.Var) bool {
	lo, hi := p.Type.Limits()
	least, isFixed := lo.Float()
	most, _ := hi.Float()
	return p.Type.Form == stdlib.Elements && !p.Type.Discrete && isFixed && least == 0 && math.IsInf(most, 1)
}

func (k knee) Constrain(free ad.Value, shape []int) (x, logJacobian ad.Value) {
	return free.Softplus().Scale(k.size).Reshape(shape...), free.Sigmoid().Log().Shift(math.Log(k.size))
}

func (k knee) Unconstrain(x ad.Value) ad.Value {
	t := x.Flat().Scale(1 / k.size)
	return ad.Where(t.Less(ad.Scalar(1e-8)), t.Log(), t.Add(t.Neg().Exp().Neg().Log1p()))
}

// A ramp is the chart of a field between two bounds: a straight line, with a knee at each end. A logit would bend the
// ridge along which the whole field rises and falls.
type ramp struct {
	knee
	lo float64
}

// kneesInRamp is its length, in the sizes of its knees.
const kneesInRamp = 30

func rampOf(m *model.Model, p *model.Var) (_ ramp, ok bool) {
	least, most := p.Type.Limits()
	lo, isFixed := least.Float()
	hi, isFixedToo := most.Float()
	isInterval := p.Type.Form == stdlib.Elements && !p.Type.Discrete && isFixed && isFixedToo && !math.IsInf(hi-lo, 0)
	return ramp{knee{(hi - lo) / kneesInRamp}, lo},
		isInterval && p.Size() >= ad.FewestSteps && mayBeField(m, p) && model.Joined(m.DensityOf(p)).IsQuadratic(p.Value)
}

func (r ramp) Constrain(free ad.Value, shape []int) (x, logJacobian ad.Value) {
	above, beyond := free.Shift(kneesInRamp/2), free.Shift(-kneesInRamp/2)
	// Each half is measured from its own bound, so that rounding cannot cross that.
	rise := free.Abs().Neg().Shift(kneesInRamp / 2).Softplus().Sub(free.Abs().Neg().Shift(-kneesInRamp / 2).Softplus())
	rise = ad.Where(free.Less(ad.Scalar(0)), rise, rise.Neg().Shift(kneesInRamp))
	slope := above.Sigmoid().Log().Add(beyond.Neg().Sigmoid().Log()).Shift(math.Log1p(-math.Exp(-kneesInRamp)))
	return rise.WithSlope(free, slope.Exp()).Scale(r.size).Shift(r.lo).Reshape(shape...), slope.Shift(math.Log(r.size))
}

func (r ramp) Unconstrain(x ad.Value) ad.Value {
	left := x.Flat().Shift(-r.lo).Scale(1 / r.size).Shift(-kneesInRamp)
	return r.knee.Unconstrain(x.Shift(-r.lo)).Sub(left.Exp().Neg().Log1p()).Shift(-kneesInRamp / 2)
}

// withKnees returns some charts, and a knee for each other parameter that should have one.
func withKnees(m *model.Model, given charts) charts {
	all := charts{}
	for _, p := range m.Parameters {
		if k, ok := kneeOf(m, p); ok {
			all[p] = k
		} else if r, ok := rampOf(m, p); ok {
			all[p] = r
		}
	}
	maps.Copy(all, given)
	return all
}
