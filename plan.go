package mcl

import "github.com/mcl-lang/mcl/internal/settings"

// A Plan says whether a problem calls for [Problem.Fit] or for [Problem.Sample].
type Plan struct {
	Fit bool
	// Reason is one line that says which, and why.
	Reason string
}

// Plan chooses between fitting and sampling. A method decides, be it the one given
// or that of the model's infer block, and so does asking for the posterior mode.
// Otherwise a likelihood with no priors is maximised, and anything else is sampled.
// The names in override are as in [FitOptions]: with "map", a mode of false overrides the block too.
func (p *Problem) Plan(method string, mode bool, override ...string) Plan {
	given := FitOptions{Method: method, MAP: mode, Override: override}.values()
	has := settings.Model{HasPrior: p.problem.HasPrior(), HasLikelihood: p.problem.HasLikelihood()}
	task, reason := p.model.block.Plan(given, has)
	return Plan{Fit: task == settings.Fitting, Reason: reason}
}
