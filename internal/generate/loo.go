package generate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/fault"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/posterior"
)

// A LOO has the log density of each observation given the others, by Pareto smoothed importance sampling.
type LOO struct {
	Pointwise, ParetoK []float64
	// LeftIn is the sum of the log densities that the observations have given them all.
	LeftIn float64
}

// LeaveOneOut scores as many observations at a time as there is memory for the tails of.
func (all *Observations) LeaveOneOut(
	ctx context.Context, from *posterior.Draws, maxBytes int64, threads int,
) (*LOO, error) {
	q, err := all.LogLikelihoods()
	if err != nil {
		return nil, err
	}
	draws := everyNth(from, 1)
	n, tail := all.Len(), posterior.LOOTail(len(draws))
	block := min(n, max(1, int(maxBytes/8)/tail))
	memory, estimates, leftIn := make([]float64, block*tail), make([]posterior.LOO, block), make([]float64, n)
	result := &LOO{Pointwise: make([]float64, n), ParetoK: make([]float64, n)}
	stream := newStream(q, draws, n, threads)
	for first := 0; first < n; first += block {
		estimates = estimates[:min(block, n-first)]
		for i := range estimates {
			estimates[i] = posterior.NewLOO(memory[i*tail:][:tail])
		}
		if i := stream.feed(ctx, estimates, first); i >= 0 {
			return nil, fmt.Errorf("the log likelihood of %s is not finite at some of the draws, "+
				"so they cannot be from this model and this data", all.Describe(i))
		}
		fault.InShares(threads, len(estimates), func(from, to int) {
			for i := from; i < to && ctx.Err() == nil; i++ {
				result.Pointwise[first+i], leftIn[first+i], result.ParetoK[first+i] = estimates[i].Finish()
			}
		})
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	result.LeftIn = floats.Sum(leftIn)
	all.Caveats = append(all.Caveats, all.judgeWeights(result.ParetoK)...)
	return result, nil
}

// judgeWeights names the observations whose weights cannot be trusted, the worst first.
func (all *Observations) judgeWeights(paretoK []float64) diagnostic.List {
	var high []int
	for i, k := range paretoK {
		if k > posterior.TolerableParetoK {
			high = append(high, i)
		}
	}
	if high == nil {
		return nil
	}
	slices.SortStableFunc(high, func(a, b int) int { return cmp.Compare(paretoK[b], paretoK[a]) })
	names, described := make([]string, len(high)), make([]string, len(high))
	for j, i := range high {
		names[j] = all.Name(i)
		described[j] = fmt.Sprintf("%s at %s", all.Describe(i), table.Figure(paretoK[i], 3))
	}
	message := fmt.Sprintf("Pareto k is above %g for %d of %d observations: %s. "+
		"Leaving one of these out moves the posterior too far, so elpd is likely too high: "+
		"check those rows, or try heavier tails or more draws",
		posterior.TolerableParetoK, len(high), len(paretoK), table.Listed(described))
	return diagnostic.List{diagnostic.Fault(diagnostic.ParetoK, message, names...)}
}

// A stream passes log likelihoods to estimates in the order of the draws, so that threads cannot change the sums.
type stream struct {
	batches    [][][]float64
	evaluators []model.Evaluator
	threads    int
	// round is how many batches are evaluated at a time: enough to be worth sharing out.
	round int
}

func newStream(q *model.Quantities, draws [][]float64, observations, threads int) *stream {
	s := &stream{batches: slices.Collect(slices.Chunk(draws, ad.Lanes)), threads: threads}
	for range q.Workers(threads, len(s.batches)) {
		s.evaluators = append(s.evaluators, q.NewEvaluator())
	}
	s.round = min(len(s.batches), len(s.evaluators)*min(max(2, 1<<16/observations), 16))
	return s
}

// feed gives all draws to the estimates of the observations from first on.
// It returns one whose log likelihood is not finite, or -1.
func (s *stream) feed(ctx context.Context, estimates []posterior.LOO, first int) (faulty int) {
	width, workers := len(estimates)*ad.Lanes, len(s.evaluators)
	values := make([]float64, s.round*width)
	for batches := range slices.Chunk(s.batches, s.round) {
		if ctx.Err() != nil {
			break
		}
		fault.InShares(workers, workers, func(worker, _ int) {
			for b := worker; b < len(batches); b += workers {
				copy(values[b*width:][:width], s.evaluators[worker](batches[b], nil)[first*ad.Lanes:])
			}
		})
		if i := slices.IndexFunc(values[:len(batches)*width], model.NotFinite); i >= 0 {
			return first + i%width/ad.Lanes
		}
		fault.InShares(s.threads, len(estimates), func(from, to int) {
			for i := from; i < to; i++ {
				for b, batch := range batches {
					for _, x := range values[b*width+i*ad.Lanes:][:len(batch)] {
						estimates[i].Add(x)
					}
				}
			}
		})
	}
	return -1
}
