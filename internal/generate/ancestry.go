package generate

import (
	"context"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/trace"
	"github.com/mcl-lang/mcl/lang"
)

// An ancestry is a random value for each parameter. Each is a graph of the uniforms
// and of other parameters, though never in a circle.
type ancestry struct {
	draws, uniforms []ad.Value
}

// IsDrawablePrior reports whether the model is only a prior, from which exact draws can be made.
func IsDrawablePrior(ctx context.Context, tr *trace.Trace) bool {
	_, err := forwardDraws(ctx, tr)
	return err == nil
}

func forwardDraws(ctx context.Context, tr *trace.Trace) (*ancestry, error) {
	m := tr.Model
	if len(m.Parameters) == 0 && len(m.Uniforms) == 0 {
		return nil, lang.Errorf(nil, "there are no parameters to sample")
	}
	if i := slices.IndexFunc(m.Sites, isNoPrior); i >= 0 {
		return nil, lang.Errorf(m.Sites[i].At, "forward draws from the priors alone, and would leave this out").
			WithHelp("importance and rejection weigh such draws by it, and auto picks a method that suits")
	}
	return priorDraws(ctx, tr)
}

func isNoPrior(s *model.Site) bool { return s.Parameter() == nil }

// CanDrawPriors reports whether each parameter can be drawn from its ~, given others that have been.
func CanDrawPriors(ctx context.Context, tr *trace.Trace) bool {
	_, err := priorDraws(ctx, tr)
	return err == nil
}

// priorDraws draws each parameter from its ~, given those that this reads.
func priorDraws(ctx context.Context, tr *trace.Trace) (*ancestry, error) {
	for _, p := range tr.Model.Parameters {
		priors := tr.Model.Priors(p)
		switch {
		case p.IsImputed():
			return nil, lang.Errorf(p.At, "the missing values of %s have no prior to draw them from", p.Name).
				WithHelp("sample them with another method, or drop their rows with keep")
		case len(priors) == 0 || slices.ContainsFunc(priors, (*model.Site).IsFlat):
			return nil, lang.Errorf(p.At, "%s has a flat prior, which cannot be drawn from", p.Name).
				WithHelp("give it a ~, such as uniform(lo, hi); importance and rejection can also use a proposal block")
		}
	}
	run, err := tr.Again(ctx, trace.Handler{Prior: trace.Draw})
	if err != nil {
		return nil, err
	}
	return newAncestry(tr.Model.Parameters, run.Draws, run.Uniforms)
}

// newAncestry refuses draws that need each other.
func newAncestry(parameters []*model.Var, draws, uniforms []ad.Value) (*ancestry, error) {
	draws = ad.Settle(draws...)
	waiting, drawn := model.Values(parameters), make([]bool, len(draws))
	for len(waiting) > 0 {
		before := len(waiting)
		for i, p := range parameters {
			if !drawn[i] && (p.Size() == 0 || !draws[i].DependsOn(waiting...)) {
				drawn[i], waiting = true, slices.DeleteFunc(waiting, p.Value.Same)
			}
		}
		if i := slices.Index(drawn, false); len(waiting) == before && i >= 0 {
			return nil, lang.Errorf(parameters[i].At,
				"%s cannot be drawn: its ~ needs a value that has not been drawn yet, "+
					"or is under a condition on parameters", parameters[i].Name).
				WithHelp("let each ~ read only what has had its own ~ above it; write a recurrence as a loop")
		}
	}
	return &ancestry{draws, uniforms}, nil
}
