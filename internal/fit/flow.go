package fit

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/infer/optimize"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/settings"
	"github.com/mcl-lang/mcl/lang"
)

// mostScores bounds the observations times the parameters of a sandwich estimate.
const mostScores = 1 << 25

// fitsByFlow reports whether that method is asked for, or the likelihood has an Ising model too large to normalise.
func fitsByFlow(m *model.Model, method string) bool {
	isTooLarge := func(s *model.Site) bool {
		return s.Dist != nil && s.Dist.Spins != nil && s.Dist.Spins.Unnormalised != nil
	}
	return method == settings.Flow || method == settings.Auto && slices.ContainsFunc(m.Likelihood(), isTooLarge)
}

// flowOf returns the model with each observation's log likelihood replaced by minus the flow
// of probability from it to the states one flip away (Sohl-Dickstein, Battaglino and DeWeese
// 2011, "Minimum probability flow learning"). That is convex in h and J, and needs no normalising term.
func flowOf(m *model.Model) (flow *model.Model, err error) {
	defer model.Limited(nil, &err)
	flow = new(*m)
	flow.Sites = slices.Clone(m.Sites)
	for i, s := range m.Sites {
		if !s.InLikelihood() {
			continue
		}
		if s.Dist == nil || s.Dist.Spins == nil || s.Mask.Valid() {
			return nil, lang.Errorf(s.At,
				"minimum probability flow needs a likelihood that is only spins ~ ising(h, J), "+
					"under no condition on parameters")
		}
		rates := s.Dist.Spins.Flips(s.Value).Scale(0.5).Exp()
		flow.Sites[i] = model.NewPotential(s.At, ad.Settle(rates.SumLast().Neg())[0].In(s.Loop()))
		flow.Sites[i].Block = lang.InLikelihood
	}
	if discrete := m.Discrete(); len(discrete) > 0 {
		return nil, lang.Errorf(discrete[0].At, "minimum probability flow is no likelihood, so it cannot sum %s out",
			discrete[0].Name)
	}
	return flow, nil
}

// minimizeFlow reports nothing that would need a likelihood.
func minimizeFlow(ctx context.Context, m *model.Model, options Options) (*Result, error) {
	if options.Profile {
		return nil, errors.New("minimum probability flow has no likelihood to profile")
	}
	flow, err := flowOf(m)
	if err != nil {
		return nil, err
	}
	options.Method = settings.Auto
	f, err := newFitter(flow, options)
	if err != nil {
		return nil, err
	}
	if err := f.search(ctx); f.best == nil {
		return nil, err
	}
	f.sandwich()
	f.estimate(ctx)
	fit, nan := f.fit, math.NaN()
	fit.Method, fit.Observations, fit.Optima = settings.Flow, int(f.observations), nil
	fit.LogLikelihood, fit.LogDensity, fit.AIC, fit.BIC = nan, nan, nan, nan
	return fit, nil
}

// contributions maps the coordinates to each observation's part of minus the loss.
func (o *Objective) contributions() *Mapping {
	var values []ad.Value
	for _, t := range o.terms {
		if t.InLikelihood() {
			values = append(values, t.LogDensity.Flat())
		}
	}
	return o.newMapping(values...)
}

// sandwich replaces the inverse Hessian H⁻¹, which is the covariance only of a likelihood's maximum,
// by H⁻¹ GᵀG H⁻¹, where the rows of G are the gradients of independent observations (Huber 1967).
func (f *fitter) sandwich() {
	root := f.best.Root
	f.best.Root = (optimize.Directions{})
	if root.Len() == 0 {
		return
	}
	why := ""
	switch {
	case f.options.MAP:
		why = "the priors act as a penalty on the flow, which is not a likelihood"
	case int(f.observations)*f.Dim() > mostScores:
		why = "there are too many observations and parameters for a sandwich estimate"
	default:
		var filling mat.SymDense
		filling.SymOuterK(1, f.contributions().Along(f.best.X, root.Dense()).T())
		var factor mat.Cholesky
		if factor.Factorize(&filling) && int(f.observations) > f.Dim() {
			f.best.Root = root.Mixed(factor.RawU().T())
			return
		}
		why = "there are too few distinct observations for a sandwich estimate"
	}
	f.fit.Diagnose(diagnostic.Warning(diagnostic.NoStandardErrors, "there are no standard errors: "+why))
}
