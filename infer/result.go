package infer

import (
	"fmt"
	"slices"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/memory"
	"github.com/mcl-lang/mcl/internal/vec"
	"github.com/mcl-lang/mcl/posterior"
)

// A Result is the draws of a run, with what is known of their quality.
type Result struct {
	Draws   *posterior.Draws
	Summary posterior.Summary // nil if a large run was cancelled
	// Unheld has the R-hat and the bulk ESS of the values that the draws leave out.
	Unheld posterior.Summary
	// Method is the sampler that made the draws. Reason says why, if it was chosen.
	Method, Reason string
	// Warmup is the length of warm-up for each chain. Gradients counts all chains, warm-up included.
	Warmup, Gradients int
	// One transition in Thin was kept as a draw. Divergences counts among them all.
	Thin, Divergences int
	Step, Acceptance  float64
	// Tuning is nil unless warm-up has fitted a metric to gradients.
	Tuning *Tuning
	// Evidence is nil unless it was asked for, and the draws have passed their checks.
	Evidence *Evidence
	// Verdict has the Diagnostics, and their messages as Faults and Warnings.
	diagnostic.Verdict
	// TimedOut is set if MaxTime ended the run.
	TimedOut bool
}

// result judges the draws of the attempt that is to be kept.
func (a *attempt) result() *Result {
	r := a.recording
	a.streamer.send(r)
	if a.summary == nil && !a.unjudged {
		a.summarise()
	}
	if a.unheld == nil && r.moments != nil {
		a.unheld = r.moments.Summary()
	}
	divergent, transitions := r.divergences()
	result := &Result{
		Draws: r.draws(), Summary: a.summary, Unheld: a.unheld, Method: a.tuning.method, Reason: a.tuning.reason,
		Gradients: a.set.gradients(), Thin: r.thin, Divergences: divergent,
		Step: a.set.chains[0].step, Acceptance: r.acceptance(),
	}
	result.Diagnose(a.set.mapReport()...)
	result.Diagnose(posterior.Judge(slices.Concat(a.summary, a.unheld), a.rule.Goal, divergent, transitions)...)
	if float64(divergent) > posterior.TolerableDivergences*float64(transitions) {
		result.Diagnose(a.set.outsideReport()...)
	}
	if a.tuning.mixture == nil && !a.tuning.textbook {
		result.Diagnose(a.set.rivalReport(!result.Diagnostics.Has(diagnostic.RHat))...)
	}
	if a.set.survey.Improper == nil {
		result.Diagnose(a.funnelReport()...)
	}
	if a.options.autoThin && r.thin >= heavyThinning {
		result.Diagnose(diagnostic.Warning(diagnostic.Thinned, fmt.Sprintf(
			"the chains mix so slowly that the run kept one transition in %d: the posterior has a hard shape", r.thin)))
	}
	result.Diagnose(a.advice()...)
	result.Diagnose(a.set.frozenReport()...)
	return result
}

// addEvidence goes on with the chains of an attempt that has converged.
func (r *Result) addEvidence(w *warmup, a *attempt) {
	evidence := w.weigh(a.tuning, r.Thin*max(int(a.slowest/2), 1))
	r.Gradients = a.set.gradients()
	if vec.Finite(evidence.Log) {
		r.Evidence = &evidence
	}
	r.Diagnose(evidence.Faults()...)
}

// advice says why an attempt has fallen short of its goal, if that is not plain.
func (a *attempt) advice() diagnostic.List {
	var short []string
	for _, v := range slices.Concat(a.summary, a.unheld) {
		if !a.rule.Goal.Met(v) {
			short = append(short, v.Name)
		}
	}
	switch {
	case a.unjudged:
		return diagnostic.List{posterior.Unjudged()}
	case short == nil || a.set.stop.Load() || a.set.survey.Improper != nil:
		return nil
	case a.rule.Draws > 0:
		return diagnostic.List{diagnostic.Fault(diagnostic.Advice,
			"ask for more draws, or leave their number open so that sampling goes on until it converges")}
	case a.end == stalled:
		return diagnostic.List{diagnostic.Fault(diagnostic.Stalled,
			"more draws did not help: the posterior may have several modes, "+
				"or be improper in these variables, which a stronger prior would mend", short...)}
	case a.end == exhausted && a.recording.length >= a.options.MostDraws():
		message := fmt.Sprintf("sampling stopped when its draws had filled %d MB: %v",
			a.options.MaxBytes>>20, memory.ErrLimit)
		return diagnostic.List{diagnostic.Fault(diagnostic.IterationLimit, message, short...)}
	case a.end == exhausted:
		message := fmt.Sprintf("sampling stopped at its limit of %d transitions for each chain: "+
			"stronger priors may help", a.recording.length*a.recording.thin)
		return diagnostic.List{diagnostic.Fault(diagnostic.IterationLimit, message, short...)}
	}
	return nil
}

// outsideReport says where in the model the chains have met a density of zero, if they have.
func (set *chainSet) outsideReport() diagnostic.List {
	explainer, ok := set.workers[0].target.(Explainer)
	i := slices.IndexFunc(set.chains, func(c *chain) bool { return len(c.outside) > 0 })
	if !ok || i < 0 {
		return nil
	}
	set.workers[0].sweeper.holdChains(set.chains[i:])
	fault := explainer.Fault(set.chains[i].outside)
	if fault == "" {
		return nil
	}
	return diagnostic.List{diagnostic.Fault(diagnostic.ZeroDensity, "trajectories ran into points at which "+fault+
		": if a scale or a probability there can leave its range, declare it as positive or real(0, 1)")}
}
