package mcl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/posterior"
)

// PredictOptions adjusts a prediction. The zero value predicts the problem's own rows.
type PredictOptions struct {
	// New holds the rows to predict. They may lack the outcomes, and may have labels that the problem has not seen.
	New []Source
	// Draws is the most draws to use, over all chains. By default all are used that fit in MaxBytes.
	Draws int
	// MaxBytes bounds the memory for the predictions. It is 1 GiB by default.
	MaxBytes int64
	// Seed decides the predictions, whatever Threads is.
	Seed    uint64
	Threads int // all cores by default
}

// Predict runs the predict block and replicates the observations, once for each draw. The
// draws must pass [Problem.CheckDraws], and are matched to the model by name. Replicates bear the observed
// names, such as y[3]. The result has no verdict of its own: any faults of the draws are among its warnings.
func (p *Problem) Predict(ctx context.Context, post *Posterior, options PredictOptions) (*Posterior, error) {
	fresh, recall := lend(options.New...)
	defer recall()
	return promptly(ctx, p.alarm, func(ctx context.Context) (*Posterior, error) { return p.predict(ctx, post, fresh, options) })
}

func (p *Problem) predict(ctx context.Context, post *Posterior, fresh sources, options PredictOptions) (*Posterior, error) {
	if len(fresh.set) > 0 {
		return nil, errors.New("new rows must come from Data or a File, not a Set")
	}
	columns, found, err := p.accept(post, posterior.ForPredicting)
	if err != nil {
		return nil, err
	}
	predictions, err := p.problem.Predictions(ctx, columns, fresh.data)
	if err != nil {
		return nil, err
	}
	found = append(found, post.Diagnostics.Faults().AsWarnings("the draws have failed their checks: ")...)
	return predict(ctx, predictions, post.Draws, found, options)
}

// Evaluate runs statements for each draw, as if they ended the predict block, and returns the value of the last one.
func (p *Problem) Evaluate(ctx context.Context, post *Posterior, statements string, seed uint64) (*Posterior, error) {
	return promptly(ctx, p.alarm, func(ctx context.Context) (*Posterior, error) { return p.evaluate(ctx, post, statements, seed) })
}

func (p *Problem) evaluate(ctx context.Context, post *Posterior, statements string, seed uint64) (*Posterior, error) {
	columns, found, err := p.accept(post, posterior.ForPredicting)
	if err != nil {
		return nil, err
	}
	predictions, err := p.problem.Script(ctx, columns, "eval", statements)
	if err != nil {
		return nil, err
	}
	return predict(ctx, predictions, post.Draws, found, PredictOptions{Seed: seed})
}

// Observed returns the observations under the names that [Problem.Predict] gives their
// replicates, and on the same scale. Those that are missing are left out.
func (p *Problem) Observed(ctx context.Context) (map[string]float64, error) {
	return promptly(ctx, p.alarm, p.problem.Observed)
}

// A Variable is a named array of data. The values of an index are positions, from 1, in its Labels.
type Variable = model.Variable

// Data returns a name of the data block, read or computed, in the rows that were kept. NaN is a missing value.
func (p *Problem) Data(name string) (v Variable, ok bool) { return p.problem.Data(name) }

// everyNth returns one draw in n, chain after chain.
func everyNth(d *posterior.Draws, n int) (rows [][]float64) {
	for chain, length := 0, d.Len(); chain < len(d.Chains); chain++ {
		for i := 0; i < length; i += n {
			rows = append(rows, d.Row(chain, i))
		}
	}
	return rows
}

// workersFor returns how many evaluators to run, within the default limit on memory.
func workersFor(q *model.Quantities, threads, batches int) int {
	return max(1, min(cmp.Or(threads, runtime.GOMAXPROCS(0)), batches, int(defaultMaxBytes/(int64(q.Bytes())+1))))
}

// predict evaluates p for some draws, of which found is what the result must tell.
func predict(
	ctx context.Context, p *model.Predictions, from *posterior.Draws, found diagnostic.List, o PredictOptions,
) (*Posterior, error) {
	width, chains := len(p.Names), len(from.Chains)
	post := &Posterior{Draws: &posterior.Draws{Names: p.Names}, Seed: o.Seed, Notes: p.Notes}
	for _, message := range p.Warnings {
		post.Diagnose(diagnostic.Warning(diagnostic.PredictionCaveat, message))
	}
	post.Diagnose(found...)
	wanted, limit := cmp.Or(o.Draws, from.Len()*chains), cmp.Or(o.MaxBytes, 1<<30)
	room := int(limit / 8 / int64(max(width, 1)))
	if room < chains {
		return nil, fmt.Errorf("%d predictions for each of %d chains do not fit in the limit of %d MB: predict fewer rows at a time", width, chains, limit>>20)
	}
	post.Thin = 1 + (from.Len()-1)/max(1, min(wanted, room)/chains)
	rows := everyNth(from, post.Thin)
	if room < min(wanted, from.Len()*chains) {
		message := fmt.Sprintf("only %d of the %d draws are used, to keep the predictions within %d MB",
			len(rows), from.Len()*chains, limit>>20)
		post.Diagnose(diagnostic.Warning(diagnostic.FewerDraws, message))
	}
	values := make([]float64, len(rows)*width)
	evaluate(ctx, p.Quantities, rows, values, o)
	for chain := range chains {
		each := len(values) / chains
		post.Chains = append(post.Chains, values[chain*each:][:each:each])
	}
	var err error
	if post.summary, err = posterior.Summarize(ctx, post.Draws, cmp.Or(o.Threads, runtime.GOMAXPROCS(0))); err != nil {
		return nil, err
	}
	var undefined []string
	for _, v := range post.summary {
		if math.IsNaN(v.Q50) {
			undefined = append(undefined, v.Name)
		}
	}
	if undefined != nil {
		message := "some draws of " + listed(undefined) + " are not numbers: " +
			"look for a missing value that is read, or an argument outside its domain"
		post.Diagnose(diagnostic.Warning(diagnostic.NotANumber, message, undefined...))
	}
	return post, nil
}

// evaluate fills values with a row of quantities for each draw. Each batch of draws has random numbers of its own.
func evaluate(ctx context.Context, q *model.Quantities, draws [][]float64, values []float64, o PredictOptions) {
	width, batches := len(values)/len(draws), slices.Collect(slices.Chunk(draws, ad.Lanes))
	seeds, master := make([]rand.PCG, len(batches)), rand.NewPCG(o.Seed, 0x70726564696374)
	for i := range seeds {
		seeds[i].Seed(master.Uint64(), master.Uint64())
	}
	inShares(workersFor(q, o.Threads, len(batches)), len(batches), func(from, to int) {
		at := q.NewEvaluator()
		for b := from; b < to && ctx.Err() == nil; b++ {
			source := seeds[b] // a copy, so that threads share no cache line
			wide, rows := at(batches[b], rand.New(&source)), values[b*ad.Lanes*width:]
			for i := range width {
				for lane := range batches[b] {
					rows[lane*width+i] = wide[i*ad.Lanes+lane]
				}
			}
		}
	})
}
