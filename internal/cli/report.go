package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/report"
)

// reportFlag is for commands whose result can be a page too.
type reportFlag struct {
	Report string `placeholder:"FILE" help:"Write the verdict, the table and plots to this HTML file."`
	page   *output
}

// tryReport makes sure, before the work starts, that the page can be written and is none of the inputs and tables.
func (r *reportFlag) tryReport(c *console, asJSON bool, inputs []string, tables ...string) (err error) {
	if r.Report != "" && slices.ContainsFunc(tables, func(name string) bool { return filepath.Clean(name) == filepath.Clean(r.Report) }) {
		return usagef("%s cannot hold both a table and the report", r.Report)
	}
	if r.page, err = c.newOutput(r.Report, inputs...); err == nil && r.page != nil && asJSON && c.stdout == c.stderr {
		return usagef("--json and --report %s cannot share standard output", r.Report)
	}
	return err
}

// about describes a model for its report.
func (m *modelFile) about(problem *mcl.Problem) report.About {
	return report.About{Title: filepath.Base(m.name), Source: m.source, Notes: problem.Notes()}
}

// reportPosterior writes the page, if there is to be one, unless outcome says that the user will not wait.
func reportPosterior(page *output, post *mcl.Posterior, about report.About, outcome error) error {
	if errors.Is(outcome, context.Canceled) || post.Len() == 0 {
		return nil
	}
	return page.write(func(w io.Writer) error { return report.Posterior(w, post, about) })
}

// drawsFlags is for commands that take saved draws, or a model, or both.
type drawsFlags struct {
	DrawsFrom string `placeholder:"FILE" help:"Saved draws of the model (default: sample it now)."`
	dataFlags
	seedFlag
}

func isModel(file string) bool { return strings.EqualFold(filepath.Ext(file), ".mcl") }

// open compiles and binds the file if it is a model, and tries the output. For a file of draws the model is nil.
func (f *drawsFlags) open(c *console, file, outName string, inputs ...string) (m *modelFile, problem *mcl.Problem, out *output, err error) {
	if !isModel(file) {
		if f.DrawsFrom != "" || len(f.Data)+len(f.Set) > 0 {
			return nil, nil, nil, usagef("--draws-from, --data and --set need a model, but %s does not end in .mcl", file)
		}
		out, err = c.newOutput(outName, append(inputs, file)...)
		return nil, nil, out, err
	}
	if m, err = f.compileFile(file); err != nil {
		return nil, nil, nil, err
	}
	if out, err = c.newOutput(outName, m.inputs(append(inputs, f.DrawsFrom)...)...); err != nil {
		return nil, nil, nil, err
	}
	problem, err = m.bind(c)
	return m, problem, out, err
}

// posterior reads the draws, or else samples the model. Its results are those of [mcl.Problem.Sample].
func (f *drawsFlags) posterior(c *console, file string, m *modelFile, problem *mcl.Problem) (*mcl.Posterior, error) {
	if m != nil && f.DrawsFrom == "" {
		if m.post != nil && len(m.post.Faults) > 0 {
			return m.post, mcl.ErrUntrusted
		} else if m.post != nil {
			return m.post, nil
		}
		if err := f.settleSeed(c, m); err != nil {
			return nil, err
		}
		return (&samplingFlags{seedFlag: f.seedFlag, Adjust: true}).sample(c, m, problem)
	}
	draws, err := readDraws(cmp.Or(f.DrawsFrom, file))
	if err != nil {
		return nil, err
	}
	return mcl.Summarize(c.ctx, draws)
}

// settleSeed chooses one seed for all of a command's steps.
func (f *drawsFlags) settleSeed(c *console, m *modelFile) error {
	seed, err := f.seed(c, m.Defaults().Seed)
	f.Seed = &seed
	return err
}

type reportCommand struct {
	File string `arg:"" help:"A model, whose name ends in .mcl, or a file of draws."`
	Out  string `short:"o" required:"" placeholder:"FILE" help:"The HTML file to write."`
	drawsFlags
}

func (*reportCommand) Help() string {
	return `The page has the verdict, the model, the table and the plots that matter, and needs no network. A model without --draws-from is sampled or fitted, as by run.

Example:

  mcl report model.mcl --draws-from draws.csv --out report.html`
}

func (r *reportCommand) run(c *console) error {
	m, problem, page, err := r.open(c, r.File, r.Out)
	if err != nil {
		return err
	}
	about := report.About{Title: filepath.Base(r.File)}
	if m != nil {
		if about = m.about(problem); r.DrawsFrom == "" && m.post == nil && problem.Plan("", false).Fit {
			return r.fit(c, m, problem, page)
		}
	}
	post, outcome := r.posterior(c, r.File, m, problem)
	if post == nil {
		return outcome
	}
	return cmp.Or(reportPosterior(page, post, about, outcome), withFaults(outcome, post.Faults))
}

func (r *reportCommand) fit(c *console, m *modelFile, problem *mcl.Problem, page *output) error {
	options, err := (&fittingFlags{seedFlag: r.seedFlag}).options(c, m, false)
	if err != nil {
		return err
	}
	fit, outcome := problem.Fit(c.ctx, options)
	if fit == nil {
		return outcome
	}
	return cmp.Or(reportFit(page, fit, m.about(problem)), withFaults(outcome, fit.Faults))
}

func reportFit(page *output, fit *mcl.Fit, about report.About) error {
	return page.write(func(w io.Writer) error { return report.Fit(w, fit, about) })
}
