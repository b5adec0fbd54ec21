package quadrature

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/posterior"
)

const (
	// allowedErrors is how many standard errors a share may be off. Chance passes it about once in 600,000 times.
	allowedErrors = 4.8
	// leastESS is what a trusted run promises, so poor mixing is no excuse below it.
	leastESS = 400
)

// An Outcome is how a run on a model ended.
type Outcome string

const (
	Right     Outcome = "right"     // status 0, and the draws match the truth
	Untrusted Outcome = "status 3"  // mcl said that the draws cannot be trusted
	Wrong     Outcome = "WRONG"     // status 0, but the draws do not match
	Failed    Outcome = "failed"    // any other status, or the time ran out
	Unsettled Outcome = "unsettled" // the truth is not known well enough to judge
)

// A Result is the judgement of one run.
type Result struct {
	Outcome Outcome
	// Warned is set for a right run that gave a warning.
	Warned bool
	// Detail says what was amiss.
	Detail string
}

// Check samples the model through the Go API, with the model's seed and otherwise the defaults, and judges the run.
func (m *Model) Check(ctx context.Context) Result {
	truth, err := m.Truth()
	if err != nil {
		return Result{Outcome: Unsettled, Detail: err.Error()}
	}
	problem, err := m.bind(ctx)
	if err != nil {
		return Result{Outcome: Failed, Detail: err.Error()}
	}
	post, err := problem.Sample(ctx, mcl.SampleOptions{Seed: m.Seed})
	if errors.Is(err, mcl.ErrUntrusted) {
		return Result{Outcome: Untrusted, Detail: err.Error()}
	}
	if err != nil {
		return Result{Outcome: Failed, Detail: err.Error()}
	}
	return Judge(truth, post.Draws, post.Warnings)
}

func (m *Model) bind(ctx context.Context) (*mcl.Problem, error) {
	compiled, err := mcl.Compile(m.Family+".mcl", m.Source)
	if err != nil {
		return nil, err
	}
	return compiled.Bind(ctx)
}

// Judge compares the draws of a run that ended with status 0 with the truth. The share of draws below a quantile has
// a known standard error, however heavy the tails are.
func Judge(truth []Quantile, draws *posterior.Draws, warnings []string) Result {
	worst, name, shares := 0.0, "", map[string][]string{}
	for _, q := range truth {
		column := draws.Column(q.Name)
		if len(column) == 0 {
			return Result{Outcome: Failed, Detail: "no draws of " + q.Name}
		}
		below := make([]float64, len(column))
		for i, x := range column {
			if x < q.Value {
				below[i] = 1
			}
		}
		share := stat.Mean(below, nil)
		shares[q.Name] = append(shares[q.Name], fmt.Sprintf("%.3f for %.3f", share, q.Below))
		off := math.Abs(share-q.Below) / standardError(q.Below, max(ess(below, len(draws.Chains)), leastESS))
		if off > worst {
			worst, name = off, q.Name
		}
	}
	if worst > allowedErrors {
		detail := fmt.Sprintf("%s has shares %s (%.1f standard errors)", name, strings.Join(shares[name], ", "), worst)
		return Result{Outcome: Wrong, Detail: detail}
	}
	return Result{Outcome: Right, Warned: len(warnings) > 0, Detail: strings.Join(warnings, "; ")}
}

// standardError is that of a share of n independent draws. Beyond the 5% points, which only a discrete parameter
// reaches, it shrinks no further: the draws there are too few for a normal approximation.
func standardError(p, n float64) float64 {
	p = clamp(p, 0.05, 0.95)
	return math.Sqrt(p * (1 - p) / n)
}

// ess is the effective size of equally long chains, laid end to end (Vehtari, Gelman, Simpson, Carpenter and Bürkner
// 2021). It is 0 for a constant.
func ess(values []float64, chains int) float64 {
	length := len(values) / chains
	n := length / 2
	var centred [][]float64
	var means []float64
	for chain := range slices.Chunk(values, length) {
		for _, half := range [][]float64{slices.Clone(chain[:n]), slices.Clone(chain[length-n:])} {
			mean := stat.Mean(half, nil)
			floats.AddConst(-mean, half)
			centred, means = append(centred, half), append(means, mean)
		}
	}
	size := float64(n * len(centred))
	covariance := func(lag int) (sum float64) {
		for _, half := range centred {
			sum += floats.Dot(half[lag:], half[:n-lag]) / size
		}
		return sum
	}
	within, variance := covariance(0)*float64(n)/float64(n-1), covariance(0)+stat.Variance(means, nil)
	if variance == 0 {
		return 0
	}
	correlation := func(lag int) float64 {
		if lag == 0 {
			return 1
		}
		return 1 - (within-covariance(lag))/variance
	}
	// Geyer's initial monotone sequence.
	sum, least := 0.0, inf
	for lag := 0; lag+1 < n; lag += 2 {
		least = min(least, correlation(lag)+correlation(lag+1))
		if least <= 0 {
			break
		}
		sum += least
	}
	return size / max(2*sum-1, 1/math.Log10(size))
}
