package mcl

import (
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
	values, shape := p.Values(name)
	if shape == nil {
		return nil
	}
	return &Array{Shape: shape, Values: values}
}

// Mean returns the posterior mean of a variable in its own shape, or nil if there is no such name.
func (p *Posterior) Mean(name string) *Array {
	summary := p.Summary()
	return arrayOf(summary.Schema(p.Draws), name, func(i int) float64 { return summary[i].Mean })
}

// Schema returns the variables of the fit. Its columns are positions in Estimates.
func (f *Fit) Schema() *posterior.Schema {
	names := make([]string, len(f.Estimates))
	for i, e := range f.Estimates {
		names[i] = e.Name
	}
	return f.schema.For(names)
}

// Array returns the estimate of a variable in its own shape, or nil if there is no such name.
func (f *Fit) Array(name string) *Array {
	return arrayOf(f.Schema(), name, func(i int) float64 { return f.Estimates[i].Value })
}

func arrayOf(schema *posterior.Schema, name string, value func(column int) float64) *Array {
	columns, shape := schema.Find(name)
	if columns == nil {
		return nil
	}
	a := &Array{Shape: shape}
	for _, column := range columns {
		a.Values = append(a.Values, value(column))
	}
	return a
}
