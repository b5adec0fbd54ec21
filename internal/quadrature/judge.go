package quadrature

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/posterior"
)

const (
	// allowedErrors is how many standard errors a share may be off. Chance passes it about once in 600,000 times.
	allowedErrors = 4.8
	// leastESS is what a trusted run promises, so poor mixing is no excuse below it.
	leastESS = 400
	// mostESS keeps the error of the quadrature, which settledESS bounds, from counting against a long run.
	mostESS = 10_000
)

// An Outcome is how a run on a model ended.
type Outcome string

const (
	Right     Outcome = "right"     // status 0, and the draws match the truth
	Untrusted Outcome = "status 3"  // mcl said that the draws cannot be trusted
	Wrong     Outcome = "WRONG"     // status 0, but the draws do not match
	Failed    Outcome = "error"     // any other status, or draws that cannot be read
	TimedOut  Outcome = "time-out"  // the run was stopped at a time limit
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
	worst, detail := 0.0, ""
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
		size := clamp(ess(below, len(draws.Chains)), leastESS, mostESS)
		off := math.Abs(share-q.Below) / standardError(q.Below, size)
		if off > worst {
			worst = off
			detail = fmt.Sprintf("P(%s < %.6g) is %.3f, but %.3f in the draws (%.1f standard errors)",
				q.Name, q.Value, q.Below, share, off)
		}
	}
	if worst > allowedErrors {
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
