package mcl

import (
	"cmp"
	"slices"

	"github.com/mcl-lang/mcl/infer/optimize"
)

// A Plan says whether a problem calls for [Problem.Fit] or for [Problem.Sample].
type Plan struct {
	Fit bool
	// Reason is one line that says which, and why.
	Reason string
}

// Plan chooses between fitting and sampling. A method decides, be it the one given
// or that of the model's infer block, and so does asking for the posterior mode.
// Otherwise a likelihood with no priors is maximised, and anything else is sampled.
func (p *Problem) Plan(method string, mode bool) Plan {
	why := "the method is "
	if method == "" {
		method, why = cmp.Or(p.model.fitting.Method, p.model.defaults.Method), "the infer block's method is "
	}
	fitting := "fitting by maximum likelihood, as "
	if mode = mode || p.model.fitting.MAP; mode {
		fitting = "finding the posterior mode, as "
	}
	switch {
	case isOptimiser(method):
		return Plan{true, fitting + why + method}
	case method != "" && method != "auto":
		return Plan{false, "sampling, as " + why + method}
	case mode:
		return Plan{true, fitting + "map is set"}
	case !p.problem.HasLikelihood():
		return Plan{false, "sampling, as there is no likelihood"}
	case p.problem.HasPrior():
		return Plan{false, "sampling, as the model has a prior"}
	}
	return Plan{true, fitting + "no parameter has a prior"}
}

// Optimisers lists the methods of [Problem.Fit].
func Optimisers() []string { return append(optimize.Methods(), flowMethod) }

// isOptimiser is false for auto, which names a sampler too.
func isOptimiser(method string) bool {
	return method != "auto" && slices.Contains(Optimisers(), method)
}
