package cli

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/plot"
	"github.com/mcl-lang/mcl/posterior"
)

type plotCommand struct {
	Kind  string   `arg:"" enum:"trace,hist,density,rank,autocorr,pairs,intervals,check,band,heat,contour" help:"One of ${enum}."`
	File  string   `arg:"" help:"A file of draws, or a model, whose name ends in .mcl. For contour, the table from scan."`
	Names []string `arg:"" optional:"" name:"name" sep:"none" help:"Arrays or single elements (default: the top-level variables, or the outcome)."`
	Out   string   `short:"o" required:"" placeholder:"FILE" help:"The picture to write, ending in .svg, .png or .pdf."`
	drawsFlags

	Prior bool   `group:"For hist and density" help:"Add the prior, by sampling the model's prior block alone."`
	Exact string `group:"For hist and density" placeholder:"EXPR" help:"Add a distribution, such as 'beta(3, 9)', or a density in x."`
	predictionFlags
	Path  string `group:"For contour" placeholder:"FILE" help:"Add an optimiser's path, from fit --path."`
	Curve string `group:"For contour" placeholder:"FILE" help:"Add a level curve, from surf --out."`

	Title   string `group:"Layout" placeholder:"TEXT" help:"A title above the figure."`
	Width   amount `group:"Layout" placeholder:"INCHES" help:"The figure's width."`
	Height  amount `group:"Layout" placeholder:"INCHES" help:"The figure's height."`
	Columns count  `group:"Layout" placeholder:"N" help:"Panels in each row."`
}

func (*plotCommand) Help() string {
	return `A model without --draws-from is sampled first. check, band and heat need a model, and so does --prior.

Example:

  mcl plot trace draws.csv mu 'theta[1]' --out trace.svg
  mcl plot density model.mcl --prior --out density.pdf
  mcl plot band model.mcl y --over x=0:10:50 --out band.png
  mcl plot contour grid.csv --path path.csv --out contour.svg`
}

// Validate is called by kong.
func (p *plotCommand) Validate() error {
	for _, rule := range []struct {
		given       bool
		flags, only string
	}{
		{p.Prior || p.Exact != "", "--prior and --exact", "hist and density"},
		{p.Over != nil || p.New != nil || p.Observed != "", "--over, --new and --observed", "band and heat"},
		{p.Path != "" || p.Curve != "", "--path and --curve", "contour"},
	} {
		if rule.given && p.Kind != "" && !slices.Contains(strings.Fields(rule.only), p.Kind) {
			return fmt.Errorf("%s are for %s, not %s", rule.flags, rule.only, p.Kind)
		}
	}
	for _, side := range []amount{p.Width, p.Height} {
		if length := vg.Length(side) * vg.Inch; side != 0 && (length < plot.MinSide || length > plot.MaxSide) {
			return fmt.Errorf("--width and --height are in inches, from %g to %g", plot.MinSide/vg.Inch, plot.MaxSide/vg.Inch)
		}
	}
	switch predicts := p.Kind == "check" || p.Kind == "band" || p.Kind == "heat"; {
	case p.File == "": // kong has more to say
	case (predicts || p.Prior) && !isModel(p.File):
		return fmt.Errorf("this plot needs a model, whose name ends in .mcl: give the model, and --draws-from %s", p.File)
	case p.Kind == "contour" && isModel(p.File):
		return errors.New("contour draws the table that mcl scan --out writes, not a model")
	case predicts && len(p.Names) > 1:
		return fmt.Errorf("%s draws one variable", p.Kind)
	case p.Kind == "band" && len(p.Over) != 1:
		return errors.New("band needs --over once, to name its predictor")
	case p.Kind == "heat" && len(p.Over) != 2:
		return errors.New("heat needs --over twice, to name its predictors")
	}
	return nil
}

func (p *plotCommand) run(c *console) error {
	format, err := plot.FormatOf(p.Out)
	if err != nil {
		return usagef("--out %w", err)
	}
	m, problem, out, err := p.open(c, p.File, p.Out, append([]string{p.Path, p.Curve}, p.New...)...)
	if err != nil {
		return err
	}
	figure, verdict, err := p.figure(c, m, problem)
	if err != nil {
		return err
	}
	figure.Reflow(int(p.Columns))
	figure.Title = p.Title
	figure.Width, figure.Height = cmp.Or(vg.Length(p.Width)*vg.Inch, figure.Width), cmp.Or(vg.Length(p.Height)*vg.Inch, figure.Height)
	return cmp.Or(out.write(func(w io.Writer) error { return figure.Write(w, format) }), verdict)
}

// figure also returns the verdict on draws that it had to make itself.
func (p *plotCommand) figure(c *console, m *modelFile, problem *mcl.Problem) (figure *plot.Figure, verdict, err error) {
	if p.Kind == "contour" {
		figure, err = p.contour()
		return figure, nil, err
	}
	post, outcome := p.posterior(c, p.File, m, problem)
	if outcome != nil && (post == nil || !errors.Is(outcome, mcl.ErrUntrusted)) {
		return nil, nil, outcome
	}
	if m != nil && p.DrawsFrom == "" {
		c.warn(post.Warnings...)
		verdict = withFaults(outcome, post.Faults)
	}
	switch p.Kind {
	case "check":
		figure, err = p.check(c, m, problem, post)
	case "band", "heat":
		figure, err = p.prediction(c, m, problem, post)
	case "hist", "density":
		figure, err = p.marginals(c, m, post.Draws)
	default:
		figure, err = map[string]func(*posterior.Draws, ...string) (*plot.Figure, error){
			"trace": plot.Trace, "rank": plot.Ranks, "autocorr": plot.Autocorrelation, "pairs": plot.Pairs, "intervals": plot.Intervals,
		}[p.Kind](post.Draws, p.Names...)
	}
	if err == nil && len(p.Names) == 0 && !slices.Contains([]string{"check", "band", "heat"}, p.Kind) && figure.Variables() < len(post.Summary()) {
		c.say(plain, "note:", fmt.Sprintf("%d of the %d variables are drawn; name any others after the file", figure.Variables(), len(post.Summary())))
	}
	return figure, verdict, err
}

func (p *plotCommand) marginals(c *console, m *modelFile, draws *posterior.Draws) (_ *plot.Figure, err error) {
	var against plot.Against
	if p.Prior {
		if against.Prior, err = p.priorDraws(c, m); err != nil {
			return nil, fmt.Errorf("cannot sample the prior: %w", err)
		}
	}
	if p.Exact != "" {
		against.Exact = func(x []float64) ([]float64, error) { return exactDensity(c, p.Exact, x) }
	}
	if p.Kind == "hist" {
		return plot.Histogram(draws, against, p.Names...)
	}
	return plot.Density(draws, against, p.Names...)
}

func (p *plotCommand) priorDraws(c *console, m *modelFile) (*posterior.Draws, error) {
	if err := p.settleSeed(c, m); err != nil {
		return nil, err
	}
	problem, err := m.Prior().Bind(c.ctx, m.sources()...)
	if err != nil {
		return nil, err
	}
	// Little of a wide prior falls where the posterior is, so it takes many draws.
	prior, err := problem.Sample(c.ctx, mcl.SampleOptions{Seed: *p.Seed, Draws: 1000})
	if prior == nil || errors.Is(err, c.ctx.Err()) && err != nil {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("it may be flat or improper. %s", strings.Join(prior.Faults, " "))
	}
	return prior.Draws, nil
}

// exactDensity evaluates a distribution, or an expression in x, at each x.
func exactDensity(c *console, expression string, x []float64) ([]float64, error) {
	given := "x = " + formatArray(mcl.Array{Shape: []int{len(x)}, Values: x}, 0) + "\n"
	y, err := mcl.Eval(c.ctx, given+"pdf("+expression+", x)", 1)
	if err != nil {
		y, err = mcl.Eval(c.ctx, given+expression, 1)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("--exact: %w", err)
	case y != nil && len(y.Values) == 1:
		return slices.Repeat(y.Values, len(x)), nil
	case y == nil || len(y.Values) != len(x):
		return nil, usagef("--exact must be a distribution, or give one number for each x")
	}
	return y.Values, nil
}

func (p *plotCommand) contour() (*plot.Figure, error) {
	scan, scanErr := readTable(p.File)
	path, pathErr := readTable(p.Path)
	curve, curveErr := readTable(p.Curve)
	if err := cmp.Or(scanErr, pathErr, curveErr); err != nil {
		return nil, err
	}
	return plot.Contour(scan, plot.Overlay{Path: path, Curve: curve}, p.Names...)
}

// readTable reads what [mcl.Table.WriteCSV] wrote. For an empty name it returns nil.
func readTable(name string) (*mcl.Table, error) {
	if name == "" {
		return nil, nil
	}
	file, err := userFiles{}.Open(name)
	if err != nil {
		return nil, err
	}
	defer closeInput(file)
	records, err := csv.NewReader(io.LimitReader(file, 1<<30)).ReadAll()
	if err != nil || len(records) < 2 {
		return nil, readError(name, cmp.Or(err, errors.New("it has no rows")))
	}
	t := &mcl.Table{Columns: records[0]}
	for i, record := range records[1:] {
		row := make([]float64, len(record))
		for j, cell := range record {
			if row[j], err = strconv.ParseFloat(cell, 64); err != nil {
				return nil, fmt.Errorf("%s, row %d: %q is not a number", name, i+1, cell)
			}
		}
		t.Rows = append(t.Rows, row)
	}
	return t, nil
}
