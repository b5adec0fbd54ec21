package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/mcl-lang/mcl/internal/fault"
	"github.com/mcl-lang/mcl/lang"
)

const (
	prompt         = "mcl> "
	continuePrompt = "...> "
	inputName      = "input"
)

var (
	errQuit      = errors.New("quit")
	errAbandoned = errors.New("the line was abandoned")
)

// loop runs each entry that nextLine yields, until ctx ends, and reports any error, to failed too.
func (s *Session) loop(ctx context.Context, nextLine func(prompt string) (string, error), failed func(error)) error {
	var entry strings.Builder
	for closer := ""; ; {
		shown := prompt
		if entry.Len() > 0 {
			shown = continuePrompt
		}
		line, readErr := nextLine(shown)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(readErr, errAbandoned):
			entry.Reset()
			continue
		case readErr == io.EOF && entry.Len() == 0:
			return nil
		case readErr != nil && readErr != io.EOF:
			return readErr
		}
		entry.WriteString(line)
		// A long entry is parsed again only by a line that could end it.
		const long = 4096
		err := lang.ErrIncomplete
		if entry.Len()-len(line) < long || entry.Len() > lang.MaxSourceSize || readErr != nil ||
			strings.Contains(line, closer) {
			err = s.enterInterruptibly(ctx, entry.String())
			closer = awaited(err)
		}
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, lang.ErrIncomplete) && readErr == nil:
			entry.WriteString("\n")
			continue
		case errors.Is(err, errQuit):
			return nil
		case err != nil:
			s.host.Report(err)
			failed(err)
		}
		entry.Reset()
	}
}

// awaited returns the bracket that an error says is missing, if any.
func awaited(err error) string {
	if placed, ok := errors.AsType[*lang.Error](err); ok {
		return map[string]string{"(": ")", "[": "]", "{": "}"}[placed.Span.Text()]
	}
	return ""
}

func (s *Session) enterInterruptibly(ctx context.Context, entry string) error {
	if len(entry) > lang.MaxSourceSize {
		return fmt.Errorf("the entry is longer than the limit of %d bytes: put data in a file, and load that",
			lang.MaxSourceSize)
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	return s.host.Bounded(ctx, func(ctx context.Context) error {
		err := fault.Try(func() error { return s.Enter(ctx, entry) })
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		return err
	})
}

// Script runs every line of the input, and goes on after an error. It reports the errors
// as they come, and returns them too. Ctrl-C ends it, as ctx does, with the context's error.
func (s *Session) Script(ctx context.Context, source io.Reader) (failures []error, err error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	input := newInput(ctx, source)
	nextLine := func(string) (string, error) { return readLine(input) }
	err = s.loop(ctx, nextLine, func(err error) { failures = append(failures, err) })
	return failures, err
}
