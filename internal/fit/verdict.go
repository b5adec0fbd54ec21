package fit

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/infer/optimize"
	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/stdlib"
)

// A verdict is the shape of the surface where a search ended.
type verdict struct {
	diagnostics diagnostic.List
	// unsure lists the coordinates of which the Hessian tells nothing.
	unsure []int
	// edges has the elements of simplexes that are at 0 or 1.
	edges map[string]float64
}

func (e *end) sound() bool { return e.diagnostics.Trusted() && e.Stop != optimize.Cancelled }

func (f *fitter) judge(r *optimize.Result) (v verdict) {
	if r.Stop == optimize.Cancelled {
		return v
	}
	// For a simplex or a correlation matrix, infinity is only the edge of the set.
	onBound, atEdge := f.namesOf(r.Held), map[string]bool{}
	edges, values := f.simplexEdges(r)
	for _, e := range edges {
		onBound, atEdge[e.Parameter] = append(onBound, e.Name), true
	}
	for _, i := range slices.Concat(r.Held, r.Runaway, r.Singular) {
		c := f.Coordinates[i]
		if !c.Form.IsCorrelation() || math.Abs(r.X[i]) < 6 {
			continue
		}
		if atEdge[c.Name] = true; !slices.Contains(onBound, c.Name) {
			onBound = append(onBound, c.Name)
		}
	}
	isAtEdge := func(i int) bool { return atEdge[f.Coordinates[i].Name] }
	runaway, singular := slices.DeleteFunc(slices.Clone(r.Runaway), isAtEdge),
		slices.DeleteFunc(slices.Clone(r.Singular), isAtEdge)
	v.edges = values
	v.unsure = slices.DeleteFunc(slices.Concat(r.Held, r.Singular, r.Runaway), func(i int) bool {
		return isAtEdge(i) && f.Coordinates[i].Form == stdlib.Simplex
	})
	v.diagnostics = f.fault(r, runaway, singular)
	if len(onBound) > 0 {
		message := "the estimate of " + table.Listed(onBound) + " is on a bound, and has no standard error"
		v.diagnostics = append(v.diagnostics, diagnostic.Warning(diagnostic.OnBound, message, onBound...))
	}
	if !f.problem.HasHessian(f.Dim()) {
		message := fmt.Sprintf("more than %d parameters interact, which is too many for a Hessian: "+
			"there are no standard errors, and the optimum is not checked", optimize.MostDense)
		v.diagnostics = append(v.diagnostics, diagnostic.Warning(diagnostic.NoStandardErrors, message))
	}
	return v
}

// fault returns the gravest thing that is wrong with an end, if any is.
func (f *fitter) fault(r *optimize.Result, runaway, singular []int) diagnostic.List {
	// The names of the coordinates go between the two parts of the message.
	fault := func(code diagnostic.Code, before string, coordinates []int, after string) diagnostic.List {
		names := f.namesOf(coordinates)
		return diagnostic.List{
			diagnostic.Fault(code, before+cmp.Or(table.Listed(names), "the parameters")+after, names...),
		}
	}
	switch {
	case r.Stop == optimize.Diverged:
		return fault(diagnostic.StepTooLarge, fmt.Sprintf("the step of %g is too large: ", f.options.Step), r.Moving,
			" diverged. Use a smaller step, or none for a line search")
	case len(runaway) > 0:
		return fault(diagnostic.NoFiniteOptimum,
			"there is no finite optimum: the fit goes on improving without end in ", runaway,
			", as happens when a predictor separates the outcomes, or a simpler model fits as well. "+
				"Add a prior and use --map, or simplify the model")
	case r.Stop == optimize.Spent:
		return fault(diagnostic.IterationLimit, fmt.Sprintf("the iterations ran out at %d, with ", r.Iterations),
			r.Moving, " still moving. Allow more, or try another method or start")
	case r.Stop == optimize.Stalled:
		return fault(diagnostic.Stalled, "the search stalled where the density still slopes in ", r.Moving,
			". It may have a kink, a jump or no upper limit there: try another method, step or start")
	case len(singular) > 0:
		return fault(diagnostic.Singular, "the Hessian is singular in ", singular,
			": other values fit as well as these. Remove or fix a parameter, or add a prior and use --map")
	}
	return nil
}

func (f *fitter) namesOf(coordinates []int) (names []string) {
	for _, i := range coordinates {
		names = append(names, f.Coordinates[i].Name)
	}
	return slices.Compact(names)
}

// simplexEdges returns the elements of simplexes that are on a bound, and their values there. It leaves
// out a simplex whose other elements are free to move, since more is wrong with that than a bound.
func (f *fitter) simplexEdges(r *optimize.Result) (edges []Element, values map[string]float64) {
	const near = 1e-7
	values = map[string]float64{}
	for i, p := range f.Parameters.At(r.X) {
		if e := f.elements[i]; e.Form == stdlib.Simplex && r.Stop == optimize.Converged &&
			(p < near || p > 1-near && p < 1) {
			edges, values[e.Name] = append(edges, e), math.Round(p)
		}
	}
	if edges == nil {
		return nil, nil
	}
	for i, movement := range r.Flat.Spread(f.Parameters, r.X) {
		if movement > 1e-3 {
			edges = slices.DeleteFunc(edges, func(e Element) bool { return e.Parameter == f.elements[i].Parameter })
		}
	}
	return edges, values
}

// doubts returns what the other ends of the searches say about the best.
func (f *fitter) doubts() (warnings diagnostic.List) {
	if !f.best.sound() {
		return nil
	}
	isHigher := func(e *end) bool { return e.Loss < f.best.Loss && !e.isLevelWith(f.best.Result) }
	if !f.Mixes && slices.ContainsFunc(f.ends, isHigher) {
		warnings = append(warnings, diagnostic.Warning(diagnostic.NoFiniteOptimum,
			"a search went higher than this optimum without finding another: the density may have no upper limit"))
	}
	equals, rivals := 0, 0
	for _, e := range f.ends {
		switch {
		case e == f.best || !e.sound():
		case e.isLevelWith(f.best.Result):
			equals++
		case e.Loss < f.best.Loss+rivalGap || f.options.Starts > 0:
			rivals++
		}
	}
	message := ""
	switch {
	case rivals > 0 && f.options.Starts > 0:
		message = fmt.Sprintf("the starts led to %d distinct optima. This is the best of them, and %d reached it",
			1+equals+rivals, f.best.starts)
	case rivals > 0:
		message = "another optimum fits nearly as well as this one, and the intervals leave it out"
	case equals > 0:
		message = "other values fit exactly as well as these, " +
			"as when two parts of a model can swap their labels or signs"
	default:
		return warnings
	}
	return append(warnings, diagnostic.Warning(diagnostic.SeveralOptima, message))
}
