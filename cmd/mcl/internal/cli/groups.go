package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/mcl-lang/mcl"
)

// splitFlags divide a job into parts.
type splitFlags struct {
	By    string `placeholder:"COLUMN" help:"Fit each group of rows separately, by the labels in this column."`
	Shard shard  `placeholder:"K/N" help:"Run the Kth of N parts of the chains, or with --by of the groups. mcl summary merges them."`
}

// A shard is K/N.
type shard mcl.Shard

func (s *shard) UnmarshalText(text []byte) error {
	k, n, _ := strings.Cut(string(text), "/")
	part, errK := strconv.ParseUint(k, 10, 31)
	parts, errN := strconv.ParseUint(n, 10, 31)
	*s = shard{int(part), int(parts)}
	if errK != nil || errN != nil || part < 1 || part > parts {
		return fmt.Errorf("expected K/N with K from 1 to N, such as 2/8, but got %q", text)
	}
	return nil
}

func (f *splitFlags) by(bar *progressBar) mcl.By {
	starting := func(_ string, done, total int) { bar.show("groups", done, total) }
	return mcl.By{Column: f.By, Shard: mcl.Shard(f.Shard), Starting: starting}
}

func (s *sampleCommand) drawGroups(c *console, m *modelFile, options mcl.SampleOptions, out *output) error {
	if s.Format != "csv" || s.Report != "" {
		return usagef("--format stan and --report are for one fit, and cannot go with --by")
	}
	checkpoint, err := s.prepare(c, m, &options, out)
	if err != nil {
		return err
	}
	bar := c.newProgressBar(s.Quiet)
	groups, outcome := m.SampleBy(c.ctx, s.by(bar), options, m.sources()...)
	bar.clear()
	result := posteriorGroups().ofRun(groups, outcome)
	saveErr := result.save(out)
	spent := saveErr == nil && (outcome == nil || errors.Is(outcome, mcl.ErrUntrusted))
	return checkpoint.close(spent, result.show(c, saveErr, s.JSON, s.Quiet))
}

func (f *fitCommand) fitGroups(c *console, m *modelFile, out *output) error {
	if f.By == "" {
		return usagef("a fit has no chains to split: --shard needs --by")
	}
	if f.Path != "" || f.Report != "" {
		return usagef("--path and --report are for one fit, and cannot go with --by")
	}
	options, err := f.options(c, m, false)
	if err != nil {
		return err
	}
	bar := c.newProgressBar(f.Quiet)
	groups, outcome := m.FitBy(c.ctx, f.by(bar), options, m.sources()...)
	bar.clear()
	result := fitGroups().ofRun(groups, outcome)
	return result.show(c, result.save(out), f.JSON, f.Quiet)
}
