package trace

import (
	"slices"

	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// proposalBlock adds the log density of the proposal.
type proposalBlock struct{}

func (proposalBlock) noise(*tracer) stdlib.Noise { return nil }

func (proposalBlock) declare(_ *tracer, s *lang.Declare) error {
	return lang.Errorf(s, "the proposal block cannot declare names")
}

func (proposalBlock) target(_ *tracer, s *lang.Target) error {
	return lang.Errorf(s, "a proposal must be drawn from, so it cannot use target +=")
}

func (proposalBlock) tilde(t *tracer, s *lang.Tilde) error {
	left, err := t.array(s.Left)
	if err != nil {
		return err
	}
	p := left.parameter()
	if name, _ := referenceIn(s.Left); name == nil || p == nil {
		return lang.Errorf(s.Left,
			"the left side of ~ in the proposal block must be a parameter, with one pair of brackets at most")
	}
	from, err := t.distribution(s.Dist)
	if err != nil {
		return err
	}
	if err := needFit(s.Left, left.Array.Shape(), left.axes, s.Dist, from); err != nil {
		return err
	}
	if !from.Dist.Reaches(typeOf(left)) {
		return lang.Errorf(s.Dist,
			"this proposal does not give the kind and the whole range of values that %s can take", p.Name).
			WithHelp("choose one with a wider support, or narrow the type of %s", p.Name)
	}
	t.addSite(newSite(s, s.Left, left, from.Dist.LogPDF(left.Array, true)))
	return nil
}

// checkProposed refuses a proposal block that does not give each element exactly one ~.
func checkProposed(names *scope, parameters []*model.Var, sites []*site) error {
	covers, err := checkCoverage(sites)
	if err != nil {
		return err
	}
	for _, p := range parameters {
		lacking := 0
		if c := covers[names.find(p.Name)]; c != nil {
			lacking = slices.Index(c.covered, false)
		}
		if lacking >= 0 && p.Size() > 0 {
			return lang.Errorf(p.At, "%s has no ~ in the proposal block", p.ElementName(lacking)).
				WithHelp("give every parameter one, or remove the block to propose from the priors")
		}
	}
	return nil
}
