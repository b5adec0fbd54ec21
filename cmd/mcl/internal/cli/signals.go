package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// A stopSignal is the cause of a context that a signal has ended.
type stopSignal struct{ os.Signal }

func (s stopSignal) Error() string { return s.String() }

// status is what a shell reports for a process that the signal has killed.
func (s stopSignal) status() int { return 128 + int(s.Signal.(syscall.Signal)) }

// interruptedStatus returns the exit status of a command whose context has ended.
func interruptedStatus(ctx context.Context) int {
	if s, ok := errors.AsType[stopSignal](context.Cause(ctx)); ok {
		return s.status()
	}
	return statusInterrupted
}

// terminations lists what Slurm, containers and a closing terminal send. A hang-up that nohup has turned off stays so.
func terminations() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{syscall.SIGTERM}
	}
	return []os.Signal{syscall.SIGTERM, syscall.SIGHUP}
}

// echoTime is how long after a signal a termination counts as the same request.
// timeout(1) signals both the process and its group, and a hang-up comes from both the kernel and the shell.
const echoTime = 2 * time.Second

// stoppable returns a context that the first of the signals ends. A second ends the process, after cleanUp.
func stoppable(signals []os.Signal, cleanUp func()) context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	received := make(chan os.Signal, 2)
	signal.Notify(received, signals...)
	go func() {
		cancel(stopSignal{<-received})
		first := time.Now()
		for again := range received {
			if again == os.Interrupt || time.Since(first) > echoTime {
				cleanUp()
				os.Exit(stopSignal{again}.status())
			}
		}
	}()
	return ctx
}
