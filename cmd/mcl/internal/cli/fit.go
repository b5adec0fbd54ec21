package cli

import (
	"cmp"
	"fmt"
	"io"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/cmd/mcl/internal/formats"
	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/settings"
)

// pathFlag is for commands that can write a search's iterates.
type pathFlag struct {
	Path string `group:"Fitting" placeholder:"FILE" help:"Write each iterate and its loss to this CSV file."`
}

// tableFlags is for commands that print a result and can write a table.
type tableFlags struct {
	modelFlags
	Out string `short:"o" placeholder:"FILE" help:"Write the table of results to this CSV file."`
	jsonFlag
}

// open compiles the model, and tries --out before any work is done.
func (t *tableFlags) open(c *console, init string) (*modelFile, *output, error) {
	m, err := t.compile()
	if err != nil {
		return nil, nil, err
	}
	out, err := c.newOutput(t.Out, m.inputs(init)...)
	return m, out, err
}

// show prints a result, and then its warnings. It returns outcome for the command to end with.
func (t *tableFlags) show(c *console, text fmt.Stringer, object any, v diagnostic.Verdict, outcome error) (err error) {
	if t.JSON {
		err = c.printJSON(object)
	} else {
		err = c.print(text.String())
	}
	return cmp.Or(err, c.verdict(v, outcome))
}

type fitCommand struct {
	tableFlags
	fittingFlags
	pathFlag
	reportFlag
	splitFlags
}

func (*fitCommand) offer() offer { return offerFor(settings.Fitting) }

func (*fitCommand) Help() string {
	return `Priors are left out, unless --map is given. Standard errors come from the exact Hessian, and all is on
the scale that the model is written in.

Example:

  mcl fit model.mcl --data table.csv --profile`
}

func (f *fitCommand) run(c *console) error {
	m, out, err := f.open(c, f.init())
	if err != nil {
		return err
	}
	path, err := c.newOutput(f.Path, m.inputs(f.init())...)
	if err != nil {
		return err
	}
	if err := f.tryReport(c, m.inputs(f.init())); err != nil {
		return err
	}
	if f.splitFlags != (splitFlags{}) {
		return f.fitGroups(c, m, out)
	}
	problem, err := m.bind(c)
	if err != nil {
		return err
	}
	return f.fit(c, m, problem, out, path)
}

func (f *fitCommand) fit(c *console, m *modelFile, problem *mcl.Problem, out, path *output) error {
	options, err := f.options(c, m, false)
	if err != nil {
		return err
	}
	options.Path = path != nil
	fit, outcome := problem.Fit(c.ctx, options)
	if fit == nil {
		return outcome
	}
	m.fit = fit
	state := completenessOf(outcome)
	outcome = cmp.Or(
		out.withKinds(formats.ColumnKinds{"name": formats.Text}).writeTable(state, fit.WriteCSV),
		path.writeTable(state, func(w io.Writer) error { return fit.Path.WriteCSV(w) }),
		reportFit(f.page, fit, m.about(problem), outcome),
		outcome,
	)
	if !f.Quiet {
		c.note(fit.Notes...)
	}
	err = f.show(c, fit, fit, fit.Verdict, outcome)
	if err == nil && !f.Quiet {
		c.say(green, "converged:", counted(fit.Iterations, "iteration")+" by "+fit.Method)
	}
	return err
}
