// Package cli is the mcl command: flags, files and the terminal. It has no statistics of its own.
//
// Each command is one file, and one line in commands.go.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/lang"
)

// Exit statuses.
const (
	statusOK          = 0
	statusError       = 1
	statusUsage       = 2
	statusUntrusted   = 3
	statusInterrupted = 130
)

// A usageError is a fault in the command line, and not in what it names.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs the process's command line, and returns its exit status.
func Main() int {
	deferCollection()
	go prepareGrammar()
	go touchHeap()
	c := newConsole(context.Background())
	defer c.profile(os.Getenv("MCL_CPUPROFILE"))()
	chosen, err := parse(os.Args[1:])
	if _, ownsInterrupts := chosen.(*replCommand); !ownsInterrupts {
		c.ctx = interruptible()
	}
	if err == nil {
		err = chosen.run(c)
	}
	return c.conclude(err)
}

// parse returns the command that args name, with its flags filled in. Asked for help, it prints it and exits.
func parse(args []string) (runner, error) {
	all := commands()
	switch {
	case len(args) == 0 && onTerminal():
		args = []string{"repl"}
	case len(args) == 0:
		args = []string{"--help"}
	case args[0] == "help":
		args = append(slices.Clone(args[1:]), "--help")
	case args[0] == "--version":
		args = []string{"version"}
	case args[0] == "eval":
		args = protectText(args)
	}
	// Reflecting on the flags of every command would take much of a short run.
	helpLine := "mcl --help"
	if i := slices.IndexFunc(all, func(c command) bool { return c.name == args[0] }); i >= 0 {
		all, helpLine = all[i:i+1], "mcl "+args[0]+" --help"
	}
	parser, err := newParser(all)
	if err != nil {
		return nil, err
	}
	parsed, err := parser.Parse(args)
	if err != nil {
		return nil, usagef("%w\nRun %q for usage.", err, helpLine)
	}
	return all[slices.IndexFunc(all, func(c command) bool { return c.name == parsed.Selected().Name })].runner, nil
}

func newParser(all []command, more ...kong.Option) (*kong.Kong, error) {
	options := []kong.Option{
		kong.Name("mcl"),
		kong.Description("mcl fits probabilistic models to data.\n\nExample:\n\n  mcl sample model.mcl --data table.csv"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}),
	}
	for _, c := range all {
		options = append(options, kong.DynamicCommand(c.name, c.summary, "", c.runner))
	}
	return kong.New(&struct{}{}, append(options, more...)...)
}

// conclude reports how a command ended, and returns the exit status.
func (c *console) conclude(err error) int {
	var untrusted *untrustedError
	var placed *lang.Error
	var status reported
	switch {
	case err == nil:
		return statusOK
	case errors.As(err, &status):
		return int(status)
	case errors.Is(err, context.Canceled):
		c.say(yellow, "interrupted", "")
		return statusInterrupted
	case errors.As(err, &untrusted):
		c.say(red, mcl.ErrUntrusted.Error()+":", "")
		for _, fault := range untrusted.faults {
			c.say(plain, "", "  "+fault)
		}
		return statusUntrusted
	case errors.As(err, &placed) && placed.Span.Source != nil:
		c.say(plain, "", err.Error()) // editors look for file:line:column at the start of a line
	default:
		c.say(red, "mcl:", err.Error())
	}
	switch {
	case errors.As(err, new(usageError)):
		return statusUsage
	case errors.Is(err, mcl.ErrUntrusted):
		return statusUntrusted
	}
	return statusError
}

// An untrustedError lists the reasons not to trust a result, to be shown one on each line.
type untrustedError struct{ faults []string }

func (*untrustedError) Error() string { return mcl.ErrUntrusted.Error() }

// withFaults attaches the faults of a result to the error that came with it, if that is [mcl.ErrUntrusted].
func withFaults(err error, faults []string) error {
	if errors.Is(err, mcl.ErrUntrusted) && len(faults) > 0 {
		return &untrustedError{faults}
	}
	return err
}
