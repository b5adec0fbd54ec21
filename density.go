package mcl

import (
	"context"
	"errors"

	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/model"
)

// A Density has the LogPrior, the LogLikelihood and the Gradient of their sum, on
// the scale that the model is written in. The gradient follows [Problem.Parameters].
type Density = model.Density

// LogDensity evaluates the model at a point, which must give every parameter.
func (p *Problem) LogDensity(ctx context.Context, point Source) (Density, error) {
	return borrowing(ctx, p, &point, func(ctx context.Context) (Density, error) {
		values, err := p.readPoint(ctx, point)
		if err != nil {
			return Density{}, err
		}
		return p.problem.DensityAt(values)
	})
}

// readPoint reads values of parameters. Other names get empty arrays, for the model to refuse.
func (p *Problem) readPoint(ctx context.Context, from Source) (map[string]Array, error) {
	s, point := collect(from), map[string]Array{}
	if len(s.set) > 0 {
		return nil, errors.New("a point must come from Data or a File, not a Set")
	}
	var wants []data.Want
	for _, parameter := range p.Parameters() {
		wants = append(wants, data.Want{Name: parameter.Name})
	}
	for _, source := range s.data {
		set, err := source.Read(ctx, wants)
		if err != nil {
			return nil, err
		}
		for _, name := range set.Names() {
			point[name] = Array{}
		}
		for _, want := range wants {
			a, err := set.Get(want)
			if err != nil {
				return nil, err
			}
			if a != nil {
				delete(point, a.Name)
				point[want.Name] = Array{Shape: a.Shape, Values: a.Numbers}
			}
		}
	}
	return point, nil
}
