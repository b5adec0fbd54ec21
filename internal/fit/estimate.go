package fit

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/infer/optimize"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/stdlib"
)

// estimate fills in the fit from the best end.
func (f *fitter) estimate(ctx context.Context) {
	fit, best := f.fit, f.best
	fit.Method, fit.Iterations = best.Method, best.Iterations
	fit.Converged = fit.Diagnostics.Trusted() && best.sound() && ctx.Err() == nil
	if len(f.SavedNames) > 0 {
		f.estimateSaved(ctx)
	}
	switch {
	case best.Kinked != nil:
		f.profileKink(ctx)
	case f.options.Profile:
		var errs []float64
		for _, e := range fit.Estimates {
			errs = append(errs, e.SE)
		}
		f.profile(ctx, errs)
	default:
		f.profileLoose(ctx)
	}
	f.correlate()
	if f.integral != nil {
		f.estimateEffects()
	}
}

// score gives the fit its log likelihood, which is of the data as it is declared, and the information criteria.
func (f *fitter) score() {
	fit, best := f.fit, f.best
	jacobian, opaque := f.LeftJacobian(best.X)
	fit.LogDensity, fit.LogLikelihood = jacobian-best.Loss, jacobian+f.LogLikelihood(best.X)
	for i := range fit.Optima {
		fit.Optima[i].LogDensity += jacobian
	}
	fit.AIC, fit.BIC = math.NaN(), math.NaN()
	if f.uncounted == nil {
		fit.Observations = int(math.Round(f.observations))
	}
	k := float64(f.Freedom())
	withhold := func(what string, s *model.Site, why string) {
		message := fmt.Sprintf("there is no %s, since %s (%s) %s", what, model.Quoted(s.Left), s.At, why)
		fit.Diagnose(diagnostic.Warning(diagnostic.NoCriterion, message))
	}
	switch {
	case fit.MAP || f.observations == 0:
	case opaque != nil:
		withhold("AIC or BIC", opaque, "has no known Jacobian: the log likelihood is of that, and not of the data")
	case f.uncounted != nil:
		fit.AIC = 2*k - 2*fit.LogLikelihood
		withhold("BIC", f.uncounted, "does not say how many observations it has")
	default:
		fit.AIC, fit.BIC = 2*k-2*fit.LogLikelihood, k*math.Log(f.observations)-2*fit.LogLikelihood
	}
}

// leftOut names the priors that the model has and the fit has not used.
func (f *fitter) leftOut() []string {
	var names []string
	for _, site := range f.whole.Model.Sites {
		switch {
		case site.IsFlat() || slices.Contains(f.terms, site) || site.LogDensity.IsConst():
		case site.Var != nil:
			names = append(names, site.Var.Name)
		default:
			names = append(names, model.Quoted(site.Left))
		}
	}
	switch {
	case names == nil:
		return nil
	case f.options.MAP:
		return []string{"--reml has a flat prior in place of that of " + table.Listed(slices.Compact(names))}
	}
	return []string{"the likelihood is maximised without the prior of " + table.Listed(slices.Compact(names)) +
		": --map includes it"}
}

// onBounds returns the best point, with the elements that are held exactly on their bounds.
func (f *fitter) onBounds() []float64 {
	x := slices.Clone(f.best.X)
	for k, i := range f.best.Held {
		if f.Coordinates[i].Form == stdlib.Elements {
			x[i] = 800 * f.best.Signs[k] // far enough for exp to underflow
		}
	}
	return x
}

// estimateSaved gives the saved values their errors by the delta method, and Wald's intervals.
func (f *fitter) estimateSaved(ctx context.Context) {
	best := f.best
	onBounds := f.onBounds()
	errs := f.standardErrors(f.Saved, best.Root)
	reach := f.options.reach()
	var notFinite []string
	for i, value := range f.Saved.At(onBounds) {
		name, se := f.SavedNames[i], errs[i]
		if bound, ok := best.edges[name]; ok {
			value, se = bound, math.NaN()
		}
		if math.IsNaN(value) || math.IsInf(value, 0) {
			se, notFinite = math.NaN(), append(notFinite, name)
		}
		f.fit.Estimates = append(f.fit.Estimates, Estimate{name, value, se, value - reach*se, value + reach*se})
	}
	f.bendIntervals(ctx, ellipsoid{onBounds, best.Root, reach})
	if len(notFinite) > 0 {
		message := "there is no finite estimate of " + table.Listed(notFinite)
		f.fit.Diagnose(diagnostic.Warning(diagnostic.NotFinite, message, notFinite...))
	}
}

// standardErrors takes a root of the covariance. It gives NaN for values that depend on a coordinate of which the
// Hessian tells nothing.
func (f *fitter) standardErrors(values *Mapping, root optimize.Directions) []float64 {
	errs := root.Spread(values, f.best.X)
	for i, unsure := range f.movedBy(values, f.best.unsure) {
		if unsure || root.Len() == 0 {
			errs[i] = math.NaN()
		}
	}
	return errs
}

// movedBy reports of each value whether it has a slope along any of some coordinates.
func (f *fitter) movedBy(values *Mapping, coordinates []int) (moved []bool) {
	// One direction shows them all, if no two of its steps can cancel.
	x, direction := slices.Clone(f.best.X), mat.NewDense(f.Dim(), 1, nil)
	for _, i := range coordinates {
		x[i] = max(-30, min(x[i], 30)) // far out, every slope would underflow
		direction.Set(i, 0, 2+math.Sin(float64(i)))
	}
	for _, slope := range optimize.NewDirections(direction).Spread(values, x) {
		moved = append(moved, slope != 0)
	}
	return moved
}

func (f *fitter) correlate() {
	const most = 500
	if len(f.elements) > most {
		return
	}
	errs := f.standardErrors(f.Parameters, f.best.Root)
	if !slices.ContainsFunc(errs, func(se float64) bool { return se > 0 }) {
		return
	}
	slopes := f.Parameters.Along(f.best.X, f.best.Root.Dense())
	for i, se := range errs {
		if _, onBound := f.best.edges[f.elements[i].Name]; onBound {
			se = math.NaN()
		}
		floats.Scale(1/se, slopes.RawRowView(i))
	}
	for i := range errs {
		row := make([]float64, len(errs))
		for j := range row {
			row[j] = max(-1, min(floats.Dot(slopes.RawRowView(i), slopes.RawRowView(j)), 1))
		}
		f.fit.Correlation = append(f.fit.Correlation, row)
	}
}
