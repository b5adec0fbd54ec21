package sample

import (
	"context"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/internal/await"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/settings"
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
		survey, err := space.Survey(ctx, density.SurveyOptions{Effort: density.NoSearch, Threads: 1})
		if err != nil {
			return nil, err
		}
		return anglesOf(survey), nil
	})
	return angles
}

// describeAngles tells the draws which variables are angles, and describes anew those that straddle the ends of their
// range. The run has judged the draws as they are declared.
func describeAngles(ctx context.Context, r *infer.Result, angles map[string]posterior.Circle, threads int) {
	if len(angles) == 0 {
		return
	}
	schema, columns := r.Draws.Schema(), map[string]int{}
	for name := range angles {
		v, _ := schema.Var(name) // one that is not saved has no columns
		for _, column := range v.Columns {
			columns[r.Draws.Names[column]] = column
		}
	}
	only := r.Draws.Select(func(name string) bool { _, ok := columns[name]; return ok })
	r.Draws.SetAngles(angles)
	if r.Summary == nil {
		return
	}
	round := *only
	round.SetAngles(angles)
	plain, turned := posterior.Glance(ctx, only, threads), posterior.Glance(ctx, &round, threads)
	if plain == nil || turned == nil { // it is left to the caller, as after any large run that was stopped
		r.Summary = nil
		return
	}
	for k, v := range turned {
		if reported := &r.Summary[columns[v.Name]]; !isPlain(v) {
			*reported = inPlaceOf(*reported, plain[k], v)
		}
	}
	if r.Diagnostics.Trusted() && !settings.IsIndependent(r.Method) {
		short := posterior.Trusted().Faults(slices.DeleteFunc(slices.Clone(r.Summary), isPlain))
		r.Diagnose(short.AsWarnings("the draws passed within their declared range, but not round the circle. ")...)
	}
}

func isPlain(v posterior.Variable) bool { return v.Turn.IsLine() }

// inPlaceOf returns v with what a method knows beyond its draws, which is where its report differs from the plain one:
// that they were resampled by weights, or that its chains are not independent and reversible.
func inPlaceOf(reported, plain, v posterior.Variable) posterior.Variable {
	if math.IsNaN(reported.IAT) && !math.IsNaN(plain.IAT) {
		v.ESSBulk, v.ESSTail, v.RHat, v.IAT = reported.ESSBulk, reported.ESSTail, reported.RHat, reported.IAT
	} else if factor := reported.IAT / plain.IAT; factor > 1 {
		v.IAT, v.MCSEMean = v.IAT*factor, v.MCSEMean*math.Sqrt(factor)
		v.ESSBulk, v.ESSTail = v.ESSBulk/factor, v.ESSTail/factor
	}
	return v
}
