package mcl

import (
	"cmp"
	"context"
	"slices"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/estimates"
	"github.com/mcl-lang/mcl/internal/fit"
	"github.com/mcl-lang/mcl/internal/memory"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/posterior"
)

// FitOptions adjusts a fit. A zero value takes the model's infer block, or else the default.
// An option that the method does not use is an error.
type FitOptions struct {
	// Method is "auto", "gd", "lbfgs", "newton", "nelder-mead" or "climb". For an Ising model it
	// may be "mpf", minimum probability flow, which gives no LogDensity, LogLikelihood, AIC or BIC.
	Method string
	// MAP includes the priors, and so finds the posterior mode.
	MAP bool
	// REML integrates out, under a flat prior, the unbounded coefficients that the mean is linear in.
	REML bool
	// Step fixes the step of gd or climb.
	Step       float64
	Iterations int
	// Tolerance is the gain in log density that is too small to go on for.
	Tolerance float64
	// Starts is the number of searches. All but the first start at random. By default
	// auto makes as many as the model calls for, and other methods make one.
	Starts int
	// Profile asks for profile likelihood intervals.
	Profile bool
	// Level is the coverage of the intervals, 0.95 by default.
	Level float64
	// Path asks for the iterates.
	Path bool
	// Init gives the first start for some or all parameters. It may be an earlier [Fit] or [Posterior].
	Init    Source
	Seed    uint64
	Threads int // all cores by default; the result does not depend on it
	// Override names settings, as the infer block does, whose fields count even if they are zero or false.
	// With "map", a MAP of false gives the maximum likelihood, whatever the block says.
	Override []string
}

// A Fit is a maximum of the likelihood or of the posterior density. It prints as a table.
type Fit struct {
	// Method names the optimiser that ran: auto resolves to qr, levenberg-marquardt, newton or lbfgs.
	Method     string
	MAP, REML  bool
	Converged  bool
	Iterations int
	// Estimates has each parameter and each saved value that is not random. Those that read an effect are at its
	// conditional mode.
	Estimates []Estimate
	// Level is the coverage of their intervals.
	Level float64
	// ChiSquare is nil unless all observations are normal, with errors that the data gives.
	ChiSquare *ChiSquare
	// Integral is nil unless there are effects.
	Integral *Integral
	// LogDensity is what was maximised, which for a MAP fit includes the log prior.
	LogDensity, LogLikelihood float64
	// Observations is 0 if they cannot be counted.
	Observations int
	// AIC and BIC are NaN for a MAP fit. Otherwise a warning says why one is NaN.
	AIC, BIC float64
	// Parameters names the elements of the parameters, but for effects. Correlation is that of their
	// estimates. It is NaN for those that lack a standard error, and nil if all do or there are over 500.
	Parameters  []string
	Correlation [][]float64
	// Optima lists the distinct ends of the searches, the best first.
	Optima []Optimum
	// Path has, if it was asked for, the start's number, the iteration, the loss and the parameters.
	Path *Table
	// Verdict has the Diagnostics, and their messages: Faults says why the fit cannot be trusted, if so, and
	// Warnings are less grave.
	diagnostic.Verdict
	// Notes says which priors were left out.
	Notes []string

	schema *posterior.Schema
}

// An Integral says which parameters a fit has integrated out, and how.
type Integral struct {
	Effects []string
	// Method is "exact", "laplace", "quadrature" or "sampling".
	Method string
	// Points counts those of the quadrature for one group of effects, or the draws.
	Points int
	// Error estimates that of the log likelihood.
	Error float64
}

// A ChiSquare is the sum of the squared residuals, each in units of its error.
type ChiSquare struct {
	Value float64
	// Freedom is the number of observations less that of the parameters.
	Freedom int
	// P is the chance of a greater value, if the model is right.
	P float64
}

// An Estimate has a standard error and an interval, which are NaN where there are none.
type Estimate struct {
	Name              string
	Value, SE, Lo, Hi float64
}

// Estimate returns the estimate of the element with the given name, such as "b[2]".
func (f *Fit) Estimate(name string) (e Estimate, ok bool) {
	if i := slices.IndexFunc(f.Estimates, func(e Estimate) bool { return e.Name == name }); i >= 0 {
		return f.Estimates[i], true
	}
	return e, false
}

// An Optimum is where some of the searches ended.
type Optimum struct {
	LogDensity float64
	Starts     int
	Converged  bool
	// Values follows [Fit.Parameters].
	Values []float64
}

// A Table is rows of numbers under named columns.
type Table struct {
	Columns []string
	Rows    [][]float64
}

// Fit maximises the likelihood. If the result fails its checks, it comes with an error
// that matches [ErrUntrusted]. If ctx ends first, the point so far comes with the context's error,
// or nil if the search is in the middle of a slow step.
func (p *Problem) Fit(ctx context.Context, options FitOptions) (*Fit, error) {
	return search(ctx, p, options, func(ctx context.Context, o fit.Options) (*Fit, error) {
		r, err := fit.Maximize(ctx, p.trace.Model, o)
		if r == nil {
			return nil, err
		}
		result := &Fit{
			Method: r.Method, MAP: r.MAP, REML: r.REML, Converged: r.Converged, Iterations: r.Iterations,
			Integral: (*Integral)(r.Integral), ChiSquare: (*ChiSquare)(r.ChiSquare), Level: o.Level, Notes: r.Notes,
			Estimates:  convert(r.Estimates, func(e fit.Estimate) Estimate { return Estimate(e) }),
			LogDensity: r.LogDensity, LogLikelihood: r.LogLikelihood, Observations: r.Observations, AIC: r.AIC,
			BIC:        r.BIC,
			Parameters: r.Parameters, Correlation: r.Correlation,
			Optima: convert(r.Optima, func(o fit.Optimum) Optimum { return Optimum(o) }),
			Path:   (*Table)(r.Path), Verdict: r.Verdict, schema: r.Schema,
		}
		if err := p.auditAround(ctx, result); err != nil {
			return nil, err
		}
		return result, cmp.Or(err, ctx.Err(), untrusted(r.Faults))
	})
}

// search resolves the options, reads their start, and makes a call with them that ends promptly with ctx.
func search[T any](
	ctx context.Context, p *Problem, options FitOptions, call func(context.Context, fit.Options) (*T, error),
) (*T, error) {
	o, err := p.model.ResolveFit(options)
	if err != nil {
		return nil, err
	}
	return fromPoint(ctx, p, o.Init, func(ctx context.Context, start model.Point) (*T, error) {
		if err := p.audit(ctx, start); err != nil {
			return nil, err
		}
		return call(ctx, fit.Options{
			Method: o.Method, MAP: o.MAP, REML: o.REML, Step: o.Step, Tolerance: o.Tolerance, Iterations: o.Iterations,
			Starts: o.Starts, Profile: o.Profile, Path: o.Path, Init: start, Seed: o.Seed, Threads: o.Threads,
			Level: cmp.Or(o.Level, estimates.DefaultLevel), MaxBytes: memory.Limit(ctx),
		})
	})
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
