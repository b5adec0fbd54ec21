package cli

import (
	"cmp"
	"time"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/internal/fault"
)

// sample runs the sampler under a progress bar. Its results are those of [mcl.Problem.Sample].
func (c *console) sample(problem *mcl.Problem, options mcl.SampleOptions, quiet bool) (*mcl.Posterior, error) {
	bar := c.newProgressBar(quiet)
	defer bar.clear()
	options.Progress = func(p mcl.Progress) {
		if p.Warmup {
			bar.show("warming up", p.Draws, p.Planned)
		} else {
			bar.show("sampling", p.Draws, p.Planned)
		}
	}
	return problem.Sample(c.ctx, options)
}

type sampleCommand struct {
	modelFlags
	Out string `short:"o" placeholder:"FILE" help:"Write the draws to this file: CSV, unless it ends in .gz or .parquet."`
	savingFlags
	splitFlags
	reportFlag
	jsonFlag
	samplingFlags
}

func (*sampleCommand) Help() string {
	return `Sampling goes on until every saved value has converged, unless --draws fixes its length. Ctrl-C stops
it, and keeps the draws so far.

Example:

  mcl sample model.mcl --data table.csv --seed 1 --out draws.csv`
}

func (s *sampleCommand) run(c *console) error {
	m, err := s.compile()
	if err != nil {
		return err
	}
	options, err := m.ResolveSample(s.sampleOptions())
	if err != nil {
		return err
	}
	out, err := c.newOutput(s.Out, m.inputs(s.init())...)
	if err != nil {
		return err
	}
	if err := s.tryReport(c, m.inputs(s.init())); err != nil {
		return err
	}
	if s.By != "" {
		return s.drawGroups(c, m, options, out)
	}
	problem, err := m.bind(c)
	if err != nil {
		return err
	}
	return s.draw(c, m, problem, options, out)
}

func (s *sampleCommand) draw(c *console, m *modelFile, problem *mcl.Problem, o mcl.SampleOptions, out *output) error {
	files, err := s.drawsOutput(c, m, o.Chains, out)
	if err != nil {
		return err
	}
	checkpoint, err := s.prepare(c, m, &o, files.first())
	if err != nil {
		return err
	}
	if o.Evidence && o.Shard.N > 1 {
		c.note("each shard estimates the whole evidence from its own chains, and only prints it: " +
			"a file of draws does not record it")
	}
	post, outcome := c.sample(problem, o, s.Quiet)
	m.post = post
	if post == nil {
		return checkpoint.close(false, outcome)
	}
	if post.Len() == 0 && out != nil {
		c.warn("the run stopped before its first draw, so " + s.Out + " is not written")
		files = &drawsOutput{}
	}
	written := make(chan error)
	go func() {
		written <- fault.Try(func() error { return files.write(post, o.Threads) })
	}()
	text, err := formatPosterior(post, s.JSON)
	writeErr := cmp.Or(<-written, reportPosterior(s.page, post, m.about(problem), outcome))
	if err != nil {
		return checkpoint.close(false, err)
	}
	spent := writeErr == nil && completenessOf(outcome) == finished && !post.TimedOut
	// A file that could not be written does not cost the user the summary as well.
	return checkpoint.close(spent, c.showPosterior(text, post, cmp.Or(writeErr, outcome), s.Quiet))
}

// prepare gives resolved options their seed, their shard, the values to save, and a checkpoint beside a file.
func (s *sampleCommand) prepare(c *console, m *modelFile, o *mcl.SampleOptions, to *output) (*checkpointKeeper, error) {
	switch {
	case s.Shard.N > 0 && !s.isSeeded(m):
		return nil, usagef("--shard needs --seed, so that each part has random streams of its own")
	case s.Shard.N > 0 && s.By == "" && o.Draws == 0:
		return nil, usagef("--shard needs --draws, so that all parts are equally long")
	}
	keeper, err := s.newCheckpointKeeper(c, to)
	if err != nil {
		return nil, err
	}
	if keeper != nil && !s.isSeeded(m) {
		if earlier := keeper.earlierSeed(); earlier != nil {
			s.setSeed(*earlier)
		}
	}
	o.Seed, o.Save = s.seed(c, m), s.Save
	if s.By == "" {
		o.Shard = mcl.Shard(s.Shard)
	}
	if keeper != nil {
		o.Checkpoint = infer.ChooseCheckpoint(keeper.choose, time.Duration(s.CheckpointEvery))
		o.Checkpoint.Seed = o.Seed
	}
	return keeper, nil
}
