package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/cmd/mcl/internal/repl"
)

// A replHost is the [repl.Host] of the mcl command.
type replHost struct{ c *console }

func (h replHost) Print(result string) error          { return h.c.print(result) }
func (h replHost) Note(text string)                   { h.c.note(text) }
func (h replHost) Report(err error)                   { h.c.conclude(err) }
func (replHost) Literal(a mcl.Array) string           { return formatArray(a, 0) }
func (replHost) ReadFile(name string) (string, error) { return readSource(name) }

func (h replHost) WriteFile(name, text string, inputs ...string) error {
	return h.c.writeText(name, text, inputs...)
}

func (replHost) Complete(words []string, prefix string) []string { return completions(words, prefix) }

// heldName stands on a command line for the REPL's model.
const heldName = "model.mcl"

func heldModel(job *repl.Job) *modelFile {
	return &modelFile{
		Model: job.Model, name: heldName, source: job.Source, dataFiles: job.Files, set: mcl.Set{}, values: job.Data,
		problem: job.Problem, post: job.Posterior,
	}
}

func (h replHost) Bind(ctx context.Context, job *repl.Job) (*mcl.Problem, error) {
	c := *h.c
	c.ctx = ctx
	return heldModel(job).bind(&c)
}

func (h replHost) Run(ctx context.Context, words []string, job *repl.Job) error {
	chosen, _ := find(commands(), words[0])
	helped := false
	parser, err := newParser([]command{chosen}, kong.Exit(func(int) { helped = true }), kong.Writers(h.c.stdout, h.c.stderr))
	if err != nil {
		return err
	}
	if job != nil {
		words = withModelName(words)
	}
	parsed, err := parser.Parse(words)
	switch {
	case helped:
		return nil
	case err != nil:
		return fmt.Errorf("%w\nType help %s for usage", err, chosen.name)
	case job == nil:
		return h.c.execute(ctx, chosen.runner)
	}
	return h.runOn(ctx, job, chosen, givenFlags(parsed))
}

// runOn runs a command on the job's model, and leaves in the job what comes of it.
func (h replHost) runOn(ctx context.Context, job *repl.Job, chosen command, given map[string]string) error {
	if given["data"] != "" || given["set"] != "" && chosen.name != "simulate" {
		return errors.New("--data and --set would part the result from the session's model: use load FILE and data NAME = VALUE")
	}
	m := heldModel(job)
	chosen.runner.(interface{ hold(*modelFile) }).hold(m)
	if random, ok := chosen.runner.(interface{ offerSeed(uint64) }); ok && given["seed"] == "" && m.Defaults().Seed == 0 {
		random.offerSeed(job.Seed)
		given["seed"] = fmt.Sprint(job.Seed)
	}
	err := h.c.execute(ctx, chosen.runner)
	job.Problem, job.Posterior = m.problem, m.post
	if slices.Contains([]string{"sample", "fit", "run"}, chosen.name) && m.problem != nil && (err == nil || errors.As(err, new(*untrustedError))) {
		job.Settings = h.settings(given, m)
	}
	return err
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

// hold makes a command work on a model that is in no file.
func (f *dataFlags) hold(m *modelFile) {
	for _, a := range f.Set {
		m.set[a.name] = a.expression
	}
	f.held = m
}

func (f *seedFlag) offerSeed(seed uint64) { f.Seed = &seed }

// givenFlags returns the flags of a command line, with their values as the infer block writes them.
func givenFlags(parsed *kong.Context) map[string]string {
	given := map[string]string{}
	for _, step := range parsed.Path {
		if step.Flag == nil {
			continue
		}
		name := strings.ReplaceAll(step.Flag.Name, "-", "_")
		switch value := reflect.Indirect(step.Flag.Target).Interface().(type) {
		case duration:
			given[name] = fmt.Sprint(time.Duration(value).Seconds())
		case string:
			given[name] = `"` + value + `"`
		default:
			given[name] = fmt.Sprint(value)
		}
	}
	return given
}

// settings returns the lines of an infer block that make mcl run do what a command has just done.
func (h replHost) settings(given map[string]string, m *modelFile) []string {
	wouldFit := m.problem.Plan(strings.Trim(given["method"], `"`), given["map"] == "true").Fit
	if sampled := m.post != nil; sampled && wouldFit {
		given["method"] = `"` + m.post.Method + `"`
	} else if !sampled && !wouldFit {
		given["method"] = "lbfgs" // auto would mean a sampler
	}
	lines := []string{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		line := name + " = " + given[name]
		if _, err := mcl.Compile("", "infer {"+line+"}"); err == nil && line != "seed = 0" {
			lines = append(lines, line)
		} else if slices.Contains([]string{"seed", "init", "shard", "by"}, name) {
			h.Note("save cannot record this --" + name)
		}
	}
	return lines
}
