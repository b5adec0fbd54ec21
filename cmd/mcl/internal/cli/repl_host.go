package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/cmd/mcl/internal/repl"
	"github.com/mcl-lang/mcl/internal/settings"
)

// A replHost is the [repl.Host] of the mcl command.
type replHost struct {
	c      *console
	memory memoryFlag
}

func (h replHost) Print(result string) error          { return h.c.print(result) }
func (h replHost) Note(text string)                   { h.c.note(text) }
func (h replHost) Report(err error)                   { h.c.conclude(err) }
func (replHost) Literal(a mcl.Array) string           { return formatArray(a, 0) }
func (replHost) ReadFile(name string) (string, error) { return readSource(name) }

func (h replHost) Bounded(ctx context.Context, work func(context.Context) error) error {
	return h.memory.bounded(ctx, work)
}

func (h replHost) WriteFile(name, text string, inputs ...string) error {
	return h.c.writeText(name, text, inputs...)
}

func (replHost) Complete(words []string, prefix string) []string { return completions(words, prefix) }

func (h replHost) WriteDraws(ctx context.Context, name string, job *repl.Job) error {
	if job.Posterior == nil {
		return errNoDraws
	}
	c := *h.c
	c.ctx = ctx
	out, err := c.newOutput(name, job.Files...)
	if err != nil {
		return err
	}
	return (&drawsOutput{table: out}).write(job.Posterior, runtime.GOMAXPROCS(0))
}

func (h replHost) Bind(ctx context.Context, job *repl.Job) (*mcl.Problem, error) {
	c := *h.c
	c.ctx = ctx
	return heldModel(job).bind(&c)
}

func (h replHost) Run(ctx context.Context, words []string, w *repl.Workspace) error {
	chosen, _ := find(commands(), words[0])
	helped := false
	exit := kong.Exit(func(int) { helped = true })
	parser, err := newParser([]command{chosen}, exit, kong.Writers(h.c.stdout, h.c.stderr))
	if err != nil {
		return err
	}
	if w != nil {
		words = withModelName(words)
	}
	parsed, err := parser.Parse(words)
	switch {
	case helped:
		return nil
	case err != nil:
		return fmt.Errorf("%w\nType help %s for usage", err, chosen.name)
	case w == nil:
		return h.c.execute(ctx, chosen.runner)
	}
	return h.runOn(ctx, w, chosen, parsed)
}

// runOn runs a command on what the session holds, and leaves in the model's job what comes of it.
func (h replHost) runOn(ctx context.Context, w *repl.Workspace, chosen command, parsed *kong.Context) error {
	if hasFlag(parsed, "data") || hasFlag(parsed, "set") && chosen.name != "simulate" {
		return errors.New("--data and --set would part the result from the session's model: " +
			"use load FILE and data NAME = VALUE")
	}
	m, err := chosen.runner.(guest).hold(w)
	if err != nil {
		return err
	}
	command, hasSettings := chosen.runner.(configurable)
	if m != nil {
		seed := w.Seed() // even if it is not used, so that a flag here leaves later commands as they are
		if hasSettings && !command.flags().isSeeded(m) {
			command.flags().setSeed(seed)
		}
	}
	err = h.c.execute(ctx, chosen.runner)
	if m == nil || m.job == nil {
		return err
	}
	job := m.job
	job.Problem, job.Posterior = m.problem, m.post
	hasResult := m.problem != nil && (err == nil || errors.As(err, new(*untrustedError)))
	if hasResult && slices.Contains([]string{"sample", "fit", "run"}, chosen.name) {
		job.Fit = m.fit
		job.Settings = h.blockEdit(command.flags(), m)
		for _, name := range []string{"by", "shard"} {
			if hasFlag(parsed, name) {
				h.Note("save cannot record this --" + name)
			}
		}
	}
	return err
}

func hasFlag(parsed *kong.Context, name string) bool {
	return slices.ContainsFunc(parsed.Path, func(p *kong.Path) bool { return p.Flag != nil && p.Flag.Name == name })
}

// blockEdit returns the change to the infer block that makes mcl run do what a command has just done.
func (h replHost) blockEdit(flags *settingFlags, m *modelFile) *settings.Edit {
	given := maps.Clone(flags.given)
	task, method := settings.Fitting, "lbfgs" // auto would mean a sampler
	if m.post != nil {
		task, method = settings.Sampling, m.post.Method
	}
	if flags.plan(m.problem).Fit != (task == settings.Fitting) {
		given["method"] = method
	}
	edit := settings.NewEdit(task, cmp.Or(m.Defaults().Method, m.FitDefaults().Method), given)
	for _, s := range edit.Unrecorded {
		h.Note("save cannot record this --" + s.Flag())
	}
	return edit
}

// withModelName puts the model where the command expects its file. A contour plot has a table there.
func withModelName(words []string) []string {
	switch {
	case words[0] != "plot":
		return slices.Insert(words, 1, heldName)
	case len(words) > 1 && words[1] != "contour":
		return slices.Insert(words, 2, heldName)
	}
	return words
}
