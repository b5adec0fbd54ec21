package model

import (
	"context"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// Forward returns exact draws of a model that is only a prior. Their weights are 1,
// or 0 where a drawn value is outside the domain of another's distribution.
func (p *Problem) Forward(ctx context.Context) (*Proposal, error) {
	a, err := p.forwardDraws(ctx)
	if err != nil {
		return nil, err
	}
	return p.newProposal(a, nil, true)
}

// Proposal returns draws from the proposal block, or else from the priors, with the
// weights that turn them into draws from the posterior.
func (p *Problem) Proposal(ctx context.Context) (q *Proposal, err error) {
	defer limited(nil, &err)
	if err := p.checkNormalised(false); err != nil {
		return nil, err
	}
	prior, err := p.priorDraws(ctx)
	// A prior that can be drawn from integrates to 1, unless target += has changed it.
	proper := err == nil && !slices.ContainsFunc(p.terms, func(t *term) bool { return t.of == nil && !t.likelihood })
	if p.file.Proposal == nil {
		if err != nil {
			return nil, err
		}
		return p.newProposal(prior, termValues(slices.DeleteFunc(slices.Clone(p.terms), func(t *term) bool { return t.of != nil })), proper)
	}

	t := p.retracer(ctx)
	if err := t.runBlock(namingBlock{problem: p}, p.file.Prior); err != nil {
		return nil, err
	}
	names := t.scope
	if err := t.runBlock(proposalBlock{problem: p}, p.file.Proposal); err != nil {
		return nil, err
	}
	if err := p.checkProposed(names, t.claims, t.terms); err != nil {
		return nil, err
	}
	ratio := termValues(p.terms)
	for _, density := range ad.Settle(termValues(t.terms)...) {
		ratio = append(ratio, density.Neg())
	}
	t.scope = names
	if err := t.runBlock(ancestralBlock{problem: p}, p.file.Proposal, p.parameters...); err != nil {
		return nil, err
	}
	var draws []ad.Value
	for _, param := range p.parameters {
		draws = append(draws, t.scope.byName[param.name].whole().Array)
		// A vector or matrix type cuts a density down without renormalising it.
		proper = proper && (param.set.Form == "" || param.dist != nil && param.dist.Support.Form != "")
	}
	a, err := p.newAncestry(draws, t.uniforms)
	if err != nil {
		return nil, err
	}
	return p.newProposal(a, ratio, proper)
}

// checkProposed refuses a proposal block that does not give each element exactly one ~.
func (p *Problem) checkProposed(names *scope, claims []claim, terms []*term) error {
	if i := slices.IndexFunc(terms, func(t *term) bool { return t.of == nil }); i >= 0 {
		return lang.Errorf(terms[i].at, "a proposal must be drawn from, so it cannot use target +=")
	}
	covered, err := coverage(claims)
	if err != nil {
		return err
	}
	for _, param := range p.parameters {
		seen := covered[names.byName[param.name]]
		if i := slices.Index(seen, false); i >= 0 || seen == nil && param.value.Size() > 0 {
			return lang.Errorf(param.at, "%s has no ~ in the proposal block", elementName(param.name, param.shape, param.axes, max(i, 0))).
				WithHelp("give every parameter one, or remove the block to propose from the priors")
		}
	}
	return nil
}

// logInside returns terms that are 0 where the value x lies within the parameter's type, and -inf elsewhere.
func (param *parameter) logInside(x ad.Value) (terms []ad.Value) {
	set := param.set
	need := func(holds ad.Value) { terms = append(terms, logOf(holds)) }
	if set.Lo.Valid() {
		need(set.Lo.LessEqual(x))
	}
	if set.Hi.Valid() {
		need(x.LessEqual(set.Hi))
	}
	if isOrdered(set) {
		k := param.shape[len(param.shape)-1]
		from := func(first int) ad.Value {
			return x.Take(func(i int) int { return i/(k-1)*k + i%(k-1) + first }, x.Size()/k*(k-1))
		}
		need(from(0).Less(from(1)))
	}
	return terms
}

// logOf returns the logarithm of a condition.
func logOf(holds ad.Value) ad.Value { return ad.Where(holds, ad.Scalar(0), ad.Scalar(math.Inf(-1))) }

func isOrdered(set stdlib.Constraint) bool {
	return set.Form == "ordered" || set.Form == "positive_ordered"
}

// namingBlock goes through the prior block only to define its names, with the parameters of the first trace.
type namingBlock struct {
	priorBlock
	problem *Problem
}

func (b namingBlock) declare(t *tracer, s *lang.Declare) error {
	t.standIn(b.problem.parameterNamed(s.Name.Name))
	return nil
}

func (b namingBlock) tilde(t *tracer, s *lang.Tilde) error {
	if name, ok := s.Left.(*lang.Name); ok && t.scope.assignable(name.Name) == nil {
		t.standIn(b.problem.parameterNamed(name.Name))
	}
	return nil
}

// proposalBlock adds the log density of the proposal.
type proposalBlock struct {
	priorBlock
	problem *Problem
}

func (proposalBlock) declare(_ *tracer, s *lang.Declare) error {
	return lang.Errorf(s, "the proposal block cannot declare names")
}

func (b proposalBlock) tilde(t *tracer, s *lang.Tilde) error {
	left, err := t.array(s.Left)
	if err != nil {
		return err
	}
	name, indices := assignedBy(s)
	if name == nil || left.origin == nil || b.problem.parameterNamed(name.Name) == nil {
		return lang.Errorf(s.Left, "the left side of ~ in the proposal block must be a parameter, with one pair of brackets at most")
	}
	from, err := t.distribution(s.Dist)
	if err != nil {
		return err
	}
	if err := needFit(s.Left, left.Array.Shape(), left.axes, s.Dist, from); err != nil {
		return err
	}
	param := b.problem.parameterNamed(name.Name)
	part, err := t.selection(left.origin.variable.value, name, indices)
	if err != nil {
		return err
	}
	if !from.Dist.Reaches(part.within(param.set)) {
		return lang.Errorf(s.Dist, "this proposal does not give the kind and the whole range of values that %s can take", param.name).
			WithHelp("choose one with a wider support, or narrow the type of %s", param.name)
	}
	t.claim(s, left, from.Dist)
	t.addTerm(&term{at: s, value: from.Dist.LogPDF(left.Array, true), of: param})
	return nil
}
