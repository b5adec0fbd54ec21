package model

import "gonum.org/v1/gonum/mat"

// Dense returns the array as a matrix that shares its values, with a row for each item on
// the first axis, so a vector is a column. It returns nil for an array that is nil or empty.
func (a *Array) Dense() *mat.Dense {
	if a == nil || len(a.Values) == 0 {
		return nil
	}
	rows := 1
	if len(a.Shape) > 0 {
		rows = a.Shape[0]
	}
	return mat.NewDense(rows, len(a.Values)/rows, a.Values)
}

// Shapes returns the shape of each array that is saved whole.
func (p *Problem) Shapes() map[string][]int {
	shapes := map[string][]int{}
	for _, s := range p.saved {
		if s.names == nil {
			shapes[s.name] = s.Array.Shape()
		}
	}
	return shapes
}
