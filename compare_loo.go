package mcl

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/fault"
	"github.com/mcl-lang/mcl/internal/model"
	"github.com/mcl-lang/mcl/posterior"
)

// leaveOneOut scores as many observations at a time as there is memory for the tails of.
func (s *Score) leaveOneOut(ctx context.Context, draws [][]float64, o CompareOptions) error {
	q, err := s.observations.LogLikelihoods()
	if err != nil {
		return err
	}
	n, tail, threads := s.observations.Len(), posterior.LOOTail(len(draws)), cmp.Or(o.Sample.Threads, runtime.GOMAXPROCS(0))
	block := min(n, max(1, int(cmp.Or(o.MaxBytes, 256<<20)/8)/tail))
	memory, estimates, leftIn := make([]float64, block*tail), make([]posterior.LOO, block), make([]float64, n)
	s.Pointwise, s.ParetoK = make([]float64, n), make([]float64, n)
	stream := newStream(q, draws, n, threads)
	for first := 0; first < n; first += block {
		estimates = estimates[:min(block, n-first)]
		for i := range estimates {
			estimates[i] = posterior.NewLOO(memory[i*tail:][:tail])
		}
		if i := stream.feed(ctx, estimates, first); i >= 0 {
			return fmt.Errorf("%s: the log likelihood of %s is not finite at some of the draws, so they cannot be from this model and this data", s.Name, s.observations.Describe(i))
		}
		inShares(threads, len(estimates), func(from, to int) {
			for i := from; i < to && ctx.Err() == nil; i++ {
				s.Pointwise[first+i], leftIn[first+i], s.ParetoK[first+i] = estimates[i].Finish()
			}
		})
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	s.ELPD, s.SE, s.MaxParetoK = floats.Sum(s.Pointwise), errorOfSum(s.Pointwise), floats.Max(s.ParetoK)
	s.PLOO = floats.Sum(leftIn) - s.ELPD
	return nil
}

// inShares splits n items among threads, and waits for them.
func inShares(threads, n int, work func(from, to int)) {
	threads = max(1, min(threads, n))
	fault.Parallel(threads, func(i int) { work(i*n/threads, (i+1)*n/threads) })
}

// A stream passes log likelihoods to estimates in the order of the draws, so that threads cannot change the sums.
type stream struct {
	batches    [][][]float64
	evaluators []func([][]float64, *rand.Rand) []float64
	threads    int
	// round is how many batches are evaluated at a time: enough to be worth sharing out.
	round int
}

func newStream(q *model.Quantities, draws [][]float64, observations, threads int) *stream {
	s := &stream{batches: slices.Collect(slices.Chunk(draws, ad.Lanes)), threads: threads}
	for range workersFor(q, threads, len(s.batches)) {
		s.evaluators = append(s.evaluators, q.NewEvaluator())
	}
	s.round = min(len(s.batches), len(s.evaluators)*min(max(2, 1<<16/observations), 16))
	return s
}

// feed gives all draws to the estimates of the observations from first on. It returns one whose log likelihood is not finite, or -1.
func (s *stream) feed(ctx context.Context, estimates []posterior.LOO, first int) (faulty int) {
	width, workers := len(estimates)*ad.Lanes, len(s.evaluators)
	values := make([]float64, s.round*width)
	for batches := range slices.Chunk(s.batches, s.round) {
		if ctx.Err() != nil {
			break
		}
		inShares(workers, workers, func(worker, _ int) {
			for b := worker; b < len(batches); b += workers {
				copy(values[b*width:][:width], s.evaluators[worker](batches[b], nil)[first*ad.Lanes:])
			}
		})
		if i := slices.IndexFunc(values[:len(batches)*width], func(x float64) bool { return !(math.Abs(x) <= math.MaxFloat64) }); i >= 0 {
			return first + i%width/ad.Lanes
		}
		inShares(s.threads, len(estimates), func(from, to int) {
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
