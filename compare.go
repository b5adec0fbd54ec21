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
	"strconv"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/table"
	"github.com/mcl-lang/mcl/model"
	"github.com/mcl-lang/mcl/posterior"
)

// A Candidate is a model to compare, with its data.
type Candidate struct {
	// Name is what the result calls it. By default it is the name that the model was compiled under.
	Name    string
	Problem *Problem
	// Posterior has its draws. If it is nil, the problem is sampled.
	Posterior *Posterior
}

// CompareOptions adjusts a comparison.
type CompareOptions struct {
	// Sample is for the candidates that have no draws. Its Threads applies to the comparison too.
	Sample SampleOptions
	// MaxBytes bounds the memory for the largest weights, 256 MiB by default. Past it, the observations are scored in blocks.
	MaxBytes int64
}

// A Comparison ranks models by leave-one-out cross-validation. It prints as a table.
type Comparison struct {
	// Models is in the order of the candidates.
	Models []Score
	// Faults says why the ranking cannot be trusted, if so. Warnings are less grave.
	Faults, Warnings []string
}

// A Score says how well a model predicts observations that it has not seen.
type Score struct {
	Name string
	// ELPD is the expected log predictive density, summed over the observations, and SE is its standard error.
	ELPD, SE float64
	// PLOO is the effective number of parameters.
	PLOO float64
	// Diff is ELPD less that of the best model, and SEDiff is the standard error of that difference.
	Diff, SEDiff float64
	MaxParetoK   float64
	// Pointwise and ParetoK have a number for each observation, in an order that all the models share.
	Pointwise, ParetoK []float64

	observations *model.Observations
}

// Observation names observation i of Pointwise and ParetoK.
func (s Score) Observation(i int) string { return s.observations.Name(i) }

// Compare scores the candidates by PSIS-LOO, and refuses them if their observations differ. If a Pareto k
// is too high or draws have failed their checks, the result comes with an error that matches [ErrUntrusted].
func Compare(ctx context.Context, candidates []Candidate, options CompareOptions) (*Comparison, error) {
	if len(candidates) == 0 || slices.ContainsFunc(candidates, func(c Candidate) bool { return c.Problem == nil }) {
		return nil, errors.New("there must be a candidate to compare, and each needs a problem")
	}
	// The models are refused, if they must be, before any is sampled.
	result := &Comparison{}
	var first *model.Observations
	observe := func(c Candidate, columns []string) (*model.Observations, bool, error) {
		all, err := promptly(ctx, c.Problem.alarm, func(ctx context.Context) (*model.Observations, error) {
			return c.Problem.problem.Observations(ctx, columns)
		})
		if err != nil {
			return nil, false, err
		}
		first = cmp.Or(first, all)
		unchecked, err := all.Align(first)
		return all, unchecked, err
	}
	for i := 0; len(candidates) > 1 && i < len(candidates); i++ {
		_, unchecked, err := observe(candidates[i], nil)
		if err != nil {
			return nil, err
		}
		if unchecked {
			result.Warnings = []string{"target += does not say what it observes: its terms are matched by their order, and must include the same constants"}
		}
	}
	for _, c := range candidates {
		score, post := Score{Name: cmp.Or(c.Name, c.Problem.model.model.File.Source.Name)}, c.Posterior
		var err error
		if post == nil {
			if post, err = c.Problem.Sample(ctx, options.Sample); errors.Is(err, ErrUntrusted) {
				err = nil
			}
		}
		if err = cmp.Or(err, needDraws(post)); err != nil {
			return nil, err
		}
		if score.observations, _, err = observe(c, post.Names); err != nil {
			return nil, err
		}
		unscored := score
		score, err = promptly(ctx, c.Problem.alarm, func(ctx context.Context) (Score, error) {
			err := unscored.leaveOneOut(ctx, everyNth(post.Draws, 1), options)
			return unscored, err
		})
		if err != nil {
			return nil, err
		}
		result.Models = append(result.Models, score)
		for _, fault := range slices.Concat(post.Faults, score.faults()) {
			result.Faults = append(result.Faults, score.Name+": "+fault)
		}
		for _, warning := range post.Warnings {
			result.Warnings = append(result.Warnings, score.Name+": "+warning)
		}
	}
	best := slices.MaxFunc(result.Models, byELPD)
	for i := range result.Models {
		s := &result.Models[i]
		if s.Diff = s.ELPD - best.ELPD; s.observations != best.observations {
			s.SEDiff = errorOfSum(floats.SubTo(make([]float64, len(s.Pointwise)), s.Pointwise, best.Pointwise))
		}
	}
	return result, untrusted(result.Faults)
}

func byELPD(a, b Score) int { return cmp.Compare(a.ELPD, b.ELPD) }

func errorOfSum(x []float64) float64 { return math.Sqrt(float64(len(x)) * stat.Variance(x, nil)) }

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
			return fmt.Errorf("%s: the log likelihood of %s is not finite at some of the draws, so they cannot be from this model and this data", s.Name, s.Observation(i))
		}
		inShares(threads, len(estimates), func(from, to int) {
			var smoother posterior.Smoother
			for i := from; i < to && ctx.Err() == nil; i++ {
				s.Pointwise[first+i], leftIn[first+i], s.ParetoK[first+i] = estimates[i].Finish(&smoother)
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
	var group sync.WaitGroup
	for i := 1; i < threads; i++ {
		group.Go(func() { work(i*n/threads, (i+1)*n/threads) })
	}
	work(0, n/threads)
	group.Wait()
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

// faults names the observations whose weights cannot be trusted, the worst first.
func (s Score) faults() []string {
	var high []int
	for i, k := range s.ParetoK {
		if k > posterior.TolerableParetoK {
			high = append(high, i)
		}
	}
	if high == nil {
		return nil
	}
	slices.SortStableFunc(high, func(a, b int) int { return cmp.Compare(s.ParetoK[b], s.ParetoK[a]) })
	names := make([]string, len(high))
	for j, i := range high {
		names[j] = fmt.Sprintf("%s (%s)", s.Observation(i), figure(s.ParetoK[i], 3))
	}
	return []string{fmt.Sprintf("Pareto k is above %g for %d of %d observations: %s. Leaving one of these out moves the posterior too far, so elpd is likely too high: "+
		"check those rows, or try heavier tails or more draws", posterior.TolerableParetoK, len(high), len(s.ParetoK), listed(names))}
}

// String lays the models out for a terminal, the best first.
func (c *Comparison) String() string {
	rows := [][]string{{"model", "elpd", "se", "p_loo", "elpd_diff", "se_diff", "max_pareto_k"}}
	for _, s := range slices.SortedStableFunc(slices.Values(c.Models), func(a, b Score) int { return byELPD(b, a) }) {
		row := []string{table.Printable(s.Name)}
		for _, x := range []float64{s.ELPD, s.SE, s.PLOO, s.Diff, s.SEDiff} {
			row = append(row, strconv.FormatFloat(x, 'f', 1, 64))
		}
		rows = append(rows, append(row, strconv.FormatFloat(s.MaxParetoK, 'f', 2, 64)))
	}
	return table.Align(rows)
}
