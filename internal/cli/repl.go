package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/internal/repl"
)

type replCommand struct {
	Files []string `arg:"" optional:"" name:"file" help:"A model or data to load first."`
	Seed  *uint64  `placeholder:"N" help:"Seed of the session's random numbers (default: another each time)."`
}

func (*replCommand) Help() string {
	return `Type help at the prompt. Input that is not a terminal is run as a script, which fails if any of its lines does.

Example:

  mcl repl model.mcl table.csv`
}

// onTerminal reports whether someone is there to type and to read.
func onTerminal() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
}

func (r *replCommand) run(c *console) error {
	session := repl.New(replHost{c}, *cmp.Or(r.Seed, new(randomSeed())))
	if r.Files != nil {
		if err := session.Load(c.ctx, r.Files); err != nil {
			return err
		}
	}
	if onTerminal() && c.terminal {
		c.say(plain, "", "mcl "+version()+". Type help for the commands, and Ctrl-D to leave.")
		return session.Interact(os.Stdin, c.stderr, historyFile())
	}
	failures, err := session.Script(os.Stdin)
	switch {
	case err != nil:
		return fmt.Errorf("cannot read the input: %w", err)
	case failures == nil:
		return nil
	case errors.Is(failures[len(failures)-1], context.Canceled):
		return reported(statusInterrupted)
	case slices.ContainsFunc(failures, func(err error) bool { return !errors.As(err, new(*untrustedError)) }):
		return reported(statusError)
	}
	return reported(statusUntrusted)
}

// reported is the exit status for errors that the user has seen already.
type reported int

func (r reported) Error() string { return fmt.Sprint("exit status ", int(r)) }

func historyFile() string {
	if file, set := os.LookupEnv("MCL_HISTORY"); set {
		return file
	}
	if dir, err := os.UserConfigDir(); err == nil {
		return filepath.Join(dir, "mcl", "history")
	}
	return ""
}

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
	return &modelFile{Model: job.Model, name: heldName, source: job.Source, dataFiles: job.Files, set: mcl.Set{}, problem: job.Problem, post: job.Posterior}
}

// during returns a console of its own for one command, which may redirect it.
func (h replHost) during(ctx context.Context) *console {
	c := *h.c
	c.ctx = ctx
	return &c
}

func (h replHost) Bind(ctx context.Context, job *repl.Job) (*mcl.Problem, error) {
	return heldModel(job).bind(h.during(ctx))
}

func (h replHost) Run(ctx context.Context, words []string, job *repl.Job) error {
	all := commands()
	chosen := all[slices.IndexFunc(all, func(c command) bool { return c.name == words[0] })]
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
		return chosen.run(h.during(ctx))
	}
	given := givenFlags(parsed)
	if given["data"] != "" || given["set"] != "" && chosen.name != "simulate" {
		return errors.New("--data and --set would part the result from the session's model: use load FILE and data NAME = VALUE")
	}
	m := heldModel(job)
	chosen.runner.(interface{ hold(*modelFile) }).hold(m)
	if random, ok := chosen.runner.(interface{ offerSeed(uint64) }); ok && given["seed"] == "" && m.Defaults().Seed == 0 {
		random.offerSeed(job.Seed)
		given["seed"] = fmt.Sprint(job.Seed)
	}
	err = chosen.run(h.during(ctx))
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
