package calibrate

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mcl-lang/mcl"
)

// A Known is a quantity whose posterior has a closed form.
type Known struct {
	Model, Name string
	exact       interface {
		Mean() float64
		CDF(float64) float64
	}
}

// Knowns returns the closed forms, which follow by conjugacy.
func Knowns() []Known {
	return []Known{
		{"conjugate", "rate", distuv.Gamma{Alpha: 1.5, Beta: 2}},
		{"conjugate", "share", distuv.Beta{Alpha: 2, Beta: 10}},
		// Given the variance v, each y is normal with variance 2v, and each level has mean y/2 and variance v/2.
		{"funnel", "variance", distuv.InverseGamma{Alpha: 6, Beta: 4.5}},
		{"funnel", "level[1]", distuv.StudentsT{Mu: 1, Sigma: math.Sqrt(4.5 / 6 / 2), Nu: 12}},
		// With n summed out, seen is Poisson with mean 0.05 rate.
		{"slow", "rate", distuv.Gamma{Alpha: 4, Beta: 0.25}},
	}
}

// Errors holds what runs reported, measured against the truth.
type Errors struct {
	// Z has each run's error of the mean over its MCSE, which should be standard normal.
	Z []float64
	// Mass has the exact probability between each run's 5% and 95% quantiles.
	Mass []float64
	// Untrusted counts the runs that failed their checks, which are included.
	Untrusted int
}

// Measure samples the model so many times.
func (k Known) Measure(ctx context.Context, options mcl.SampleOptions, runs int, rng *rand.Rand) (*Errors, error) {
	m, err := compile(k.Model)
	if err != nil {
		return nil, err
	}
	problem, err := m.Bind(ctx)
	if err != nil {
		return nil, err
	}
	e := &Errors{}
	for range runs {
		post, err := sample(ctx, problem, options, rng, &e.Untrusted)
		if err != nil {
			return nil, err
		}
		for _, v := range post.Summary() {
			if v.Name == k.Name {
				e.Z = append(e.Z, (v.Mean-k.exact.Mean())/v.MCSEMean)
				e.Mass = append(e.Mass, k.exact.CDF(v.Q95)-k.exact.CDF(v.Q5))
			}
		}
	}
	return e, nil
}

// Calibrated reports whether the mean and the spread of Z, and the mean Mass, are within four standard errors of their ideals.
// Quantiles that are interpolated among n draws enclose 1.8/n too little even if those are independent, which Mass is allowed.
func (e *Errors) Calibrated() bool {
	limit := 4 / math.Sqrt(float64(len(e.Z)))
	mean, sd := stat.MeanStdDev(e.Z, nil)
	mass, spread := stat.MeanStdDev(e.Mass, nil)
	return math.Abs(mean) < limit && math.Abs(sd-1) < limit/math.Sqrt2 && math.Abs(mass-0.9) < limit*spread+0.001
}
