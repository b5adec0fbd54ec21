package fit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/infer/optimize"
	"github.com/mcl-lang/mcl/infer/search"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/latent"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/lang"
)

// An integral is the part of an objective that has its effects.
type integral struct {
	*roles
	outer, inner *density.Space
	marginal     *latent.Marginal
	differenced  *optimize.Differenced
}

// mostBesideEffects bounds the other parameters, whose Hessian takes two integrals for each.
const mostBesideEffects = 1000

// integrate makes the objective a function of the parameters that are left.
func (o *Objective) integrate(r *roles, threads int) error {
	in := &integral{roles: r}
	in.outer, in.inner = o.whole.Split(r.integrated(), o.terms)
	o.integral, o.space, o.x = in, in.outer, in.outer.Coordinates()
	switch {
	case o.Dim() == 0:
		return lang.Errorf(nil, "the model has no parameters to fit, once %s integrated out", in.subject()).
			WithHelp("use mcl sample")
	case o.Dim() > mostBesideEffects:
		return lang.Errorf(nil, "a fit with effects may have at most %d other parameters, and the model has %d",
			mostBesideEffects, o.Dim()).WithHelp("make the long ones effects too, by a prior with a fitted spread")
	}
	terms := append(in.outer.Free(in.inner.LogDensities()...), o.lengthTerms()...)
	if !model.WithinLimits(func() {
		integrand := latent.Integrand{Terms: terms, Theta: o.x, Effects: in.inner.Coordinates(), Threads: threads}
		in.marginal = latent.NewMarginal(integrand)
	}) {
		return lang.Errorf(r.integrated()[0].At, "too many of the elements of %s interact to be integrated out",
			table.Listed(in.names())).
			WithHelp("give a series its prior step by step, and not as a running sum; or " + averageThem)
	}
	if err := o.compiler.check(in.marginal.Bytes()); err != nil {
		return err
	}
	o.mapValues()
	in.differenced = optimize.NewDifferenced(in.marginal, o.logs())
	in.differenced.Branches = func(most int) (branches []optimize.Smooth) {
		for _, branch := range in.marginal.Branches(min(most, max(threads, 1))) {
			branches = append(branches, branch)
		}
		return branches
	}
	o.Objective, o.work, o.Mixes = in.differenced, in.marginal.Work, o.mixes()
	return nil
}

func (in *integral) names() []string { return model.Names(in.integrated()) }

func (in *integral) subject() string {
	if names := in.names(); len(names) > 1 {
		return table.Listed(names) + " are"
	}
	return table.Listed(in.names()) + " is"
}

func (in *integral) noMode() error {
	return lang.Errorf(in.integrated()[0].At,
		"found no point to start from: the density has no smooth, single peak in %s to integrate around",
		table.Listed(in.names())).
		WithHelp("it may have a kink there, or an element that nothing holds; " + averageThem)
}

// evaluate returns a value at x, with the effects at their mode for modeAt.
func (in *integral) evaluate(x, modeAt []float64, v ad.Value) []float64 {
	inputs := []ad.Value{in.outer.Coordinates(), in.inner.Coordinates()}
	return ad.Eval(inputs, [][]float64{x, in.marginal.Mode(modeAt)}, in.free(v))[0]
}

// free writes a value in terms of the coordinates of both spaces.
func (in *integral) free(v ad.Value) ad.Value { return in.outer.Free(in.inner.Free(v)...)[0] }

// mayHaveSeveralOptima reports whether to search the whole space. Variances alone seldom have two optima, and then only
// in small data.
func (in *integral) mayHaveSeveralOptima(terrain *search.Problem) bool {
	const small = 1e6
	for i, axis := range terrain.Axes {
		if axis.Kind == search.Shape && !slices.Contains(in.scales, i) {
			return true
		}
	}
	return in.marginal.Work() < small
}

const (
	mostRefinements = 10
	// A Monte Carlo error of a twentieth of a standard error, in each of two rounds, gains this much for each
	// parameter.
	settledGain = 0.0025
	// Errors in the log likelihood from which it is rough, and from which the estimates cannot be trusted.
	roughError, graveError = 0.25, 0.5
)

// refine takes the integral more closely at the best end, and follows that as it moves.
// It returns what is still wrong with the integral.
func (f *fitter) refine(ctx context.Context) (diagnostic.List, error) {
	in, x, effort := f.integral, f.best.X, 1
	gain, isChanged := 0.0, false
	for round := range mostRefinements {
		if !in.marginal.Refine(ctx, x, effort, f.rng) {
			gain = 0
			break
		}
		in.differenced.Changed()
		before, lastGain := f.Loss(x), gain
		x, isChanged = optimize.Near(ctx, f.problem, x, 1e-4), true
		gain = before - f.Loss(x)
		if gain < settledGain*float64(f.Dim()) && in.marginal.Accuracy().Method == latent.Sampling {
			break
		}
		if round > 1 && gain > lastGain/4 && gain < 1 { // it is only wandering
			effort *= 4
		}
	}
	if isChanged && ctx.Err() == nil {
		rough := f.best
		f.ends, f.best = nil, nil
		if err := f.descend(ctx, x, f.options, rough.starts); err != nil {
			f.best = cmp.Or(f.best, rough)
			return nil, err
		}
		f.best.Iterations += rough.Iterations
	}
	return f.judgeIntegral(gain), ctx.Err()
}

// judgeIntegral takes what the last refinement has gained.
func (f *fitter) judgeIntegral(gain float64) diagnostic.List {
	in := f.integral
	accuracy, names := in.marginal.Accuracy(), in.names()
	f.fit.Integral = &Integral{names, string(accuracy.Method), accuracy.Points, accuracy.Error}
	fault := func(why string) diagnostic.List {
		message := "the integral over " + table.Listed(names) + " is inexact: " + why + ". Use mcl sample"
		return diagnostic.List{diagnostic.Fault(diagnostic.InexactIntegral, message, names...)}
	}
	switch {
	case !f.best.sound():
	case !(in.marginal.Rounding(f.best.X) < 0.02):
		return fault("their Hessian is so nearly singular that rounding decides it")
	case !(gain < 20*settledGain*float64(f.Dim())):
		return fault("the estimates do not settle as it is refined")
	case accuracy.Method == latent.Quadrature && !(accuracy.Error < graveError):
		return fault("the finest grids disagree")
	case !(accuracy.Error < roughError):
		message := fmt.Sprintf("the log likelihood has an error of about %.2g, from the integral over %s",
			accuracy.Error, table.Listed(names))
		return diagnostic.List{diagnostic.Warning(diagnostic.InexactIntegral, message, names...)}
	}
	return nil
}
