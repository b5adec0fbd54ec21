package mcl

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/posterior"
)

// Repeated returns so many draws that all lie at the estimate, for the calls that predict from a [Posterior].
func (f *Fit) Repeated(draws int) *Posterior {
	values := convert(f.Estimates, func(e Estimate) float64 { return e.Value })
	schema := f.Schema()
	d := &posterior.Draws{Names: schema.Names(), Chains: [][]float64{slices.Repeat(values, max(draws, 1))}}
	d.SetSchema(schema)
	return &Posterior{Draws: d}
}

// A Propagated is a value that is computed from a fit, with its standard error.
type Propagated struct {
	Name      string
	Value, SE float64
}

// Propagate gives standard errors to a function of the parameters, by the delta method. The function gets points in
// the form of draws, and returns a draw for each, as [Problem.Evaluate] does. Effects stay at their modes.
// The errors are NaN if the fit has no Correlation, and parameters that lack a standard error count as known.
func (f *Fit) Propagate(function func(points *Posterior) (*posterior.Draws, error)) ([]Propagated, error) {
	const step = 1e-4 // in standard errors
	axes := f.principalAxes()
	points := f.Repeated(2 + len(axes))
	for k, axis := range axes {
		point := points.Row(0, 2+k)
		for column, length := range axis {
			point[column] += step * length
		}
	}
	at, err := function(points)
	if err != nil {
		return nil, err
	}
	if len(at.Chains) != 1 || at.Len() != points.Len() {
		return nil, errors.New("there are too many values to give each a standard error")
	}
	results := make([]Propagated, len(at.Names))
	for j, name := range at.Names {
		results[j] = Propagated{name, at.Row(0, 0)[j], 0}
		if len(axes) == 0 || at.Row(0, 1)[j] != results[j].Value { // the second point tells a random value
			results[j].SE = math.NaN()
		}
	}
	for k := range axes {
		for j, value := range at.Row(0, 2+k) {
			results[j].SE = math.Hypot(results[j].SE, (value-results[j].Value)/step)
		}
	}
	return results, nil
}

// principalAxes returns vectors over the Estimates whose outer products add up to the parameters' covariance.
// Eigenvectors serve where a Cholesky factor would not, since the elements of a simplex have a singular one.
func (f *Fit) principalAxes() (axes [][]float64) {
	var known, columns []int
	for i := range f.Correlation {
		column := slices.IndexFunc(f.Estimates, func(e Estimate) bool { return e.Name == f.Parameters[i] })
		if column >= 0 && f.Estimates[column].SE > 0 && !math.IsNaN(f.Correlation[i][i]) {
			known, columns = append(known, i), append(columns, column)
		}
	}
	if known == nil {
		return nil
	}
	correlation := mat.NewSymDense(len(known), nil)
	for a, i := range known {
		for b, j := range known {
			correlation.SetSym(a, b, f.Correlation[i][j])
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(correlation, true) {
		return nil
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	for k, variance := range eigen.Values(nil) {
		axis := make([]float64, len(f.Estimates))
		for a, column := range columns {
			axis[column] = f.Estimates[column].SE * vectors.At(a, k) * math.Sqrt(max(variance, 0))
		}
		axes = append(axes, axis)
	}
	return axes
}
