package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/generate"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/sample"
	"github.com/mcl-lang/mcl/posterior"
)

var nan = math.NaN()

// A Method is a way to score a fold.
type Method string

// The methods, from the cheapest.
const (
	PSIS       Method = "psis"
	Quadrature Method = "quadrature"
	Refit      Method = "refit"
)

// An Estimate is the score of one fold. Its Pareto k is NaN if no weights went into it.
type Estimate struct {
	posterior.LOO
	Method Method

	unsure bool
}

// Options says what scoring one model may use.
type Options struct {
	// Job samples the model again. Its Threads applies to all the work.
	Job      sample.Job
	NoRefits bool
	// Began is when the job's MaxTime started to run. That ends any work beyond weighting the draws.
	Began time.Time
	// Found is what is known against the draws.
	Found diagnostic.List
	// MaxBytes bounds the log likelihoods that are held at a time.
	MaxBytes int64
	// Progress, if set, is called from one goroutine, with the folds that refits have scored, and all that need them.
	Progress func(done, total int)
}

// A Result is the score of one model.
type Result struct {
	Folds []Estimate
	// Copies says how many times each fold counts.
	Copies []float64
	// Refits counts the runs of the sampler.
	Refits      int
	Notes       []string
	Diagnostics diagnostic.List
}

// A scorer is a call of [Plan.Score].
type scorer struct {
	Options
	Result
	plan    *Plan
	subject *subject
	// terms has the log density of each observation, given all the parameters.
	terms   ad.Value
	threads int
	// whole is the posterior with nothing held out, and limit the highest Pareto k that its weights may have.
	whole *fit
	limit float64
	// cause says why some folds had to be mended, and setback why some could not be.
	cause, setback string
}

// Score scores model i of the plan, given the draws of its posterior.
func (p *Plan) Score(ctx context.Context, i int, draws *posterior.Draws, o Options) (_ *Result, err error) {
	defer model.Limited(nil, &err)
	subject := p.subjects[i]
	saved, err := generate.Observe(ctx, subject.trace, draws.Names, p.isSingly())
	if err != nil {
		return nil, err
	}
	s := &scorer{
		Options: o, plan: p, subject: subject, terms: subject.LogDensities(), threads: o.Job.Options.Threads,
		whole: newFit(draws, saved.Reading()),
	}
	for _, fold := range subject.folds {
		s.Copies = append(s.Copies, subject.Copies(fold[0]))
	}
	s.limit = posterior.ParetoLimit(len(s.whole.rows))
	s.Diagnostics = slices.Concat(o.Found, saved.Caveats)
	if !o.Found.Trusted() && !p.Future { // no refit could make the result trusted
		s.NoRefits, s.setback = true, "the draws cannot be trusted"
	}
	s.Job.Options.Began = o.Began
	mending, cancel := s.Job.Options.Limit(ctx)
	defer cancel()
	if p.Future {
		err = s.predictFuture(mending)
	} else {
		if err := s.weigh(ctx, saved.LogDensities()); err != nil {
			return nil, err
		}
		err = s.mend(mending)
	}
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		err = failure("the time limit was reached: allow more time")
	}
	if failed, ok := errors.AsType[failure](err); ok {
		s.setback, err = string(failed), nil
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	s.noteMending()
	s.faultUnsure()
	return &s.Result, nil
}

// block returns how many series of so many draws may be held at a time.
func (s *scorer) block(draws int) int { return max(1, int(s.MaxBytes/8)/draws) }

// weigh scores every fold by Pareto smoothed importance sampling.
func (s *scorer) weigh(ctx context.Context, terms ad.Value) error {
	terms, folds, followed := s.withoutLabels(terms)
	for block := range slices.Chunk(folds, s.block(len(s.whole.rows))) {
		series, err := s.whole.evaluate(ctx, sums(terms, block), s.threads)
		if err != nil {
			return err
		}
		estimates, err := s.whole.leaveOut(ctx, series, s.threads)
		if err != nil {
			return err
		}
		for _, loo := range estimates {
			if math.IsNaN(loo.ParetoK) {
				return fmt.Errorf("the log likelihood of %s is not finite at some of the draws, "+
					"so they cannot be from this model and this data", s.plan.describe(s.subject, len(s.Folds)))
			}
			s.Folds = append(s.Folds, Estimate{LOO: loo, Method: PSIS})
		}
	}
	s.judge(s.Folds)
	s.cause = fmt.Sprintf("Pareto k was above %.2g", s.limit)
	if s.unsure() == nil {
		s.cause = "discrete parameters that belong to single " + s.plan.noun() + " could not be summed out"
	}
	for _, k := range followed {
		s.Folds[k].unsure = true
	}
	return nil
}

// judge marks the estimates that cannot be trusted. Pareto k is itself an estimate, and comes out low just where the
// draws have missed the tail. So where many folds pass the limit, others that sway their own fit are unsure too.
func (s *scorer) judge(estimates []Estimate) {
	// A normal observation at the limit of k has about 0.3 of an effective parameter, and more if it fits badly.
	const crowd, mostSway = 0.05, 0.2
	high := len(model.Where(estimates, func(e Estimate) bool { return e.ParetoK > s.limit }))
	isCrowded := float64(high) >= crowd*float64(len(estimates))
	for i := range estimates {
		e := &estimates[i]
		e.unsure = !(e.ParetoK <= s.limit) || isCrowded && e.LeftIn-e.LeftOut > mostSway
	}
}

// unsure lists the folds that have no score yet that can be trusted.
func (s *scorer) unsure() (folds []int) {
	for k, e := range s.Folds {
		if e.unsure {
			folds = append(folds, k)
		}
	}
	return folds
}

// mend scores again the folds whose weights have too heavy a tail.
func (s *scorer) mend(ctx context.Context) error {
	if s.unsure() == nil {
		return nil
	}
	if complete, err := s.completeWhole(ctx); !complete {
		return err
	}
	if err := s.integrate(ctx); err != nil || s.NoRefits {
		return err
	}
	var paths []*path
	for _, k := range s.unsure() {
		paths = append(paths, &path{name: s.plan.Folds[k], steps: s.subject.folds[k : k+1], folds: []int{k}})
	}
	return s.follow(ctx, paths)
}

// completeWhole samples the whole posterior again if its draws lack some parameter, as they do a hidden one.
func (s *scorer) completeWhole(ctx context.Context) (complete bool, err error) {
	if len(s.whole.reading.Lacking(s.subject.trace.Model.Parameters)) == 0 {
		return true, nil
	}
	if s.NoRefits {
		return false, nil
	}
	s.Refits++
	whole, err := s.refit(ctx, slices.Repeat([]float64{1}, s.terms.Size()), "whole", s.threads)
	if failed, ok := errors.AsType[failure](err); ok {
		err = failure("a run that saves all the parameters failed: " + string(failed))
	}
	if err == nil {
		s.whole = whole
	}
	return err == nil, err
}
