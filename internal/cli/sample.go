package cli

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/infer"
)

// samplingFlags is for commands that sample a posterior. A flag that is not given leaves
// its setting to the model's infer block.
type samplingFlags struct {
	seedFlag
	Method       string   `group:"Sampling" placeholder:"NAME" help:"The sampler: auto (default), nuts, hmc, baoab, eqn, metropolis, sgld, forward, rejection or importance."`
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

// sample runs the sampler under a progress bar. Its results are those of [mcl.Problem.Sample].
func (f *samplingFlags) sample(c *console, m *modelFile, problem *mcl.Problem) (*mcl.Posterior, error) {
	options, err := f.options(c, m)
	if err != nil {
		return nil, err
	}
	return f.sampleWith(c, problem, options)
}

func (f *samplingFlags) sampleWith(c *console, problem *mcl.Problem, options mcl.SampleOptions) (*mcl.Posterior, error) {
	bar := c.newProgressBar(f.Quiet)
	defer bar.clear()
	options.Progress = func(p mcl.Progress) {
		if p.Warmup {
			bar.show("warming up", p.Draws, p.Planned)
		} else {
			bar.show("sampling", p.Draws, p.Planned)
		}
	}
	return problem.Sample(c.ctx, options)
}

type sampleCommand struct {
	modelFlags
	Out string `short:"o" placeholder:"FILE" help:"Write the draws to this CSV file."`
	savingFlags
	splitFlags
	reportFlag
	jsonFlag
	samplingFlags
}

func (*sampleCommand) Help() string {
	return `Sampling goes on until every saved value has converged, unless --draws fixes its length. Ctrl-C stops it, and keeps the draws so far.

Example:

  mcl sample model.mcl --data table.csv --seed 1 --out draws.csv`
}

func (s *sampleCommand) run(c *console) error {
	m, err := s.compile()
	if err != nil {
		return err
	}
	out, err := c.newOutput(s.Out, m.inputs(s.Init)...)
	if err != nil {
		return err
	}
	if s.JSON && c.stdout == c.stderr {
		return usagef("--json and --out %s cannot share standard output", s.Out)
	}
	if err := s.tryReport(c, s.JSON, m.inputs(s.Init), s.Out); err != nil {
		return err
	}
	if s.By != "" {
		return s.drawGroups(c, m, out)
	}
	problem, err := m.bind(c)
	if err != nil {
		return err
	}
	return s.draw(c, m, problem, out)
}

func (s *sampleCommand) draw(c *console, m *modelFile, problem *mcl.Problem, out *output) error {
	files, err := s.drawsOutput(c, m, out)
	if err != nil {
		return err
	}
	options, checkpoint, err := s.longOptions(c, m, files.first())
	if err != nil {
		return err
	}
	post, outcome := s.sampleWith(c, problem, options)
	if m.post = post; post == nil {
		return checkpoint.close(c, outcome)
	}
	if post.Len() == 0 && out != nil {
		c.warn("the run stopped before its first draw, so " + s.Out + " is not written")
		files = &drawsOutput{}
	}
	written := make(chan error)
	go func() {
		threads := cmp.Or(int(s.Threads), m.Defaults().Threads, runtime.GOMAXPROCS(0))
		written <- files.write(post, threads)
	}()
	text, err := formatPosterior(post, s.JSON)
	writeErr := cmp.Or(<-written, reportPosterior(s.page, post, m.about(problem), outcome))
	if err != nil {
		return err
	}
	// A file that could not be written does not cost the user the summary as well.
	return checkpoint.close(c, c.showPosterior(text, post, cmp.Or(writeErr, outcome), s.Quiet))
}
