package settings

import "cmp"

// A Model says what a model has, as far as that decides between the tasks.
type Model struct{ HasPrior, HasLikelihood bool }

// Plan chooses between the tasks, and says why in one line. A method decides, and so does asking for
// the posterior mode or the evidence. Otherwise a likelihood with no priors is maximised, and anything else is sampled.
func (b Block) Plan(given Values, model Model) (Task, string) {
	method, why := given["method"], "the method is "
	if !given.Has("method") {
		method, why = b.Method(), "the infer block's method is "
	}
	mode := cmp.Or(given["map"], b.values["map"]) == "true"
	fitting := "fitting by maximum likelihood, as "
	if mode {
		fitting = "finding the posterior mode, as "
	}
	switch {
	case IsOptimiser(method):
		return Fitting, fitting + why + method
	case method != "" && method != Auto:
		return Sampling, "sampling, as " + why + method
	case mode:
		return Fitting, fitting + "map is set"
	case cmp.Or(given["evidence"], b.values["evidence"]) == "true":
		return Sampling, "sampling, as evidence is set"
	case !model.HasLikelihood:
		return Sampling, "sampling, as there is no likelihood"
	case model.HasPrior:
		return Sampling, "sampling, as the model has a prior"
	}
	return Fitting, fitting + "no parameter has a prior"
}
