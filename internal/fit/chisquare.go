package fit

import (
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
)

// A ChiSquare is the sum of the squared residuals, each in units of its known error.
type ChiSquare struct {
	Value   float64
	Freedom int
	// P is the chance of a greater value, if the model is right.
	P float64
}

// chiSquare returns nil unless all observations are normal, with errors that the data gives.
func (f *fitter) chiSquare() *ChiSquare {
	sites := model.WithoutJacobian(f.whole.Written.Likelihood())
	if f.integral != nil || len(f.whole.Summed()) > 0 || len(sites) == 0 {
		return nil
	}
	residuals := make([]ad.Value, len(sites))
	for i, site := range sites {
		if residuals[i] = knownResiduals(site); !residuals[i].Valid() {
			return nil
		}
	}
	c := &ChiSquare{
		Value:   f.evaluate(f.best.X, ad.Concat(residuals...).Square().Sum())[0],
		Freedom: int(f.observations) - f.Freedom(),
	}
	if c.Freedom < 1 {
		return nil
	}
	c.P = distuv.ChiSquared{K: float64(c.Freedom)}.Survival(c.Value)
	return c
}

// knownResiduals returns the independent standard normals that a site's outcomes stand for, with 0 for missing ones.
// It is not valid unless they are normal, on a scale that no parameter moves.
func knownResiduals(site *model.Site) ad.Value {
	if site.Dist == nil || site.Dist.Standard == nil || site.Mask.Valid() {
		return ad.Value{}
	}
	form, y := *site.Dist.Standard, site.Value
	parts := ad.Settle(form.Loc, form.Scale)
	form.Scale = parts[1]
	if !form.Normal || !parts[1].IsConst() || form.Triangular && site.Known.Valid() {
		return ad.Value{}
	}
	if form.Log {
		y = y.Log()
	}
	residuals := form.Whiten(y.Sub(parts[0].Broadcast(y.Shape()...)))
	if site.Known.Valid() {
		residuals = ad.Where(site.Known, residuals, ad.Scalar(0))
	}
	return residuals.In(site.Loop()).Flat()
}
