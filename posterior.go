package mcl

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/infer/montecarlo"
	"github.com/mcl-lang/mcl/internal/guard"
	"github.com/mcl-lang/mcl/internal/sample"
	"github.com/mcl-lang/mcl/internal/trace"
	"github.com/mcl-lang/mcl/posterior"
)

// A Posterior is a set of draws, with what is known of their quality. From its embedded Draws
// it has Names, Len, Column for one element's draws, and WriteCSV.
type Posterior struct {
	*posterior.Draws
	// Method names the sampler. The fields down to Acceptance are not known for draws that were read from a file.
	Method     string
	Reason     string // why that method, if it was not asked for by name
	Seed       uint64
	Warmup     int // draws of each chain that were spent on tuning
	Thin       int // transitions for each draw
	Gradients  int // over all chains, warm-up included
	Acceptance float64
	// TimedOut is set if MaxTime ended the run.
	TimedOut bool
	// LogEvidence is the log marginal likelihood, with its standard error: where it was asked for, and from rejection
	// or importance with a proper prior. ParetoK is the shape of the tail of importance weights. Each is nil where it
	// does not apply.
	LogEvidence, LogEvidenceSE, ParetoK *float64
	// Verdict has the Diagnostics, and their messages: Faults says why the draws cannot be trusted, if so, and
	// Warnings are less grave.
	diagnostic.Verdict
	// Notes says what a run did about several peaks, or what a prediction did with new rows and labels.
	Notes []string

	divergences int
	tuning      *infer.Tuning
	level       float64 // of the summary's intervals, or 0 for the default
	summary     posterior.Summary
	lateSummary func() posterior.Summary
}

// newPosterior returns what is kept of a run.
func newPosterior(r *sample.Result, keep posterior.Selection, threads int) *Posterior {
	post := &Posterior{
		Draws: keep.Draws(r.Draws), Method: r.Method, Reason: r.Reason, Warmup: r.Warmup, Thin: r.Thin,
		Gradients: r.Gradients, Acceptance: r.Acceptance, TimedOut: r.TimedOut,
		ParetoK: r.ParetoK, Verdict: r.Verdict, Notes: r.Notes,
		divergences: r.Divergences, tuning: r.Tuning,
	}
	post.setEvidence(r.Evidence)
	post.setSummary(keep.Summary(r.Summary))
	if post.summary == nil { // a cancelled run has had no time for it
		post.lateSummary = sync.OnceValue(func() posterior.Summary {
			summary, _ := posterior.Glance(context.Background(), post.Draws, threads).Withhold()
			return summary
		})
	}
	return post
}

// setSummary keeps a summary without the moments that heavy tails rule out, and warns of those.
func (p *Posterior) setSummary(all posterior.Summary) {
	summary, heavy := all.Withhold()
	p.summary = summary
	p.Diagnose(heavy...)
}

// SetLevel gives the summary central intervals of another mass, and warns if the draws are too few for that.
func (p *Posterior) SetLevel(level float64) error {
	if !(level > 0 && level < 1) {
		return fmt.Errorf("a level must be between 0 and 1, not %g", level)
	}
	p.setLevel(level, runtime.GOMAXPROCS(0))
	return nil
}

// setLevel leaves the summary as it is for a level of 0.
func (p *Posterior) setLevel(level float64, threads int) {
	if level == 0 {
		return
	}
	p.level = level
	if late := p.lateSummary; late != nil {
		p.lateSummary = sync.OnceValue(func() posterior.Summary { return late().AtLevel(p.Draws, level, threads) })
		return
	}
	p.summary = p.summary.AtLevel(p.Draws, level, threads)
	p.Diagnose(p.summary.JudgeIntervals()...)
}

// Summary describes each saved element. It prints as a table. A moment that a heavy tail rules out is NaN.
// After a large run that was cancelled, the first call computes it.
func (p *Posterior) Summary() posterior.Summary {
	if p.lateSummary != nil {
		return p.lateSummary()
	}
	return p.summary
}

// Divergences counts the transitions that diverged, those that were thinned away included.
func (p *Posterior) Divergences() int { return max(p.divergences, p.Draws.Divergences()) }

// Array returns a copy of the draws of a variable, such as "theta", or of one element, such as "theta[2]".
// The first axis runs over the draws, chain after chain, and the variable's own axes follow.
// It returns nil if there is no such name.
func (p *Posterior) Array(name string) *Array {
	values, shape := p.Values(name)
	if shape == nil {
		return nil
	}
	return &Array{Shape: shape, Values: values}
}

// Mean returns the posterior mean of a variable in its own shape, or nil if there is no such name.
// It is NaN for an element whose tails are too heavy to give one.
func (p *Posterior) Mean(name string) *Array {
	summary := p.Summary()
	return arrayOf(summary.Schema(p.Draws), name, func(i int) float64 { return summary[i].Mean })
}

func (p *Posterior) setEvidence(e *infer.Evidence) {
	if e != nil {
		p.LogEvidence, p.LogEvidenceSE = &e.Log, &e.SE
	}
}

func (p *Posterior) hasEvidence() bool { return p.LogEvidence != nil && p.LogEvidenceSE != nil }

func (p *Posterior) verdict() error { return untrusted(p.Faults) }

// Summarize judges saved draws, such as those that [posterior.ReadCSV] returns. Several
// sets are merged as further chains, unless they come from different models or data.
// A fragment cannot be trusted. Its errors are those of [Problem.Sample].
func Summarize(ctx context.Context, parts ...*posterior.Draws) (*Posterior, error) {
	draws, err := posterior.Merge(parts...)
	if err != nil {
		return nil, err
	}
	return summarizeWhole(ctx, draws)
}

// summarizeWhole judges draws that should be all of a run's, by their origins too.
func summarizeWhole(ctx context.Context, draws *posterior.Draws) (*Posterior, error) {
	post, err := summarizeDraws(ctx, draws)
	if post == nil {
		return nil, err
	}
	post.Verdict = diagnostic.NewVerdict(append(posterior.JudgeOrigins(post.Origins), post.Diagnostics...)...)
	return post, post.verdict()
}

// summarizeDraws judges the draws by their numbers alone.
func summarizeDraws(ctx context.Context, draws *posterior.Draws) (post *Posterior, err error) {
	post = &Posterior{Draws: draws}
	summary, err := guard.Cancellable(ctx, nil, func(ctx context.Context) (posterior.Summary, error) {
		return posterior.Summarize(ctx, draws, runtime.GOMAXPROCS(0))
	})
	if err != nil {
		return nil, err
	}
	post.setSummary(summary)
	transitions := draws.Len() * len(draws.Chains)
	post.Diagnose(posterior.Judge(post.summary, posterior.Trusted(), draws.Divergences(), transitions)...)
	paretoK, dominated := montecarlo.Rejudge(draws)
	post.ParetoK = paretoK
	post.Diagnose(dominated...)
	return post, post.verdict()
}

// CheckDraws refuses draws that were made from another model or other data, with an error that matches
// [posterior.ErrOtherModel] or [posterior.ErrOtherData]. Draws that do not say where they come from pass.
// So do tempered draws and those of [Model.Prior], with a warning.
func (p *Problem) CheckDraws(draws *posterior.Draws) (diagnostic.List, error) {
	return p.accept(&Posterior{Draws: draws}, posterior.ForPredicting)
}

// accept checks that draws are the problem's, and fit for a use.
func (p *Problem) accept(post *Posterior, use posterior.Use) (diagnostic.List, error) {
	own, prior := p.identity(), p.trace.PriorIdentity()
	subject := posterior.Subject{
		Name:      p.trace.Model.Name,
		Posterior: posterior.Identity{Model: own.Model, Data: own.Data},
		Prior:     posterior.Identity{Model: prior.Model, Data: prior.Data},
	}
	return subject.Check(cmp.Or(post, &Posterior{}).Draws, use)
}

// newOrigin describes a run of a problem, under the settings that change what its result estimates.
func newOrigin(id trace.Identity, shard Shard, settings string) posterior.Origin {
	identity := posterior.Identity{Model: id.Model, Data: id.Data, Output: id.Predict}
	return posterior.NewOrigin(identity, posterior.Part(shard), settings)
}
