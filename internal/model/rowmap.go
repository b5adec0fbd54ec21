package model

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
)

// A RowMap says which row of the data each element of a value belongs to. Its methods accept nil.
type RowMap struct {
	Dim *Dim
	// Place is what the Dim's RowPlace was when the map was made.
	Place func(row int) string
	// Rows counts from 0, in the shape of the value.
	Rows func() ad.Value
}

// Through returns the map of what a function that only moves elements about makes of the value.
func (m *RowMap) Through(move func(ad.Value) ad.Value) *RowMap {
	if m == nil {
		return nil
	}
	return &RowMap{m.Dim, m.Place, func() ad.Value { return move(m.Rows()) }}
}

// Of returns the row of each element of x, over all its iterations, or nil if the map is not one of x.
func (m *RowMap) Of(x ad.Value) []float64 {
	if m == nil {
		return nil
	}
	rows := m.Rows()
	if !Encloses(rows.Loop(), x.Loop()) || !slices.Equal(rows.Shape(), x.Shape()) {
		return nil
	}
	return rows.In(x.Loop()).Floats()
}

// PlaceOf says where in the data the row of element i of x is, or returns "".
func (m *RowMap) PlaceOf(x ad.Value, i int) string {
	rows := m.Of(x)
	if rows == nil {
		return ""
	}
	return m.Place(int(rows[i]))
}
