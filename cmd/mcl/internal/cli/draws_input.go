package cli

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/mcl-lang/mcl"
)

// drawsFlags is for commands that take saved draws, or a model, or both.
type drawsFlags struct {
	DrawsFrom string `placeholder:"FILE" help:"Saved draws of the model (default: sample it now)."`
	dataFlags
	settingFlags
}

func (*drawsFlags) offer() offer { return offerOf("seed", "level") }

func isModel(file string) bool { return strings.EqualFold(filepath.Ext(file), ".mcl") }

// open compiles and binds the file if it is a model, and tries the output. For a file of draws the model is nil.
func (f *drawsFlags) open(c *console, file, outName string, inputs ...string) (m *modelFile, out *output, err error) {
	if !isModel(file) {
		if f.DrawsFrom != "" || len(f.Data)+len(f.Set) > 0 {
			return nil, nil, usagef("--draws-from, --data and --set need a model, but %s does not end in .mcl", file)
		}
		out, err = c.newOutput(outName, append(inputs, file)...)
		return nil, out, err
	}
	m, err = f.compileFile(file)
	if err != nil {
		return nil, nil, err
	}
	out, err = c.newOutput(outName, m.inputs(append(inputs, f.DrawsFrom)...)...)
	if err != nil {
		return nil, nil, err
	}
	_, err = m.bind(c)
	return m, out, err
}

// heldDraws returns the draws that the REPL holds, at a level unless that is 0, as [mcl.Problem.Sample] would.
func (m *modelFile) heldDraws(level float64) (*mcl.Posterior, error) {
	post := new(*m.post) // the level is for one command
	if level != 0 {
		if err := post.SetLevel(level); err != nil {
			return nil, err
		}
	}
	if len(post.Faults) > 0 {
		return post, mcl.ErrUntrusted
	}
	return post, nil
}

// posterior reads the draws, or else samples the model. Its results are those of [mcl.Problem.Sample].
func (f *drawsFlags) posterior(c *console, file string, m *modelFile) (*mcl.Posterior, error) {
	switch {
	case m == nil || f.DrawsFrom != "":
		draws, err := readDraws(c.ctx, cmp.Or(f.DrawsFrom, file))
		if err != nil {
			return nil, err
		}
		post, outcome := mcl.Summarize(c.ctx, draws)
		if post != nil && f.level() != 0 {
			outcome = cmp.Or(post.SetLevel(f.level()), outcome)
		}
		return post, outcome
	case m.post != nil:
		return m.heldDraws(f.level())
	}
	options := f.sampleOptions()
	options.Seed = f.seed(c, m)
	return c.sample(m.problem, options, false)
}
