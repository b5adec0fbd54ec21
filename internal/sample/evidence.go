package sample

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/internal/density"
	"github.com/mcl-lang/mcl/internal/generate"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/settings"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/posterior"
)

// checkEvidence refuses a model that has none, before any work is done.
func (j Job) checkEvidence(m *model.Model) error {
	if j.Temperature != 1 {
		return errors.New("the evidence is that of the posterior itself: leave out the temperature")
	}
	if p := m.ImproperParameter(); p != nil {
		return lang.Errorf(p.At, "there is no evidence, since %s has a flat prior", p.Name).
			WithHelp("give it a proper prior with ~: the evidence depends on how wide that is")
	}
	return density.CheckNormalised(m, true)
}

// checkSummed refuses discrete parameters that a chain must visit, since no bridge is built over those.
func checkSummed(space *density.Space) error {
	if discrete := space.Model.Discrete(); len(discrete) > 0 {
		return lang.Errorf(discrete[0].At, "chains give no evidence, since %s cannot be summed out", discrete[0].Name).
			WithHelp("if it has few elements, try --method importance")
	}
	return nil
}

// weighedChains runs chains, and makes any evidence that of the normalised prior.
func (j Job) weighedChains(ctx context.Context, m *model.Model) (*Result, error) {
	result, err := j.chains(ctx, m)
	if err == nil && result.Evidence != nil {
		err = j.normalise(ctx, m, result)
	}
	return result, err
}

// normalise divides the evidence by the integral of the prior, wherever that is not known to be 1.
func (j Job) normalise(ctx context.Context, m *model.Model, r *Result) error {
	prior := m.UnnormalisedPrior(generate.CanDrawPriors(ctx, j.Trace))
	if prior == nil {
		return nil
	}
	o := j.Options
	j.Options = infer.Options{
		Method: settings.Auto, Evidence: true, Seed: posterior.SeedFor(o.Seed, "prior"), Threads: o.Threads,
		MaxTime: o.MaxTime, Began: o.Began, MaxBytes: o.MaxBytes,
	}
	j.Init = func() (model.Point, error) { return nil, nil }
	total, err := j.chains(ctx, prior)
	if err != nil {
		r.Evidence = nil
		return err
	}
	r.Gradients += total.Gradients
	if total.Evidence == nil || !total.Diagnostics.Trusted() {
		r.Evidence = nil
		r.Diagnose(diagnostic.Fault(diagnostic.UnsureEvidence,
			"there is no evidence, since the prior must be divided by its integral, and that could not be found: "+
				total.Faults[0], slices.Clone(total.Diagnostics.Faults()[0].Variables)...))
		return nil
	}
	r.Evidence = &infer.Evidence{
		Log: r.Evidence.Log - total.Evidence.Log, SE: math.Hypot(r.Evidence.SE, total.Evidence.SE),
	}
	return nil
}

// addJacobian turns the evidence of the left sides into that of the data, if their Jacobian is a known number.
func (r *Result) addJacobian(m *model.Model, isAskedFor bool) {
	total, opaque := m.LogJacobian()
	if jacobian, fixed := total.Float(); fixed && opaque == nil {
		r.Evidence.Log += jacobian
		return
	}
	r.Evidence = nil
	missing := diagnostic.Warning(diagnostic.NoCriterion,
		"there is no evidence, since the Jacobian of a left side in the likelihood is not known")
	if isAskedFor {
		missing.Severity = diagnostic.SeverityFault
	}
	r.Diagnose(missing)
}
