package mcl

import (
	"context"
	"runtime"
	"sync"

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
	// Faults says why the draws cannot be trusted, if so. Warnings are less grave.
	Faults, Warnings []string
	// Notes says what a prediction did with new rows and labels.
	Notes []string

	divergences int
	summary     posterior.Summary
	lateSummary func() posterior.Summary
	shapes      shapes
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
		p.lateSummary = sync.OnceValue(func() posterior.Summary { return posterior.Glance(context.Background(), p.Draws, threads) })
	}
}

func (p *Posterior) verdict() error { return untrusted(p.Faults) }

// Summarize judges saved draws, such as those that [posterior.ReadCSV] returns. Several
// sets are merged as further chains, unless they come from different models or data.
// A fragment cannot be trusted. Its errors are those of [Problem.Sample].
func Summarize(ctx context.Context, parts ...*posterior.Draws) (*Posterior, error) {
	post, err := summarizeDraws(ctx, parts)
	if post == nil {
		return nil, err
	}
	faults, warnings := posterior.JudgeOrigins(post.Origins)
	post.Faults, post.Warnings = append(faults, post.Faults...), append(warnings, post.Warnings...)
	return post, post.verdict()
}

// summarizeDraws judges the draws by their numbers alone.
func summarizeDraws(ctx context.Context, parts []*posterior.Draws) (*Posterior, error) {
	draws, err := posterior.Merge(parts...)
	if err != nil {
		return nil, err
	}
	post := &Posterior{Draws: draws}
	if post.summary, err = promptly(ctx, nil, func(ctx context.Context) (posterior.Summary, error) {
		return posterior.Summarize(ctx, draws, runtime.GOMAXPROCS(0))
	}); err != nil {
		return nil, err
	}
	post.Faults, post.Warnings = posterior.Judge(post.summary, posterior.Trusted(), draws.Divergences(), draws.Len()*len(draws.Chains))
	paretoK, dominated := montecarlo.Rejudge(draws)
	post.ParetoK, post.Faults = paretoK, append(post.Faults, dominated...)
	return post, post.verdict()
}
