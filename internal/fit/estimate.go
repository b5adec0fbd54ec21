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

// z95 is the 97.5% quantile of the standard normal.
const z95 = 1.959963984540054

// estimate fills in the fit from the best end.
func (f *fitter) estimate(ctx context.Context) {
	fit, best := f.fit, f.best
	fit.Method, fit.Iterations, fit.Converged = best.Method, best.Iterations, best.sound() && ctx.Err() == nil
	if len(f.SavedNames) > 0 {
		f.estimateSaved()
	}
	if f.options.Profile {
		f.profile(ctx)
	}
	f.correlate()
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
		fit.Observations = f.observations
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
		fit.AIC, fit.BIC = 2*k-2*fit.LogLikelihood, k*math.Log(float64(f.observations))-2*fit.LogLikelihood
	}
}

// estimateSaved gives the saved values their errors by the delta method, and Wald's intervals.
func (f *fitter) estimateSaved() {
	best, own := f.best, map[string]Element{}
	for _, e := range f.elements {
		own[e.Name] = e
	}
	onBounds := slices.Clone(best.X)
	for k, i := range best.Held {
		if f.Coordinates[i].Form == stdlib.Elements {
			onBounds[i] = 800 * best.Signs[k] // far enough for exp to underflow
		}
	}
	root := best.Root
	if f.SavedApart {
		root = root.Packed()
	}
	errs := f.standardErrors(f.Saved, root)
	var notFinite []string
	for i, value := range f.Saved.At(onBounds) {
		name, se := f.SavedNames[i], errs[i]
		if bound, ok := best.edges[name]; ok {
			value, se = bound, math.NaN()
		}
		if math.IsNaN(value) || math.IsInf(value, 0) {
			se, notFinite = math.NaN(), append(notFinite, name)
		}
		e := Estimate{name, value, se, value - z95*se, value + z95*se}
		if element, ok := own[name]; ok && se > 0 {
			e.Lo, e.Hi = max(e.Lo, element.Lo), min(e.Hi, element.Hi)
		}
		f.fit.Estimates = append(f.fit.Estimates, e)
	}
	if len(notFinite) > 0 {
		message := "there is no finite estimate of " + table.Listed(notFinite)
		f.fit.Diagnose(diagnostic.Warning(diagnostic.NotFinite, message, notFinite...))
	}
}

// standardErrors takes a root of the covariance. It gives NaN for values that depend on a coordinate of which the
// Hessian tells nothing.
func (f *fitter) standardErrors(values *Mapping, root optimize.Directions) []float64 {
	errs, x := root.Spread(values, f.best.X), slices.Clone(f.best.X)
	// One direction shows them all, if no two of its steps can cancel.
	unsure := mat.NewDense(len(x), 1, nil)
	for _, i := range f.best.unsure {
		x[i] = max(-30, min(x[i], 30)) // far out, every slope would underflow
		unsure.Set(i, 0, 2+math.Sin(float64(i)))
	}
	for i, slope := range optimize.NewDirections(unsure).Spread(values, x) {
		if slope != 0 || root.Len() == 0 {
			errs[i] = math.NaN()
		}
	}
	return errs
}

// profile replaces the intervals by those of the profile likelihood.
func (f *fitter) profile(ctx context.Context) {
	var lost []string
	for i := range f.fit.Estimates {
		if e := &f.fit.Estimates[i]; e.SE > 0 && ctx.Err() == nil {
			e.Lo, e.Hi = f.extent(ctx, f.Saved.Element(i), z95*z95/2, e.SE)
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
		if x := optimize.Inwards(ctx, f.problem, f.best.Result, held, z95*z95/2); x != nil {
			e, limit := &f.fit.Estimates[saved], f.Saved.At(x)[saved]
			e.Lo, e.Hi = min(e.Value, limit), max(e.Value, limit)
		}
	}
}

// extent returns the range of a quantity over the region where the log density is within drop of its maximum.
func (f *fitter) extent(ctx context.Context, quantity optimize.Quantity, drop, se float64) (lo, hi float64) {
	reach := math.Sqrt(2*drop) * se
	return optimize.Extreme(ctx, f.problem, f.best.X, quantity, drop, -reach), optimize.Extreme(ctx, f.problem,
		f.best.X, quantity, drop, reach)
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
