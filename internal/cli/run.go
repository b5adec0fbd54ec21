package cli

import (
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
	f := fitCommand{
		tableFlags{r.modelFlags, r.Out, r.jsonFlag},
		fittingFlags{r.seedFlag, &r.Method, r.Step, r.searchFlags, r.Init, r.Threads, r.Quiet},
		r.resultFlags, r.reportFlag, splitFlags{},
	}
	if r.splitFlags != (splitFlags{}) {
		return usagef("--by and --shard need mcl sample or mcl fit, so that all parts are treated alike")
	}
	m, err := r.compile()
	if err != nil {
		return err
	}
	files, err := f.outputs(c, m, r.Init, r.Path)
	if err != nil {
		return err
	}
	if err := r.tryReport(c, r.JSON, m.inputs(r.Init), r.Out, r.Path); err != nil {
		return err
	}
	f.page = r.page
	problem, err := m.bind(c)
	if err != nil {
		return err
	}
	plan := problem.Plan(r.Method, r.MAP)
	if !r.Quiet {
		c.say(plain, "", plan.Reason)
	}
	if plan.Fit {
		if r.Save != nil || r.Resume || r.Format != "csv" ||
			r.samplingFlags != (samplingFlags{seedFlag: r.seedFlag, Method: r.Method, Step: r.Step, Adjust: true, Init: r.Init, Threads: r.Threads, Quiet: r.Quiet}) {
			c.warn("the sampling flags have no effect on a fit: use mcl sample for draws")
		}
		return f.fit(c, m, problem, files[0], files[1])
	}
	if r.searchFlags != (searchFlags{}) || r.resultFlags != (resultFlags{}) {
		c.warn("the fitting flags have no effect on sampling: use mcl fit for a maximum")
	}
	return r.draw(c, m, problem, files[0])
}
