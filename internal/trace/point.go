package trace

import (
	"context"

	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/model"
)

// ReadPoint reads values of a model's parameters. Other names get empty arrays, for the model to refuse.
func ReadPoint(ctx context.Context, m *model.Model, sources []data.Source) (model.Point, error) {
	point := model.Point{}
	var wants []data.Want
	for _, p := range m.Parameters {
		wants = append(wants, data.Want{Name: p.Name})
	}
	for _, source := range sources {
		set, err := source.Read(ctx, wants)
		if err != nil {
			return nil, err
		}
		for _, name := range set.Names() {
			point[name] = model.Array{}
		}
		for _, want := range wants {
			a, err := set.Get(want)
			if err != nil {
				return nil, err
			}
			if a != nil {
				delete(point, a.Name)
				point[want.Name] = model.Array{Shape: a.Shape, Values: a.Numbers}
			}
		}
	}
	return point, nil
}
