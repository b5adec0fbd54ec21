package fit

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/infer/optimize"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/settings"
	"github.com/mcl-lang/mcl/stdlib"
)

// A fitter holds what Fit, Scan and Surf share.
type fitter struct {
	*Objective
	problem  optimize.Problem
	options  Options
	elements []Element
	rng      *rand.Rand
	searches int
	// observations is a guess if a site is uncounted.
	observations float64
	uncounted    *model.Site
	// ends are the distinct ends of the searches, and best is the one to report.
	ends []*end
	best *end
	fit  *Result
}

// An end is where some searches stopped.
type end struct {
	*optimize.Result
	verdict
	starts int
}

func newFitter(m *model.Model, options Options) (*fitter, error) {
	if options.Method == settings.Flow {
		return nil, errors.New("minimum probability flow gives a fit, but no likelihood to map")
	}
	o, err := NewObjective(m, options)
	if err != nil {
		return nil, err
	}
	f := &fitter{
		Objective: o, options: options, elements: o.Elements(), rng: rand.New(rand.NewPCG(options.Seed, 0x666974)),
		problem: optimize.Problem{
			Objective: o.Objective, Fitted: o.Fitted, Linear: o.Linear, Sparse: o.Sparse, FillsIn: o.FillsIn,
			Bounded: o.Bounded, IsInexact: o.integral != nil,
		},
		fit: &Result{MAP: options.MAP, REML: options.REML, Schema: model.Schema(m.Saved)},
	}
	if o.Residuals != nil {
		f.problem.Residuals = o.Residuals
	}
	for i, c := range o.Coordinates {
		if c.Form == stdlib.Simplex {
			f.problem.Shares = append(f.problem.Shares, i)
		}
	}
	for _, e := range f.elements {
		f.fit.Parameters = append(f.fit.Parameters, e.Name)
	}
	if options.Path {
		f.fit.Path = &Table{Columns: append([]string{".start", ".iteration", ".loss"}, f.fit.Parameters...)}
	}
	f.observations, f.uncounted = m.CountObservations()
	return f, nil
}

func (e *end) isLevelWith(r *optimize.Result) bool { return max(e.Loss-r.Loss, r.Loss-e.Loss) < 2e-3 }

// descend makes one search, from a point that stands for so many starts, and records where it ends.
func (f *fitter) descend(ctx context.Context, x []float64, o Options, starts int) error {
	f.searches++
	result, err := optimize.Minimize(ctx, f.problem, x, optimize.Options{
		Method: o.Method, Step: o.Step, Iterations: o.Iterations, Tolerance: o.Tolerance, Rand: f.rng,
		Trace: f.tracer(),
	})
	if result == nil {
		return err
	}
	found := &end{Result: result, verdict: f.judge(result), starts: starts}
	// Two ends are one if they are level with each other and with the point halfway.
	i := slices.IndexFunc(f.ends, func(e *end) bool {
		halfway := floats.AddTo(make([]float64, len(x)), e.X, found.X)
		floats.Scale(0.5, halfway)
		return e.isLevelWith(result) && f.Loss(halfway)-e.Loss < 2e-3
	})
	if i < 0 {
		f.ends = append(f.ends, found)
	} else if f.ends[i].starts += starts; found.beats(f.ends[i]) {
		f.ends[i].Result, f.ends[i].verdict = found.Result, found.verdict
	}
	for _, e := range f.ends {
		if f.best == nil || e.beats(f.best) {
			f.best = e
		}
	}
	return err
}

// beats prefers an optimum to a search that found none, however high that went: a
// mixture's density has no upper limit where a component shrinks onto one observation.
func (e *end) beats(other *end) bool {
	switch {
	case e.sound() && other.Stop != optimize.Converged:
		return true
	case other.sound() && e.Stop != optimize.Converged:
		return false
	case e.isLevelWith(other.Result) && other.Stop == optimize.Converged:
		return false
	}
	return e.Loss < other.Loss
}

func (f *fitter) tracer() func(x []float64, loss float64) {
	if f.fit.Path == nil {
		return nil
	}
	iteration := 0.0
	return func(x []float64, loss float64) {
		f.fit.Path.Rows = append(f.fit.Path.Rows,
			append([]float64{float64(f.searches), iteration, loss}, f.Parameters.At(x)...))
		iteration++
	}
}

// listOptima lists the ends, the best first. Of the searches that nobody asked for, it leaves out
// those that failed, and counts as one those that are level, as relabelled components are.
func (f *fitter) listOptima() {
	others := slices.DeleteFunc(slices.Clone(f.ends), func(e *end) bool { return e == f.best })
	slices.SortStableFunc(others, func(a, b *end) int { return cmp.Compare(a.Loss, b.Loss) })
	shown := []*end{f.best}
	for _, e := range others {
		twin := slices.IndexFunc(shown, func(other *end) bool { return other.isLevelWith(e.Result) })
		switch {
		case f.options.Starts == 0 && twin >= 0:
			shown[twin].starts += e.starts
		case f.options.Starts > 0 || e.sound():
			shown = append(shown, e)
		}
	}
	for _, e := range shown {
		f.fit.Optima = append(f.fit.Optima, Optimum{
			LogDensity: -e.Loss, Starts: e.starts, Converged: e.sound(), Values: slices.Clone(f.Parameters.At(e.X)),
		})
	}
	f.fit.Diagnose(f.doubts()...)
}
