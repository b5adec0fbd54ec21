package fit

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/infer/search"
	"github.com/mcl-lang/mcl/internal/model"
)

// A lead is a point to descend from, with its exact loss.
type lead struct {
	x      []float64
	loss   float64
	starts int
}

// descendFromSketches starts from any given values, and then from the summits of cheap sketches of the likelihood, if
// there are such. Only the exact loss can rank those, and only roughly, since a sketch misplaces its summits.
func (f *fitter) descendFromSketches(ctx context.Context, terrain *search.Problem) (doubts []int, err error) {
	if !f.isOpen() || f.integral != nil || f.options.Starts > 0 || !f.mayHaveOthers(terrain) {
		return nil, nil
	}
	sketches := f.whole.Sketches(f.terms, terrain.Centre())
	if sketches != nil && terrain.Given != nil {
		err = f.descendFromCentre(ctx, terrain)
	}
	var leads []lead
	for _, sketch := range sketches {
		rough := *terrain
		rough.Effort = search.Frugal
		summits, own := f.summits(ctx, &rough, sketch)
		doubts = append(doubts, own...)
		slices.SortStableFunc(summits, func(a, b search.Summit) int { return cmp.Compare(b.Height, a.Height) })
		for _, summit := range summits[:min(len(summits), mostPolished)] {
			if loss := f.Loss(summit.X); !model.NotFinite(loss) {
				leads = append(leads, lead{summit.X, loss, summit.Arrivals})
			}
		}
	}
	slices.SortStableFunc(leads, func(a, b lead) int { return cmp.Compare(a.loss, b.loss) })
	roughness := 30 + f.observations/4
	for _, l := range leads {
		isKnown := func(e *end) bool { return e.sound() && f.slopesDown(l, e) }
		if err == nil && l.loss < leads[0].loss+roughness && !slices.ContainsFunc(f.ends, isKnown) {
			err = f.descend(ctx, l.x, f.options, l.starts)
		}
	}
	slices.Sort(doubts)
	return slices.Compact(doubts), cmp.Or(err, ctx.Err())
}

// slopesDown reports whether the loss falls all the way from a lead to an end, so that they share a valley.
func (f *fitter) slopesDown(from lead, to *end) bool {
	way, last := floats.SubTo(make([]float64, len(from.x)), to.X, from.x), from.loss
	for _, share := range []float64{0.1, 0.3, 0.55, 0.8} {
		loss := f.Loss(floats.AddScaledTo(make([]float64, len(way)), from.x, share, way))
		if !(loss <= last && loss >= to.Loss) {
			return false
		}
		last = loss
	}
	return true
}
