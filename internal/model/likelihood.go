package model

import (
	"errors"

	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// likelihoodBlock adds the log density of each observation.
type likelihoodBlock struct{}

func (likelihoodBlock) noise(*tracer) stdlib.Noise { return nil }

func (likelihoodBlock) declare(_ *tracer, s *lang.Declare) error {
	return lang.Errorf(s, "the likelihood block cannot declare names")
}

func (likelihoodBlock) tilde(t *tracer, s *lang.Tilde) error {
	var gaps []value
	t.gaps = &gaps
	left, err := t.array(s.Left)
	t.gaps = nil
	switch {
	case err != nil:
		return err
	case !left.Array.IsSettled():
		return stdlib.ErrVaries
	case left.origin != nil && left.origin.variable.parameter != nil:
		return lang.Errorf(s.Left, "%s is a parameter, which gets its ~ in the prior block", quoted(s.Left))
	case !left.Array.IsConst():
		return jacobianError(s)
	}
	d, err := t.distribution(s.Dist)
	if err != nil {
		return err
	}
	if err := needFit(s.Left, left.Array.Shape(), left.axes, s.Dist, d); err != nil {
		return err
	}
	if err := checkTildeOrder(s, left, d); err != nil {
		return err
	}
	if err := checkObserved(s, left, d.Dist, gaps); err != nil {
		return err
	}
	if left.origin != nil && t.data.byName[left.origin.variable.name] == left.origin.variable {
		t.claim(s, left, d.Dist)
	}
	if len(gaps) > 0 && hasNaN(left.Array) {
		return t.observeWithGaps(s, left, d.Dist)
	}
	t.addTerm(&term{at: s, value: d.Dist.LogPDF(left.Array, false), left: left, dist: d.Dist, standard: d.Dist.Standard})
	return nil
}

// checkObserved refuses outcomes that the distribution cannot give, and NaN that no missing value accounts for.
func checkObserved(s *lang.Tilde, left value, d *stdlib.Dist, gaps []value) error {
	if err := checkGaps(s.Left, left, gaps); err != nil {
		return err
	}
	err := d.CheckOutcome(left.Array)
	if fault := new(stdlib.DomainError); errors.As(err, &fault) {
		return domainError(fault, left, s.Left)
	}
	return err
}
