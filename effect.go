package mcl

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/generate"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/trace"
)

// A Column is one of the data, with a value for each row. NaN is a missing one.
type Column struct {
	Name   string
	Values []float64
	// Labels is set if the values are positions in it, from 1. IsDate says that they are days since 1970-01-01.
	Labels []string
	IsDate bool
}

// Column returns a vector of the data block by its name, or a column of a matrix by the name that it is read from.
func (p *Problem) Column(name string) (Column, error) {
	c, err := p.trace.Column(name)
	return Column{c.Name, c.Values, c.Labels, c.IsDate}, err
}

// Distinct returns the values that occur, from the least.
func (c Column) Distinct() []float64 { return trace.RowColumn{Values: c.Values}.Distinct() }

// A Sweep says which effect is wanted. Over and By name columns, as for [Problem.Column].
type Sweep struct {
	// Over is the predictor, and At its values: for labels, their positions.
	Over string
	At   []float64
	// By, if set, divides the rows into groups that share its value, and gives each an average of its own.
	By string
	// Of, if set, names the only outcome, or array of the predict block, that is wanted.
	Of string
}

// mostGroups bounds those of a [Sweep]. A column with more values is a measurement.
const mostGroups = 1000

// Effect gives a predictor each of some values in all the rows of the data, and averages over those rows the mean of
// each outcome, and each array of the predict block that has rows. The elements have names such as y[age=40], or
// y[sex=female,age=40] for groups. Of the options it reads neither New, Expected nor NoReplicates.
func (p *Problem) Effect(ctx context.Context, post *Posterior, sweep Sweep, options PredictOptions) (*Posterior, error) {
	s, err := p.resolveSweep(sweep)
	if err != nil {
		return nil, err
	}
	return p.predictWarning(ctx, post, options, func(ctx context.Context) (*generate.Predictions, error) {
		return generate.Effect(ctx, p.trace, post.Names, s)
	})
}

func (p *Problem) resolveSweep(sweep Sweep) (s generate.Sweep, err error) {
	s = generate.Sweep{At: sweep.At, Of: sweep.Of}
	s.Over, err = p.trace.Column(sweep.Over)
	if err == nil && sweep.By != "" {
		s.By, err = p.trace.Column(sweep.By)
	}
	isNoValue := func(x float64) bool {
		return model.NotFinite(x) || s.Over.Labels != nil && (x != math.Trunc(x) || x < 1 || x > float64(len(s.Over.Labels)))
	}
	switch groups := len(s.By.Distinct()); {
	case err != nil:
	case len(s.At) == 0 || slices.ContainsFunc(s.At, isNoValue):
		err = fmt.Errorf("an effect needs values that %s can have: finite numbers, or the positions of its labels", s.Over.Name)
	case len(trace.RowColumn{Values: s.At}.Distinct()) < len(s.At):
		err = errors.New("the values of an effect must all differ")
	case sweep.By != "" && len(s.By.Values) != len(s.Over.Values):
		err = fmt.Errorf("%s and %s belong to different rows", s.By.Name, s.Over.Name)
	case sweep.By != "" && (groups == 0 || groups > mostGroups):
		err = fmt.Errorf("%s would make %d groups, and an effect can have from 1 to %d", s.By.Name, groups, mostGroups)
	}
	return s, err
}
