package trace

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/lang"
)

// A RowColumn is one that the data block reads, with a value for each row.
type RowColumn struct {
	Name   string
	IsDate bool
	// Values has positions among the Labels, from 1, if there are any.
	Values []float64
	Labels []string

	array string
	place int // in a row of the array
}

// Column finds a vector of the data block by its name, or a column of a matrix by the name that it is read from.
func (tr *Trace) Column(name string) (RowColumn, error) {
	var names []string
	for _, v := range tr.Model.Data {
		d := tr.program.info.Lookup(v.Name).Declaration
		shape, own := v.Shape(), []string{v.Name}
		if len(shape) == 2 && d != nil && len(d.From) == shape[1] {
			own = nil
			for _, from := range d.From {
				own = append(own, from.Value)
			}
		}
		if !v.Axes.At(0).IsRows() || v.Size() != shape[0]*len(own) {
			continue
		}
		if place := slices.Index(own, name); place >= 0 {
			c := RowColumn{Name: name, IsDate: d != nil && d.Type.Name == "date", Labels: v.Labels(), array: v.Name, place: place}
			for row := range slices.Chunk(v.Value.Floats(), len(own)) {
				c.Values = append(c.Values, row[place])
			}
			return c, nil
		}
		names = append(names, own...)
	}
	return RowColumn{}, model.Suggest(lang.Errorf(nil, "the data block has no %s with a value for each row", name), name, names)
}

// Distinct returns the values that occur, from the least.
func (c RowColumn) Distinct() []float64 {
	return slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(c.Values), math.IsNaN))))
}

// A variation gives a column one value in all rows. A nil one changes nothing.
type variation struct {
	RowColumn
	value float64
}

// apply changes the numbers of an array, if the column is in that.
func (v *variation) apply(array string, numbers []float64, shape []int) {
	if v == nil || v.array != array {
		return
	}
	for i := v.place; i < len(numbers); i += model.Product(shape[1:]...) {
		numbers[i] = v.value
	}
}

// check refuses a value that shows the effects of rows to depend on the column. They would keep their fitted values.
func (v *variation) check(t *tracer, at lang.Node, x value) error {
	if l := x.owes(); !l.isNew || !slices.Contains(l.columns, v.array) {
		return nil
	}
	if x.Dist != nil && t.place == lang.InPrior || rowAxes(x.axes) > 1 {
		return lang.Errorf(at, "%s acts through the effects of single rows, so it cannot be varied while they stay", v.Name).
			WithHelp("predict new rows with the values that you want, by --new")
	}
	return nil
}

// Vary visits the model on its own rows, once for each value that a column is to have in all of them.
// Statistics, labels and the effects of rows stay as they were in training.
func (tr *Trace) Vary(ctx context.Context, c RowColumn, values []float64, visit func(*Renewal) error) (err error) {
	defer model.Limited(nil, &err)
	object := tr.program.info.Lookup(c.array)
	if !slices.Contains(tr.supplied, c.array) || object.Declaration == nil {
		return lang.Errorf(object.At, "%s is computed, and only what is read from the data can be varied", c.Name).
			WithHelp("name the column that it is computed from")
	}
	prepare := func(v *variation) (*renewal, error) {
		n := tr.newRenewal(nil, map[string][]string{})
		maps.Copy(n.rows, tr.program.outcomeRows())
		size := tr.data.byName[c.array].value.axes.At(0).Root()
		n.carry(size, 0)
		n.carried.varied, n.resized[size.Name] = v, true
		n.findLabels()
		if sole, ok := n.soleTable(); !ok || sole != size {
			return nil, lang.Errorf(object.At, "%s can be varied only if its size has a name, counts all rows "+
				"that are observed, and is the first axis of all data that has them", c.Name)
		}
		return n, nil
	}
	n, err := prepare(nil)
	if err != nil {
		return err
	}
	trained, err := n.record(ctx)
	if err != nil {
		return err
	}
	if _, err := n.replay(ctx, trained); err != nil { // as they are, the rows must come out the same
		return err
	}
	for _, value := range values {
		n, _ = prepare(&variation{c, value}) // it has passed once
		renewal, err := n.replay(ctx, trained)
		if err == nil {
			err = visit(renewal)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
