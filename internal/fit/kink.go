package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/table"
)

// profileKink gives profile intervals to a fit at a kink, where there is no curvature to go by. They are also the
// only check that the optimum is isolated, so without them it is not trusted.
func (f *fitter) profileKink(ctx context.Context) {
	const budget = 3e8 // a few seconds
	names, n := f.namesOf(f.best.Kinked), float64(f.Dim())
	atKink := "the optimum is at a kink in " + table.Listed(names) + ", so there are no standard errors"
	if work := float64(len(f.SavedNames)) * n * 100 * (f.gradientCost() + n*n); work > budget && !f.options.Profile {
		f.refute(diagnostic.Fault(diagnostic.Kink,
			atKink+", and profile intervals would take long. Ask for them with --profile, or use mcl sample", names...))
		return
	}
	f.profile(ctx, f.guessErrors())
	var open []string
	for _, e := range f.fit.Estimates {
		_, onBound := f.best.edges[e.Name]
		onBound = onBound || slices.Contains(f.namesOf(f.best.Held), e.Name)
		if !onBound && !(e.Hi-e.Lo < math.Inf(1)) && slices.Contains(f.fit.Parameters, e.Name) {
			open = append(open, e.Name)
		}
	}
	if open != nil && ctx.Err() == nil {
		f.refute(diagnostic.Fault(diagnostic.Kink, atKink+", and the profile of "+table.Listed(open)+
			" does not close: other values may fit as well. Remove or fix a parameter, or add a prior and use --map",
			open...))
		return
	}
	f.fit.Diagnose(diagnostic.Warning(diagnostic.Kink, atKink+", and the intervals are by profile", names...))
}

func (f *fitter) refute(fault diagnostic.Diagnostic) {
	f.fit.Converged = false
	f.fit.Diagnose(fault)
}

// guessErrors returns how far each saved value moves as the coordinates move by their widths, one at a time.
func (f *fitter) guessErrors() []float64 {
	centre := slices.Clone(f.Saved.At(f.best.X))
	errs, step := make([]float64, len(centre)), make([]float64, f.Dim())
	for k, width := range f.best.Widths {
		if slices.Contains(f.best.Held, k) {
			continue
		}
		step[k] = width
		for _, sign := range []float64{-1, 1} {
			for i, value := range f.Saved.At(floats.AddScaledTo(make([]float64, len(step)), f.best.X, sign, step)) {
				if move := math.Abs(value - centre[i]); move > errs[i] && !math.IsInf(move, 0) {
					errs[i] = move
				}
			}
		}
		step[k] = 0
	}
	return errs
}
