// Package compare scores models by how well they predict observations that are held out, and ranks them.
//
// A [Plan] divides the observations into folds that all the models share, and refuses what cannot be ranked. A fold is
// scored in the cheapest way that can be trusted: by weighting the draws of the whole posterior, by doing so with the
// fold's own effects integrated out, or by a bridge to the posterior without it.
package compare

import (
	"context"
	"maps"
	"slices"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/generate"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/trace"
	"github.com/mcl-lang/mcl/lang"
)

// A Design says what is held out. The zero value is each observation in turn.
type Design struct {
	// Future holds out each row with all those after it.
	Future bool
	// LeaveOut names a column whose groups of rows are held out. If no model declares it, it is read from Data.
	LeaveOut string
	Data     []data.Source
	// Outcome names the only one that is scored.
	Outcome string
}

func (d Design) isSingly() bool { return !d.Future && d.LeaveOut == "" }

// A Plan has the folds of some models, in an order that they share.
type Plan struct {
	Design
	// Folds names them.
	Folds    []string
	Notes    []string
	Warnings diagnostic.List

	subjects []*subject
}

// A subject is one model of a plan.
type subject struct {
	trace *trace.Trace
	// Selection has all its observations, and the places of those that are scored.
	generate.Selection
	rows []generate.Row
	// folds has the places of the observations in each.
	folds [][]int
}

// NewPlan refuses models whose scores could not be set against each other.
func NewPlan(ctx context.Context, traces []*trace.Trace, design Design) (*Plan, error) {
	p := &Plan{Design: design}
	err := p.observe(ctx, traces)
	switch {
	case err != nil:
	case p.Future:
		err = p.planFuture(ctx)
	case p.LeaveOut != "":
		err = p.planGroups(ctx)
	default:
		err = p.planSingles(ctx)
	}
	if len(p.Folds) == 1 {
		p.Warnings = append(p.Warnings, diagnostic.Warning(diagnostic.OneObservation,
			"there is only one observation, so there are no standard errors: "+
				"a row of a multivariate distribution, or one target +=, counts once"))
	}
	return p, err
}

// Match refuses models whose observations differ, where all are scored at once.
func Match(ctx context.Context, traces []*trace.Trace) (*Plan, error) {
	p := &Plan{}
	if len(traces) == 1 {
		return p, nil
	}
	if err := p.observe(ctx, traces); err != nil {
		return nil, err
	}
	return p, p.align(ctx)
}

func (p *Plan) observe(ctx context.Context, traces []*trace.Trace) error {
	for _, tr := range traces {
		s, err := newSubject(ctx, tr, p.Design)
		if err != nil {
			return err
		}
		p.subjects = append(p.subjects, s)
	}
	return nil
}

func newSubject(ctx context.Context, tr *trace.Trace, design Design) (*subject, error) {
	all, err := generate.Observe(ctx, tr, nil, design.isSingly())
	if err != nil {
		return nil, err
	}
	s := &subject{trace: tr, Selection: generate.Selection{Observations: all}, rows: all.Rows()}
	outcomes := map[string]bool{}
	for i := range all.Len() {
		outcomes[all.Outcome(i)] = true
		if design.Outcome == "" || all.Outcome(i) == design.Outcome {
			s.Places = append(s.Places, i)
		}
	}
	if s.Places == nil {
		err := lang.Errorf(all.At(0), "%s observes no outcome called %s", tr.Model.Name, design.Outcome)
		return nil, model.Suggest(err, design.Outcome, slices.Sorted(maps.Keys(outcomes)))
	}
	if !design.isSingly() {
		return s, all.CheckWhole()
	}
	return s, nil
}

// align puts the scored observations of all models in the order of the first.
func (p *Plan) align(ctx context.Context) (err error) {
	if len(p.subjects) == 1 {
		return nil
	}
	for _, s := range p.subjects {
		if s.Places, err = s.Align(p.subjects[0].Selection); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(p.subjects, (*subject).HasPotentials) {
		p.Warnings = append(p.Warnings, diagnostic.Warning(diagnostic.UnmatchedTerms,
			"target += does not say what it observes: "+
				"its terms are matched by their order, and must include the same constants"))
	}
	return nil
}

// divide gives every model its folds, from the fold of each scored observation.
func (p *Plan) divide(foldOf []int) {
	for _, s := range p.subjects {
		s.folds = make([][]int, len(p.Folds))
		for k, fold := range foldOf {
			s.folds[fold] = append(s.folds[fold], s.Places[k])
		}
	}
}

func (p *Plan) planSingles(ctx context.Context) error {
	for _, s := range p.subjects {
		s.folds = slices.Collect(slices.Chunk(s.Places, 1))
	}
	// An autoregression often leaves out its first row too, and this is the fault to mend first.
	if err := p.checkSeries(ctx); err != nil {
		return err
	}
	if err := p.align(ctx); err != nil {
		return err
	}
	first := p.subjects[0]
	foldOf := make([]int, len(first.Places))
	for k, i := range first.Places {
		p.Folds, foldOf[k] = append(p.Folds, first.Name(i)), k
	}
	p.divide(foldOf)
	return nil
}

// noun is what messages call the folds.
func (p *Plan) noun() string {
	switch {
	case p.Future:
		return "rows"
	case p.LeaveOut != "":
		return "groups"
	}
	return "observations"
}

// describe is the name of a fold for a message, with its place in the data if it has one.
func (p *Plan) describe(s *subject, fold int) string {
	if p.LeaveOut == "" && len(s.folds[fold]) == 1 {
		return s.Describe(s.folds[fold][0])
	}
	return p.Folds[fold]
}
