package cli

import (
	"cmp"
	"errors"
	"io"
	"runtime"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/posterior"
)

type predictCommand struct {
	modelFlags
	DrawsFrom    string     `placeholder:"FILE" help:"The draws, as sample --out writes them. Required, except at the REPL."`
	New          []string   `sep:"none" placeholder:"FILE" help:"Predict these rows, in place of the data's own. May be repeated."`
	Expected     bool       `help:"Give the mean of each outcome in place of a draw."`
	NoReplicates bool       `help:"Leave the outcomes out, and run only the predict block."`
	Over         *predictor `placeholder:"NAME[=LO:HI[:COUNT]]" help:"Give the effect of this predictor, with all else averaged over the data's rows."`
	By           string     `placeholder:"NAME" help:"With --over, average within each group of rows that share this column."`
	Draws        count      `placeholder:"N" help:"Use about N of the draws, evenly spread."`
	Out          string     `short:"o" placeholder:"FILE" help:"Write the predictions for each draw to this file: CSV, unless it ends in .gz or .parquet."`
	Threads      count      `placeholder:"N" help:"Cores to use (default: all). The predictions do not depend on it."`
	Quiet        bool       `short:"q" help:"Show no notes on new rows and labels."`
	settingFlags
	jsonFlag
}

func (*predictCommand) offer() offer { return offerOf("seed", "level") }

func (*predictCommand) Help() string {
	return `Give the data that the draws were made from, too: new rows keep its means, knots and labels. They need
no outcomes, and a new label draws its effect from the prior. A series is carried on by later rows.

Example:

  mcl predict model.mcl --data table.csv --draws-from draws.csv --new rows.csv
  mcl predict model.mcl --draws-from draws.csv --over age=20:80:7 --by sex`
}

// Validate is called by kong.
func (p *predictCommand) Validate() error {
	switch {
	case p.Expected && p.NoReplicates:
		return errors.New("--expected gives the outcomes, and --no-replicates leaves them out: give one")
	case p.Over != nil && (p.New != nil || p.NoReplicates):
		return errors.New("--over averages the outcomes over the data's own rows, so it takes neither --new nor --no-replicates")
	case p.Over == nil && p.By != "":
		return errors.New("--by needs --over")
	}
	return p.settingFlags.Validate()
}

func (p *predictCommand) predict(
	c *console, problem *mcl.Problem, draws *mcl.Posterior, options mcl.PredictOptions,
) (*mcl.Posterior, error) {
	if p.Over == nil {
		return problem.Predict(c.ctx, draws, options)
	}
	sweep, _, err := p.Over.sweep(problem, p.By, 11, false)
	if err != nil {
		return nil, err
	}
	return problem.Effect(c.ctx, draws, sweep, options)
}

func (p *predictCommand) run(c *console) error {
	if p.DrawsFrom == "" && p.held == nil {
		return usagef("missing flags: --draws-from=FILE\nRun %q for usage.", "mcl predict --help")
	}
	m, err := p.compile()
	if err != nil {
		return err
	}
	out, err := c.newOutput(p.Out, append(m.inputs(p.DrawsFrom), p.New...)...)
	if err != nil {
		return err
	}
	problem, err := m.bind(c)
	if err != nil {
		return err
	}
	draws := m.post
	if p.DrawsFrom != "" {
		draws, err = judgeDraws(c, p.DrawsFrom)
		if err != nil {
			return err
		}
	}
	options := mcl.PredictOptions{
		Expected: p.Expected, NoReplicates: p.NoReplicates, Draws: int(p.Draws),
		Level:   cmp.Or(p.level(), m.Defaults().Level),
		Threads: cmp.Or(int(p.Threads), m.Defaults().Threads, runtime.GOMAXPROCS(0)),
	}
	for _, name := range p.New {
		options.New = append(options.New, fileSource(name))
	}
	options.Seed = p.seed(c, m)
	post, err := p.predict(c, problem, draws, options)
	if err != nil {
		return err
	}
	// The file comes first, since a reader that has left standard output ends the process.
	writeErr := out.write(func(w io.Writer) error { return post.WriteCSV(w, options.Threads) })
	if !p.Quiet {
		c.note(post.Notes...)
	}
	c.warn(post.Warnings...)
	if p.JSON {
		err = c.printJSON(struct {
			Seed   uint64 `json:"seed"`
			Chains int    `json:"chains"`
			Draws  int    `json:"draws"`
			diagnostic.Report
			Variables posterior.Summary `json:"variables"`
		}{post.Seed, len(post.Chains), post.Len(), post.Report(), list(post.Summary())})
	} else {
		err = c.print(post.Summary().String())
	}
	return cmp.Or(err, writeErr)
}
