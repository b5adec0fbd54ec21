package cli

import (
	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/posterior"
)

type summaryCommand struct {
	Files []string `arg:"" name:"file" help:"Files of draws, as sample --out writes them."`
	jsonFlag
	Quiet bool `short:"q" help:"Show no verdict unless it is bad."`
}

func (*summaryCommand) Help() string {
	return `Several files are merged as further chains. They must have the same columns and the same length.

Example:

  mcl summary monday.csv tuesday.csv`
}

func (s *summaryCommand) run(c *console) (err error) {
	parts := make([]*posterior.Draws, len(s.Files))
	for i, name := range s.Files {
		if parts[i], err = readDraws(name); err != nil {
			return err
		}
	}
	post, outcome := mcl.Summarize(c.ctx, parts...)
	if post == nil {
		return outcome
	}
	text, err := formatPosterior(post, s.JSON)
	if err != nil {
		return err
	}
	return c.showPosterior(text, post, outcome, s.Quiet)
}
