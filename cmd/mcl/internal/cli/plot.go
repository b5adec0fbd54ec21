package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/plot"
	"github.com/mcl-lang/mcl/posterior"
)

type plotCommand struct {
	Kind  string   `arg:"" enum:"trace,hist,density,rank,autocorr,pairs,intervals,check,band,heat,contour" help:"One of trace, hist, density, rank, autocorr, pairs, intervals, check, band, heat and contour."`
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

func (p *plotCommand) predicts() bool {
	return p.Kind == "check" || p.Kind == "band" || p.Kind == "heat"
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
			return fmt.Errorf("--width and --height are in inches, from %g to %g", plot.MinSide/vg.Inch,
				plot.MaxSide/vg.Inch)
		}
	}
	switch predicts := p.predicts(); {
	case p.File == "": // kong has more to say
	case (predicts || p.Prior) && !isModel(p.File):
		return fmt.Errorf("this plot needs a model, whose name ends in .mcl: give the model, and --draws-from %s",
			p.File)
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
	m, out, err := p.open(c, p.File, p.Out, append([]string{p.Path, p.Curve}, p.New...)...)
	if err != nil {
		return err
	}
	figure, verdict, err := p.figure(c, m)
	if err != nil {
		return err
	}
	figure.Reflow(int(p.Columns))
	figure.Title = p.Title
	figure.Width = cmp.Or(vg.Length(p.Width)*vg.Inch, figure.Width)
	figure.Height = cmp.Or(vg.Length(p.Height)*vg.Inch, figure.Height)
	return cmp.Or(out.write(func(w io.Writer) error { return figure.Write(w, format) }), verdict)
}

// figure also returns the verdict on draws that it had to make itself.
func (p *plotCommand) figure(c *console, m *modelFile) (figure *plot.Figure, verdict, err error) {
	if p.Kind == "contour" {
		figure, err = p.contour()
		return figure, nil, err
	}
	post, verdict, err := p.draws(c, m)
	switch {
	case err != nil:
	case p.Kind == "check":
		figure, err = p.check(c, m, post)
	case p.predicts():
		figure, err = p.prediction(c, m, post)
	default:
		figure, err = p.ofDraws(c, m, post.Draws)
	}
	return figure, verdict, err
}

// draws judges saved draws only if it is to predict from them, since that takes longer than drawing.
func (p *plotCommand) draws(c *console, m *modelFile) (post *mcl.Posterior, verdict, err error) {
	saved := m == nil || p.DrawsFrom != ""
	if saved && !p.predicts() {
		draws, err := readDraws(cmp.Or(p.DrawsFrom, p.File))
		if err == nil && m != nil {
			var found diagnostic.List
			found, err = m.problem.CheckDraws(draws)
			c.warn(found.Messages()...)
		}
		return &mcl.Posterior{Draws: draws}, nil, err
	}
	post, outcome := p.posterior(c, p.File, m)
	switch {
	case post == nil || outcome != nil && !errors.Is(outcome, mcl.ErrUntrusted):
		return nil, nil, outcome
	case saved:
		return post, nil, nil
	}
	return post, c.verdict(post.Verdict, outcome), nil
}

func (p *plotCommand) ofDraws(c *console, m *modelFile, draws *posterior.Draws) (figure *plot.Figure, err error) {
	plain := map[string]func(*posterior.Draws, ...string) (*plot.Figure, error){
		"trace": plot.Trace, "rank": plot.Ranks, "autocorr": plot.Autocorrelation,
		"pairs": plot.Pairs, "intervals": plot.Intervals,
	}
	if draw, ok := plain[p.Kind]; ok {
		figure, err = draw(draws, p.Names...)
	} else {
		figure, err = p.marginals(c, m, draws)
	}
	all := len(draws.Schema().Elements())
	if err == nil && len(p.Names) == 0 && figure.Variables() < all {
		c.note(fmt.Sprintf("%d of the %d variables are drawn; name any others after the file",
			figure.Variables(), all))
	}
	return figure, err
}
