package trace

import (
	"cmp"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/internal/data"
	"github.com/mcl-lang/mcl/lang"
)

// A labelColumn is where a variable of the type index was read.
type labelColumn struct {
	name  string
	table table
}

// matchByLabel puts an axis of x, which has an item for each label, in the order of the labels.
// A label that has no item gets missing values, since keep may yet drop it.
func (b *dataBlock) matchByLabel(s *lang.Declare, x *loaded, axis int) error {
	named, source := x.axes[axis], x.from.table.name
	itemOf, err := b.itemsByLabel(s, x, axis)
	if itemOf == nil {
		return err
	}
	order, unused := make([]int, named.Length), x.Array.Shape()[axis]
	for i, label := range named.Labels {
		item, ok := itemOf[label]
		order[i] = -1
		if ok {
			order[i], unused = item, unused-1
		}
	}
	if unused > 0 {
		b.note("%s: no value of %s calls for %d of its %d rows", source, named.Index, unused, x.Array.Shape()[axis])
	}
	x.Array, x.place = takeAlong(x.Array, x.place, axis, order)
	place := x.place
	x.place = func(i int) string { return cmp.Or(place(i), source+" has no row for that label") }
	return nil
}

// itemsByLabel says which label each item along an axis of x belongs to. It returns nil if they are in order.
func (b *dataBlock) itemsByLabel(s *lang.Declare, x *loaded, axis int) (map[string]int, error) {
	named, items, columns := x.axes[axis], x.Array.Shape()[axis], b.labelColumns[x.axes[axis]]
	if axis == 1 && len(s.From) > 1 {
		itemOf := map[string]int{}
		for i, name := range s.From {
			itemOf[name.Value] = i
		}
		if slices.ContainsFunc(named.Labels, func(label string) bool { _, ok := itemOf[label]; return !ok }) {
			return nil, nil // the columns are not named after the labels, and the model states their order
		}
		return itemOf, nil
	}
	var fault error
	for _, column := range columns {
		own, err := x.from.table.Get(data.Want{Name: column.name, Labels: true})
		if err != nil {
			return nil, lang.Errorf(s.Name, "%w", err)
		}
		if own != nil && len(own.Numbers) == items {
			itemOf, err := rowsByLabel(s, own)
			if err == nil {
				return itemOf, nil
			}
			fault = cmp.Or(fault, err)
		}
	}
	// Within one JSON object, labels that are positions or are listed give the order.
	beside := columns == nil ||
		slices.ContainsFunc(columns, func(c labelColumn) bool { return c.table == x.from.table })
	switch {
	case fault != nil:
		return nil, fault
	case beside && named.Listed, beside && named.Positional() && b.kept[named] == nil:
		return nil, nil
	}
	column := named.Index
	if columns != nil {
		column = columns[0].name
	}
	return nil, lang.Errorf(s.Name, "%s has one value for each label of %s, but nothing in %s says which is whose",
		s.Name.Name, named.Index, x.from.table.name).
		WithHelp("put it in a table that also has a column %q, with one row for each label", column)
}

func rowsByLabel(s *lang.Declare, labels *data.Array) (map[string]int, error) {
	rowOf := make(map[string]int, len(labels.Labels))
	for row, code := range labels.Numbers {
		if math.IsNaN(code) {
			continue
		}
		label := labels.Labels[int(code)]
		if _, twice := rowOf[label]; twice {
			return nil, lang.Errorf(s.Name, "%s should have one value for each label, but %q comes a second time (%s)",
				s.Name.Name, label, labels.Place(row)).
				WithHelp("if it has a value for each row, give it the size of the rows")
		}
		rowOf[label] = row
	}
	return rowOf, nil
}
