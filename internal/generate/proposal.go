package generate

import (
	"context"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/trace"
	"github.com/mcl-lang/mcl/stdlib"
)

// Forward returns exact draws of a model that is only a prior. Their weights are 1,
// or 0 where a drawn value is outside the domain of another's distribution.
func Forward(ctx context.Context, tr *trace.Trace) (q *Proposal, err error) {
	defer model.Limited(nil, &err)
	a, err := forwardDraws(ctx, tr)
	if err != nil {
		return nil, err
	}
	return newProposal(tr.Model, a, nil, true), nil
}

// Propose returns draws from the proposal block, or else from the priors, with the weights that turn them into
// draws from the posterior of m. That is the model of the trace, or one that solves its odes more tightly.
func Propose(ctx context.Context, tr *trace.Trace, m *model.Model) (q *Proposal, err error) {
	defer model.Limited(nil, &err)
	if err := density.CheckNormalised(m, false); err != nil {
		return nil, err
	}
	prior, err := priorDraws(ctx, tr)
	// A prior that can be drawn from integrates to 1, unless target += has changed it.
	isPotential := func(s *model.Site) bool { return isNoPrior(s) && !s.InLikelihood() }
	proper := err == nil && !slices.ContainsFunc(m.Sites, isPotential)
	if tr.HasProposal() {
		return fromProposalBlock(ctx, tr, m, proper)
	}
	if err != nil {
		return nil, err
	}
	return newProposal(m, prior, model.LogDensities(model.Where(m.Sites, isNoPrior)), proper), nil
}

func fromProposalBlock(ctx context.Context, tr *trace.Trace, m *model.Model, proper bool) (*Proposal, error) {
	scored, err := tr.Again(ctx, trace.Handler{Proposal: trace.Score})
	if err != nil {
		return nil, err
	}
	ratio := model.LogDensities(m.Sites)
	for _, s := range scored.Sites {
		ratio = append(ratio, s.LogDensity.Neg())
	}
	drawn, err := tr.Again(ctx, trace.Handler{Proposal: trace.Draw})
	if err != nil {
		return nil, err
	}
	a, err := newAncestry(m.Parameters, drawn.Draws, drawn.Uniforms)
	if err != nil {
		return nil, err
	}
	for _, p := range m.Parameters {
		// A vector or matrix type cuts a density down by a constant that it does not make up for.
		proper = proper && (p.Type.Form == stdlib.Elements || p.Prior != nil && p.Prior.Support.Form != stdlib.Elements)
	}
	return newProposal(m, a, ratio, proper), nil
}

// logInside returns terms that are 0 where the value x lies within the parameter's type, and -inf elsewhere.
func logInside(p *model.Var, x ad.Value) (terms []ad.Value) {
	need := func(holds ad.Value) { terms = append(terms, logOf(holds)) }
	if p.Type.Lo.Valid() {
		need(p.Type.Lo.LessEqual(x))
	}
	if p.Type.Hi.Valid() {
		need(x.LessEqual(p.Type.Hi))
	}
	if p.Type.Form.IsOrdered() {
		k := p.Shape()[len(p.Shape())-1]
		from := func(first int) ad.Value {
			return x.Take(func(i int) int { return i/(k-1)*k + i%(k-1) + first }, x.Size()/k*(k-1))
		}
		need(from(0).Less(from(1)))
	}
	return terms
}

// logOf returns the logarithm of a condition.
func logOf(holds ad.Value) ad.Value { return model.ZeroUnless(holds, ad.Scalar(0)) }
