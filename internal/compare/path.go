package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/fault"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/posterior"
)

// The density of some observations given the rest is a ratio of two normalising constants: of the posterior with
// them, and of that without. The mean of their likelihood over a refit estimates it badly if the two are far apart,
// as for an outlier. So the two fits are bridged, with more fits between them until neighbours overlap.

// A path leads from a posterior that lacks some observations, step by step, to the whole one. At position x the steps
// before x are in, and the one that x falls in has that fraction as its weight.
type path struct {
	name string
	// steps has the places of the observations in each, and folds which fold it scores.
	steps [][]int
	folds []int

	// pieces add up to the log density of each step given those before it, once no span is open.
	pieces []piece
	open   int
}

// unscored is the fold of a step that has none.
const unscored = -1

// A piece is the rise in the log normalising constant over a step, or over a part of one.
type piece struct{ from, rise, variance, paretoK float64 }

// A rung is a fit at a position on a path.
type rung struct {
	position float64
	*fit
}

// A span is the part of a path between two rungs. The fit of the lower is nil until it is needed.
type span struct {
	*path
	lo, hi rung
	// depth counts the times that a step has been split on the way to it.
	depth int
}

const (
	// mostDepth bounds the rungs within one step, at 2 to this power.
	mostDepth = 7
	// widestRound bounds the spans that are worked on at once. They divide the threads among them.
	widestRound = 16
)

// covered returns which steps the span covers, in whole or in part.
func (sp span) covered() (first, end int) { return int(sp.lo.position), int(math.Ceil(sp.hi.position)) }

// A failure ends the mending of a model, and leaves the rest of a comparison standing.
type failure string

func (f failure) Error() string { return string(f) }

// An advance is what work on a span has made of it: its pieces, or else two shorter spans.
type advance struct {
	pieces []piece
	halves []span
	refits int
	err    error
}

// follow bridges the paths, and scores their folds. The newest spans come first, so that few fits are held at a time.
// It works in rounds, and ends after one with a failure, since that may be slow and the result is untrusted anyway.
// Neither the rounds nor the seeds of the fits depend on the threads.
func (s *scorer) follow(ctx context.Context, paths []*path) error {
	var stack []span
	done, total := 0, 0
	for _, p := range slices.Backward(paths) {
		p.open, total = 1, total+len(p.steps)
		stack = append(stack, span{path: p, hi: rung{float64(len(p.steps)), s.whole}})
	}
	var first error
	for size := 2; len(stack) > 0 && first == nil && ctx.Err() == nil; size = min(2*size, widestRound) {
		if s.Progress != nil {
			s.Progress(done, total)
		}
		rest := max(0, len(stack)-size)
		round := slices.Clone(stack[rest:])
		stack = slices.Delete(stack, rest, len(stack))
		for k, a := range s.advanceAll(ctx, round) {
			sp := round[k]
			s.Refits += a.refits
			if a.err != nil {
				first = cmp.Or(first, a.err)
				continue
			}
			if a.halves == nil {
				done += int(sp.hi.position) - int(sp.lo.position)
			}
			sp.pieces, stack = append(sp.pieces, a.pieces...), append(stack, a.halves...)
			sp.open += len(a.halves) - 1
			if sp.open == 0 {
				s.record(sp.path)
			}
		}
	}
	return cmp.Or(ctx.Err(), first)
}

func (s *scorer) advanceAll(ctx context.Context, spans []span) []advance {
	advances := make([]advance, len(spans))
	each := max(s.threads/max(len(spans), 1), 1)
	new(fault.Crew).Each(s.threads, len(spans), func(_, k int) { advances[k] = s.advance(ctx, spans[k], each) })
	return advances
}

// advance bridges a span, or else splits it.
func (s *scorer) advance(ctx context.Context, sp span, threads int) (a advance) {
	fitAt := func(position float64) rung {
		a.refits++
		r := rung{position: position}
		r.fit, a.err = s.refit(ctx, sp.weights(position, s.terms.Size()), fmt.Sprint(sp.name, " at ", position), threads)
		if failed, ok := errors.AsType[failure](a.err); ok {
			a.err = failure("the fit without " + s.nameAt(sp.path, position) + " failed: " + string(failed))
		}
		return r
	}
	if sp.lo.fit == nil {
		sp.lo = fitAt(sp.lo.position)
	}
	if a.err != nil {
		return a
	}
	var middle float64
	a.pieces, middle, a.err = s.bridge(ctx, sp)
	if a.pieces != nil || a.err != nil {
		return a
	}
	if first, end := sp.covered(); end-first == 1 {
		sp.depth++
	}
	if sp.depth > mostDepth {
		a.err = failure("the posteriors with and without " + s.nameAt(sp.path, middle) +
			" are too far apart: check those rows, or try heavier tails")
		return a
	}
	if between := fitAt(middle); a.err == nil {
		a.halves = []span{{sp.path, between, sp.hi, sp.depth}, {sp.path, sp.lo, between, sp.depth}}
	}
	return a
}

// nameAt names the step that a position falls in.
func (s *scorer) nameAt(p *path, position float64) string {
	if fold := p.folds[int(position)]; fold != unscored {
		return s.plan.Folds[fold]
	}
	return s.subject.Name(p.steps[int(position)][0])
}

// weights returns that of each of n observations at a position.
func (p *path) weights(position float64, n int) []float64 {
	weights := slices.Repeat([]float64{1}, n)
	for k, step := range p.steps {
		for _, i := range step {
			weights[i] = min(max(position-float64(k), 0), 1)
		}
	}
	return weights
}

// refit samples the model with a weight on each observation. Draws that fail their checks are a [failure].
func (s *scorer) refit(ctx context.Context, weights []float64, name string, threads int) (*fit, error) {
	m := s.subject.Weighted(weights).SavingParameters()
	job := s.Job
	job.Options.Threads = threads
	result, err := job.Refit(ctx, m, posterior.SeedFor(s.Job.Options.Seed, "refit "+name))
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, failure(err.Error())
	case result.Faults != nil:
		return nil, failure(result.Faults[0])
	}
	reading, err := model.NewReading(m, result.Draws.Names)
	return newFit(result.Draws, reading), err
}

// record gives the folds of a finished path their scores.
func (s *scorer) record(p *path) {
	slices.SortFunc(p.pieces, func(a, b piece) int { return cmp.Compare(a.from, b.from) })
	steps := make([]piece, len(p.steps))
	for _, part := range p.pieces {
		step := &steps[int(part.from)]
		step.rise, step.variance, step.paretoK = step.rise+part.rise, step.variance+part.variance, part.paretoK
	}
	for k, step := range steps {
		if p.folds[k] == unscored {
			continue
		}
		e := &s.Folds[p.folds[k]]
		e.LeftOut, e.MCSE, e.ParetoK = step.rise, math.Sqrt(step.variance), step.paretoK
		e.Method, e.unsure = PSIS, false
		if math.IsNaN(step.paretoK) {
			e.Method = Refit
		}
	}
}
