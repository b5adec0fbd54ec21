package cli

import (
	"cmp"
	"io"
	"path/filepath"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/cmd/mcl/internal/formats"
	"github.com/mcl-lang/mcl/report"
)

// reportFlag is for commands whose result can be a page too.
type reportFlag struct {
	Report string `placeholder:"FILE" help:"Write the verdict, the table and plots to this HTML file."`
	page   *output
}

// tryReport makes sure, before the work starts, that the page can be written and is none of the inputs.
func (r *reportFlag) tryReport(c *console, inputs []string) (err error) {
	if err := checkPageName(r.Report); err != nil {
		return err
	}
	r.page, err = c.newOutput(r.Report, inputs...)
	return err
}

func checkPageName(name string) error {
	if formats.IsParquet(name) {
		return usagef("a report is an HTML page, so its name cannot end in .parquet")
	}
	return nil
}

// about describes a model for its report.
func (m *modelFile) about(problem *mcl.Problem) report.About {
	return report.About{Title: filepath.Base(m.name), Source: m.source, Notes: problem.Notes(), Problem: problem}
}

// reportPosterior writes the page, if there is to be one, unless outcome says that the user will not wait.
func reportPosterior(page *output, post *mcl.Posterior, about report.About, outcome error) error {
	if completenessOf(outcome) == fragment || post.Len() == 0 {
		return nil
	}
	return page.write(func(w io.Writer) error { return report.PosteriorContext(page.console.ctx, w, post, about) })
}

type reportCommand struct {
	File string `arg:"" help:"A model, whose name ends in .mcl, or a file of draws."`
	Out  string `short:"o" required:"" placeholder:"FILE" help:"The HTML file to write."`
	drawsFlags
}

func (*reportCommand) Help() string {
	return `The page has the verdict, the model, the table and the plots that matter, and needs no network. A model
without --draws-from is sampled or fitted, as by run.

Example:

  mcl report model.mcl --draws-from draws.csv --out report.html`
}

func (r *reportCommand) run(c *console) error {
	if err := checkPageName(r.Out); err != nil {
		return err
	}
	m, page, err := r.open(c, r.File, r.Out)
	if err != nil {
		return err
	}
	about := report.About{Title: filepath.Base(r.File)}
	if m != nil {
		about = m.about(m.problem)
	}
	if m != nil && r.callsForFit(m) {
		if m.fit != nil && r.level() != 0 && r.level() != m.fit.Level {
			return usagef("the level of a fit is set when it is made: type fit --level %g first", r.level())
		}
		fit, outcome := r.fit(c, m)
		if fit == nil {
			return outcome
		}
		return cmp.Or(reportFit(page, fit, about, outcome), withFaults(outcome, fit.Faults))
	}
	post, outcome := r.posterior(c, r.File, m)
	if post == nil {
		return outcome
	}
	if r.DrawsFrom != "" {
		found, err := m.problem.CheckDraws(post.Draws)
		if err != nil {
			return err
		}
		c.warn(found.Messages()...)
		post.Diagnose(found...)
	}
	return cmp.Or(reportPosterior(page, post, about, outcome), withFaults(outcome, post.Faults))
}

// callsForFit reports whether the model has just been fitted, or has no draws and is one that run would fit.
func (f *drawsFlags) callsForFit(m *modelFile) bool {
	return f.DrawsFrom == "" && (m.fit != nil || m.post == nil && f.plan(m.problem).Fit)
}

// fit fits the model with its own settings, unless that is done. Its results are those of [mcl.Problem.Fit].
func (f *drawsFlags) fit(c *console, m *modelFile) (*mcl.Fit, error) {
	switch {
	case m.fit == nil:
	case len(m.fit.Faults) > 0:
		return m.fit, mcl.ErrUntrusted
	default:
		return m.fit, nil
	}
	options, err := (&fittingFlags{settingFlags: f.settingFlags}).options(c, m, false)
	if err != nil {
		return nil, err
	}
	return m.problem.Fit(c.ctx, options)
}

// reportFit is reportPosterior for a fit.
func reportFit(page *output, fit *mcl.Fit, about report.About, outcome error) error {
	if completenessOf(outcome) == fragment {
		return nil
	}
	return page.write(func(w io.Writer) error { return report.FitContext(page.console.ctx, w, fit, about) })
}
