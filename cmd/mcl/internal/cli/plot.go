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
	Kind  string   `arg:"" enum:"trace,hist,density,rank,autocorr,pairs,intervals,check,band,effect,fit,heat,contour,function,envelope" help:"One of trace, hist, density, rank, autocorr, pairs, intervals, check, band, effect, fit, heat, contour, function and envelope."`
	File  string   `arg:"" help:"A file of draws, or a model, whose name ends in .mcl. For contour, the table from scan. For function, a model or an expression."`
	Names []string `arg:"" optional:"" name:"name" sep:"none" help:"Arrays or single elements (default: the top-level variables, or the outcome)."`
	Out   string   `short:"o" required:"" placeholder:"FILE" help:"The picture to write, ending in .svg, .png or .pdf."`
	drawsFlags

	Prior  bool   `group:"For hist and density" help:"Add the prior, by sampling the model's prior block alone."`
	Exact  string `group:"For hist and density" placeholder:"EXPR" help:"Add a distribution, such as 'beta(3, 9)', or a density in x."`
	MaxLag count  `group:"For autocorr" placeholder:"N" help:"The largest lag."`
	predictionFlags
	fittedFlags
	Bound amount `group:"For envelope" placeholder:"M" help:"The bound on the ratio of the densities (default: the sampler's)."`
	Path  string `group:"For contour" placeholder:"FILE" help:"Add an optimiser's path, from fit --path."`
	Curve string `group:"For contour" placeholder:"FILE" help:"Add a level curve, from surf --out."`

	LogX   bool   `group:"Axes" name:"log-x" help:"Make the horizontal axis logarithmic."`
	LogY   bool   `group:"Axes" name:"log-y" help:"Make the vertical axis logarithmic."`
	XLabel string `group:"Axes" name:"x-label" placeholder:"TEXT" help:"The label of the horizontal axis."`
	YLabel string `group:"Axes" name:"y-label" placeholder:"TEXT" help:"The label of the vertical axis."`
	YRange *span  `group:"Axes" name:"y-range" placeholder:"LO:HI" help:"The range of the vertical axis."`

	Title   string `group:"Layout" placeholder:"TEXT" help:"A title above the figure."`
	Width   amount `group:"Layout" placeholder:"INCHES" help:"The figure's width."`
	Height  amount `group:"Layout" placeholder:"INCHES" help:"The figure's height."`
	Columns count  `group:"Layout" placeholder:"N" help:"Panels in each row."`
}

func (*plotCommand) Help() string {
	return `A model without --draws-from is sampled first. check, band, effect, fit, heat and envelope need a model,
and so does --prior.

Example:

  mcl plot trace draws.csv mu 'theta[1]' --out trace.svg
  mcl plot density model.mcl --prior --out density.pdf
  mcl plot band model.mcl y --over x=0:10:50 --out band.png
  mcl plot effect model.mcl --over age --by sex --out effect.svg
  mcl plot fit model.mcl --over x --errors y_error --out fit.pdf
  mcl plot function 'sin(x) / x' --over x=-20:20 --out sinc.svg
  mcl plot contour grid.csv --path path.csv --out contour.svg`
}

// is reports whether the plot is of one of some kinds, with spaces between them.
func (p *plotCommand) is(kinds string) bool { return slices.Contains(strings.Fields(kinds), p.Kind) }

// Validate is called by kong.
func (p *plotCommand) Validate() error {
	const continuous = "trace hist density pairs check band effect fit heat contour function envelope"
	for _, rule := range []struct {
		given       bool
		flag, kinds string
	}{
		{p.Prior, "--prior", "hist density"},
		{p.Exact != "", "--exact", "hist density"},
		{p.MaxLag != 0, "--max-lag", "autocorr"},
		{p.Over != nil, "--over", "band effect fit heat function"},
		{p.By != "", "--by", "effect"},
		{p.New != nil, "--new", "band heat"},
		{p.Observed != "", "--observed", "band effect fit heat"},
		{p.Errors != "", "--errors", "band fit"},
		{p.XErrors != "", "--x-errors", "band fit"},
		{p.Maximum, "--maximum", "check effect fit function"},
		{p.Bound != 0, "--bound", "envelope"},
		{p.Path != "", "--path", "contour"},
		{p.Curve != "", "--curve", "contour"},
		{p.level() != 0, "--level", "pairs intervals check band effect fit contour function"},
		{p.LogX, "--log-x", continuous + " intervals"},
		{p.LogY, "--log-y", continuous},
	} {
		if rule.given && p.Kind != "" && !p.is(rule.kinds) {
			return fmt.Errorf("%s is for %s, not %s", rule.flag, strings.ReplaceAll(rule.kinds, " ", ", "), p.Kind)
		}
	}
	for _, side := range []amount{p.Width, p.Height} {
		if length := vg.Length(side) * vg.Inch; side != 0 && (length < plot.MinSide || length > plot.MaxSide) {
			return fmt.Errorf("--width and --height are in inches, from %g to %g", plot.MinSide/vg.Inch,
				plot.MaxSide/vg.Inch)
		}
	}
	switch {
	case p.File == "": // kong has more to say
	case (p.is("check band effect fit heat envelope") || p.Prior) && !isModel(p.File):
		return fmt.Errorf("this plot needs a model, whose name ends in .mcl: give the model, and --draws-from %s",
			p.File)
	case p.Kind == "contour" && isModel(p.File):
		return errors.New("contour draws the table that mcl scan --out writes, not a model")
	case p.is("check band effect fit heat") && len(p.Names) > 1:
		return fmt.Errorf("%s draws one variable", p.Kind)
	case p.is("band effect fit") && len(p.Over) != 1:
		return fmt.Errorf("%s needs --over once, to name its predictor", p.Kind)
	case p.Kind == "heat" && len(p.Over) != 2:
		return errors.New("heat needs --over twice, to name its predictors")
	case p.Kind == "function" && (len(p.Over) != 1 || !p.Over[0].hasRange):
		return errors.New("function needs --over once, with its variable and range, as in --over x=0:10")
	case p.Kind == "function" && isModel(p.File) && p.Names == nil:
		return errors.New("function needs an expression after the model")
	case p.Kind == "envelope" && (p.Names != nil || p.DrawsFrom != ""):
		return errors.New("envelope takes a model alone, without names or draws")
	case p.Kind == "pairs" && (p.XLabel+p.YLabel != "" || p.YRange != nil):
		return errors.New("the axes of pairs are its variables, so they take no labels or range")
	case p.Maximum && p.DrawsFrom != "":
		return errors.New("--maximum and --draws-from both say what to draw: give one")
	}
	return nil
}

// options returns those of the flags.
func (p *plotCommand) options(m *modelFile) plot.Options {
	o := plot.Options{Level: p.level(), LogX: p.LogX, LogY: p.LogY, MaxLag: int(p.MaxLag)}
	if m != nil {
		o.Level = cmp.Or(o.Level, m.Defaults().Level)
	}
	for _, x := range p.Over {
		if x.isDate || m != nil && m.originOf(x.Name).isDate {
			o.Dates = append(o.Dates, x.Name)
		}
	}
	return o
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
	figure.Title, figure.XLabel, figure.YLabel = p.Title, p.XLabel, p.YLabel
	figure.YRange = (*plot.Range)(p.YRange)
	figure.Width = cmp.Or(vg.Length(p.Width)*vg.Inch, figure.Width)
	figure.Height = cmp.Or(vg.Length(p.Height)*vg.Inch, figure.Height)
	return cmp.Or(out.write(func(w io.Writer) error { return figure.Write(w, format) }), verdict)
}

// figure also returns the verdict on draws that it had to make itself.
func (p *plotCommand) figure(c *console, m *modelFile) (figure *plot.Figure, verdict, err error) {
	switch p.Kind {
	case "contour":
		figure, err = p.contour()
		return figure, nil, err
	case "envelope":
		figure, err = p.envelope(c, m)
		return figure, nil, err
	case "function":
		return p.function(c, m)
	case "check", "effect", "fit":
		r, verdict, err := p.infer(c, m)
		if err == nil {
			figure, err = p.ofInference(c, m, r)
		}
		return figure, verdict, err
	}
	post, verdict, err := p.draws(c, m)
	switch {
	case err != nil:
	case p.is("band heat"):
		figure, err = p.prediction(c, m, post)
	default:
		figure, err = p.ofDraws(c, m, post.Draws)
	}
	return figure, verdict, err
}

func (p *plotCommand) ofInference(c *console, m *modelFile, r inference) (*plot.Figure, error) {
	switch p.Kind {
	case "check":
		return p.check(c, m, r)
	case "effect":
		return p.effect(c, m, r)
	}
	return p.fitted(c, m, r)
}

// draws judges saved draws only if it is to predict from them, since that takes longer than drawing.
func (p *plotCommand) draws(c *console, m *modelFile) (post *mcl.Posterior, verdict, err error) {
	saved := m == nil || p.DrawsFrom != ""
	if saved && !p.is("check band effect fit heat function") {
		draws, err := readDraws(c.ctx, cmp.Or(p.DrawsFrom, p.File))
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
	o := p.options(m)
	plain := map[string]func(*posterior.Draws, ...string) (*plot.Figure, error){
		"trace": o.Trace, "rank": plot.Ranks, "autocorr": o.Autocorrelation,
		"pairs": o.Pairs, "intervals": o.Intervals,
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
