package mcl

import (
	"cmp"
	"context"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/fit"
)

// An Axis is Count evenly spaced values of one element of a parameter, from Lo to Hi.
type Axis struct {
	Name   string
	Lo, Hi float64
	Count  int
}

// ScanOptions has the grid, and the options of the fit that it starts from.
type ScanOptions struct {
	Over []Axis // one or two
	FitOptions
}

// A Scan is the log density on a grid, maximised over the other parameters.
type Scan struct {
	// Table has a row for each point, with the last axis changing fastest. Its columns are the
	// parameters and then .log_density, which is -Inf outside the support and on its bounds.
	Table
	// Best is the row with the highest log density.
	Best int
	// Verdict has the Diagnostics, and their messages: Faults says why the scan cannot be trusted, if so, and
	// Warnings are less grave.
	diagnostic.Verdict
}

// Scan evaluates what [Problem.Fit] maximises on a grid. Its errors are like those of Fit.
func (p *Problem) Scan(ctx context.Context, options ScanOptions) (*Scan, error) {
	over := convert(options.Over, func(a Axis) fit.Axis { return fit.Axis(a) })
	return search(ctx, p, options.FitOptions, func(ctx context.Context, o fit.Options) (*Scan, error) {
		r, err := fit.Scan(ctx, p.trace.Model, over, o)
		if r == nil {
			return nil, err
		}
		return &Scan{Table(r.Table), r.Best, r.Verdict}, cmp.Or(err, untrusted(r.Faults))
	})
}

// SurfOptions has the level, and the options of the fit that finds the maximum.
type SurfOptions struct {
	// Drop is how far the log density on the surface is below its maximum.
	Drop float64
	// Points is how many to find, 1000 by default. A closed curve takes as many as it needs.
	Points int
	FitOptions
}

// A Surface is where the log density is some way below its maximum. All its measures
// are on the scale that the model is written in. It prints as a table.
type Surface struct {
	// Points lie on the surface. With two parameters they follow the closed curve in order.
	Points Table
	// MaxError is their largest distance from the level, in log density.
	MaxError float64
	// Extents are the extremes of the surface in each parameter.
	Extents []Extent
	// LogVolume is that of the inside.
	LogVolume, LogVolumeSE float64
	// Length is that of the closed curve, or NaN if there is none.
	Length float64
	// Seed is the one that the points were found with.
	Seed uint64
	// Verdict has the Diagnostics, and their messages: Faults says why the surface cannot be trusted, if so, and
	// Warnings are less grave.
	diagnostic.Verdict
}

// An Extent is a profile likelihood interval.
type Extent struct {
	Name             string
	Estimate, Lo, Hi float64
}

// Surf maps the level surface around the maximum that [Problem.Fit] finds. Its errors are like those of Fit.
func (p *Problem) Surf(ctx context.Context, options SurfOptions) (*Surface, error) {
	level := fit.Level{Drop: options.Drop, Points: options.Points}
	return search(ctx, p, options.FitOptions, func(ctx context.Context, o fit.Options) (*Surface, error) {
		r, err := fit.Surf(ctx, p.trace.Model, level, o)
		if r == nil {
			return nil, err
		}
		return &Surface{
			Points: Table(r.Points), MaxError: r.MaxError,
			Extents:   convert(r.Extents, func(e fit.Extent) Extent { return Extent(e) }),
			LogVolume: r.LogVolume, LogVolumeSE: r.LogVolumeSE, Length: r.Length, Seed: o.Seed, Verdict: r.Verdict,
		}, cmp.Or(err, untrusted(r.Faults))
	})
}
