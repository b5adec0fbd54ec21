package trace

import (
	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
)

// A value knows which rows of the data its elements belong to, so that a message can give their lines.

// rowsAlong returns the map of an array that has the rows of a size along one axis.
func rowsAlong(d *model.Dim, shape []int, axis int) *model.RowMap {
	return &model.RowMap{Dim: d, Place: d.RowPlace, Rows: func() ad.Value {
		inner := model.Product(shape[axis+1:]...)
		return model.Counting(0, shape[axis]).Take(func(i int) int { return i / inner % shape[axis] }, shape...)
	}}
}

// rowMap returns nil if the elements of v belong to no rows that are known.
func (v value) rowMap() *model.RowMap {
	for axis, d := range v.axes {
		if v.Array.Valid() && d != nil && d.RowPlace != nil && v.Array.Shape()[axis] == d.Length {
			return rowsAlong(d, v.Array.Shape(), axis)
		}
	}
	return v.rows
}

// rowsIn returns the map of the selected elements of a value whose map is m.
func (s selection) rowsIn(m *model.RowMap) *model.RowMap {
	if m == nil || s.chosenBy != nil {
		return nil
	}
	return m.Through(s.of)
}

// rowPlace says where the row of element i, counted over all iterations, is in the data. It is "" if there is none.
func (v value) rowPlace(i int) string { return v.rowMap().PlaceOf(v.Array, i) }

// keepingRows returns the places of some of the rows.
func keepingRows(place func(row int) string, rows []int) func(row int) string {
	if place == nil {
		return nil
	}
	return func(row int) string { return place(rows[row]) }
}
