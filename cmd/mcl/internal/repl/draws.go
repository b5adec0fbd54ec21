package repl

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/posterior"
)

// A result is the draws or the fit of a run, with what its model had and what has been added since.
type result struct {
	*Job
	model     draft
	funcs     []piece
	variables []string
	derived   []piece
	earlier   *result // of a fit: any draws of the same model
}

// has reports whether the model that was run, if any, defines one of the functions.
func (r *result) has(funcs []string) bool {
	return r != nil && slices.ContainsFunc(r.funcs, func(f piece) bool { return slices.Contains(funcs, f.name) })
}

func (r *result) isFit() bool { return r != nil && r.Fit != nil }

// sampled returns the result that has draws, or nil.
func (r *result) sampled() *result {
	if r.isFit() {
		return r.earlier
	}
	return r
}

// with returns a copy in which a further value is derived.
func (r *result) with(p piece) *result {
	if r == nil {
		return nil
	}
	next := *r
	next.derived, next.earlier = append(slices.Clip(r.derived), p), r.earlier.with(p)
	return &next
}

// completeDraws returns the draws with further columns for the values that have been defined since.
func (s *Session) completeDraws(ctx context.Context) (*mcl.Posterior, error) {
	run := s.result.sampled()
	draws := run.Posterior.Draws
	for _, p := range run.derived {
		if home := s.homes()[p.name]; home == dataBlock || home == likelihoodBlock || strings.HasPrefix(p.name, "_") {
			continue
		}
		more, err := s.overDraws(ctx, piece{code: p.name, reads: []string{p.name}})
		if err != nil {
			return nil, err
		}
		if more.Posterior.Len() != draws.Len() {
			return nil, fmt.Errorf("%s is too large to add to the draws: sample again", p.name)
		}
		draws = sideBySide(more.Posterior.Draws, draws)
	}
	if run.derived == nil {
		return run.Posterior, nil
	}
	if draws == run.Posterior.Draws {
		return withoutOrigin(run.Posterior), nil
	}
	post, err := mcl.Summarize(ctx, draws)
	if post == nil {
		return nil, err
	}
	post.LogEvidence, post.LogEvidenceSE = run.Posterior.LogEvidence, run.Posterior.LogEvidenceSE
	return post, nil // it carries its faults
}

// withoutOrigin is for a model that has grown by statements that leave its posterior alone, but not its identity.
func withoutOrigin(post *mcl.Posterior) *mcl.Posterior {
	if post == nil {
		return nil
	}
	own := *post
	own.Draws = new(*post.Draws)
	own.Origins = nil
	return &own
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
