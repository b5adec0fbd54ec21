package density

import (
	"maps"
	"math"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/stdlib"
)

// A knee is the chart of a positive parameter whose prior piles up at 0, as gamma(0.2, 1) does. It is a log below
// some size, and a straight line above. The log alone would bend each ridge among such parameters into an L.
type knee struct{ size float64 }

// kneeOf returns that of p, if it should have one.
func kneeOf(m *model.Model, p *model.Var) (_ knee, ok bool) {
	priors := m.Priors(p)
	if len(priors) != 1 || priors[0].Dist == nil || priors[0].Opaque || priors[0].Inverse != nil || !isPositive(p) {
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

// withKnees returns some charts, and a knee for each other parameter that should have one.
func withKnees(m *model.Model, given charts) charts {
	all := charts{}
	for _, p := range m.Parameters {
		if k, ok := kneeOf(m, p); ok {
			all[p] = k
		}
	}
	maps.Copy(all, given)
	return all
}
