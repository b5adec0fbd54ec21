package compare

import (
	"context"
	"fmt"
	"slices"

	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/posterior"
)

// givenRows returns how many of the first rows are only conditioned on. A prediction from very few rows would
// judge the priors, and not the model.
func givenRows(rows int) int { return min(max(10, rows/5), rows/2) }

// planFuture scores the last rows of each model, so that they may differ in how they start a series.
func (p *Plan) planFuture(ctx context.Context) error {
	fewest := len(p.subjects[0].Places)
	for _, s := range p.subjects {
		if err := s.checkForward(ctx); err != nil {
			return err
		}
		fewest = min(fewest, len(s.scoredRows()))
	}
	first := p.subjects[0]
	if fewest < 2 {
		return lang.Errorf(first.At(first.Places[0]),
			"there is no future to predict, since a model observes only one row").
			WithHelp("a series that one multivariate ~ observes whole counts once: give each row its own ~")
	}
	scored := fewest - givenRows(fewest)
	for _, s := range p.subjects {
		rows := s.scoredRows()
		s.Places = model.Where(s.Places, func(i int) bool { return s.rows[i].Index >= rows[len(rows)-scored] })
	}
	if err := p.align(ctx); err != nil {
		return err
	}
	rows, foldOf := first.scoredRows(), make([]int, len(first.Places))
	for k, i := range first.Places {
		foldOf[k], _ = slices.BinarySearch(rows, first.rows[i].Index)
	}
	p.Folds = make([]string, scored)
	p.divide(foldOf)
	for k, fold := range first.folds {
		p.Folds[k] = fmt.Sprint("row ", rows[k]+1)
		if len(fold) == 1 {
			p.Folds[k] = first.Name(fold[0])
		}
	}
	p.Notes = append(p.Notes,
		fmt.Sprintf("the last %d rows are scored, from %s on, each given the rows before it", scored, p.Folds[0]))
	return p.checkRowsAgree()
}

// checkRowsAgree refuses folds of the future that are not one row each in every model.
func (p *Plan) checkRowsAgree() error {
	for _, s := range p.subjects {
		for _, fold := range s.folds {
			for _, i := range fold {
				if a, b := s.rows[fold[0]], s.rows[i]; a.Index != b.Index || a.Of != b.Of {
					return lang.Errorf(s.At(i), "%s and %s share no rows, so their order in time is not known",
						s.Describe(fold[0]), s.Describe(i)).WithHelp("score one outcome, with --outcome")
				}
			}
		}
	}
	return nil
}

// scoredRows lists the rows that have a scored observation, in order.
func (s *subject) scoredRows() (rows []int) {
	for _, i := range s.Places {
		rows = append(rows, s.rows[i].Index)
	}
	slices.Sort(rows)
	return slices.Compact(rows)
}

// predictFuture scores each row given those before it (Bürkner, Gabry and Vehtari 2020, "Approximate
// leave-future-out cross-validation for Bayesian time series models"). They weigh the draws of the last fit until
// Pareto k is high. Here the rows are one path, so each is weighed from the fits on both sides of it.
func (s *scorer) predictFuture(ctx context.Context) error {
	subject := s.subject
	none := Estimate{posterior.LOO{LeftOut: nan, LeftIn: nan, MCSE: nan, ParetoK: nan}, PSIS, true}
	s.Folds = slices.Repeat([]Estimate{none}, len(subject.folds))
	rows, isScored := subject.scoredRows(), make([]bool, subject.Len())
	for _, i := range subject.Places {
		isScored[i] = true
	}
	// What is not scored of a row, such as another outcome, comes in after what is.
	others := make([][]int, len(rows))
	for i, row := range subject.rows {
		after, _ := slices.BinarySearch(rows, row.Index+1)
		if !isScored[i] && after > 0 && row.Of == subject.rows[subject.Places[0]].Of {
			others[after-1] = append(others[after-1], i)
		}
	}
	p := &path{name: "future"}
	for k, fold := range subject.folds {
		p.steps, p.folds = append(p.steps, fold), append(p.folds, k)
		if others[k] != nil {
			p.steps, p.folds = append(p.steps, others[k]), append(p.folds, unscored)
		}
	}
	if complete, err := s.completeWhole(ctx); !complete {
		return err
	}
	return s.follow(ctx, []*path{p})
}
