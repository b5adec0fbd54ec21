// Package cli is the mcl command: flags, files and the terminal. It has no statistics of its own.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/alecthomas/kong"

	"github.com/mcl-lang/mcl"
)

// Exit statuses.
const (
	statusOK          = 0
	statusError       = 1
	statusUsage       = 2
	statusUntrusted   = 3
	statusInterrupted = 130
)

type commands struct {
	Sample  sampleCommand  `cmd:"" help:"Draw from a model's posterior, and summarise it."`
	Logp    logpCommand    `cmd:"" help:"Print the log density and its gradient at one point."`
	Eval    evalCommand    `cmd:"" help:"Run statements, and print the last value."`
	Summary summaryCommand `cmd:"" help:"Summarise saved draws."`
}

// A console is where a command's results and messages go.
type console struct {
	ctx            context.Context
	stdout, stderr io.Writer
}

// Main runs the command with the given arguments, and returns its exit status.
func Main(args []string, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	parser := kong.Must(&commands{}, kong.Name("mcl"), kong.Writers(stdout, stderr))
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintln(stderr, "mcl:", err)
		return statusUsage
	}
	err = command.Run(&console{ctx, stdout, stderr})
	if err == nil {
		return statusOK
	}
	fmt.Fprintln(stderr, err)
	switch {
	case errors.Is(err, context.Canceled):
		return statusInterrupted
	case errors.Is(err, mcl.ErrUntrusted):
		return statusUntrusted
	}
	return statusError
}
