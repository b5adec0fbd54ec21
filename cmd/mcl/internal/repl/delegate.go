package repl

import (
	"context"
	"slices"
	"sync"

	"github.com/mcl-lang/mcl/lang"
)

// A Workspace is what a command of mcl may ask of the session.
type Workspace struct {
	// Present returns the model with its results. It also has all that the given expressions read.
	Present func(expressions ...string) (*Job, error)
	// Fresh returns the model alone, for a run whose results the session is to keep.
	Fresh    func() (*Job, error)
	HasModel bool
	Files    []string // of data
	Stored   []*Job
	// Seed draws one for a command that is given none, by a flag or by the infer block.
	Seed func() uint64
}

// delegate runs a command of mcl, and keeps any draws or fit that it makes.
func (s *Session) delegate(ctx context.Context, words []string) error {
	if slices.Contains(words, "--help") || slices.Contains(words, "-h") {
		return s.host.Run(ctx, words, nil)
	}
	var job *Job
	w := &Workspace{HasModel: s.hasModel(), Files: s.files, Stored: s.stored}
	w.Seed = sync.OnceValue(func() uint64 { return 1 + s.seeds.Uint64N(999_999_999) })
	w.Present = func(expressions ...string) (*Job, error) { return s.presentJob(ctx, expressions) }
	w.Fresh = func() (_ *Job, err error) {
		job, err = s.job(ctx, s.draft)
		return job, err
	}
	err := s.host.Run(ctx, words, w)
	if job == nil {
		return err
	}
	if job.Settings != nil {
		s.settings = job.Settings
	}
	if job.Fit != nil || job.Posterior != nil && job.Posterior.Len() > 0 {
		job.Seed = w.Seed()
		run := &result{Job: job, model: s.draft}
		run.funcs, run.variables = s.modelNeeds()
		if job.Fit != nil {
			run.earlier = s.result.sampled()
		}
		s.result = run
	}
	return err
}

// presentJob returns the model with its draws and its fit, and with whatever some expressions read.
func (s *Session) presentJob(ctx context.Context, expressions []string) (*Job, error) {
	job, err := s.job(ctx, s.draft)
	if err != nil {
		return nil, err
	}
	if s.result != nil {
		job.Fit = s.result.Fit
	}
	if s.result.sampled() != nil {
		job.Posterior, err = s.completeDraws(ctx)
		if err != nil {
			return nil, err
		}
	}
	if s.result != nil && s.result.derived == nil {
		job.Problem = s.result.Problem
	}
	wider := s.draft
	for _, text := range expressions {
		if e, err := lang.ParseExpr(inputName, text); err == nil { // or else the command has more to say
			wider = wider.reading(newPiece(e, noBlock))
		}
	}
	if wider.asked == nil {
		return job, nil
	}
	more, err := s.job(ctx, wider)
	if err != nil || more.Source == job.Source {
		return job, err
	}
	more.Posterior, more.Fit = withoutOrigin(job.Posterior), job.Fit
	return more, nil
}
