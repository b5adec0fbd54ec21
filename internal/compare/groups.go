package compare

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/internal/generate"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// A column has a label for each row: a number, or a position from 0 among its labels. NaN is none.
type column struct {
	values []float64
	labels []string
	// rowAt is set for a column of a file, whose rows a model may have dropped. It finds a row by its place.
	rowAt map[string]int
}

// planGroups makes a fold of the rows that share a label, in the order in which the labels first occur.
func (p *Plan) planGroups(ctx context.Context) error {
	if err := p.align(ctx); err != nil {
		return err
	}
	s, c, err := p.findColumn(ctx)
	if err != nil {
		return err
	}
	foldOf, folds := make([]int, len(s.Places)), map[float64]int{}
	for k, i := range s.Places {
		x, found := c.at(s.rows[i])
		switch {
		case !found:
			return lang.Errorf(s.At(i), "%s has %d values, but %s is in one of %d rows",
				p.LeaveOut, len(c.values), s.Describe(i), s.rows[i].Of).
				WithHelp("leave out a column with a label for each row, or choose an outcome with --outcome")
		case math.IsNaN(x):
			return lang.Errorf(s.At(i), "%s belongs to no group, since its %s is missing", s.Describe(i), p.LeaveOut)
		}
		if _, seen := folds[x]; !seen {
			folds[x] = len(p.Folds)
			p.Folds = append(p.Folds, p.LeaveOut+"="+c.label(x))
		}
		foldOf[k] = folds[x]
	}
	if len(p.Folds) == 1 {
		return fmt.Errorf("all rows have %s, so leaving that group out would leave nothing", p.Folds[0])
	}
	p.divide(foldOf)
	return p.checkSeries(ctx)
}

// findColumn returns the column of groups, with a model whose rows it speaks of.
func (p *Plan) findColumn(ctx context.Context) (*subject, column, error) {
	var names []string
	for _, s := range p.subjects {
		if v := model.Find(s.trace.Model.Data, p.LeaveOut); v != nil {
			c := column{values: v.Value.Floats(), labels: v.Labels()}
			if c.labels != nil {
				c.values = v.Value.Shift(-1).Floats()
			}
			return s, c, nil
		}
		names = append(names, model.Names(s.trace.Model.Data)...)
	}
	want := data.Want{Name: p.LeaveOut, Labels: true}
	for _, source := range p.Data {
		contents, err := source.Read(ctx, []data.Want{want})
		if err != nil {
			return nil, column{}, err
		}
		array, err := contents.Get(want)
		if err != nil {
			return nil, column{}, err
		}
		if array != nil {
			return p.subjects[0], fileColumn(array), nil
		}
		names = append(names, contents.Names()...)
	}
	slices.Sort(names)
	err := lang.Errorf(nil, "there is no column %q to leave out, in the models or in their data", p.LeaveOut)
	return nil, column{}, model.Suggest(err, p.LeaveOut, slices.Compact(names))
}

func fileColumn(a *data.Array) column {
	c, place := column{values: a.Numbers, labels: a.Labels, rowAt: map[string]int{}}, a.RowPlaces()
	if len(a.Shape) == 1 {
		for row := range a.Numbers {
			c.rowAt[place(row)] = row
		}
	}
	return c
}

func (c column) at(row generate.Row) (x float64, found bool) {
	if len(c.values) == row.Of {
		return c.values[row.Index], true
	}
	if row.Dim == nil || row.Dim.RowPlace == nil {
		return 0, false
	}
	i, found := c.rowAt[row.Dim.RowPlace(row.Index)]
	if !found {
		return 0, false
	}
	return c.values[i], true
}

func (c column) label(x float64) string {
	if c.labels == nil {
		return model.FormatNumber(x)
	}
	return c.labels[int(x)]
}
