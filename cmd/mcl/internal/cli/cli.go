// Package cli is the mcl command: flags, files and the terminal. It has no statistics of its own.
//
// Each command is one file, and one line in commands.go.
package cli

import (
	"context"
	"os"
	"slices"

	"github.com/alecthomas/kong"
)

// Main runs the process's command line, and returns its exit status.
func Main() int { return mainOn(newDisk()) }

func mainOn(d *disk) int {
	deferCollection()
	go prepareGrammar()
	c := newConsole(context.Background(), d)
	defer c.profile(os.Getenv("MCL_CPUPROFILE"))()
	chosen, err := parse(os.Args[1:])
	if err != nil {
		return c.conclude(err)
	}
	signals, cleanUp := append(terminations(), os.Interrupt), d.abandon
	if _, isREPL := chosen.(*replCommand); isREPL { // which handles Ctrl-C itself, and changes the terminal's modes
		signals, cleanUp = terminations(), thenRestoreTerminal(d.abandon)
	}
	c.ctx = stoppable(signals, cleanUp)
	return c.conclude(c.execute(c.ctx, chosen))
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
	if named, ok := find(all, args[0]); ok {
		all, helpLine = []command{named}, "mcl "+args[0]+" --help"
	}
	parser, err := newParser(all)
	if err != nil {
		return nil, err
	}
	parsed, err := parser.Parse(args)
	if err != nil {
		return nil, usagef("%w\nRun %q for usage.", err, helpLine)
	}
	chosen, _ := find(all, parsed.Selected().Name)
	return chosen.runner, nil
}

func newParser(all []command, more ...kong.Option) (*kong.Kong, error) {
	options := []kong.Option{
		kong.Name("mcl"),
		kong.Description("mcl fits probabilistic models to data.\n\n" +
			"Example:\n\n  mcl sample model.mcl --data table.csv"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}),
	}
	for _, c := range all {
		options = append(options, kong.DynamicCommand(c.name, c.summary, "", c.runner))
	}
	parser, err := kong.New(&struct{}{}, append(options, more...)...)
	if err != nil {
		return nil, err
	}
	for _, node := range parser.Model.Children {
		named, _ := find(all, node.Name)
		if command, ok := named.runner.(configurable); ok {
			addSettings(node, command)
		}
	}
	return parser, nil
}
