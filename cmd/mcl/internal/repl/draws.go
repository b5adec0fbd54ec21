package repl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/posterior"
)

// sampled is a run's draws, with what its model had and what has been added since.
type sampled struct {
	*Job
	funcs     []piece
	variables []string
	derived   []piece
}

// has reports whether the model that was sampled, if any, defines one of the functions.
func (r *sampled) has(funcs []string) bool {
	return r != nil && slices.ContainsFunc(r.funcs, func(f piece) bool { return slices.Contains(funcs, f.name) })
}

// delegate runs a command of mcl on the model, and keeps any draws that it makes.
func (s *Session) delegate(ctx context.Context, words []string) error {
	if slices.Contains(words, "--help") || slices.Contains(words, "-h") {
		return s.host.Run(ctx, words, nil)
	}
	job, err := s.job(ctx, s.draft)
	if err != nil {
		return err
	}
	if len(slices.Concat(s.blocks[priorBlock:inferBlock]...)) == 0 && words[0] != "check" {
		return errors.New("there is no model yet: type its statements, or load a file")
	}
	var earlier *mcl.Posterior
	if s.sampled != nil && (words[0] == "plot" || words[0] == "report") {
		earlier, err = s.completeDraws(ctx)
		if err != nil {
			return err
		}
		job.Posterior = earlier
		if s.sampled.derived == nil {
			job.Problem = s.sampled.Problem
		}
	}
	job.Seed = 1 + s.seeds.Uint64N(999_999_999)
	err = s.host.Run(ctx, words, job)
	if job.Settings != nil {
		s.settings = job.Settings
	}
	if job.Posterior != earlier && job.Posterior != nil && job.Posterior.Len() > 0 {
		s.sampled = &sampled{Job: job}
		s.sampled.funcs, s.sampled.variables = s.modelNeeds()
	}
	return err
}

// completeDraws returns the draws with further columns for the values that have been defined since.
func (s *Session) completeDraws(ctx context.Context) (*mcl.Posterior, error) {
	draws := s.sampled.Posterior.Draws
	for _, p := range s.sampled.derived {
		if home := s.homes()[p.name]; home == dataBlock || home == likelihoodBlock || strings.HasPrefix(p.name, "_") {
			continue
		}
		more, err := s.overDraws(ctx, piece{code: p.name, reads: []string{p.name}})
		if err != nil {
			return nil, err
		}
		if more.Len() != draws.Len() {
			return nil, fmt.Errorf("%s is too large to add to the draws: sample again", p.name)
		}
		draws = sideBySide(more.Draws, draws)
	}
	if s.sampled.derived == nil {
		return s.sampled.Posterior, nil
	}
	if draws == s.sampled.Posterior.Draws {
		// The model has grown by statements that leave its posterior alone, but not its identity.
		post := *s.sampled.Posterior
		post.Draws = new(*draws)
		post.Origins = nil
		return &post, nil
	}
	post, err := mcl.Summarize(ctx, draws)
	if post == nil {
		return nil, err
	}
	post.LogEvidence, post.LogEvidenceSE = s.sampled.Posterior.LogEvidence, s.sampled.Posterior.LogEvidenceSE
	return post, nil // it carries its faults
}

func sideBySide(left, right *posterior.Draws) *posterior.Draws {
	both := &posterior.Draws{Names: slices.Concat(left.Names, right.Names), Chains: make([][]float64, len(left.Chains))}
	for chain := range both.Chains {
		for i := range left.Len() {
			both.Chains[chain] = append(append(both.Chains[chain], left.Row(chain, i)...), right.Row(chain, i)...)
		}
	}
	both.SetAngles(right.Angles())
	return both
}

// isRandom reports whether a piece reads a value that differs between draws.
func (s *Session) isRandom(p piece) bool {
	_, reads := s.needs(p)
	return deepestOf(s.homes(), reads) > dataBlock
}

// overDraws evaluates a piece for each draw.
func (s *Session) overDraws(ctx context.Context, p piece) (*mcl.Posterior, error) {
	run := s.sampled
	if run == nil {
		return nil, lang.Errorf(nil, "%s depends on the parameters, and there are no draws of them", p.code).
			WithHelp("type sample")
	}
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
		return nil, err
	}
	var script strings.Builder
	for _, c := range values {
		script.WriteString(s.assignment(c))
	}
	return run.Problem.Evaluate(ctx, run.Posterior, script.String()+join(pieces)+join(funcs), run.Seed)
}
