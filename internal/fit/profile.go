package fit

import (
	"context"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/infer/optimize"
	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/stdlib"
)

// profile replaces the intervals by those of the profile likelihood, for the values that have a rough error.
func (f *fitter) profile(ctx context.Context, errs []float64) {
	var lost []string
	for i := range f.fit.Estimates {
		if e := &f.fit.Estimates[i]; errs[i] > 0 && ctx.Err() == nil {
			e.Lo, e.Hi = f.extent(ctx, f.Saved.Element(i), f.options.drop(), errs[i])
			if math.IsNaN(e.Lo) || math.IsNaN(e.Hi) {
				lost = append(lost, e.Name)
			}
		}
	}
	f.profileBounds(ctx)
	if len(lost) > 0 {
		message := "the profile of " + table.Listed(lost) + " could not be followed to the end of its interval"
		f.fit.Diagnose(diagnostic.Warning(diagnostic.ProfileLost, message, lost...))
	}
}

// profileBounds gives one-sided intervals to the parameters that are on a bound.
func (f *fitter) profileBounds(ctx context.Context) {
	for held, i := range f.best.Held {
		name := f.Coordinates[i].Name
		saved := slices.Index(f.SavedNames, name)
		if saved < 0 || f.Coordinates[i].Form != stdlib.Elements || !f.best.sound() {
			continue
		}
		if x := optimize.Inwards(ctx, f.aroundBest(), f.best.Result, held, f.options.drop()); x != nil {
			e, limit := &f.fit.Estimates[saved], f.Saved.At(x)[saved]
			e.Lo, e.Hi = min(e.Value, limit), max(e.Value, limit)
		}
	}
}

// extent returns the range of a quantity over the region where the log density is within drop of its maximum.
func (f *fitter) extent(ctx context.Context, quantity optimize.Quantity, drop, se float64) (lo, hi float64) {
	p, x, reach := f.aroundBest(), f.best.X, math.Sqrt(2*drop)*se
	return optimize.Extreme(ctx, p, x, quantity, drop, -reach), optimize.Extreme(ctx, p, x, quantity, drop, reach)
}

// aroundBest returns the problem with what the best end has shown of its kinks.
func (f *fitter) aroundBest() optimize.Problem {
	p := f.problem
	p.KinkWidths = f.best.Widths
	return p
}

// profileLoose gives profile intervals to the values that read a parameter which the data hardly keep from a bound.
// Its coordinate is a logarithm there, on which 0.1 ± 1 would reach thirty million.
func (f *fitter) profileLoose(ctx context.Context) {
	const loosest = 1.5 // just above the error of the log odds of one success and one failure
	const budget = 1e6  // about a second
	var loose, rows []int
	for i, se := range f.best.Root.RowLengths() {
		if c := f.Coordinates[i]; c.bounded && c.Form != stdlib.Simplex && se > loosest {
			loose = append(loose, i)
		}
	}
	if loose == nil || len(f.SavedNames) == 0 || !f.best.sound() {
		return
	}
	for i, moved := range f.movedBy(f.Saved, loose) {
		if moved && f.fit.Estimates[i].SE > 0 {
			rows = append(rows, i)
		}
	}
	perHessian := 8 + f.Dim()
	if f.Sparse != nil && !f.FillsIn {
		perHessian = 16
	}
	if float64(len(rows))*f.gradientCost()*float64(perHessian) > budget {
		return
	}
	for _, i := range rows {
		e := &f.fit.Estimates[i]
		if lo, hi := f.extent(ctx, f.Saved.Element(i), f.options.drop(), e.SE); lo <= hi && ctx.Err() == nil {
			e.Lo, e.Hi = lo, hi
		}
	}
}

// gradientCost is the work with what that leaves out: the cost of a call, and the steps of a solver.
func (f *fitter) gradientCost() float64 {
	cost := f.work() + 200
	if f.whole.Model.HasODE() {
		cost *= 30
	}
	return cost
}
