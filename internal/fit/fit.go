// Package fit maximises the likelihood or the posterior density of a typed model, and maps what lies around that
// maximum: standard errors, profiles, scans and level surfaces. Package optimize does each single search.
//
// A result that has failed its checks says so in its verdict. An error means that there is none, or that the
// context has ended.
package fit

import (
	"context"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/posterior"
)

// Options are those of the API, resolved: the method is named, and Threads is at least 1.
type Options struct {
	Method          string
	MAP, REML       bool
	Step, Tolerance float64
	Level           float64
	Iterations      int
	Starts          int
	Profile, Path   bool
	Init            model.Point
	Seed            uint64
	Threads         int
	MaxBytes        int64
}

// reach returns how many standard errors an interval extends to either side.
func (o Options) reach() float64 { return distuv.UnitNormal.Quantile((1 + o.Level) / 2) }

// drop returns how far the log density falls at the ends of an interval.
func (o Options) drop() float64 { return o.reach() * o.reach() / 2 }

// A Result is a maximum. The API's Fit describes its fields.
type Result struct {
	Method                    string
	MAP, REML, Converged      bool
	Iterations, Observations  int
	Estimates                 []Estimate
	LogDensity, LogLikelihood float64
	AIC, BIC                  float64
	Parameters                []string
	Correlation               [][]float64
	Optima                    []Optimum
	Path                      *Table
	Integral                  *Integral
	ChiSquare                 *ChiSquare
	Notes                     []string
	Schema                    *posterior.Schema
	diagnostic.Verdict
}

// An Integral says what has been integrated out, and how.
type Integral struct {
	Effects []string
	Method  string
	Points  int
	Error   float64
}

// An Estimate has a standard error and an interval, which are NaN where there are none.
type Estimate struct {
	Name              string
	Value, SE, Lo, Hi float64
}

// An Optimum is where some of the searches ended.
type Optimum struct {
	LogDensity float64
	Starts     int
	Converged  bool
	Values     []float64
}

// A Table is rows of numbers under named columns.
type Table struct {
	Columns []string
	Rows    [][]float64
}

// from returns one row, if there is such a one, to check the solver of an ode at.
func (t Table) from(row int) density.Points {
	return density.Points{Columns: t.Columns, Rows: t.Rows[min(row, len(t.Rows)):min(row+1, len(t.Rows))]}
}

// Maximize finds the maximum likelihood, or with MAP the posterior mode.
func Maximize(ctx context.Context, m *model.Model, options Options) (result *Result, err error) {
	if fitsByFlow(m, options.Method) {
		return minimizeFlow(ctx, m, options)
	}
	faults := density.WithAccurateODEs(ctx, m, density.HarmlessAtOptimum, func(m *model.Model) density.Points {
		result, err = maximize(ctx, m, options)
		if result == nil || len(result.Optima) == 0 {
			return density.Points{}
		}
		return density.Points{Columns: result.Parameters, Rows: [][]float64{result.Optima[0].Values}}
	})
	if faults != nil {
		result.Converged = false
		result.Diagnose(faults...)
	}
	return result, err
}

func maximize(ctx context.Context, m *model.Model, options Options) (*Result, error) {
	f, err := newFitter(m, options)
	if err != nil {
		return nil, err
	}
	if err := f.search(ctx); f.best == nil {
		return nil, err
	}
	f.estimate(ctx)
	f.score()
	f.fit.ChiSquare, f.fit.Notes = f.chiSquare(), f.leftOut()
	return f.fit, nil
}
