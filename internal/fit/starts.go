package fit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/infer/search"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/settings"
	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/stdlib"
)

const (
	startTries = 200
	// A rival optimum is this close in log density, and so inside the usual intervals, or nearly.
	rivalGap = 3
	// mostPolished bounds the summits that are followed to their optima, of the highest and again of the widest.
	mostPolished = 4
)

// search runs from each start, keeps the best end, and gives the fit its verdict.
func (f *fitter) search(ctx context.Context) error {
	terrain, err := f.whole.Search(f.terms, f.options.Init)
	if err != nil {
		return err
	}
	doubts, err := f.descendFromSketches(ctx, terrain)
	if err == nil && (f.best == nil || !f.best.sound()) {
		doubts, err = f.descendFromAll(ctx, terrain)
	}
	if f.best == nil {
		return err
	}
	if err == nil && f.integral != nil && f.isOpen() {
		err = f.reopen(ctx)
	}
	var inexact diagnostic.List
	if err == nil && f.integral != nil {
		inexact, err = f.refine(ctx)
	}
	f.fit.Verdict = diagnostic.NewVerdict(slices.Concat(f.best.diagnostics, inexact)...)
	if names := terrain.Names(doubts); names != nil {
		f.fit.Diagnose(diagnostic.Fault(diagnostic.SearchLimit, fmt.Sprintf(
			"the density has too many peaks in %s to be sure of the highest: give it narrower bounds",
			table.Listed(names)), names...))
	}
	f.listOptima()
	return err
}

// descendFromAll starts from the centre, and then from any summits that a search finds. It returns that one's doubts.
func (f *fitter) descendFromAll(ctx context.Context, terrain *search.Problem) (doubts []int, err error) {
	if err := f.descendFromCentre(ctx, terrain); err != nil {
		return nil, err
	}
	var summits []search.Summit
	if f.isOpen() && f.mayHaveOthers(terrain) {
		summits, doubts = f.summits(ctx, terrain, f.climbed())
	}
	switch {
	case ctx.Err() != nil:
		return doubts, ctx.Err()
	case f.options.Starts > 0:
		return doubts, f.restart(ctx, terrain, summits)
	}
	return doubts, f.polish(ctx, summits)
}

// descendFromCentre starts there, but for any values that the user has given.
func (f *fitter) descendFromCentre(ctx context.Context, terrain *search.Problem) error {
	x := terrain.Centre()
	if err := f.enter(terrain, x, terrain.Given); err != nil {
		return err
	}
	return f.descend(ctx, f.project(x), f.options, 1)
}

func (f *fitter) summits(ctx context.Context, terrain *search.Problem, sites []*model.Site) ([]search.Summit, []int) {
	if summits, doubts, ok := f.integralSummits(ctx, terrain); ok {
		return summits, doubts
	}
	f.whole.Climbing(sites, terrain)
	terrain.Seed, terrain.Threads = f.options.Seed, f.options.Threads
	return search.Summits(ctx, terrain)
}

// climbed returns the terms of the whole space that a search climbs.
func (f *fitter) climbed() []*model.Site {
	if f.integral == nil {
		return f.terms
	}
	return slices.Concat(f.terms, f.whole.Jacobians(f.integral.effects))
}

// enter moves a start in the whole space, if need be, to where the loss and its gradient are finite.
func (f *fitter) enter(terrain *search.Problem, x []float64, given func(x []float64)) error {
	grad, tries := make([]float64, f.Dim()), startTries
	if f.integral != nil { // each is a search of its own
		tries /= 10
	}
	for try := range tries {
		if try > 0 {
			terrain.Scatter(x, try, f.rng)
		}
		if given != nil {
			given(x)
		}
		if !slices.ContainsFunc(x, model.NotFinite) && !model.NotFinite(f.Gradient(f.project(x), grad)) &&
			!slices.ContainsFunc(grad, model.NotFinite) {
			return nil
		}
	}
	if f.integral != nil && !slices.ContainsFunc(x, model.NotFinite) && f.whole.HasDensity(x) {
		return f.integral.noMode()
	}
	return f.whole.Explain(x)
}

// isOpen reports whether the caller has left it open how to look for other optima.
func (f *fitter) isOpen() bool {
	o := f.options
	return o.Method == settings.Auto && o.Iterations == 0 && o.Step == 0 && o.Starts != 1
}

// mayHaveOthers reports whether there may be higher optima than the first.
func (f *fitter) mayHaveOthers(terrain *search.Problem) bool {
	if f.integral != nil {
		return f.integral.mayHaveSeveralOptima(terrain)
	}
	return terrain.Has(search.Shape) || terrain.Has(search.Scale) && f.options.MAP
}

// reopen starts again from inside an optimum at which a covariance is singular. Where an sd is 0 its correlations have
// no slope, and with the wrong signs they hold it there.
func (f *fitter) reopen(ctx context.Context) error {
	const patience, mostTries = 4, 16
	for try, idle := 0, 0; try < mostTries && idle < patience; try, idle = try+1, idle+1 {
		best, x := f.best.Result, slices.Clone(f.best.X)
		isMatrix := func(i int) bool { return stdlib.Constraint{Form: f.Coordinates[i].Form}.Axes() == 2 }
		unsure := f.best.unsure
		if len(unsure) < 2 && !slices.ContainsFunc(unsure, isMatrix) {
			return nil
		}
		for _, i := range f.logs() {
			if f.Coordinates[i].Form.IsCorrelation() {
				x[i] = f.rng.NormFloat64()
			}
		}
		for _, i := range unsure {
			if c := f.Coordinates[i]; c.bounded && !c.Form.IsCorrelation() {
				x[i] = f.inside(x, i)
			}
		}
		if model.NotFinite(f.Loss(x)) {
			continue
		}
		if err := f.descend(ctx, x, f.options, 1); err != nil {
			return err
		}
		if f.best.Loss < best.Loss-1e-4 {
			idle = -1
		}
	}
	return nil
}

// inside returns where coordinate i begins to matter, on the way from its bound. If it never does, that is anywhere.
func (f *fitter) inside(x []float64, i int) float64 {
	const far = 40
	x, way := slices.Clone(x), -math.Copysign(1, x[i])
	if k := slices.Index(f.best.Held, i); k >= 0 {
		way = -f.best.Signs[k]
	}
	x[i] = min(max(x[i], -far), far)
	for loss, steps := f.Loss(x), 0; steps < 2*far && way*x[i] < far; steps++ {
		if x[i] += way; math.Abs(f.Loss(x)-loss) > 0.5 {
			return x[i]
		}
	}
	return f.rng.NormFloat64()
}

// polish follows to their optima the summits that could rival the best end. The widest get their turn as
// well as the highest, since those may be the spikes of a density that has no upper limit.
func (f *fitter) polish(ctx context.Context, widest []search.Summit) error {
	o := f.options
	o.Iterations = 200 + 2*f.best.Iterations
	order := model.Indices(model.AllPositions([]int{len(widest)}))
	highest := slices.SortedStableFunc(slices.Values(order), func(i, j int32) int {
		return cmp.Compare(widest[j].Height, widest[i].Height)
	})
	n, done := min(len(widest), mostPolished), map[int32]bool{}
	for _, i := range slices.Concat(highest[:n], order[:n]) {
		x := f.project(widest[i].X)
		if done[i] || f.best.sound() && !(f.Loss(x) < f.best.Loss+2*rivalGap) {
			continue
		}
		done[i] = true
		if err := f.descend(ctx, x, o, widest[i].Arrivals); err != nil {
			return err
		}
	}
	return nil
}

// restart makes the further searches that the caller has asked for: from summits, and then from random points.
func (f *fitter) restart(ctx context.Context, terrain *search.Problem, summits []search.Summit) error {
	for start := range f.options.Starts - 1 {
		x := make([]float64, f.whole.Dim())
		if start < len(summits) {
			copy(x, summits[start].X)
		} else {
			terrain.Scatter(x, 3*(start%2), f.rng)
		}
		if f.enter(terrain, x, nil) != nil {
			continue
		}
		if err := f.descend(ctx, f.project(x), f.options, 1); err != nil {
			return err
		}
	}
	return nil
}
