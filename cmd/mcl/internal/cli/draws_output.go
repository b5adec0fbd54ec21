package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/cmd/mcl/internal/formats"
	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/posterior"
)

// formatFlag is for commands that write draws.
type formatFlag struct {
	Format string `default:"csv" enum:"csv,stan" placeholder:"NAME" help:"Of --out: csv is one table, and stan is a Stan CSV file for each chain (default: csv)."`
}

// A drawsOutput is where draws go: one table, or a Stan file for each chain.
type drawsOutput struct {
	table  *output
	chains []*output
	run    posterior.StanRun
}

// drawsOutput tries the files that the format makes of out, for a run of so many chains.
func (f formatFlag) drawsOutput(
	c *console, out *output, chains int, run posterior.StanRun, inputs []string,
) (*drawsOutput, error) {
	if f.Format != "stan" {
		return &drawsOutput{table: out}, nil
	}
	if out == nil || out.path == "" {
		return nil, usagef("--format stan writes a file for each chain, and needs --out to name them")
	}
	if formats.IsParquet(out.name) {
		return nil, usagef("--format stan writes CSV files, so --out cannot end in .parquet")
	}
	o := &drawsOutput{run: run}
	for i := range chains {
		file, err := c.newOutput(chainFile(out.name, run.FirstChain+i), inputs...)
		if err != nil {
			return nil, err
		}
		if file.path == "" {
			return nil, usagef("--format stan writes regular files, and %s is none", file.name)
		}
		o.chains = append(o.chains, file)
	}
	return o, nil
}

// chainFile names a chain's file as CmdStan does: draws.csv gives draws_1.csv for chain 0.
func chainFile(name string, chain int) string {
	stem, ending := splitEnding(name)
	return fmt.Sprintf("%s_%d%s", stem, chain+1, ending)
}

// drawsOutput tries the files of a run of all chains, or of its shard. Shards number their chains as one series.
func (s *sampleCommand) drawsOutput(c *console, m *modelFile, all int, out *output) (*drawsOutput, error) {
	first, end := mcl.Shard(s.Shard).Range(all)
	run := posterior.StanRun{Model: strings.TrimSuffix(filepath.Base(m.name), ".mcl"), FirstChain: first}
	o, err := s.formatFlag.drawsOutput(c, out, end-first, run, m.inputs(s.init()))
	if err == nil && o.chains != nil {
		if _, err := os.Stat(chainFile(out.name, all)); err == nil {
			c.warn(chainFile(out.name, all) + " is from a run with more chains, and is left as it is")
		}
	}
	return o, err
}

// first returns the file that a checkpoint goes beside.
func (o *drawsOutput) first() *output {
	if len(o.chains) > 0 {
		return o.chains[0]
	}
	return o.table
}

func (o *drawsOutput) write(post *mcl.Posterior, threads int) error {
	state := completenessOfAll(post.Origins)
	if o.chains == nil {
		return o.table.writeAs(state, func(w io.Writer) error { return post.WriteCSV(w, threads) })
	}
	if len(post.Chains) > len(o.chains) {
		return fmt.Errorf("cannot write %d chains to %d files", len(post.Chains), len(o.chains))
	}
	o.run.Method, o.run.Seed, o.run.Warmup = post.Method, post.Seed, post.Warmup
	if post.Method != "" {
		o.run.MaxTreeDepth = infer.MaxTreeDepth
	}
	return writeTogether(o.chains[:len(post.Chains)], state, func(w io.Writer, chain int) error {
		return post.WriteStan(w, chain, o.run)
	})
}
