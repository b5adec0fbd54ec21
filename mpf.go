package mcl

import (
	"cmp"
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/infer/optimize"
	"github.com/mcl-lang/mcl/internal/settings"
)

// flowMethod names minimum probability flow, which is another loss and not another optimiser.
const flowMethod = settings.Flow

// mostScores bounds the observations times the parameters of a sandwich estimate.
const mostScores = 1 << 25

func (p *Problem) fitsByFlow(options FitOptions) bool {
	return options.Method == flowMethod || options.Method == "auto" && p.problem.NeedsFlow()
}

// fitFlow minimises the probability flow of an Ising model. It reports nothing that would need a likelihood.
func (p *Problem) fitFlow(ctx context.Context, options FitOptions) (*Fit, error) {
	if options.Profile {
		return nil, errors.New("minimum probability flow has no likelihood to profile")
	}
	flow, err := p.problem.Flow()
	if err != nil {
		return nil, err
	}
	replaced := *p
	replaced.problem, options.Method = flow, "auto"
	f, err := replaced.newFitter(ctx, options)
	if err != nil {
		return nil, err
	}
	if err := f.search(ctx); f.best == nil {
		return nil, err
	}
	f.sandwich()
	f.estimate(ctx)
	fit, nan := f.fit, math.NaN()
	fit.Method, fit.LogLikelihood, fit.LogDensity, fit.AIC, fit.BIC, fit.Optima = flowMethod, nan, nan, nan, nan, nil
	return fit, cmp.Or(ctx.Err(), untrusted(fit.Faults))
}

// sandwich replaces the inverse Hessian H⁻¹, which is the covariance only of a likelihood's maximum,
// by H⁻¹ GᵀG H⁻¹, where the rows of G are the gradients of independent observations (Huber 1967).
func (f *fitter) sandwich() {
	root := f.best.Root
	if f.best.Root = (optimize.Frame{}); root.Len() == 0 {
		return
	}
	why := ""
	switch {
	case f.options.MAP:
		why = "the priors act as a penalty on the flow, which is not a likelihood"
	case f.Observations()*f.Dim() > mostScores:
		why = "there are too many observations and parameters for a sandwich estimate"
	default:
		var filling mat.SymDense
		filling.SymOuterK(1, f.Contributions().Along(f.best.X, root.Dense()).T())
		var factor mat.Cholesky
		if factor.Factorize(&filling) && f.Observations() > f.Dim() {
			f.best.Root = root.Mixed(factor.RawU().T())
			return
		}
		why = "there are too few distinct observations for a sandwich estimate"
	}
	f.fit.Diagnose(diagnostic.Warning(diagnostic.NoStandardErrors, "there are no standard errors: "+why))
}
