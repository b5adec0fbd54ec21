package calibrate

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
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
	// OfMean has each run's error of the mean, and MCSE its estimate of that error's size.
	OfMean, MCSE []float64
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
				e.OfMean, e.MCSE = append(e.OfMean, v.Mean-k.exact.Mean()), append(e.MCSE, v.MCSEMean)
				e.Mass = append(e.Mass, k.exact.CDF(v.Q95)-k.exact.CDF(v.Q5))
			}
		}
	}
	return e, nil
}

// Scores returns the mean error and the root mean square error, in units of the root mean square MCSE.
// Their ideals are 0 and 1. Dividing each error by its own MCSE would not do: on a skewed posterior the
// runs that reach the tail have both a high mean and a large MCSE, so that ratio leans away from the tail.
func (e *Errors) Scores() (bias, size float64) {
	unit := floats.Norm(e.MCSE, 2)
	return floats.Sum(e.OfMean) / math.Sqrt(float64(len(e.MCSE))) / unit, floats.Norm(e.OfMean, 2) / unit
}

// Covered returns the share of runs whose mean is within 1.645 times its own MCSE of the truth, ideally 0.9.
func (e *Errors) Covered() (share float64) {
	for i, miss := range e.OfMean {
		if math.Abs(miss) < distuv.UnitNormal.Quantile(0.95)*e.MCSE[i] {
			share += 1 / float64(len(e.OfMean))
		}
	}
	return share
}

// Calibrated reports whether the errors average 0, their squares those of the MCSE, and the Mass 0.9, within four
// standard errors.
// Quantiles that are interpolated among n draws enclose 1.8/n too little even if those are independent, which Mass is
// allowed.
func (e *Errors) Calibrated() bool {
	averages := func(x []float64, ideal, slack, leastSD float64) bool {
		mean, sd := stat.MeanStdDev(x, nil)
		return math.Abs(mean-ideal) < 4*stat.StdErr(max(sd, leastSD), float64(len(x)))+slack
	}
	excess := make([]float64, len(e.MCSE))
	for i, miss := range e.OfMean {
		excess[i] = miss*miss - e.MCSE[i]*e.MCSE[i]
	}
	// Squares that are small by chance also vary little, so they get at least the sd that normal errors would give.
	ofSquares := math.Sqrt2 * floats.Dot(e.MCSE, e.MCSE) / float64(len(e.MCSE))
	return averages(e.OfMean, 0, 0, 0) && averages(excess, 0, 0, ofSquares) && averages(e.Mass, 0.9, 0.001, 0)
}
