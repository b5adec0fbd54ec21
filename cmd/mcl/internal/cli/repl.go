package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"

	"golang.org/x/term"

	"github.com/mcl-lang/mcl/cmd/mcl/internal/repl"
	"github.com/mcl-lang/mcl/internal/version"
)

type replCommand struct {
	Files []string `arg:"" optional:"" name:"file" help:"A model or data to load first."`
	Seed  *uint64  `placeholder:"N" help:"Seed of the session's random numbers (default: another each time)."`
	// The limit is on each entry, and does not end the session.
	Memory memoryFlag `embed:""`
}

func (*replCommand) Help() string {
	return `Type help at the prompt. Input that is not a terminal is run as a script, which fails if any of its
lines does.

Example:

  mcl repl model.mcl table.csv`
}

// onTerminal reports whether someone is there to type and to read.
func onTerminal() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
}

// thenRestoreTerminal extends a clean-up, so that it gives any terminal the modes that it has now.
func thenRestoreTerminal(cleanUp func()) func() {
	in := int(os.Stdin.Fd())
	modes, err := term.GetState(in)
	if err != nil {
		return cleanUp
	}
	return func() {
		cleanUp()
		_ = term.Restore(in, modes) // it may have hung up
	}
}

func (r *replCommand) run(c *console) error {
	session := repl.New(replHost{c, r.Memory}, *cmp.Or(r.Seed, new(randomSeed())))
	var input io.Reader = os.Stdin
	var terminal *repl.Terminal
	if term.IsTerminal(int(os.Stdin.Fd())) {
		var err error
		terminal, err = repl.OpenTerminal(os.Stdin)
		if err != nil {
			return fmt.Errorf("cannot use the terminal: %w", err)
		}
		defer terminal.Close()
		input = terminal.Lines()
	}
	if err := r.load(c.ctx, session); err != nil {
		return err
	}
	if terminal != nil && c.terminal {
		c.say(plain, "", "mcl "+version.String()+". Type help for the commands, and Ctrl-D to leave.")
		if err := session.ShowColumns(); err != nil {
			return err
		}
		return session.Interact(c.ctx, terminal, c.stderr, historyFile())
	}
	return scriptOutcome(session.Script(c.ctx, input))
}

// load takes the files of the command line. Ctrl-C stops that, and leaves time to restore the terminal.
func (r *replCommand) load(ctx context.Context, session *repl.Session) error {
	if r.Files == nil {
		return nil
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	return r.Memory.bounded(ctx, func(ctx context.Context) error { return session.Load(ctx, r.Files) })
}

// scriptOutcome returns the error that a script ends with. Its failures have been reported.
func scriptOutcome(failures []error, err error) error {
	switch {
	case errors.Is(err, context.Canceled):
		return err
	case err != nil:
		return fmt.Errorf("cannot read the input: %w", err)
	case failures == nil:
		return nil
	case slices.ContainsFunc(failures, func(err error) bool { return !errors.As(err, new(*untrustedError)) }):
		return reported(statusError)
	}
	return reported(statusUntrusted)
}

func historyFile() string {
	if file, set := os.LookupEnv("MCL_HISTORY"); set {
		return file
	}
	if dir, err := os.UserConfigDir(); err == nil {
		return filepath.Join(dir, "mcl", "history")
	}
	return ""
}
