package generate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/fault"
	"github.com/mcl-lang/mcl/internal/memory"
	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/internal/trace"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/posterior"
)

// RunOptions says how many draws to predict for, and how. Draws may be 0 for all.
type RunOptions struct {
	Draws    int
	MaxBytes int64
	Seed     uint64
	Threads  int
}

// Predicted is the value of some predictions at one in every Thin draws.
type Predicted struct {
	Draws    *posterior.Draws
	Summary  posterior.Summary
	Thin     int
	Warnings diagnostic.List
}

// Run evaluates the predictions for as many of the draws as are wanted, and fit in memory.
func (p *Predictions) Run(ctx context.Context, from *posterior.Draws, o RunOptions) (result *Predicted, err error) {
	names, chains := p.schema.Names(), len(from.Chains)
	all, width := from.Len()*chains, len(names)
	wanted, room := cmp.Or(o.Draws, all), int(o.MaxBytes/8/int64(max(width, 1)))
	if room < chains {
		return nil, fmt.Errorf("%d predictions for each of %d chains do not fit in their limit of %d MB: "+
			"predict fewer rows at a time, or %w", width, chains, o.MaxBytes>>20, memory.ErrLimit)
	}
	result = &Predicted{
		Draws: &posterior.Draws{Names: names}, Thin: 1 + (from.Len()-1)/max(1, min(wanted, room)/chains),
	}
	result.Draws.SetSchema(p.schema)
	rows := everyNth(from, result.Thin)
	if room < min(wanted, all) {
		message := fmt.Sprintf("only %d of the %d draws are used, to keep the predictions within %d MB",
			len(rows), all, o.MaxBytes>>20)
		result.Warnings = append(result.Warnings, diagnostic.Warning(diagnostic.FewerDraws, message))
	}
	values, err := p.evaluate(ctx, rows, width, o)
	if err != nil {
		return nil, err
	}
	for chain := range chains {
		each := len(values) / chains
		result.Draws.Chains = append(result.Draws.Chains, values[chain*each:][:each:each])
	}
	result.Summary, err = posterior.Summarize(ctx, result.Draws, o.Threads)
	if err != nil {
		return nil, err
	}
	result.Warnings = append(result.Warnings, p.undefined(result.Summary)...)
	return result, p.checkDrawn(result.Draws)
}

// checkDrawn refuses an outcome of new rows that no draw has a number for.
func (p *Predictions) checkDrawn(d *posterior.Draws) error {
	for _, name := range p.drawnAnew {
		v, _ := p.schema.Var(name)
		for _, column := range v.Columns {
			isNumber := func(x float64) bool { return !math.IsNaN(x) }
			if !isNumber(d.Row(0, 0)[column]) && !slices.ContainsFunc(d.Column(d.Names[column]), isNumber) {
				return lang.Errorf(nil, "%s cannot be drawn for the new rows: it needs a value that they lack and no ~ has "+
					"drawn yet, or one outside its domain", d.Names[column]).
					WithHelp("give the start of each series among the new rows, or dates that go on in order; and %s",
						trace.RecurrenceHelp)
			}
		}
	}
	return nil
}

func (p *Predictions) undefined(summary posterior.Summary) diagnostic.List {
	var names []string
	for _, v := range summary {
		if math.IsNaN(v.Q50) {
			names = append(names, v.Name)
		}
	}
	if names == nil {
		return nil
	}
	message := "some draws of " + table.Listed(names) + " are not numbers: " +
		"look for a missing value that is read, or an argument outside its domain"
	if p.outcomes == Means {
		message += ", unless the tails of an outcome are too heavy for it to have a mean"
	}
	return diagnostic.List{diagnostic.Warning(diagnostic.NotANumber, message, names...)}
}

// everyNth returns one draw in n, chain after chain.
func everyNth(d *posterior.Draws, n int) (rows [][]float64) {
	for chain, length := 0, d.Len(); chain < len(d.Chains); chain++ {
		for i := 0; i < length; i += n {
			rows = append(rows, d.Row(chain, i))
		}
	}
	return rows
}

// evaluate returns a row of quantities for each draw. Each batch of draws has random numbers of its own.
func (p *Predictions) evaluate(ctx context.Context, draws [][]float64, width int, o RunOptions) ([]float64, error) {
	values, batches := make([]float64, len(draws)*width), slices.Collect(slices.Chunk(draws, ad.Lanes))
	seeds, master := make([]rand.PCG, len(batches)), rand.NewPCG(o.Seed, 0x70726564696374)
	for i := range seeds {
		seeds[i].Seed(master.Uint64(), master.Uint64())
	}
	workers, err := p.quantities.Workers(ctx, o.Threads, len(batches))
	if err != nil {
		return nil, err
	}
	fault.InShares(workers, len(batches), func(from, to int) {
		at := p.quantities.NewEvaluator()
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
	return values, nil
}

// AtEvenDraws evaluates the predictions at so many evenly spaced draws, some more than once if there are fewer.
// Unlike [Predictions.Run] it makes no summary, which for many rows takes far longer than they do.
func (p *Predictions) AtEvenDraws(ctx context.Context, from *posterior.Draws, o RunOptions) (*posterior.Draws, error) {
	all, rows := everyNth(from, 1), make([][]float64, o.Draws)
	for i := range rows {
		rows[i] = all[i*len(all)/len(rows)]
	}
	names := p.schema.Names()
	values, err := p.evaluate(ctx, rows, len(names), o)
	if err != nil {
		return nil, err
	}
	draws := &posterior.Draws{Names: names, Chains: [][]float64{values}}
	draws.SetSchema(p.schema)
	return draws, ctx.Err()
}

// Len returns how many numbers are predicted for each draw.
func (p *Predictions) Len() int { return len(p.schema.Names()) }

// IsRandom reports whether the predictions differ from run to run, for one draw.
func (p *Predictions) IsRandom() bool { return p.quantities.IsRandom() }
