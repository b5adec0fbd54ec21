package repl

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"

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

// loop runs each entry that readLine yields, and reports any error. After one, it asks goOn.
func (s *Session) loop(readLine func(prompt string) (string, error), goOn func(error) bool) error {
	var entry strings.Builder
	for closer := ""; ; {
		shown := prompt
		if entry.Len() > 0 {
			shown = continuePrompt
		}
		line, readErr := readLine(shown)
		switch {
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
		if entry.Len()-len(line) < long || entry.Len() > lang.MaxSourceSize || readErr != nil || strings.Contains(line, closer) {
			err = s.enterInterruptibly(entry.String())
			closer = awaited(err)
		}
		switch {
		case errors.Is(err, lang.ErrIncomplete) && readErr == nil:
			entry.WriteString("\n")
			continue
		case errors.Is(err, errQuit):
			return nil
		case err != nil:
			if s.host.Report(err); !goOn(err) {
				return nil
			}
		}
		entry.Reset()
	}
}

// awaited returns the bracket that an error says is missing, if any.
func awaited(err error) string {
	if fault, ok := errors.AsType[*lang.Error](err); ok {
		return map[string]string{"(": ")", "[": "]", "{": "}"}[fault.Span.Text()]
	}
	return ""
}

func (s *Session) enterInterruptibly(entry string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	err := s.Enter(ctx, entry)
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// Script runs every line of the input, and goes on after an error unless that is an interrupt.
// It reports the errors as they come, and returns them too.
func (s *Session) Script(input io.Reader) (failures []error, err error) {
	lines := bufio.NewScanner(input)
	lines.Buffer(nil, lang.MaxSourceSize)
	err = s.loop(func(string) (string, error) {
		if !lines.Scan() {
			return "", cmp.Or(lines.Err(), io.EOF)
		}
		return strings.TrimPrefix(lines.Text(), "\ufeff"), nil
	}, func(err error) bool {
		failures = append(failures, err)
		return !errors.Is(err, context.Canceled)
	})
	return failures, err
}
