package mcl

import (
	"slices"
	"strings"

	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/posterior"
)

// An Array is a number or a rectangular array of them. It has two fields: Shape, which is empty
// for a number, and Values, in row-major order. Its method Dense makes it a gonum matrix.
type Array = model.Array

// Array returns a copy of the draws of a variable, such as "theta", or of one element, such as "theta[2]".
// The first axis runs over the draws, chain after chain, and the variable's own axes follow.
// It returns nil if there is no such name.
func (p *Posterior) Array(name string) *Array {
	columns, shape := p.shapes.find(name, p.Names)
	if columns == nil {
		return nil
	}
	draws := len(p.Chains) * p.Len()
	a := &Array{Shape: append([]int{draws}, shape...), Values: make([]float64, 0, draws*len(columns))}
	for i := range draws {
		row := p.Row(i/p.Len(), i%p.Len())
		for _, j := range columns {
			a.Values = append(a.Values, row[j])
		}
	}
	return a
}

// Mean returns the posterior mean of a variable in its own shape, or nil if there is no such name.
func (p *Posterior) Mean(name string) *Array {
	return gather(p.shapes, name, p.Summary(), func(v posterior.Variable) (string, float64) { return v.Name, v.Mean })
}

// Array returns the estimate of a variable in its own shape, or nil if there is no such name.
func (f *Fit) Array(name string) *Array {
	return gather(f.shapes, name, f.Estimates, func(e Estimate) (string, float64) { return e.Name, e.Value })
}

func gather[E any](known shapes, name string, elements []E, read func(E) (name string, value float64)) *Array {
	names, values := make([]string, len(elements)), make([]float64, len(elements))
	for i, e := range elements {
		names[i], values[i] = read(e)
	}
	positions, shape := known.find(name, names)
	if positions == nil {
		return nil
	}
	a := &Array{Shape: shape}
	for _, i := range positions {
		a.Values = append(a.Values, values[i])
	}
	return a
}

// shapes has those of a model's variables. Names alone can mislead, as a label may hold a comma.
type shapes map[string][]int

// find returns the positions of a variable's elements among the names, and its shape.
func (s shapes) find(name string, names []string) (positions, shape []int) {
	if i := slices.Index(names, name); i >= 0 {
		return []int{i}, nil
	}
	var indices [][]string
	for i, element := range names {
		if posterior.Selects(name, element) {
			positions, indices = append(positions, i), append(indices, strings.Split(element[len(name):], ","))
		}
	}
	shape, known := s[name]
	if !known {
		shape = gridShape(indices)
	}
	size := 1
	for _, n := range shape {
		size *= n
	}
	if size != len(positions) || shape == nil {
		return positions, []int{len(positions)}
	}
	return positions, slices.Clone(shape)
}

// gridShape returns the shape that lists of indices fill in row-major order, or nil if they fill none.
func gridShape(indices [][]string) (shape []int) {
	if len(indices) == 0 || slices.ContainsFunc(indices, func(index []string) bool { return len(index) != len(indices[0]) }) {
		return nil
	}
	stride := 1
	for axis := range slices.Backward(indices[0]) {
		distinct := map[string]bool{}
		for _, index := range indices {
			distinct[index[axis]] = true
		}
		for i, index := range indices {
			if index[axis] != indices[i/stride%len(distinct)*stride][axis] {
				return nil
			}
		}
		if shape, stride = slices.Insert(shape, 0, len(distinct)), stride*len(distinct); len(indices)%stride != 0 {
			return nil
		}
	}
	return shape
}
