package trace

import (
	"errors"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// likelihoodBlock adds the log density of each observation.
type likelihoodBlock struct{}

func (likelihoodBlock) noise(*tracer) stdlib.Noise { return nil }

func (likelihoodBlock) declare(_ *tracer, s *lang.Declare) error {
	return lang.Errorf(s, "the likelihood block cannot declare names")
}

// A leftSide is what an observation speaks of, with the missing values that were read for it.
type leftSide struct {
	value
	at   lang.Expr
	gaps []value
}

func evalLeft(t *tracer, e lang.Expr) (left leftSide, err error) {
	left.at = e
	t.gaps = &left.gaps
	defer func() { t.gaps = nil }()
	left.value, err = t.array(e)
	return left, err
}

func (likelihoodBlock) tilde(t *tracer, s *lang.Tilde) error {
	left, err := evalLeft(t, s.Left)
	switch {
	case err != nil:
		return err
	case !left.Array.IsSettled():
		return errUnroll
	case left.parameter() != nil:
		return lang.Errorf(s.Left, "%s is a parameter, which gets its ~ in the prior block", model.Quoted(s.Left))
	case !left.Array.IsConst():
		return jacobianError(s)
	}
	d, err := t.distribution(s.Dist)
	if err != nil {
		return err
	}
	if d.Dist.Improper {
		return lang.Errorf(s.Dist, "%s is only a prior", model.Quoted(s.Dist)).
			WithHelp("an outcome that has no ~, such as the start of a series, is taken as given")
	}
	if err := checkSides(s.Left, left.value, s.Dist, d); err != nil {
		return err
	}
	if err := left.check(t, d.Dist); err != nil {
		return err
	}
	return left.observe(t, s, d.Dist)
}

// target takes logpdf(d, x) for an observation if x is data.
func (likelihoodBlock) target(t *tracer, s *lang.Target) error {
	x, dist := t.outline.logPDFIn(s)
	if !t.outline.isDataReference(x) {
		return t.addPotential(s)
	}
	d, err := t.eval(dist)
	if err != nil {
		return err
	}
	left, err := evalLeft(t, x)
	if err != nil {
		return err
	}
	if d.Dist == nil || d.Dist.Improper || left.origin == nil || !d.Dist.Fits(left.Array.Shape()) {
		return t.addPotential(s)
	}
	if err := refuseRank(d); err != nil {
		return err
	}
	if err := checkTildeOrder(x, left.value, d); err != nil {
		return err
	}
	return left.observe(t, s, d.Dist)
}

// check refuses outcomes that the distribution cannot give, and NaN that no missing value accounts for.
func (left leftSide) check(t *tracer, d *stdlib.Dist) error {
	// Series that are only put side by side keep their gaps as they are.
	if !d.SkipsGaps || !t.outline.onlyMoves(left.at) {
		if err := checkGaps(left.at, left.value, left.gaps); err != nil {
			return err
		}
	}
	err := d.CheckOutcome(left.Array)
	if fault, ok := errors.AsType[*stdlib.DomainError](err); ok {
		return domainError(fault, left.value, left.at)
	}
	return err
}

// observe adds the site of the outcomes that are present or imputed.
func (left leftSide) observe(t *tracer, at lang.Stmt, d *stdlib.Dist) error {
	x, known, err := left.withoutGaps(t, d)
	if err != nil {
		return err
	}
	logDensity := d.LogPDF(x, false)
	if known.Valid() {
		logDensity = ad.Where(known, logDensity, ad.Scalar(0))
	}
	s := newSite(at, left.at, left.value, logDensity)
	s.Dist, s.Known = d, known
	if tilde, ok := at.(*lang.Tilde); ok && known.Valid() && t.outline.marks(tilde.Dist) != nil {
		whole, err := uncensored(t, tilde.Dist)
		if err != nil {
			return err
		}
		s.uncensored = whole.Dist
	}
	if s.Var == nil {
		if err := left.tie(t, s); err != nil {
			return err
		}
	}
	t.addSite(s)
	return nil
}

// withoutGaps returns the outcomes with a value for each that is missing. If any is, known is 0 for those left out.
func (left leftSide) withoutGaps(t *tracer, d *stdlib.Dist) (x, known ad.Value, err error) {
	if len(left.gaps) == 0 || !model.HasNaN(left.Array) {
		return left.Array, known, nil
	}
	x, known, ok := t.imputations.of(left.value)
	switch {
	case d.SkipsGaps && !ok && (left.origin == nil || !d.Imputes):
		x, known = left.Array, ad.Scalar(1)
	case d.Event > 0 && (left.origin == nil || d.Support.Discrete || d.SkipsGaps && !d.Imputes):
		err = gapError(left.at, left.value)
	case d.Event > 0:
		x, known = impute(t, left.value, left.at), ad.Scalar(1) // the rest of its row reads it
	case !ok:
		x, known = withoutNaN(left.Array), model.Not(model.IsNaN(left.Array))
	}
	return x, known, err
}

// tie gives a site the data that its left side is a function of.
func (left leftSide) tie(t *tracer, s *site) error {
	t.gaps = new([]value)
	defer func() { t.gaps = nil }()
	solved, err := solve(t, left.at)
	if err != nil {
		return err
	}
	if solved == nil || !solved.recovers(left.Array) {
		s.Opaque = !t.outline.onlyMoves(left.at)
		return nil
	}
	s.variable, s.Var, s.Positions, s.Inverse = solved.variable, solved.variable.typed, solved.positions, solved.inverse
	return nil
}
