package compare

import (
	"context"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/fault"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/posterior"
)

// A fit is the draws of one posterior, tied to the inputs of the graphs that are evaluated at them.
type fit struct {
	draws   *posterior.Draws
	reading *model.Reading
	// rows has the draws, chain after chain.
	rows [][]float64
}

func newFit(draws *posterior.Draws, reading *model.Reading) *fit {
	f := &fit{draws: draws, reading: reading}
	for chain, length := 0, draws.Len(); chain < len(draws.Chains); chain++ {
		for i := range length {
			f.rows = append(f.rows, draws.Row(chain, i))
		}
	}
	return f
}

func (f *fit) averager() *posterior.Averager {
	return posterior.NewAverager(len(f.draws.Chains), f.draws.Len())
}

// evaluate returns, for each element of a vector, its value at every draw.
func (f *fit) evaluate(ctx context.Context, vector ad.Value, threads int) (series [][]float64, err error) {
	q, err := f.reading.Compile(vector, nil)
	if err != nil {
		return nil, err
	}
	workers, err := q.Workers(ctx, threads, len(f.rows))
	if err != nil {
		return nil, err
	}
	return f.collect(ctx, vector.Size(), workers, func() func([][]float64) []float64 {
		evaluate := q.NewEvaluator()
		return func(draws [][]float64) []float64 { return evaluate(draws, nil) }
	})
}

// collect is evaluate for any function of a batch of draws that gives n values, each in all its lanes.
func (f *fit) collect(
	ctx context.Context, n, threads int, newFunction func() func(draws [][]float64) []float64,
) ([][]float64, error) {
	series := slices.Collect(slices.Chunk(make([]float64, n*len(f.rows)), len(f.rows)))
	batches := slices.Collect(slices.Chunk(f.rows, ad.Lanes))
	fault.InShares(threads, len(batches), func(from, to int) {
		function := newFunction()
		for b := from; b < to && ctx.Err() == nil; b++ {
			values := function(batches[b])
			for i := range series {
				copy(series[i][b*ad.Lanes:], values[i*ad.Lanes:][:len(batches[b])])
			}
		}
	})
	return series, ctx.Err()
}

// leaveOut weighs the draws for each series of log likelihoods. One that is not finite gets a Pareto k of NaN.
func (f *fit) leaveOut(ctx context.Context, series [][]float64, threads int) ([]posterior.LOO, error) {
	estimates := make([]posterior.LOO, len(series))
	fault.InShares(threads, len(series), func(from, to int) {
		averager := f.averager()
		for i := from; i < to && ctx.Err() == nil; i++ {
			estimates[i].ParetoK = nan
			if !slices.ContainsFunc(series[i], model.NotFinite) {
				estimates[i] = averager.LeaveOut(series[i])
			}
		}
	})
	return estimates, ctx.Err()
}

// sums returns, for each list of places, the sum of those terms. It computes no others where it can.
func sums(terms ad.Value, lists [][]int) ad.Value {
	owner := map[int32]int32{}
	var places []int32
	for k, list := range lists {
		for _, i := range list {
			places, owner[int32(i)] = append(places, int32(i)), int32(k)
		}
	}
	slices.Sort(places)
	owners := make([]int32, len(places))
	for k, i := range places {
		owners[k] = owner[i]
	}
	selected := terms.Select(places)
	if len(places) == len(lists) && slices.IsSorted(owners) {
		return selected
	}
	return selected.Scatter(owners, len(lists))
}
