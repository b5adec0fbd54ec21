package repl

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// isRandom reports whether a piece reads a value that differs between draws.
func (s *Session) isRandom(p piece) bool {
	_, reads := s.needs(p)
	return deepestOf(s.homes(), reads) > dataBlock
}

// A query is a piece as a script, with the problem that it goes on from and any draws of that.
type query struct {
	script  string
	problem *mcl.Problem
	post    *mcl.Posterior
}

func (s *Session) newQuery(ctx context.Context, run *result, p piece) (query, error) {
	pieces := []piece{p}
	for _, earlier := range slices.Backward(run.derived) {
		// Every random value is drawn, so that each has the same numbers in any expression.
		_, reads := s.needs(pieces...)
		if slices.Contains(reads, earlier.name) || earlier.subject != "" || s.draws(earlier) {
			pieces = append(pieces, earlier)
		}
	}
	slices.Reverse(pieces)
	funcs, reads := s.needs(pieces...)
	funcs = slices.DeleteFunc(funcs, func(f piece) bool { return run.has([]string{f.name}) })
	reads = slices.DeleteFunc(reads, func(name string) bool { return slices.Contains(run.variables, name) })
	values, err := s.constants(ctx, reads, s.homes())
	if err != nil {
		return query{}, err
	}
	var script strings.Builder
	for _, c := range values {
		script.WriteString(s.assignment(c))
	}
	q := query{script.String() + join(pieces) + join(funcs), run.Problem, run.Posterior}
	// What has been derived since may hide a column, and is defined by the script.
	own := s.ownHomes()
	reads = slices.DeleteFunc(reads, func(name string) bool {
		_, defined := own[name]
		return defined
	})
	if run.model.lacksColumns(reads) {
		q.problem, err = s.bind(ctx, run.model.reading(piece{reads: reads}))
		q.post = withoutOrigin(q.post)
	}
	return q, err
}

// overDraws evaluates a piece for each draw.
func (s *Session) overDraws(ctx context.Context, p piece) (*mcl.Answer, error) {
	run := s.result.sampled()
	if run == nil {
		return nil, lang.Errorf(nil, "%s depends on the parameters, and there are no draws of them", p.code).
			WithHelp("type sample")
	}
	q, err := s.newQuery(ctx, run, p)
	if err != nil {
		return nil, err
	}
	return q.problem.Query(ctx, q.post, q.script, run.Seed)
}

// assignPooled runs an assignment whose value goes over the draws, and reports whether it was one.
// Such a value cannot join the model, in which each draw stands alone.
func (s *Session) assignPooled(ctx context.Context, stmt lang.Stmt) (pooled bool, _ error) {
	assign, ok := stmt.(*lang.Assign)
	if !ok || s.result == nil {
		return false, nil
	}
	p := newPiece(assign.Value, noBlock)
	if !s.isRandom(p) || !s.calls(p, func(e *stdlib.Entry) bool { return e.Axes == stdlib.Reduces }) {
		return false, nil
	}
	// Any other fault is for the model to report.
	if s.result.isFit() {
		_, err := s.atEstimates(ctx, p)
		if errors.Is(err, mcl.ErrNoDraws) {
			return true, err
		}
		return false, ctx.Err()
	}
	answer, err := s.overDraws(ctx, p)
	if err != nil || !answer.Pooled {
		return false, ctx.Err()
	}
	name := assign.Name.Name
	if _, ofModel := s.homes()[name]; ofModel || answer.Fixed == nil {
		return true, lang.Errorf(assign, "%s would join the model, where nothing can go over the draws", name).
			WithHelp("give the reduction a new name of its own first, as in: centre = mean(mu)")
	}
	s.noteQuality(answer)
	whole := newPiece(stmt, noBlock)
	whole.code = whole.code[:assign.Value.Where().Start-assign.Start] + s.literal(answer.Fixed) +
		whole.code[assign.Value.Where().End-assign.Start:]
	if _, err := s.eval(ctx, whole); err != nil {
		return true, err
	}
	s.noteAssigned(whole.assigns)
	return true, nil
}
