// Package sample draws from the posterior of a traced model. It gives the method what that needs of the model:
// a target from package density for Markov chains, or a proposal from package generate for independent draws.
package sample

import (
	"cmp"
	"context"
	"time"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/generate"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/settings"
	"github.com/mcl-lang/mcl/internal/trace"
	"github.com/mcl-lang/mcl/posterior"
)

// A Job is one run, with its settings resolved.
type Job struct {
	Trace *trace.Trace
	// Space returns the usual space of the trace's model, which its runs share.
	Space func() (*density.Space, error)

	// Options has the settings as the user gave them. Those that chains take in other units are converted here.
	Options     infer.Options
	Temperature float64
	Bound       float64
	Batch       int
	// Saved selects the values that the caller wants the draws of. Its zero value has them all.
	Saved posterior.Selection
	// NeedsChains says that a setting was given which only Markov chains use.
	NeedsChains bool
	// Init returns the starting values.
	Init func() (model.Point, error)
	// Identity returns what a checkpoint must share with the run, besides the options and the start.
	Identity func() string
}

// A Result is a set of draws. The Pareto k is nil where it does not apply.
type Result struct {
	infer.Result
	ParetoK *float64
	// Notes says what was done about the regions of the posterior.
	Notes []string
}

// Run draws. Draws that fail their checks say so in their verdict. If ctx ends, those so far come with its error.
func (j Job) Run(ctx context.Context) (result *Result, err error) {
	j.Options.Began = time.Now()
	if j.Options.Evidence {
		if err := j.checkEvidence(j.Trace.Model); err != nil {
			return nil, err
		}
	}
	reason := ""
	// The choice among chains is left to their warm-up.
	if j.Options.Method == settings.Auto && !j.NeedsChains && !j.Options.Evidence &&
		generate.IsDrawablePrior(ctx, j.Trace) {
		j.Options.Method, reason = "forward", "the model is only a prior, which can be drawn from exactly"
	}
	method := j.weighedChains
	if settings.IsIndependent(j.Options.Method) {
		method = j.independent
	}
	faults := density.WithAccurateODEs(ctx, j.Trace.Model, density.HarmlessAtDraws,
		func(m *model.Model) density.Points {
			result, err = method(ctx, m)
			return result.points()
		})
	if result != nil {
		result.Reason = cmp.Or(reason, result.Reason)
		result.Diagnose(faults...)
	}
	if result != nil && result.Evidence != nil {
		result.addJacobian(j.Trace.Model, j.Options.Evidence)
	}
	if result != nil && j.Options.Evidence {
		result.judgeEvidence()
	}
	return result, err
}

// CheckEvidence refuses, without drawing, a model whose evidence the job could not give.
func (j Job) CheckEvidence() error {
	if err := j.checkEvidence(j.Trace.Model); err != nil || settings.IsIndependent(j.Options.Method) {
		return err
	}
	space, err := j.spaceOf(j.Trace.Model)
	if err != nil {
		return err
	}
	return checkSummed(space)
}

// Exact returns the evidence of a model that has no parameters, from the log density of its left sides.
func Exact(m *model.Model, logLikelihood float64) *Result {
	r := &Result{Result: infer.Result{Evidence: &infer.Evidence{Log: logLikelihood}}}
	r.addJacobian(m, true)
	return r
}

// judgeEvidence holds an evidence that was asked for to one standard, whichever method and how many runs made it.
func (r *Result) judgeEvidence() {
	switch {
	case r.Diagnostics.Has(diagnostic.UnsureEvidence), r.Diagnostics.Has(diagnostic.NoCriterion):
	case r.Evidence != nil:
		r.Diagnose(r.Evidence.Faults()...)
	default:
		r.Diagnose(diagnostic.Fault(diagnostic.UnsureEvidence,
			"there is no evidence, since that needs draws which have passed their checks"))
	}
}

// points returns a few of the draws, to check the solver of an ode at.
func (r *Result) points() (points density.Points) {
	if r == nil || r.TimedOut { // there is no time to run again
		return points
	}
	d := r.Draws
	all := len(d.Chains) * d.Len()
	for i := range min(ad.Lanes, all) {
		draw := i * all / min(ad.Lanes, all)
		points.Rows = append(points.Rows, d.Row(draw/d.Len(), draw%d.Len()))
	}
	points.Columns = d.Names
	return points
}
