package generate

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/trace"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// expectations returns the mean or the location of each outcome that some sites have drawn. Labels have no mean, so
// there a further axis has the probability of each.
func expectations(sites []*model.Site, what Rendering) (vars []*model.Var, err error) {
	for _, y := range outcomesOf(sites, drawnBatch) {
		own := model.Where(sites, func(s *model.Site) bool { return s.Var == y.variable && (s.Var != nil || s.At == y.site.At) })
		if what == Means && y.variable != nil && y.variable.Levels != nil && !slices.ContainsFunc(own, isTransformed) {
			vars = append(vars, chances(own))
			continue
		}
		means := make([]ad.Value, len(own))
		for i, s := range own {
			if form := s.Dist.Standard; what == Locations && form != nil {
				means[i] = locationOf(s, form)
			} else if means[i], err = meanOf(s); err != nil {
				return nil, trace.Undrawable{Err: lang.Errorf(s.At, "%v", err)}
			}
		}
		vars = append(vars, inPlaceOfDraws(own, means))
	}
	return vars, nil
}

func isTransformed(s *model.Site) bool { return s.Inverse != nil || s.Dist.Event > 0 }

// meanOf is on the scale of the data, which the left side may be a function of.
func meanOf(s *model.Site) (ad.Value, error) {
	if s.Inverse == nil {
		return s.Dist.Mean(s.Value)
	}
	if x := ad.Input(s.Draw.Flat().Size()); ad.Settle(s.Inverse(x.Split(s.Loop(), s.Value.Shape()...)))[0].IsAffine(x) {
		mean, err := s.Dist.Mean(s.Value)
		if err != nil {
			return mean, err
		}
		return s.Inverse(mean), nil
	}
	return s.Dist.Expectation(s.Inverse, s.Value)
}

func locationOf(s *model.Site, form *stdlib.Standard) ad.Value {
	if form.Log {
		return onDataScale(s, form.Loc.Exp())
	}
	return onDataScale(s, form.Loc)
}

// inPlaceOfDraws returns the replicates of one outcome, with other values than its sites have drawn.
func inPlaceOfDraws(sites []*model.Site, values []ad.Value) *model.Var {
	others := make([]*model.Site, len(sites))
	for i, s := range sites {
		other := *s
		other.Draw, others[i] = values[i].In(s.Loop()), &other
	}
	return outcomesOf(others, drawnBatch)[0].replicates()
}

// chances returns the probability of each label, for the sites of one variable.
func chances(sites []*model.Site) *model.Var {
	y := sites[0].Var
	var one *model.Var
	columns := make([]ad.Value, y.Levels.Length)
	for k := range columns {
		values := make([]ad.Value, len(sites))
		for i, s := range sites {
			values[i] = s.Dist.LogPDF(ad.Scalar(float64(k+1)).Broadcast(s.Value.Shape()...), false).Exp()
		}
		one = inPlaceOfDraws(sites, values)
		columns[k] = one.Value
	}
	whole := y.With(ad.Scalar(0).Broadcast(append(slices.Clip(y.Shape()), len(columns))...))
	whole.Axes = append(y.Axes.Filled(len(y.Shape())), y.Levels)
	all := &model.Var{Name: y.Name, Role: model.Predicted, Value: ad.StackLast(columns...).Flat(), Fills: whole}
	for _, at := range one.Positions {
		for k := range columns {
			all.Positions = append(all.Positions, at*int32(len(columns))+int32(k))
		}
	}
	return all
}
