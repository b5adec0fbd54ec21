package plot

import (
	"cmp"
	"fmt"
	"strconv"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/posterior"
)

// Options adjusts what a plot computes. Each kind of plot is one of its methods, and the functions of the same
// names use the zero value.
type Options struct {
	// Level is the mass of intervals, between 0 and 1. By default it is 0.9 for draws, and 0.95 for a fit or a scan.
	Level float64
	// LogX and LogY ask for logarithmic axes. Where each variable has a panel, one that is not positive stays linear.
	LogX, LogY bool
	// MaxLag is the largest lag of autocorrelations. By default it lies some way past where they die away.
	MaxLag int
	// Dates names the predictors whose values are days since 1970-01-01, and are shown as dates.
	Dates []string
}

// A mass is the probability that a central interval holds.
type mass float64

const (
	drawsMass mass = 0.9
	fitMass   mass = 0.95
	// innerMass is that of a second interval, which is drawn if it is the narrower.
	innerMass mass = 0.5
)

// mass returns that of the options, or else the usual one.
func (o Options) mass(usual mass) (mass, error) {
	if !(o.Level >= 0 && o.Level < 1) {
		return 0, fmt.Errorf("the level of intervals must lie between 0 and 1, as 0.9 does, but it is %g", o.Level)
	}
	return cmp.Or(mass(o.Level), usual), nil
}

func (m mass) String() string { return strconv.FormatFloat(100*float64(m), 'g', 6, 64) + "%" }

func (m mass) interval() string { return m.String() + " interval" }

// of returns the ends of the interval in a sample.
func (m mass) of(s sample) (lo, hi float64) {
	// In percent, the tails of the usual levels are not rounded to the wrong side of a draw.
	tail := (100 - 100*float64(m)) / 2
	return s.quantile(tail / 100), s.quantile((100 - tail) / 100)
}

// z is how many standard deviations the interval of a normal reaches to each side.
func (m mass) z() float64 { return distuv.UnitNormal.Quantile(0.5 + float64(m)/2) }

// Trace is [Options.Trace] with the defaults.
func Trace(d *posterior.Draws, names ...string) (*Figure, error) { return Options{}.Trace(d, names...) }

// Autocorrelation is [Options.Autocorrelation] with the defaults.
func Autocorrelation(d *posterior.Draws, names ...string) (*Figure, error) {
	return Options{}.Autocorrelation(d, names...)
}

// Histogram is [Options.Histogram] with the defaults.
func Histogram(d *posterior.Draws, against Against, names ...string) (*Figure, error) {
	return Options{}.Histogram(d, against, names...)
}

// Density is [Options.Density] with the defaults.
func Density(d *posterior.Draws, against Against, names ...string) (*Figure, error) {
	return Options{}.Density(d, against, names...)
}

// Pairs is [Options.Pairs] with the defaults.
func Pairs(d *posterior.Draws, names ...string) (*Figure, error) { return Options{}.Pairs(d, names...) }

// Intervals is [Options.Intervals] with the defaults.
func Intervals(d *posterior.Draws, names ...string) (*Figure, error) {
	return Options{}.Intervals(d, names...)
}

// Estimates is [Options.Estimates] with the defaults.
func Estimates(fit *mcl.Fit, names ...string) (*Figure, error) {
	return Options{}.Estimates(fit, names...)
}

// Band is [Options.Bands] with the defaults, for one curve.
func Band(prediction Prediction, over Predictor) (*Figure, error) {
	return Options{}.Bands(Curve{Prediction: prediction, Over: over})
}

// Heat is [Options.Heat] with the defaults.
func Heat(prediction Prediction, x, y Predictor) (*Figure, error) {
	return Options{}.Heat(prediction, x, y)
}

// Contour is [Options.Contour] with the defaults.
func Contour(scan *mcl.Table, overlay Overlay, names ...string) (*Figure, error) {
	return Options{}.Contour(scan, overlay, names...)
}
