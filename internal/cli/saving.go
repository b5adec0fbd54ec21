package cli

import (
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/posterior"
)

// formatFlag is for commands that write draws.
type formatFlag struct {
	Format string `default:"csv" enum:"csv,stan" placeholder:"NAME" help:"Of --out: csv is one table, and stan is a Stan CSV file for each chain (default: csv)."`
}

// savingFlags say what a run keeps, and how.
type savingFlags struct {
	formatFlag
	Save            names    `placeholder:"NAME" help:"Keep only these arrays or elements. Convergence is still judged on all."`
	Resume          bool     `help:"Go on from the checkpoint beside --out, if there is one."`
	CheckpointEvery duration `placeholder:"TIME" help:"Time before the first checkpoint, and the least between two (default: 5s)."`
}

// names are those of a model's values, set apart by spaces or commas.
type names []string

func (n *names) Decode(ctx *kong.DecodeContext) error {
	before := len(*n)
	for next := ctx.Scan.Peek(); next.IsValue(); next = ctx.Scan.Peek() {
		word := next.String()
		if array, _, _ := strings.Cut(word, "["); strings.ContainsAny(array, `./\`) {
			break // it is the model's file
		}
		ctx.Scan.Pop()
		depth := 0
		*n = append(*n, strings.FieldsFunc(word, func(r rune) bool {
			depth += strings.Count(string(r), "[") - strings.Count(string(r), "]")
			return depth == 0 && (r == ',' || r == ' ')
		})...)
	}
	if len(*n) == before {
		return fmt.Errorf("expected the name of a value, but got %q", ctx.Scan.Peek())
	}
	return nil
}

// A drawsOutput is where draws go: one table, or a Stan file for each chain.
type drawsOutput struct {
	table  *output
	chains []*output
	run    posterior.StanRun
}

// drawsOutput tries the files that the format makes of out, for a run of so many chains.
func (f formatFlag) drawsOutput(c *console, out *output, chains int, run posterior.StanRun, inputs []string) (*drawsOutput, error) {
	if f.Format != "stan" {
		return &drawsOutput{table: out}, nil
	}
	if out == nil || out.path == "" {
		return nil, usagef("--format stan writes a file for each chain, and needs --out to name them")
	}
	o := &drawsOutput{run: run}
	for i := range chains {
		file, err := c.newOutput(chainFile(out.name, run.FirstChain+i), inputs...)
		if err != nil {
			return nil, err
		}
		o.chains = append(o.chains, file)
	}
	return o, nil
}

// chainFile names a chain's file as CmdStan does: draws.csv gives draws_1.csv for chain 0.
func chainFile(name string, chain int) string {
	extension := filepath.Ext(name)
	return fmt.Sprintf("%s_%d%s", strings.TrimSuffix(name, extension), chain+1, extension)
}

// drawsOutput tries the files of the run, or of its shard. The chains of all shards are numbered as one series.
func (s *sampleCommand) drawsOutput(c *console, m *modelFile, out *output) (*drawsOutput, error) {
	all := cmp.Or(int(s.Chains), m.Defaults().Chains, infer.DefaultChains)
	first, end := mcl.Shard(s.Shard).Range(all)
	run := posterior.StanRun{Model: strings.TrimSuffix(filepath.Base(m.name), ".mcl"), FirstChain: first}
	o, err := s.formatFlag.drawsOutput(c, out, end-first, run, m.inputs(s.Init))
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
	if o.chains == nil {
		return o.table.write(func(w io.Writer) error { return post.WriteCSV(w, threads) })
	}
	if len(post.Chains) > len(o.chains) {
		return fmt.Errorf("cannot write %d chains to %d files", len(post.Chains), len(o.chains))
	}
	o.run.Seed, o.run.Warmup = post.Seed, post.Warmup
	return writeTogether(o.chains[:len(post.Chains)], func(w io.Writer, chain int) error { return post.WriteStan(w, chain, o.run) })
}

// writeTogether replaces no file until all are written, so that a full disk leaves no mixture of two runs.
func writeTogether(files []*output, content func(w io.Writer, i int) error) error {
	staged := make([]*output, len(files))
	for i, file := range files {
		if staged[i] = new(*file); file.path != "" {
			staged[i].path = fmt.Sprintf("%s.%x.tmp", file.path, rand.Uint64())
			defer func() { _ = os.Remove(staged[i].path) }() // it is gone already if all went well
		}
		if err := staged[i].write(func(w io.Writer) error { return content(w, i) }); err != nil {
			return err
		}
	}
	for i, file := range files {
		if file.path == "" {
			continue
		}
		if err := os.Rename(staged[i].path, file.path); err != nil {
			return fmt.Errorf("cannot write %s: %w", file.name, cause(err))
		}
	}
	return nil
}
