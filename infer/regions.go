package infer

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/infer/search"
	"github.com/mcl-lang/mcl/internal/table"
)

// surveyMass gives the chains a map of their target's mass: its own, or else one from a search that knows nothing.
func (set *chainSet) surveyMass(ctx context.Context, o *Options) {
	if target, ok := set.workers[0].target.(Mapped); ok {
		set.survey = target.Map()
		return
	}
	problem := search.Unknown(set.densities(), set.dim)
	problem.Cost, problem.Seed, problem.Threads = set.stepCost(), o.Seed, len(set.workers)
	if o.Method == TemperMethod {
		problem.Effort = search.Thorough
	}
	set.survey = &search.Map{Problem: problem}
	if !set.hasSweeps() && o.Step == 0 {
		set.survey = search.Find(ctx, problem)
	}
}

// densities returns a function that lends out the workers' targets, one in each call.
func (set *chainSet) densities() func() search.Density {
	lent := 0
	return func() search.Density {
		lent++
		return set.workers[lent-1].target
	}
}

// fromMap changes points of the map to the target's coordinates.
func (w *worker) fromMap(x []float64) {
	if target, ok := w.target.(Mapped); ok {
		target.FromMap(x)
	}
}

// within returns the regions that may hold at least some share of the heaviest peak's mass.
func (set *chainSet) within(regions []search.Peak, share float64) []search.Peak {
	return slices.DeleteFunc(slices.Clone(regions), func(p search.Peak) bool {
		return p.LogMass < set.survey.Peaks[0].LogMass+math.Log(share)
	})
}

// rivals returns the other peaks that may hold such a share.
func (set *chainSet) rivals(share float64) []search.Peak {
	if len(set.survey.Peaks) == 0 {
		return nil
	}
	return set.within(set.survey.Peaks[1:], share)
}

// outposts returns the regions that get a chain of their own if chains cannot jump. R-hat then
// shows whether local moves join them to the rest.
func (set *chainSet) outposts() []search.Peak {
	regions := append(set.rivals(outpostShare), set.within(set.survey.Shoulders, outpostShare)...)
	return regions[:min(len(regions), len(set.chains)/2)]
}

// mapReport says what the search has found that the draws cannot show.
func (set *chainSet) mapReport() (found diagnostic.List) {
	if names := set.survey.Names(set.survey.Improper); names != nil {
		found = append(found, diagnostic.Fault(diagnostic.Improper, fmt.Sprintf(
			"there is no posterior: the density does not fall off in %s, so its total is infinite. "+
				"Give it a proper prior",
			table.Listed(names)), names...))
	}
	if names := set.survey.Names(set.survey.Doubts); names != nil {
		found = append(found, diagnostic.Fault(diagnostic.SearchLimit, fmt.Sprintf(
			"the density has too many peaks in %s to be sure of them all: narrow the priors, write like parts as one "+
				"array, or search for longer with --method temper", table.Listed(names)), names...))
	}
	return found
}

// rivalReport says why chains that cannot jump have failed, or could not have shown it.
func (set *chainSet) rivalReport(converged bool) diagnostic.List {
	rivals := set.rivals(outpostShare)
	if len(rivals) == 0 || converged && len(set.chains) > 1 {
		return nil
	}
	advice := "the default method moves between them"
	if !set.canTemper() {
		advice = "if they are copies of each other, a prior or a bound that allows only one will mend that"
	}
	message := fmt.Sprintf("the posterior has %d peaks, and these chains cannot give each its share: %s",
		len(rivals)+1, advice)
	return diagnostic.List{diagnostic.Fault(diagnostic.SeveralPeaks, message)}
}
