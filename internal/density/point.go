package density

import (
	"cmp"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// AtPoint is the log density at a point, on the scale that the model is written in.
type AtPoint struct {
	LogPrior, LogLikelihood float64
	// Gradient is that of their sum, by each of the model's parameters. It is 0 for discrete ones.
	Gradient []model.Array
}

// At evaluates the model as it is written, with no Jacobian. The point must give every parameter.
func At(m *model.Model, point model.Point) (d AtPoint, err error) {
	defer model.Limited(nil, &err)
	if err := cmp.Or(CheckNormalised(m, true), CheckGradients(m, m.Sites)); err != nil {
		return d, err
	}
	values, err := m.ValuesAt(point)
	if err != nil {
		return d, err
	}
	inputs, numbers := model.Values(m.Parameters), make([][]float64, len(values))
	for i, p := range m.Parameters {
		if !values[i].Valid() {
			return d, lang.Errorf(p.At, "the point gives no value for %s", p.Name)
		}
		numbers[i] = values[i].Floats()
	}
	prior := total(model.Where(m.Sites, func(s *model.Site) bool { return !s.InLikelihood() }))
	likelihood := total(m.Likelihood())
	results := ad.Eval(inputs, numbers, append(ad.Gradient(prior.Add(likelihood), inputs...), prior, likelihood)...)
	for i, p := range m.Parameters {
		gradient := slices.Clone(results[i])
		if p.Type.Discrete {
			clear(gradient)
		}
		d.Gradient = append(d.Gradient, model.Array{Shape: p.Shape(), Values: gradient})
	}
	d.LogPrior, d.LogLikelihood = results[len(inputs)][0], results[len(inputs)+1][0]
	return d, nil
}

func total(sites []*model.Site) ad.Value {
	var sums []ad.Value
	for _, s := range sites {
		sums = append(sums, s.LogDensity.Flat().Sum())
	}
	return ad.Concat(sums...).Sum()
}
