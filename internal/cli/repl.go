package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/term"

	"github.com/mcl-lang/mcl/internal/repl"
	"github.com/mcl-lang/mcl/internal/version"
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
		c.say(plain, "", "mcl "+version.String()+". Type help for the commands, and Ctrl-D to leave.")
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

func historyFile() string {
	if file, set := os.LookupEnv("MCL_HISTORY"); set {
		return file
	}
	if dir, err := os.UserConfigDir(); err == nil {
		return filepath.Join(dir, "mcl", "history")
	}
	return ""
}
