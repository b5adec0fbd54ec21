package model

import (
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
)

// A rowMap says which row of the data each element of a value belongs to, so that a message can give its line.
type rowMap struct {
	place func(row int) string
	rows  func() ad.Value // from 0, in the shape of the value
}

// rowsAlong returns the map of an array that has the rows of a size along one axis.
func rowsAlong(named *size, shape []int, axis int) *rowMap {
	return &rowMap{named.rowPlace, func() ad.Value {
		inner := product(shape[axis+1:])
		return counting(0, shape[axis]).Take(func(i int) int { return i / inner % shape[axis] }, shape...)
	}}
}

// rowMap returns nil if the elements of v belong to no rows that are known.
func (v value) rowMap() *rowMap {
	for axis, named := range v.axes {
		if v.Array.Valid() && named != nil && named.rowPlace != nil && v.Array.Shape()[axis] == named.length {
			return rowsAlong(named, v.Array.Shape(), axis)
		}
	}
	return v.rows
}

// of returns the map of some elements.
func (m *rowMap) of(part selection) *rowMap {
	if m == nil || part.chosenBy != nil {
		return nil
	}
	return &rowMap{m.place, func() ad.Value { return part.of(m.rows()) }}
}

// rowPlace says where the row of element i, counted over all iterations, is in the data. It is "" if there is none.
func (v value) rowPlace(i int) string {
	m := v.rowMap()
	if m == nil {
		return ""
	}
	rows := m.rows()
	if !encloses(rows.Loop(), v.Array.Loop()) || !slices.Equal(rows.Shape(), v.Array.Shape()) {
		return ""
	}
	return m.place(int(rows.In(v.Array.Loop()).Floats()[i]))
}

// keepingRows returns the places of some of the rows.
func keepingRows(place func(row int) string, rows []int) func(row int) string {
	if place == nil {
		return nil
	}
	return func(row int) string { return place(rows[row]) }
}

// withPlace adds a place in the data, if there is one, to the name of an element.
func withPlace(name, place string) string {
	if place == "" {
		return name
	}
	return name + " (" + place + ")"
}

// checkRows refuses a table with no rows if the likelihood observes it, unless the user has set its size.
func (b *dataBlock) checkRows(file *lang.File) error {
	o := newOutline(file)
	for _, s := range bodyOf(file.Data) {
		d, ok := s.(*lang.Declare)
		if !ok || b.set[d.Name.Name].Valid() || b.set[firstSize(d)].Valid() {
			continue
		}
		columns, _ := b.findColumns(d, true) // running the block reports any fault
		if columns == nil || columns[0].Listed || columns[0].rows() > 0 || !o.observes(d.Name.Name) {
			continue
		}
		err := lang.Errorf(d.Name, "%s has a header but no rows, so there is no %s to observe",
			columns[0].table.name, d.Name.Name)
		if firstSize(d) == "" {
			return err
		}
		return err.WithHelp("check how the file was made; to sample the prior on purpose, add --set %s=0", firstSize(d))
	}
	return nil
}

// observes reports whether the likelihood may observe some declared data. A target += does not say which it does.
func (o *outline) observes(name string) bool {
	if slices.Contains(o.outcomes, name) {
		return true
	}
	uses := o.computedFrom([]string{name})
	isReadBy := func(s lang.Stmt) bool { return reads(s, uses) != nil }
	inFunction := slices.ContainsFunc(o.file.Funcs, func(f *lang.Func) bool { return reads(f, uses) != nil })
	return o.target != nil && (inFunction || slices.ContainsFunc(bodyOf(o.file.Likelihood), isReadBy))
}

// priorOnlyNotes says so if the model has a likelihood, but the data gives it nothing to observe.
func (p *Problem) priorOnlyNotes() []string {
	isPresent := func(x float64) bool { return !math.IsNaN(x) }
	for _, t := range p.terms {
		observed := !t.left.Array.Valid() || slices.ContainsFunc(t.left.Array.Floats(), isPresent)
		if t.likelihood && observed && t.value.Flat().Size() > 0 {
			return nil
		}
	}
	if o := newOutline(p.file); o.outcomes == nil && o.target == nil {
		return nil
	}
	return []string{"there are no observations, so the result is the prior"}
}
