package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"runtime"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/posterior"
)

type summaryCommand struct {
	Files []string `arg:"" name:"file" help:"Files of draws, as sample --out writes them, or the estimates of fit --by."`
	Out   string   `short:"o" placeholder:"FILE" help:"Write the merged files to this one."`
	formatFlag
	settingFlags
	memoryFlag
	jsonFlag
	Quiet bool `short:"q" help:"Show no verdict unless it is bad."`

	held *modelFile // the REPL's model, whose draws stand in for files
}

func (*summaryCommand) offer() offer { return offerOf("level") }

func (*summaryCommand) Help() string {
	return `Several files are merged as further chains. They must come from the same model and data, and have the
same columns and the same length. The parts of a run with --by are merged group by group.

Example:

  mcl summary monday.csv tuesday.csv`
}

func (s *summaryCommand) run(c *console) error {
	inputs := s.Files
	if s.held != nil {
		inputs = s.held.dataFiles
	}
	out, err := c.newOutput(s.Out, inputs...)
	if err != nil {
		return err
	}
	if s.held != nil {
		post, outcome := s.held.heldDraws(s.level())
		if post == nil {
			return outcome
		}
		return s.show(c, post, outcome, out, inputs)
	}
	var saved savedParts
	for _, name := range s.Files {
		if err := saved.read(c.ctx, name); err != nil {
			return err
		}
	}
	switch {
	case saved.fits != nil && saved.draws != nil:
		return errors.New("estimates cannot be merged with draws")
	case s.Format != "csv" && (saved.fits != nil || saved.draws[0].Label != ""):
		return usagef("--format stan is for the draws of one fit, and these files hold groups")
	case saved.fits != nil && s.level() > 0:
		return usagef("--level is for draws: these files hold estimates, whose level was set when they were fitted")
	case saved.fits != nil:
		result := fitGroups().ofFiles(mcl.MergeFits(saved.fits...))
		return result.show(c, result.save(out), s.JSON, s.Quiet)
	}
	groups, outcome := mcl.SummarizeGroups(c.ctx, saved.draws...)
	for _, g := range groups {
		if g.Result != nil && s.level() > 0 {
			outcome = cmp.Or(g.Result.SetLevel(s.level()), outcome)
		}
	}
	if groups == nil || groups[0].Label != "" {
		result := posteriorGroups().ofFiles(groups, outcome)
		return result.show(c, result.save(out), s.JSON, s.Quiet)
	}
	return s.show(c, groups[0].Result, outcome, out, inputs)
}

// show writes and prints the draws of one run. It returns outcome, the error that came with them.
func (s *summaryCommand) show(c *console, post *mcl.Posterior, outcome error, out *output, inputs []string) error {
	files, err := s.drawsOutput(c, out, len(post.Chains), posterior.StanRun{Model: "mcl"}, inputs)
	if err != nil {
		return err
	}
	text, err := formatPosterior(post, s.JSON)
	if err != nil {
		return err
	}
	return c.showPosterior(text, post, cmp.Or(files.write(post, runtime.GOMAXPROCS(0)), outcome), s.Quiet)
}

// savedParts is what the files of a job hold.
type savedParts struct {
	draws []posterior.Group
	fits  [][]mcl.Group[mcl.Fit]
}

func (p *savedParts) read(ctx context.Context, name string) error {
	file, err := userFiles{}.Open(name)
	if err != nil {
		return err
	}
	defer closeInput(file)
	text := bufio.NewReader(file)
	if start, _ := text.Peek(len(mcl.FitsHeader)); string(start) == mcl.FitsHeader { // any error comes again below
		fits, err := mcl.ReadFits(name, text)
		p.fits = append(p.fits, fits)
		return err
	}
	groups, err := readGroups(ctx, name, file, text)
	p.draws = append(p.draws, groups...)
	return err
}
