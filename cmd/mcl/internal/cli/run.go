package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl"
)

// runCommand has the flags of both sample and fit. Those that the two share are read as sample's.
type runCommand struct {
	sampleCommand
	searchFlags
	resultFlags
}

func (*runCommand) Help() string {
	return `A method decides, whether a sampler or an optimiser, from --method or the infer block. Without one, a likelihood with no priors is maximised, and anything else is sampled.

Example:

  mcl run model.mcl --data table.csv`
}

// Validate is called by kong.
func (r *runCommand) Validate() error {
	if slices.Contains(mcl.Optimisers(), r.Method) {
		return nil
	}
	if r.Method != "" && !slices.Contains(mcl.Samplers(), r.Method) {
		return usagef("--method must be one of %s, not %q", strings.Join(slices.Concat(mcl.Samplers(), mcl.Optimisers()[1:]), ", "), r.Method)
	}
	return r.samplingFlags.Validate()
}

func (r *runCommand) run(c *console) error {
	if r.splitFlags != (splitFlags{}) {
		return usagef("--by and --shard need mcl sample or mcl fit, so that all parts are treated alike")
	}
	m, err := r.compile()
	if err != nil {
		return err
	}
	out, outErr := c.newOutput(r.Out, m.inputs(r.Init)...)
	path, pathErr := c.newOutput(r.Path, m.inputs(r.Init)...)
	if err := cmp.Or(outErr, pathErr, r.tryReport(c, m.inputs(r.Init))); err != nil {
		return err
	}
	problem, err := m.bind(c)
	if err != nil {
		return err
	}
	plan := problem.Plan(r.Method, r.MAP)
	if !r.Quiet {
		c.say(plain, "", plan.Reason)
	}
	if plan.Fit {
		if r.hasSamplingFlags() {
			c.warn("the sampling flags have no effect on a fit: use mcl sample for draws")
		}
		return r.asFit().fit(c, m, problem, out, path)
	}
	if r.searchFlags != (searchFlags{}) || r.resultFlags != (resultFlags{}) {
		c.warn("the fitting flags have no effect on sampling: use mcl fit for a maximum")
	}
	return r.draw(c, m, problem, out)
}

func (r *runCommand) asFit() *fitCommand {
	return &fitCommand{
		tableFlags:   tableFlags{r.modelFlags, r.Out, r.jsonFlag},
		fittingFlags: fittingFlags{r.seedFlag, &r.Method, r.Step, r.searchFlags, r.Init, r.Threads, r.Quiet},
		resultFlags:  r.resultFlags,
		reportFlag:   r.reportFlag,
	}
}

// hasSamplingFlags reports whether a flag was given that a fit does not share.
func (r *runCommand) hasSamplingFlags() bool {
	shared := samplingFlags{seedFlag: r.seedFlag, Method: r.Method, Step: r.Step, Adjust: true, Init: r.Init, Threads: r.Threads, Quiet: r.Quiet}
	return r.samplingFlags != shared || r.Save != nil || r.Resume || r.Format != "csv"
}
