package mcl

import (
	"slices"

	"github.com/mcl-lang/mcl/internal/element"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/posterior"
)

// DrawsOf is [Posterior.Array], but an unknown name is an error that suggests the nearest.
func (p *Posterior) DrawsOf(name string) (*Array, error) {
	if _, err := p.Schema().Select(name); err != nil {
		return nil, err
	}
	return p.Array(name), nil
}

// MeanOf is [Posterior.Mean], but an unknown name is an error that suggests the nearest.
func (p *Posterior) MeanOf(name string) (*Array, error) {
	if _, err := p.Summary().Schema(p.Draws).Select(name); err != nil {
		return nil, err
	}
	return p.Mean(name), nil
}

// SummaryOf returns the summary of one element, or of each element of a variable. An unknown name is an error.
func (p *Posterior) SummaryOf(name string) (posterior.Summary, error) {
	summary := p.Summary()
	columns, err := summary.Schema(p.Draws).Select(name)
	return convert(columns, func(i int) posterior.Variable { return summary[i] }), err
}

// ValueOf is [Fit.Array], but an unknown name is an error that suggests the nearest.
func (f *Fit) ValueOf(name string) (*Array, error) {
	if _, err := f.Schema().Select(name); err != nil {
		return nil, err
	}
	return f.Array(name), nil
}

// EstimatesOf returns the estimate of one element, or of each element of a variable. An unknown name is an error.
func (f *Fit) EstimatesOf(name string) ([]Estimate, error) {
	columns, err := f.Schema().Select(name)
	return convert(columns, func(i int) Estimate { return f.Estimates[i] }), err
}

// DataOf is [Problem.Data], but an unknown name is an error that suggests the nearest.
func (p *Problem) DataOf(name string) (Variable, error) {
	v, ok := p.Data(name)
	if !ok {
		return v, element.Unknown(name, model.Names(p.trace.Model.Data), nil)
	}
	return v, nil
}

// Column returns a copy of the column of a name. An unknown one is an error that suggests the nearest.
func (t *Table) Column(name string) ([]float64, error) {
	i := slices.Index(t.Columns, name)
	if i < 0 {
		return nil, element.Unknown(name, t.Columns, nil)
	}
	return convert(t.Rows, func(row []float64) float64 { return row[i] }), nil
}
