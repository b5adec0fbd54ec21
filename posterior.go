package mcl

import (
	"context"
	"runtime"
	"sync"

	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/infer/montecarlo"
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
	// LogEvidence is the log marginal likelihood, from rejection or importance with a proper prior.
	// ParetoK is the shape of the tail of importance weights. Both are nil where they do not apply.
	LogEvidence, ParetoK *float64
	// Verdict has the Diagnostics, and their messages: Faults says why the draws cannot be trusted, if so, and
	// Warnings are less grave.
	diagnostic.Verdict
	// Notes says what a prediction did with new rows and labels.
	Notes []string

	divergences int
	summary     posterior.Summary
	lateSummary func() posterior.Summary
}

// Summary describes each saved element. It prints as a table.
// After a large run that was cancelled, the first call computes it.
func (p *Posterior) Summary() posterior.Summary {
	if p.lateSummary != nil {
		return p.lateSummary()
	}
	return p.summary
}

// Divergences counts the transitions that diverged, those that were thinned away included.
func (p *Posterior) Divergences() int { return max(p.divergences, p.Draws.Divergences()) }

// summarizeLater makes up for a summary that a cancelled run had no time for.
func (p *Posterior) summarizeLater(threads int) {
	if p.summary == nil {
		p.lateSummary = sync.OnceValue(func() posterior.Summary {
			return posterior.Glance(context.Background(), p.Draws, threads)
		})
	}
}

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
	post.summary, err = promptly(ctx, nil, func(ctx context.Context) (posterior.Summary, error) {
		return posterior.Summarize(ctx, draws, runtime.GOMAXPROCS(0))
	})
	if err != nil {
		return nil, err
	}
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
	return p.subject().Check(draws, posterior.ForPredicting)
}

// subject returns what draws must be of, to be used with the problem.
func (p *Problem) subject() posterior.Subject {
	own, prior := p.identity(), p.problem.PriorIdentity()
	return posterior.Subject{
		Name:      p.model.model.File.Source.Name,
		Posterior: posterior.Identity{Model: own.Model, Data: own.Data},
		Prior:     posterior.Identity{Model: prior.Model, Data: prior.Data},
	}
}

// accept checks draws for a use, and returns their columns as the model spells them.
func (p *Problem) accept(post *Posterior, use posterior.Use) (columns []string, found diagnostic.List, err error) {
	var draws *posterior.Draws
	if post != nil {
		draws = post.Draws
	}
	found, err = p.subject().Check(draws, use)
	if err != nil {
		return nil, nil, err
	}
	return p.modelNames(draws.Names), found, nil
}
