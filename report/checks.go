package report

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/plot"
	"github.com/mcl-lang/mcl/posterior"
)

// The limits that keep a page quick. The sizes decide for nearly all models, so that a page can be repeated.
const (
	maxOutcomes     = 4
	maxObservations = 200_000
	maxTerms        = 20_000_000 // observations times draws, in leave-one-out
	fewestDraws     = 400
	patience        = 20 * time.Second
)

const checkGuide = "Each figure sets an outcome against data sets that are simulated from %s. " +
	"Where the data lies outside them, the model misses something."

var errNoProblem = errors.New("it needs the model and its data")

// addFallible adds a section that is filled within a limit of time, or else says why it could not be.
func (p *page) addFallible(ctx context.Context, heading string, fill func(context.Context, *section) error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	s, err := section{Heading: heading}, errNoProblem
	if p.Problem != nil {
		err = fill(ctx, &s)
	}
	if placed, ok := errors.AsType[*mcl.Error](err); ok {
		err = errors.New(placed.Message) // without the lines that mark its place
	} else if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("it takes more than %v", patience)
	}
	if err != nil {
		s.Findings = append(s.Findings, "Left out: "+err.Error()+".")
	}
	p.Sections = append(p.Sections, s)
}

// addChecks draws the largest outcomes against their replicates, and returns how many numbers are observed.
func (p *page) addChecks(ctx context.Context, post *mcl.Posterior, source string) (observations int) {
	p.addFallible(ctx, "The check against the data", func(ctx context.Context, s *section) error {
		outcomes, err := p.Problem.Outcomes(ctx)
		for _, y := range outcomes {
			observations += len(y.Observations)
		}
		switch {
		case err != nil:
			return err
		case observations == 0:
			return errors.New("the model observes nothing with ~, so it does not say how to draw data")
		case observations > maxObservations:
			return fmt.Errorf("%d observations would take long; mcl plot check draws them", observations)
		}
		replicated, err := p.Problem.Replicate(ctx, post, post.Seed)
		if err != nil {
			return err
		}
		s.Guide = fmt.Sprintf(checkGuide, source)
		if len(outcomes) > maxOutcomes {
			slices.SortStableFunc(outcomes, func(a, b mcl.Outcome) int {
				return len(b.Observations) - len(a.Observations)
			})
			s.Guide += fmt.Sprintf(" These are the %d largest of %d outcomes.", maxOutcomes, len(outcomes))
		}
		for _, y := range outcomes[:min(len(outcomes), maxOutcomes)] {
			f, err := p.plots.Check(y, replicated)
			if err != nil {
				return err
			}
			if err := s.add("Observed and replicated values of "+y.Name, f); err != nil {
				return err
			}
		}
		return nil
	})
	return observations
}

const looGuide = "elpd sums the log density of each observation given the others, and p_loo is the effective " +
	"number of parameters. An observation whose Pareto k is above the threshold sways the posterior so much " +
	"that its part of elpd cannot be trusted."

// addLeaveOneOut scores the draws that there are. It never samples again.
func (p *page) addLeaveOneOut(ctx context.Context, post *mcl.Posterior, observations int) {
	p.addFallible(ctx, "Leave-one-out", func(ctx context.Context, s *section) error {
		room := maxTerms / max(observations, 1)
		if room < fewestDraws {
			return fmt.Errorf("%d observations would take long; mcl compare scores them", observations)
		}
		draws := thinned(post.Draws, room)
		candidate := mcl.Candidate{Name: "the model", Problem: p.Problem, Posterior: &mcl.Posterior{Draws: draws}}
		comparison, err := mcl.Compare(ctx, []mcl.Candidate{candidate}, mcl.CompareOptions{NoRefits: true})
		if comparison == nil {
			return err
		}
		score := comparison.Models[0]
		s.Guide = looGuide
		elpd := table.ToPlaces(score.ELPD, 1)
		if !math.IsNaN(score.SE) {
			elpd += " ± " + table.ToPlaces(score.SE, 1)
		}
		s.Findings = []string{fmt.Sprintf("elpd: %s. p_loo: %s. Largest Pareto k: %s. Observations: %d. Draws: %d.",
			elpd, table.ToPlaces(score.PLOO, 1),
			table.ToPlaces(score.MaxParetoK, 2), len(score.ParetoK), draws.Len()*len(draws.Chains))}
		for _, message := range comparison.Diagnostics.Messages() {
			s.Findings = append(s.Findings, "Warning: "+strings.TrimPrefix(message, candidate.Name+": ")+".")
		}
		f, err := plot.ParetoK(score.ParetoK, posterior.ParetoLimit(draws.Len()*len(draws.Chains)))
		if err != nil {
			return err
		}
		return s.add("Pareto k of each observation", f)
	})
}

// thinned keeps one draw in every few of each chain, so that there are about so many at most.
func thinned(d *posterior.Draws, most int) *posterior.Draws {
	stride := (d.Len()*len(d.Chains) + most - 1) / most
	if stride <= 1 {
		return d
	}
	kept := *d
	kept.Chains = make([][]float64, len(d.Chains))
	for chain := range d.Chains {
		for i := 0; i < d.Len(); i += stride {
			kept.Chains[chain] = append(kept.Chains[chain], d.Row(chain, i)...)
		}
	}
	return &kept
}
