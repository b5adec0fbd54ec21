package mcl

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/infer/optimize"
)

// A verdict is the shape of the surface where a search ended, in words.
type verdict struct {
	faults, warnings []string
	// unsure lists the coordinates of which the Hessian tells nothing, and zeros the elements of simplexes that are on a bound.
	unsure []int
	zeros  map[string]float64
}

func (e *end) sound() bool { return e.faults == nil && e.Stop != optimize.Cancelled }

func (f *fitter) judge(r *optimize.Result) (v verdict) {
	if r.Stop == optimize.Cancelled {
		return v
	}
	coordinates := f.Coordinates
	namesOf := func(list []int) (names []string) {
		for _, i := range list {
			names = append(names, coordinates[i].Name)
		}
		return slices.Compact(names)
	}
	in := func(list []int) string { return cmp.Or(listed(namesOf(list)), "the parameters") }
	fault := func(format string, args ...any) { v.faults = append(v.faults, fmt.Sprintf(format, args...)) }

	// For a simplex or a correlation matrix, infinity is only the edge of the set.
	onBound, atEdge := f.edges(r, &v)
	isAtEdge := func(i int) bool { return atEdge[coordinates[i].Name] }
	runaway, singular := slices.DeleteFunc(slices.Clone(r.Runaway), isAtEdge), slices.DeleteFunc(slices.Clone(r.Singular), isAtEdge)
	v.unsure = slices.DeleteFunc(slices.Concat(r.Held, r.Singular, r.Runaway), func(i int) bool { return isAtEdge(i) && coordinates[i].Form == "simplex" })
	switch {
	case r.Stop == optimize.Diverged:
		fault("the step of %g is too large: %s diverged. Use a smaller step, or none for a line search", f.options.Step, in(r.Moving))
	case len(runaway) > 0:
		fault("there is no finite optimum: the fit goes on improving without end in %s, as happens when a predictor separates the outcomes, "+
			"or a simpler model fits as well. Add a prior and use --map, or simplify the model", in(runaway))
	case r.Stop == optimize.Spent:
		fault("the iterations ran out at %d, with %s still moving. Allow more, or try another method or start", r.Iterations, in(r.Moving))
	case r.Stop == optimize.Stalled:
		fault("the search stalled where the density still slopes in %s. It may have a kink, a jump or no upper limit there: try another method, step or start", in(r.Moving))
	case len(singular) > 0:
		fault("the Hessian is singular in %s: other values fit as well as these, or the density has a kink. Remove or fix a parameter, or add a prior and use --map", in(singular))
	}
	if onBound = append(namesOf(r.Held), onBound...); len(onBound) > 0 {
		v.warnings = append(v.warnings, "the estimate of "+listed(onBound)+" is on a bound, and has no standard error")
	}
	if f.problem.Hub(f.Dim()) > optimize.MostForHessian {
		v.warnings = append(v.warnings, fmt.Sprintf("more than %d parameters interact, which is too many for a Hessian: there are no standard errors, and the optimum is not checked", optimize.MostForHessian))
	}
	return v
}

// edges finds the simplexes and correlation matrices that are at the edge of their sets. It
// returns their names, or those of the elements concerned, and the set of the parameters.
func (f *fitter) edges(r *optimize.Result, v *verdict) (names []string, parameters map[string]bool) {
	const near = 1e-7
	parameters, v.zeros = map[string]bool{}, map[string]float64{}
	for i, p := range f.Parameters.At(r.X) {
		if e := f.elements[i]; e.Form == "simplex" && r.Stop == optimize.Converged && (p < near || p > 1-near && p < 1) {
			names, parameters[e.Parameter], v.zeros[e.Name] = append(names, e.Name), true, math.Round(p)
		}
	}
	coordinates := f.Coordinates
	for _, i := range slices.Concat(r.Runaway, r.Singular) {
		if c := coordinates[i]; (c.Form == "corr" || c.Form == "cholesky_corr") && math.Abs(r.X[i]) > 6 && !parameters[c.Name] {
			names, parameters[c.Name] = append(names, c.Name), true
		}
	}
	return names, parameters
}

// doubts returns what the other ends of the searches say about the best.
func (f *fitter) doubts() (warnings []string) {
	if !f.best.sound() {
		return nil
	}
	if !f.Mixes && slices.ContainsFunc(f.ends, func(e *end) bool { return e.Loss < f.best.Loss && !e.isLevelWith(f.best.Result) }) {
		warnings = append(warnings, "a search went higher than this optimum without finding another: the density may have no upper limit")
	}
	if sound := slices.DeleteFunc(slices.Clone(f.fit.Optima), func(o Optimum) bool { return !o.Converged }); len(sound) > 1 {
		warnings = append(warnings, fmt.Sprintf("the starts led to %d distinct optima. This is the best of them, and %d reached it: "+
			"more --starts, or a good --init, may find a better", len(sound), f.best.starts))
	}
	return warnings
}
