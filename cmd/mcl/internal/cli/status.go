package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/mcl-lang/mcl"
	"github.com/mcl-lang/mcl/diagnostic"
	"github.com/mcl-lang/mcl/internal/fault"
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

// conclude reports how a command ended, and returns the exit status.
func (c *console) conclude(err error) int {
	var untrusted *untrustedError
	var placed *lang.Error
	var status reported
	err = asUsage(err)
	switch {
	case err == nil:
		return statusOK
	case errors.As(err, &status):
		return int(status)
	case errors.Is(err, context.Canceled):
		c.say(yellow, "interrupted", "")
		return interruptedStatus(c.ctx)
	case errors.As(err, &untrusted):
		c.say(red, mcl.ErrUntrusted.Error()+":", "")
		for _, reason := range untrusted.faults {
			c.say(plain, "", "  "+reason)
		}
		return statusUntrusted
	case errors.As(err, &placed) && placed.Span.Source != nil:
		c.say(plain, "", err.Error()) // editors look for file:line:column at the start of a line
	default:
		c.say(red, "mcl:", err.Error())
	}
	if caught, ok := errors.AsType[*fault.Error](err); ok {
		c.showStack(caught)
	}
	switch {
	case errors.As(err, new(usageError)):
		return statusUsage
	case errors.Is(err, mcl.ErrUntrusted):
		return statusUntrusted
	}
	return statusError
}

// showStack prints where a panic began, if the user has asked for that.
func (c *console) showStack(caught *fault.Error) {
	if os.Getenv("MCL_STACK") == "" {
		c.note("please report it, with what mcl prints when MCL_STACK=1 is set")
		return
	}
	c.say(plain, "", string(caught.Stack))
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

// reported is the exit status for errors that the user has seen already.
type reported int

func (r reported) Error() string { return fmt.Sprint("exit status ", int(r)) }

// verdict shows the warnings on a result. It returns outcome, the error that came with the result,
// for the command to end with.
func (c *console) verdict(v diagnostic.Verdict, outcome error) error {
	c.warn(v.Warnings...)
	if !errors.Is(outcome, mcl.ErrUntrusted) {
		c.warn(v.Faults...) // the command ends for another reason, and will not list them
	}
	return withFaults(outcome, v.Faults)
}
