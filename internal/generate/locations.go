package generate

import (
	"context"
	"errors"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/trace"
)

// ErrNoLocation says that an outcome is not binary, and follows no shifted and scaled distribution.
var ErrNoLocation = errors.New("the outcome's distribution has no location")

// Locations prepares the location of the distribution of each element of an outcome, in the data's rows or in new ones.
func Locations(
	ctx context.Context, tr *trace.Trace, columns []string, name string, rows []data.Source,
) (result *Predictions, err error) {
	defer model.Limited(nil, &err)
	trained, carried, drawn := tr.Model, []ad.Value(nil), &ancestry{}
	if len(rows) > 0 {
		renewal, err := tr.Renew(ctx, rows)
		if err != nil {
			return nil, err
		}
		drawn, err = (&carrier{Renewal: renewal}).carryOver()
		if err != nil {
			return nil, err
		}
		tr, trained, carried = renewal.Trace, renewal.Trained, model.Values(renewal.Model.Parameters)
	}
	p, err := newPredictor(tr, trained, columns)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		p.fixed = p.reading.StandIns(computed(trained), model.Values(p.reading.Lacking(trained.Parameters)))
	}
	run, err := tr.Again(ctx, trace.Handler{Likelihood: trace.Score, Fixed: p.fixed})
	if err != nil {
		return nil, err
	}
	sites := model.Where(observing(run.Sites), func(s *model.Site) bool { return s.Var != nil && s.Var.Name == name })
	lacksOne := func(s *model.Site) bool { return s.Dist.Standard == nil && !isBinary(s) || s.Mask.Valid() }
	if len(sites) == 0 || slices.ContainsFunc(sites, lacksOne) {
		return nil, ErrNoLocation
	}
	p.vars = []*model.Var{outcomesOf(sites, locationBatch)[0].replicates()}
	result, err = p.compile(carried, drawn)
	if err == nil && len(drawn.uniforms) > 0 {
		return nil, errors.New("the locations in new rows are random, since those have effects of their own")
	}
	return result, err
}

func locationBatch(s *model.Site) batch {
	var location ad.Value
	switch d := s.Dist; {
	case d.Standard == nil: // it is binary, and its mean stands in
		lo, hi := d.Support.Limits()
		location = d.LogPDF(spread(s, hi), true).Exp().Add(lo)
	case d.Standard.Log:
		location = d.Standard.Loc.Exp()
	default:
		location = d.Standard.Loc
	}
	b := observedBatch(s)
	b.value = onDataScale(s, location).Flat()
	return b
}
