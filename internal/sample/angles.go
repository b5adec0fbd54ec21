package sample

import (
	"context"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/internal/await"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/posterior"
)

// anglesOf returns the circles of a survey, by the names that their draws have.
func anglesOf(survey *density.Survey) map[string]posterior.Circle {
	angles := map[string]posterior.Circle{}
	for _, a := range survey.Angles() {
		angles[a.Layout().Name] = posterior.Circle{Lo: a.Lo, Period: a.Period}
	}
	return angles
}

// findAngles is for the methods that make no survey of their own, or one that looks for no angles.
// A model that cannot be surveyed has none.
func (j Job) findAngles(ctx context.Context, m *model.Model) map[string]posterior.Circle {
	isPeriodic := func(s *model.Site) bool { return s.Dist != nil && s.Dist.Periodic }
	if len(m.Phases) == 0 && !slices.ContainsFunc(m.Sites, isPeriodic) {
		return nil
	}
	angles, _ := await.Result(ctx, func() (map[string]posterior.Circle, error) {
		space, err := j.spaceOf(m)
		if err != nil {
			return nil, err
		}
		survey, err := space.Survey(ctx, density.SurveyOptions{NoSearch: true, Threads: 1})
		if err != nil {
			return nil, err
		}
		return anglesOf(survey), nil
	})
	return angles
}

// describeAngles tells independent draws which variables are angles, and describes anew those that straddle the ends of
// their range. What the draws are worth stays as their method has put it.
func describeAngles(ctx context.Context, r *infer.Result, angles map[string]posterior.Circle) {
	if len(angles) == 0 {
		return
	}
	r.Draws.SetAngles(angles)
	schema := r.Draws.Schema()
	for name := range angles {
		v, _ := schema.Var(name) // one that is not saved has no columns
		for _, column := range v.Columns {
			if r.Summary == nil || ctx.Err() != nil { // it is left to the caller, as after any run that was stopped
				r.Summary = nil
				return
			}
			if turned, old := r.Draws.Variable(column), r.Summary[column]; !turned.Turn.IsLine() {
				turned.ESSBulk, turned.ESSTail, turned.RHat, turned.IAT = old.ESSBulk, old.ESSTail, old.RHat, old.IAT
				turned.MCSEMean = max(turned.MCSEMean, turned.SD/math.Sqrt(old.ESSBulk))
				r.Summary[column] = turned
			}
		}
	}
}
