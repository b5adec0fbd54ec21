package cli

import (
	"cmp"
	"io"
	"runtime"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/posterior"
)

type predictCommand struct {
	modelFlags
	DrawsFrom string   `required:"" placeholder:"FILE" help:"The draws, as sample --out writes them."`
	New       []string `sep:"none" placeholder:"FILE" help:"Predict these rows, in place of the data's own. May be repeated."`
	Draws     count    `placeholder:"N" help:"Use about N of the draws, evenly spread."`
	Out       string   `short:"o" placeholder:"FILE" help:"Write the predictions for each draw to this file: CSV, unless it ends in .gz or .parquet."`
	Threads   count    `placeholder:"N" help:"Cores to use (default: all). The predictions do not depend on it."`
	Quiet     bool     `short:"q" help:"Show no notes on new rows and labels."`
	settingFlags
	jsonFlag
}

func (*predictCommand) offer() offer { return offerOf("seed", "level") }

func (*predictCommand) Help() string {
	return `Give the data that the draws were made from, too: new rows keep its means, knots and labels. They need
no outcomes, and a new label draws its effect from the prior.

Example:

  mcl predict model.mcl --data table.csv --draws-from draws.csv --new rows.csv`
}

func (p *predictCommand) run(c *console) error {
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
	draws, err := judgeDraws(c, p.DrawsFrom)
	if err != nil {
		return err
	}
	options := mcl.PredictOptions{
		Draws:   int(p.Draws),
		Level:   cmp.Or(p.level(), m.Defaults().Level),
		Threads: cmp.Or(int(p.Threads), m.Defaults().Threads, runtime.GOMAXPROCS(0)),
	}
	for _, name := range p.New {
		options.New = append(options.New, fileSource(name))
	}
	options.Seed = p.seed(c, m)
	post, err := problem.Predict(c.ctx, draws, options)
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
			verdictJSON
			Variables posterior.Summary `json:"variables"`
		}{post.Seed, len(post.Chains), post.Len(), newVerdictJSON(post.Verdict), list(post.Summary())})
	} else {
		err = c.print(post.Summary().String())
	}
	return cmp.Or(err, writeErr)
}
