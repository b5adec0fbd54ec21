package stdlib

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/ad"
)

// A Predictor is a vector or a matrix with a row for each observation, and what the interpreter knows of it.
type Predictor struct {
	Name  string
	Array ad.Value
	// Levels makes it a factor: its numbers are positions among these labels, from 1.
	Levels []string
	// Columns names those of a matrix, and Bases has the spline of each. Either may be nil.
	Columns []string
	Bases   []*Basis
}

// A Term is one predictor, or the interaction of several. The intercept has none.
type Term []Predictor

func (p Predictor) isFactor() bool { return p.Levels != nil }

// width counts the columns that it has if no level is left out.
func (p Predictor) width() int {
	if p.isFactor() {
		return len(p.Levels)
	}
	return sizeOf(p.Array.Shape()[1:]...)
}

// is goes by the name, unless the data shows that two predictors only share that.
func (p Predictor) is(other Predictor) bool {
	return p.Name == other.Name && (!p.Array.IsConst() || !other.Array.IsConst() ||
		floats.Same(p.Array.Floats(), other.Array.Floats()))
}

func (p Predictor) columnName(j int) string {
	switch {
	case p.isFactor():
		return p.Name + "=" + p.Levels[j]
	case p.Columns != nil:
		return p.Columns[j]
	case p.Array.Rank() == 2:
		return fmt.Sprintf("%s[%d]", p.Name, j+1)
	}
	return p.Name
}

// column returns that of a matrix, or the indicator of a level. That is missing where the label is.
func (p Predictor) column(j int) ad.Value {
	switch {
	case p.isFactor() && !p.Array.IsConst():
		return p.Array.Equal(num(float64(j + 1)))
	case p.isFactor():
		positions := p.Array.Floats()
		indicator := make([]float64, len(positions))
		for i, position := range positions {
			if position == float64(j+1) {
				indicator[i] = 1
			} else if math.IsNaN(position) {
				indicator[i] = position
			}
		}
		return ad.Const(indicator, len(indicator))
	case p.Array.Rank() == 2:
		return p.Array.Last(j)
	}
	return p.Array
}

// spans reports whether the columns of t add up to those of another term. They do if it only lacks some factors.
func (t Term) spans(other Term) bool {
	rest := slices.Clone(t)
	for _, p := range other {
		i := slices.IndexFunc(rest, p.is)
		if i < 0 {
			return false
		}
		rest = slices.Delete(rest, i, i+1)
	}
	return rest.isAllFactors()
}

func (t Term) isAllFactors() bool {
	return !slices.ContainsFunc(t, func(p Predictor) bool { return !p.isFactor() })
}

// terms returns one for each argument, and the number of their rows.
func (c *call) terms() (terms []Term, rows int, err error) {
	first := Whole
	for _, g := range c.given {
		term, err := c.termOf(g)
		switch {
		case err != nil:
			return nil, 0, err
		case term == nil:
		case first == Whole:
			first, rows = g.position, g.Array.Shape()[0]
		case g.Array.Shape()[0] != rows:
			return nil, 0, clash(first, g.position)
		}
		terms = append(terms, term)
	}
	if first == Whole {
		return nil, 0, errorf(Whole, "%s needs a vector or a matrix among its arguments", c.entry.Name).
			withHelp("for an intercept alone, write ones(N, 1)")
	}
	return terms, rows, nil
}

func (c *call) termOf(g given) (Term, error) {
	x := g.Array
	switch n, _ := x.Float(); {
	case x.Loop() != nil || !x.IsSettled():
		return nil, ErrVaries
	case x.Rank() == 0 && n == 1 && c.entry.Role == Design:
		return nil, nil
	case x.Rank() == 0 && c.entry.Role == Design:
		return nil, errorf(g.position, "a term of design must have a value for each row, or be 1 for the intercept").
			withHelp("for no intercept, leave the 1 out; for one row, index the whole matrix")
	case x.Rank() == 0 || x.Rank() > 2:
		return nil, errorf(g.position, "a term of %s must be a vector or a matrix", c.entry.Name)
	case c.Terms == nil:
		return Term{{Name: fmt.Sprint("x", g.position+1), Array: x}}, nil
	}
	term := c.Terms[g.position]
	if len(term) == 1 && term[0].isFactor() && x.Rank() > 1 {
		return nil, errorf(g.position, "labels in %s must be a vector", c.entry.Name)
	}
	return term, nil
}

// termAxes keeps the rows of all terms. The call itself has described any columns.
func termAxes(c *call) []Axis {
	var rows Axis
	for _, g := range c.given {
		if g.Array.Rank() > 0 {
			rows.keep(g, 0)
		}
	}
	return append([]Axis{rows}, c.ownAxes...)
}
