package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/mcl-lang/mcl/internal/fault"
)

// A console is what a command runs in. Results go to standard output, and all else to standard error.
type console struct {
	ctx            context.Context // ends at Ctrl-C, or another signal to stop
	disk           *disk
	stdout, stderr *os.File
	// terminal and coloured describe standard error.
	terminal, coloured bool
	// printsJSON and outputs say which places the command has claimed for its results.
	printsJSON bool
	outputs    []*output
}

func newConsole(ctx context.Context, d *disk) *console {
	terminal := term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb"
	return &console{
		ctx: ctx, disk: d, stdout: os.Stdout, stderr: os.Stderr,
		terminal: terminal, coloured: terminal && os.Getenv("NO_COLOR") == "",
	}
}

// execute runs a command in a copy of the console, which the command may redirect.
func (c console) execute(ctx context.Context, command runner) error {
	if flags, ok := command.(interface{ wantsJSON() bool }); ok {
		c.printsJSON = flags.wantsJSON()
	}
	run := func(ctx context.Context) error {
		c.ctx = ctx
		return fault.Try(func() error { return command.run(&c) })
	}
	if flag, ok := command.(boundable); ok {
		return flag.bounded(ctx, run)
	}
	return run(ctx)
}

// A colour is the parameter of an ANSI escape sequence.
type colour string

const (
	plain  colour = ""
	red    colour = "1;31"
	green  colour = "1;32"
	yellow colour = "1;33"
)

// say writes a line to standard error, with its label in colour.
func (c *console) say(shade colour, label, text string) {
	if label != "" && text != "" {
		text = " " + text
	}
	if c.coloured && shade != plain {
		label = "\x1b[" + string(shade) + "m" + label + "\x1b[0m"
	}
	_, _ = c.stderr.WriteString(label + text + "\n") // there is nowhere to report its failure
}

// warn reports what the user should know of a result that is still trusted.
func (c *console) warn(warnings ...string) {
	for _, warning := range warnings {
		c.say(yellow, "warning:", warning)
	}
}

// note tells the user what was done with the data.
func (c *console) note(notes ...string) {
	for _, note := range notes {
		c.say(plain, "note:", note)
	}
}

// print writes a result to standard output, and ends its last line.
func (c *console) print(text string) error {
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	if _, err := c.stdout.WriteString(text); err != nil {
		return fmt.Errorf("cannot write the result: %w", cause(err))
	}
	return nil
}

// counted returns a number with its noun, as in "1 chain" and "2 chains".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
