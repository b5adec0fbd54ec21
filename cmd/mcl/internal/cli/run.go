package cli

import (
	"cmp"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/internal/settings"
)

// runCommand has the flags of both sample and fit.
type runCommand struct {
	sampleCommand
	pathFlag
}

func (*runCommand) offer() offer { return offerFor(settings.Sampling, settings.Fitting) }

func (*runCommand) Help() string {
	return `A method decides, whether a sampler or an optimiser, from --method or the infer block. Without one, a
likelihood with no priors is maximised, and anything else is sampled.

Example:

  mcl run model.mcl --data table.csv`
}

func (r *runCommand) run(c *console) error {
	if r.splitFlags != (splitFlags{}) {
		return usagef("--by and --shard need mcl sample or mcl fit, so that all parts are treated alike")
	}
	m, err := r.compile()
	if err != nil {
		return err
	}
	out, outErr := c.newOutput(r.Out, m.inputs(r.init())...)
	path, pathErr := c.newOutput(r.Path, m.inputs(r.init())...)
	if err := cmp.Or(outErr, pathErr, r.tryReport(c, m.inputs(r.init()))); err != nil {
		return err
	}
	problem, err := m.bind(c)
	if err != nil {
		return err
	}
	plan := r.plan(problem)
	if !r.Quiet {
		c.say(plain, "", plan.Reason)
	}
	if plan.Fit {
		if err := r.checkForFit(); err != nil {
			return err
		}
		return r.asFit().fit(c, m, problem, out, path)
	}
	if err := r.checkForSampling(); err != nil {
		return err
	}
	options, err := m.ResolveSample(r.sampleOptions())
	if err != nil {
		return err
	}
	return r.draw(c, m, problem, options, out)
}

func (r *runCommand) checkForFit() error {
	if r.Save != nil || r.Resume || r.CheckpointEvery > 0 || r.Format != "csv" {
		return usagef("--save, --resume, --checkpoint-every and --format are for sampling, not for fitting")
	}
	return r.given.CheckTask(settings.Fitting)
}

func (r *runCommand) checkForSampling() error {
	if r.Path != "" {
		return usagef("--path is for fitting, not for sampling")
	}
	return r.given.CheckTask(settings.Sampling)
}

func (r *runCommand) asFit() *fitCommand {
	return &fitCommand{
		tableFlags:   tableFlags{r.modelFlags, r.Out, r.jsonFlag},
		fittingFlags: fittingFlags{r.settingFlags, r.Quiet},
		pathFlag:     r.pathFlag,
		reportFlag:   r.reportFlag,
	}
}

// plan chooses between fitting and sampling under the flags.
func (f *settingFlags) plan(problem *mcl.Problem) mcl.Plan {
	o := f.fitOptions()
	if f.given["evidence"] == "true" && o.Method == "" && !o.MAP {
		return mcl.Plan{Reason: "sampling, as evidence is set"}
	}
	return problem.Plan(o.Method, o.MAP, o.Override...)
}
