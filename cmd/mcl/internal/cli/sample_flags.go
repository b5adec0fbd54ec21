package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/infer"
)

// samplingFlags is for commands that sample a posterior. A flag that is not given leaves
// its setting to the model's infer block.
type samplingFlags struct {
	seedFlag
	Method       string   `group:"Sampling" placeholder:"NAME" help:"The sampler: ${samplers} (default: auto)."`
	Chains       count    `group:"Sampling" placeholder:"N" help:"Number of chains (default: 16)."`
	Warmup       count    `group:"Sampling" placeholder:"N" help:"Tuning draws for each chain (default: until the chains have mixed)."`
	Draws        count    `group:"Sampling" placeholder:"N" xor:"length" help:"Draws for each chain (default: until they have converged)."`
	ESS          amount   `group:"Sampling" placeholder:"N" xor:"length" help:"Bulk effective sample size to reach (default: 1000)."`
	MaxTime      duration `group:"Sampling" placeholder:"TIME" help:"Stop after this long, such as 30 (seconds) or 5m."`
	Thin         count    `group:"Sampling" placeholder:"N" help:"Keep every Nth draw."`
	TargetAccept fraction `group:"Sampling" placeholder:"P" help:"Acceptance rate that the step is tuned for."`
	Step         amount   `group:"Sampling" placeholder:"SIZE" help:"Fix the step size, and turn all tuning off."`
	Temperature  amount   `group:"Sampling" placeholder:"T" help:"Sample the density to the power 1/T."`
	Friction     amount   `group:"Sampling" placeholder:"RATE" help:"Friction of baoab and eqn."`
	Adjust       bool     `group:"Sampling" default:"true" help:"Make baoab and eqn exact by a Metropolis test; --adjust=false is the textbook scheme."`
	Regularize   amount   `group:"Sampling" placeholder:"ETA" help:"Weight of the walkers' covariance in eqn."`
	UpdateEvery  count    `group:"Sampling" placeholder:"N" help:"Transitions that each group of eqn makes in its turn."`
	Bound        amount   `group:"Sampling" placeholder:"M" help:"Largest ratio of the densities, for rejection (default: searched for)."`
	Batch        count    `group:"Sampling" placeholder:"N" help:"Rows in each minibatch of sgld."`
	Init         string   `group:"Sampling" placeholder:"FILE" help:"Starting values for some or all parameters, as JSON."`
	Threads      count    `placeholder:"N" help:"Cores to use (default: all). The draws do not depend on it."`
	Quiet        bool     `short:"q" help:"Show no progress, and no verdict unless it is bad."`
}

// Validate is called by kong.
func (f *samplingFlags) Validate() error {
	if f.Method != "" && !slices.Contains(mcl.Samplers(), f.Method) {
		return usagef("--method must be one of %s, not %q", strings.Join(mcl.Samplers(), ", "), f.Method)
	}
	if f.Chains > infer.MaxChains {
		return usagef("--chains: the limit is %d", infer.MaxChains)
	}
	return nil
}

// options returns the flags as the library takes them. It settles the seed.
func (f *samplingFlags) options(c *console, m *modelFile) (mcl.SampleOptions, error) {
	seed, err := f.seed(c, m.Defaults().Seed)
	return mcl.SampleOptions{
		Method: f.Method, Seed: seed, Chains: int(f.Chains), Threads: int(f.Threads),
		Warmup: int(f.Warmup), Draws: int(f.Draws), ESS: float64(f.ESS), Thin: int(f.Thin),
		TargetAccept: float64(f.TargetAccept), Step: float64(f.Step), MaxTime: time.Duration(f.MaxTime),
		Temperature: float64(f.Temperature), Friction: float64(f.Friction), Unadjusted: !f.Adjust,
		Bound: float64(f.Bound), Batch: int(f.Batch),
		Regularize: float64(f.Regularize), UpdateEvery: int(f.UpdateEvery), Init: fileSource(f.Init),
	}, err
}

// savingFlags say what a run keeps, and how.
type savingFlags struct {
	formatFlag
	Save            names    `placeholder:"NAME" help:"Keep only these arrays or elements. Convergence is still judged on all."`
	Resume          bool     `help:"Go on from the checkpoint beside --out, if there is one."`
	CheckpointEvery duration `placeholder:"TIME" help:"Time before the first checkpoint, and the least between two (default: 5s)."`
}

// names are those of a model's values, set apart by spaces or commas.
type names []string

func (n *names) Decode(ctx *kong.DecodeContext) error {
	before := len(*n)
	for next := ctx.Scan.Peek(); next.IsValue(); next = ctx.Scan.Peek() {
		word := next.String()
		if array, _, _ := strings.Cut(word, "["); strings.ContainsAny(array, `./\`) {
			break // it is the model's file
		}
		ctx.Scan.Pop()
		depth := 0
		*n = append(*n, strings.FieldsFunc(word, func(r rune) bool {
			depth += strings.Count(string(r), "[") - strings.Count(string(r), "]")
			return depth == 0 && (r == ',' || r == ' ')
		})...)
	}
	if len(*n) == before {
		return fmt.Errorf("expected the name of a value, but got %q", ctx.Scan.Peek())
	}
	return nil
}
